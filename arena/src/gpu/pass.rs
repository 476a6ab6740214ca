//! Where bind groups are set, and telling one pass from another.

use std::hash::{Hash, Hasher};

use wgpu::{BindGroup, Buffer, BufferAsyncError, MapMode, WasmNotSend};

/// Somewhere a bind group can be set: a render pass, a compute pass or a render bundle encoder.
///
/// Only this crate implements it.
pub trait Pass: sealed::Pass {}

impl<P: sealed::Pass> Pass for P {}

pub(super) mod sealed {
    use super::{BindGroup, Buffer, BufferAsyncError, WasmNotSend};

    pub trait Pass {
        /// A number that wgpu never uses again. A bundle has none: it runs whenever it is replayed.
        fn id(&self) -> Option<u64>;

        fn set_group(&mut self, index: u32, group: &BindGroup, offsets: &[u32]);

        /// Asks for `buffer` to be mapped when the pass is submitted. A bundle drops `callback`.
        fn map_on_submit(
            &self,
            buffer: &Buffer,
            callback: impl FnOnce(Result<(), BufferAsyncError>) + WasmNotSend + 'static,
        );
    }
}

/// Keeps the last number that it is given. A pass hashes its id, and nothing after it.
struct LastNumber(u64);

impl Hasher for LastNumber {
    fn write(&mut self, _: &[u8]) {}

    #[inline]
    fn write_u64(&mut self, number: u64) {
        self.0 = number;
    }

    #[inline]
    fn finish(&self) -> u64 {
        self.0
    }
}

macro_rules! impl_pass {
    ($($pass:ident),+) => {$(
        impl sealed::Pass for wgpu::$pass<'_> {
            #[inline]
            fn id(&self) -> Option<u64> {
                let mut hasher = LastNumber(0);
                self.hash(&mut hasher);
                Some(hasher.finish())
            }

            #[inline]
            fn set_group(&mut self, index: u32, group: &BindGroup, offsets: &[u32]) {
                self.set_bind_group(index, group, offsets);
            }

            fn map_on_submit(
                &self,
                buffer: &Buffer,
                callback: impl FnOnce(Result<(), BufferAsyncError>) + WasmNotSend + 'static,
            ) {
                self.map_buffer_on_submit(buffer, MapMode::Write, .., callback);
            }
        }
    )+};
}
impl_pass!(RenderPass, ComputePass);

impl sealed::Pass for wgpu::RenderBundleEncoder<'_> {
    #[inline]
    fn id(&self) -> Option<u64> {
        None
    }

    #[inline]
    fn set_group(&mut self, index: u32, group: &BindGroup, offsets: &[u32]) {
        self.set_bind_group(index, group, offsets);
    }

    fn map_on_submit(&self, _: &Buffer, _: impl FnOnce(Result<(), BufferAsyncError>)) {}
}

// So that `&mut pass` also works where `pass` is itself a reference, as in a GUI callback.
impl<P: sealed::Pass> sealed::Pass for &mut P {
    #[inline]
    fn id(&self) -> Option<u64> {
        (**self).id()
    }

    #[inline]
    fn set_group(&mut self, index: u32, group: &BindGroup, offsets: &[u32]) {
        (**self).set_group(index, group, offsets);
    }

    fn map_on_submit(
        &self,
        buffer: &Buffer,
        callback: impl FnOnce(Result<(), BufferAsyncError>) + WasmNotSend + 'static,
    ) {
        (**self).map_on_submit(buffer, callback);
    }
}
