//! All that differs between wgpu 30 and 31.

use wgpu::{CommandBuffer, Queue};

/// Submits, and says whether wgpu took the work. Version 30 never tells, and nor does a browser,
/// where version 31 always answers no.
pub(super) fn submit(queue: &Queue, commands: CommandBuffer) -> bool {
    #[allow(clippy::useless_conversion, reason = "wgpu 30 returns the bare index")]
    let index: Option<wgpu::SubmissionIndex> = queue.submit([commands]).into();
    index.is_some()
}
