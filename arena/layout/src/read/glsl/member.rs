//! A member of a struct or a block, as it is declared.

use super::qualifiers::Qualifiers;
use crate::layout::Layout;
use crate::read::token::Token;

/// A member, with its type as std140 and column-major.
pub struct Declared<'a> {
    pub name: Token<'a>,
    pub qualifiers: Qualifiers<'a>,
    pub layout: Layout,
    /// Whether it is an array that has no length.
    pub is_open_ended: bool,
    /// Whether it has several `[…]` in a row, and their order matters.
    pub has_uneven_dimensions: bool,
}
