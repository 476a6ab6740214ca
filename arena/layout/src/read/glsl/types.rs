//! Built-in types, structs and member lists.

use std::collections::HashSet;

use super::member::Declared;
use super::naga;
use super::qualifiers::Qualifiers;
use super::scope::Scope;
use crate::layout::{Field, Layout};
use crate::read::diagnostic::Diagnostic;
use crate::read::token::{Cursor, Token};
use crate::rules::{Rules, Scalar};
use crate::walk::Elements;

/// Each scalar, with the prefix of its vectors and matrices.
const SCALARS: [(&str, &str, Scalar); 16] = [
    ("float", "", Scalar::F32),
    ("int", "i", Scalar::I32),
    ("uint", "u", Scalar::U32),
    ("bool", "b", Scalar::Bool),
    ("double", "d", Scalar::F64),
    ("float16_t", "f16", Scalar::F16),
    ("float32_t", "f32", Scalar::F32),
    ("float64_t", "f64", Scalar::F64),
    ("int8_t", "i8", Scalar::I8),
    ("uint8_t", "u8", Scalar::U8),
    ("int16_t", "i16", Scalar::I16),
    ("uint16_t", "u16", Scalar::U16),
    ("int32_t", "i32", Scalar::I32),
    ("uint32_t", "u32", Scalar::U32),
    ("int64_t", "i64", Scalar::I64),
    ("uint64_t", "u64", Scalar::U64),
];

impl<'a> Scope<'a> {
    /// Reads `struct Name { … }`.
    pub(super) fn structure(&mut self, rest: &mut Cursor<'a>) -> Result<(), Diagnostic> {
        rest.expect("struct")?;
        let name = if rest.peek(0) == "{" { None } else { Some(rest.name()?) };
        let mut body = *rest;
        rest.bracketed()?;
        let Some(name) = name else { return Ok(()) };
        let layout = self.members(&mut body).and_then(|members| {
            let fields = members.iter().map(|member| {
                let Qualifiers { offset, align, row_major, .. } = member.qualifiers;
                if offset.or(align).is_some() || row_major.is_some() {
                    let message = "only the members of a block take `layout(…)`, not a struct's";
                    return Err(member.name.error(message));
                } else if member.is_open_ended {
                    return Err(no_length(member.name));
                }
                Ok(Field::new(member.name.text, member.layout.clone()))
            });
            let fields: Vec<_> = fields.collect::<Result<_, _>>()?;
            let places = members.iter().map(|member| member.name.line.into()).collect();
            self.shader.member_places.insert(name.text.into(), places);
            self.shader.naga_syntax.insert(name.text.into(), naga::syntax_faults(&members));
            self.shader.naga_struct_faults.extend(naga::struct_faults(name, &members));
            within_limits(
                name,
                Layout::structure(Rules::Std140, name.text, fields),
                Elements::First,
            )
        });
        let mut declared = self.with_doubts(layout);
        match self.types.get(name.text) {
            None => self.struct_order.push(name),
            // A file of several stages may declare it in each.
            Some(old)
                if old.as_ref().ok().map(|it| &it.0) == declared.as_ref().ok().map(|it| &it.0) => {}
            Some(_) => declared = Err(declared_twice(name)),
        }
        self.types.insert(name.text, declared);
        Ok(())
    }

    /// Reads `{ float a, b[2]; … }`.
    pub(super) fn members(&self, rest: &mut Cursor<'a>) -> Result<Vec<Declared<'a>>, Diagnostic> {
        let (mut members, mut names) = (Vec::new(), HashSet::new());
        rest.expect("{")?;
        while members.is_empty() || !rest.eat("}") {
            let qualifiers = Qualifiers::parse(rest)?;
            let ty = rest.name()?;
            let (element, inner) = (self.named_type(ty)?, self.dimensions(rest)?);
            loop {
                let name = rest.name()?;
                if !names.insert(name.text) {
                    return Err(declared_twice(name));
                }
                let outer = self.dimensions(rest)?;
                let lengths = [&outer[..], &inner].concat();
                if lengths.iter().skip(1).any(Option::is_none) {
                    return Err(no_length(name));
                }
                let layout = lengths.iter().try_rfold(element.clone(), |element, len| {
                    let array = Layout::array(Rules::Std140, element, len.unwrap_or(1).into());
                    within_limits(name, array, Elements::First)
                })?;
                members.push(Declared {
                    name,
                    qualifiers,
                    layout,
                    is_open_ended: lengths.first() == Some(&None),
                    has_uneven_dimensions: [&outer, &inner]
                        .iter()
                        .any(|run| run.iter().ne(run.iter().rev())),
                });
                if !rest.eat(",") {
                    break;
                }
            }
            rest.expect(";")?;
        }
        Ok(members)
    }

    fn named_type(&self, name: Token<'_>) -> Result<Layout, Diagnostic> {
        if let Some(declared) = self.types.get(name.text) {
            return self.rely_on(declared).cloned();
        }
        built_in(name.text).ok_or_else(|| match name.text {
            "struct" => name
                .error("a struct cannot be declared inside a block or another struct")
                .with_cure("declare it above"),
            ty if ["sampler", "image", "texture"].iter().any(|opaque| ty.contains(opaque)) => name
                .error(format!("`{ty}` is an opaque type, which has no bytes to lay out"))
                .with_cure("make it a uniform of its own"),
            ty => {
                let cure = format!("declare it above, put its file first with `--prelude`, or pass `-D {ty}=TYPE` if it is a macro");
                self.undeclared(ty, name.error(format!("unknown type `{ty}`")).with_cure(cure))
            }
        })
    }

    /// Reads any `[2][3]`, of which the last is the innermost. `[]` gives `None`.
    fn dimensions(&self, rest: &mut Cursor<'a>) -> Result<Vec<Option<u32>>, Diagnostic> {
        let mut lengths = Vec::new();
        while rest.eat("[") {
            let length =
                (rest.peek(0) != "]").then(|| self.count(rest.operand(), "an array's length", 1));
            lengths.push(length.transpose()?);
            rest.expect("]")?;
        }
        Ok(lengths)
    }
}

pub fn within_limits(
    name: Token<'_>,
    layout: Layout,
    elements: Elements,
) -> Result<Layout, Diagnostic> {
    let refusal = |limit| name.error(format!("`{}` {limit}", name.text));
    layout.check_limits_for(elements).map_err(refusal)?;
    Ok(layout)
}

pub fn no_length(name: Token<'_>) -> Diagnostic {
    name.error(format!(
        "`{}` has no length, which only the last member of a storage block may lack",
        name.text
    ))
}

fn declared_twice(name: Token<'_>) -> Diagnostic {
    name.error(format!("`{}` is declared twice", name.text))
}

fn built_in(name: &str) -> Option<Layout> {
    SCALARS.iter().find_map(|&(scalar_name, prefix, scalar)| {
        if name == scalar_name {
            return Some(Layout::scalar(scalar));
        }
        let count = |digit: u8| (b'2'..=b'4').contains(&digit).then(|| digit - b'0');
        let (columns, rows) = match *name.strip_prefix(prefix)?.as_bytes() {
            [b'v', b'e', b'c', len] => return Some(Layout::vector(scalar, count(len)?)),
            [b'm', b'a', b't', size] => (size, size),
            [b'm', b'a', b't', columns, b'x', rows] => (columns, rows),
            _ => return None,
        };
        let matrix = Layout::matrix(Rules::Std140, scalar, count(columns)?, count(rows)?, false);
        matches!(scalar, Scalar::F16 | Scalar::F32 | Scalar::F64).then_some(matrix)
    })
}
