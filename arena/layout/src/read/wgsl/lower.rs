//! Lays out the types that naga resolved, by the specification's rules.

use std::collections::HashMap;

use super::modules::ItemId;
use super::naga_version::naga::{
    self, ArraySize, Expression, Handle, Literal, Module, ScalarKind, StructMember, TypeInner,
};
use super::outline::Outline;
use super::uniform_space::ALIGN;
use crate::layout::{Field, Layout};
use crate::limits::LimitError;
use crate::read::block::{Block, Packing, Space};
use crate::read::diagnostic::{Diagnostic, Place};
use crate::read::shader::Shader;
use crate::read::token::Token;
use crate::rules::{Rules, Scalar};
use crate::walk::Elements;

/// Why a type has no layout, as the end of a sentence about it.
#[derive(Clone)]
enum Fault {
    Limit(LimitError),
    Other(String),
}

/// Why a declaration has no layout.
pub struct Refusal {
    pub reason: Diagnostic,
    pub is_past_limit: bool,
}

/// What a type holds that not every address space takes.
#[derive(Clone, Copy, Default)]
struct Holds {
    bool: bool,
    atomic: bool,
    open_array: bool,
}

pub struct Types<'o> {
    outline: &'o Outline<'o>,
    constants: HashMap<String, u64>,
    /// The handle of each struct's or variable's type, by its name in the outline.
    declared: HashMap<String, usize>,
    /// By naga's handle.
    lowered: Vec<Result<Layout, Fault>>,
    holds: Vec<Holds>,
}

impl<'o> Types<'o> {
    /// Also tells `shader` where the members of each struct are, and where naga puts them.
    pub fn lower(outline: &'o Outline<'o>, shader: &mut Shader) -> Result<Self, Diagnostic> {
        let module = naga::front::wgsl::parse_str(&outline.source)
            .map_err(|error| syntax_error(outline, &shader.file, &error))?;
        let variables = module.global_variables.iter();
        let declared =
            variables.filter_map(|(_, it)| Some((it.name.clone()?, it.ty.index()))).collect();
        let mut types = Self {
            outline,
            constants: constants(&module),
            declared,
            lowered: Vec::new(),
            holds: Vec::new(),
        };
        // naga lists a type after its parts.
        for (handle, ty) in module.types.iter() {
            let name = ty.name.as_deref().unwrap_or_default();
            let (lowered, holds) = (types.layout(name, &ty.inner), types.holds(&ty.inner));
            if let (TypeInner::Struct { members, span }, Some(outlines)) =
                (&ty.inner, outline.members.get(name))
            {
                let places: Vec<_> = outlines.iter().map(|member| member.place.clone()).collect();
                // naga counts a `bool` as one byte, but lets none into a buffer.
                let comparable = lowered.iter().filter(|_| !holds.bool);
                let difference =
                    comparable.flat_map(|it| difference(it, members, *span, &places)).next();
                shader
                    .naga_differences
                    .extend(difference.map(|difference| (name.into(), difference)));
                let placed = lowered.iter().flat_map(Layout::members).zip(members);
                let mut aggregates = placed.filter(|(ours, _)| ours.layout.is_aggregate());
                if aggregates.any(|(_, theirs)| theirs.offset % 16 != 0) {
                    shader.naga_misaligned.insert(name.into());
                }
                shader.member_places.insert(name.into(), places);
                types.declared.insert(name.into(), handle.index());
            }
            types.lowered.push(lowered);
            types.holds.push(holds);
        }
        Ok(types)
    }

    pub fn variable(&self, id: ItemId, name: Token<'_>, space: Space) -> Result<Block, Diagnostic> {
        let [group, binding] = self.outline.numbers[&id]
            .each_ref()
            .map(|constant| u32::try_from(*self.constants.get(constant.as_ref()?)?).ok());
        let block = self.block(id, name, space).map_err(|refusal| refusal.reason)?;
        Ok(Block { variable: Some(name.text.into()), group, binding, ..block })
    }

    /// A struct, seen as a uniform.
    pub fn structure(&self, id: ItemId, name: Token<'_>) -> Result<Block, Refusal> {
        self.block(id, name, Space::Uniform)
    }

    fn block(&self, id: ItemId, name: Token<'_>, space: Space) -> Result<Block, Refusal> {
        let handle = self.declared.get(&self.outline.names[&id]).copied();
        let holds = handle.map(|handle| self.holds[handle]).unwrap_or_default();
        let only_storage =
            |what| Err(Fault::Other(format!("holds {what}, which only a storage block can")));
        let layout = match handle {
            None => Err(Fault::Other("has no type".into())),
            _ if holds.open_array && space != Space::Storage => {
                only_storage("an array with no constant length")
            }
            _ if holds.atomic && space != Space::Storage => only_storage("an atomic"),
            Some(handle) => {
                self.lowered[handle].clone().and_then(|it| within_limits(it, space.elements()))
            }
        };
        let layout = layout.map_err(|fault| {
            let (why, is_past_limit) = match fault {
                Fault::Limit(limit) => (limit.to_string(), true),
                Fault::Other(why) => (why, false),
            };
            Refusal { reason: name.error(format!("`{}` {why}", name.text)), is_past_limit }
        })?;
        let block = Block::new(
            layout.name().unwrap_or(name.text),
            name.line.into(),
            Packing::Wgsl,
            layout.clone(),
        );
        Ok(Block { space, is_open_ended: holds.open_array, ..block })
    }

    fn holds(&self, ty: &TypeInner) -> Holds {
        match *ty {
            TypeInner::Array { base, size, .. } => {
                Holds { open_array: size == ArraySize::Dynamic, ..self.holds[base.index()] }
            }
            TypeInner::BindingArray { base, .. } => self.holds[base.index()],
            TypeInner::Struct { ref members, .. } => {
                let parts = members.iter().map(|member| self.holds[member.ty.index()]);
                parts.fold(Holds::default(), |all, part| Holds {
                    bool: all.bool || part.bool,
                    atomic: all.atomic || part.atomic,
                    open_array: part.open_array,
                })
            }
            TypeInner::Atomic(_) => Holds { atomic: true, ..Holds::default() },
            _ => Holds { bool: ty.scalar_kind() == Some(ScalarKind::Bool), ..Holds::default() },
        }
    }

    fn layout(&self, name: &str, ty: &TypeInner) -> Result<Layout, Fault> {
        let layout = match *ty {
            TypeInner::Scalar(ty) | TypeInner::Atomic(ty) => Layout::scalar(scalar(ty)?),
            TypeInner::Vector { size, scalar: ty } => Layout::vector(scalar(ty)?, size as u8),
            TypeInner::Matrix { columns, rows, scalar: ty } => {
                Layout::matrix(Rules::Wgsl, scalar(ty)?, columns as u8, rows as u8, false)
            }
            TypeInner::Array { base, size, .. } => {
                let len = match size {
                    ArraySize::Constant(len) => len.get().into(),
                    ArraySize::Dynamic => 1,
                    _ => return Err(Fault::Other("holds an array with no constant length".into())),
                };
                Layout::array(Rules::Wgsl, self.fixed(base)?, len)
            }
            // Each element is a binding of its own, with the same layout.
            TypeInner::BindingArray { base, .. } => self.lowered[base.index()].clone()?,
            TypeInner::Struct { ref members, .. } => self.members(name, members)?,
            _ => {
                return Err(Fault::Other(
                    "holds a pointer or a resource, which no block can".into(),
                ));
            }
        };
        within_limits(layout, Elements::First)
    }

    /// A type that something else follows.
    fn fixed(&self, ty: Handle<naga::Type>) -> Result<Layout, Fault> {
        match self.holds[ty.index()].open_array {
            true => {
                Err(Fault::Other("holds an array with no constant length before its end".into()))
            }
            false => self.lowered[ty.index()].clone(),
        }
    }

    fn members(&self, name: &str, members: &[StructMember]) -> Result<Layout, Fault> {
        let outlines = self.outline.members.get(name).filter(|outlines| !outlines.is_empty());
        let outlines =
            outlines.ok_or(Fault::Other("holds a struct that declares no members".into()))?;
        let fields = members.iter().zip(outlines).enumerate().map(|(index, (member, outline))| {
            let layout = match &self.lowered[member.ty.index()] {
                Ok(array) if array.name().is_none() && index + 1 == members.len() => array.clone(),
                _ => self.fixed(member.ty)?,
            };
            let mut field = Field::new(member.name.clone().unwrap_or_default(), layout);
            for (attribute, constant, value) in [
                ("size", &outline.size, &mut field.extent.size),
                ("align", &outline.align, &mut field.extent.align),
            ] {
                let Some(constant) = constant else { continue };
                match self.constants.get(constant) {
                    Some(given) if given >= value => *value = *given,
                    _ => {
                        let place = &outline.place;
                        return Err(Fault::Other(format!(
                            "needs `@{attribute}({value})` or more at {place}"
                        )));
                    }
                }
            }
            Ok(field)
        });
        Ok(Layout::structure(Rules::Wgsl, name, fields.collect::<Result<Vec<_>, _>>()?))
    }
}

fn within_limits(layout: Layout, elements: Elements) -> Result<Layout, Fault> {
    layout.check_limits_for(elements).map_err(Fault::Limit)?;
    Ok(layout)
}

fn syntax_error(
    outline: &Outline<'_>,
    file: &str,
    error: &naga::front::wgsl::ParseError,
) -> Diagnostic {
    let mut spans = error.labels().filter_map(|(span, _)| span.to_range());
    // naga gives no place for an oversized array outside a struct.
    let place = spans.find_map(|span| outline.place_at(span.start));
    let cure = error.notes().next().map(str::to_owned);
    let message = if error.message().contains("too large") {
        format!("this type {}", LimitError::Size)
    } else {
        error.message().to_owned()
    };
    Diagnostic { place: place.unwrap_or_else(|| Place::whole(file)), message, cure }
}

fn constants(module: &Module) -> HashMap<String, u64> {
    let values = module.constants.iter().filter_map(|(_, constant)| {
        match module.global_expressions[constant.init] {
            Expression::Literal(Literal::U32(value)) => {
                Some((constant.name.clone()?, value.into()))
            }
            _ => None,
        }
    });
    values.collect()
}

fn scalar(scalar: naga::Scalar) -> Result<Scalar, Fault> {
    Ok(match (scalar.kind, scalar.width) {
        (ScalarKind::Float, 2) => Scalar::F16,
        (ScalarKind::Float, 4) => Scalar::F32,
        (ScalarKind::Float, 8) => Scalar::F64,
        (ScalarKind::Sint, 2) => Scalar::I16,
        (ScalarKind::Uint, 2) => Scalar::U16,
        (ScalarKind::Sint, 4) => Scalar::I32,
        (ScalarKind::Uint, 4) => Scalar::U32,
        (ScalarKind::Sint, 8) => Scalar::I64,
        (ScalarKind::Uint, 8) => Scalar::U64,
        (ScalarKind::Bool, _) => Scalar::Bool,
        (_, width) => {
            return Err(Fault::Other(format!(
                "holds a number of {width} bytes, which is not supported"
            )));
        }
    })
}

/// Compares one struct with what naga made of it.
fn difference(
    layout: &Layout,
    naga_members: &[StructMember],
    naga_size: u32,
    places: &[Place],
) -> Option<Diagnostic> {
    let name = layout.name()?;
    let members = || layout.members().iter().zip(naga_members).zip(places);
    let moved = members().find(|((ours, theirs), _)| ours.offset != u64::from(theirs.offset));
    let (culprit, place, message) = match moved {
        Some(((ours, theirs), place)) => {
            let (member, offset, naga) = (&ours.name, ours.offset, theirs.offset);
            let reading = if ours.layout.is_aggregate() && u64::from(naga) % ALIGN != 0 {
                format!("puts it at {naga}, and so refuses it in a uniform")
            } else {
                format!("reads it at {naga}")
            };
            let message = format!(
                "WGSL puts `{name}.{member}` at offset {offset}, but wgpu (naga) {reading}"
            );
            (ours, place, message)
        }
        None if layout.size() != u64::from(naga_size) => {
            let ((culprit, _), place) = members().max_by_key(|((it, _), _)| it.extent.align)?;
            let size = layout.size();
            let message =
                format!("WGSL makes `{name}` {size} bytes, but wgpu (naga) makes it {naga_size}");
            (culprit, place, message)
        }
        None => return None,
    };
    Some(Diagnostic::new(place, message).with_cure(format!(
        "naga ignores `@align` inside a nested struct, so put `@align({})` on `{}` too",
        culprit.extent.align, culprit.name
    )))
}
