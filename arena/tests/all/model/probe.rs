//! Finding out what a vertex shader reads: each row of 16 bytes becomes one pixel.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ops::Range;

use uniform_arena::{Arena, Shape};
use wgpu::{BindGroupLayout, Buffer, CommandEncoder, RenderPass, RenderPipeline, ShaderStages};

use crate::pixels::canvas::plain;
use crate::support::Gpu;

const SIDE: u32 = 128;
pub const PIXELS: u32 = SIDE * SIDE;

/// Needs `fn read_row(vertex: u32, instance: u32) -> Reading`.
const SHADER: &str = "
struct Reading { pixel: u32, row: vec4u }
struct Point { @builtin(position) at: vec4f, @location(0) @interpolate(flat, either) row: vec4u }

@vertex fn place(@builtin(vertex_index) vertex: u32, @builtin(instance_index) instance: u32) -> Point {
    let reading = read_row(vertex, instance);
    let at = (vec2f(vec2u(reading.pixel % SIDE, reading.pixel / SIDE)) + 0.5) * 2 / f32(SIDE);
    return Point(vec4f(at.x - 1, 1 - at.y, 0, 1), reading.row);
}

@fragment fn paint(point: Point) -> @location(0) vec4u { return point.row; }
";

/// What a pipeline reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    /// What `bind` sets.
    Bound(Shape),
    /// Binding 0 of a `Group` that also has one row at binding 1.
    Grouped(Shape),
}

/// A device, with a picture to draw into and the pipelines that it has needed so far.
pub struct Probe {
    pub gpu: Gpu,
    picture: wgpu::Texture,
    pipelines: RefCell<HashMap<Source, RenderPipeline>>,
    /// Those that read lists and pools, by their source.
    value_pipelines: RefCell<HashMap<String, RenderPipeline>>,
}

impl Probe {
    pub fn new(gpu: Gpu) -> Self {
        let format = wgpu::TextureFormat::Rgba32Uint;
        let picture = plain::texture(&gpu.device, format, [SIDE; 2], plain::TARGET);
        Self { gpu, picture, pipelines: RefCell::default(), value_pipelines: RefCell::default() }
    }

    /// The noop backend checks a draw, and runs no shader.
    pub fn runs_shaders(&self) -> bool {
        self.gpu.device.adapter_info().backend != wgpu::Backend::Noop
    }

    pub fn group_layout(&self, shape: Shape) -> BindGroupLayout {
        let entries = [(0, shape), (1, Shape::of::<u32>())]
            .map(|(binding, shape)| shape.fixed_layout_entry(binding, ShaderStages::VERTEX));
        let descriptor = wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries };
        self.gpu.device.create_bind_group_layout(&descriptor)
    }

    /// Records one pass, and a copy of the pixels that it drew.
    pub fn record(&self, encoder: &mut CommandEncoder, draw: impl FnOnce(&mut Pass<'_>)) -> Buffer {
        let view = self.picture.create_view(&Default::default());
        let wgpu = plain::pass(encoder, &view, Default::default());
        let mut pass = Pass { wgpu, probe: self, pixels: 0 };
        draw(&mut pass);
        let height = pass.pixels / SIDE + 1;
        drop(pass);

        let buffer = self.gpu.read_back(encoder, (height.min(SIDE) * SIDE * 16).into());
        plain::copy_rows(encoder, &self.picture, &buffer);
        buffer
    }

    fn pipeline(&self, arena: &Arena, source: Source) -> RenderPipeline {
        let create = || match source {
            Source::Bound(shape) => {
                self.compile(&read_rows(shape), &arena.bind_group_layout_for(shape).unwrap())
            }
            Source::Grouped(shape) => self.compile(&read_rows(shape), &self.group_layout(shape)),
        };
        self.pipelines.borrow_mut().entry(source).or_insert_with(create).clone()
    }

    fn compile(&self, read: &str, group: &BindGroupLayout) -> RenderPipeline {
        let (device, points) = (&self.gpu.device, wgpu::PrimitiveTopology::PointList);
        let wgsl = format!("const SIDE = {SIDE}u; {read} {SHADER}");
        plain::pipeline(
            device,
            &wgsl,
            &plain::layout(device, &[group]),
            self.picture.format(),
            points,
        )
    }
}

/// Each vertex is a pixel, and the instance is the pixel of the binding's first row.
fn read_rows(shape: Shape) -> String {
    let variable = match shape.layout_entry(0, ShaderStages::VERTEX).ty {
        wgpu::BindingType::Buffer {
            ty: wgpu::BufferBindingType::Uniform,
            min_binding_size: Some(size),
            ..
        } => format!("var<uniform> rows: array<vec4u, {}>", size.get() / 16),
        _ => "var<storage> rows: array<vec4u>".into(),
    };
    format!(
        "@group(0) @binding(0) {variable};
         fn read_row(vertex: u32, instance: u32) -> Reading {{
             return Reading(vertex, rows[vertex - instance]);
         }}"
    )
}

pub struct Pass<'a> {
    pub wgpu: RenderPass<'a>,
    probe: &'a Probe,
    pixels: u32,
}

impl Pass<'_> {
    /// Reads the first `len` bytes of what is bound, or as many as the picture has room for, and
    /// says where in the picture's bytes they will be.
    pub fn read(&mut self, arena: &Arena, source: Source, len: usize) -> Range<usize> {
        let first = self.pixels;
        self.pixels = PIXELS.min(first + len as u32 / 16);
        self.wgpu.set_pipeline(&self.probe.pipeline(arena, source));
        self.wgpu.draw(first..self.pixels, first..first + 1);
        first as usize * 16..self.pixels as usize * 16
    }

    /// How many more values of `rows` rows the picture has room for.
    pub fn room_for(&self, rows: u32) -> u32 {
        (PIXELS / rows).saturating_sub(self.pixels.div_ceil(rows))
    }

    /// Sets a pipeline whose `read_row` is in `read`, and takes room for `count` values of `rows` rows. Returns
    /// where that starts, in such values.
    pub fn begin_values(
        &mut self,
        read: String,
        group: &BindGroupLayout,
        rows: u32,
        count: u32,
    ) -> u32 {
        let mut pipelines = self.probe.value_pipelines.borrow_mut();
        let pipeline =
            pipelines.entry(read).or_insert_with_key(|read| self.probe.compile(read, group));
        self.wgpu.set_pipeline(pipeline);
        let first = self.pixels.div_ceil(rows).min(PIXELS / rows);
        self.pixels = self.pixels.max((first + count) * rows);
        first
    }
}
