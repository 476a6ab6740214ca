//! Run-time descriptions of laid-out types.

use std::sync::Arc;

use crate::rules::{Extent, Rules, Scalar};

/// A type with its size, alignment and the place of everything in it. Cheap to clone.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Layout {
    extent: Extent,
    kind: Arc<Kind>,
    pub(crate) complexity: Complexity,
}

/// What a [`Layout`] describes.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// One number.
    Scalar(Scalar),
    /// Two to four numbers.
    #[non_exhaustive]
    Vector {
        /// The type of a component.
        scalar: Scalar,
        /// How many components there are.
        len: u8,
    },
    /// A matrix.
    #[non_exhaustive]
    Matrix {
        /// The type of a component.
        scalar: Scalar,
        /// How many columns there are.
        columns: u8,
        /// How many rows there are.
        rows: u8,
        /// Bytes between columns, or between rows if `row_major`.
        stride: u64,
        /// Whether it is stored row by row, which only GLSL can ask for.
        row_major: bool,
    },
    /// An array of fixed length.
    #[non_exhaustive]
    Array {
        /// The type of an element.
        element: Layout,
        /// How many elements there are.
        len: u64,
        /// Bytes between elements.
        stride: u64,
    },
    /// A struct or a uniform block.
    #[non_exhaustive]
    Struct {
        /// The name it was declared with.
        name: String,
        /// Its members, by rising offset.
        members: Vec<Member>,
    },
}

/// A struct member that has been given its place.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Member {
    /// The name it was declared with.
    pub name: String,
    /// Bytes from the start of the struct.
    pub offset: u64,
    /// Its type.
    pub layout: Layout,
    /// The room it takes: that of its type, unless `@size` or `@align` says otherwise.
    #[doc(hidden)]
    pub extent: Extent,
}

/// A struct member that is yet to be placed: the input of [`Layout::structure`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Field {
    /// The name it was declared with.
    pub name: String,
    /// Its type.
    pub layout: Layout,
    /// The room it takes: that of its type, unless `@size` or `@align` says otherwise.
    #[doc(hidden)]
    pub extent: Extent,
    /// The earliest offset it may have: zero, unless `layout(offset = …)` says otherwise.
    #[doc(hidden)]
    pub min_offset: u64,
}

impl Field {
    /// A member with no layout attributes.
    pub fn new(name: impl Into<String>, layout: Layout) -> Self {
        Self { name: name.into(), extent: layout.extent, min_offset: 0, layout }
    }
}

impl Layout {
    /// A scalar.
    pub fn scalar(scalar: Scalar) -> Self {
        Self::new(Extent::scalar(scalar), Kind::Scalar(scalar))
    }

    /// A vector of `len` components.
    pub fn vector(scalar: Scalar, len: u8) -> Self {
        Self::new(Extent::vector(scalar, len), Kind::Vector { scalar, len })
    }

    /// A matrix, stored column by column unless `row_major`.
    pub fn matrix(rules: Rules, scalar: Scalar, columns: u8, rows: u8, row_major: bool) -> Self {
        let (vectors, components) = if row_major { (rows, columns) } else { (columns, rows) };
        let stride = rules.stride(rules.vector(scalar, components));
        let kind = Kind::Matrix { scalar, columns, rows, stride, row_major };
        Self::new(rules.matrix(scalar, vectors, components), kind)
    }

    /// An array of `len` elements.
    pub fn array(rules: Rules, element: Self, len: u64) -> Self {
        let extent = rules.array(element.extent, len);
        let stride = rules.stride(element.extent);
        Self::new(extent, Kind::Array { element, len, stride })
    }

    /// A struct, with `fields` placed in order.
    pub fn structure(
        rules: Rules,
        name: impl Into<String>,
        fields: impl IntoIterator<Item = Field>,
    ) -> Self {
        let mut cursor = rules.begin_struct();
        let members = fields
            .into_iter()
            .map(|field| Member {
                offset: cursor.place_from(field.min_offset, field.extent),
                name: field.name,
                layout: field.layout,
                extent: field.extent,
            })
            .collect();
        let name = name.into();
        Self::new(cursor.finish(), Kind::Struct { name, members })
    }

    /// Its size in bytes, tail padding included.
    pub fn size(&self) -> u64 {
        self.extent.size
    }

    /// Its size and alignment.
    pub fn extent(&self) -> Extent {
        self.extent
    }

    /// What it is made of.
    pub fn kind(&self) -> &Kind {
        &self.kind
    }

    pub(crate) fn new(extent: Extent, kind: Kind) -> Self {
        Self { extent, complexity: Complexity::of(&kind), kind: Arc::new(kind) }
    }
}

/// Counted as a type is built, because shared parts can make a walk exponential.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Complexity {
    pub depth: usize,
    pub leaves: u64,
    /// The leaves, if every array had one element.
    pub first_leaves: u64,
}

impl Complexity {
    fn of(kind: &Kind) -> Self {
        match kind {
            Kind::Array { element, len, .. } => {
                let Self { depth, leaves, first_leaves } = element.complexity;
                let copies = if element.is_aggregate() { *len } else { 1 };
                Self { depth: depth + 1, leaves: leaves.saturating_mul(copies), first_leaves }
            }
            Kind::Struct { members, .. } => {
                let parts = members.iter().map(|member| member.layout.complexity);
                parts.fold(Self { depth: 1, leaves: 0, first_leaves: 0 }, |whole, part| Self {
                    depth: whole.depth.max(part.depth + 1),
                    leaves: whole.leaves.saturating_add(part.leaves),
                    first_leaves: whole.first_leaves.saturating_add(part.first_leaves),
                })
            }
            _ => Self { depth: 0, leaves: 1, first_leaves: 1 },
        }
    }
}
