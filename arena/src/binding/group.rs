//! A bind group of values and other resources, which follows the arena's buffer.

use std::collections::BTreeMap;
use std::num::NonZeroU32;

use parking_lot::Mutex;
use wgpu::{BindGroup, BindGroupEntry, BindGroupLayout, BindingResource};

use super::{Groups, Runs, View};
use crate::Bindable;

/// A bind group that holds values of an arena beside textures, samplers and buffers, as a material
/// does. [`Arena::bind_group`](crate::Arena::bind_group) sets it, and builds it again when the arena has grown.
///
/// It always shows the same handles. For a different one at each draw, see
/// [`Arena::set_bind_group`](crate::Arena::set_bind_group).
///
/// ```
/// # use {glam::Vec4, uniform_arena::{Arena, Group, Shape}};
/// # let (device, queue) = wgpu::Device::noop(&Default::default());
/// # let mut arena = Arena::new(&device, &queue);
/// # let sampler = device.create_sampler(&Default::default());
/// # let stages = wgpu::ShaderStages::COMPUTE;
/// # let ty = wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Filtering);
/// # let sampler_entry = wgpu::BindGroupLayoutEntry { binding: 1, visibility: stages, ty, count: None };
/// let layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
///     label: None,
///     entries: &[Shape::of::<Vec4>().fixed_layout_entry(0, stages), sampler_entry],
/// });
/// let tint = arena.insert(&Vec4::ONE)?;
/// let material = Group::new(&layout).value(0, tint).sampler(1, &sampler);
///
/// # let mut encoder = device.create_command_encoder(&Default::default());
/// # let mut pass = encoder.begin_compute_pass(&Default::default());
/// arena.bind_group(&mut pass, 2, &material)?;
/// # Ok::<(), uniform_arena::Error>(())
/// ```
///
/// Naming a binding again replaces what it held. Dropping a group does not remove its values.
#[derive(Debug)]
pub struct Group {
    layout: BindGroupLayout,
    resources: BTreeMap<u32, Resource>,
    /// Behind a lock so that passes can be recorded from `&Group`, on any thread.
    built: Mutex<Option<(Buffers, BindGroup)>>,
}

/// Tells apart all the sets of buffers that a group can be built on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Buffers {
    pub arena: NonZeroU32,
    pub epoch: u64,
    /// See [`Groups::uses_earlier`].
    pub with_earlier: bool,
}

#[derive(Debug)]
enum Resource {
    Value(View, #[expect(dead_code)] Option<crate::owned::Owner>),
    Texture(wgpu::TextureView),
    Sampler(wgpu::Sampler),
    Buffer(wgpu::Buffer),
}

impl Group {
    /// A group with no entries yet. Give it one for each entry of `layout`.
    pub fn new(layout: &BindGroupLayout) -> Self {
        Self { layout: layout.clone(), resources: BTreeMap::new(), built: Mutex::default() }
    }

    /// Adds a value of the arena. Its entry in the layout is a
    /// [`Shape::fixed_layout_entry`](crate::Shape::fixed_layout_entry), with no dynamic offset.
    #[must_use]
    pub fn value(self, binding: u32, value: impl Bindable) -> Self {
        self.with(binding, Resource::Value(value.view(), value.share()))
    }

    /// Adds a texture.
    #[must_use]
    pub fn texture(self, binding: u32, view: &wgpu::TextureView) -> Self {
        self.with(binding, Resource::Texture(view.clone()))
    }

    /// Adds a sampler.
    #[must_use]
    pub fn sampler(self, binding: u32, sampler: &wgpu::Sampler) -> Self {
        self.with(binding, Resource::Sampler(sampler.clone()))
    }

    /// Adds the whole of a buffer of your own.
    #[must_use]
    pub fn buffer(self, binding: u32, buffer: &wgpu::Buffer) -> Self {
        self.with(binding, Resource::Buffer(buffer.clone()))
    }

    fn with(mut self, binding: u32, resource: Resource) -> Self {
        self.resources.insert(binding, resource);
        Self { built: Mutex::default(), ..self }
    }

    pub(crate) fn views(&self) -> impl Iterator<Item = &View> {
        self.resources.values().filter_map(|resource| match resource {
            Resource::Value(view, _) => Some(view),
            _ => None,
        })
    }

    /// wgpu's group for `buffers`, which `groups` holds. The caller has checked the values.
    pub(crate) fn on(&self, buffers: Buffers, groups: &Groups, device: &wgpu::Device) -> BindGroup {
        let mut built = self.built.lock();
        built.take_if(|(built_on, _)| *built_on != buffers);
        let runs = if buffers.with_earlier { Runs::ThisFrame } else { Runs::Later };
        built.get_or_insert_with(|| (buffers, self.build(groups, runs, device))).1.clone()
    }

    fn build(&self, groups: &Groups, runs: Runs, device: &wgpu::Device) -> BindGroup {
        let entries = self.resources.iter().map(|(&binding, resource)| {
            let resource = match resource {
                Resource::Value(view, _) => {
                    view.shape.resource(&groups.showing(view, runs).buffer, view.offset())
                }
                Resource::Texture(view) => BindingResource::TextureView(view),
                Resource::Sampler(sampler) => BindingResource::Sampler(sampler),
                Resource::Buffer(own) => own.as_entire_binding(),
            };
            BindGroupEntry { binding, resource }
        });
        device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some("uniform_arena::Group"),
            layout: &self.layout,
            entries: &entries.collect::<Vec<_>>(),
        })
    }
}
