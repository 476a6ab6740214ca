//! What each function uses, and so which uniforms WebGL2 could ever be asked to bind.

use std::collections::{HashMap, HashSet};

use super::function::Stage;
use crate::read::block::Block;
use crate::read::branches::Reach;
use crate::read::diagnostic::Place;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Node {
    /// By the index of its module, and its own.
    Function(usize, usize),
    Variable(Place, String),
    /// Any storage buffer or storage texture.
    Storage,
}

type Edges = HashMap<Node, Vec<Node>>;

#[derive(Default)]
pub struct Calls {
    pub entry_points: Vec<(Node, Stage)>,
    used: Edges,
    /// Leaves out the uses that a macro could take away, as it may well do for WebGL2.
    certain_users: Edges,
}

impl Calls {
    pub fn add(&mut self, user: Node, used: Node, reach: Reach<'_>) {
        if reach.is_certain() {
            self.certain_users.entry(used.clone()).or_default().push(user.clone());
        }
        if let Reach::Taken(_) = reach {
            self.used.entry(user).or_default().push(used);
        }
    }

    /// Marks the blocks that only entry points which WebGL2 cannot run would bind.
    pub fn mark_beyond_webgl2(&self, blocks: &mut [Block]) {
        let need_storage = reached(&self.certain_users, [&Node::Storage]);
        let of_stage = |stage| {
            self.entry_points.iter().filter(move |(_, it)| *it == stage).map(|(node, _)| node)
        };
        let able = |stage| of_stage(stage).filter(|node| !need_storage.contains(node));
        // A pipeline needs both stages, though a file that lacks one takes it from another.
        let stages = [Stage::Vertex, Stage::Fragment];
        let can_draw = stages.iter().all(|&it| of_stage(it).count() == 0 || able(it).count() > 0);
        let on_webgl2 = reached(&self.used, stages.into_iter().flat_map(able).filter(|_| can_draw));
        let anywhere = reached(&self.used, self.entry_points.iter().map(|(node, _)| node));
        for block in blocks.iter_mut().filter(|_| !self.entry_points.is_empty()) {
            let node =
                Node::Variable(block.place.clone(), block.variable.clone().unwrap_or_default());
            block.is_beyond_webgl2 =
                on_webgl2.is_empty() || anywhere.contains(&node) && !on_webgl2.contains(&node);
        }
    }
}

/// The `starts`, and all that edges lead to from them.
fn reached<'n>(edges: &'n Edges, starts: impl IntoIterator<Item = &'n Node>) -> HashSet<&'n Node> {
    let (mut found, mut next) = (HashSet::new(), Vec::from_iter(starts));
    while let Some(node) = next.pop() {
        if found.insert(node) {
            next.extend(edges.get(node).into_iter().flatten());
        }
    }
    found
}
