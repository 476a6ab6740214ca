//! A material's bind group, described once for the pipeline, the shader and every group.

use anyhow::Result;
use uniform_arena::GroupLayout;
use wgpu::{BindingType, Sampler, TextureView};

use crate::gpu::Gpu;
use crate::world::Material;

/// The description, and the entries that are the same for every material.
pub struct MaterialLayout {
    pub description: GroupLayout,
    pub shadow_map: TextureView,
    pub shadow_sampler: Sampler,
}

impl MaterialLayout {
    pub fn new(gpu: &Gpu, shadow_map: &TextureView) -> Result<Self> {
        let depth_texture = BindingType::Texture {
            sample_type: wgpu::TextureSampleType::Depth,
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled: false,
        };
        let comparison = BindingType::Sampler(wgpu::SamplerBindingType::Comparison);
        let description = GroupLayout::builder("material")
            .value::<Material>(0, "material")
            .resource(1, "shadow_map", depth_texture)
            .resource(2, "shadow_sampler", comparison)
            .build(&gpu.device)?;
        let shadow_sampler =
            gpu.sampler(wgpu::FilterMode::Linear, Some(wgpu::CompareFunction::LessEqual));
        Ok(Self { description, shadow_map: shadow_map.clone(), shadow_sampler })
    }
}
