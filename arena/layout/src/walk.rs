//! Walks over the parts of a [`Layout`].

use std::collections::HashSet;
use std::{iter, ptr};

use crate::layout::{Kind, Layout, Member};
use crate::rules::Scalar;

/// Which elements a walk visits, in an array of structs or of arrays.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[doc(hidden)]
pub enum Elements {
    All,
    First,
}

/// A scalar, vector or matrix, or an array of one: what OpenGL calls an active uniform.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Leaf<'a> {
    /// Its name from the outermost type, such as `lamps[1].power`. Empty if it is that type.
    pub path: String,
    /// Bytes from the start of the outermost type.
    pub offset: u64,
    /// Its type.
    pub layout: &'a Layout,
}

impl Leaf<'_> {
    /// Bytes between its elements, if it is an array.
    pub fn array_stride(&self) -> Option<u64> {
        match self.layout.kind() {
            Kind::Array { stride, .. } => Some(*stride),
            _ => None,
        }
    }

    /// Bytes between its columns (rows, if row-major), if it is a matrix or an array of them.
    pub fn matrix_stride(&self) -> Option<u64> {
        match self.layout.innermost().kind() {
            Kind::Matrix { stride, .. } => Some(*stride),
            _ => None,
        }
    }
}

impl Layout {
    /// Its leaves by rising offset, with arrays of structs and outer array dimensions expanded.
    ///
    /// ```
    /// use uniform_arena_layout::{Field, Layout, Rules, Scalar};
    ///
    /// let power = Field::new("power", Layout::scalar(Scalar::F32));
    /// let lamp = Layout::structure(Rules::Std140, "Lamp", [power]);
    /// let lamps = Layout::array(Rules::Std140, lamp, 2);
    /// let last = lamps.leaves().last().unwrap();
    /// assert_eq!((last.path.as_str(), last.offset), ("[1].power", 16));
    /// ```
    pub fn leaves(&self) -> impl Iterator<Item = Leaf<'_>> {
        self.walk(Elements::All, Self::is_leaf)
    }

    /// The parts that are `wanted`, itself included, each before those that it holds.
    #[doc(hidden)]
    pub fn walk(
        &self,
        elements: Elements,
        wanted: fn(&Self) -> bool,
    ) -> impl Iterator<Item = Leaf<'_>> {
        // Each open aggregate, with the index of its next child.
        let mut open = vec![(Leaf { path: String::new(), offset: 0, layout: self }, 0)];
        iter::from_fn(move || {
            loop {
                let (node, index) = open.pop()?;
                let child = match node.layout.kind() {
                    Kind::Struct { members, .. } => members.get(index as usize).map(|member| {
                        let dot = if node.path.is_empty() { "" } else { "." };
                        ([&node.path, dot, &member.name].concat(), member.offset, &member.layout)
                    }),
                    Kind::Array { element, len, stride } if element.is_aggregate() => {
                        let visited = if elements == Elements::All { *len } else { 1 };
                        (index < visited)
                            .then(|| (format!("{}[{index}]", node.path), index * stride, element))
                    }
                    _ if wanted(node.layout) => return Some(node),
                    _ => None,
                };
                if let Some((path, offset, layout)) = child {
                    let found = (index == 0 && wanted(node.layout)).then(|| node.clone());
                    let offset = node.offset.saturating_add(offset);
                    open.extend([(node, index + 1), (Leaf { path, offset, layout }, 0)]);
                    if found.is_some() {
                        return found;
                    }
                }
            }
        })
    }

    /// Whether it is a scalar, vector or matrix, or an array of one.
    #[doc(hidden)]
    pub fn is_leaf(&self) -> bool {
        match self.kind() {
            Kind::Array { element, .. } => !element.is_aggregate(),
            _ => !self.is_aggregate(),
        }
    }

    /// The type of its components, unless it is a struct or an array of them.
    #[doc(hidden)]
    pub fn component(&self) -> Option<Scalar> {
        match *self.innermost().kind() {
            Kind::Scalar(scalar) | Kind::Vector { scalar, .. } | Kind::Matrix { scalar, .. } => {
                Some(scalar)
            }
            _ => None,
        }
    }

    /// Whether it is a row-major matrix, or an array of them.
    #[doc(hidden)]
    pub fn is_row_major(&self) -> bool {
        matches!(self.innermost().kind(), Kind::Matrix { row_major: true, .. })
    }

    /// The distinct structs in it, itself included, each after those that it holds.
    #[doc(hidden)]
    pub fn structs(&self) -> Vec<&Self> {
        let mut found = Vec::new();
        self.collect_structs(&mut HashSet::new(), &mut found);
        found
    }

    /// Its name, if it is a struct.
    pub fn name(&self) -> Option<&str> {
        match self.kind() {
            Kind::Struct { name, .. } => Some(name),
            _ => None,
        }
    }

    /// Its members; none unless it is a struct.
    pub fn members(&self) -> &[Member] {
        match self.kind() {
            Kind::Struct { members, .. } => members,
            _ => &[],
        }
    }

    /// The type that is left when every array dimension is taken off.
    #[doc(hidden)]
    pub fn innermost(&self) -> &Self {
        match self.kind() {
            Kind::Array { element, .. } => element.innermost(),
            _ => self,
        }
    }

    /// Whether it is an array or a struct.
    #[doc(hidden)]
    pub fn is_aggregate(&self) -> bool {
        matches!(self.kind(), Kind::Array { .. } | Kind::Struct { .. })
    }

    fn collect_structs<'a>(&'a self, seen: &mut HashSet<*const Kind>, found: &mut Vec<&'a Self>) {
        let inner = self.innermost();
        if inner.is_aggregate() && seen.insert(ptr::from_ref(inner.kind())) {
            for member in inner.members() {
                member.layout.collect_structs(seen, found);
            }
            found.push(inner);
        }
    }
}
