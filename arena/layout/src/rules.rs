//! Sizes, alignments and strides, as `const fn`.
//!
//! Sources: OpenGL ES 3.0 §2.12.6.4 "Standard Uniform Block Layout" and WGSL "Memory Layout".
//! All arithmetic saturates, so an absurd type gets an absurd size and never a small, wrapped one.

/// std140 rounds arrays, matrix columns and structs up to the alignment of a `vec4`.
const VEC4_ALIGN: u64 = 16;

/// The type of one component.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Scalar {
    /// A 16-bit float.
    F16,
    /// A 32-bit float.
    F32,
    /// A 64-bit float.
    F64,
    /// A 32-bit signed integer.
    I32,
    /// A 32-bit unsigned integer.
    U32,
    /// A 64-bit signed integer.
    I64,
    /// A 64-bit unsigned integer.
    U64,
    /// Zero or one, in 32 bits.
    Bool,
    /// An 8-bit signed integer, which only GLSL and SPIR-V have.
    I8,
    /// An 8-bit unsigned integer, which only GLSL and SPIR-V have.
    U8,
    /// A 16-bit signed integer.
    I16,
    /// A 16-bit unsigned integer.
    U16,
}

impl Scalar {
    /// Its size in bytes, which is also its alignment.
    pub const fn size(self) -> u64 {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::F16 | Self::I16 | Self::U16 => 2,
            Self::F32 | Self::I32 | Self::U32 | Self::Bool => 4,
            Self::F64 | Self::I64 | Self::U64 => 8,
        }
    }
}

/// The room a type takes, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Extent {
    /// The distance from its first byte to where the next member may start.
    pub size: u64,
    /// Its offset is a multiple of this.
    pub align: u64,
}

impl Extent {
    /// A scalar, under any rules.
    pub const fn scalar(scalar: Scalar) -> Self {
        Self::vector(scalar, 1)
    }

    /// A vector, under std140 and WGSL. Three components align like four.
    pub const fn vector(scalar: Scalar, len: u8) -> Self {
        let len = len as u64;
        Self { size: scalar.size() * len, align: scalar.size() * len.next_power_of_two() }
    }
}

/// A set of layout rules.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Rules {
    /// GLSL's `std140`, which derived types follow.
    Std140,
    /// WGSL's natural layout. The uniform address space accepts or refuses it, but never pads it.
    /// GLSL's `std430` gives the same numbers.
    Wgsl,
    /// GLSL's `scalar`: everything aligns to its components, and nothing has tail padding.
    Scalar,
}

impl Rules {
    /// The distance between the elements of an array, or the columns of a matrix.
    pub const fn stride(self, element: Extent) -> u64 {
        round_up(element.size, self.aggregate_align(element.align))
    }

    /// An array of `len` elements.
    pub const fn array(self, element: Extent, len: u64) -> Extent {
        let stride = self.stride(element);
        let size = match self {
            Self::Scalar if len > 0 => stride.saturating_mul(len - 1).saturating_add(element.size),
            _ => stride.saturating_mul(len),
        };
        Extent { size, align: self.aggregate_align(element.align) }
    }

    /// A column-major matrix, which is laid out as an array of its columns.
    pub const fn matrix(self, scalar: Scalar, columns: u8, rows: u8) -> Extent {
        self.array(self.vector(scalar, rows), columns as u64)
    }

    pub(crate) const fn vector(self, scalar: Scalar, len: u8) -> Extent {
        let vector = Extent::vector(scalar, len);
        match self {
            Self::Scalar => Extent { size: vector.size, align: scalar.size() },
            _ => vector,
        }
    }

    /// Starts a struct with no members.
    #[doc(hidden)]
    pub const fn begin_struct(self) -> StructCursor {
        StructCursor { rules: self, end: 0, align: self.aggregate_align(1) }
    }

    const fn aggregate_align(self, align: u64) -> u64 {
        match self {
            Self::Std140 => max(align, VEC4_ALIGN),
            Self::Wgsl | Self::Scalar => align,
        }
    }
}

/// Places the members of a struct, one after another.
#[derive(Clone, Copy, Debug)]
#[doc(hidden)]
pub struct StructCursor {
    rules: Rules,
    end: u64,
    align: u64,
}

impl StructCursor {
    /// Places the next member and returns its offset.
    pub const fn place(&mut self, member: Extent) -> u64 {
        self.place_from(0, member)
    }

    /// Places the next member no earlier than `offset`, as GLSL's `layout(offset = …)` does.
    pub const fn place_from(&mut self, offset: u64, member: Extent) -> u64 {
        let offset = round_up(max(offset, self.end), member.align);
        self.end = offset.saturating_add(member.size);
        self.align = max(self.align, member.align);
        offset
    }

    /// The whole struct, tail padding included.
    pub const fn finish(self) -> Extent {
        let size = match self.rules {
            Rules::Scalar => self.end,
            _ => round_up(self.end, self.align),
        };
        Extent { size, align: self.align }
    }
}

const fn round_up(value: u64, multiple: u64) -> u64 {
    match value.checked_next_multiple_of(multiple) {
        Some(rounded) => rounded,
        None => u64::MAX,
    }
}

const fn max(a: u64, b: u64) -> u64 {
    if a > b { a } else { b }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FLOAT: Extent = Extent::scalar(Scalar::F32);

    /// The figures are from the table of alignments and sizes in the WGSL specification.
    #[test]
    fn wgsl_matrices_match_the_specification() {
        for (columns, rows, align, size) in [(2, 2, 8, 16), (3, 2, 8, 24), (3, 3, 16, 48)] {
            let matrix = Rules::Wgsl.matrix(Scalar::F32, columns, rows);
            assert_eq!(matrix, Extent { size, align });
        }
    }

    /// The figures are those that WebGL2 reports for this block.
    #[test]
    fn std140_pads_arrays_columns_and_structs_to_a_vec4() {
        let mut block = Rules::Std140.begin_struct();
        assert_eq!(block.place(Rules::Std140.matrix(Scalar::F32, 2, 2)), 0);
        assert_eq!(block.place(FLOAT), 32);
        assert_eq!(block.place(Rules::Std140.matrix(Scalar::F32, 3, 2)), 48);
        assert_eq!(block.finish().size, 96);
        assert_eq!(Rules::Std140.array(FLOAT, 5).size, 80);
    }

    #[test]
    fn sizes_saturate_rather_than_wrap() {
        let huge = Rules::Std140.array(Rules::Std140.array(FLOAT, 1 << 40), 1 << 40);
        let mut block = Rules::Std140.begin_struct();
        block.place(huge);
        block.place(FLOAT);
        assert_eq!(block.finish().size, u64::MAX);
    }
}
