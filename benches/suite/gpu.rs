//! The device under test.

use std::time::Instant;

use uniform_arena::Arena;
use wgpu::{Adapter, Buffer, BufferUsages, CommandEncoder};

use crate::suite::Timing;

pub const LIMITS: wgpu::Limits = wgpu::Limits::downlevel_defaults();
pub const ALIGNMENT: usize = LIMITS.min_uniform_buffer_offset_alignment as usize;

#[derive(Clone)]
pub struct Gpu {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
}

/// `WGPU_BACKEND` and `WGPU_ADAPTER_NAME` choose among the adapters.
pub fn find_adapter() -> Adapter {
    let instance =
        wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let adapter = wgpu::util::initialize_adapter_from_env_or_default(&instance, None);
    let adapter = pollster::block_on(adapter).expect("no adapter; scripts/test installs Mesa's");
    assert_ne!(adapter.get_info().backend, wgpu::Backend::Noop, "noop timings mean nothing");
    adapter
}

/// [`LIMITS`] as far as the adapter has them, and its immediates.
pub fn limits(adapter: &Adapter) -> wgpu::Limits {
    let offered = adapter.limits();
    let has_immediates = adapter.features().contains(wgpu::Features::IMMEDIATES);
    let max_immediate_size = if has_immediates { offered.max_immediate_size } else { 0 };
    wgpu::Limits { max_immediate_size, ..LIMITS.or_worse_values_from(&offered) }
}

pub fn holds_buffer(adapter: &Adapter, size: usize) -> bool {
    size as u64 <= limits(adapter).max_buffer_size
}

/// Whether a vertex shader can read a storage array of `size` bytes.
pub fn reads_vertex_storage(adapter: &Adapter, size: usize) -> bool {
    adapter.get_downlevel_capabilities().flags.contains(wgpu::DownlevelFlags::VERTEX_STORAGE)
        && size as u64 <= limits(adapter).max_storage_buffer_binding_size
}

impl Gpu {
    pub fn open(adapter: &Adapter) -> Self {
        let wanted = wgpu::Features::IMMEDIATES | wgpu::Features::INDIRECT_FIRST_INSTANCE;
        let descriptor = wgpu::DeviceDescriptor {
            required_features: adapter.features() & wanted,
            required_limits: limits(adapter),
            ..Default::default()
        };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor)).unwrap();
        Self { device, queue }
    }

    /// With the default settings.
    pub fn arena(&self) -> Arena {
        Arena::new(&self.device, &self.queue)
    }

    /// The same, except that its buffer can be [read](Self::read).
    pub fn readable_arena(&self) -> Arena {
        Arena::builder().usage(BufferUsages::COPY_SRC).build(&self.device, &self.queue).unwrap()
    }

    /// Points, which draw a benchmark's picture, except on a software adapter. Its shading would
    /// take most of the time, and on OpenGL would take it inside `submit`. There it is triangles:
    /// the commands are the same, and the driver drops each lone vertex unshaded.
    pub fn timed_topology(&self) -> wgpu::PrimitiveTopology {
        match self.device.adapter_info().device_type {
            wgpu::DeviceType::Cpu => wgpu::PrimitiveTopology::TriangleList,
            _ => wgpu::PrimitiveTopology::PointList,
        }
    }

    pub fn uniform_buffer(&self, size: usize) -> Buffer {
        self.buffer(size as u64, BufferUsages::UNIFORM | BufferUsages::COPY_SRC)
    }

    pub fn buffer(&self, size: u64, usage: BufferUsages) -> Buffer {
        let usage = usage | BufferUsages::COPY_DST;
        let descriptor =
            wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false };
        self.device.create_buffer(&descriptor)
    }

    pub fn shader(&self, wgsl: &str) -> wgpu::ShaderModule {
        let source = wgpu::ShaderSource::Wgsl(wgsl.into());
        self.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source })
    }

    pub fn pipeline_layout(
        &self,
        group: Option<&wgpu::BindGroupLayout>,
        immediate_size: u32,
    ) -> wgpu::PipelineLayout {
        self.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label: None,
            bind_group_layouts: &[group],
            immediate_size,
        })
    }

    /// Records and submits one frame, then waits for it.
    pub fn frame(&self, record: impl FnOnce(&mut CommandEncoder)) -> Timing {
        let start = Instant::now();
        let mut encoder = self.device.create_command_encoder(&Default::default());
        record(&mut encoder);
        self.queue.submit([encoder.finish()]);
        let cpu = start.elapsed();
        self.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
        Timing { cpu, done: start.elapsed() }
    }

    /// The contents of `buffers`, one after another.
    pub fn read<'a>(&self, buffers: impl IntoIterator<Item = &'a Buffer> + Clone) -> Vec<u8> {
        let size = buffers.clone().into_iter().map(Buffer::size).sum();
        let copy = self.buffer(size, BufferUsages::MAP_READ);
        self.frame(|encoder| {
            let mut offset = 0;
            for buffer in buffers {
                encoder.copy_buffer_to_buffer(buffer, 0, &copy, offset, buffer.size());
                offset += buffer.size();
            }
            encoder.map_buffer_on_submit(&copy, wgpu::MapMode::Read, .., Result::unwrap);
        });
        copy.get_mapped_range(..).unwrap().to_vec()
    }
}
