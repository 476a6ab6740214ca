//! GLSL's preprocessor, with the forms that naga_oil and others add to WGSL.
//!
//! The preprocessors on crates.io expand a macro in full before their caller sees a token, so
//! forty lines of macros that double themselves exhaust memory. This one works to a budget, and
//! keeps the branches that an undefined macro leaves out.

mod conditionals;
mod include;
mod lines;
mod macros;
mod preludes;

use std::collections::{HashMap, HashSet};
use std::mem;
use std::path::PathBuf;

use super::branches::Reach;
use super::diagnostic::{Diagnostic, Line};
use super::doubts::Doubts;
use super::files::File;
use super::language::Language;
use super::session::Session;
use super::token::{Cursor, Token, spell};
use super::unseen::Unseen;
use crate::limits::{LimitError, MAX_NESTING};
use conditionals::Conditionals;
use include::Target;
use lines::{branch_len, line_len};
pub use macros::{Macros, not_defined};

/// A file, with those that it includes.
pub struct Preprocessed<'a> {
    /// Those of the chosen branches, with macros expanded. Each keeps the line it was used on.
    pub tokens: &'a [Token<'a>],
    pub unseen: Unseen<'a>,
    /// What follows each `#import` that names a module, and not text to paste.
    pub imports: Vec<(Cursor<'a>, Reach<'a>)>,
    /// Whether it has a `#define_import_path`.
    pub is_module: bool,
    /// The canonical paths of the files that it includes.
    pub included: Vec<PathBuf>,
    /// As they are at its end.
    pub macros: Macros<'a>,
}

/// The shader that was asked for, after its preludes.
pub fn preprocess_shader<'a>(
    session: &'a Session<'a>,
    name: &str,
    text: &str,
) -> Result<Preprocessed<'a>, Diagnostic> {
    let mut preprocessor = Preprocessor::new(session, Macros::new(session, name)?);
    let tokens = session.tokenize(name, text)?;
    // Nothing may come before a `#version`.
    let (version, rest) = match tokens {
        [Token { text: "#", .. }, Token { text: "version", .. }, ..] => {
            tokens.split_at(line_len(tokens))
        }
        _ => tokens.split_at(0),
    };
    preprocessor.file(version, None)?;
    for prelude in preludes::before(session, name)? {
        preprocessor.paste(Token::word("include", session.first_line(name)), &prelude)?;
    }
    preprocessor.finish(rest)
}

/// A module that the shader imports.
pub fn preprocess_module<'a>(
    session: &'a Session<'a>,
    macros: Macros<'a>,
    tokens: &'a [Token<'a>],
) -> Result<Preprocessed<'a>, Diagnostic> {
    Preprocessor::new(session, macros).finish(tokens)
}

struct Preprocessor<'a> {
    session: &'a Session<'a>,
    macros: Macros<'a>,
    reach: Reach<'a>,
    gap: Gap<'a>,
    /// The includes being read, the innermost last.
    open_files: Vec<PathBuf>,
    /// The files that are not to be pasted again.
    pasted: HashSet<PathBuf>,
    /// The files that have been read for what a hidden branch would include.
    peeked: HashSet<PathBuf>,
    /// The branches that have been left out, by their first tokens, with their lengths once skipped.
    left_out: HashMap<*const Token<'a>, Option<usize>>,
    /// The tokens since the macros last changed. A call may span an `#if`.
    unexpanded: Vec<Token<'a>>,
    output: Vec<Token<'a>>,
    unseen: Unseen<'a>,
    imports: Vec<(Cursor<'a>, Reach<'a>)>,
    is_module: bool,
    included: Vec<PathBuf>,
}

/// Text that is left out of the middle of a declaration passes its doubts to the next token.
#[derive(Default)]
struct Gap<'a> {
    doubts: Doubts<'a>,
    /// Those of the current branch, unless it holds only whole declarations so far.
    branch: Doubts<'a>,
    open_braces: i32,
    is_mid_declaration: bool,
}

impl<'a> Preprocessor<'a> {
    fn new(session: &'a Session<'a>, macros: Macros<'a>) -> Self {
        Self {
            session,
            macros,
            reach: Reach::ALWAYS,
            gap: Gap::default(),
            open_files: Vec::new(),
            pasted: HashSet::new(),
            peeked: HashSet::new(),
            left_out: HashMap::new(),
            unexpanded: Vec::new(),
            output: Vec::new(),
            unseen: Unseen::default(),
            imports: Vec::new(),
            included: Vec::new(),
            is_module: false,
        }
    }

    fn finish(mut self, last_file: &'a [Token<'a>]) -> Result<Preprocessed<'a>, Diagnostic> {
        self.file(last_file, None)?;
        self.expand()?;
        let Self { session, output, unseen, imports, is_module, included, macros, .. } = self;
        let tokens = session.memory.alloc_slice_copy(&output);
        Ok(Preprocessed { tokens, unseen, imports, is_module, included, macros })
    }

    /// `repeater` is the line that includes it once more. Only what is then read counts again.
    fn file(
        &mut self,
        mut tokens: &'a [Token<'a>],
        repeater: Option<Line<'a>>,
    ) -> Result<(), Diagnostic> {
        let mut conditionals = Conditionals::new(self.session);
        while !tokens.is_empty() {
            let line;
            (line, tokens) = tokens.split_at(line_len(tokens));
            if let Some(asker) = repeater {
                self.session.spend(asker, line.iter().map(|token| token.text.len() + 1).sum())?;
            }
            match line {
                [Token { text: "#", .. }] => {}
                [Token { text: "#", .. }, name, rest @ ..] if name.text != "{" => {
                    let rest = Cursor::new(rest, name.line);
                    match name.text {
                        "if" | "ifdef" | "ifndef" | "elif" | "else" | "endif" => {
                            let ended = mem::take(&mut self.gap.branch);
                            self.gap.doubts = self.gap.doubts.and(ended, self.session.memory);
                            self.reach = conditionals.step(
                                &mut self.macros,
                                self.reach,
                                *name,
                                rest,
                                tokens,
                            )?;
                            if name.text != "endif" {
                                tokens = &tokens[self.len_to_skip(tokens)..];
                            }
                        }
                        _ => self.directive(*name, rest)?,
                    }
                }
                _ => self.text(line),
            }
        }
        conditionals.finish()
    }

    /// Skips a branch that is never taken, or that is hidden and has told all it can already.
    fn len_to_skip(&mut self, branch: &'a [Token<'a>]) -> usize {
        let is_known = self.left_out.contains_key(&branch.as_ptr());
        match self.reach {
            Reach::Taken(_) => 0,
            Reach::Hidden(_) if !is_known || self.gap.is_mid_declaration => {
                self.left_out.entry(branch.as_ptr()).or_default();
                0
            }
            _ => *self
                .left_out
                .entry(branch.as_ptr())
                .or_default()
                .get_or_insert_with(|| branch_len(branch)),
        }
    }

    fn text(&mut self, line: &[Token<'a>]) {
        let (gap, memory) = (&mut self.gap, self.session.memory);
        let ends_declaration = match line.iter().rfind(|token| !token.is_hole) {
            Some(last) => matches!(last.text, ";" | "}"),
            None => !gap.is_mid_declaration,
        };
        match self.reach {
            Reach::Taken(doubts) => {
                let mut doubts_next = doubts.and(mem::take(&mut gap.doubts), memory);
                for &token in line {
                    gap.open_braces += i32::from(token.text == "{") - i32::from(token.text == "}");
                    let doubts = token.doubts.and(mem::replace(&mut doubts_next, doubts), memory);
                    self.unexpanded.push(Token { doubts, ..token });
                }
                gap.is_mid_declaration = gap.open_braces > 0 || !ends_declaration;
            }
            Reach::Hidden(doubts) => {
                self.unseen.hide(line, doubts);
                let is_whole = ends_declaration && !gap.is_mid_declaration;
                gap.branch = if is_whole { Doubts::NONE } else { doubts };
            }
            Reach::Never => {}
        }
    }

    fn expand(&mut self) -> Result<(), Diagnostic> {
        self.output.extend(self.macros.expand(&mem::take(&mut self.unexpanded))?);
        Ok(())
    }

    fn directive(&mut self, name: Token<'a>, mut rest: Cursor<'a>) -> Result<(), Diagnostic> {
        let doubts = match self.reach {
            Reach::Taken(doubts) => doubts,
            Reach::Hidden(doubts) => return self.hidden_directive(name, rest, doubts),
            Reach::Never => return Ok(()),
        };
        match name.text {
            "define" => {
                self.expand()?;
                self.macros.define(rest, doubts)?;
            }
            "undef" => {
                self.expand()?;
                self.macros.undefine(rest.name()?.text, doubts);
            }
            "version" => self.version(rest)?,
            "extension" => {
                let extension = rest.name()?.text;
                if rest.peek(1) != "disable" && extension != "all" {
                    self.macros.predefine(extension, "1", name.line)?;
                }
            }
            "pragma" if rest.peek(0) == "once" => {
                self.pasted.extend(self.open_files.last().cloned())
            }
            "line" | "pragma" => {}
            "define_import_path" => self.is_module |= self.open_files.is_empty(),
            "error" => {
                let message = format!("the shader stops here: #error{}", spell(rest.rest));
                return Err(name.error(message).with_cure("choose another branch with `-D`"));
            }
            "include" | "import" => self.include(name, rest)?,
            other => return Err(name.error(format!("`#{other}` is not a known directive"))),
        }
        Ok(())
    }

    /// A compiler would not read it, so nothing in it is an error.
    fn hidden_directive(
        &mut self,
        name: Token<'a>,
        mut rest: Cursor<'a>,
        doubts: Doubts<'a>,
    ) -> Result<(), Diagnostic> {
        match name.text {
            "define" | "undef" => {
                self.expand()?;
                if let Ok(changed) = rest.name() {
                    self.macros.doubt(changed.text, doubts);
                    self.unseen.hide(&[name, changed], doubts);
                }
            }
            "include" | "import" => {
                let reach = self.reach;
                let _ = self.include(name, rest);
                self.reach = reach;
            }
            _ => {}
        }
        Ok(())
    }

    /// Defines the macros that every compiler does for this version.
    fn version(&mut self, rest: Cursor<'a>) -> Result<(), Diagnostic> {
        let (number, profile) = (rest.peek(0), rest.peek(1));
        let is_es = profile == "es" || number == "100";
        self.macros.predefine("__VERSION__", number, rest.line())?;
        for (flag, is_set) in [
            ("GL_ES", is_es),
            ("GL_es_profile", is_es),
            ("GL_FRAGMENT_PRECISION_HIGH", is_es),
            ("GL_core_profile", !is_es),
            ("GL_compatibility_profile", profile == "compatibility"),
        ] {
            if is_set {
                self.macros.predefine(flag, "1", rest.line())?;
            } else {
                self.macros.doubt(flag, Doubts::NONE);
            }
        }
        Ok(())
    }

    fn include(&mut self, name: Token<'a>, rest: Cursor<'a>) -> Result<(), Diagnostic> {
        match include::target(self.session, &mut self.macros, name, rest)? {
            Target::File(file) => self.paste(name, &file)?,
            Target::Module => self.imports.push((rest, self.reach)),
            Target::Missing(error) => self.report_missing(name, error),
        }
        Ok(())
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
        let repeater = self.session.has_opened(file).then_some(asker.line);
        let tokens = self.session.open(asker.line, file)?;
        self.included.extend((!is_hidden).then(|| file.canonical.clone()));
        self.open_files.push(file.canonical.clone());
        let outcome = self.file(tokens, repeater);
        self.open_files.pop();
        // WGSL allows no declaration twice, so its tools paste a file once.
        if self.session.language == Language::Wgsl && !is_hidden && !self.gap.is_mid_declaration {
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
