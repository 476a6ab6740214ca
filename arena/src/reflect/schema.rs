//! The layout of one uniform, read from a shader.

use std::any::type_name;
use std::sync::{Arc, OnceLock};

use uniform_arena_layout::wgsl::{self, Declaration, Diagnostic, Shader};

use super::compare::differences;
use super::path::{self, Path};
use super::value::Value;
use crate::layout::Layout;
use crate::{Error, Result, Shape, Uniform};

/// The type of a uniform, as its shader lays it out. Cheap to clone.
///
/// [`Arena::insert_record`](crate::Arena::insert_record) makes a value of it.
#[derive(Clone, Debug)]
pub struct Schema(Arc<Shared>);

#[derive(Debug)]
struct Shared {
    name: String,
    line: u32,
    group: Option<u32>,
    binding: Option<u32>,
    layout: Layout,
    /// Asked for with every record, and it takes a walk over every member.
    on_gl: OnceLock<Result<()>>,
}

impl Schema {
    /// Reads the uniform variable called `name`, or else the struct.
    ///
    /// Only declarations are read, so a mistake inside a function is left for wgpu to report.
    ///
    /// # Errors
    ///
    /// [`Error::NoSuchName`], or [`Error::BadShader`] if the source is malformed, the type may not
    /// be a uniform, or wgpu would accept it and read other offsets than WGSL says.
    pub fn from_wgsl(source: &str, name: &str) -> Result<Self> {
        let shader = read(source)?;
        let declarations = || shader.uniforms.iter().chain(&shader.structs);
        if let Some(found) = declarations().find(|declaration| declaration.name == name) {
            return Self::new(&shader, found);
        }
        Err(match shader.skipped.iter().find(|(skipped, _)| skipped == name) {
            Some((_, reason)) => bad_shader(reason.clone()),
            None => path::no_such_name(name, "the shader", declarations().map(|it| &*it.name)),
        })
    }

    /// Reads every uniform variable, in source order.
    ///
    /// # Errors
    ///
    /// [`Error::BadShader`], as for [`from_wgsl`](Self::from_wgsl).
    pub fn all_from_wgsl(source: &str) -> Result<Vec<Self>> {
        let shader = read(source)?;
        shader.uniforms.iter().map(|variable| Self::new(&shader, variable)).collect()
    }

    /// The name of the variable or struct.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The variable's `@group`. A struct has none.
    pub fn group(&self) -> Option<u32> {
        self.0.group
    }

    /// The variable's `@binding`. A struct has none.
    pub fn binding(&self) -> Option<u32> {
        self.0.binding
    }

    /// Where each member lies. Its [`leaves`](Layout::leaves) are what an editor would list.
    pub fn layout(&self) -> &Layout {
        &self.0.layout
    }

    /// The shape of its binding, for [`Arena::bind_group_layout_for`](crate::Arena::bind_group_layout_for)
    /// or a layout of your own.
    #[inline]
    pub fn shape(&self) -> Shape {
        Shape::uniform(self.0.layout.size())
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
    /// - a Rust field with both marks, such as `_pad0`;
    /// - `u32` for `bool`, and `vec4` columns for those of a two-row matrix;
    /// - a `vec4` for an array element or a whole variable that is shorter;
    /// - a struct around one vector, matrix, scalar or array, where the other side has it bare.
    ///
    /// # Errors
    ///
    /// [`Error::Mismatch`], with every difference. [`Error::BadShader`] if the two agree only
    /// through a `@size` or `@align`, which wgpu's GL backend drops.
    pub fn check<T: Uniform>(&self) -> Result<()> {
        let differences = differences(&T::layout(), self.layout());
        if differences.is_empty() {
            return self.check_on_gl();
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

    fn new(shader: &Shader, declaration: &Declaration) -> Result<Self> {
        let refusal = shader.refusals(declaration).into_iter().next();
        let misread =
            shader.naga_difference(declaration).filter(|_| !shader.naga_misaligns(declaration));
        match refusal.or_else(|| misread.cloned()) {
            Some(fault) => Err(bad_shader(fault)),
            None => {
                let Declaration { name, line, group, binding, layout, .. } = declaration.clone();
                let on_gl = OnceLock::new();
                Ok(Self(Arc::new(Shared { name, line, group, binding, layout, on_gl })))
            }
        }
    }

    /// The schema of a Rust type, which every backend reads as it is packed.
    pub(super) fn of<T: Uniform>() -> Self {
        let layout = T::layout();
        let (name, on_gl) = (crate::declare::wgsl_type(&layout), Ok(()).into());
        Self(Arc::new(Shared { name, line: 0, group: None, binding: None, layout, on_gl }))
    }

    pub(super) fn line(&self) -> u32 {
        self.0.line
    }
}

/// `include_str!` and `read_to_string` keep the byte order mark that some editors write.
fn read(source: &str) -> Result<Shader> {
    wgsl::read(source.trim_start_matches('\u{feff}')).map_err(bad_shader)
}

fn bad_shader(Diagnostic { line, message, cure, .. }: Diagnostic) -> Error {
    let problem = [Some(message), cure].into_iter().flatten().collect::<Vec<_>>().join("; ");
    Error::BadShader { line, problem: problem.into() }
}
