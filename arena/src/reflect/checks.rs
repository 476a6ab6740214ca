//! Holding a schema against a Rust type, and against what wgpu's backends make of it.

use std::any::type_name;

use uniform_arena_layout::read::{Diagnostic, Packing};
use uniform_arena_layout::restate::Restater;
use uniform_arena_layout::{Elements, Kind, Layout};

use super::compare::differences;
use super::schema::{Schema, bad_shader};
use crate::declare::wgsl_type;
use crate::error::{Error, Result};
use crate::uniform::Uniform;

/// Checks that the variable or struct called `name` reads a packed `T` as it was meant. The variable
/// may be a uniform, an immediate or a storage block.
///
/// [`Schema::check`] has the rules, and [`Source`](super::Source) reads files, GLSL, macros and imports.
///
/// ```
/// use uniform_arena::{Uniform, reflect};
///
/// #[derive(Uniform)]
/// struct Material { metallic: f32, roughness: f32 }
///
/// let shader = "struct Material { roughness: f32, metallic: f32 }
///               @group(0) @binding(0) var<uniform> material: Material;";
/// let error = reflect::check::<Material>(shader, "material").unwrap_err();
/// assert!(error.to_string().contains(
///     "`metallic` is f32 at offset 0 in Rust, and f32 at offset 4 in the shader"
/// ));
/// ```
///
/// # Errors
///
/// Those of [`Schema::from_wgsl`] and [`Schema::check`].
pub fn check<T: Uniform>(wgsl: &str, name: &str) -> Result<()> {
    Schema::from_wgsl(wgsl, name)?.check::<T>()
}

impl Schema {
    /// Checks that the shader reads a packed `T` as it was meant.
    ///
    /// Members are paired by name, whatever their case and underscores, and must agree in offset
    /// and type. The fields of a tuple struct are paired by offset. These are not differences:
    ///
    /// - a filler member of the shader's: one whose name starts with `_`, or is `pad`, `padding`,
    ///   `filler`, `unused`, `reserved` or `dummy` with any number or letter after it;
    /// - a Rust field with both marks, such as `_pad0`, or one called `filler_` and its offset;
    /// - `u32` for `bool`, and `vec4` columns for those of a two-row matrix;
    /// - a `vec4` for an array element or a whole variable that is shorter;
    /// - a struct around one vector, matrix, scalar or array, where the other side has it bare;
    /// - a field for each column of a matrix `uv`, called `uv_0` and so on, or a `packed` one;
    /// - a matrix for GLSL's `row_major` transpose of it. The shader then reads rows for columns.
    ///
    /// An array that has no length takes a Rust array of any length. Without one, `T` stands for
    /// its element if the block has no other member, and else for the members before it.
    ///
    /// # Errors
    ///
    /// [`Error::Mismatch`], with every difference. [`Error::BadShader`] if the two agree but a
    /// backend of wgpu misreads the WGSL: GL drops `@size` and `@align` and spreads the columns of
    /// a two-row matrix, and Direct3D 12 loses a 2-byte gap before a vector of `f16`.
    pub fn check<T: Uniform>(&self) -> Result<()> {
        let differences = differences(&T::layout(), &self.0.block, self.0.stride);
        if differences.is_empty() {
            self.check_on_gl()?;
            return self.0.on_dx12.as_ref().map_or(Ok(()), |fault| Err(bad_shader(fault)));
        }
        Err(Error::Mismatch { rust: type_name::<T>(), shader: self.name().into(), differences })
    }

    /// Refuses a layout that wgpu's GL backend misreads.
    pub(crate) fn check_on_gl(&self) -> Result<()> {
        self.0.on_gl.get_or_init(|| self.compare_with_gl()).clone()
    }

    /// That backend hands GL the bare members, without `@size` or `@align`, as std140 or std430.
    fn compare_with_gl(&self) -> Result<()> {
        let block = self.block();
        if block.packing != Packing::Wgsl {
            return Ok(());
        }
        let on_gl = Restater::default().restate(&block.layout, block.gl_rules(), false);
        // Elements differ only in their offsets, which the stride of their array gives.
        let is_compared =
            |part: &Layout| part.is_leaf() || matches!(part.kind(), Kind::Array { len: 2.., .. });
        let [ours, theirs] =
            [&block.layout, &on_gl].map(|it| it.walk(Elements::First, is_compared));
        let moved = ours.zip(theirs).find(|(ours, theirs)| {
            (ours.offset, ours.layout.size()) != (theirs.offset, theirs.layout.size())
        });
        let Some((ours, theirs)) = moved else { return Ok(()) };
        let problem = format!(
            "WGSL gives `{}` ({}) {} bytes at offset {}, but wgpu's GL backend reads {} at {}; \
             use vectors for a two-row matrix, and filler members for `@size` and `@align`",
            if ours.path.is_empty() { self.name() } else { &ours.path },
            wgsl_type(ours.layout),
            ours.layout.size(),
            ours.offset,
            theirs.layout.size(),
            theirs.offset,
        );
        Err(bad_shader(&Diagnostic::new(&block.place, problem)))
    }
}
