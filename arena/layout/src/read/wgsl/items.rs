//! Splits a module into its declarations, following WESL's `@if`.

use super::attributes::Attributes;
use super::function::Function;
use super::imports::{self, Import};
use crate::limits::{LimitError, MAX_NESTING};
use crate::read::block::Space;
use crate::read::branches::Reach;
use crate::read::detect;
use crate::read::diagnostic::{Diagnostic, Line};
use crate::read::doubts::Doubts;
use crate::read::language::is_listed;
use crate::read::session::Session;
use crate::read::token::{Cursor, Token, blame_unfinished, doubts_of, first_hole};
use crate::read::unseen::Unseen;

type Tokens<'a> = &'a [Token<'a>];

/// A module-scope declaration with a name, other than a function.
pub struct Item<'a> {
    pub keyword: &'a str,
    pub name: Token<'a>,
    /// That of a variable that holds a block.
    pub space: Option<Space>,
    pub attributes: Attributes<'a>,
    /// What follows the name, unless it is a struct.
    pub body: Tokens<'a>,
    pub members: Vec<Member<'a>>,
    pub doubts: Doubts<'a>,
}

impl Item<'_> {
    /// Whether it is a storage buffer or a storage texture.
    pub fn is_storage(&self) -> bool {
        self.space == Some(Space::Storage)
            || self.body.iter().any(|token| token.text.starts_with("texture_storage_"))
    }

    /// Whether it is a struct of a stage's inputs or outputs.
    pub fn is_interface(&self) -> bool {
        let mut attributes = self.members.iter().flat_map(|member| member.attributes.names());
        attributes.any(|name| matches!(name.text, "location" | "builtin"))
    }
}

pub struct Member<'a> {
    pub name: Token<'a>,
    pub attributes: Attributes<'a>,
    pub ty: Tokens<'a>,
}

pub struct Splitter<'a> {
    session: &'a Session<'a>,
    pub items: Vec<Item<'a>>,
    pub imports: Vec<Import<'a>>,
    pub functions: Vec<Function<'a>>,
    pub unseen: Unseen<'a>,
    /// Where it requires `uniform_buffer_standard_layout`.
    pub standard_layout: Option<Line<'a>>,
}

impl<'a> Splitter<'a> {
    pub fn new(session: &'a Session<'a>, unseen: Unseen<'a>) -> Self {
        let (items, imports, functions) = Default::default();
        Self { session, items, imports, functions, unseen, standard_layout: None }
    }

    pub fn split(
        &mut self,
        mut rest: Cursor<'a>,
        outer: Reach<'a>,
        depth: usize,
    ) -> Result<(), Diagnostic> {
        let mut chain = None;
        while let Some(first) = rest.rest.first() {
            let attributes = Attributes::parse(&mut rest)?;
            let reach = attributes.reach(self.session, outer, &mut chain)?;
            if let Some(hole) = first_hole(rest.rest.get(..1).unwrap_or_default()) {
                if let Reach::Taken(_) = reach {
                    self.unseen.pass_hole(hole);
                }
                rest.advance();
                continue;
            }
            if rest.peek(0) == "{" && depth == MAX_NESTING {
                return Err(first.error(format!("this block {}", LimitError::Nesting)));
            } else if rest.peek(0) == "{" {
                self.split(rest.bracketed()?, reach, depth + 1)?;
                continue;
            }
            let _ = rest.eat("public") || rest.eat("private");
            let len = item_len(rest.rest).ok_or_else(|| {
                first_hole(rest.rest)
                    .unwrap_or_else(|| first.error("this declaration lacks its `;` or `}`"))
            })?;
            let tokens = rest.rest.split_off(..len).unwrap_or_default();
            match reach {
                Reach::Never => {}
                _ if tokens[0].text == "import" => {
                    self.imports
                        .extend(imports::parse(Cursor::new(&tokens[1..], first.line), reach)?);
                }
                Reach::Hidden(doubts) => self.unseen.hide(tokens, doubts),
                Reach::Taken(doubts) => {
                    let Err(error) = self.item(attributes, Cursor::new(tokens, first.line), doubts)
                    else {
                        continue;
                    };
                    match first_hole(tokens) {
                        Some(hole) if tokens.iter().any(|it| space_named(it.text).is_some()) => {
                            return Err(hole);
                        }
                        Some(hole) => self.unseen.pass_hole(hole),
                        None => return Err(blame_unfinished(tokens, error)),
                    }
                }
            }
        }
        Ok(())
    }

    fn item(
        &mut self,
        attributes: Attributes<'a>,
        mut rest: Cursor<'a>,
        doubts: Doubts<'a>,
    ) -> Result<(), Diagnostic> {
        let (whole, keyword) = (rest, rest.rest[0]);
        rest.advance();
        // After a missing `;`, an ignored declaration would swallow one that matters.
        let mut head = rest.rest.iter().take_while(|token| token.text != "{");
        let swallowed = head.find(|token| matches!(token.text, "struct" | "var"));
        match (keyword.text, swallowed) {
            (text, _) if text.starts_with('"') => return Err(detect::string_refusal(&keyword)),
            (text, _) if !is_listed(KEYWORDS, text) => {
                return Err(whole.expected("a declaration"));
            }
            (_, Some(next)) => {
                return Err(next.error(format!("expected `;` before `{}`", next.text)));
            }
            ("requires", _)
                if rest.rest.iter().any(|it| it.text == "uniform_buffer_standard_layout") =>
            {
                self.standard_layout = Some(keyword.line);
                return Ok(());
            }
            ("fn", _) => {
                self.functions.push(Function::new(&attributes, rest.rest, doubts));
                return Ok(());
            }
            // naga_oil has `virtual fn` and `override fn`.
            _ if rest.eat("fn") => {
                self.functions.push(Function::new(&attributes, rest.rest, doubts));
                return Ok(());
            }
            ("struct" | "alias" | "const" | "override" | "var", _) => {}
            _ => return Ok(()),
        }
        let mut space = None;
        if keyword.text == "var" && rest.eat("<") {
            first_hole(rest.rest.get(..1).unwrap_or_default()).map_or(Ok(()), Err)?;
            space = space_named(rest.peek(0));
            while rest.advance().is_some_and(|token| token.text != ">") {}
        }
        let name = rest.name()?;
        let head = &whole.rest[..whole.rest.len() - rest.rest.len()];
        let mut doubts = self.doubts(doubts, &attributes, head);
        let mut members = Vec::new();
        if keyword.text == "struct" {
            let written = doubts_of(rest.rest, self.session.memory);
            match self.members(&mut rest, &mut doubts) {
                Ok(found) => members = found,
                // Text that was never filled in stops only a block that holds this struct.
                Err(_) if written.check().is_err() => doubts = written,
                Err(error) => return Err(error),
            }
        }
        doubts = doubts.and(doubts_of(rest.rest, self.session.memory), self.session.memory);
        let (keyword, body) = (keyword.text, rest.rest);
        self.items.push(Item { keyword, name, space, attributes, body, members, doubts });
        Ok(())
    }

    /// Reads `{ a: f32, …`, up to the `}`.
    fn members(
        &self,
        rest: &mut Cursor<'a>,
        doubts: &mut Doubts<'a>,
    ) -> Result<Vec<Member<'a>>, Diagnostic> {
        let (mut members, mut chain, memory) = (Vec::new(), None, self.session.memory);
        *doubts = doubts.and(doubts_of(&rest.rest[..rest.rest.len().min(1)], memory), memory);
        rest.expect("{")?;
        while rest.peek(0) != "}" {
            let attributes = Attributes::parse(rest)?;
            let start = rest.rest;
            let name = rest.name()?;
            rest.expect(":")?;
            let ty = rest.rest.split_off(..type_len(rest.rest)).unwrap_or_default();
            if rest.peek(0) != "}" {
                rest.expect(",")?;
            }
            let reach = attributes.reach(self.session, Reach::ALWAYS, &mut chain)?;
            if let Reach::Taken(own) | Reach::Hidden(own) = reach {
                let written = &start[..start.len() - rest.rest.len()];
                *doubts = self.doubts(doubts.and(own, memory), &attributes, written);
            }
            members.extend(matches!(reach, Reach::Taken(_)).then_some(Member {
                name,
                attributes,
                ty,
            }));
        }
        Ok(members)
    }

    /// Leaves out those within attributes, few of which bear on a layout.
    fn doubts(
        &self,
        outer: Doubts<'a>,
        attributes: &Attributes<'a>,
        tokens: Tokens<'a>,
    ) -> Doubts<'a> {
        attributes
            .names()
            .chain(tokens)
            .fold(outer, |all, token| all.and(token.doubts, self.session.memory))
    }
}

const KEYWORDS: &str =
    "; alias const const_assert diagnostic enable fn override requires struct var virtual";

pub fn space_named(name: &str) -> Option<Space> {
    match name {
        "uniform" => Some(Space::Uniform),
        "storage" => Some(Space::Storage),
        "immediate" | "push_constant" => Some(Space::Immediate),
        _ => None,
    }
}

fn item_len(tokens: Tokens<'_>) -> Option<usize> {
    let (is_import, mut depth) = (tokens.first()?.text == "import", 0);
    let last = tokens.iter().position(|token| {
        depth += i32::from(token.text == "{") - i32::from(token.text == "}");
        depth <= 0 && (token.text == ";" || token.text == "}" && !is_import)
    });
    Some(last? + 1)
}

/// Within round brackets, `<` and `>` are operators.
fn type_len(tokens: Tokens<'_>) -> usize {
    let (mut round, mut angle) = (0, 0);
    let end = tokens.iter().position(|token| {
        match token.text {
            ":" | ";" | "@" | "}" => return true,
            "(" => round += 1,
            ")" => round -= 1,
            _ if round > 0 => {}
            "<" => angle += 1,
            ">" => angle -= 1,
            ">>" => angle -= 2,
            text => return text == "," && angle <= 0,
        }
        false
    });
    end.unwrap_or(tokens.len())
}
