//! The paths after WESL's `import` and naga_oil's `#import`, which are written alike.

use crate::limits::{LimitError, MAX_NESTING};
use crate::read::branches::Reach;
use crate::read::diagnostic::{Diagnostic, Line};
use crate::read::token::Cursor;

/// One name that a module takes from another: a declaration, or the module itself.
#[derive(Clone)]
pub struct Import<'a> {
    /// What it is called in the importer, or `*` for all that the module at `path` declares.
    pub name: &'a str,
    /// Its first part may be a file's path in quotes.
    pub path: Vec<&'a str>,
    pub line: Line<'a>,
    pub reach: Reach<'a>,
}

pub fn parse<'a>(mut rest: Cursor<'a>, reach: Reach<'a>) -> Result<Vec<Import<'a>>, Diagnostic> {
    let mut parser = Parser { reach, found: Vec::new() };
    parser.list(&mut rest, &[], 0)?;
    rest.eat(";");
    match rest.rest {
        [] => Ok(parser.found),
        _ => Err(rest.expected("the end of the import")),
    }
}

struct Parser<'a> {
    reach: Reach<'a>,
    found: Vec<Import<'a>>,
}

impl<'a> Parser<'a> {
    /// Reads `a::b, c as d, e::{…}`.
    fn list(
        &mut self,
        rest: &mut Cursor<'a>,
        prefix: &[&'a str],
        depth: usize,
    ) -> Result<(), Diagnostic> {
        while !matches!(rest.peek(0), "" | ";" | "}") {
            self.tree(rest, prefix.to_vec(), depth)?;
            if !rest.eat(",") {
                break;
            }
        }
        Ok(())
    }

    fn tree(
        &mut self,
        rest: &mut Cursor<'a>,
        mut path: Vec<&'a str>,
        depth: usize,
    ) -> Result<(), Diagnostic> {
        let line = rest.line();
        let name = loop {
            if depth.max(path.len()) > MAX_NESTING {
                return Err(Diagnostic::new(line, format!("this import {}", LimitError::Nesting)));
            } else if rest.eat("{") {
                self.list(rest, &path, depth + 1)?;
                return rest.expect("}");
            } else if rest.eat("*") {
                break "*";
            }
            let part = rest.peek(0);
            if !(part.starts_with('"') && rest.eat(part)) {
                rest.name()?;
            }
            path.push(part);
            if rest.eat("as") {
                break rest.name()?.text;
            } else if depth == 0 && rest.rest.first().is_some_and(|next| next.is_name()) {
                // naga_oil's older form: `#import module first, second`.
                return self.list(rest, &path, depth + 1);
            } else if !rest.eat("::") {
                break part;
            }
        };
        self.found.push(Import { name, path, line, reach: self.reach });
        Ok(())
    }
}
