//! What the output of the derive and of `field!` calls. None of it is public API.

pub use uniform_arena_layout::{Extent, Layout, Scalar};

pub use super::field::Steps;
pub use super::flags::{flag_bits, named_flags};
pub use super::form::*;
pub use super::scalar::{Component, Constants};
pub use super::structure::*;
pub use super::tail::*;
pub use super::unpack::{no_such_value, take};
pub use crate::error::Result;
