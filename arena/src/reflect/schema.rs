//! The layout of one uniform, read from a shader.

use std::sync::{Arc, OnceLock};

use uniform_arena_layout::Layout;
use uniform_arena_layout::read::{Block, Diagnostic, Packing, Place, Shader, dx12};

use super::rows::by_columns;
use crate::declare::wgsl_type;
use crate::error::{Error, Result};
use crate::uniform::Uniform;
#[cfg(feature = "__gpu")]
use crate::value::{RecordType, Shape, ValueType};

/// The type of a uniform, as its shader lays it out. Cheap to clone.
///
/// [`Arena::insert_record`](crate::Arena::insert_record) makes a value of it.
#[derive(Clone, Debug)]
pub struct Schema(pub(super) Arc<Shared>);

#[derive(Debug)]
pub(super) struct Shared {
    pub block: Block,
    /// Bytes between its values, if it is a struct that a storage block holds an array of.
    pub stride: Option<u64>,
    /// The first member that wgpu's Direct3D 12 backend misplaces.
    pub on_dx12: Option<Diagnostic>,
    /// Asked for with every record, and it takes a walk over every member.
    pub on_gl: OnceLock<Result<()>>,
    by_columns: Option<Layout>,
    #[cfg(feature = "__gpu")]
    record_type: Arc<RecordType>,
}

impl Schema {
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
    #[cfg(feature = "__gpu")]
    #[inline]
    pub fn shape(&self) -> Shape {
        Shape::uniform(self.0.block.layout.size())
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
        Ok(Self::from_parts(block, stride, on_dx12))
    }

    /// The schema of a Rust type, which every backend reads as it is packed.
    pub(super) fn of<T: Uniform>() -> Self {
        let layout = T::layout();
        let block = Block::new(&wgsl_type(&layout), Place::whole(""), Packing::Std140, layout);
        Self::from_parts(block, None, None)
    }

    fn from_parts(block: Block, stride: Option<u64>, on_dx12: Option<Diagnostic>) -> Self {
        Self(Arc::new(Shared {
            by_columns: by_columns(&block.layout),
            #[cfg(feature = "__gpu")]
            record_type: Arc::new(RecordType {
                name: block.variable.as_ref().unwrap_or(&block.name).clone(),
                layout: block.layout.clone(),
            }),
            block,
            stride,
            on_dx12,
            on_gl: OnceLock::new(),
        }))
    }

    #[cfg(feature = "__gpu")]
    pub(super) fn value_type(&self) -> ValueType {
        ValueType::Record(Arc::clone(&self.0.record_type))
    }

    /// The layout in which members are set and read by name, if that is not its own.
    #[inline]
    pub(crate) fn by_columns(&self) -> Option<&Layout> {
        self.0.by_columns.as_ref()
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
