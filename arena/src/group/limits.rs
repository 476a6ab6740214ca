//! WebGPU's rules for a bind group layout. A browser reports a breach too late for `build`.

use wgpu::{
    BindGroupLayoutEntry, BindingType, BufferBindingType, Features, Limits, ShaderStages,
    StorageTextureAccess, TextureFormat, TextureFormatFeatureFlags, TextureSampleType,
    TextureViewDimension,
};

/// Says why a device would refuse `entry`, if it would.
pub(super) fn check_entry(
    entry: &BindGroupLayoutEntry,
    limits: &Limits,
    features: Features,
) -> Result<(), String> {
    let is_written = match entry.ty {
        BindingType::Buffer { ty, .. } => ty == BufferBindingType::Storage { read_only: false },
        BindingType::StorageTexture { access, .. } => access != StorageTextureAccess::ReadOnly,
        _ => false,
    };
    let vertex_may_write = features.contains(Features::VERTEX_WRITABLE_STORAGE);
    Err(match entry.ty {
        _ if entry.binding >= limits.max_bindings_per_bind_group => format!(
            "is past `max_bindings_per_bind_group`, which is {}; choose a lower binding",
            limits.max_bindings_per_bind_group
        ),
        _ if is_written && entry.visibility.contains(ShaderStages::VERTEX) && !vertex_may_write => {
            "is written, which a vertex shader may not do; narrow its `visibility`".into()
        }
        BindingType::Texture { multisampled: true, sample_type, view_dimension }
            if view_dimension != TextureViewDimension::D2
                || sample_type == TextureSampleType::Float { filterable: true } =>
        {
            "is multisampled, so it must be 2D and not filterable".into()
        }
        BindingType::StorageTexture {
            view_dimension: TextureViewDimension::Cube | TextureViewDimension::CubeArray,
            ..
        } => "is a storage texture, which cannot be a cube; view it as a 2D array".into(),
        // Elsewhere an adapter may allow more, and wgpu answers in time.
        BindingType::StorageTexture { access, format, .. }
            if cfg!(target_family = "wasm") && !can_store(format, access, features) =>
        {
            format!("cannot have {access:?} access to {format:?}; choose another format or access")
        }
        _ => return Ok(()),
    })
}

fn can_store(format: TextureFormat, access: StorageTextureAccess, features: Features) -> bool {
    format.guaranteed_format_features(features).flags.contains(match access {
        StorageTextureAccess::WriteOnly => TextureFormatFeatureFlags::STORAGE_WRITE_ONLY,
        StorageTextureAccess::ReadOnly => TextureFormatFeatureFlags::STORAGE_READ_ONLY,
        StorageTextureAccess::ReadWrite => TextureFormatFeatureFlags::STORAGE_READ_WRITE,
        StorageTextureAccess::Atomic => TextureFormatFeatureFlags::STORAGE_ATOMIC,
    })
}

/// Says which limit `entries` exceed together, if any.
pub(super) fn check_counts(
    entries: &[BindGroupLayoutEntry],
    limits: &Limits,
) -> Result<(), String> {
    let check = |name: &str, limit: u32, count: usize| {
        let problem = || {
            format!(
                "it counts {count} against `{name}`, which is {limit}; \
                 leave some entries out, or request a higher limit"
            )
        };
        if count > limit as usize { Err(problem()) } else { Ok(()) }
    };
    let is_dynamic = |it: &&BindGroupLayoutEntry| {
        matches!(it.ty, BindingType::Buffer { has_dynamic_offset: true, .. })
    };
    let dynamic = limits.max_dynamic_uniform_buffers_per_pipeline_layout;
    let name = "max_dynamic_uniform_buffers_per_pipeline_layout";
    check(name, dynamic, entries.iter().filter(is_dynamic).count())?;
    for stage in [ShaderStages::VERTEX, ShaderStages::FRAGMENT, ShaderStages::COMPUTE] {
        let seen = entries.iter().filter(|entry| entry.visibility.contains(stage));
        let kinds = seen.map(|entry| limit_in_a_stage(entry.ty, limits));
        for kind @ (name, limit) in kinds.clone() {
            check(name, limit, kinds.clone().filter(|other| *other == kind).count())?;
        }
    }
    Ok(())
}

fn limit_in_a_stage(ty: BindingType, limits: &Limits) -> (&'static str, u32) {
    macro_rules! limit {
        ($name:ident) => {
            (stringify!($name), limits.$name)
        };
    }
    match ty {
        BindingType::Buffer { ty: BufferBindingType::Uniform, .. } => {
            limit!(max_uniform_buffers_per_shader_stage)
        }
        BindingType::Buffer { .. } => limit!(max_storage_buffers_per_shader_stage),
        BindingType::Sampler(_) => limit!(max_samplers_per_shader_stage),
        BindingType::StorageTexture { .. } => limit!(max_storage_textures_per_shader_stage),
        _ => limit!(max_sampled_textures_per_shader_stage),
    }
}
