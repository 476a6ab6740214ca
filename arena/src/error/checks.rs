//! Making the errors that several folders return.

use std::ops::Range;

use super::order::Subject;
use super::variants::{Error, Result};

impl Subject {
    #[cold]
    pub(crate) fn rewritten(self) -> Error {
        Error::Rewritten { offset: self.offset() }
    }
}

impl Error {
    #[cold]
    pub(crate) fn bad_option(option: &'static str, problem: impl Into<Box<str>>) -> Self {
        Self::BadOption { option, problem: problem.into() }
    }

    #[cold]
    pub(crate) fn bad_group(label: &str, problem: String) -> Self {
        Self::BadGroup { label: label.into(), problem: problem.into() }
    }

    /// Refuses an index that is not among those that `holder` has.
    #[inline]
    pub(crate) fn check_index(
        what: &'static str,
        index: usize,
        (holder, held): (&str, Range<usize>),
        cure: &'static str,
    ) -> Result<()> {
        if held.contains(&index) {
            return Ok(());
        }
        Err(Self::out_of_range(what, index, held, cure, move |held| match held.start {
            0 => format!("{holder} holds {}, got index {index}", held.len()),
            first => {
                format!("{holder} holds {} from index {first} on, got index {index}", held.len())
            }
        }))
    }

    /// Refuses more elements than `holder` has room for.
    #[inline]
    pub(crate) fn check_len(
        what: &'static str,
        len: usize,
        (holder, room): (&str, usize),
        cure: &'static str,
    ) -> Result<()> {
        if len <= room {
            return Ok(());
        }
        let problem = move |_| format!("{holder} holds {room}, got {len}");
        Err(Self::out_of_range(what, len, 0..room + 1, cure, problem))
    }

    /// `problem` is a closure so that its formatting stays out of the caller's code.
    #[cold]
    #[inline(never)]
    pub(crate) fn out_of_range(
        what: &'static str,
        requested: usize,
        allowed: Range<usize>,
        cure: &'static str,
        problem: impl FnOnce(Range<usize>) -> String,
    ) -> Self {
        let (requested, start, end) = (requested as u64, allowed.start as u64, allowed.end as u64);
        Self::OutOfRange { what, requested, start, end, problem: problem(allowed).into(), cure }
    }
}
