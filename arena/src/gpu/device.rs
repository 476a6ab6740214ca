//! The device that an arena lives on, and its failures as errors.

use wgpu::{
    BindGroup, BindGroupLayout, BindGroupLayoutEntry, BindingResource, Buffer, BufferDescriptor,
    BufferUsages, CommandEncoder, Device, Queue, ShaderStages,
};

use super::capabilities::Capabilities;
use super::scopes::attempt;
use super::version;
use crate::error::{Cause, DeviceFault, Error, Result};
use crate::value::Shape;

#[derive(Clone, Debug)]
pub(crate) struct Gpu {
    pub device: Device,
    pub queue: Queue,
    pub can: Capabilities,
    pub label: String,
}

impl Gpu {
    pub fn new(
        device: &Device,
        queue: &Queue,
        label: String,
        visibility: ShaderStages,
    ) -> Result<Self> {
        let can = Capabilities::new(device, visibility)?;
        Ok(Self { device: device.clone(), queue: queue.clone(), can, label })
    }

    /// The label of one of the arena's own objects.
    pub fn label_of(&self, part: &str) -> String {
        format!("{} ({part})", self.label)
    }

    /// A buffer that can be mapped for writing starts out mapped. In a browser that panics when
    /// memory is short, so nothing large is written through a mapping there.
    pub fn create_buffer(&self, part: &str, size: u64, usage: BufferUsages) -> Result<Buffer> {
        let (label, mapped_at_creation) =
            (self.label_of(part), usage.contains(BufferUsages::MAP_WRITE));
        let descriptor = BufferDescriptor { label: Some(&label), size, usage, mapped_at_creation };
        self.attempt(|| self.device.create_buffer(&descriptor))
            .map_err(|error| failure(size, error))
    }

    /// A small buffer that holds `words` from the next submit on.
    pub fn create_constant(
        &self,
        part: &str,
        words: &[u32],
        usage: BufferUsages,
    ) -> Result<Buffer> {
        let size = size_of_val(words) as u64;
        let buffer = self.create_buffer(part, size, usage | BufferUsages::COPY_DST)?;
        // A lost device makes invalid buffers in silence, and reports their first use.
        let write = || self.queue.write_buffer(&buffer, 0, bytemuck::cast_slice(words));
        self.attempt(write).map_err(|error| self.lost_or(size, error))?;
        Ok(buffer)
    }

    pub fn create_layout(&self, part: &str, entries: &[BindGroupLayoutEntry]) -> BindGroupLayout {
        let label = self.label_of(part);
        let descriptor = wgpu::BindGroupLayoutDescriptor { label: Some(&label), entries };
        self.device.create_bind_group_layout(&descriptor)
    }

    /// The layout of the group that `bind` sets. wgpu treats equal layouts as one, so none is
    /// cached. It keeps the label of the first, which must not claim to be for that type alone.
    pub fn layout_for(&self, what: &str, shape: Shape) -> BindGroupLayout {
        let size = shape.storage_element.map_or(shape.size, u64::from);
        let part = format!("{what}, or any type of {size} bytes");
        self.create_layout(&part, &[shape.layout_entry(0, self.can.visibility)])
    }

    /// A group of the arena's own, which only a failing device refuses.
    pub fn create_group<'a>(
        &self,
        part: &str,
        layout: &BindGroupLayout,
        resources: impl IntoIterator<Item = (u32, BindingResource<'a>)>,
    ) -> Result<BindGroup> {
        let entry = |(binding, resource)| wgpu::BindGroupEntry { binding, resource };
        let entries = &resources.into_iter().map(entry).collect::<Vec<_>>();
        let label = self.label_of(part);
        let descriptor = wgpu::BindGroupDescriptor { label: Some(&label), layout, entries };
        let group = self.attempt(|| self.device.create_bind_group(&descriptor));
        self.check_alive()?;
        group.map_err(|error| failure(0, error))
    }

    /// Submits an upload of `bytes`, ahead of all that the caller has yet to submit.
    pub fn submit(&self, bytes: u64, record: impl FnOnce(&mut CommandEncoder)) -> Result<()> {
        let descriptor = wgpu::CommandEncoderDescriptor { label: Some(&self.label) };
        let mut encoder = self.device.create_command_encoder(&descriptor);
        record(&mut encoder);
        if version::submit(&self.queue, encoder.finish()) || self.can.is_webgpu() {
            return Ok(());
        }
        let fault = if self.is_lost() { DeviceFault::Lost } else { DeviceFault::Refused };
        Err(Error::Device { bytes, fault, cause: None })
    }

    /// Has wgpu run the callbacks of finished work, as a browser does by itself. A poll would be
    /// cheaper than this empty submit, but panics if the driver has lost the device.
    pub fn deliver_callbacks(&self) {
        if !self.can.is_webgpu() {
            self.queue.submit([]);
        }
    }

    /// See [`attempt`].
    pub fn attempt<T>(&self, create: impl FnOnce() -> T) -> Result<T, wgpu::Error> {
        attempt(&self.device, self.can.backend, create)
    }

    /// What a lost device has made is invalid, and spoils a pass that was begun before the loss.
    pub fn check_alive(&self) -> Result<()> {
        let lost = Error::Device { bytes: 0, fault: DeviceFault::Lost, cause: None };
        if self.is_lost() { Err(lost) } else { Ok(()) }
    }

    /// The error for a buffer of the arena's that is not mapped, as only a loss leaves it.
    #[cold]
    pub fn unmapped(&self, bytes: u64, error: wgpu::MapRangeError) -> Error {
        Error::Device { bytes, fault: DeviceFault::Lost, cause: Some(Cause::new(error)) }
    }

    /// wgpu has no call that asks, and its one callback is the application's. But a lost device
    /// objects to nothing, not even to a sampler that cannot be. A browser's never spoils a pass.
    fn is_lost(&self) -> bool {
        let impossible = wgpu::SamplerDescriptor { lod_min_clamp: -1.0, ..Default::default() };
        !self.can.is_webgpu() && self.attempt(|| self.device.create_sampler(&impossible)).is_ok()
    }

    #[cold]
    fn lost_or(&self, bytes: u64, error: wgpu::Error) -> Error {
        self.check_alive().err().unwrap_or_else(|| failure(bytes, error))
    }
}

#[cold]
pub(crate) fn failure(bytes: u64, error: wgpu::Error) -> Error {
    let fault = match error {
        wgpu::Error::OutOfMemory { .. } => DeviceFault::OutOfMemory,
        _ => DeviceFault::Refused,
    };
    // On the web wgpu's error cannot cross threads, and ours must.
    #[cfg(target_family = "wasm")]
    let error = error.to_string();
    Error::Device { bytes, fault, cause: Some(Cause::new(error)) }
}
