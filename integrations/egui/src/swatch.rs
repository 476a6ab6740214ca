//! A widget that draws with its own shader and its own uniform. This is the file to copy.

use std::sync::OnceLock;

use egui_wgpu::{Callback, CallbackResources, CallbackTrait, Renderer, ScreenDescriptor};
use glam::Vec3;
use uniform_arena::{Arena, Declarations, Handle, Uniform};

/// A square, split into two colours.
#[derive(Uniform)]
pub struct Swatch {
    pub left: Vec3,
    /// Where the colours meet, from 0 to 1.
    pub split: f32,
    pub right: Vec3,
}

const SHADER: &str = "
struct Corner { @builtin(position) position: vec4f, @location(0) across: f32 }

// egui sets the viewport to the widget, and this triangle covers it.
@vertex fn cover(@builtin(vertex_index) vertex: u32) -> Corner {
    let corner = 2 * vec2f(vec2u(vertex & 1, vertex >> 1));
    return Corner(vec4f(corner * 2 - 1, 0, 1), corner.x);
}

@fragment fn paint(corner: Corner) -> @location(0) vec4f {
    return vec4f(select(swatch.right, swatch.left, corner.across < swatch.split), 1);
}";

impl Swatch {
    pub const SIDE: f32 = 16.0;
}

impl egui::Widget for Swatch {
    fn ui(self, ui: &mut egui::Ui) -> egui::Response {
        let (rect, response) =
            ui.allocate_exact_size(egui::Vec2::splat(Self::SIDE), egui::Sense::hover());
        let draw = Draw { swatch: self, handle: OnceLock::new() };
        ui.painter().add(Callback::new_paint_callback(rect, draw));
        response
    }
}

/// What all swatches share. It lives in egui's `callback_resources`.
pub struct Swatches {
    pub arena: Arena,
    pipeline: wgpu::RenderPipeline,
}

impl Swatches {
    pub fn install(
        renderer: &mut Renderer,
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        format: wgpu::TextureFormat,
    ) -> uniform_arena::Result<()> {
        // Room for four swatches, so that the example has to grow it.
        let arena = Arena::builder().capacity(1024).build(device, queue)?;
        let wgsl = Declarations::new().uniform::<Swatch>(0, 0, "swatch").wgsl()? + SHADER;
        let pipeline = pipeline(device, &wgsl, &arena.bind_group_layout::<Swatch>(), format);
        renderer.callback_resources.insert(Self { arena, pipeline });
        Ok(())
    }

    pub fn of(resources: &mut CallbackResources) -> &mut Self {
        resources.get_mut().expect("Swatches::install was called")
    }
}

/// One swatch in one frame.
struct Draw {
    swatch: Swatch,
    /// Carries the handle from `prepare` to `paint`, which both take `&self`.
    handle: OnceLock<Handle<Swatch>>,
}

impl CallbackTrait for Draw {
    fn prepare(
        &self,
        _: &wgpu::Device,
        _: &wgpu::Queue,
        _: &ScreenDescriptor,
        _: &mut wgpu::CommandEncoder,
        resources: &mut CallbackResources,
    ) -> Vec<wgpu::CommandBuffer> {
        // A pushed value lasts one frame, so a widget that goes away leaves nothing to remove.
        let arena = &mut Swatches::of(resources).arena;
        self.handle.get_or_init(|| arena.push(&self.swatch).expect("the arena has room"));
        Vec::new()
    }

    fn finish_prepare(
        &self,
        _: &wgpu::Device,
        _: &wgpu::Queue,
        encoder: &mut wgpu::CommandEncoder,
        resources: &mut CallbackResources,
    ) -> Vec<wgpu::CommandBuffer> {
        // Every `prepare` has run: the first swatch uploads them all, and the rest find it clean.
        Swatches::of(resources).arena.flush_into(encoder).expect("nothing is bound yet");
        Vec::new()
    }

    fn paint(
        &self,
        _: egui::PaintCallbackInfo,
        pass: &mut wgpu::RenderPass<'static>,
        resources: &CallbackResources,
    ) {
        let Swatches { arena, pipeline } = resources.get().expect("Swatches::install was called");
        let handle = *self.handle.get().expect("egui calls prepare first");
        pass.set_pipeline(pipeline);
        arena.bind(pass, 0, handle).expect("the handle is from this frame");
        pass.draw(0..3, 0..1);
    }
}

fn pipeline(
    device: &wgpu::Device,
    wgsl: &str,
    group: &wgpu::BindGroupLayout,
    format: wgpu::TextureFormat,
) -> wgpu::RenderPipeline {
    let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor {
        label: Some("swatch"),
        source: wgpu::ShaderSource::Wgsl(wgsl.into()),
    });
    let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
        bind_group_layouts: &[Some(group)],
        ..Default::default()
    });
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some("swatch"),
        layout: Some(&layout),
        vertex: wgpu::VertexState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            buffers: &[],
        },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets: &[Some(format.into())],
        }),
        primitive: Default::default(),
        depth_stencil: None,
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    })
}
