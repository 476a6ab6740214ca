//! GLSL's `row_major` matrices, which are set and read by their columns like any other.

use uniform_arena_layout::{Field, Kind, Layout, Rules};

/// The same members, with every matrix stored by columns. None if `layout` has no other.
pub(super) fn by_columns(layout: &Layout) -> Option<Layout> {
    match *layout.kind() {
        Kind::Matrix { scalar, columns, rows, row_major: true, .. } => {
            Some(Layout::matrix(Rules::Std140, scalar, columns, rows, false))
        }
        Kind::Array { ref element, len, .. } => {
            Some(Layout::array(Rules::Std140, by_columns(element)?, len))
        }
        Kind::Struct { ref name, ref members, .. } => {
            let turned: Vec<_> = members.iter().map(|member| by_columns(&member.layout)).collect();
            let fields = members.iter().zip(&turned).map(|(member, turned)| {
                Field::new(&member.name, turned.as_ref().unwrap_or(&member.layout).clone())
            });
            turned
                .iter()
                .any(Option::is_some)
                .then(|| Layout::structure(Rules::Std140, name, fields))
        }
        _ => None,
    }
}
