//! What is said of handles, and of room for values.

use std::fmt::{Formatter, Result};

pub(super) fn stale(offset: &u32, what: &str, f: &mut Formatter<'_>) -> Result {
    write!(
        f,
        "stale handle: the `{what}` at offset {offset} was removed; \
         drop the handle along with its value, or ask `contains` first"
    )
}

pub(super) fn expired(offset: &u32, what: &str, f: &mut Formatter<'_>) -> Result {
    write!(
        f,
        "expired handle: the `{what}` pushed at offset {offset} ended at `begin_frame` or \
         `clear`; `push` it again each frame, or `insert` it to keep it"
    )
}

pub(super) fn foreign(made_by: &u32, given_to: &u32, f: &mut Formatter<'_>) -> Result {
    write!(
        f,
        "foreign handle: it was made by arena {made_by} and given to arena {given_to}; \
         use it with the arena that made it"
    )
}

pub(super) fn removed_push(offset: &u32, f: &mut Formatter<'_>) -> Result {
    write!(
        f,
        "the value at offset {offset} was pushed, and goes by itself at the next `begin_frame`; \
         `insert` a value that you want to `remove` or `own`"
    )
}

pub(super) fn full(
    requested: &u64,
    ceiling: &u64,
    never_began_frame: &bool,
    f: &mut Formatter<'_>,
) -> Result {
    let cure = if *never_began_frame {
        "`begin_frame` was never called, and only that frees pushed and removed values: \
         call it once a frame, or raise the ceiling"
    } else {
        "remove values (their room returns at `begin_frame`), raise the ceiling, \
         or keep small values in a pool"
    };
    write!(f, "no room for {requested} more bytes under the arena's ceiling of {ceiling}; {cure}")
}
