//! The layouts that wgpu's GL backend misreads.

use uniform_arena_layout::read::{Diagnostic, Packing};
use uniform_arena_layout::restate::Restater;
use uniform_arena_layout::{Elements, Kind, Layout};

use super::Schema;
use super::schema::bad_shader;
use crate::Result;
use crate::declare::wgsl_type;

impl Schema {
    /// That backend hands GL the bare members, without `@size` or `@align`, as std140 or std430.
    pub(super) fn compare_with_gl(&self) -> Result<()> {
        let block = self.block();
        if block.packing != Packing::Wgsl {
            return Ok(());
        }
        let on_gl = Restater::default().restate(&block.layout, block.gl_rules(), false);
        // Elements differ only in their offsets, which the stride of their array gives.
        let is_compared =
            |part: &Layout| part.is_leaf() || matches!(part.kind(), Kind::Array { len: 2.., .. });
        let [ours, theirs] =
            [&block.layout, &on_gl].map(|it| it.walk(Elements::First, is_compared));
        let moved = ours.zip(theirs).find(|(ours, theirs)| {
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
        Err(bad_shader(&Diagnostic::new(&block.place, problem)))
    }
}
