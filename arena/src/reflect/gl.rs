//! The layouts that wgpu's GL backend misreads.

use uniform_arena_layout::restate::Restater;

use super::Schema;
use crate::declare::wgsl_type;
use crate::layout::Rules;
use crate::{Error, Result};

impl Schema {
    /// That backend hands GL the bare members, without `@size` or `@align`, in a std140 block.
    pub(super) fn compare_with_gl(&self) -> Result<()> {
        let on_gl = Restater::default().restate(self.layout(), Rules::Std140, false);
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
