//! The Rust type and `#[uniform(…)]` attribute for each shader type.

use uniform_arena_layout::map::ROW_BYTES;
use uniform_arena_layout::restate::identity;
use uniform_arena_layout::{Extent, Kind, Layout, Member, Rules, Scalar};

use super::Module;

#[derive(Clone)]
pub struct Type {
    pub name: String,
    /// The attribute that says how it is packed.
    pub form: Option<&'static str>,
    /// The room that the derive gives it.
    pub extent: Extent,
}

impl Module {
    /// Fails with the end of a sentence about the member.
    pub(super) fn type_of(&mut self, layout: &Layout) -> Result<Type, String> {
        let mut extent = layout.extent();
        let (name, form) = match *layout.kind() {
            Kind::Scalar(scalar) => (self.scalar(scalar)?.into(), None),
            Kind::Vector { scalar, len, .. } => match scalar {
                Scalar::F32 => (self.glam(format!("Vec{len}")), None),
                Scalar::I32 => (self.glam(format!("IVec{len}")), None),
                Scalar::U32 => (self.glam(format!("UVec{len}")), None),
                Scalar::Bool => (self.glam(format!("BVec{len}")), None),
                _ => (format!("[{}; {len}]", self.scalar(scalar)?), Some("vector")),
            },
            Kind::Matrix { scalar: Scalar::F32, columns, rows, stride, row_major, .. } => {
                extent.align = ROW_BYTES;
                let (columns, rows) = if row_major { (rows, columns) } else { (columns, rows) };
                self.matrix(columns, rows, stride)?
            }
            Kind::Matrix { .. } => return Err("the derive's matrices are of `f32` only".into()),
            Kind::Array { ref element, len, stride, .. } => {
                let ty = self.type_of(element)?;
                let std140 = Rules::Std140.stride(ty.extent);
                if std140 != stride {
                    return Err(format!("its stride is {stride}, but std140's is {std140}"));
                }
                extent = Rules::Std140.array(ty.extent, len);
                let is_scalar = matches!(element.kind(), Kind::Scalar(_));
                (format!("[{}; {len}]", ty.name), if is_scalar { Some("array") } else { ty.form })
            }
            _ => return Ok(self.structs[&identity(layout)].clone()),
        };
        Ok(Type { name, form, extent })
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
            (2, 2, _) => (self.glam("Mat2".into()), Some("packed")),
            (4, 2, _) => ("[f32; 8]".into(), Some("packed")),
            (_, 2, _) => return Err("its matrices are 24 bytes, but std140's are 48".into()),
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
            _ => return Err("the derive has no 64-bit numbers".into()),
        })
    }

    fn glam(&mut self, name: String) -> String {
        self.glam.insert(name.clone());
        name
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
    (scalar == Scalar::F16 || !fills_rows)
        .then(|| (Layout::vector(scalar, rows), stride, columns.into()))
}
