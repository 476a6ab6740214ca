//! The device, and creating things on it without reaching the panic of its error handler.

use std::pin::pin;
use std::task::{Context, Poll, Waker};

use wgpu::{
    Backend, Buffer, BufferDescriptor, BufferUsages, CommandEncoder, Device, ErrorFilter, Queue,
};

use crate::plan::Costs;
use crate::{Error, Result};

/// The device an arena lives on.
#[derive(Clone, Debug)]
pub(crate) struct Gpu {
    pub device: Device,
    pub queue: Queue,
    pub limits: wgpu::Limits,
    pub info: wgpu::AdapterInfo,
    pub label: String,
}

impl Gpu {
    pub fn new(device: &Device, queue: &Queue, label: String) -> Self {
        let (limits, info) = (device.limits(), device.adapter_info());
        Self { device: device.clone(), queue: queue.clone(), limits, info, label }
    }

    pub fn is_webgpu(&self) -> bool {
        self.info.backend == Backend::BrowserWebGpu
    }

    pub fn is_gl(&self) -> bool {
        self.info.backend == Backend::Gl
    }

    pub fn has_storage(&self) -> bool {
        self.limits.max_storage_buffers_per_shader_stage > 0
    }

    pub fn costs(&self) -> Costs {
        let software = self.info.device_type == wgpu::DeviceType::Cpu;
        if software { Costs::SOFTWARE } else { Costs::HARDWARE }
    }

    /// The label of one of the arena's own objects.
    pub fn label_of(&self, part: &str) -> String {
        format!("{} ({part})", self.label)
    }

    /// A buffer that can be mapped for writing starts out mapped.
    pub fn create_buffer(&self, label: &str, size: u64, usage: BufferUsages) -> Result<Buffer> {
        let mapped_at_creation = usage.contains(BufferUsages::MAP_WRITE);
        let descriptor = BufferDescriptor { label: Some(label), size, usage, mapped_at_creation };
        let buffer = self.attempt(|| self.device.create_buffer(&descriptor));
        buffer.map_err(|error| Error::device(size, error))
    }

    /// Submits what `record` records: an upload of `bytes`, ahead of all that the caller has yet
    /// to submit.
    pub fn submit<T>(
        &self,
        bytes: u64,
        record: impl FnOnce(&mut CommandEncoder) -> T,
    ) -> Result<T> {
        let descriptor = wgpu::CommandEncoderDescriptor { label: Some(&self.label) };
        let mut encoder = self.device.create_command_encoder(&descriptor);
        let recorded = record(&mut encoder);
        #[allow(clippy::useless_conversion, reason = "wgpu 30 returns the bare index")]
        let index: Option<wgpu::SubmissionIndex> = self.queue.submit([encoder.finish()]).into();
        // A browser never gives an index.
        if index.is_none() && !self.is_webgpu() {
            return Err(Error::device(bytes, "the queue refused the upload"));
        }
        Ok(recorded)
    }

    /// See [`attempt`].
    pub fn attempt<T>(&self, create: impl FnOnce() -> T) -> Result<T, wgpu::Error> {
        attempt(&self.device, self.info.backend, create)
    }
}

/// Creates something, and returns the error that wgpu would have sent to its handler.
pub(crate) fn attempt<T>(
    device: &Device,
    backend: Backend,
    create: impl FnOnce() -> T,
) -> Result<T, wgpu::Error> {
    if backend == Backend::BrowserWebGpu {
        // A browser answers a scope too late to act on, and the scope would swallow the error.
        return Ok(create());
    }
    let scopes = [ErrorFilter::Validation, ErrorFilter::OutOfMemory, ErrorFilter::Internal]
        .map(|filter| device.push_error_scope(filter));
    let mut result = Ok(create());
    for scope in scopes.into_iter().rev() {
        let answer = pin!(scope.pop()).poll(&mut Context::from_waker(Waker::noop()));
        if let Poll::Ready(Some(error)) = answer {
            result = Err(error);
        }
    }
    result
}
