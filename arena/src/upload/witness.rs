//! Learning whether an upload really ran.
//!
//! A submit that wgpu rejects runs none of its commands, and still redeems its receipts. So an
//! upload into the caller's encoder also flips one word of a buffer that is read back.

use wgpu::{Buffer, BufferUsages, CommandEncoder};

use crate::error::Result;
use crate::gpu::Gpu;

const WORD: u64 = size_of::<u32>() as u64;

#[derive(Debug)]
pub(super) struct Witness {
    pub buffer: Buffer,
    /// The words 0 and 1, which all witnesses share.
    bits: Buffer,
    holds: u8,
}

impl Witness {
    pub fn create_bits(gpu: &Gpu) -> Result<Buffer> {
        let usage = BufferUsages::MAP_WRITE | BufferUsages::COPY_SRC;
        let bits = gpu.create_buffer("witness", 2 * WORD, usage)?;
        let mut view =
            bits.get_mapped_range_mut(..).map_err(|error| gpu.unmapped(2 * WORD, error))?;
        view.copy_from_slice(bytemuck::cast_slice(&[0_u32, 1]));
        drop(view);
        bits.unmap();
        Ok(bits)
    }

    pub fn new(gpu: &Gpu, bits: &Buffer) -> Result<Self> {
        let usage = BufferUsages::MAP_READ | BufferUsages::COPY_DST;
        Ok(Self {
            buffer: gpu.create_buffer("witness", WORD, usage)?,
            bits: bits.clone(),
            holds: 0,
        })
    }

    pub fn record(&self, encoder: &mut CommandEncoder) {
        let other = u64::from(self.holds ^ 1) * WORD;
        encoder.copy_buffer_to_buffer(&self.bits, other, &self.buffer, 0, WORD);
    }

    /// Whether it has been flipped, once it is mapped. None if the device has been lost since.
    pub fn has_run(&mut self) -> Option<bool> {
        let found = self.buffer.get_mapped_range(..).ok()?[0];
        self.buffer.unmap();
        Some(std::mem::replace(&mut self.holds, found) != found)
    }
}
