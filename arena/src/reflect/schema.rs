//! The layout of one uniform, read from a shader.

use std::any::type_name;
use std::sync::{Arc, OnceLock};

use uniform_arena_layout::read::{Block, Diagnostic, Packing, Place, Shader, dx12};

use super::Source;
use super::compare::differences;
use super::path::Path;
use super::value::Value;
use crate::declare::wgsl_type;
use crate::layout::Layout;
use crate::{Error, Result, Shape, Uniform};

/// The type of a uniform, as its shader lays it out. Cheap to clone.
///
/// [`Arena::insert_record`](crate::Arena::insert_record) makes a value of it.
#[derive(Clone, Debug)]
pub struct Schema(Arc<Shared>);

#[derive(Debug)]
struct Shared {
    block: Block,
    /// Bytes between its values, if it is a struct that a storage block holds an array of.
    stride: Option<u64>,
    /// The first member that wgpu's Direct3D 12 backend misplaces.
    on_dx12: Option<Diagnostic>,
    /// Asked for with every record, and it takes a walk over every member.
    on_gl: OnceLock<Result<()>>,
}

impl Schema {
    /// Reads the uniform, storage or immediate variable called `name`, or else the struct.
    /// [`Source`] does the same with macros and imports.
    ///
    /// Only declarations are read, so a mistake inside a function is left for wgpu to report.
    ///
    /// # Errors
    ///
    /// [`Error::NoSuchName`], or [`Error::BadShader`] if the source is malformed, its address space
    /// refuses the type, wgpu would accept it and read other offsets than WGSL says, or an undefined
    /// macro could change it.
    pub fn from_wgsl(source: &str, name: &str) -> Result<Self> {
        Source::wgsl(source).schema(name)
    }

    /// Reads every uniform variable, in source order.
    ///
    /// # Errors
    ///
    /// [`Error::BadShader`], as for [`from_wgsl`](Self::from_wgsl).
    pub fn all_from_wgsl(source: &str) -> Result<Vec<Self>> {
        Source::wgsl(source).uniforms()
    }

    /// The name of the variable or struct.
    pub fn name(&self) -> &str {
        self.0.block.variable.as_ref().unwrap_or(&self.0.block.name)
    }

    /// The variable's `@group`. A struct has none.
    pub fn group(&self) -> Option<u32> {
        self.0.block.group
    }

    /// The variable's `@binding`. A struct has none.
    pub fn binding(&self) -> Option<u32> {
        self.0.block.binding
    }

    /// Where each member lies. Its [`leaves`](Layout::leaves) are what an editor would list.
    pub fn layout(&self) -> &Layout {
        &self.0.block.layout
    }

    /// The shape of its binding, for [`Arena::bind_group_layout_for`](crate::Arena::bind_group_layout_for)
    /// or a layout of your own.
    #[inline]
    pub fn shape(&self) -> Shape {
        Shape::uniform(self.0.block.layout.size())
    }

    /// Looks up a member, such as `lamps[2].color`, once for any number of writes and reads.
    ///
    /// # Errors
    ///
    /// [`Error::NoSuchName`], [`Error::BadPath`] or [`Error::WrongType`].
    pub fn path<V: Value>(&self, path: &str) -> Result<Path<V>> {
        Path::resolve(self, path)
    }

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

    /// Whether the two are clones of one schema.
    #[inline]
    pub(super) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    pub(super) fn new(shader: &Shader, block: Block, stride: Option<u64>) -> Result<Self> {
        let refusal = block.notes.first().cloned().or(shader.refusals(&block).into_iter().next());
        let misread = shader.naga_difference(&block).filter(|_| !shader.naga_misaligns(&block));
        if let Some(fault) = refusal.or(misread) {
            return Err(bad_shader(&fault));
        }
        let on_dx12 = match block.packing {
            Packing::Wgsl => dx12::misplaced(shader, &block).into_iter().next(),
            _ => None,
        };
        Ok(Self(Arc::new(Shared { block, stride, on_dx12, on_gl: OnceLock::new() })))
    }

    /// The schema of a Rust type, which every backend reads as it is packed.
    pub(super) fn of<T: Uniform>() -> Self {
        let layout = T::layout();
        let block = Block::new(&wgsl_type(&layout), Place::whole(""), Packing::Std140, layout);
        Self(Arc::new(Shared { block, stride: None, on_dx12: None, on_gl: OnceLock::new() }))
    }

    pub(super) fn block(&self) -> &Block {
        &self.0.block
    }
}

/// The file is named unless it is text that was given, which has no name.
pub(super) fn bad_shader(fault: &Diagnostic) -> Error {
    let Diagnostic { place, message, cure } = fault.for_library();
    let file = (!place.file.is_empty()).then(|| format!("in {}, ", place.file));
    let cure = cure.map(|cure| format!("; {cure}"));
    let problem: String = [file, Some(message), cure].into_iter().flatten().collect();
    Error::BadShader { line: place.line.max(1), problem: problem.into() }
}
