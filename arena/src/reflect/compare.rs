//! Compares a Rust type with a shader's.

use std::fmt;

use crate::Shape;
use crate::declare::wgsl_type;
use crate::layout::{Kind, Layout, Member, Rules, Scalar};

const FILLER_WORDS: [&str; 6] = ["pad", "padding", "filler", "unused", "reserved", "dummy"];

/// A member on which a Rust type and a shader disagree.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Difference {
    /// The member, such as `lamps[0].range`; an array's first element stands for them all.
    /// It is empty for the whole value.
    pub path: String,
    /// What Rust has by that name, if anything.
    pub rust: Option<Found>,
    /// What the shader has by that name, if anything.
    pub shader: Option<Found>,
}

/// One side of a [`Difference`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Found {
    /// Bytes from the start of the value.
    pub offset: u64,
    /// Its type as WGSL would write it, with the stride or size where that is the difference.
    pub type_name: String,
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let describe = |side: &Option<Found>| match side {
            Some(Found { offset, type_name }) => format!("{type_name} at offset {offset}"),
            None => "missing".into(),
        };
        match &*self.path {
            "" => write!(f, "the whole value")?,
            path => write!(f, "`{path}`")?,
        }
        write!(
            f,
            " is {} in Rust, and {} in the shader",
            describe(&self.rust),
            describe(&self.shader)
        )
    }
}

pub(super) fn differences(rust: &Layout, shader: &Layout) -> Vec<Difference> {
    let (rust, shader) = (Node { offset: 0, layout: rust }, Node { offset: 0, layout: shader });
    let mut found = Vec::new();
    compare("", rust, shader, true, &mut found);
    if found.is_empty() && shader.layout.size() > Shape::uniform(rust.layout.size()).size {
        let [rust, shader] =
            [rust, shader].map(|it| it.found(&format!(" of {} bytes", it.layout.size())));
        found.push(Difference { path: String::new(), rust, shader });
    }
    found
}

/// A type and its place in the whole value.
#[derive(Clone, Copy)]
struct Node<'a> {
    offset: u64,
    layout: &'a Layout,
}

impl<'a> Node<'a> {
    fn member(self, member: &'a Member) -> Self {
        Self { offset: self.offset + member.offset, layout: &member.layout }
    }

    /// The only member of a struct, filler aside.
    fn sole_member(self) -> Option<Self> {
        let mut real = self.layout.members().iter().filter(|member| !is_filler_word(&member.name));
        real.next().filter(|_| real.next().is_none()).map(|member| self.member(member))
    }

    fn found(self, detail: &str) -> Option<Found> {
        Some(Found { offset: self.offset, type_name: wgsl_type(self.layout) + detail })
    }
}

/// A value that is `alone` has its row to itself, so the shader may read more of that row.
fn compare(path: &str, rust: Node, shader: Node, alone: bool, found: &mut Vec<Difference>) {
    let mut details = [String::new(), String::new()];
    match (rust.layout.kind(), shader.layout.kind()) {
        (Kind::Struct { .. }, Kind::Struct { .. }) => {
            return compare_members(path, rust, shader, found);
        }
        (
            Kind::Array { element: ours, len, stride, .. },
            Kind::Array { element: theirs, len: their_len, stride: their_stride, .. },
        ) => {
            let (ours, theirs) = (Node { layout: ours, ..rust }, Node { layout: theirs, ..shader });
            compare(&format!("{path}[0]"), ours, theirs, true, found);
            if stride != their_stride && *len > 1 {
                details = [stride, their_stride].map(|stride| format!(" with stride {stride}"));
            } else if len == their_len {
                return;
            }
        }
        _ => match (rust.sole_member(), shader.sole_member()) {
            (_, Some(inner)) => return compare(path, rust, inner, alone, found),
            (Some(inner), _) => return compare(path, inner, shader, true, found),
            _ if !reads_as(rust.layout, shader.layout, alone) => {
                details = [rust, shader].map(|side| match side.layout.kind() {
                    Kind::Matrix { rows: 2, stride, .. } => format!(" with columns {stride} apart"),
                    _ => String::new(),
                });
            }
            _ if rust.offset == shader.offset => return,
            _ => {}
        },
    }
    let (rust, shader) = (rust.found(&details[0]), shader.found(&details[1]));
    found.push(Difference { path: path.into(), rust, shader });
}

fn compare_members(path: &str, rust: Node, shader: Node, found: &mut Vec<Difference>) {
    let child =
        |member: &Member| format!("{path}.{}", member.name).trim_start_matches('.').to_owned();
    let mut unpaired = shader.layout.members().to_vec();
    let is_own_filler = |name: &str| name.starts_with('_') && is_filler_word(name);
    for ours in rust.layout.members().iter().filter(|member| !is_own_filler(&member.name)) {
        let (path, ours_placed) = (child(ours), rust.member(ours));
        match partner(ours, &unpaired).map(|index| unpaired.remove(index)) {
            Some(theirs) => compare(&path, ours_placed, shader.member(&theirs), false, found),
            None => found.push(Difference { path, rust: ours_placed.found(""), shader: None }),
        }
    }
    unpaired.retain(|member| !member.name.starts_with('_') && !is_filler_word(&member.name));
    found.extend(unpaired.iter().map(|theirs| Difference {
        path: child(theirs),
        rust: None,
        shader: shader.member(theirs).found(""),
    }));
}

/// Which of the shader's members stands for `ours`.
fn partner(ours: &Member, theirs: &[Member]) -> Option<usize> {
    let in_tuple = ours.name.strip_prefix('_').is_some_and(|rest| rest.parse::<u32>().is_ok());
    let in_its_place =
        |it: &Member| in_tuple && it.offset == ours.offset && !is_filler_word(&it.name);
    (theirs.iter().position(|it| it.name == ours.name))
        .or_else(|| theirs.iter().position(|it| folded(&it.name) == folded(&ours.name)))
        .or_else(|| theirs.iter().position(in_its_place))
}

/// Whether a shader that declares `shader` gets the numbers of `rust`, which is no aggregate.
fn reads_as(rust: &Layout, shader: &Layout, alone: bool) -> bool {
    let components = |layout: &Layout| match *layout.kind() {
        Kind::Scalar(Scalar::Bool) => Some((Scalar::U32, 1)),
        Kind::Vector { scalar: Scalar::Bool, len, .. } => Some((Scalar::U32, len)),
        Kind::Scalar(scalar) => Some((scalar, 1)),
        Kind::Vector { scalar, len, .. } => Some((scalar, len)),
        _ => None,
    };
    match (rust.kind(), shader.kind()) {
        (&Kind::Matrix { scalar, columns, rows: 2, .. }, Kind::Array { element, len, .. }) => {
            *len == u64::from(columns) && components(element) == Some((scalar, 4))
        }
        (&Kind::Matrix { scalar, columns, rows: 2, .. }, _) => {
            *shader == Layout::matrix(Rules::Wgsl, scalar, columns, 4, false)
        }
        (Kind::Matrix { .. }, _) => rust == shader,
        _ => components(rust)
            .zip(components(shader))
            .is_some_and(|(ours, theirs)| ours == theirs || (alone && theirs == (ours.0, 4))),
    }
}

/// `view_proj` and `viewProj` are one name.
fn folded(name: &str) -> String {
    name.replace('_', "").to_lowercase()
}

/// `pad`, `_pad0`, `padding_b` and so on.
fn is_filler_word(name: &str) -> bool {
    let name = folded(name);
    let mut suffixes = FILLER_WORDS.iter().filter_map(|word| name.strip_prefix(word));
    suffixes.any(|suffix| suffix.chars().filter(|c| !c.is_ascii_digit()).count() <= 1)
}
