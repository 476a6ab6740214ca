//! The blocks that a shader takes from other modules, and those that an undefined macro hides.

use std::collections::HashSet;

use super::modules::{ItemId, Meaning, Module, Modules, ROOT};
use super::{items, needed};
use crate::read::block::{Block, Space};
use crate::read::branches::Reach;
use crate::read::diagnostic::{Diagnostic, Place};
use crate::read::token::{Cursor, Token};
use crate::read::unseen::{self, not_found};

/// A variable's space, and its name with the doubts that hide it.
type Hidden<'a> = (Space, Token<'a>);

#[derive(Default)]
pub struct Imported<'a> {
    pub taken: Vec<ItemId>,
    /// Those whose import or declaration is left out.
    hidden: Vec<Hidden<'a>>,
}

/// The blocks of other modules that the root imports by name, or names by a path in a function.
pub fn imported<'a>(modules: &mut Modules<'a>, missing: &mut Vec<Diagnostic>) -> Imported<'a> {
    let root = modules.get(ROOT);
    let (mut imported, mut paths) = (Imported::default(), Vec::new());
    // By the name that each is declared with.
    let mut unresolved = HashSet::new();
    for import in &root.imports {
        match import.reach {
            Reach::Taken(_) if modules.is_lost(import) => {
                missing.push(not_found(import.line, &import.path.join("::")));
            }
            Reach::Taken(_) => paths.push((vec![import.name], import.line, import.path.last())),
            Reach::Hidden(doubts) => match modules.target(import) {
                Some(Meaning::Item(id)) => {
                    let item = &modules.get(id.module).items[id.index];
                    let name = Token { doubts, ..item.name };
                    imported.hidden.extend(item.space.map(|space| (space, name)));
                }
                _ => unresolved.extend(import.path.last().copied()),
            },
            Reach::Never => {}
        }
    }
    for tokens in root.functions.iter().map(|(_, tokens)| tokens).filter(|it| !it.is_empty()) {
        let mut rest = Cursor::new(tokens, tokens[0].line);
        while let Some(first) = rest.advance() {
            if first.is_name() && rest.peek(0) == "::" {
                paths.push((needed::path(first, &mut rest), first.line, None));
            }
        }
    }

    // A file may be both pasted and imported.
    let place = |name: Token<'_>| (Place::from(name.line), name.text.to_owned());
    let mut seen: HashSet<_> = root.items.iter().map(|item| place(item.name)).collect();
    for (path, line, declared) in paths {
        match modules.resolve(ROOT, &path, line) {
            Ok(Some((Meaning::Item(id), _))) => {
                let item = &modules.get(id.module).items[id.index];
                if item.space.is_some() && seen.insert(place(item.name)) {
                    imported.taken.push(id);
                }
            }
            Ok(_) => {}
            Err(_) => unresolved.extend(declared.or(path.last()).copied()),
        }
    }
    let left_out = modules.imported().flat_map(|module| hidden(&module.unseen.hidden));
    imported.hidden.extend(left_out.filter(|(_, name)| unresolved.contains(name.text)));
    missing.extend(modules.unreadable());
    imported
}

/// The notes on each variable that is left out, and not declared again another way.
pub fn notes_on_hidden(
    root: &Module<'_>,
    imported: &Imported<'_>,
    blocks: &[Block],
) -> Result<Vec<Diagnostic>, Diagnostic> {
    let shown: HashSet<_> = blocks.iter().filter_map(|block| block.variable.as_deref()).collect();
    let mut notes = Vec::new();
    for (space, name) in hidden(&root.unseen.hidden).filter(|it| !shown.contains(it.1.text)) {
        notes.extend(unseen::hidden_block(space, name)?);
    }
    for &(space, name) in imported.hidden.iter().filter(|it| !shown.contains(it.1.text)) {
        let own = unseen::hidden_block(space, name);
        notes.extend(own.unwrap_or_else(|fault| vec![fault.leaving_out(name.text)]));
    }
    Ok(notes)
}

/// Each `var<uniform> name` and its kin.
fn hidden<'a>(tokens: &[Token<'a>]) -> impl Iterator<Item = Hidden<'a>> {
    (0..tokens.len()).filter_map(|at| {
        let [Token { text: "var", .. }, Token { text: "<", .. }, space, rest @ ..] = &tokens[at..]
        else {
            return None;
        };
        // An access mode may come first.
        let name = rest.windows(2).take(4).find(|pair| pair[0].text == ">")?[1];
        Some((items::space_named(space.text)?, name))
    })
}
