//! Picks out the declarations that layouts depend on, and what naga forgets about them.
//!
//! naga's output keeps neither `@size` and `@align` nor the lines of members. It also recurses
//! and expands constants without bound, so it is only given what has been measured here.

use std::collections::HashMap;
use std::fmt::Write;

use super::Diagnostic;
use super::needed::Needed;
use super::tokens::{Token, tokenize};

/// A module-scope declaration.
#[derive(Clone, Copy)]
pub(super) struct Item<'t> {
    pub tokens: &'t [Token<'t>],
    pub keyword: &'t str,
    pub name: Option<Token<'t>>,
    /// What follows the name.
    pub body: &'t [Token<'t>],
    is_uniform: bool,
}

/// A struct member. Its attributes are the names of constants that hold their values.
#[derive(Default)]
pub(super) struct MemberOutline {
    pub line: u32,
    pub size: Option<String>,
    pub align: Option<String>,
}

#[derive(Default)]
pub(super) struct Outline {
    /// The source for naga: the chosen declarations, then one constant for each attribute.
    pub source: String,
    /// The offset in `source` and the original line of each token.
    origins: Vec<(usize, u32)>,
    /// The name and line of each uniform variable.
    pub uniforms: Vec<(String, u32)>,
    /// The name and line of each struct.
    pub structs: Vec<(String, u32)>,
    pub members: HashMap<String, Vec<MemberOutline>>,
    pub has_code: bool,
}

impl Outline {
    pub fn of(source: &str) -> Result<Self, Diagnostic> {
        let tokens = tokenize(source)?;
        if let Some(at) = tokens.iter().position(|token| token.text == "#") {
            let name = tokens.get(at + 1).map_or("", |token| token.text);
            let message = format!("`#{name}` is a preprocessor directive, not WGSL");
            return Err(Diagnostic::new(tokens[at].line, message)
                .with_cure("give the shader as it is after preprocessing"));
        }
        let items = split_items(&tokens)?;
        let mut needed = Needed::new(&items);
        for (index, item) in items.iter().enumerate() {
            // Whatever is not known to be irrelevant goes to naga, which words the syntax errors.
            let optional = ["fn", "var", "const", "override", "alias", "const_assert"];
            if item.is_uniform || !optional.contains(&item.keyword) {
                needed.add(index)?;
            }
        }

        let has_code = items.iter().any(|item| matches!(item.keyword, "fn" | "var"));
        let mut outline = Self { has_code, ..Self::default() };
        let mut attributes = Vec::new();
        for item in needed.items() {
            outline.copy(item.tokens);
            let Some(name) = item.name else { continue };
            if item.is_uniform {
                outline.uniforms.push((name.text.into(), name.line));
            } else if item.keyword == "struct" {
                outline.structs.push((name.text.into(), name.line));
                let members = members(item.body).map(|member| member_of(member, &mut attributes));
                outline.members.insert(name.text.into(), members.collect());
            }
        }
        for (index, arguments) in attributes.into_iter().enumerate() {
            let _ = write!(outline.source, "const {} = u32", attribute_constant(index));
            outline.copy(arguments);
            outline.source.push(';');
        }
        Ok(outline)
    }

    /// The original line of a byte of `source`.
    pub fn line_at(&self, offset: usize) -> u32 {
        let after = self.origins.partition_point(|&(start, _)| start <= offset);
        self.origins[..after].last().map_or(1, |&(_, line)| line)
    }

    fn copy(&mut self, tokens: &[Token<'_>]) {
        let mut end = None;
        for token in tokens {
            if end != Some(token.start) {
                self.source.push(' ');
            }
            self.origins.push((self.source.len(), token.line));
            self.source.push_str(token.text);
            end = Some(token.end());
        }
    }
}

fn attribute_constant(index: usize) -> String {
    format!("uniform_arena_attribute_{index}")
}

fn split_items<'t>(mut tokens: &'t [Token<'t>]) -> Result<Vec<Item<'t>>, Diagnostic> {
    let mut items = Vec::new();
    while let Some(first) = tokens.first() {
        let mut depth = 0;
        let last = tokens.iter().position(|token| {
            depth += i32::from(token.text == "{") - i32::from(token.text == "}");
            depth <= 0 && matches!(token.text, ";" | "}")
        });
        let unfinished = || Diagnostic::new(first.line, "this declaration lacks its `;` or `}`");
        let (item, rest) = tokens.split_at(last.ok_or_else(unfinished)? + 1);
        items.push(item_of(item)?);
        tokens = rest;
    }
    Ok(items)
}

fn item_of<'t>(tokens: &'t [Token<'t>]) -> Result<Item<'t>, Diagnostic> {
    let (keyword, mut rest) = match skip_attributes(tokens, |_, _| ()) {
        [keyword, rest @ ..] => (keyword.text, rest),
        [] => ("", &[][..]),
    };
    if keyword == "import" {
        return Err(Diagnostic::new(tokens[0].line, "cannot follow `import`, which is WESL")
            .with_cure("give the shader as it is after linking"));
    }
    // After a missing `;`, an ignored declaration would swallow one that matters.
    let starts_item = |token: &&Token<'_>| matches!(token.text, "struct" | "var");
    let mut head = rest.iter().take_while(|token| token.text != "{");
    if let Some(next) = head.find(starts_item) {
        return Err(Diagnostic::new(next.line, format!("expected `;` before `{}`", next.text)));
    }
    let mut is_uniform = false;
    if let ("var", [Token { text: "<", .. }, space, ..]) = (keyword, rest) {
        is_uniform = space.text == "uniform";
        rest = &rest[rest.iter().position(|token| token.text == ">").map_or(0, |at| at + 1)..];
    }
    let name = rest.first().copied().filter(Token::is_word);
    Ok(Item { tokens, keyword, name, body: rest.get(1..).unwrap_or_default(), is_uniform })
}

/// Hands each leading attribute's name and bracketed arguments to `found`, and returns the rest.
fn skip_attributes<'t>(
    mut tokens: &'t [Token<'t>],
    mut found: impl FnMut(&str, &'t [Token<'t>]),
) -> &'t [Token<'t>] {
    while let [Token { text: "@", .. }, name, rest @ ..] = tokens {
        let mut depth = 0;
        let last = rest.iter().position(|token| {
            depth += i32::from(token.text == "(") - i32::from(token.text == ")");
            depth <= 0
        });
        let (arguments, rest) = rest.split_at(last.filter(|&at| at > 0).map_or(0, |at| at + 1));
        found(name.text, arguments);
        tokens = rest;
    }
    tokens
}

/// Splits a struct's body after each member's type. A member has exactly one `:`.
pub(super) fn members<'t>(body: &'t [Token<'t>]) -> impl Iterator<Item = &'t [Token<'t>]> {
    let mut rest = body.get(1..).unwrap_or_default();
    std::iter::from_fn(move || {
        let is_colon = |token: &Token<'_>| token.text == ":";
        let colon = rest.iter().position(is_colon)?;
        let next = rest[colon + 1..].iter().position(|token| is_colon(token) || token.text == "@");
        let end = match next.map(|at| colon + 1 + at) {
            Some(at) if is_colon(&rest[at]) => (at - 1).max(colon + 1),
            Some(at) => at,
            None => rest.len(),
        };
        let member;
        (member, rest) = rest.split_at(end);
        Some(member)
    })
}

fn member_of<'t>(tokens: &'t [Token<'t>], attributes: &mut Vec<&'t [Token<'t>]>) -> MemberOutline {
    let mut member = MemberOutline::default();
    let rest = skip_attributes(tokens, |name, arguments| {
        let slot = match name {
            "size" => &mut member.size,
            "align" => &mut member.align,
            _ => return,
        };
        *slot = Some(attribute_constant(attributes.len()));
        attributes.push(arguments);
    });
    MemberOutline { line: rest.first().map_or(1, |name| name.line), ..member }
}
