//! A function, of which only the names that it uses are read.

use std::collections::{HashMap, HashSet};

use super::attributes::{Attributes, is_condition};
use crate::limits::MAX_NESTING;
use crate::read::branches::{Chain, Reach};
use crate::read::diagnostic::Line;
use crate::read::doubts::Doubts;
use crate::read::language::is_listed;
use crate::read::session::Session;
use crate::read::token::{Cursor, Token, nesting};

const OTHER_STAGES: &str = "compute task mesh ray_generation any_hit closest_hit miss";

#[derive(Clone, Copy, PartialEq)]
pub enum Stage {
    Vertex,
    Fragment,
    /// Compute, and the others that WebGL2 lacks.
    Other,
}

pub struct Function<'a> {
    /// That of an entry point.
    pub stage: Option<Stage>,
    /// From its name to its end.
    tokens: &'a [Token<'a>],
    pub reach: Reach<'a>,
}

/// A name or a path that is not one of the function's own.
pub struct Mention<'a> {
    pub path: Vec<&'a str>,
    pub line: Line<'a>,
    pub reach: Reach<'a>,
}

type Text<'a> = Vec<(Token<'a>, Reach<'a>)>;

impl<'a> Function<'a> {
    pub fn new(attributes: &Attributes<'a>, tokens: &'a [Token<'a>], doubts: Doubts<'a>) -> Self {
        let stage = attributes.names().find_map(|name| match name.text {
            "vertex" => Some(Stage::Vertex),
            "fragment" => Some(Stage::Fragment),
            other => is_listed(OTHER_STAGES, other).then_some(Stage::Other),
        });
        Self { stage, tokens, reach: Reach::Taken(doubts) }
    }

    /// Those in text that undefined macros leave out.
    pub fn hidden_in(hidden: &'a [Token<'a>]) -> impl Iterator<Item = Self> {
        hidden.split(|token| token.text == "fn").skip(1).filter_map(|tokens| {
            let tokens = &tokens[..statement_len(tokens)];
            Some(Self { stage: None, tokens, reach: Reach::Hidden(tokens.first()?.doubts) })
        })
    }

    /// naga_oil's `override fn module::name` declares none.
    pub fn name(&self) -> Option<&'a str> {
        match self.tokens {
            [name, next, ..] if next.text != "::" => Some(name.text),
            _ => None,
        }
    }

    /// `hidden` is the module's text that is left out, in the order of files and lines.
    pub fn mentions(&self, session: &Session<'a>, hidden: &[Token<'a>]) -> Vec<Mention<'a>> {
        let mut text = with_conditions(session, self.tokens);
        let is_taken = |reach| matches!(reach, Reach::Taken(_));
        // Branches that exclude each other may not balance, so what is taken is read alone.
        let mut found = mentions(text.iter().filter(|(_, reach)| is_taken(*reach)));
        if let (Reach::Taken(_), [first, .., last]) = (self.reach, self.tokens) {
            let start = hidden.partition_point(|it| it.line.order() <= first.line.order());
            let inside = hidden[start..].iter().take_while(|it| {
                it.line.file == first.line.file && it.line.order() < last.line.order()
            });
            text.extend(inside.map(|&token| (token, Reach::Hidden(token.doubts))));
        }
        if text.iter().any(|(_, reach)| !is_taken(*reach)) {
            text.sort_by_key(|(token, _)| token.line.order());
            found.extend(mentions(text.iter()).into_iter().filter(|it| !is_taken(it.reach)));
        }
        found
    }
}

/// Gives each token its reach under WESL's `@if`, and drops those that have none.
fn with_conditions<'a>(session: &Session<'a>, tokens: &'a [Token<'a>]) -> Text<'a> {
    let (mut text, mut chain, mut is_sound) = (Text::new(), None, true);
    // The statements under a condition, each with the number of tokens after it.
    let mut open: Vec<(usize, Reach<'a>, Option<Chain<'a>>)> = Vec::new();
    let Some(first) = tokens.first() else { return text };
    let mut rest = Cursor::new(tokens, first.line);
    while let Some(&token) = rest.rest.first() {
        while let Some((_, _, ended)) = open.pop_if(|(after, ..)| *after >= rest.rest.len()) {
            chain = ended;
        }
        let outer = open.last().map_or(Reach::ALWAYS, |&(_, reach, _)| reach);
        if token.text == "@" && is_condition(rest.peek(1)) && is_sound && open.len() < MAX_NESTING {
            match Attributes::parse(&mut rest).and_then(|it| it.reach(session, outer, &mut chain)) {
                Ok(reach) => {
                    open.push((rest.rest.len() - statement_len(rest.rest), reach, chain.take()))
                }
                // The mistake is a compiler's to report. All that follows counts as used.
                Err(_) => is_sound = false,
            }
            continue;
        }
        rest.advance();
        match outer.and(Reach::Taken(token.doubts), session.memory) {
            Reach::Never => {}
            reach => text.push((token, reach)),
        }
    }
    text
}

/// That of a statement or a parameter.
fn statement_len(tokens: &[Token<'_>]) -> usize {
    let text = |at: usize| tokens.get(at).map_or("", |token| token.text);
    let mut depth = 0;
    for (at, token) in tokens.iter().enumerate() {
        depth += nesting(token);
        match (depth, token.text) {
            (..0, _) => return at,
            (0, ";") => return at + 1,
            (0, ",") if text(1) == ":" => return at + 1,
            (0, "}") if text(at + 1) != "else" => return at + 1,
            _ => {}
        }
    }
    tokens.len()
}

fn mentions<'t, 'a: 't>(
    text: impl Iterator<Item = &'t (Token<'a>, Reach<'a>)>,
) -> Vec<Mention<'a>> {
    let (mut found, mut seen, mut locals) = (Vec::new(), HashSet::new(), Locals::default());
    let (mut text, mut before) = (text.peekable(), "fn");
    while let Some(&(token, reach)) = text.next() {
        let next = text.peek().map_or("", |(next, _)| next.text);
        match token.text {
            _ if !token.is_name() => locals.pass(token.text),
            _ if matches!(before, "." | "@" | "fn") => {}
            name if matches!(before, "let" | "var" | "const") => locals.declare(name),
            // A parameter, or a variable after `var<function>`.
            name if next == ":" && before != "case" => locals.declare(name),
            name if next == "::" || !locals.has(name) => {
                let mut path = vec![name];
                while text.next_if(|(it, _)| it.text == "::").is_some() {
                    path.extend(text.next().map(|(part, _)| part.text));
                }
                let kind = (matches!(reach, Reach::Taken(_)), reach.is_certain());
                if seen.insert((path.clone(), kind)) {
                    found.push(Mention { path, line: token.line, reach });
                }
            }
            _ => {}
        }
        before = token.text;
    }
    found
}

/// The parameters and local declarations in scope, which hide the module's names.
#[derive(Default)]
struct Locals<'a> {
    /// How many declarations of each name are in scope.
    counts: HashMap<&'a str, usize>,
    /// The names of each open block.
    blocks: Vec<Vec<&'a str>>,
    /// These come into scope after their statement or, from a header, with the block after it.
    pending: Vec<&'a str>,
    open_parentheses: usize,
}

impl<'a> Locals<'a> {
    fn has(&self, name: &str) -> bool {
        self.counts.get(name).is_some_and(|&count| count > 0)
    }

    fn declare(&mut self, name: &'a str) {
        self.pending.push(name);
    }

    fn pass(&mut self, punctuation: &str) {
        match punctuation {
            "(" => self.open_parentheses += 1,
            ")" => self.open_parentheses = self.open_parentheses.saturating_sub(1),
            ";" if self.open_parentheses == 0 => self.admit(),
            "{" => {
                self.blocks.push(Vec::new());
                self.admit();
            }
            "}" => {
                for name in self.blocks.pop().unwrap_or_default() {
                    self.counts.entry(name).and_modify(|count| *count -= 1);
                }
            }
            _ => {}
        }
    }

    fn admit(&mut self) {
        let Some(block) = self.blocks.last_mut() else { return };
        for name in self.pending.drain(..) {
            *self.counts.entry(name).or_default() += 1;
            block.push(name);
        }
    }
}
