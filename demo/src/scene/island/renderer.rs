//! Draws the island twice from the same values: as the sun sees it, then as the camera does.

use std::ops::Range;

use anyhow::{Result, ensure};
use glam::UVec2;
use uniform_arena::Declarations;
use wgpu::util::DeviceExt;
use wgpu::{CommandEncoder, RenderPass, RenderPipeline, TextureUsages};

use super::meshes::{self, Vertex};
use super::object::{Kind, Object};
use super::views::{CAMERA, SUN};
use crate::canvas;
use crate::gpu::{DEPTH_FORMAT, Gpu, Output, Pipeline};
use crate::scene::Renderer;
use crate::store::{Layouts, MATERIAL, MaterialLayout, Store, VIEW};
use crate::world::{Material, View};

const SHADOW_SIZE: UVec2 = UVec2::new(1536, 1024);

pub struct IslandRenderer {
    shadow: RenderPipeline,
    sky: RenderPipeline,
    lit: RenderPipeline,
    shadow_map: wgpu::TextureView,
    vertices: wgpu::Buffer,
    meshes: [Range<u32>; Kind::ALL.len()],
}

impl Renderer<Object> for IslandRenderer {
    fn new(gpu: &Gpu, store: &mut dyn Store<Object>, materials: &[Material]) -> Result<Self> {
        ensure!(
            gpu.tells_blocks_apart,
            "on this OpenGL driver, wgpu gives all of a shader's uniform blocks the same binding, so \
             the island would be garbage. That happens where GLSL 3.30 meets GL_ARB_compute_shader. \
             Use another backend, such as WGPU_BACKEND=vulkan"
        );
        let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING;
        let shadow_map = gpu.texture(SHADOW_SIZE, DEPTH_FORMAT, 1, usage);
        let material_layout = MaterialLayout::new(gpu, &shadow_map)?;
        for material in materials {
            store.add_material(&material_layout, material)?;
        }
        let material = &material_layout.description;

        let shared = Declarations::new().uniform::<View>(VIEW, 0, "view").group(material, MATERIAL);
        let source = store.wgsl(shared)? + include_str!("../../../../shaders/island.wgsl");
        let module = &gpu.shader("island", source);

        let mut vertices = Vec::new();
        let meshes = Kind::ALL.map(|kind| meshes::append(&mut vertices, kind));
        meshes.iter().for_each(|mesh| store.add_mesh(mesh.clone()));
        let vertex_layout = Some(wgpu::VertexBufferLayout {
            array_stride: size_of::<Vertex>() as u64,
            step_mode: wgpu::VertexStepMode::Vertex,
            attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3],
        });

        let Layouts { view, object } = &store.layouts();
        Ok(Self {
            shadow: gpu.pipeline(Pipeline {
                module,
                groups: &[Some(view), None, Some(object)],
                vertices: vertex_layout.clone(),
                vertex: "shadow_vertex",
                output: Output::ShadowMap,
            }),
            sky: gpu.pipeline(Pipeline {
                module,
                groups: &[],
                vertices: None,
                vertex: "sky_vertex",
                output: Output::Flat("sky_fragment"),
            }),
            lit: gpu.pipeline(Pipeline {
                module,
                groups: &[view, material.bind_group_layout(), object].map(Some),
                vertices: vertex_layout,
                vertex: "lit_vertex",
                output: Output::Solid("lit_fragment"),
            }),
            shadow_map,
            vertices: gpu.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
                label: None,
                contents: bytemuck::cast_slice(&vertices),
                usage: wgpu::BufferUsages::VERTEX,
            }),
            meshes,
        })
    }

    fn prepare(&self, encoder: &mut CommandEncoder, store: &dyn Store<Object>) -> Result<usize> {
        let pass = &mut canvas::begin_pass(encoder, &[], &self.shadow_map);
        pass.set_pipeline(&self.shadow);
        pass.set_vertex_buffer(0, self.vertices.slice(..));
        store.bind_view(pass, SUN)?;
        let casters = self.meshes.iter().enumerate().take(Kind::Spark as usize);
        casters.map(|(group, mesh)| store.draw(pass, SUN, group, mesh.clone())).sum()
    }

    fn draw(&self, pass: &mut RenderPass<'_>, store: &dyn Store<Object>) -> Result<usize> {
        pass.set_pipeline(&self.sky);
        pass.draw(0..3, 0..1);

        pass.set_pipeline(&self.lit);
        pass.set_vertex_buffer(0, self.vertices.slice(..));
        store.bind_view(pass, CAMERA)?;
        let mut draw_calls = 0;
        for (group, mesh) in self.meshes.iter().enumerate() {
            store.bind_material(pass, group)?;
            draw_calls += store.draw(pass, CAMERA, group, mesh.clone())?;
        }
        Ok(draw_calls)
    }
}
