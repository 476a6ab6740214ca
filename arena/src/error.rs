//! Everything that can go wrong.

use std::fmt::{self, Debug, Display};
use std::ops::Range;

/// The result of an arena call.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The cure when both flushes refuse.
const FLUSH_BETWEEN: &str = "no flush can serve a pass that is already recorded behind a \
    `flush_into`: call `flush_into` between the change and the pass that binds it. \
    To give this frame up, drop its encoders and call `begin_frame`";

/// Why an arena refused a call. A refused call changes nothing.
#[derive(Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The value was removed, or its last [owner](crate::Owned) was dropped.
    #[error(
        "stale handle: the `{what}` at offset {offset} was removed; \
         drop the handle along with its value, or ask `contains` first"
    )]
    #[non_exhaustive]
    Stale {
        /// Where the value was.
        offset: u32,
        /// Its type, or the name of a record's schema.
        what: Box<str>,
    },

    /// The value was pushed in an earlier frame, or before a `clear`.
    #[error(
        "expired handle: the `{what}` pushed at offset {offset} ended at `begin_frame` or \
         `clear`; `push` it again each frame, or `insert` it to keep it"
    )]
    #[non_exhaustive]
    Expired {
        /// Where the value was.
        offset: u32,
        /// Its type, or the name of a record's schema.
        what: Box<str>,
    },

    /// The handle or the list belongs to another arena.
    #[error(
        "foreign handle: it was made by arena {made_by} and given to arena {given_to}; \
         use it with the arena that made it"
    )]
    #[non_exhaustive]
    Foreign {
        /// The number of the arena that made it. Arenas are numbered as they are created.
        made_by: u32,
        /// The number of the arena that refused it.
        given_to: u32,
    },

    /// `remove` or `own` was given a pushed value.
    #[error(
        "the value at offset {offset} was pushed, and goes by itself at the next `begin_frame`; \
         `insert` a value that you want to `remove` or `own`"
    )]
    #[non_exhaustive]
    RemovedPush {
        /// Where the value is.
        offset: u32,
    },

    /// A list was given an id that its pool does not contain.
    #[error(
        "the id at position {position} of the list, with index {index}, {}",
        if *.foreign {
            format!("is from another pool of {}; list it with the pool that made it", .pool)
        } else {
            format!("was removed from its pool of {}; drop it, or ask `contains` first", .pool)
        }
    )]
    #[non_exhaustive]
    DeadId {
        /// The type of the pool's values.
        pool: &'static str,
        /// How many ids came before it.
        position: u64,
        /// Its [index](crate::Id::index).
        index: u32,
        /// Whether another pool made it.
        foreign: bool,
    },

    /// A pool changed between two of a frame's lists.
    #[error(
        "this pool of {len} {pool} changed after it was first pushed in this frame, whose lists \
         must all show the same values; change it before its first list, or call `begin_frame`"
    )]
    #[non_exhaustive]
    PoolChanged {
        /// The type of its values.
        pool: &'static str,
        /// How many it has.
        len: u64,
    },

    /// `bind_pool` was given a pool that has not been pushed in this frame.
    #[error(
        "this pool of {len} {pool} has not been pushed in this frame; \
         call `push_pool` after `begin_frame` and before the flush"
    )]
    #[non_exhaustive]
    PoolNotPushed {
        /// The type of its values.
        pool: &'static str,
        /// How many it has.
        len: u64,
    },

    /// The list was pushed in an earlier frame, or before a `rebuild`.
    #[error(
        "expired list: this one of {len} {of} ended at `begin_frame` or `rebuild`, \
         {frames_ago} frame(s) ago; push it again each frame"
    )]
    #[non_exhaustive]
    ExpiredList {
        /// The type of its values.
        of: &'static str,
        /// How many it had.
        len: u64,
        /// How many such calls have come since it was pushed.
        frames_ago: u64,
    },

    /// A range does not lie within its list.
    #[error(
        "the list holds {len}, and got a range from {start} to {end}; \
         give positions in the list, with the start no later than the end"
    )]
    #[non_exhaustive]
    OutsideList {
        /// The first position of the range.
        start: u64,
        /// One past its last position.
        end: u64,
        /// The length of the list.
        len: u64,
    },

    /// A value does not fit one binding.
    #[error(
        "{what} takes {size} bytes, but a binding holds at most {limit}; \
         split it, raise the limit, or keep the elements in a pool"
    )]
    #[non_exhaustive]
    TooLarge {
        /// The type, or what else was to be bound.
        what: &'static str,
        /// Its size in bytes.
        size: u64,
        /// The most that a binding holds, in bytes.
        limit: u64,
    },

    /// The arena has no room and may not grow.
    #[error(
        "no room for {requested} more bytes under the arena's ceiling of {ceiling}; {}",
        if *.never_began_frame {
            "`begin_frame` was never called, and only that frees pushed and removed values: \
             call it once a frame, or raise the ceiling"
        } else {
            "remove values (their room returns at `begin_frame`), raise the ceiling, \
             or keep small values in a pool"
        }
    )]
    #[non_exhaustive]
    Full {
        /// The bytes asked for, in one stretch.
        requested: u64,
        /// The most that the buffer may hold, in bytes.
        ceiling: u64,
        /// Whether `begin_frame` has never been called.
        never_began_frame: bool,
    },

    /// An index or a length goes past the end of a batch, a chunk or a short value.
    #[error("{problem}; {cure}")]
    #[non_exhaustive]
    OutOfRange {
        /// What the number counts.
        what: &'static str,
        /// The number given.
        requested: u64,
        /// The lowest number allowed.
        start: u64,
        /// One past the highest number allowed.
        end: u64,
        /// The same in words, such as "the batch holds 3, got 4".
        problem: Box<str>,
        /// What to do about it.
        cure: &'static str,
    },

    /// A builder option, or an argument that sets something up, cannot be used.
    #[error("bad {option}: {problem}")]
    #[non_exhaustive]
    BadOption {
        /// The name of the option.
        option: &'static str,
        /// What is wrong with it, and the cure.
        problem: Box<str>,
    },

    /// A [`Group`](crate::Group) does not fit its layout, or that layout cannot be made.
    #[error("bad group `{label}`: {problem}")]
    #[non_exhaustive]
    BadGroup {
        /// The label of its [`GroupLayout`](crate::GroupLayout).
        label: Box<str>,
        /// What is wrong, and the cure.
        problem: Box<str>,
    },

    /// `flush_into` was called after a value was bound with changes that no flush had sent.
    #[error(
        "{} was bound before it was flushed, so `flush_into` would upload it after its draw; {}",
        if *.list { "a list or a pool".into() } else { format!("the value at offset {}", .offset) },
        if *.after_flush_into {
            FLUSH_BETWEEN
        } else {
            "call `flush_into` before the pass, or use only `flush`, \
             after the pass and before `submit`"
        }
    )]
    #[non_exhaustive]
    FlushIntoAfterBind {
        /// Where the value is, unless it was a list.
        offset: u32,
        /// Whether it was a list or a pool.
        list: bool,
        /// Whether an earlier `flush_into` of this frame rules `flush` out as well.
        after_flush_into: bool,
    },

    /// `flush` was called while an upload of this frame's `flush_into` had yet to finish.
    #[error(
        "`flush` would send {pending_bytes} bytes ahead of this frame's `flush_into`, whose older \
         copy could undo them; {}",
        if *.already_bound {
            FLUSH_BETWEEN
        } else {
            "use `flush_into` again, or first submit that encoder and then \
             wait for it or call `begin_frame`"
        }
    )]
    #[non_exhaustive]
    FlushAfterFlushInto {
        /// The bytes that are waiting.
        pending_bytes: u64,
        /// Whether some of them were bound already, which rules `flush_into` out as well.
        already_bound: bool,
    },

    /// The device lacks something that the call needs.
    #[error("this device has `{limit}` {available}, but the arena needs {needed}; {cure}")]
    #[non_exhaustive]
    DeviceLimit {
        /// The field of [`wgpu::Limits`].
        limit: &'static str,
        /// What the device has.
        available: u64,
        /// What it would need.
        needed: u64,
        /// What to do about it.
        cure: &'static str,
    },

    /// The device could not provide memory: it has run out, or it is lost.
    #[error(
        "the device could not provide {bytes} bytes ({reason}); \
         free GPU memory, or, if the device is lost, call `rebuild` with a new one"
    )]
    #[non_exhaustive]
    Device {
        /// The bytes asked for.
        bytes: u64,
        /// What wgpu said.
        reason: Box<str>,
    },

    /// [`Declarations`](crate::Declarations) holds something that a shader language cannot say.
    #[error("cannot declare `{name}` in {language}: {problem}")]
    #[non_exhaustive]
    Undeclarable {
        /// The variable, the struct, or `Struct.member`.
        name: Box<str>,
        /// The language.
        language: &'static str,
        /// What is wrong, and the cure.
        problem: Box<str>,
    },

    /// Bytes are too few for the type to be [unpacked](crate::Unpack), or hold no value of it.
    #[error("cannot unpack `{rust}`: {problem}")]
    #[non_exhaustive]
    BadBytes {
        /// The Rust type.
        rust: &'static str,
        /// What is wrong, and the cure.
        problem: Box<str>,
    },

    /// A shader is malformed, or declares a uniform that cannot be filled rightly.
    #[cfg(feature = "reflect")]
    #[error("line {line} of the shader: {problem}")]
    #[non_exhaustive]
    BadShader {
        /// The line at fault, from 1.
        line: u32,
        /// What is wrong, and the cure.
        problem: Box<str>,
    },

    /// A Rust type and a shader's differ.
    #[cfg(feature = "reflect")]
    #[error(
        "`{rust}` does not match the shader's `{shader}`; \
         change one of them, or generate the shader's with `Declarations`:{}",
        .differences.iter().map(|it| format!("\n  {it}")).collect::<String>()
    )]
    #[non_exhaustive]
    Mismatch {
        /// The Rust type.
        rust: &'static str,
        /// The shader's variable or struct.
        shader: Box<str>,
        /// Every difference.
        differences: Vec<crate::reflect::Difference>,
    },

    /// A shader has no such uniform, struct or member.
    #[cfg(feature = "reflect")]
    #[error(
        "{owner} has no `{name}`; {}",
        match &**.nearest {
            [] => "it declares no uniform and no struct".into(),
            names => format!("the nearest names are `{}`", names.join("`, `")),
        }
    )]
    #[non_exhaustive]
    NoSuchName {
        /// The name asked for.
        name: Box<str>,
        /// Where it was looked for.
        owner: Box<str>,
        /// A few of the names that are there, nearest first.
        nearest: Box<[String]>,
    },

    /// A path is malformed, has an index out of range, or was resolved for another layout.
    #[cfg(feature = "reflect")]
    #[error("bad path `{path}`: {problem}")]
    #[non_exhaustive]
    BadPath {
        /// The path.
        path: Box<str>,
        /// What is wrong with it.
        problem: Box<str>,
    },

    /// A member was set or read as a type that it does not have.
    #[cfg(feature = "reflect")]
    #[error(
        "`{path}` is {shader} in the shader, and `{rust}` does not fit that; use the same shape \
         and kind of number{}",
        if *.may_be_literal { " (a bare `1` is an `i32`: write `1_u32` or `1.0`)" } else { "" }
    )]
    #[non_exhaustive]
    WrongType {
        /// The path of the member.
        path: Box<str>,
        /// Its type.
        shader: Box<str>,
        /// The Rust type that was given or asked for.
        rust: &'static str,
        /// Whether the value may be an integer literal that only lacks a suffix.
        may_be_literal: bool,
    },

    /// A [`Dynamic`](crate::reflect::Dynamic) has another shape than its member, or a number that
    /// the member cannot hold.
    #[cfg(feature = "reflect")]
    #[error("cannot set `{path}`: {problem}; give the same shape, and numbers that its type holds")]
    #[non_exhaustive]
    BadValue {
        /// The path of the part that does not fit.
        path: Box<str>,
        /// What it is, and what was given.
        problem: Box<str>,
    },
}

/// The message with its cure, since this is the form that `unwrap` and a `?` in `main` print.
impl Debug for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(self, formatter)
    }
}

impl Error {
    #[cold]
    pub(crate) fn device(bytes: u64, reason: impl Display) -> Self {
        Self::Device { bytes, reason: reason.to_string().into() }
    }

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
