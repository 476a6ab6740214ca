//! What the planner believes each way of uploading costs.

use super::changes::Changes;

/// The planner's cost model: nanoseconds until the GPU is done, CPU time included.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Costs {
    /// One copy command, whatever its length.
    pub per_copy: f64,
    /// Staging and copying one byte, be it a value's or padding.
    pub per_copied_byte: f64,
    /// The same, when all changes lie within [`cache_bytes`](Self::cache_bytes) of each other.
    pub per_cached_byte: f64,
    /// How much of the buffer can be copied each frame without leaving the cache.
    pub cache_bytes: u32,
    /// A scatter that writes nothing: its copy, its compute pass and its barriers.
    pub per_scatter: f64,
    /// One record of a scatter: a changed value, or 256 bytes of a larger one.
    pub per_record: f64,
    /// Staging, copying and scattering one byte.
    pub per_scattered_byte: f64,
    /// Packing one byte of a pool, which has no packed copy, on top of copying or scattering it.
    pub per_packed_byte: f64,
}

impl Costs {
    /// From the `route/` benchmarks, on which lavapipe and llvmpipe agree within a third.
    pub(crate) const SOFTWARE: Self = Self {
        // 1,000 lone copies take 2.3 ms on Vulkan, and 100 take 0.17 ms on GL.
        per_copy: 1800.0,
        // One copy of 25.6 MB takes 6 to 7 ms, and one of 2.56 MB takes 0.2 to 0.3 ms.
        per_copied_byte: 0.26,
        per_cached_byte: 0.09,
        cache_bytes: 4 << 20,
        // A scatter of one value takes 55 µs longer than a copy of it.
        per_scatter: 55_000.0,
        // A value of 32 bytes takes 120 to 220 ns, one of 128 takes 300, and one of 1,024 takes 1,800.
        per_record: 130.0,
        per_scattered_byte: 1.3,
        // An estimate: about as much again as the copy.
        per_packed_byte: 0.3,
    };

    /// From one short run of the upload benchmarks on a shared NVIDIA H100, under Vulkan with driver
    /// 580.178.04, and with up to 100,000 values in slots of 256 bytes.
    pub(crate) const HARDWARE: Self = Self {
        // 1,000 lone copies take 3.5 ms, most of it on the GPU, which waits for each in turn.
        per_copy: 3500.0,
        // One copy of 25.6 MB takes 2.9 to 3.9 ms, and one of 2.56 MB takes 0.15 to 0.35 ms.
        per_copied_byte: 0.13,
        per_cached_byte: 0.08,
        // A scatter of one value takes 17 to 50 µs longer than a copy of it.
        per_scatter: 25_000.0,
        // A value of 32 bytes takes 12 ns, one of 128 takes 36, and one of 1,024 takes 260.
        per_record: 5.0,
        per_scattered_byte: 0.24,
        // An estimate, likewise.
        per_packed_byte: 0.1,
        ..Self::SOFTWARE
    };

    /// The costs for a source that packs what it sends.
    pub(crate) fn with_packing(self) -> Self {
        Self {
            per_copied_byte: self.per_copied_byte + self.per_packed_byte,
            per_cached_byte: self.per_cached_byte + self.per_packed_byte,
            per_scattered_byte: self.per_scattered_byte + self.per_packed_byte,
            ..self
        }
    }

    /// The costs for changes that lie within `extent` bytes.
    pub(super) fn within(self, extent: u32) -> Self {
        let cached = Self { per_copied_byte: self.per_cached_byte, ..self };
        if extent <= self.cache_bytes { cached } else { self }
    }

    pub(super) fn of_copies(&self, copies: usize, bytes: u64) -> f64 {
        copies as f64 * self.per_copy + bytes as f64 * self.per_copied_byte
    }

    pub(super) fn of_scatter(&self, changes: &Changes) -> f64 {
        self.per_scatter
            + changes.records as f64 * self.per_record
            + changes.bytes as f64 * self.per_scattered_byte
    }

    /// The widest gap that is cheaper to copy over than to skip with another command.
    pub(super) fn merge_gap(&self) -> u32 {
        (self.per_copy / self.per_copied_byte) as u32
    }
}
