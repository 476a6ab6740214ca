//! Shader source for Rust types.

mod names;
mod portable;
mod resource;
mod source;
mod syntax;

use syntax::Language;
#[cfg(feature = "reflect")]
pub(crate) use syntax::wgsl_type;

use crate::__derive::Constants;
use crate::binding::ValueType;
use crate::layout::Layout;
use crate::{Access, BatchLayout, GroupLayout, ListLayout, Result, Uniform};

/// Writes the shader's side of your types, so that the two cannot disagree.
///
/// Each struct appears once, after those that it holds. Gaps are filled with real members, never
/// with `@size` or `@align`, so every backend reads the same bytes.
///
/// ```
/// use glam::{Mat4, Vec3};
/// use uniform_arena::{Declarations, Uniform};
///
/// #[derive(Uniform)]
/// struct Fog { density: f32 }
///
/// #[derive(Uniform)]
/// struct Camera { view: Mat4, eye: Vec3, fog: Fog }
///
/// let declarations = Declarations::new().uniform::<Camera>(0, 0, "camera").wgsl()?;
/// assert_eq!(declarations, "\
/// struct Fog {
///     density: f32,
///     _pad0: u32,
///     _pad1: u32,
///     _pad2: u32,
/// }
///
/// struct Camera {
///     view: mat4x4f,
///     eye: vec3f,
///     _pad0: u32,
///     fog: Fog,
/// }
///
/// @group(0) @binding(0) var<uniform> camera: Camera;
/// ");
/// let shader = declarations + "fn eye() -> vec3f { return camera.eye; }";
/// # Ok::<(), uniform_arena::Error>(())
/// ```
///
/// # Errors
///
/// The calls that write source return [`Error::Undeclarable`](crate::Error::Undeclarable) for a
/// name that the language reserves or cannot spell, for two things with one name or at one
/// binding, and for a type or a binding that the language lacks.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Declarations {
    items: Vec<Item>,
}

#[derive(Clone, Debug)]
enum Item {
    Type(Layout),
    Constants(Vec<(String, u32)>),
    Uniform {
        binding: Binding,
        value: Layout,
    },
    Array(Array),
    Resource {
        binding: Binding,
        ty: wgpu::BindingType,
    },
    /// A binding that the rest of the shader declares.
    Taken(Binding),
}

/// Many values at one binding, and the function that reads one of them.
#[derive(Clone, Debug)]
struct Array {
    /// It names the function.
    binding: Binding,
    holds: Holds,
    element: Layout,
    stride: u32,
    window_len: u32,
    access: Access,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Holds {
    Batch,
    List,
    Pool,
}

#[derive(Clone, Debug)]
struct Binding {
    group: u32,
    index: u32,
    name: String,
}

impl Declarations {
    /// Declares nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Declares the structs of `T`, and leaves the variable to you.
    pub fn include<T: Uniform>(self) -> Self {
        self.with(Item::Type(T::layout()))
    }

    /// Declares a `u32` constant for each variant of a derived enum, or each of a type's
    /// `#[uniform(bitflags)]`. `Shading::Flat` is called `Shading_Flat`.
    ///
    /// ```
    /// use uniform_arena::{Declarations, Uniform};
    ///
    /// #[derive(Uniform)]
    /// enum Shading { Flat, Smooth = 4 }
    ///
    /// assert_eq!(
    ///     Declarations::new().constants::<Shading>().wgsl()?,
    ///     "const Shading_Flat: u32 = 0u;\nconst Shading_Smooth: u32 = 4u;\n"
    /// );
    /// # Ok::<(), uniform_arena::Error>(())
    /// ```
    pub fn constants<T: Constants>(self) -> Self {
        let named = T::constants().into_iter();
        let named = named.map(|(name, value)| (format!("{}_{name}", T::NAME), value));
        self.with(Item::Constants(named.collect()))
    }

    /// Declares the structs of `T`, and a uniform variable of that type.
    ///
    /// A bare scalar or short vector is declared as a `vec4`, since WebGL2 takes nothing smaller.
    pub fn uniform<T: Uniform>(self, group: u32, binding: u32, name: &str) -> Self {
        let binding = Binding { group, index: binding, name: name.into() };
        self.with(Item::Uniform { binding, value: T::layout() })
    }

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
    /// The group's variables are called `name_list` and `name_indices`.
    pub fn list<T: Uniform>(self, layout: &ListLayout<T>, group: u32, name: &str) -> Self {
        let binding = Binding { group, index: 0, name: name.into() };
        self.with_array(binding, Holds::List, &layout.elements, layout.access)
    }

    /// Declares the structs of `T`, the whole of the group that
    /// [`bind_pool`](crate::Arena::bind_pool) sets, and `fn name(index: u32) -> T`, which takes an
    /// [id's index](crate::Id::index).
    ///
    /// The group's variable is called `name_pool`.
    pub fn pool<T: Uniform>(self, group: u32, name: &str) -> Self {
        let binding = Binding { group, index: 0, name: name.into() };
        self.with_array(binding, Holds::Pool, &BatchLayout::<T>::dense(), Access::Storage)
    }

    /// WGSL, to go before the rest of your shader. With `f16`, it starts with `enable f16;`.
    pub fn wgsl(&self) -> Result<String> {
        source::write(&self.items, Language::Wgsl)
    }

    /// GLSL 4.50 as wgpu and Vulkan take it, to go after your `#version 450` line.
    pub fn glsl_450(&self) -> Result<String> {
        source::write(&self.items, Language::Glsl450)
    }

    /// GLSL ES 3.00, to go after your `#version 300 es` line.
    ///
    /// That language has no binding numbers: the block of a variable `name` is called `name_block`.
    pub fn glsl_es_300(&self) -> Result<String> {
        source::write(&self.items, Language::GlslEs300)
    }

    fn with_array<T: Uniform>(
        self,
        binding: Binding,
        holds: Holds,
        layout: &BatchLayout<T>,
        access: Access,
    ) -> Self {
        let (element, stride, window_len) = (T::layout(), layout.stride(), layout.window_len());
        self.with(Item::Array(Array { binding, holds, element, stride, window_len, access }))
    }

    fn with(mut self, item: Item) -> Self {
        self.items.push(item);
        self
    }
}
