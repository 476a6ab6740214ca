//! Which branch of a conditional is taken, for `#if` and for WESL's `@if`.

use bumpalo::Bump;

use super::diagnostic::Diagnostic;
use super::doubts::Doubts;

/// Whether some text is part of the shader.
#[derive(Clone, Copy)]
pub enum Reach<'a> {
    Taken(Doubts<'a>),
    /// It is left out, but might not be if more macros were defined.
    Hidden(Doubts<'a>),
    Never,
}

impl<'a> Reach<'a> {
    pub const ALWAYS: Self = Self::Taken(Doubts::NONE);

    /// That of text which needs both. If it is hidden, it keeps only the doubts that hide it.
    #[must_use]
    pub fn and(self, other: Self, memory: &'a Bump) -> Self {
        match (self, other) {
            (Self::Never, _) | (_, Self::Never) => Self::Never,
            (Self::Taken(ours), Self::Taken(theirs)) => Self::Taken(ours.and(theirs, memory)),
            (Self::Hidden(ours), Self::Hidden(theirs)) => Self::Hidden(ours.and(theirs, memory)),
            (hidden @ Self::Hidden(_), _) | (_, hidden) => hidden,
        }
    }

    /// Whether it is taken whatever else is defined.
    pub fn is_certain(self) -> bool {
        matches!(self, Self::Taken(doubts) if doubts.is_none())
    }
}

/// The value of a condition. With no doubts, no further macro could change it.
#[derive(Clone, Copy)]
pub struct Test<'a> {
    pub holds: bool,
    pub doubts: Doubts<'a>,
}

impl Test<'_> {
    pub const ELSE: Self = Self { holds: true, doubts: Doubts::NONE };
}

/// An `if` and the branches after it.
pub struct Chain<'a> {
    /// That of the text after the conditions so far.
    rest: Reach<'a>,
}

impl<'a> Chain<'a> {
    pub fn within(outer: Reach<'a>) -> Self {
        Self { rest: outer }
    }

    /// The reach of the next branch. A condition that a compiler would not evaluate may be wrong.
    pub fn branch(
        &mut self,
        memory: &'a Bump,
        test: impl FnOnce() -> Result<Test<'a>, Diagnostic>,
    ) -> Result<Reach<'a>, Diagnostic> {
        let (Test { holds, doubts: own }, outer) = match self.rest {
            Reach::Taken(outer) => (test()?, outer),
            Reach::Hidden(outer) => match test() {
                Ok(test) => (test, outer),
                Err(_) => return Ok(self.rest),
            },
            Reach::Never => return Ok(Reach::Never),
        };
        let doubts = outer.and(own, memory);
        let chosen = match self.rest {
            Reach::Taken(_) => Reach::Taken(doubts),
            _ => Reach::Hidden(doubts),
        };
        let other = if own.is_none() { Reach::Never } else { Reach::Hidden(doubts) };
        self.rest = if holds { other } else { chosen };
        Ok(if holds { chosen } else { other })
    }
}
