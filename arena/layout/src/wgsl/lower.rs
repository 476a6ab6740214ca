//! Lays out the types that naga resolved, by the specification's rules.

use std::collections::HashMap;

use naga::{ArraySize, Expression, Handle, Literal, Module, ScalarKind, StructMember, TypeInner};

use super::outline::Outline;
use super::uniform_space::ALIGN;
use super::{Declaration, Diagnostic, Shader};
use crate::limits::LimitError;
use crate::{Field, Layout, Rules, Scalar};

/// A layout, or the end of a sentence that says why there is none.
type Lowered = Result<Layout, String>;

pub(super) fn lower(outline: &Outline) -> Result<Shader, Diagnostic> {
    let module = naga::front::wgsl::parse_str(&outline.source)
        .map_err(|error| syntax_error(outline, &error))?;
    let mut types = Types { outline, constants: constants(&module), lowered: Vec::new() };
    let mut shader = Shader { has_code: outline.has_code, ..Shader::default() };
    let mut structs = HashMap::new();
    let mut with_bool: Vec<bool> = Vec::new();
    // naga lists a type after its parts.
    for (handle, ty) in module.types.iter() {
        let name = ty.name.as_deref().unwrap_or_default();
        let lowered = types.lower(name, &ty.inner);
        with_bool.push(match &ty.inner {
            TypeInner::Array { base, .. } => with_bool[base.index()],
            TypeInner::Struct { members, .. } => members.iter().any(|it| with_bool[it.ty.index()]),
            other => other.scalar_kind() == Some(ScalarKind::Bool),
        });
        if let (TypeInner::Struct { members, span }, Some(outlines)) =
            (&ty.inner, outline.members.get(name))
        {
            let lines: Vec<u32> = outlines.iter().map(|member| member.line).collect();
            // naga counts a `bool` as one byte, but lets none into a buffer.
            let comparable = lowered.iter().filter(|_| !with_bool[handle.index()]);
            let difference =
                comparable.flat_map(|it| difference(it, members, *span, &lines)).next();
            shader.naga_differences.extend(difference.map(|difference| (name.into(), difference)));
            let placed = lowered.iter().flat_map(Layout::members).zip(members);
            let mut aggregates = placed.filter(|(ours, _)| ours.layout.is_aggregate());
            if aggregates.any(|(_, theirs)| theirs.offset % 16 != 0) {
                shader.naga_misaligned.insert(name.into());
            }
            shader.member_lines.insert(name.into(), lines);
            structs.insert(name, handle);
        }
        types.lowered.push(lowered);
    }

    for (name, line) in &outline.structs {
        match types.declare(name, *line, structs[name.as_str()]) {
            Ok(declaration) => shader.structs.push(declaration),
            Err(reason) => shader.skipped.push((name.clone(), reason)),
        }
    }
    let variables: HashMap<_, _> =
        module.global_variables.iter().map(|(_, it)| (it.name.as_deref(), it)).collect();
    for (name, line) in &outline.uniforms {
        let variable = variables[&Some(name.as_str())];
        shader.uniforms.push(Declaration {
            group: variable.binding.as_ref().map(|place| place.group),
            binding: variable.binding.as_ref().map(|place| place.binding),
            ..types.declare(name, *line, variable.ty)?
        });
    }
    Ok(shader)
}

fn syntax_error(outline: &Outline, error: &naga::front::wgsl::ParseError) -> Diagnostic {
    let spans = error.labels().filter_map(|(span, _)| span.to_range());
    let line = spans.map(|span| outline.line_at(span.start)).next();
    // naga gives no place for an oversized array outside a struct.
    let line = line.or(outline.uniforms.first().map(|&(_, line)| line)).unwrap_or(1);
    let cure = error.notes().next().map(str::to_owned);
    let message = if error.message().contains("too large") {
        format!("this type {}", LimitError::Size)
    } else {
        error.message().to_owned()
    };
    Diagnostic { line, message, cure }
}

fn constants(module: &Module) -> HashMap<&str, u64> {
    let values = module.constants.iter().filter_map(|(_, constant)| {
        match module.global_expressions[constant.init] {
            Expression::Literal(Literal::U32(value)) => {
                Some((constant.name.as_deref()?, value.into()))
            }
            _ => None,
        }
    });
    values.collect()
}

struct Types<'a> {
    outline: &'a Outline,
    constants: HashMap<&'a str, u64>,
    /// By naga's handle.
    lowered: Vec<Lowered>,
}

impl Types<'_> {
    fn declare(
        &self,
        name: &str,
        line: u32,
        ty: Handle<naga::Type>,
    ) -> Result<Declaration, Diagnostic> {
        let layout = self.lowered[ty.index()].clone();
        let layout = layout.map_err(|why| Diagnostic::new(line, format!("`{name}` {why}")))?;
        Ok(Declaration { name: name.into(), line, group: None, binding: None, layout })
    }

    fn lower(&self, name: &str, ty: &TypeInner) -> Lowered {
        let layout = match *ty {
            TypeInner::Scalar(ty) => Layout::scalar(scalar(ty)?),
            TypeInner::Vector { size, scalar: ty } => Layout::vector(scalar(ty)?, size as u8),
            TypeInner::Matrix { columns, rows, scalar: ty } => {
                Layout::matrix(Rules::Wgsl, scalar(ty)?, columns as u8, rows as u8, false)
            }
            TypeInner::Array { base, size: ArraySize::Constant(len), .. } => {
                Layout::array(Rules::Wgsl, self.lowered[base.index()].clone()?, len.get().into())
            }
            TypeInner::Struct { ref members, .. } => self.structure(name, members)?,
            TypeInner::Array { .. } => {
                return Err("holds an array with no constant length, which a uniform cannot".into());
            }
            TypeInner::Atomic(_) => return Err("holds an atomic, which a uniform cannot".into()),
            _ => return Err("holds a pointer or a resource, which a uniform cannot".into()),
        };
        layout.check_limits().map_err(|limit| limit.to_string())?;
        Ok(layout)
    }

    fn structure(&self, name: &str, members: &[StructMember]) -> Lowered {
        let outlines = self.outline.members.get(name).filter(|outlines| !outlines.is_empty());
        let outlines = outlines.ok_or("holds a struct that declares no members")?;
        let fields = members.iter().zip(outlines).map(|(member, outline)| {
            let layout = self.lowered[member.ty.index()].clone()?;
            let mut field = Field::new(member.name.clone().unwrap_or_default(), layout);
            for (attribute, constant, value) in [
                ("size", &outline.size, &mut field.extent.size),
                ("align", &outline.align, &mut field.extent.align),
            ] {
                let Some(constant) = constant else { continue };
                match self.constants.get(constant.as_str()) {
                    Some(given) if given >= value => *value = *given,
                    _ => {
                        let line = outline.line;
                        return Err(format!(
                            "needs `@{attribute}({value})` or more on line {line}"
                        ));
                    }
                }
            }
            Ok(field)
        });
        Ok(Layout::structure(Rules::Wgsl, name, fields.collect::<Result<Vec<_>, String>>()?))
    }
}

fn scalar(scalar: naga::Scalar) -> Result<Scalar, String> {
    Ok(match (scalar.kind, scalar.width) {
        (ScalarKind::Float, 2) => Scalar::F16,
        (ScalarKind::Float, 4) => Scalar::F32,
        (ScalarKind::Float, 8) => Scalar::F64,
        (ScalarKind::Sint, 4) => Scalar::I32,
        (ScalarKind::Uint, 4) => Scalar::U32,
        (ScalarKind::Sint, 8) => Scalar::I64,
        (ScalarKind::Uint, 8) => Scalar::U64,
        (ScalarKind::Bool, _) => Scalar::Bool,
        (_, width) => return Err(format!("holds a {width}-byte integer, which is not supported")),
    })
}

/// Compares one struct with what naga made of it.
fn difference(
    layout: &Layout,
    naga_members: &[StructMember],
    naga_size: u32,
    lines: &[u32],
) -> Option<Diagnostic> {
    let name = layout.name()?;
    let members = || layout.members().iter().zip(naga_members).zip(lines);
    let moved = members().find(|((ours, theirs), _)| ours.offset != u64::from(theirs.offset));
    let (culprit, line, message) = match moved {
        Some(((ours, theirs), &line)) => {
            let (member, offset, naga) = (&ours.name, ours.offset, theirs.offset);
            let reading = if ours.layout.is_aggregate() && u64::from(naga) % ALIGN != 0 {
                format!("puts it at {naga}, and so refuses it in a uniform")
            } else {
                format!("reads it at {naga}")
            };
            let message = format!(
                "WGSL puts `{name}.{member}` at offset {offset}, but wgpu (naga) {reading}"
            );
            (ours, line, message)
        }
        None if layout.size() != u64::from(naga_size) => {
            let ((culprit, _), &line) = members().max_by_key(|((it, _), _)| it.extent.align)?;
            let size = layout.size();
            let message =
                format!("WGSL makes `{name}` {size} bytes, but wgpu (naga) makes it {naga_size}");
            (culprit, line, message)
        }
        None => return None,
    };
    Some(Diagnostic::new(line, message).with_cure(format!(
        "naga ignores `@align` inside a nested struct, so put `@align({})` on `{}` too",
        culprit.extent.align, culprit.name
    )))
}
