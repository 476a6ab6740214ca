//! Declaring the bind groups that an arena sets.

use std::any::type_name;

use super::declarations::Declarations;
use super::items::{Array, Binding, Holds, Item};
use crate::draw::ListLayout;
use crate::group::GroupLayout;
use crate::uniform::Uniform;
use crate::value::{Access, BatchLayout, ValueType};

impl Declarations {
    /// Declares the values of a [`GroupLayout`] with their structs, and its textures and samplers.
    ///
    /// Records and buffers of your own are left for the rest of your shader to declare.
    pub fn group(self, layout: &GroupLayout, group: u32) -> Self {
        layout.entries().iter().fold(self, |declarations, entry| {
            let binding = Binding { group, index: entry.raw.binding, name: entry.name.clone() };
            declarations.with(match (&entry.value, entry.raw.ty) {
                (Some((ValueType::Rust { layout, .. }, _)), _) => {
                    Item::Uniform { binding, value: layout() }
                }
                (_, wgpu::BindingType::Buffer { .. }) => Item::Taken(binding),
                (_, ty) => Item::Resource { binding, ty },
            })
        })
    }

    /// Declares the structs of `T`, the binding for a batch of them, and
    /// `fn name(instance: u32) -> T`, which reads an element under either [`Access`].
    ///
    /// The binding's variable is called `name_batch`.
    ///
    /// ```
    /// # use uniform_arena::{Access, Arena, Declarations};
    /// # let (device, queue) = wgpu::Device::noop(&Default::default());
    /// # let arena = Arena::new(&device, &queue);
    /// let layout = arena.batch_layout::<glam::Mat4>(16 * 1024)?;
    /// let shader = Declarations::new().batch(&layout, Access::Uniform, 1, 0, "model").wgsl()?
    ///     + "@vertex
    ///        fn place(@location(0) at: vec4f, @builtin(instance_index) instance: u32)
    ///            -> @builtin(position) vec4f { return model(instance) * at; }";
    /// assert!(shader.contains("var<uniform> model_batch: array<mat4x4f, 256>;"));
    /// # let source = wgpu::ShaderSource::Wgsl(shader.into());
    /// # let _ = device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
    /// # Ok::<(), uniform_arena::Error>(())
    /// ```
    pub fn batch<T: Uniform>(
        self,
        layout: &BatchLayout<T>,
        access: Access,
        group: u32,
        binding: u32,
        name: &str,
    ) -> Self {
        let binding = Binding { group, index: binding, name: name.into() };
        self.with_array(binding, Holds::Batch, layout, access)
    }

    /// Declares the structs of `T`, the whole of the group that
    /// [`draw_list`](crate::Arena::draw_list) sets, and `fn name(instance: u32) -> T`, which takes
    /// the `instance_index`. See [`Arena::list_layout`](crate::Arena::list_layout).
    ///
    /// | Also | Gives |
    /// | --- | --- |
    /// | `name_list[name_at(instance)]` | The value in place, to read one member of a large struct |
    /// | `name_index(instance)` | Its index in its pool, for [`Pool::id_at`](crate::Pool::id_at), or `0xffffffff` if it has no pool |
    ///
    /// In place, an array is the member `value`. On uniform windows so is an
    /// [own struct](Self::own_struct) that has to be padded, unless its size is a multiple of 256.
    /// The names `name_indices` and `name_selector` are taken too.
    pub fn list<T: Uniform>(self, layout: &ListLayout<T>, group: u32, name: &str) -> Self {
        let binding = Binding { group, index: layout.values_binding, name: name.into() };
        self.with_array(binding, Holds::List, &layout.elements, layout.access)
    }

    /// Declares the structs of `T`, the whole of the group that
    /// [`bind_pool`](crate::Arena::bind_pool) sets, and these:
    ///
    /// | Function | Takes | Gives zeros for |
    /// | --- | --- | --- |
    /// | `fn name_of(id: vec2u) -> T` | A field with `#[uniform(id)]` | A dead or foreign id, and `None` |
    /// | `fn name(index: u32) -> T` | An [id's index](crate::Id::index) | A vacant slot |
    ///
    /// `name_pool[index]` is a live value in place, to read one member of a large struct. The name
    /// `name_ids` is taken too.
    pub fn pool<T: Uniform>(self, group: u32, name: &str) -> Self {
        let binding = Binding { group, index: 0, name: name.into() };
        self.with_array(binding, Holds::Pool, &BatchLayout::<T>::dense(), Access::Storage)
    }

    /// Says that the rest of the shader has its own struct `name` for `T`. Lists, pools and batches
    /// of `T` are then declared as arrays of that. A list of a [`Raw`](crate::Raw) type needs this.
    ///
    /// The struct must be as large as a packed `T`, rounded up to 16 bytes, and legal in a
    /// uniform. naga refuses one that is larger, or does not end on a multiple of 16: give that
    /// filler members. In GLSL, put the struct before the declarations.
    ///
    /// ```
    /// # use uniform_arena::{Arena, Declarations, Raw};
    /// # let (device, queue) = wgpu::Device::noop(&Default::default());
    /// # let arena = Arena::new(&device, &queue);
    /// type Node = Raw<[f32; 20]>;
    /// let layout = arena.list_layout::<Node>()?;
    /// let shader = Declarations::new().own_struct::<Node>("Node").list(&layout, 1, "node").wgsl()?
    ///     + "struct Node { model: mat4x4f, color: vec4f }";
    /// assert!(shader.contains("fn node(instance: u32) -> Node"));
    /// # let source = wgpu::ShaderSource::Wgsl(shader.into());
    /// # let _ = device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
    /// # Ok::<(), uniform_arena::Error>(())
    /// ```
    pub fn own_struct<T: Uniform>(self, name: &str) -> Self {
        self.with(Item::OwnStruct { rust: type_name::<T>(), name: name.into() })
    }

    fn with_array<T: Uniform>(
        self,
        binding: Binding,
        holds: Holds,
        layout: &BatchLayout<T>,
        access: Access,
    ) -> Self {
        self.with(Item::Array(Array {
            binding,
            holds,
            element: T::layout(),
            rust: type_name::<T>(),
            is_opaque: T::IS_OPAQUE,
            stride: layout.stride(),
            window_len: (access == Access::Uniform).then_some(layout.window_len()),
        }))
    }
}
