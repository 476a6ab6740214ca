//! What is said of pools and lists.

use std::fmt::{Formatter, Result};

pub(super) fn dead_id(
    pool: &str,
    position: &u64,
    index: &u32,
    foreign: &bool,
    f: &mut Formatter<'_>,
) -> Result {
    write!(f, "the id at position {position} of the list, with index {index}, ")?;
    if *foreign {
        write!(f, "is from another pool of {pool}; list it with the pool that made it")
    } else {
        write!(f, "was removed from its pool of {pool}; drop it, or ask `contains` first")
    }
}

pub(super) fn pool_changed(pool: &str, len: &u64, f: &mut Formatter<'_>) -> Result {
    write!(
        f,
        "this pool of {len} {pool} has changed values that an open pass has drawn before any \
         flush, so that pass would show the newer ones; call `flush_into` before that pass, \
         or `flush` and submit it, or change the pool before its first list"
    )
}

pub(super) fn pool_not_pushed(pool: &str, len: &u64, f: &mut Formatter<'_>) -> Result {
    write!(
        f,
        "this pool of {len} {pool} has not been pushed in this frame; \
         call `push_pool` after `begin_frame` and before the flush"
    )
}

pub(super) fn expired_list(of: &str, len: &u64, frames_ago: &u64, f: &mut Formatter<'_>) -> Result {
    write!(f, "expired list: this one of {len} {of} ")?;
    match frames_ago {
        0 => f.write_str(
            "can no longer show its values, since its pool was pushed again with changes to \
             them, its upload was lost, or the arena was rebuilt; draw it before that, \
             or push it again",
        ),
        _ => {
            write!(f, "ended at `begin_frame`, {frames_ago} frame(s) ago; push it again each frame")
        }
    }
}

pub(super) fn lists_full(held: &u64, ceiling: &u64, f: &mut Formatter<'_>) -> Result {
    write!(
        f,
        "this frame's lists, dropped pools or unsent changes hold {held} bytes, \
         and their ceiling is {ceiling}; \
         only `begin_frame` frees them, so call it once a frame, \
         or request a higher `max_buffer_size`"
    )
}
