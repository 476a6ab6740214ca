//! Layouts and groups that the device refuses. A browser says so only later, if it is asked.

use anyhow::{Result, bail, ensure};
use glam::Vec4;
use uniform_arena::{Arena, Error, Group, GroupLayout, GroupLayoutBuilder};
use wgpu::StorageTextureAccess::{ReadWrite, WriteOnly};
use wgpu::TextureFormat::{Rgba8Uint, Rgba8Unorm, Rgba8UnormSrgb};
use wgpu::TextureViewDimension::{Cube, D2, D2Array};
use wgpu::{BindingType, ShaderStages, TextureSampleType, TextureUsages};

use crate::canvas::{self, Canvas};

pub fn refused_layouts(limits: &wgpu::Limits) -> Vec<(&'static str, GroupLayoutBuilder)> {
    let empty = || GroupLayout::builder("refused");
    let too_many = |limit: u32, add: fn(GroupLayoutBuilder, u32, &str) -> GroupLayoutBuilder| {
        (0..=limit)
            .fold(empty(), |layout, binding| add(layout, binding, &format!("entry{binding}")))
    };
    let multisampled = |filterable, view_dimension| {
        let sample_type = TextureSampleType::Float { filterable };
        empty().resource(
            0,
            "image",
            BindingType::Texture { sample_type, view_dimension, multisampled: true },
        )
    };
    let image = |access, format, view_dimension| {
        let ty = BindingType::StorageTexture { access, format, view_dimension };
        empty().visibility(ShaderStages::COMPUTE).resource(0, "image", ty)
    };
    let ty = wgpu::BufferBindingType::Storage { read_only: false };
    let written = BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
    vec![
        (
            "a binding number over the limit",
            empty().sampler(limits.max_bindings_per_bind_group, "far"),
        ),
        (
            "too many values",
            too_many(
                limits.max_uniform_buffers_per_shader_stage,
                GroupLayoutBuilder::value::<Vec4>,
            ),
        ),
        (
            "too many values per draw",
            too_many(
                limits.max_dynamic_uniform_buffers_per_pipeline_layout,
                GroupLayoutBuilder::per_draw::<Vec4>,
            ),
        ),
        (
            "too many textures",
            too_many(limits.max_sampled_textures_per_shader_stage, GroupLayoutBuilder::texture),
        ),
        (
            "too many samplers",
            too_many(limits.max_samplers_per_shader_stage, GroupLayoutBuilder::sampler),
        ),
        ("storage that a vertex shader writes", empty().resource(0, "written", written)),
        ("a multisampled texture that is filtered", multisampled(true, D2)),
        ("a multisampled array", multisampled(false, D2Array)),
        ("a storage cube", image(WriteOnly, Rgba8Unorm, Cube)),
        ("a storage texture in sRGB", image(WriteOnly, Rgba8UnormSrgb, D2)),
        ("a storage texture of bytes that is read and written", image(ReadWrite, Rgba8Unorm, D2)),
    ]
}

pub async fn judge_layout(canvas: &Canvas, builder: GroupLayoutBuilder) -> Result<Option<String>> {
    let scope = canvas.device.push_error_scope(wgpu::ErrorFilter::Validation);
    match (builder.build(&canvas.device).map(drop), scope.pop().await) {
        (Err(error @ Error::BadGroup { .. }), None) => Ok(Some(error.to_string())),
        (built, raised) => bail!("`build` gave {built:?}, and wgpu raised {raised:?}"),
    }
}

pub fn refused_groups(device: &wgpu::Device) -> Result<Vec<(&'static str, Group)>> {
    let textured = GroupLayout::builder("refused").texture(0, "albedo").build(device)?;
    let with_texture =
        |format, usage| textured.group().texture(0, &canvas::texture(device, format, usage));
    let sampled = GroupLayout::builder("refused").sampler(0, "bilinear").build(device)?;
    let compare = Some(wgpu::CompareFunction::Less);
    let comparing =
        device.create_sampler(&wgpu::SamplerDescriptor { compare, ..Default::default() });
    Ok(vec![
        (
            "a texture that cannot be bound",
            with_texture(Rgba8Unorm, TextureUsages::RENDER_ATTACHMENT),
        ),
        (
            "a texture of integers for one of floats",
            with_texture(Rgba8Uint, TextureUsages::TEXTURE_BINDING),
        ),
        ("a comparing sampler for a filtering one", sampled.group().sampler(0, &comparing)),
    ])
}

/// The first bind may come too soon to know. Every bind after the device's answer must refuse.
pub async fn judge_group(canvas: &Canvas, group: Group) -> Result<Option<String>> {
    let mut arena = Arena::new(&canvas.device, &canvas.queue);
    let mut results = Vec::new();
    for _ in 0..3 {
        arena.begin_frame();
        let scope = canvas.device.push_error_scope(wgpu::ErrorFilter::Validation);
        results.push(arena.bind_group(&mut canvas.pass(&mut canvas.encoder(), 0), 0, &group));
        scope.pop().await;
        canvas.take_pixels().await?;
    }
    let refused = results[1..].iter().all(|result| matches!(result, Err(Error::BadGroup { .. })));
    ensure!(refused, "three frames' binds gave {results:?}");
    Ok(results[1].as_ref().err().map(Error::to_string))
}
