//! Drawing views of a [`World`], four to a canvas, and judging their pixels.

use std::ops::RangeBounds;

use glam::UVec4;
use uniform_arena::{Access, Arena, ArenaBuilder, Declarations, Handle, Result, Visible};
use wgpu::util::{BufferInitDescriptor, DeviceExt};
use wgpu::{CommandEncoder, Features, Limits, RenderPass};

use super::world::{CELLS, Dot, Expected, INDEXED_SHAPES, KEYS, Sight, World};
use crate::pixels::Canvas;
use crate::support::{Driver, Gpu};

pub const VIEWS: usize = 4;

/// `state` is the key, the view's first pixel, and how many pixels it has.
const SHADER: &str = "
    struct Shaded { @builtin(position) at: vec4f, @location(0) @interpolate(flat, either) color: vec3f }
    @vertex fn place(@builtin(vertex_index) vertex: u32, @builtin(instance_index) instance: u32) -> Shaded {
        let it = drawn(instance);
        let color = vec3f(vec3u(it.shade, vertex / 3, state.x)) / 255;
        return Shaded(corner(vertex % 3, state.y + it.cell % state.z), color);
    }
    @fragment fn paint(shaded: Shaded) -> @location(0) vec4f { return vec4f(shaded.color, 1); }";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Path {
    Storage,
    Windows,
    Gpu,
}

impl Path {
    pub fn builder(self) -> ArenaBuilder {
        match self {
            Self::Storage => Arena::builder().cull_on_gpu(false),
            Self::Windows => Arena::builder().list_access(Access::Uniform).list_window(512),
            Self::Gpu => Arena::builder().cull_on_gpu(true),
        }
    }
}

/// A noop device on which the GPU could cull.
pub fn noop_with(required_limits: Limits) -> Gpu {
    let required_features = Features::INDIRECT_FIRST_INSTANCE;
    let descriptor =
        wgpu::DeviceDescriptor { required_features, required_limits, ..Default::default() };
    let (device, queue) = wgpu::Device::noop(&descriptor);
    Gpu { device, queue }
}

/// A view that has been pushed, with what it must show.
pub struct Pushed {
    pub visible: Visible<Dot>,
    pub expected: Expected,
    sight: Sight,
    quarter: usize,
    /// For each key.
    states: Vec<Handle<UVec4>>,
}

impl Pushed {
    /// To be drawn in a `quarter` of the canvas.
    pub fn new(arena: &mut Arena, world: &World, sight: Sight, quarter: usize) -> Result<Self> {
        let visible = arena.push_visible(&world.dots, &world.meshes, sight.view())?;
        let state = |key: u32| arena.push(&UVec4::new(key, quarter as u32 * CELLS, sight.cells, 0));
        let states = (0..KEYS).map(state).collect::<Result<_>>()?;
        Ok(Self { visible, expected: world.expected(&sight), sight, quarter, states })
    }
}

pub struct Stage {
    pub gpu: Gpu,
    canvas: Canvas,
    pipeline: wgpu::RenderPipeline,
    indices: wgpu::Buffer,
}

impl Stage {
    pub fn open(driver: Driver, path: Path) -> Self {
        let features =
            if path == Path::Gpu { Features::INDIRECT_FIRST_INSTANCE } else { Features::empty() };
        // The least under which the GPU culls.
        let limits = if path == Path::Gpu { Limits::downlevel_defaults() } else { driver.limits() };
        Self::on(driver.open_with_features(limits, features), path)
    }

    pub fn on(gpu: Gpu, path: Path) -> Self {
        let (arena, canvas) = (gpu.build(path.builder()), Canvas::new(&gpu.device, &gpu.queue));
        let lists = arena.list_layout::<Dot>().unwrap();
        let declared = Declarations::new().uniform::<UVec4>(0, 0, "state").list(&lists, 1, "drawn");
        let groups = [&arena.bind_group_layout::<UVec4>(), &lists.bind_group_layout()];
        let pipeline = canvas.pipeline_with(&(declared.wgsl().unwrap() + SHADER), &groups);
        let indices = gpu.device.create_buffer_init(&BufferInitDescriptor {
            label: None,
            contents: bytemuck::cast_slice(&Vec::from_iter(3 * INDEXED_SHAPES..6 * INDEXED_SHAPES)),
            usage: wgpu::BufferUsages::INDEX,
        });
        Self { gpu, canvas, pipeline, indices }
    }

    pub fn pass<'a>(&self, encoder: &'a mut CommandEncoder) -> RenderPass<'a> {
        let mut pass = self.canvas.pass(encoder);
        pass.set_pipeline(&self.pipeline);
        pass.set_index_buffer(self.indices.slice(..), wgpu::IndexFormat::Uint32);
        pass
    }

    /// Draws `views` in one pass, and checks the keys that each sets.
    pub fn draw(
        &self,
        encoder: &mut CommandEncoder,
        arena: &Arena,
        views: &[Pushed],
    ) -> Result<()> {
        let mut pass = self.pass(encoder);
        for Pushed { visible, sight, states, .. } in views {
            let mut keys = Vec::new();
            arena.draw_visible(&mut pass, 1, visible, sight.keys, |pass, key| {
                keys.push(key);
                arena.bind(pass, 0, states[key as usize])
            })?;
            assert!(keys.iter().all(|key| sight.keys.contains(key)), "{keys:?} of {sight:?}");
            assert!(keys.is_sorted_by(|a, b| a < b || sight.back_to_front && a != b), "{keys:?}");
        }
        Ok(())
    }

    pub fn submit_and_read(&self, encoder: CommandEncoder) -> Vec<[u8; 4]> {
        self.canvas.submit_and_read(encoder)
    }

    /// Submits, demands `views` and nothing else, and returns how many dots they show.
    #[track_caller]
    pub fn judge(&self, encoder: CommandEncoder, views: &[Pushed]) -> usize {
        let pixels = self.submit_and_read(encoder);
        for (quarter, pixels) in pixels.chunks(CELLS as usize).enumerate() {
            let view = views.iter().find(|view| view.quarter == quarter);
            for (cell, &found) in pixels.iter().enumerate() {
                let expected = view.map_or(Some([0; 4]), |view| view.expected[cell]);
                assert_eq!(
                    found,
                    expected.unwrap_or(found),
                    "cell {cell} of {:?}",
                    view.map(|it| it.sight)
                );
            }
        }
        pixels.iter().filter(|pixel| pixel[3] != 0).count()
    }

    /// Flushes, draws and judges.
    #[track_caller]
    pub fn show(&self, arena: &mut Arena, views: &[Pushed]) -> usize {
        let mut encoder = self.gpu.encoder();
        arena.flush_into(&mut encoder).unwrap();
        self.draw(&mut encoder, arena, views).unwrap();
        self.judge(encoder, views)
    }

    /// Whether wgpu reports an error during `work`.
    pub fn objects_to(&self, work: impl FnOnce()) -> bool {
        let scope = self.gpu.device.push_error_scope(wgpu::ErrorFilter::Validation);
        work();
        pollster::block_on(scope.pop()).is_some()
    }
}
