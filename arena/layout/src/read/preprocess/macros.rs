//! Macro definitions, and their expansion within a budget.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use crate::limits::{LimitError, MAX_NESTING};
use crate::read::diagnostic::{Diagnostic, Line, Place};
use crate::read::doubts::Doubts;
use crate::read::language::Language;
use crate::read::lexer;
use crate::read::session::Session;
use crate::read::token::{Cursor, Token, doubts_of};

#[derive(Clone)]
struct Macro<'a> {
    /// `None` if `-D` defined it.
    line: Option<Line<'a>>,
    /// The position of each parameter, if it is called like a function.
    parameters: Option<HashMap<&'a str, usize>>,
    body: &'a [Token<'a>],
}

#[derive(Clone, Default)]
struct Entry<'a> {
    definition: Option<Rc<Macro<'a>>>,
    /// Why it might have been defined otherwise.
    doubts: Doubts<'a>,
}

#[derive(Clone)]
pub struct Macros<'a> {
    session: &'a Session<'a>,
    /// Nobody has said whether a name that is not here is meant to be defined.
    known: Rc<HashMap<&'a str, Entry<'a>>>,
    /// The macros whose expansions are being read.
    open: HashSet<&'a str>,
    in_condition: bool,
}

/// What is left to read, as a stack.
type Input<'a> = Vec<Piece<'a>>;

enum Piece<'a> {
    Token(Token<'a>),
    EndOf(&'a str),
}

impl<'a> Macros<'a> {
    /// Those of the reader's options. Faults in them are blamed on `file`.
    pub fn new(session: &'a Session<'a>, file: &str) -> Result<Self, Diagnostic> {
        let line = Line { number: 0, ..session.first_line(file) };
        // Headers that are shared with C++ test this.
        let mut known = HashMap::from([("__cplusplus", Entry::default())]);
        for (name, value) in &session.options.macros {
            let body = value.as_ref().map(|value| tokens_of(session, value, line)).transpose()?;
            let definition = body.map(|body| Rc::new(Macro { line: None, parameters: None, body }));
            known.insert(name, Entry { definition, doubts: Doubts::NONE });
        }
        Ok(Self { session, known: Rc::new(known), open: HashSet::new(), in_condition: false })
    }

    pub fn is_defined(&self, name: &str) -> bool {
        self.definition(name).is_some()
    }

    /// Why a test of `name` might have gone the other way.
    pub fn doubts_on(&self, name: Token<'a>) -> Doubts<'a> {
        let known = self.known.get(name.text).map(|entry| entry.doubts);
        known.unwrap_or_else(|| Doubts::undefined(name.text, name.line, self.session.memory))
    }

    /// Records that a branch which is left out would define or undefine `name`.
    pub fn doubt(&mut self, name: &'a str, doubts: Doubts<'a>) {
        let entry = Rc::make_mut(&mut self.known).entry(name).or_default();
        entry.doubts = entry.doubts.and(doubts, self.session.memory);
    }

    pub fn undefine(&mut self, name: &'a str, doubts: Doubts<'a>) {
        Rc::make_mut(&mut self.known).insert(name, Entry { definition: None, doubts });
    }

    /// Defines a macro as a compiler would.
    pub fn predefine(
        &mut self,
        name: &'a str,
        value: &str,
        line: Line<'a>,
    ) -> Result<(), Diagnostic> {
        let body = tokens_of(self.session, value, line)?;
        let definition = Some(Rc::new(Macro { line: Some(line), parameters: None, body }));
        Rc::make_mut(&mut self.known).insert(name, Entry { definition, doubts: Doubts::NONE });
        Ok(())
    }

    pub fn define(&mut self, mut rest: Cursor<'a>, doubts: Doubts<'a>) -> Result<(), Diagnostic> {
        let name = rest.name()?;
        let mut parameters = None;
        if rest.rest.first().is_some_and(|next| !next.is_spaced) && rest.eat("(") {
            let parameters = parameters.insert(HashMap::new());
            while !rest.eat(")") {
                if !parameters.is_empty() {
                    rest.expect(",")?;
                }
                let parameter = rest.name()?;
                if parameters.insert(parameter.text, parameters.len()).is_some() {
                    return Err(parameter.error(format!("`{}` is listed twice", parameter.text)));
                }
            }
        }
        let new = Macro { line: Some(name.line), parameters, body: rest.rest };
        let text = |it: &Macro<'a>| it.body.iter().map(|token| token.text).collect::<Vec<_>>();
        let differs =
            |old: &&Rc<Macro<'a>>| old.parameters != new.parameters || text(old) != text(&new);
        if let Some(old_line) = self.definition(name.text).filter(differs).map(|old| old.line) {
            let place =
                old_line.map_or("by `-D`".into(), |line| format!("at {}", Place::from(line)));
            let error = name
                .error(format!("`{}` was given another value {place}", name.text))
                .with_cure("keep one of the two, or put this one inside `#ifndef`");
            if old_line.is_none() && self.session.language == Language::Glsl {
                return Err(error);
            }
            // A file of several stages may give each its own value, which no block uses.
            self.doubt(name.text, Doubts::fault(name.line, &error, self.session.memory));
        }
        self.doubt(name.text, doubts);
        Rc::make_mut(&mut self.known).entry(name.text).or_default().definition = Some(Rc::new(new));
        Ok(())
    }

    fn definition(&self, name: &str) -> Option<&Rc<Macro<'a>>> {
        self.known.get(name)?.definition.as_ref()
    }

    pub fn expand(&mut self, tokens: &[Token<'a>]) -> Result<Vec<Token<'a>>, Diagnostic> {
        self.expand_at(0, tokens)
    }

    /// Also turns `defined NAME` into 0 or 1.
    pub fn expand_condition(&mut self, tokens: &[Token<'a>]) -> Result<Vec<Token<'a>>, Diagnostic> {
        self.in_condition = true;
        let expanded = self.expand(tokens);
        self.in_condition = false;
        expanded
    }

    fn expand_at(
        &mut self,
        depth: usize,
        tokens: &[Token<'a>],
    ) -> Result<Vec<Token<'a>>, Diagnostic> {
        let mut input: Input<'a> = tokens.iter().rev().copied().map(Piece::Token).collect();
        let mut output = Vec::with_capacity(tokens.len());
        let memory = self.session.memory;
        // Those of a call pass to the next token, even if the macro is empty.
        let mut carried = Doubts::NONE;
        while let Some(mut token) = self.take(&mut input) {
            token.doubts = token.doubts.and(std::mem::take(&mut carried), memory);
            // In WGSL's code, a bare name is first of all the shader's own.
            let mut takes_options = self.in_condition || self.session.language == Language::Glsl;
            if self.in_condition && token.text == "defined" {
                let name = self.bracketed_name(token, &mut input, ["(", ")"])?;
                token.text = if self.is_defined(name.text) { "1" } else { "0" };
                token.doubts = token.doubts.and(self.doubts_on(name), memory);
            } else if self.session.language == Language::Wgsl && token.text == "#" {
                // `#{NAME}` or `#NAME`.
                token.text = self.bracketed_name(token, &mut input, ["{", "}"])?.text;
                takes_options = true;
                if !self.is_defined(token.text) {
                    let fault = Doubts::fault(token.line, &not_defined(token), memory);
                    token.doubts = token.doubts.and(fault, memory);
                }
            }
            let called = self.definition(token.text).filter(|_| !token.is_final);
            let called = called.filter(|it| takes_options || it.line.is_some()).cloned();
            let Some(called) =
                called.filter(|it| it.parameters.is_none() || self.eat(&mut input, "("))
            else {
                output.push(token);
                continue;
            };
            if depth == MAX_NESTING {
                return Err(token.error(format!("`{}` {}", token.text, LimitError::Nesting)));
            }
            let arguments = match &called.parameters {
                Some(parameters) => self.arguments(token, parameters.len(), &mut input)?,
                None => Vec::new(),
            };
            let body = self.substitute(depth, token, &called, &arguments)?;
            let given = arguments.iter().map(|tokens| doubts_of(tokens, memory));
            carried = given.fold(token.doubts.and(self.doubts_on(token), memory), |all, more| {
                all.and(more, memory)
            });
            // They are on all of the body, which may hold several declarations.
            let body: Vec<_> = body
                .into_iter()
                .map(|it| Token { doubts: it.doubts.and(carried, memory), ..it })
                .collect();
            self.open.insert(token.text);
            input.push(Piece::EndOf(token.text));
            input.extend(body.into_iter().rev().map(Piece::Token));
        }
        Ok(output)
    }

    fn take(&mut self, input: &mut Input<'a>) -> Option<Token<'a>> {
        loop {
            match input.pop()? {
                Piece::EndOf(name) => self.open.remove(name),
                Piece::Token(token) => {
                    let is_final = token.is_final || self.open.contains(token.text);
                    return Some(Token { is_final, ..token });
                }
            };
        }
    }

    fn eat(&mut self, input: &mut Input<'a>, text: &str) -> bool {
        let other = match self.take(input) {
            Some(token) if token.text == text => return true,
            other => other,
        };
        input.extend(other.map(Piece::Token));
        false
    }

    /// A name, with or without brackets around it.
    fn bracketed_name(
        &mut self,
        after: Token<'a>,
        input: &mut Input<'a>,
        [open, close]: [&str; 2],
    ) -> Result<Token<'a>, Diagnostic> {
        let is_bracketed = self.eat(input, open);
        let name = self.take(input).filter(Token::is_name);
        name.filter(|_| !is_bracketed || self.eat(input, close))
            .ok_or_else(|| after.error(format!("expected a name after `{}`", after.text)))
    }

    fn arguments(
        &mut self,
        call: Token<'a>,
        count: usize,
        input: &mut Input<'a>,
    ) -> Result<Vec<Vec<Token<'a>>>, Diagnostic> {
        let (mut arguments, mut argument, mut depth) = (Vec::new(), Vec::new(), 0);
        loop {
            let unclosed = || call.error(format!("this call of `{}` has no `)`", call.text));
            let token = self.take(input).ok_or_else(unclosed)?;
            self.spend(call, &[token])?;
            match token.text {
                ")" if depth == 0 => break,
                "," if depth == 0 => arguments.push(std::mem::take(&mut argument)),
                text => {
                    depth += i32::from(text == "(") - i32::from(text == ")");
                    argument.push(token);
                }
            }
        }
        if count > 0 || !argument.is_empty() || !arguments.is_empty() {
            arguments.push(argument);
        }
        match arguments.len() {
            given if given == count => Ok(arguments),
            given => {
                Err(call.error(format!("`{}` takes {count} arguments, not {given}", call.text)))
            }
        }
    }

    fn substitute(
        &mut self,
        depth: usize,
        call: Token<'a>,
        called: &Macro<'a>,
        arguments: &[Vec<Token<'a>>],
    ) -> Result<Vec<Token<'a>>, Diagnostic> {
        self.spend(call, called.body)?;
        let mut output: Vec<Token<'a>> = Vec::new();
        let mut expanded = vec![None; arguments.len()];
        let is_paste = |at: usize| called.body.get(at).is_some_and(|token| token.text == "##");
        // Where the operand that a `##` would extend begins. It may be empty.
        let mut operand_start = 0;
        for (at, token) in called.body.iter().enumerate().filter(|&(at, _)| !is_paste(at)) {
            let follows_paste = at > 0 && is_paste(at - 1);
            let mut tokens = match called.parameters.as_ref().and_then(|it| it.get(token.text)) {
                None => std::slice::from_ref(token),
                Some(&index) => {
                    let tokens = match &mut expanded[index] {
                        _ if follows_paste || is_paste(at + 1) => &arguments[index],
                        Some(tokens) => tokens,
                        none => none.insert(self.expand_at(depth + 1, &arguments[index])?),
                    };
                    self.spend(call, tokens)?;
                    tokens
                }
            };
            if !follows_paste {
                operand_start = output.len();
            } else if let ([.., left], [right, rest @ ..]) = (&mut output[operand_start..], tokens)
            {
                self.spend(call, &[*left])?;
                left.text = self.session.memory.alloc_str(&[left.text, right.text].concat());
                left.is_final = false;
                tokens = rest;
            }
            output.extend(tokens.iter().map(|&token| Token { line: call.line, ..token }));
        }
        // The call's spacing lets `#{COUNT}u` stay one WGSL number.
        if let Some(first) = output.first_mut() {
            first.is_spaced = call.is_spaced;
        }
        Ok(output)
    }

    fn spend(&self, call: Token<'a>, tokens: &[Token<'a>]) -> Result<(), Diagnostic> {
        let bytes = tokens.iter().map(|token| token.text.len() + 1).sum();
        self.session.spend_on_macros(call.line, bytes)
    }
}

fn tokens_of<'a>(
    session: &Session<'a>,
    text: &str,
    line: Line<'a>,
) -> Result<&'a [Token<'a>], Diagnostic> {
    let tokens = lexer::tokenize(session.memory.alloc_str(text), line, session.language)?;
    Ok(session.memory.alloc_slice_copy(&tokens))
}

pub fn not_defined(name: Token<'_>) -> Diagnostic {
    name.error(format!("`{}` is not defined", name.text))
        .with_cure(format!("define it above, or pass `-D {}=VALUE`", name.text))
}
