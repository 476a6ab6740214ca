//! How each language declares textures and samplers.

use wgpu::{
    BindingType, SamplerBindingType, StorageTextureAccess, TextureSampleType, TextureViewDimension,
};

use super::items::Binding;
use super::syntax::Language;

/// The declaration of a texture or a sampler, or else the reason that there is none.
pub(super) fn declare(
    language: Language,
    Binding { group, index, name }: &Binding,
    ty: BindingType,
) -> Result<String, &'static str> {
    match language {
        Language::Wgsl if is_wgsl_type(name) => {
            Err("the name is that of a type, and would hide it; choose another")
        }
        Language::Wgsl => {
            Ok(format!("@group({group}) @binding({index}) var {name}: {};\n", wgsl_type(ty)?))
        }
        Language::Glsl450 => Ok(format!(
            "layout(set = {group}, binding = {index}) uniform {} {name};\n",
            glsl_type(ty)?
        )),
        Language::GlslEs300 => Err("the language has no textures apart from samplers; \
            declare the values with `uniform`, and each `sampler2D` yourself"),
    }
}

fn is_wgsl_type(name: &str) -> bool {
    let shapes = ["1d", "2d", "2d_array", "3d", "cube", "cube_array", "multisampled_2d"];
    let is_kind = |rest: &str| {
        shapes.contains(&rest.trim_start_matches("depth_").trim_start_matches("storage_"))
    };
    matches!(name, "sampler" | "sampler_comparison")
        || name.strip_prefix("texture_").is_some_and(is_kind)
}

const UNKNOWN: &str = "only WGSL's textures and samplers, and GLSL's sampled ones, can be written; \
    declare the values with `uniform`, and the rest yourself";

fn wgsl_type(ty: BindingType) -> Result<String, &'static str> {
    Ok(match ty {
        BindingType::Sampler(SamplerBindingType::Comparison) => "sampler_comparison".into(),
        BindingType::Sampler(_) => "sampler".into(),
        BindingType::Texture { sample_type, view_dimension, multisampled } => {
            let shape = if multisampled { "multisampled_" } else { "" };
            let shape = format!("{shape}{}", dimension(view_dimension).0);
            match sample_type {
                TextureSampleType::Depth => format!("texture_depth_{shape}"),
                TextureSampleType::Float { .. } => format!("texture_{shape}<f32>"),
                TextureSampleType::Sint => format!("texture_{shape}<i32>"),
                TextureSampleType::Uint => format!("texture_{shape}<u32>"),
            }
        }
        BindingType::StorageTexture { access, format, view_dimension } => {
            let access = match access {
                StorageTextureAccess::WriteOnly => "write",
                StorageTextureAccess::ReadOnly => "read",
                StorageTextureAccess::ReadWrite => "read_write",
                StorageTextureAccess::Atomic => "atomic",
            };
            // WGSL's texel formats are wgpu's names in lower case.
            let format = format!("{format:?}").to_lowercase();
            format!("texture_storage_{}<{format}, {access}>", dimension(view_dimension).0)
        }
        _ => return Err(UNKNOWN),
    })
}

fn glsl_type(ty: BindingType) -> Result<String, &'static str> {
    Ok(match ty {
        BindingType::Sampler(SamplerBindingType::Comparison) => "samplerShadow".into(),
        BindingType::Sampler(_) => "sampler".into(),
        BindingType::Texture { sample_type, view_dimension, multisampled } => {
            let number = match sample_type {
                TextureSampleType::Float { .. } | TextureSampleType::Depth => "",
                TextureSampleType::Sint => "i",
                TextureSampleType::Uint => "u",
            };
            let shape = dimension(view_dimension).1;
            let shape = if multisampled { shape.replace("2D", "2DMS") } else { shape.into() };
            format!("{number}texture{shape}")
        }
        _ => return Err(UNKNOWN),
    })
}

/// In WGSL and in GLSL.
fn dimension(dimension: TextureViewDimension) -> (&'static str, &'static str) {
    match dimension {
        TextureViewDimension::D1 => ("1d", "1D"),
        TextureViewDimension::D2 => ("2d", "2D"),
        TextureViewDimension::D2Array => ("2d_array", "2DArray"),
        TextureViewDimension::Cube => ("cube", "Cube"),
        TextureViewDimension::CubeArray => ("cube_array", "CubeArray"),
        TextureViewDimension::D3 => ("3d", "3D"),
    }
}
