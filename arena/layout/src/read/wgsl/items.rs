//! Splits a module into its declarations, following WESL's `@if`.

use super::imports::{self, Import};
use crate::limits::{LimitError, MAX_NESTING};
use crate::read::block::Space;
use crate::read::branches::{Chain, Reach, Test};
use crate::read::diagnostic::{Diagnostic, Line};
use crate::read::doubts::Doubts;
use crate::read::language::is_listed;
use crate::read::session::Session;
use crate::read::token::{Cursor, Token, doubts_of};
use crate::read::unseen::Unseen;
use crate::read::{condition, detect};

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

pub struct Member<'a> {
    pub name: Token<'a>,
    pub attributes: Attributes<'a>,
    pub ty: Tokens<'a>,
}

/// The name and arguments of each.
#[derive(Default)]
pub struct Attributes<'a>(Vec<(Token<'a>, Tokens<'a>)>);

impl<'a> Attributes<'a> {
    pub fn get(&self, name: &str) -> Option<Tokens<'a>> {
        self.0.iter().find(|(it, _)| it.text == name).map(|&(_, arguments)| arguments)
    }

    fn parse(rest: &mut Cursor<'a>) -> Result<Self, Diagnostic> {
        let mut found = Vec::new();
        while rest.peek(0) == "@" {
            let doubts = rest.rest[0].doubts;
            rest.advance();
            let name = Token { doubts, ..rest.name()? };
            found.push((name, if rest.peek(0) == "(" { rest.bracketed()?.rest } else { &[] }));
        }
        Ok(Self(found))
    }
}

pub struct Splitter<'a> {
    session: &'a Session<'a>,
    pub items: Vec<Item<'a>>,
    pub imports: Vec<Import<'a>>,
    /// The name and tokens of each function.
    pub functions: Vec<(&'a str, Tokens<'a>)>,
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
            let reach = self.reach(&attributes, outer, &mut chain)?;
            if rest.peek(0) == "{" && depth == MAX_NESTING {
                return Err(first.error(format!("this block {}", LimitError::Nesting)));
            } else if rest.peek(0) == "{" {
                self.split(rest.bracketed()?, reach, depth + 1)?;
                continue;
            }
            let _ = rest.eat("public") || rest.eat("private");
            let unfinished = || first.error("this declaration lacks its `;` or `}`");
            let tokens = rest
                .rest
                .split_off(..item_len(rest.rest).ok_or_else(unfinished)?)
                .unwrap_or_default();
            match reach {
                Reach::Never => {}
                _ if tokens[0].text == "import" => {
                    self.imports
                        .extend(imports::parse(Cursor::new(&tokens[1..], first.line), reach)?);
                }
                Reach::Hidden(doubts) => self.unseen.hide(tokens, doubts),
                Reach::Taken(doubts) => {
                    self.item(attributes, Cursor::new(tokens, first.line), doubts)?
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
                self.functions.push((rest.peek(0), rest.rest));
                return Ok(());
            }
            // naga_oil has `virtual fn` and `override fn`.
            _ if rest.eat("fn") => {
                self.functions.push((rest.peek(0), rest.rest));
                return Ok(());
            }
            ("struct" | "alias" | "const" | "override" | "var", _) => {}
            _ => return Ok(()),
        }
        let mut space = None;
        if keyword.text == "var" && rest.eat("<") {
            space = space_named(rest.peek(0));
            while rest.advance().is_some_and(|token| token.text != ">") {}
        }
        let name = rest.name()?;
        let head = &whole.rest[..whole.rest.len() - rest.rest.len()];
        let mut doubts = self.doubts(doubts, &attributes, head);
        let mut members = Vec::new();
        if keyword.text == "struct" {
            members = self.members(&mut rest, &mut doubts)?;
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
            let reach = self.reach(&attributes, Reach::ALWAYS, &mut chain)?;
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
        let names = attributes.0.iter().map(|(name, _)| name);
        names.chain(tokens).fold(outer, |all, token| all.and(token.doubts, self.session.memory))
    }

    /// `chain` is that of the sibling before, if it had an `@if` or an `@elif`.
    fn reach(
        &self,
        attributes: &Attributes<'a>,
        outer: Reach<'a>,
        chain: &mut Option<Chain<'a>>,
    ) -> Result<Reach<'a>, Diagnostic> {
        let earlier = chain.take();
        let is_condition =
            |(name, _): &&(Token<'_>, _)| matches!(name.text, "if" | "elif" | "else");
        let Some(&(name, condition)) = attributes.0.iter().find(is_condition) else {
            return Ok(outer);
        };
        let stray = || name.error(format!("this `@{}` has no `@if`", name.text));
        let mut current =
            if name.text == "if" { Chain::within(outer) } else { earlier.ok_or_else(stray)? };
        let reach = current.branch(self.session.memory, || match name.text {
            "else" => Ok(Test::ELSE),
            _ => self.test(name.line, condition),
        });
        *chain = (name.text != "else").then_some(current);
        reach
    }

    fn test(&self, line: Line<'a>, condition: Tokens<'a>) -> Result<Test<'a>, Diagnostic> {
        let memory = self.session.memory;
        let values = condition.iter().filter(|token| token.text != ",").map(|&token| {
            match self.session.options.macros.get(token.text).map(Option::as_deref) {
                _ if !token.is_name() || token.is_boolean() => token,
                None => Token {
                    text: "0",
                    doubts: Doubts::undefined(token.text, token.line, memory),
                    ..token
                },
                Some(None | Some("0" | "false")) => Token { text: "0", ..token },
                Some(_) => Token { text: "1", ..token },
            }
        });
        condition::test(&values.collect::<Vec<_>>(), line, memory)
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
