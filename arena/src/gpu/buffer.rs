//! A buffer that shaders read, with the bind groups that show it.

use std::sync::atomic::{AtomicU64, Ordering};

use wgpu::{Buffer, BufferUsages};

use super::device::Gpu;
use super::groups::GroupCache;
use crate::error::Result;
use crate::plan::Span;

#[derive(Debug)]
pub(crate) struct GpuBuffer {
    pub raw: Buffer,
    /// Never used again, as the address of `raw` may be.
    pub number: u64,
    pub groups: GroupCache,
    /// What uploads must leave as it is, sorted and disjoint.
    pub frozen: Vec<Span>,
}

impl GpuBuffer {
    /// It starts as zeros, and can be uploaded to.
    pub fn new(gpu: &Gpu, part: &str, size: u64, usage: BufferUsages) -> Result<Self> {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Ok(Self {
            raw: gpu.create_buffer(part, size, usage | BufferUsages::COPY_DST)?,
            number: NEXT.fetch_add(1, Ordering::Relaxed),
            groups: GroupCache::default(),
            frozen: Vec::new(),
        })
    }

    #[inline]
    pub fn size(&self) -> u64 {
        self.raw.size()
    }

    /// The parts of `span` that lie in it and are not frozen.
    pub fn writable(&self, span: Span) -> impl Iterator<Item = Span> {
        let end = self.size().min(span.end.into()) as u32;
        let after = &self.frozen[self.frozen.partition_point(|frozen| frozen.end <= span.start)..];
        let frozen = after.iter().take_while(move |frozen| frozen.start < end);
        let starts = std::iter::once(span.start).chain(frozen.clone().map(|frozen| frozen.end));
        let ends = frozen.map(|frozen| frozen.start).chain([end]);
        starts.zip(ends).map(|(start, end)| start..end).filter(|part| !part.is_empty())
    }
}
