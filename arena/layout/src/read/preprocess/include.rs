//! The directives that paste a file: `#include`, and the plain forms of `#import`.

use super::Preprocessor;
use crate::limits::{LimitError, MAX_NESTING};
use crate::read::Diagnostic;
use crate::read::branches::Reach;
use crate::read::doubts::Doubts;
use crate::read::files::File;
use crate::read::session::SEARCH_BYTES;
use crate::read::token::{Cursor, Token, spell};
use crate::read::unseen::not_found;

impl<'a> Preprocessor<'a> {
    pub(super) fn include(&mut self, name: Token<'a>, rest: Cursor<'a>) -> Result<(), Diagnostic> {
        self.session.spend(name.line, SEARCH_BYTES)?;
        let (search, from) = (&self.session.reader.search, *name.line.file);
        let may_be_module = name.text == "import" && self.is_wgsl();
        let written = match rest.rest {
            [word] if word.is_name() && !may_be_module => spell(&self.macros.expand(rest.rest)?),
            tokens => spell(tokens),
        };
        let written = written.trim().trim_end_matches(';');
        let between = |open, close| written.strip_prefix(open)?.strip_suffix(close);

        let (path, file) = if let Some(path) = between('"', '"') {
            (path, search.quoted(from, path))
        } else if let Some(path) = between('<', '>') {
            (path, search.bracketed(from, path))
        } else if !self.is_wgsl() {
            return Err(rest.expected("a path in quotes"));
        } else if let Some(file) = search.plain(from, written) {
            (written, Some(file))
        } else if may_be_module && (written.starts_with('"') || !written.contains(['/', '.'])) {
            self.imports.push((rest, self.reach));
            return Ok(());
        } else {
            (written, None)
        };
        match file {
            Some(file) => self.paste(name, &file),
            None => {
                self.report_missing(name, not_found(name.line, path));
                Ok(())
            }
        }
    }

    fn paste(&mut self, asker: Token<'a>, file: &File) -> Result<(), Diagnostic> {
        let is_hidden = matches!(self.reach, Reach::Hidden(_));
        if self.pasted.contains(&file.canonical)
            || is_hidden && !self.peeked.insert(file.canonical.clone())
        {
            return Ok(());
        }
        // An include guard ends a cycle the second time round.
        if self.open_files.iter().filter(|open| **open == file.canonical).count() > 1 {
            let message = format!("this `#{}` of `{}` closes a cycle", asker.text, file.name);
            return Err(asker.error(message).with_cure("move what they share to another file"));
        } else if self.open_files.len() == MAX_NESTING {
            return Err(asker.error(format!("this `#{}` {}", asker.text, LimitError::Nesting)));
        }
        let tokens = self.session.open(asker.line, file)?;
        self.included.extend((!is_hidden).then(|| file.canonical.clone()));
        self.open_files.push(file.canonical.clone());
        let outcome = self.file(tokens);
        self.open_files.pop();
        // WGSL allows no declaration twice, so its tools paste a file once.
        if self.is_wgsl() && !is_hidden && !self.gap.is_mid_declaration {
            self.pasted.insert(file.canonical.clone());
        }
        outcome
    }

    /// A missing file is a fault only of the declaration that it would have been a part of.
    fn report_missing(&mut self, asker: Token<'a>, error: Diagnostic) {
        let (gap, memory) = (&mut self.gap, self.session.memory);
        match self.reach {
            Reach::Taken(_) => {
                if gap.is_mid_declaration {
                    gap.doubts = gap.doubts.and(Doubts::fault(asker.line, &error, memory), memory);
                }
                self.unseen.missing.push(error);
            }
            Reach::Hidden(doubts) if gap.is_mid_declaration => gap.branch = doubts,
            _ => {}
        }
    }
}
