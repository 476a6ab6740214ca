//! Bounds on shaders read at run time, far above what real ones need.

use std::fmt;

use crate::layout::Layout;
use crate::walk::Elements;

/// The longest shader, with its includes and imports, in bytes.
pub const MAX_SOURCE_BYTES: usize = 4 << 20;
/// The longest name, in bytes. GLSL ES has the same limit.
pub const MAX_NAME_BYTES: usize = 1024;
/// How deep includes, types, brackets and declarations that name one another may nest.
pub const MAX_NESTING: usize = 64;
/// The most tokens in one WGSL member or declaration, with the constants that it names written out.
pub const MAX_EXPANDED_TOKENS: usize = 4096;
/// The most members of one type, once its arrays of structs are expanded.
pub const MAX_LEAVES: u64 = 100_000;
/// The largest type, in bytes. naga has the same limit.
pub const MAX_TYPE_BYTES: u64 = i32::MAX as u64;

/// The limit that a type is past.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LimitError {
    /// [`MAX_NESTING`].
    Nesting,
    /// [`MAX_TYPE_BYTES`].
    Size,
    /// [`MAX_LEAVES`], with the number of members that the type has.
    Leaves(u64),
}

impl fmt::Display for LimitError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Nesting => write!(f, "nests deeper than the limit of {MAX_NESTING} levels"),
            Self::Size => write!(f, "is larger than the limit of {MAX_TYPE_BYTES} bytes"),
            Self::Leaves(count) => {
                write!(f, "expands to {count} members, past the limit of {MAX_LEAVES}")
            }
        }
    }
}

impl std::error::Error for LimitError {}

impl Layout {
    /// Whether it is small enough to walk, visiting those elements of each array. Takes constant
    /// time.
    #[doc(hidden)]
    pub fn check_limits_for(&self, elements: Elements) -> Result<(), LimitError> {
        let leaves = self.leaf_count(elements);
        if self.complexity.depth > MAX_NESTING {
            Err(LimitError::Nesting)
        } else if self.size() > MAX_TYPE_BYTES {
            Err(LimitError::Size)
        } else if leaves > MAX_LEAVES {
            Err(LimitError::Leaves(leaves))
        } else {
            Ok(())
        }
    }

    pub(crate) fn leaf_count(&self, elements: Elements) -> u64 {
        match elements {
            Elements::All => self.complexity.leaves,
            Elements::First => self.complexity.first_leaves,
        }
    }
}
