//! The one description of a bind group.

use std::sync::Arc;

use wgpu::{BindGroupLayout, BindGroupLayoutEntry, BindingType, Device, ShaderStages};

use super::limits;
use crate::error::{Error, Result};
use crate::gpu::attempt;
use crate::uniform::Uniform;
use crate::value::{Shape, ValueType};

/// Says once what a bind group holds. From it come the layout for your pipeline, the shader's
/// [declarations](crate::Declarations::group), and [`Group`](crate::Group)s that are checked against both.
///
/// It needs no arena, and is cheap to clone.
///
/// ```
/// # use {glam::{Mat4, Vec4}, uniform_arena::{Arena, Declarations, GroupLayout}};
/// # let (device, queue) = wgpu::Device::noop(&Default::default());
/// # let mut arena = Arena::new(&device, &queue);
/// # let sampler = device.create_sampler(&Default::default());
/// # let albedo = device.create_texture(&wgpu::TextureDescriptor {
/// #     label: None, size: Default::default(), mip_level_count: 1, sample_count: 1,
/// #     dimension: wgpu::TextureDimension::D2, format: wgpu::TextureFormat::Rgba8Unorm,
/// #     usage: wgpu::TextureUsages::TEXTURE_BINDING, view_formats: &[],
/// #     #[cfg(not(feature = "wgpu-30"))] texture_binding_view_dimension: None,
/// # }).create_view(&Default::default());
/// let layout = GroupLayout::builder("material")
///     .value::<Vec4>(0, "tint")
///     .texture(1, "albedo")
///     .sampler(2, "bilinear")
///     .per_draw::<Mat4>(3, "model")
///     .build(&device)?;
/// let for_pipeline = layout.bind_group_layout();
/// let wgsl = Declarations::new().group(&layout, 1).wgsl()?;
/// assert!(wgsl.contains("@group(1) @binding(1) var albedo: texture_2d<f32>;"));
///
/// let tint = arena.insert_owned(&Vec4::ONE)?;
/// let brick = layout.group().value(0, tint).texture(1, &albedo).sampler(2, &sampler);
///
/// # let mut encoder = device.create_command_encoder(&Default::default());
/// # let mut pass = encoder.begin_compute_pass(&Default::default());
/// let model = arena.push(&Mat4::IDENTITY)?;
/// arena.bind_group_with(&mut pass, 1, &brick, [(3, &model)])?;
/// # Ok::<(), uniform_arena::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct GroupLayout(Arc<Description>);

#[derive(Debug)]
struct Description {
    label: String,
    layout: BindGroupLayout,
    entries: Vec<LayoutEntry>,
    /// Those of `entries` that are given at each draw, by rising binding, as wgpu takes offsets.
    per_draw: Vec<(u32, ValueType)>,
}

#[derive(Clone, Debug)]
pub(crate) struct LayoutEntry {
    pub name: String,
    pub raw: BindGroupLayoutEntry,
    /// The type and size of a value of the arena. Any other resource has none.
    pub value: Option<(ValueType, Shape)>,
}

impl LayoutEntry {
    pub fn is_per_draw(&self) -> bool {
        matches!(self.raw.ty, BindingType::Buffer { has_dynamic_offset: true, .. })
    }
}

impl GroupLayout {
    /// Starts a description. `label` names it in captures and in errors.
    pub fn builder(label: impl Into<String>) -> GroupLayoutBuilder {
        let visibility = ShaderStages::VERTEX_FRAGMENT | ShaderStages::COMPUTE;
        GroupLayoutBuilder { label: label.into(), visibility, entries: Vec::new() }
    }

    /// The layout for your pipeline.
    pub fn bind_group_layout(&self) -> &BindGroupLayout {
        &self.0.layout
    }

    pub(crate) fn label(&self) -> &str {
        &self.0.label
    }

    /// By rising binding.
    pub(crate) fn entries(&self) -> &[LayoutEntry] {
        &self.0.entries
    }

    #[inline]
    pub(crate) fn per_draw(&self) -> &[(u32, ValueType)] {
        &self.0.per_draw
    }
}

/// The entries of a new [`GroupLayout`], each with its binding number and its name in the shader.
#[derive(Clone, Debug)]
#[must_use]
pub struct GroupLayoutBuilder {
    label: String,
    visibility: ShaderStages,
    entries: Vec<LayoutEntry>,
}

impl GroupLayoutBuilder {
    /// Adds a `T` that each [`Group`](crate::Group) is given once, such as a material's parameters.
    pub fn value<T: Uniform>(self, binding: u32, name: &str) -> Self {
        self.fixed(binding, name, ValueType::of::<T>(), Shape::of::<T>())
    }

    /// Adds a `T` that is given at each draw, to
    /// [`Arena::bind_group_with`](crate::Arena::bind_group_with).
    ///
    /// By default a pipeline may have 8 of these, counting one for each group that
    /// [`Arena::bind`](crate::Arena::bind) sets, and two for each list without storage.
    pub fn per_draw<T: Uniform>(self, binding: u32, name: &str) -> Self {
        let raw = Shape::of::<T>().layout_entry(binding, self.visibility);
        self.with(name, raw, Some((ValueType::of::<T>(), Shape::of::<T>())))
    }

    /// Adds a `texture_2d<f32>` that can be filtered.
    pub fn texture(self, binding: u32, name: &str) -> Self {
        let sample_type = wgpu::TextureSampleType::Float { filterable: true };
        let view_dimension = wgpu::TextureViewDimension::D2;
        let ty = BindingType::Texture { sample_type, view_dimension, multisampled: false };
        self.resource(binding, name, ty)
    }

    /// Adds a sampler that may filter.
    pub fn sampler(self, binding: u32, name: &str) -> Self {
        self.resource(binding, name, BindingType::Sampler(wgpu::SamplerBindingType::Filtering))
    }

    /// Adds any other texture or sampler, such as a shadow map, or a buffer of your own.
    ///
    /// Only you know what such a buffer holds, so [`Declarations`](crate::Declarations) leaves it
    /// for your shader to declare.
    pub fn resource(self, binding: u32, name: &str, ty: BindingType) -> Self {
        let raw = BindGroupLayoutEntry { binding, visibility: self.visibility, ty, count: None };
        self.with(name, raw, None)
    }

    /// The stages that see the entries added after this call. The default is vertex, fragment and
    /// compute. Most devices let no vertex shader write, so narrow it for storage that is written.
    pub fn visibility(self, visibility: ShaderStages) -> Self {
        Self { visibility, ..self }
    }

    /// Creates the layout.
    ///
    /// # Errors
    ///
    /// [`Error::TooLarge`] for a value that does not fit a binding. [`Error::BadGroup`] for two
    /// entries at one binding, for a resource that no [`Group`](crate::Group) can hold, and for whatever else
    /// wgpu refuses.
    pub fn build(mut self, device: &Device) -> Result<GroupLayout> {
        self.entries.sort_by_key(|entry| entry.raw.binding);
        self.check(&device.limits(), device.features())?;
        let Self { label, entries, .. } = self;
        let raw: Vec<_> = entries.iter().map(|entry| entry.raw).collect();
        let descriptor = wgpu::BindGroupLayoutDescriptor { label: Some(&label), entries: &raw };
        let backend = device.adapter_info().backend;
        let layout = attempt(device, backend, || device.create_bind_group_layout(&descriptor))
            .map_err(|error| {
                Error::bad_group(&label, format!("wgpu refuses its layout: {error}"))
            })?;
        let per_draw = (entries.iter().filter(|entry| entry.is_per_draw()))
            .filter_map(|entry| Some((entry.raw.binding, entry.value.clone()?.0)))
            .collect();
        Ok(GroupLayout(Arc::new(Description { label, layout, entries, per_draw })))
    }

    pub(crate) fn fixed(self, binding: u32, name: &str, ty: ValueType, shape: Shape) -> Self {
        let raw = shape.fixed_layout_entry(binding, self.visibility);
        self.with(name, raw, Some((ty, shape)))
    }

    fn with(
        mut self,
        name: &str,
        raw: BindGroupLayoutEntry,
        value: Option<(ValueType, Shape)>,
    ) -> Self {
        self.entries.push(LayoutEntry { name: name.into(), raw, value });
        self
    }

    fn check(&self, limits: &wgpu::Limits, features: wgpu::Features) -> Result<()> {
        let refuse = |problem| Err(Error::bad_group(&self.label, problem));
        for (first, second) in self.entries.iter().zip(self.entries.iter().skip(1)) {
            if first.raw.binding == second.raw.binding {
                return refuse(format!(
                    "`{}` and `{}` are both at binding {}; give each its own",
                    first.name, second.name, first.raw.binding
                ));
            }
        }
        let limit = limits.max_uniform_buffer_binding_size;
        for LayoutEntry { name, raw, value } in &self.entries {
            match (value, raw.ty) {
                (Some((ty, shape)), _) if shape.size > limit => {
                    return Err(Error::TooLarge {
                        what: ty.static_name(),
                        size: shape.size,
                        limit,
                        cure: "raise the limit, or split the value",
                    });
                }
                (None, BindingType::Buffer { has_dynamic_offset: true, .. }) => {
                    return refuse(format!(
                        "`{name}` is a buffer of your own with a dynamic offset; \
                         keep the value in the arena, and use `per_draw`"
                    ));
                }
                (
                    None,
                    BindingType::AccelerationStructure { .. } | BindingType::ExternalTexture,
                ) => {
                    return refuse(format!(
                        "`{name}` is not a texture view, a sampler or a buffer; \
                         put it in a bind group of your own"
                    ));
                }
                _ => limits::check_entry(raw, limits, features)
                    .or_else(|problem| refuse(format!("`{name}` {problem}")))?,
            }
        }
        let raw: Vec<_> = self.entries.iter().map(|entry| entry.raw).collect();
        limits::check_counts(&raw, limits).or_else(refuse)
    }
}
