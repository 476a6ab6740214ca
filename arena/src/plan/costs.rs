//! What the planner believes each way of uploading costs.

use super::Changes;

/// The planner's cost model: nanoseconds until the GPU is done, CPU time included.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Costs {
    /// One copy command, whatever its length.
    pub per_copy: f64,
    /// Staging and copying one byte, be it a value's or padding.
    pub per_copied_byte: f64,
    /// A scatter that writes nothing: its copy, its compute pass and its barriers.
    pub per_scatter: f64,
    /// One record of a scatter: a changed value, or 256 bytes of a larger one.
    pub per_record: f64,
    /// Staging, copying and scattering one byte.
    pub per_scattered_byte: f64,
    /// The bytes from which a stretch that is rewritten every frame goes into staging memory as it
    /// is written. A shorter one is still in the cache at the flush.
    pub mirror_from: u32,
}

impl Costs {
    pub(crate) const HARDWARE: Self = Self {
        per_copy: 500.0,
        per_copied_byte: 0.1,
        per_scatter: 20_000.0,
        per_record: 5.0,
        per_scattered_byte: 0.1,
        mirror_from: 256 << 10,
    };
    pub(crate) const HARDWARE_GL: Self = Self { per_copy: 3000.0, ..Self::HARDWARE };
    pub(crate) const SOFTWARE: Self = Self {
        per_copy: 900.0,
        per_copied_byte: 0.15,
        per_scatter: 40_000.0,
        per_record: 10.0,
        per_scattered_byte: 0.5,
        mirror_from: 256 << 10,
    };
    pub(crate) const SOFTWARE_GL: Self = Self { per_copy: 8000.0, ..Self::SOFTWARE };

    /// What `changes` add to a scatter.
    pub(super) fn of_records(&self, changes: Changes) -> f64 {
        changes.records as f64 * self.per_record + changes.bytes as f64 * self.per_scattered_byte
    }

    /// The widest gap that is cheaper to copy over than to skip with another command.
    pub(crate) fn merge_gap(&self) -> u32 {
        (self.per_copy / self.per_copied_byte) as u32
    }
}
