//! The three kinds of render pipeline that the demo needs.

use super::{DEPTH_FORMAT, Gpu};

/// What sets one of the demo's pipelines apart from another.
pub struct Pipeline<'a> {
    pub module: &'a wgpu::ShaderModule,
    pub groups: &'a [Option<&'a wgpu::BindGroupLayout>],
    pub vertices: Option<wgpu::VertexBufferLayout<'a>>,
    pub vertex: &'a str,
    pub output: Output<'a>,
}

/// What a pipeline draws, and with which fragment shader.
pub enum Output<'a> {
    ShadowMap,
    Solid(&'a str),
    /// Blended over what is there, whatever its depth.
    Flat(&'a str),
}

impl Gpu {
    pub fn shader(&self, label: &str, wgsl: String) -> wgpu::ShaderModule {
        let source = wgpu::ShaderSource::Wgsl(wgsl.into());
        self.device
            .create_shader_module(wgpu::ShaderModuleDescriptor { label: Some(label), source })
    }

    pub fn pipeline(&self, pipeline: Pipeline<'_>) -> wgpu::RenderPipeline {
        let Pipeline { module, groups, vertices, vertex, output } = pipeline;
        let (fragment, solid) = match output {
            Output::ShadowMap => (None, true),
            Output::Solid(fragment) => (Some(fragment), true),
            Output::Flat(fragment) => (Some(fragment), false),
        };
        let targets = [Some(wgpu::ColorTargetState {
            format: self.format,
            blend: (!solid).then_some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING),
            write_mask: wgpu::ColorWrites::ALL,
        })];
        let layout = self.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: groups,
            ..Default::default()
        });
        self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(vertex),
            layout: Some(&layout),
            vertex: wgpu::VertexState {
                module,
                entry_point: Some(vertex),
                compilation_options: Default::default(),
                buffers: &Vec::from_iter(vertices.map(Some)),
            },
            primitive: wgpu::PrimitiveState {
                cull_mode: solid.then_some(wgpu::Face::Back),
                ..Default::default()
            },
            depth_stencil: Some(wgpu::DepthStencilState {
                format: DEPTH_FORMAT,
                depth_write_enabled: Some(solid),
                depth_compare: Some(if solid {
                    wgpu::CompareFunction::Less
                } else {
                    wgpu::CompareFunction::Always
                }),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: wgpu::MultisampleState {
                count: fragment.map_or(1, |_| self.samples),
                ..Default::default()
            },
            fragment: fragment.map(|entry_point| wgpu::FragmentState {
                module,
                entry_point: Some(entry_point),
                compilation_options: Default::default(),
                targets: &targets,
            }),
            multiview_mask: None,
            cache: None,
        })
    }
}
