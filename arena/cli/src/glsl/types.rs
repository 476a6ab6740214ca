//! Built-in types, structs and member lists.

use std::collections::HashSet;

use uniform_arena_layout::{Field, Layout, Rules, Scalar};

use super::Reader;
use super::qualifiers::Qualifiers;
use crate::shader::Diagnostic;
use crate::token::{self, Cursor, Token};

/// Each scalar, with the prefix of its vectors and matrices.
const SCALARS: [(&str, &str, Scalar); 12] = [
    ("float", "", Scalar::F32),
    ("int", "i", Scalar::I32),
    ("uint", "u", Scalar::U32),
    ("bool", "b", Scalar::Bool),
    ("double", "d", Scalar::F64),
    ("float16_t", "f16", Scalar::F16),
    ("float32_t", "f32", Scalar::F32),
    ("float64_t", "f64", Scalar::F64),
    ("int32_t", "i32", Scalar::I32),
    ("uint32_t", "u32", Scalar::U32),
    ("int64_t", "i64", Scalar::I64),
    ("uint64_t", "u64", Scalar::U64),
];

/// A member, with its type as std140 and column-major.
pub struct Declared<'a> {
    pub name: Token<'a>,
    pub qualifiers: Qualifiers<'a>,
    pub layout: Layout,
}

impl<'a> Reader<'a> {
    /// Reads `struct Name { … }`.
    pub(super) fn structure(&mut self, rest: &mut Cursor<'a>) -> Result<(), Diagnostic> {
        rest.expect("struct")?;
        let name = if rest.peek(0) == "{" { None } else { Some(rest.name()?) };
        let mut body = *rest;
        rest.expect("{")?;
        let mut depth = 1;
        while depth > 0 {
            depth += rest.advance().as_ref().map_or(-1, token::nesting);
        }
        let Some(name) = name else { return Ok(()) };
        let layout = self.members(&mut body).and_then(|members| {
            let fields = members.iter().map(|member| {
                let Qualifiers { offset, align, row_major, .. } = member.qualifiers;
                if offset.or(align).is_some() || row_major.is_some() {
                    let message = "only the members of a block take `layout(…)`, not a struct's";
                    return Err(member.name.error(message));
                }
                Ok(Field::new(member.name.text, member.layout.clone()))
            });
            let fields: Vec<_> = fields.collect::<Result<_, _>>()?;
            let lines = members.iter().map(|member| member.name.line).collect();
            self.shader.member_lines.insert(name.text.into(), lines);
            within_limits(name, Layout::structure(Rules::Std140, name.text, fields))
        });
        self.struct_order.push(name);
        match self.structs.insert(name.text, layout) {
            Some(_) => Err(declared_twice(name)),
            None => Ok(()),
        }
    }

    /// Reads `{ float a, b[2]; … }`.
    pub(super) fn members(&self, rest: &mut Cursor<'a>) -> Result<Vec<Declared<'a>>, Diagnostic> {
        let (mut members, mut names) = (Vec::new(), HashSet::new());
        rest.expect("{")?;
        while members.is_empty() || !rest.eat("}") {
            let qualifiers = Qualifiers::parse(rest)?;
            let ty = rest.name()?;
            let layout = self.dimensions(ty, self.named_type(ty)?, rest)?;
            loop {
                let name = rest.name()?;
                if !names.insert(name.text) {
                    return Err(declared_twice(name));
                }
                let layout = self.dimensions(name, layout.clone(), rest)?;
                members.push(Declared { name, qualifiers, layout });
                if !rest.eat(",") {
                    break;
                }
            }
            rest.expect(";")?;
        }
        Ok(members)
    }

    fn named_type(&self, name: Token<'_>) -> Result<Layout, Diagnostic> {
        if let Some(declared) = self.structs.get(name.text) {
            return declared.clone();
        }
        built_in(name.text).ok_or_else(|| match name.text {
            "struct" => name
                .error("a struct cannot be declared inside a block or another struct")
                .with_cure("declare it above"),
            ty if ["sampler", "image", "texture"].iter().any(|opaque| ty.contains(opaque)) => name
                .error(format!("`{ty}` is an opaque type, which has no bytes to lay out"))
                .with_cure("make it a uniform of its own"),
            ty if is_narrow_integer(ty) => name
                .error(format!("`{ty}` is of 8-bit or 16-bit integers, which are not supported")),
            ty => name
                .error(format!("unknown type `{ty}`"))
                .with_cure(format!("declare it above, or pass `-D {ty}=TYPE` if it is a macro")),
        })
    }

    /// Reads any `[2][3]`, of which the last is the innermost.
    fn dimensions(
        &self,
        name: Token<'_>,
        element: Layout,
        rest: &mut Cursor<'a>,
    ) -> Result<Layout, Diagnostic> {
        let mut lengths = Vec::new();
        while rest.eat("[") {
            if rest.peek(0) == "]" {
                let message = format!("`{}` has no length, which a uniform needs", name.text);
                return Err(name.error(message));
            }
            lengths.push(self.count(rest.operand(), "an array's length", 1)?);
            rest.expect("]")?;
        }
        lengths.into_iter().try_rfold(element, |element, len| {
            within_limits(name, Layout::array(Rules::Std140, element, len.into()))
        })
    }
}

pub fn within_limits(name: Token<'_>, layout: Layout) -> Result<Layout, Diagnostic> {
    layout.check_limits().map_err(|limit| name.error(format!("`{}` {limit}", name.text)))?;
    Ok(layout)
}

fn declared_twice(name: Token<'_>) -> Diagnostic {
    name.error(format!("`{}` is declared twice", name.text))
}

fn is_narrow_integer(name: &str) -> bool {
    ["int8_t", "int16_t", "uint8_t", "uint16_t"].contains(&name)
        || ["i8vec", "i16vec", "u8vec", "u16vec"].iter().any(|prefix| name.starts_with(prefix))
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
