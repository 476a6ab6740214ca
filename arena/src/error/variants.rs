//! The one error type. What each variant says is in the file of its area.

use std::fmt::{self, Debug, Display};

use super::culling;
use super::device::{self, Cause, DeviceFault};
use super::lists;
use super::order;
#[cfg(feature = "reflect")]
use super::shaders::{self, Difference};
use super::values;

/// The result of an arena call.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why an arena refused a call. A refused call changes nothing.
#[derive(Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The value was removed, or its last [owner](crate::Owned) was dropped.
    #[error(fmt = values::stale)]
    #[non_exhaustive]
    Stale {
        /// Where the value was.
        offset: u32,
        /// Its type, or the name of a record's schema.
        what: Box<str>,
    },

    /// The value was pushed in an earlier frame, or before a `clear`.
    #[error(fmt = values::expired)]
    #[non_exhaustive]
    Expired {
        /// Where the value was.
        offset: u32,
        /// Its type, or the name of a record's schema.
        what: Box<str>,
    },

    /// The handle or the list belongs to another arena.
    #[error(fmt = values::foreign)]
    #[non_exhaustive]
    Foreign {
        /// The number of the arena that made it. Arenas are numbered as they are created.
        made_by: u32,
        /// The number of the arena that refused it.
        given_to: u32,
    },

    /// `remove` or `own` was given a pushed value.
    #[error(fmt = values::removed_push)]
    #[non_exhaustive]
    RemovedPush {
        /// Where the value is.
        offset: u32,
    },

    /// A list was given an id that its pool does not contain.
    #[error(fmt = lists::dead_id)]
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

    /// A pool's changes would alter a list that an open pass has drawn, and that is not flushed yet.
    #[error(fmt = lists::pool_changed)]
    #[non_exhaustive]
    PoolChanged {
        /// The type of its values.
        pool: &'static str,
        /// How many it has.
        len: u64,
    },

    /// `bind_pool` was given a pool that has not been pushed in this frame.
    #[error(fmt = lists::pool_not_pushed)]
    #[non_exhaustive]
    PoolNotPushed {
        /// The type of its values.
        pool: &'static str,
        /// How many it has.
        len: u64,
    },

    /// The list can no longer show its values: its frame is over, or its pool has moved on.
    #[error(fmt = lists::expired_list)]
    #[non_exhaustive]
    ExpiredList {
        /// The type of its values.
        of: &'static str,
        /// How many it had.
        len: u64,
        /// How often `begin_frame` has been called since it was pushed.
        frames_ago: u64,
    },

    /// An object names a mesh that the pool of meshes does not contain.
    #[error(fmt = culling::dead_mesh)]
    #[non_exhaustive]
    DeadMesh {
        /// The type of the pool's objects.
        pool: &'static str,
        /// The [index](crate::Id::index) of one that has the mesh.
        index: u32,
        /// The index of the mesh.
        mesh: u32,
    },

    /// An object names a mesh whose levels or ranges cannot be drawn.
    #[error(fmt = culling::bad_mesh)]
    #[non_exhaustive]
    BadMesh {
        /// The type of the pool's objects.
        pool: &'static str,
        /// The [index](crate::Id::index) of one that has the mesh.
        index: u32,
        /// The index of the mesh.
        mesh: u32,
        /// What is wrong, and the cure.
        problem: Box<str>,
    },

    /// An object's centre is not finite, or its radius is negative or not a number.
    #[error(fmt = culling::bad_bounds)]
    #[non_exhaustive]
    BadBounds {
        /// The type of the pool's objects.
        pool: &'static str,
        /// The [index](crate::Id::index) of the object.
        index: u32,
        /// Its centre and radius, in words.
        bounds: Box<str>,
    },

    /// A view's matrix or eye is not finite, or it needs an eye and has none.
    #[error(fmt = culling::bad_view)]
    #[non_exhaustive]
    BadView {
        /// What is wrong, and the cure.
        problem: Box<str>,
    },

    /// A value does not fit one binding.
    #[error("{what} takes {size} bytes, but a binding holds at most {limit}; {cure}")]
    #[non_exhaustive]
    TooLarge {
        /// The type, or what else was to be bound.
        what: &'static str,
        /// Its size in bytes.
        size: u64,
        /// The most that a binding holds, in bytes.
        limit: u64,
        /// What to do about it.
        cure: &'static str,
    },

    /// The arena has no room and may not grow.
    #[error(fmt = values::full)]
    #[non_exhaustive]
    Full {
        /// The bytes asked for, in one stretch.
        requested: u64,
        /// The most that the buffer may hold, in bytes.
        ceiling: u64,
        /// Whether `begin_frame` has never been called.
        never_began_frame: bool,
    },

    /// An index or a length goes past the end of a batch, a list, a chunk or a short value.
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
    #[error(fmt = order::flush_into_after_bind)]
    #[non_exhaustive]
    FlushIntoAfterBind {
        /// Where the value is, unless it was a list.
        offset: u32,
        /// Whether it was a list or a pool.
        list: bool,
        /// Whether an earlier `flush_into` of this frame rules `flush` out as well.
        after_flush_into: bool,
    },

    /// `flush` was called while an upload of this frame's `flush_into` had yet to be submitted.
    #[error(fmt = order::flush_after_flush_into)]
    #[non_exhaustive]
    FlushAfterFlushInto {
        /// The bytes that are waiting.
        pending_bytes: u64,
        /// Whether some of them were bound already, which rules `flush_into` out as well.
        already_bound: bool,
    },

    /// Something was changed and bound again, while a pass that shows the older value was open.
    #[error(fmt = order::rewritten)]
    #[non_exhaustive]
    Rewritten {
        /// Where the value is, unless it was a list or a pool.
        offset: Option<u32>,
    },

    /// A bundle or a bind group of your own cannot show what an open encoder was flushed with,
    /// because the buffer was replaced after that value had been written again.
    #[error(fmt = order::replaced_under_flush)]
    #[non_exhaustive]
    ReplacedUnderFlush {
        /// Where that value is.
        offset: u32,
    },

    /// A render bundle was given what lives in buffers that a later frame reuses.
    #[error("a bundle would outlive the buffers of {what}; bind it in a pass, or use a batch")]
    #[non_exhaustive]
    InBundle {
        /// What it was given.
        what: &'static str,
    },

    /// A frame's lists and dropped pools hold all the memory that they may.
    #[error(fmt = lists::lists_full)]
    #[non_exhaustive]
    ListsFull {
        /// The bytes that wait for `begin_frame`.
        held: u64,
        /// The most that may.
        ceiling: u64,
    },

    /// The device lacks something that the call needs.
    #[error(fmt = device::limit)]
    #[non_exhaustive]
    DeviceLimit {
        /// The field of wgpu's `Limits`.
        limit: &'static str,
        /// What the device has.
        available: u64,
        /// What it would need.
        needed: u64,
        /// What to do about it.
        cure: &'static str,
    },

    /// The device is out of memory, is lost, or has refused the arena's own work. What wgpu said,
    /// if anything, is the [`source`](std::error::Error::source).
    #[error(fmt = device::fault)]
    #[non_exhaustive]
    Device {
        /// The bytes asked for.
        bytes: u64,
        /// Which of those it is.
        fault: DeviceFault,
        #[doc(hidden)]
        #[source]
        cause: Option<Cause>,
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
    #[error(fmt = shaders::mismatch)]
    #[non_exhaustive]
    Mismatch {
        /// The Rust type.
        rust: &'static str,
        /// The shader's variable or struct.
        shader: Box<str>,
        /// Every difference.
        differences: Vec<Difference>,
    },

    /// A shader has no such uniform, struct or member.
    #[cfg(feature = "reflect")]
    #[error(fmt = shaders::no_such_name)]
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
    #[error(fmt = shaders::wrong_type)]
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
