//! What is said of shaders that were read.

use std::fmt::{self, Formatter};

/// A member on which a Rust type and a shader disagree.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Difference {
    /// The member, such as `lamps[0].range`; an array's first element stands for them all.
    /// It is empty for the whole value.
    pub path: String,
    /// What Rust has by that name, if anything.
    pub rust: Option<Found>,
    /// What the shader has by that name, if anything.
    pub shader: Option<Found>,
    /// Whether Rust has a struct of one field where the shader has that field bare.
    pub(crate) is_wrapped: bool,
}

/// One side of a [`Difference`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Found {
    /// Bytes from the start of the value.
    pub offset: u64,
    /// Its type as WGSL would write it, with the stride or size where that is the difference.
    pub type_name: String,
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let describe = |side: &Option<Found>| match side {
            Some(Found { offset, type_name }) => format!("{type_name} at offset {offset}"),
            None => "missing".into(),
        };
        match &*self.path {
            "" => write!(f, "the whole value")?,
            path => write!(f, "`{path}`")?,
        }
        write!(
            f,
            " is {} in Rust, and {} in the shader",
            describe(&self.rust),
            describe(&self.shader)
        )?;
        match &self.rust {
            Some(Found { type_name, .. }) if self.is_wrapped => write!(
                f,
                "; a struct takes whole rows of 16 bytes, so put `#[uniform(transparent)]` on `{type_name}`"
            ),
            _ => Ok(()),
        }
    }
}

pub(super) fn mismatch(
    rust: &str,
    shader: &str,
    differences: &[Difference],
    f: &mut Formatter<'_>,
) -> fmt::Result {
    write!(
        f,
        "`{rust}` does not match the shader's `{shader}`; \
         change one of them, or generate the shader's with `Declarations`:"
    )?;
    differences.iter().try_for_each(|difference| write!(f, "\n  {difference}"))
}

pub(super) fn no_such_name(
    name: &str,
    owner: &str,
    nearest: &[String],
    f: &mut Formatter<'_>,
) -> fmt::Result {
    write!(f, "{owner} has no `{name}`; ")?;
    match nearest {
        [] => f.write_str("it declares no uniform and no struct"),
        names => write!(f, "the nearest names are `{}`", names.join("`, `")),
    }
}

pub(super) fn wrong_type(
    path: &str,
    shader: &str,
    rust: &str,
    may_be_literal: &bool,
    f: &mut Formatter<'_>,
) -> fmt::Result {
    let hint =
        if *may_be_literal { " (a bare `1` is an `i32`: write `1_u32` or `1.0`)" } else { "" };
    write!(
        f,
        "`{path}` is {shader} in the shader, and `{rust}` does not fit that; \
         use the same shape and kind of number{hint}"
    )
}
