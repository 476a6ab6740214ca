//! What a flush records. Everything that could fail has been done by the time a command exists.

use wgpu::{BindGroup, Buffer, CommandEncoder, ComputePipeline};

use crate::plan::Route;

#[derive(Debug)]
pub(super) enum Command {
    Clear {
        target: Buffer,
        offset: u64,
        len: u64,
    },
    /// From one of its load's chunks.
    Copy {
        chunk: usize,
        source: u64,
        target: Buffer,
        offset: u64,
        len: u64,
    },
    /// All of a buffer, to the start of a larger one.
    Move {
        from: Buffer,
        to: Buffer,
    },
    Dispatch {
        pipeline: ComputePipeline,
        group: BindGroup,
        workgroups: [u32; 2],
    },
}

impl Command {
    /// Follows its chunk, when `count` others are put before that.
    pub fn shift_chunk(&mut self, count: usize) {
        if let Self::Copy { chunk, .. } = self {
            *chunk += count;
        }
    }

    /// Neighbouring dispatches share a pass, which costs more than any of them.
    pub fn record_all<'a>(
        commands: &[Self],
        encoder: &mut CommandEncoder,
        staged: impl Fn(usize) -> &'a Buffer,
    ) {
        let is_dispatch = |command: &Self| matches!(command, Self::Dispatch { .. });
        for run in commands.chunk_by(|a, b| is_dispatch(a) && is_dispatch(b)) {
            match &run[0] {
                Self::Clear { target, offset, len } => {
                    encoder.clear_buffer(target, *offset, Some(*len))
                }
                Self::Copy { chunk, source, target, offset, len } => {
                    encoder.copy_buffer_to_buffer(staged(*chunk), *source, target, *offset, *len);
                }
                Self::Move { from, to } => {
                    encoder.copy_buffer_to_buffer(from, 0, to, 0, from.size())
                }
                Self::Dispatch { .. } => {
                    let mut pass =
                        encoder.begin_compute_pass(&wgpu::ComputePassDescriptor::default());
                    for command in run {
                        if let Self::Dispatch { pipeline, group, workgroups: [x, y] } = command {
                            pass.set_pipeline(pipeline);
                            pass.set_bind_group(0, group, &[]);
                            pass.dispatch_workgroups(*x, *y, 1);
                        }
                    }
                }
            }
        }
    }
}

/// What a flush did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct FlushReport {
    /// The route that the planner chose. If a flush wrote to several buffers, the most elaborate.
    pub route: Route,
    /// The bytes of the values, or parts of values, that had changed.
    pub changed_bytes: u64,
    /// The bytes sent: the changes, and whatever else it was cheaper to send than to skip.
    pub uploaded_bytes: u64,
    /// The copies, clears and dispatches recorded.
    pub commands: u32,
}

impl FlushReport {
    /// The report of a flush that did both.
    pub(super) fn and(self, other: Self) -> Self {
        Self {
            route: match (self.route, other.route) {
                (only, Route::Clean) | (Route::Clean, only) => only,
                (_, Route::Scatter) | (Route::Scatter, _) => Route::Scatter,
                _ => Route::MergedCopies,
            },
            changed_bytes: self.changed_bytes + other.changed_bytes,
            uploaded_bytes: self.uploaded_bytes + other.uploaded_bytes,
            commands: self.commands + other.commands,
        }
    }
}
