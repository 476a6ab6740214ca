//! Why a token might have been another: it depends on a macro that nobody defined, or on a fault.
//!
//! Doubts travel with tokens, and are looked at only where a block needs those tokens. So a macro
//! that no block uses gets no note, and a fault that no block meets stops nothing.

use bumpalo::Bump;

use super::diagnostic::{Diagnostic, Line};

/// More names than this would not help a reader, and would make merging quadratic.
const MAX_MACROS: usize = 32;

#[derive(Clone, Copy, Default)]
pub struct Doubts<'a>(Option<&'a Reasons<'a>>);

#[derive(Clone, Copy)]
struct Reasons<'a> {
    /// Each undefined macro, with a line that tests it.
    macros: &'a [(&'a str, Line<'a>)],
    fault: Option<Fault<'a>>,
}

/// A [`Diagnostic`] that needs no dropping.
#[derive(Clone, Copy)]
struct Fault<'a> {
    line: Line<'a>,
    message: &'a str,
    cure: Option<&'a str>,
}

impl<'a> Doubts<'a> {
    pub const NONE: Self = Self(None);

    pub fn undefined(name: &'a str, line: Line<'a>, memory: &'a Bump) -> Self {
        let macros = memory.alloc([(name, line)]);
        Self(Some(memory.alloc(Reasons { macros, fault: None })))
    }

    pub fn fault(line: Line<'a>, error: &Diagnostic, memory: &'a Bump) -> Self {
        let message = memory.alloc_str(&error.message);
        let cure = error.cure.as_ref().map(|cure| &*memory.alloc_str(cure));
        let fault = Some(Fault { line, message, cure });
        Self(Some(memory.alloc(Reasons { macros: &[], fault })))
    }

    pub fn is_none(self) -> bool {
        self.0.is_none()
    }

    #[must_use]
    pub fn and(self, other: Self, memory: &'a Bump) -> Self {
        let (Some(ours), Some(theirs)) = (self.0, other.0) else { return Self(self.0.or(other.0)) };
        if std::ptr::eq(ours, theirs) {
            return self;
        }
        let is_new = |(name, _): &&(&str, _)| ours.macros.iter().all(|(known, _)| known != name);
        let new = theirs.macros.iter().filter(is_new);
        let macros: Vec<_> = ours.macros.iter().chain(new).take(MAX_MACROS).copied().collect();
        let fault = ours.fault.or(theirs.fault);
        if macros.len() == ours.macros.len() && fault.is_some() == ours.fault.is_some() {
            return self;
        }
        Self(Some(memory.alloc(Reasons { macros: memory.alloc_slice_copy(&macros), fault })))
    }

    /// Fails if there is a fault among them.
    pub fn check(self) -> Result<Self, Diagnostic> {
        match self.0.and_then(|reasons| reasons.fault) {
            Some(Fault { line, message, cure }) => {
                Err(Diagnostic { cure: cure.map(String::from), ..Diagnostic::new(line, message) })
            }
            None => Ok(self),
        }
    }

    /// A note for each macro, which ends with its `effect`.
    pub fn notes(self, effect: &str) -> Vec<Diagnostic> {
        let note = |&(name, line): &(&str, Line<'_>)| {
            Diagnostic::new(line, format!("`{name}` is not defined, {effect}")).with_cure(format!(
                "pass `-D {name}` to define it, or `-U {name}` if it is meant to be undefined"
            ))
        };
        self.macros().iter().map(note).collect()
    }

    /// The notes on a block whose tokens have these doubts.
    pub fn notes_on(self, block: &str) -> Vec<Diagnostic> {
        self.notes(&format!("and defining it could change `{block}`"))
    }

    /// The error about a name whose declaration is left out under these doubts.
    pub fn explain_hidden(self, error: Diagnostic) -> Diagnostic {
        let flags: Vec<_> = self.macros().iter().map(|(name, _)| format!("`-D {name}`")).collect();
        let cure = format!("its declaration is left out; pass {}", flags.join(" or "));
        self.check().map_or_else(|fault| fault, |_| error.with_cure(cure))
    }

    fn macros(self) -> &'a [(&'a str, Line<'a>)] {
        self.0.map_or(&[], |reasons| reasons.macros)
    }
}
