//! What an `#include` or an `#import` names.

use std::rc::Rc;

use super::macros::Macros;
use crate::read::diagnostic::Diagnostic;
use crate::read::files::File;
use crate::read::language::Language;
use crate::read::session::{SEARCH_BYTES, Session};
use crate::read::token::{Cursor, Token, spell};
use crate::read::unseen::not_found;

pub enum Target {
    /// Text to paste.
    File(Rc<File>),
    Module,
    Missing(Diagnostic),
}

/// `name` is that of the directive, and `rest` what follows it.
pub fn target<'a>(
    session: &Session<'a>,
    macros: &mut Macros<'a>,
    name: Token<'a>,
    rest: Cursor<'a>,
) -> Result<Target, Diagnostic> {
    session.spend(name.line, SEARCH_BYTES)?;
    let (search, from) = (&session.options.search, *name.line.file);
    let is_wgsl = session.language == Language::Wgsl;
    let may_be_module = name.text == "import" && is_wgsl;
    let written = match rest.rest {
        [word] if word.is_name() && !may_be_module => spell(&macros.expand(rest.rest)?),
        tokens => spell(tokens),
    };
    let written = written.trim().trim_end_matches(';');
    let between = |open, close| written.strip_prefix(open)?.strip_suffix(close);

    let (path, file) = if let Some(path) = between('"', '"') {
        (path, search.quoted(from, path))
    } else if let Some(path) = between('<', '>') {
        if name.text == "import" {
            (path, search.quoted(from, path))
        } else {
            let file = search.bracketed(from, path);
            if let Some((chosen, alone)) = file.as_ref().zip(search.bracketed_alone(from, path)) {
                session.compare_choices(name.line, path, chosen, &alone);
            }
            (path, file)
        }
    } else if !is_wgsl {
        return Err(rest.expected("a path in quotes"));
    } else if let Some(file) = search.plain(from, written) {
        (written, Some(file))
    } else if may_be_module && (written.starts_with('"') || !written.contains(['/', '.'])) {
        return Ok(Target::Module);
    } else {
        (written, None)
    };
    Ok(file.map_or_else(|| Target::Missing(not_found(name.line, path)), Target::File))
}
