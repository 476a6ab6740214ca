//! Keeping Direct3D 12 from drawing a list from instance 0.
//!
//! There wgpu passes a draw's first instance in a constant, and skips that if the last direct draw
//! had the same. But an indirect draw in between zeroes the constant. So no two draws of lists in
//! a row may start at one instance: they take turns in bits that the shader ignores.

use std::ops::Range;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use wgpu::Backend;

use super::selectors::INSTANCE_BITS;

/// A count of draws for each pass, by the low bits of its id. It is empty on other backends.
#[derive(Debug)]
pub(crate) struct Turns(Box<[AtomicU32]>);

impl Turns {
    pub fn new(backend: Backend) -> Self {
        let passes = if backend == Backend::Dx12 { 64 } else { 0 };
        Self((0..passes).map(|_| AtomicU32::new(0)).collect())
    }

    /// The instances for the next draw of pass `id`.
    #[inline]
    pub fn take(&self, id: u64, instances: Range<u32>) -> Range<u32> {
        let Some(index) = (id as usize).checked_rem(self.0.len()) else { return instances };
        let turn = self.0[index].fetch_add(1, Relaxed) << INSTANCE_BITS;
        turn + instances.start..turn + instances.end
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_on_direct3d_do_two_draws_of_one_range_start_at_different_instances() {
        let (direct3d, vulkan) = (Turns::new(Backend::Dx12), Turns::new(Backend::Vulkan));
        let mut last = None;
        for _ in 0..20 {
            let instances = direct3d.take(7, 5..9);
            direct3d.take(8, 5..9);
            assert_eq!((instances.start % (1 << INSTANCE_BITS), instances.len()), (5, 4));
            assert_ne!(last.replace(instances.start), Some(instances.start));
            assert_eq!(vulkan.take(7, 5..9), 5..9);
        }
    }
}
