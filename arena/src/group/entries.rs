//! A bind group of values and other resources, which follows the arena's buffer.

use std::collections::BTreeMap;

use wgpu::{BindGroupLayout, Buffer};

use super::layout::GroupLayout;
use crate::error::Error;
use crate::gpu::Lease;
use crate::uniform::{Uniform, with_slot};
use crate::value::{Bindable, Owner, ValueType, View};

/// A bind group that holds values of an arena beside textures, samplers and buffers, as a material
/// does. [`Arena::bind_group`](crate::Arena::bind_group) sets it, and builds it again when the
/// arena has grown.
///
/// It comes from a [`GroupLayout`], whose page has an example. Making one takes no arena and no
/// device, so it can be done on any thread: see [`pending`](Self::pending). Its entries are checked
/// against the layout when it is first bound.
///
/// Naming a binding again replaces what it held, and a clone shows the same values, so
/// `material.clone().texture(1, &other)` is a variant.
#[derive(Clone, Debug)]
pub struct Group {
    pub(super) layout: BindGroupLayout,
    description: Option<GroupLayout>,
    /// Apart from the rest, because every bind checks them.
    values: Vec<Value>,
    resources: BTreeMap<u32, Resource>,
    /// Replaced at every change, since what was built no longer serves.
    lease: Lease,
}

#[derive(Clone, Debug)]
pub(crate) struct Value {
    pub binding: u32,
    pub view: View,
    pub ty: ValueType,
    _owner: Option<Owner>,
}

#[derive(Clone, Debug)]
pub(super) enum Resource {
    Pending(Pending),
    Texture(wgpu::TextureView),
    Sampler(wgpu::Sampler),
    Buffer(Buffer),
}

/// A value that is packed, and in no arena yet.
#[derive(Clone, Debug)]
pub(crate) struct Pending {
    pub ty: ValueType,
    pub slot: Box<[u8]>,
}

impl GroupLayout {
    /// A group with no entries yet. Give it all but those that are
    /// [per draw](crate::GroupLayoutBuilder::per_draw).
    pub fn group(&self) -> Group {
        Group { description: Some(self.clone()), ..Group::new(self.bind_group_layout()) }
    }
}

impl Group {
    /// A group for a layout of your own, in which each value is a [`Shape::fixed_layout_entry`](crate::Shape::fixed_layout_entry).
    ///
    /// Prefer [`GroupLayout::group`]: here no value's type can be checked, and none can differ
    /// from draw to draw.
    pub fn new(layout: &BindGroupLayout) -> Self {
        Self {
            layout: layout.clone(),
            description: None,
            values: Vec::new(),
            resources: BTreeMap::new(),
            lease: Lease::new(),
        }
    }

    /// Adds a value of the arena. The group keeps an [`Owned`](crate::Owned) alive, whether it is
    /// given the owner or a reference to it, and also a value that another group had
    /// [pending](Self::pending). Any other value is yours to remove.
    #[must_use]
    pub fn value(mut self, binding: u32, value: impl Bindable) -> Self {
        let view = value.view();
        let owner = value.share().or_else(|| Owner::for_group(view.key));
        self.set_value(binding, view, value.value_type(), owner);
        self
    }

    /// Adds a value that is in no arena yet, as a loader thread would.
    /// [`Arena::insert_pending`](crate::Arena::insert_pending) inserts it, and from then on the
    /// group [owns](crate::Owned) it.
    ///
    /// ```
    /// # use {glam::Vec4, uniform_arena::{Arena, GroupLayout}};
    /// # let (device, queue) = wgpu::Device::noop(&Default::default());
    /// # let mut arena = Arena::new(&device, &queue);
    /// let layout = GroupLayout::builder("material").value::<Vec4>(0, "tint").build(&device)?;
    /// let loader = std::thread::spawn(move || layout.group().pending(0, &Vec4::ONE));
    ///
    /// let mut material = loader.join().unwrap();
    /// arena.insert_pending(&mut material)?;
    /// arena.set(material.handle(0)?, &Vec4::ZERO)?;
    ///
    /// drop(material);
    /// arena.begin_frame();
    /// assert!(arena.is_empty());
    /// # Ok::<(), uniform_arena::Error>(())
    /// ```
    #[must_use]
    pub fn pending<T: Uniform>(self, binding: u32, value: &T) -> Self {
        let slot = with_slot(value, |bytes| bytes.into());
        self.with(binding, Resource::Pending(Pending { ty: ValueType::of::<T>(), slot }))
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
    pub fn buffer(self, binding: u32, buffer: &Buffer) -> Self {
        self.with(binding, Resource::Buffer(buffer.clone()))
    }

    fn with(mut self, binding: u32, resource: Resource) -> Self {
        self.vacate(binding);
        self.resources.insert(binding, resource);
        self
    }

    pub(crate) fn set_value(
        &mut self,
        binding: u32,
        view: View,
        ty: ValueType,
        owner: Option<Owner>,
    ) {
        self.vacate(binding);
        self.values.reserve_exact(1);
        self.values.push(Value { binding, view, ty, _owner: owner });
    }

    fn vacate(&mut self, binding: u32) {
        self.values.retain(|value| value.binding != binding);
        self.resources.remove(&binding);
        self.lease = Lease::new();
    }

    #[inline]
    pub(crate) fn values(&self) -> &[Value] {
        &self.values
    }

    pub(super) fn resources(&self) -> &BTreeMap<u32, Resource> {
        &self.resources
    }

    pub(crate) fn pending_values(&self) -> impl Iterator<Item = (u32, &Pending)> {
        self.resources.iter().filter_map(|(&binding, resource)| match resource {
            Resource::Pending(pending) => Some((binding, pending)),
            _ => None,
        })
    }

    pub(super) fn description(&self) -> Option<&GroupLayout> {
        self.description.as_ref()
    }

    /// By rising binding.
    #[inline]
    pub(crate) fn per_draw(&self) -> &[(u32, ValueType)] {
        self.description.as_ref().map_or(&[], GroupLayout::per_draw)
    }

    #[inline]
    pub(super) fn lease(&self) -> &Lease {
        &self.lease
    }

    pub(super) fn refuse(&self, problem: String) -> Error {
        Error::bad_group(self.label(), problem)
    }

    pub(super) fn label(&self) -> &str {
        self.description.as_ref().map_or("uniform_arena::Group", GroupLayout::label)
    }
}
