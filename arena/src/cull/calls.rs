//! Recording the steps of a view.

use std::ops::Range;

use wgpu::RenderPass;

use super::steps::{Call, Step};
use super::table::MultiDraw;
use crate::draw::{Placed, Turns};
use crate::gpu::SealedPass;

/// Draws `steps` of `list`, and sets group `index` only where that changes among them.
#[inline]
pub(crate) fn record<K>(
    pass: &mut RenderPass<'_>,
    index: u32,
    list: &Placed,
    turns: &Turns,
    steps: &[Step<K>],
) {
    let (id, mut shown) = (pass.id().unwrap_or_default(), None);
    for step in steps {
        match &step.call {
            Call::Direct(geometry, positions) => {
                let draw = |pass: &mut RenderPass<'_>, instances: Range<u32>| {
                    let instances = turns.take(id, instances);
                    match geometry.base_vertex() {
                        Some(base) => pass.draw_indexed(geometry.range(), base, instances),
                        None => pass.draw(geometry.range(), instances),
                    }
                };
                list.draw_more(pass, index, positions.clone(), &mut shown, draw);
            }
            &Call::Indirect(MultiDraw { is_indexed, arguments, count, end }) => {
                let (page, start) = list.bind_culled(pass, index, &mut shown);
                let offset = start + u64::from(arguments) * size_of::<u32>() as u64;
                // wgpu skips an indirect draw past its buffers in silence. It checks a direct one of
                // no instances, and then leaves that out.
                if is_indexed {
                    pass.draw_indexed(0..end, 0, 0..0);
                    pass.multi_draw_indexed_indirect(page, offset, count);
                } else {
                    pass.draw(0..end, 0..0);
                    pass.multi_draw_indirect(page, offset, count);
                }
            }
        }
    }
}
