//! What is said of calls that come in a wrong order.

use std::fmt::{Display, Formatter, Result};

/// The cure when both flushes refuse.
const FLUSH_BETWEEN: &str = "no flush can serve a pass that is already recorded behind a \
    `flush_into`: call `flush_into` between the change and the pass that binds it. \
    To give this frame up, drop its encoders and call `begin_frame`";

/// What a pass has bound.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Subject {
    Value { offset: u32, ty: Option<&'static str> },
    List,
    Pool,
}

impl Subject {
    pub fn value_at(offset: u32) -> Self {
        Self::Value { offset, ty: None }
    }

    pub fn offset(self) -> Option<u32> {
        if let Self::Value { offset, .. } = self { Some(offset) } else { None }
    }

    fn at(offset: Option<u32>) -> Self {
        offset.map_or(Self::List, Self::value_at)
    }
}

impl Display for Subject {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        match self {
            Self::Value { offset, ty: None } => write!(f, "the value at offset {offset}"),
            Self::Value { offset, ty: Some(ty) } => {
                write!(f, "the value at offset {offset} ({ty})")
            }
            Self::List => f.write_str("a list or a pool"),
            Self::Pool => f.write_str("a pool"),
        }
    }
}

/// What shows only at a submit, and is raised there as an error of wgpu's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mistake {
    NotFlushed(Subject),
    PassAhead(Subject),
    UploadLost(Subject),
    PassOutdated(Subject),
    PassOfEarlierFrame,
    UploadOvertakes,
    UploadTooLate,
}

impl Display for Mistake {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        match self {
            Self::NotFlushed(subject) => write!(
                f,
                "a pass was submitted that binds {subject}, whose change was not flushed; after \
                 the change, call `flush_into` before the pass or `flush` before the submit"
            ),
            Self::PassAhead(Subject::Pool) => f.write_str(
                "a pass that binds a pool was submitted ahead of the encoder that uploads it; \
                 submit the encoder of `flush_into` first, and if the pool grows between two \
                 `push_pool`s of a frame, record the passes of the first before the second",
            ),
            Self::PassAhead(subject) => write!(
                f,
                "a pass that binds {subject} was submitted ahead of the encoder that uploads it; \
                 submit the encoder of `flush_into` first"
            ),
            Self::UploadLost(subject) => write!(
                f,
                "a pass was submitted that binds {subject}, whose upload never ran; submit the \
                 encoder of `flush_into`, or drop its passes with it and flush again"
            ),
            Self::PassOutdated(subject) => write!(
                f,
                "a pass that binds {subject} was submitted behind the upload of a later change, \
                 and shows that; submit encoders in the order of their `flush_into`"
            ),
            Self::PassOfEarlierFrame => f.write_str(
                "a pass was submitted behind an upload of a later frame, and shows that frame's \
                 values; submit a frame's encoders before the next `begin_frame`",
            ),
            Self::UploadOvertakes => f.write_str(
                "an upload was submitted ahead of an earlier one; submit encoders in the order of \
                 their `flush_into`, or drop the earlier one first",
            ),
            Self::UploadTooLate => f.write_str(
                "an upload was submitted behind a later one, and has undone it; submit encoders in \
                 the order of their `flush_into`, and before the next `begin_frame`",
            ),
        }
    }
}

pub(super) fn flush_into_after_bind(
    offset: &u32,
    list: &bool,
    after_flush_into: &bool,
    f: &mut Formatter<'_>,
) -> Result {
    let subject = Subject::at((!list).then_some(*offset));
    let cure = if *after_flush_into {
        FLUSH_BETWEEN
    } else {
        "call `flush_into` before the pass, or use only `flush`, after the pass and before `submit`"
    };
    write!(
        f,
        "{subject} was bound before it was flushed, \
         so `flush_into` would upload it after its draw; {cure}"
    )
}

pub(super) fn flush_after_flush_into(
    pending_bytes: &u64,
    already_bound: &bool,
    f: &mut Formatter<'_>,
) -> Result {
    let cure = if *already_bound {
        FLUSH_BETWEEN
    } else {
        "use `flush_into` again, or first submit or drop that encoder"
    };
    write!(
        f,
        "`flush` would send {pending_bytes} bytes ahead of this frame's `flush_into`, \
         whose older copy could undo them; {cure}"
    )
}

pub(super) fn rewritten(offset: &Option<u32>, f: &mut Formatter<'_>) -> Result {
    write!(
        f,
        "{} was changed and used again while a pass that binds it is open, so both draws would \
         show the newer one; `push` a value for each draw, or call `flush_into` before each \
         pass, or submit the first pass before the change",
        Subject::at(*offset)
    )
}

pub(super) fn replaced_under_flush(offset: &u32, f: &mut Formatter<'_>) -> Result {
    write!(
        f,
        "the buffer was replaced while an encoder was open that was flushed with an older value \
         at offset {offset}, which a bundle or a fixed binding that is made now cannot show; \
         `reserve` before the frame's first flush, or submit that encoder first"
    )
}
