//! The Rust type and `#[uniform(…)]` attribute for each shader type.

use std::collections::{BTreeSet, HashMap};
use std::fmt;

use uniform_arena_layout::map::ROW_BYTES;
use uniform_arena_layout::restate::{Identity, identity};
use uniform_arena_layout::{Extent, Kind, Layout, Member, Rules, Scalar};

#[derive(Clone)]
pub struct Type {
    pub name: String,
    /// The attribute that says how it is packed.
    pub form: Option<&'static str>,
    /// The room that the derive gives it.
    pub extent: Extent,
}

/// The module of a struct that is written, and its name there.
pub type StructName = (String, String);

/// The structs of one shader that are written already, each with its module.
#[derive(Default)]
pub struct Types {
    /// The layout is kept so that its identity is not reused.
    structs: HashMap<Identity, (Layout, String, Type)>,
}

/// What a module uses from `glam` and `half`. `Display` writes the lines.
#[derive(Default)]
pub struct Imports {
    glam: BTreeSet<String>,
    uses_half: bool,
}

impl Types {
    pub fn has(&self, layout: &Layout) -> bool {
        self.structs.contains_key(&identity(layout))
    }

    pub fn insert(&mut self, layout: &Layout, module: String, ty: Type) {
        self.structs.insert(identity(layout), (layout.clone(), module, ty));
    }

    /// That of the struct which `layout` is, or is an array of.
    pub fn struct_in(&self, layout: &Layout) -> Option<StructName> {
        let (_, module, ty) = self.structs.get(&identity(layout.innermost()))?;
        Some((module.clone(), ty.name.clone()))
    }

    /// The type as `module` writes it. Fails with the end of a sentence about the member.
    pub fn of(&self, layout: &Layout, module: &str, imports: &mut Imports) -> Result<Type, String> {
        let ((name, form), extent) = match *layout.kind() {
            Kind::Scalar(scalar) => ((imports.scalar(scalar)?.into(), None), layout.extent()),
            Kind::Vector { scalar, len, .. } => {
                (imports.vector(scalar, len)?, Extent::vector(scalar, len))
            }
            Kind::Matrix { scalar: Scalar::F32, columns, rows, stride, row_major, .. } => {
                let (columns, rows) = if row_major { (rows, columns) } else { (columns, rows) };
                let extent = Extent { size: stride * u64::from(columns), align: ROW_BYTES };
                (imports.matrix(columns, rows, stride)?, extent)
            }
            Kind::Matrix { .. } => return Err("the derive's matrices are of `f32` only".into()),
            Kind::Array { ref element, len, stride, .. } => {
                let ty = self.of(element, module, imports)?;
                check_stride(&ty, stride)?;
                let form =
                    if matches!(element.kind(), Kind::Scalar(_)) { Some("array") } else { ty.form };
                ((format!("[{}; {len}]", ty.name), form), Rules::Std140.array(ty.extent, len))
            }
            _ => match &self.structs[&identity(layout)] {
                (_, home, ty) if home == module => return Ok(ty.clone()),
                (_, home, ty) => ((format!("super::{home}::{}", ty.name), None), ty.extent),
            },
        };
        Ok(Type { name, form, extent })
    }

    /// Whether derived values lie `stride` apart.
    pub fn check_stride(&self, element: &Layout, stride: u64) -> Result<(), String> {
        check_stride(&self.of(element, "", &mut Imports::default())?, stride)
    }
}

impl Type {
    /// Its default value, with each array written out.
    pub fn default_value(&self) -> String {
        let inner = self.name.trim_start_matches('[');
        let (brackets, lengths) = (&self.name[..self.name.len() - inner.len()], inner.find(';'));
        format!("{brackets}Default::default(){}", lengths.map_or("", |at| &inner[at..]))
    }
}

/// Whether it is or holds an array that the standard library gives no `Default`.
pub fn is_long_array(layout: &Layout) -> bool {
    const MAX_LEN_WITH_DEFAULT: u64 = 32;
    match layout.kind() {
        Kind::Array { element, len, .. } => *len > MAX_LEN_WITH_DEFAULT || is_long_array(element),
        _ => false,
    }
}

/// A type that holds no struct, as plain Rust arrays would have its numbers.
pub fn describe(layout: &Layout) -> String {
    let scalar = layout.component().map(|it| format!("{it:?}").to_lowercase()).unwrap_or_default();
    match layout.kind() {
        Kind::Vector { len, .. } => format!("[{scalar}; {len}]"),
        Kind::Matrix { columns, rows, row_major: true, .. } => {
            format!("[[{scalar}; {columns}]; {rows}]")
        }
        Kind::Matrix { columns, rows, .. } => format!("[[{scalar}; {rows}]; {columns}]"),
        Kind::Array { element, len, .. } => format!("[{}; {len}]", describe(element)),
        _ => scalar,
    }
}

fn check_stride(element: &Type, stride: u64) -> Result<(), String> {
    match Rules::Std140.stride(element.extent) {
        std140 if std140 == stride => Ok(()),
        std140 => Err(format!("its stride is {stride}, but std140's is {std140}")),
    }
}

impl Imports {
    pub fn extend(&mut self, other: Self) {
        self.glam.extend(other.glam);
        self.uses_half |= other.uses_half;
    }

    fn vector(
        &mut self,
        scalar: Scalar,
        len: u8,
    ) -> Result<(String, Option<&'static str>), String> {
        Ok(match scalar {
            Scalar::F32 => (self.glam(format!("Vec{len}")), None),
            Scalar::I32 => (self.glam(format!("IVec{len}")), None),
            Scalar::U32 => (self.glam(format!("UVec{len}")), None),
            Scalar::Bool => (self.glam(format!("BVec{len}")), None),
            _ => (format!("[{}; {len}]", self.scalar(scalar)?), Some("vector")),
        })
    }

    fn matrix(
        &mut self,
        columns: u8,
        rows: u8,
        stride: u64,
    ) -> Result<(String, Option<&'static str>), String> {
        let plain = format!("[[f32; {rows}]; {columns}]");
        Ok(match (columns, rows, stride) {
            (2, 2, ROW_BYTES) => (self.glam("Mat2".into()), Some("columns")),
            (_, 2, ROW_BYTES) => (plain, Some("columns")),
            (2, 2, 8) => (self.glam("Mat2".into()), Some("packed")),
            (4, 2, 8) => ("[f32; 8]".into(), Some("packed")),
            (_, 2, 8) => return Err("its matrices are 24 bytes, but std140's are 48".into()),
            _ if stride != ROW_BYTES => {
                return Err(format!("its columns are {stride} bytes apart, but std140's are 16"));
            }
            _ if columns == rows => (self.glam(format!("Mat{rows}")), None),
            _ => (plain, Some("matrix")),
        })
    }

    fn scalar(&mut self, scalar: Scalar) -> Result<&'static str, String> {
        self.uses_half |= scalar == Scalar::F16;
        Ok(match scalar {
            Scalar::F16 => "f16",
            Scalar::F32 => "f32",
            Scalar::I32 => "i32",
            Scalar::U32 => "u32",
            Scalar::Bool => "bool",
            _ => {
                return Err(format!(
                    "the derive has no {}-bit numbers of this kind",
                    scalar.size() * 8
                ));
            }
        })
    }

    fn glam(&mut self, name: String) -> String {
        self.glam.insert(name.clone());
        name
    }
}

impl fmt::Display for Imports {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &Vec::from_iter(self.glam.iter().map(String::as_str))[..] {
            [] => {}
            [one] => writeln!(f, "use glam::{one};")?,
            several => writeln!(f, "use glam::{{{}}};", several.join(", "))?,
        }
        if self.uses_half {
            writeln!(f, "use half::f16; // Needs the `half` feature of uniform-arena.")?;
        }
        Ok(())
    }
}

/// The type, stride and number of a matrix's columns, if no one field can hold it: it is of
/// `f16`, or its columns are 8 bytes apart and do not fill whole rows.
pub fn loose_columns(member: &Member) -> Option<(Layout, u64, u64)> {
    let Kind::Matrix { scalar, columns, rows, stride, row_major: false, .. } =
        *member.layout.kind()
    else {
        return None;
    };
    let fills_rows =
        member.offset.is_multiple_of(ROW_BYTES) && member.layout.size().is_multiple_of(ROW_BYTES);
    (scalar == Scalar::F16 || rows == 2 && !fills_rows)
        .then(|| (Layout::vector(scalar, rows), stride, columns.into()))
}
