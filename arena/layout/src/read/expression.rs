//! Constant expressions of scalars: array lengths, `layout(…)` values and `#if` conditions.

use super::diagnostic::{Diagnostic, Line};
use super::token::{Cursor, Token};
use crate::limits::{LimitError, MAX_NESTING};

/// From the loosest to the tightest.
const PRECEDENCE: [&[&str]; 11] = [
    &["||"],
    &["^^"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!="],
    &["<", ">", "<=", ">="],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];

/// A `bool` is an `Int`, as it is in the preprocessor.
#[derive(Clone, Copy)]
pub enum Value {
    Int(i32),
    Uint(u32),
    Float(f64),
}

/// A value, or why there is none. That is no error in a branch that is not taken.
pub type Outcome = Result<Value, Diagnostic>;

/// Gives the value of a name, or of the component after it in `GRID.x`.
type Resolve<'a> = &'a dyn Fn(Token<'_>, Option<Token<'_>>) -> Outcome;

/// Evaluates all of `tokens`.
pub fn evaluate(tokens: Cursor<'_>, resolve: Resolve<'_>) -> Outcome {
    let mut parser = Parser { tokens, resolve, depth: 0 };
    let outcome = parser.conditional()?;
    if parser.tokens.rest.is_empty() {
        outcome
    } else {
        outcome.and(Err(parser.tokens.expected("an operator on scalars")))
    }
}

struct Parser<'a, 'r> {
    tokens: Cursor<'a>,
    resolve: Resolve<'r>,
    depth: usize,
}

/// The outer error is a syntax error.
type Parsed = Result<Outcome, Diagnostic>;

impl Parser<'_, '_> {
    fn conditional(&mut self) -> Parsed {
        let condition = self.binary(0)?;
        if !self.tokens.eat("?") {
            return Ok(condition);
        }
        let yes = self.nested(Self::conditional)?;
        self.tokens.expect(":")?;
        let no = self.nested(Self::conditional)?;
        Ok(condition.and_then(|condition| if condition.is_true() { yes } else { no }))
    }

    fn binary(&mut self, loosest: usize) -> Parsed {
        let mut left = self.unary()?;
        loop {
            let (operator, line) = (self.tokens.peek(0), self.tokens.line());
            let level = PRECEDENCE.iter().position(|level| level.contains(&operator));
            let Some(level) = level.filter(|&level| level >= loosest) else { return Ok(left) };
            self.tokens.advance();
            let right = self.nested(|parser| parser.binary(level + 1))?;
            let is = |side: &Outcome, truth| side.as_ref().is_ok_and(|it| it.is_true() == truth);
            left = match operator {
                "&&" if is(&left, false) || is(&right, false) => Ok(false.into()),
                "||" if is(&left, true) || is(&right, true) => Ok(true.into()),
                _ => left.and_then(|left| {
                    left.apply(operator, right?).ok_or_else(|| undefined(line, operator))
                }),
            };
        }
    }

    fn unary(&mut self) -> Parsed {
        let expected = self.tokens;
        let token = self.tokens.advance().ok_or_else(|| expected.expected("a value"))?;
        let defined = |value: Option<Value>| value.ok_or_else(|| undefined(token.line, token.text));
        Ok(match token.text {
            "(" => {
                let inner = self.nested(Self::conditional)?;
                self.tokens.expect(")")?;
                inner
            }
            "+" | "-" | "~" | "!" => {
                self.nested(Self::unary)?.and_then(|value| defined(value.prefix(token.text)))
            }
            "true" | "false" => Ok((token.text == "true").into()),
            _ if token.is_name() && self.tokens.eat("(") => {
                let mut arguments = vec![self.nested(Self::conditional)?];
                while self.tokens.eat(",") {
                    arguments.push(self.nested(Self::conditional)?);
                }
                self.tokens.expect(")")?;
                let arguments: Result<Vec<_>, _> = arguments.into_iter().collect();
                arguments.and_then(|arguments| {
                    call(token.text, &arguments).ok_or_else(|| {
                        token
                            .error(format!("cannot work out this call of `{}`", token.text))
                            .with_cure("write its value")
                    })
                })
            }
            _ if token.is_name() && self.tokens.eat(".") => {
                (self.resolve)(token, Some(self.tokens.name()?))
            }
            _ if token.is_name() => (self.resolve)(token, None),
            text => Ok(literal(text).ok_or_else(|| expected.expected("a 32-bit number"))?),
        })
    }

    fn nested(&mut self, parse: impl FnOnce(&mut Self) -> Parsed) -> Parsed {
        if self.depth == MAX_NESTING {
            let message = format!("this expression {}", LimitError::Nesting);
            return Err(Diagnostic::new(self.tokens.line(), message));
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }
}

fn undefined(line: Line<'_>, operator: &str) -> Diagnostic {
    let reasons = "it overflows 32 bits, divides by zero or does not apply to floats";
    Diagnostic::new(line, format!("this `{operator}` has no value: {reasons}"))
}

fn literal(text: &str) -> Option<Value> {
    let text = text.to_ascii_lowercase();
    let digits = text.strip_suffix('u').unwrap_or(&text);
    let number = match digits.strip_prefix("0x") {
        Some(hex) => u32::from_str_radix(hex, 16),
        None if digits.contains(['.', 'e']) => {
            return text.trim_end_matches(['l', 'f']).parse().ok().map(Value::Float);
        }
        None => u32::from_str_radix(digits, if digits.starts_with('0') { 8 } else { 10 }),
    };
    let number = number.ok()?;
    Some(if digits == text { Value::Int(number.cast_signed()) } else { Value::Uint(number) })
}

/// A constructor or a built-in function.
pub fn call(function: &str, arguments: &[Value]) -> Option<Value> {
    match (function, arguments) {
        ("int", [value]) => Value::Int(0).like(value.number().trunc()),
        ("uint", [value]) => Value::Uint(0).like(value.number().trunc()),
        ("float" | "double", [value]) => Some(Value::Float(value.number())),
        ("bool", [value]) => Some(value.is_true().into()),
        ("abs", [value]) => value.like(value.number().abs()),
        ("ceil", [value]) => Some(Value::Float(value.number().ceil())),
        ("floor", [value]) => Some(Value::Float(value.number().floor())),
        ("min", &[a, b]) => a.wider(b).like(a.number().min(b.number())),
        ("max", &[a, b]) => a.wider(b).like(a.number().max(b.number())),
        ("clamp", &[value, low, high]) => call("min", &[call("max", &[value, low])?, high]),
        _ => None,
    }
}

impl Value {
    pub fn is_true(self) -> bool {
        self.number() != 0.0
    }

    pub fn integer(self) -> Option<i64> {
        match self {
            Self::Int(value) => Some(value.into()),
            Self::Uint(value) => Some(value.into()),
            Self::Float(_) => None,
        }
    }

    /// Exact for every 32-bit integer.
    fn number(self) -> f64 {
        match self {
            Self::Int(value) => value.into(),
            Self::Uint(value) => value.into(),
            Self::Float(value) => value,
        }
    }

    /// `number` in the type of `self`, if it fits. A length that wrapped is never what was meant.
    fn like(self, number: f64) -> Option<Self> {
        match self {
            _ if !number.is_finite() => None,
            Self::Int(_) => i32::try_from(number as i64).ok().map(Self::Int),
            Self::Uint(_) => u32::try_from(number as i64).ok().map(Self::Uint),
            Self::Float(_) => Some(Self::Float(number)),
        }
    }

    /// The operand whose type the other is converted to.
    fn wider(self, other: Self) -> Self {
        match (self, other) {
            (Self::Int(_), _) | (_, Self::Float(_)) => other,
            _ => self,
        }
    }

    fn prefix(self, operator: &str) -> Option<Self> {
        match (operator, self) {
            ("+", _) => Some(self),
            ("-", _) => self.like(-self.number()),
            ("!", _) => Some((!self.is_true()).into()),
            (_, Self::Int(value)) => Some(Self::Int(!value)),
            (_, Self::Uint(value)) => Some(Self::Uint(!value)),
            (_, Self::Float(_)) => None,
        }
    }

    fn apply(self, operator: &str, other: Self) -> Option<Self> {
        let wider = self.wider(other);
        let (a, b) = (wider.like(self.number())?.number(), wider.like(other.number())?.number());
        let exact = |result: Option<i64>| wider.like(result? as f64);
        let shift = || u32::try_from(other.integer()?).ok().filter(|&bits| bits < 32);
        Some(match operator {
            "||" | "&&" => other.is_true().into(),
            "^^" => (self.is_true() != other.is_true()).into(),
            "==" => (a == b).into(),
            "!=" => (a != b).into(),
            "<" => (a < b).into(),
            ">" => (a > b).into(),
            "<=" => (a <= b).into(),
            ">=" => (a >= b).into(),
            "+" => wider.like(a + b)?,
            "-" => wider.like(a - b)?,
            "*" => wider.like(a * b)?,
            "/" => wider.like(a / b)?,
            "%" => exact(self.integer()?.checked_rem(other.integer()?))?,
            "&" => exact(Some(self.integer()? & other.integer()?))?,
            "|" => exact(Some(self.integer()? | other.integer()?))?,
            "^" => exact(Some(self.integer()? ^ other.integer()?))?,
            "<<" => self.like((self.integer()? << shift()?) as f64)?,
            _ => self.like((self.integer()? >> shift()?) as f64)?,
        })
    }
}

impl From<bool> for Value {
    fn from(value: bool) -> Self {
        Self::Int(value.into())
    }
}
