//! The layouts that wgpu's GL backend misreads.

use super::Schema;
use crate::declare::wgsl_type;
use crate::layout::{Field, Kind, Layout, Rules};
use crate::{Error, Result};

impl Schema {
    /// That backend hands GL the bare members, without `@size` or `@align`, in a std140 block.
    pub(crate) fn check_on_gl(&self) -> Result<()> {
        let on_gl = as_std140(self.layout());
        let mut pairs = self.layout().leaves().zip(on_gl.leaves());
        let moved = pairs.find(|(ours, theirs)| {
            (ours.offset, ours.layout.size()) != (theirs.offset, theirs.layout.size())
        });
        let Some((ours, theirs)) = moved else { return Ok(()) };
        let problem = format!(
            "WGSL gives `{}` ({}) {} bytes at offset {}, but wgpu's GL backend reads {} at {}; \
             use vectors for a two-row matrix, and filler members for `@size` and `@align`",
            if ours.path.is_empty() { self.name() } else { &ours.path },
            wgsl_type(ours.layout),
            ours.layout.size(),
            ours.offset,
            theirs.layout.size(),
            theirs.offset,
        );
        Err(Error::BadShader { line: self.line(), problem: problem.into() })
    }
}

fn as_std140(layout: &Layout) -> Layout {
    match *layout.kind() {
        Kind::Matrix { scalar, columns, rows, row_major, .. } => {
            Layout::matrix(Rules::Std140, scalar, columns, rows, row_major)
        }
        Kind::Array { ref element, len, .. } => {
            Layout::array(Rules::Std140, as_std140(element), len)
        }
        Kind::Struct { ref name, ref members, .. } => {
            let fields = members.iter().map(|it| Field::new(&it.name, as_std140(&it.layout)));
            Layout::structure(Rules::Std140, name, fields)
        }
        _ => layout.clone(),
    }
}
