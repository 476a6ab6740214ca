//! Collecting what a shader is to declare.

use super::items::{Binding, Item};
use super::source::Source;
use super::syntax::Language;
use crate::error::Result;
use crate::uniform::__derive::Constants;
use crate::uniform::Uniform;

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

    /// WGSL, to go before the rest of your shader. With `f16`, it starts with `enable f16;`.
    pub fn wgsl(&self) -> Result<String> {
        self.write(Language::Wgsl)
    }

    /// GLSL 4.50 as wgpu and Vulkan take it, to go after your `#version 450` line.
    pub fn glsl_450(&self) -> Result<String> {
        self.write(Language::Glsl450)
    }

    /// GLSL ES 3.00, to go after your `#version 300 es` line.
    ///
    /// That language has no binding numbers: the block of a variable `name` is called `name_block`.
    pub fn glsl_es_300(&self) -> Result<String> {
        self.write(Language::GlslEs300)
    }

    fn write(&self, language: Language) -> Result<String> {
        let mut source = Source::new(language);
        self.items.iter().try_for_each(|item| source.add(item, &self.items))?;
        Ok(source.finish())
    }

    pub(super) fn with(mut self, item: Item) -> Self {
        self.items.push(item);
        self
    }
}
