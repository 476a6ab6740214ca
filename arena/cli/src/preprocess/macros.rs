//! Macro definitions, and their expansion within a budget.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use bumpalo::Bump;
use uniform_arena_layout::limits::{LimitError, MAX_NESTING, MAX_SOURCE_BYTES};

use super::not_defined;
use crate::shader::{Diagnostic, Language, NO_LINE};
use crate::token::{self, Cursor, Token};

struct Macro<'a> {
    line: u32,
    /// The position of each parameter, if it is called like a function.
    parameters: Option<HashMap<&'a str, usize>>,
    body: &'a [Token<'a>],
}

pub struct Macros<'a> {
    language: Language,
    memory: &'a Bump,
    defined: HashMap<&'a str, Rc<Macro<'a>>>,
    /// The macros whose expansions are being read.
    open: HashSet<&'a str>,
    /// How many more bytes of text macros may copy.
    budget: usize,
    in_condition: bool,
}

/// What is left to read, as a stack.
type Input<'a> = Vec<Piece<'a>>;

enum Piece<'a> {
    Token(Token<'a>),
    EndOf(&'a str),
}

impl<'a> Macros<'a> {
    pub fn new(language: Language, memory: &'a Bump) -> Self {
        let (defined, open) = Default::default();
        Self { language, memory, defined, open, budget: MAX_SOURCE_BYTES, in_condition: false }
    }

    pub fn is_defined(&self, name: &str) -> bool {
        self.defined.contains_key(name)
    }

    pub fn undefine(&mut self, name: &str) {
        self.defined.remove(name);
    }

    /// Defines a macro that is not written in the shader.
    pub fn define_text(&mut self, definition: &str, line: u32) -> Result<(), Diagnostic> {
        let tokens = token::tokenize(self.memory.alloc_str(definition), self.language)?;
        let tokens = tokens.into_iter().map(|token| Token { line, ..token });
        self.define(Cursor::new(self.memory.alloc_slice_fill_iter(tokens), line))
    }

    pub fn define(&mut self, mut rest: Cursor<'a>) -> Result<(), Diagnostic> {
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
        let new = Rc::new(Macro { line: name.line, parameters, body: rest.rest });
        let text = |it: &Macro<'a>| it.body.iter().map(|token| token.text).collect::<Vec<_>>();
        match self.defined.insert(name.text, Rc::clone(&new)) {
            Some(old) if old.parameters != new.parameters || text(&old) != text(&new) => {
                let place = match old.line {
                    NO_LINE => "by `-D`".into(),
                    line => format!("on line {line}"),
                };
                Err(name
                    .error(format!("`{}` was given another value {place}", name.text))
                    .with_cure("keep one of the two, or put this one inside `#ifndef`"))
            }
            _ => Ok(()),
        }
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
        while let Some(mut token) = self.take(&mut input) {
            if self.in_condition && token.text == "defined" {
                let name = self.bracketed_name(token, &mut input, ["(", ")"])?;
                token.text = if self.is_defined(name.text) { "1" } else { "0" };
            } else if self.language == Language::Wgsl && token.text == "#" {
                // `#{NAME}` or `#NAME`.
                token.text = self.bracketed_name(token, &mut input, ["{", "}"])?.text;
                if !self.is_defined(token.text) {
                    return Err(not_defined(token));
                }
            }
            let called = self.defined.get(token.text).filter(|_| !token.is_final).cloned();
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
                left.text = self.memory.alloc_str(&[left.text, right.text].concat());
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

    fn spend(&mut self, call: Token<'a>, tokens: &[Token<'a>]) -> Result<(), Diagnostic> {
        let bytes = tokens.iter().map(|token| token.text.len() + 1).sum();
        self.budget = self.budget.checked_sub(bytes).ok_or_else(|| {
            call.error(format!("macros expand past the limit of {MAX_SOURCE_BYTES} bytes here"))
        })?;
        Ok(())
    }
}
