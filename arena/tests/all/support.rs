//! Devices to test on, and reading their buffers back.

use std::cell::RefCell;

use glam::UVec4;
use uniform_arena::{Arena, ArenaBuilder, Handle, Shape};
use wgpu::{Backends, BufferUsages, Limits};

/// A real driver. A missing one fails the test; `scripts/test` installs Mesa's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Driver {
    /// Direct3D 12 on Windows, and Metal on macOS.
    Vulkan,
    /// Where there is no GL to match, the first driver stands in under the limits of this one and
    /// the next. So a test of what only GL does is for Linux alone.
    Gl,
    /// GL held to WebGL2's limits: no storage buffers, no compute, 16 KiB bindings.
    WebGl2,
}

impl Driver {
    pub const ALL: [Self; 3] = [Self::Vulkan, Self::Gl, Self::WebGl2];

    pub fn limits(self) -> Limits {
        match self {
            Self::Vulkan => Limits::default(),
            Self::Gl => Limits::downlevel_defaults(),
            Self::WebGl2 => Limits::downlevel_webgl2_defaults(),
        }
    }

    fn backends(self) -> Backends {
        // `scripts/test` also runs on a true OpenGL 3.3, which meets only WebGL2's limits.
        let is_gl_3_3 = std::env::var_os("TEST_ON_GL_3_3").is_some();
        match self {
            _ if cfg!(windows) => Backends::DX12,
            _ if cfg!(target_vendor = "apple") => Backends::METAL,
            Self::Vulkan => Backends::VULKAN,
            Self::Gl if is_gl_3_3 => Backends::VULKAN,
            Self::Gl | Self::WebGl2 => Backends::GL,
        }
    }

    pub fn open(self) -> Gpu {
        self.open_with(self.limits())
    }

    pub fn open_with(self, required_limits: Limits) -> Gpu {
        self.open_with_features(required_limits, wgpu::Features::empty())
    }

    pub fn open_with_features(
        self,
        mut required_limits: Limits,
        required_features: wgpu::Features,
    ) -> Gpu {
        let backends = self.backends();
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
            backends,
            // On OpenGL 3.3, the compute shader that checks indirect draws loses the device.
            flags: wgpu::InstanceFlags::default() - wgpu::InstanceFlags::VALIDATION_INDIRECT_CALL,
            ..wgpu::InstanceDescriptor::new_without_display_handle()
        });
        let power_preference = wgpu::PowerPreference::HighPerformance;
        let options = wgpu::RequestAdapterOptions { power_preference, ..Default::default() };
        let adapter =
            pollster::block_on(instance.request_adapter(&options)).unwrap_or_else(|error| {
                panic!("no driver for {backends:?}; on Linux, scripts/test installs one: {error}")
            });
        let finest = adapter.limits().min_uniform_buffer_offset_alignment;
        let alignment = &mut required_limits.min_uniform_buffer_offset_alignment;
        *alignment = finest.max(*alignment);
        let descriptor =
            wgpu::DeviceDescriptor { required_limits, required_features, ..Default::default() };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor)).unwrap();
        Gpu { device, queue }
    }
}

pub struct Gpu {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
}

impl Gpu {
    /// Validates and copies like a real device, but runs no shader.
    pub fn noop() -> Self {
        Self::noop_with(Limits::default())
    }

    pub fn noop_with(required_limits: Limits) -> Self {
        let descriptor = wgpu::DeviceDescriptor { required_limits, ..Default::default() };
        let (device, queue) = wgpu::Device::noop(&descriptor);
        Self { device, queue }
    }

    /// An arena whose buffer can be [read](Self::read).
    pub fn arena(&self) -> Arena {
        self.build(Arena::builder())
    }

    pub fn build(&self, builder: ArenaBuilder) -> Arena {
        builder.usage(BufferUsages::COPY_SRC).build(&self.device, &self.queue).unwrap()
    }

    /// An arena of `slots` slots of 256 bytes, which grows.
    pub fn small_arena(&self, slots: u64) -> Arena {
        self.build(Arena::builder().capacity(slots * 256))
    }

    /// An arena of `slots` slots of 256 bytes, which cannot grow.
    pub fn fixed_arena(&self, slots: u64) -> Arena {
        self.build(Arena::builder().capacity(slots * 256).ceiling(slots * 256))
    }

    /// Stands in for a draw, on any backend: binds `handle` and copies what a shader would read.
    pub fn draw(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        arena: &Arena,
        handle: Handle<UVec4>,
    ) -> Drawn<'_> {
        arena.bind(&mut encoder.begin_compute_pass(&Default::default()), 0, handle).unwrap();
        let copy = self.read_back(encoder, 16);
        let offset = arena.offset(handle).unwrap().into();
        encoder.copy_buffer_to_buffer(arena.buffer(), offset, &copy, 0, 16);
        Drawn { gpu: self, copy }
    }

    /// What the GPU holds for `handle` now, be that flushed or not.
    pub fn shown(&self, arena: &Arena, handle: Handle<UVec4>) -> UVec4 {
        let bytes = &self.read(arena.buffer())[arena.offset(handle).unwrap() as usize..][..16];
        UVec4::from_array(bytemuck::pod_read_unaligned(bytes))
    }

    /// A bind group of the caller's, with one dynamic `UVec4` at binding 0.
    pub fn own_group(&self, arena: &Arena) -> wgpu::BindGroup {
        let resource = arena.binding(Shape::of::<UVec4>()).unwrap();
        self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &arena.bind_group_layout::<UVec4>(),
            entries: &[wgpu::BindGroupEntry { binding: 0, resource }],
        })
    }

    pub fn encoder(&self) -> wgpu::CommandEncoder {
        self.device.create_command_encoder(&Default::default())
    }

    pub fn submit(&self, encoder: wgpu::CommandEncoder) {
        self.queue.submit([encoder.finish()]);
    }

    /// Submits `encoder` with a buffer that is gone, as with a pipeline whose shader is broken.
    pub fn submit_to_be_rejected(&self, mut encoder: wgpu::CommandEncoder) {
        let destroyed = self.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("destroyed"),
            size: 4,
            usage: BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        encoder.clear_buffer(&destroyed, 0, None);
        let commands = encoder.finish();
        destroyed.destroy();
        self.queue.submit([commands]);
    }

    pub fn wait(&self) {
        self.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
    }

    /// All of a `COPY_SRC` buffer, once the work submitted so far is done.
    pub fn read(&self, buffer: &wgpu::Buffer) -> Vec<u8> {
        let mut encoder = self.encoder();
        let copy = self.copy_out(&mut encoder, buffer);
        self.submit(encoder);
        self.mapped(&copy)
    }

    /// Records a copy of `buffer` as it is at this point of `encoder`, for [`mapped`](Self::mapped).
    pub fn copy_out(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        buffer: &wgpu::Buffer,
    ) -> wgpu::Buffer {
        let copy = self.read_back(encoder, buffer.size());
        encoder.copy_buffer_to_buffer(buffer, 0, &copy, 0, None);
        copy
    }

    /// A buffer to copy into, which is mapped once `encoder` has run.
    pub fn read_back(&self, encoder: &wgpu::CommandEncoder, size: u64) -> wgpu::Buffer {
        let buffer = self.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("read-back"),
            size,
            usage: BufferUsages::MAP_READ | BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        // Dropping the buffer unread fails its mapping, and reading it reports any other failure.
        encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., drop);
        buffer
    }

    /// The bytes of a [`read_back`](Self::read_back) buffer whose encoder was submitted.
    pub fn mapped(&self, buffer: &wgpu::Buffer) -> Vec<u8> {
        self.wait();
        buffer.get_mapped_range(..).unwrap().to_vec()
    }
}

pub struct Drawn<'a> {
    gpu: &'a Gpu,
    copy: wgpu::Buffer,
}

impl Drawn<'_> {
    /// What the draw read. Its encoder must have been submitted.
    pub fn value(&self) -> UVec4 {
        UVec4::from_array(bytemuck::pod_read_unaligned(&self.gpu.mapped(&self.copy)))
    }
}

/// A value that is easy to tell from others, and from zeros.
pub fn value(number: u32) -> UVec4 {
    UVec4::new(number, 1, 2, 3)
}

/// Inserts values until the buffer has been replaced.
pub fn grow(arena: &mut Arena) {
    let epoch = arena.epoch();
    while arena.epoch() == epoch {
        arena.insert(&UVec4::MAX).unwrap();
    }
}

/// What this thread logs during `work`, wgpu's trace of its calls included.
pub fn logged(work: impl FnOnce()) -> Vec<(log::Level, String)> {
    thread_local!(static LINES: RefCell<Option<Vec<(log::Level, String)>>> = RefCell::default());
    struct Logger;
    impl log::Log for Logger {
        fn enabled(&self, metadata: &log::Metadata<'_>) -> bool {
            !metadata.target().starts_with("naga") && LINES.with_borrow(Option::is_some)
        }

        fn log(&self, record: &log::Record<'_>) {
            if self.enabled(record.metadata()) {
                let line = (record.level(), record.args().to_string());
                LINES.with_borrow_mut(|lines| lines.get_or_insert_default().push(line));
            }
        }

        fn flush(&self) {}
    }

    static INSTALL: std::sync::Once = std::sync::Once::new();
    INSTALL.call_once(|| {
        log::set_logger(&Logger).unwrap();
        log::set_max_level(log::LevelFilter::Trace);
    });
    LINES.set(Some(Vec::new()));
    work();
    LINES.take().unwrap()
}
