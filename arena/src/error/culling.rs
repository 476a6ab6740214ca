//! What is said of pools that draw themselves.

use std::fmt::{Formatter, Result};

pub(super) fn dead_mesh(pool: &str, index: &u32, mesh: &u32, f: &mut Formatter<'_>) -> Result {
    write!(
        f,
        "the {pool} at index {index} of its pool has mesh {mesh}, which was removed or is from \
         another pool of meshes; give the object a live mesh, or remove it"
    )
}

pub(super) fn bad_mesh(
    pool: &str,
    index: &u32,
    mesh: &u32,
    problem: &str,
    f: &mut Formatter<'_>,
) -> Result {
    write!(f, "the {pool} at index {index} of its pool has mesh {mesh}, which {problem}")
}

pub(super) fn bad_bounds(pool: &str, index: &u32, bounds: &str, f: &mut Formatter<'_>) -> Result {
    write!(
        f,
        "the {pool} at index {index} of its pool has bounds with {bounds}; give it a finite centre \
         and a radius of 0 or more, or `Sphere::EVERYWHERE`"
    )
}

pub(super) fn bad_view(problem: &str, f: &mut Formatter<'_>) -> Result {
    write!(f, "the view {problem}")
}
