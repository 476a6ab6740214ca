//! Keeping something that refers to the arena's buffer up to date.

use std::num::NonZeroU32;

use super::state::Arena;

/// Holds a bind group, a render bundle or anything else that refers to an arena's buffer, and
/// builds it again exactly when that buffer has been replaced.
///
/// It watches nothing else: after you replace a texture, assign a new `Cached`. For a bind group,
/// a [`Group`](crate::Group) is less work, and is checked.
///
/// ```
/// # use uniform_arena::{Arena, Cached, Error};
/// # let (device, queue) = wgpu::Device::noop(&Default::default());
/// let mut arena = Arena::new(&device, &queue);
/// let mut size = Cached::new();
/// let measure = |arena: &Arena| Ok::<_, Error>(arena.buffer().size());
///
/// let before = *size.get(&arena, measure)?;
/// arena.reserve::<glam::Mat4>(10_000)?;
/// assert!(*size.get(&arena, measure)? > before);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Cached<T> {
    /// With the arena and the epoch that it was built for.
    built: Option<((NonZeroU32, u64), T)>,
}

impl<T> Cached<T> {
    /// Holds nothing yet.
    pub const fn new() -> Self {
        Self { built: None }
    }

    /// Returns the value, calling `build` first unless it was built for the current buffer.
    ///
    /// A closure that uses `?` has to name its error: `|arena| -> uniform_arena::Result<_> { .. }`.
    ///
    /// # Errors
    ///
    /// Whatever `build` returns. The next call then tries again.
    pub fn get<E>(
        &mut self,
        arena: &Arena,
        build: impl FnOnce(&Arena) -> Result<T, E>,
    ) -> Result<&T, E> {
        let buffer = (arena.id, arena.epoch());
        let built = match self.built.take() {
            Some(built) if built.0 == buffer => built,
            _ => (buffer, build(arena)?),
        };
        Ok(&self.built.insert(built).1)
    }
}

impl<T> Default for Cached<T> {
    fn default() -> Self {
        Self::new()
    }
}
