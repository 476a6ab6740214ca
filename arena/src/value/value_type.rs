//! The type of a bound value, as far as it is known when the program runs.

use std::any::type_name;
use std::fmt;
use std::sync::Arc;

use uniform_arena_layout::Layout;

use crate::uniform::Uniform;

/// A type that was read from a shader.
#[derive(Debug)]
pub struct RecordType {
    pub(crate) name: String,
    pub(crate) layout: Layout,
}

#[derive(Clone, Debug)]
pub enum ValueType {
    /// Known by its name, since a `Uniform` need not be `'static` and so may have no `TypeId`.
    Rust {
        name: &'static str,
        size: usize,
        layout: fn() -> Layout,
    },
    Window {
        of: &'static str,
    },
    Record(Arc<RecordType>),
}

impl ValueType {
    #[inline]
    pub fn of<T: Uniform>() -> Self {
        Self::Rust { name: type_name::<T>(), size: T::SIZE, layout: T::layout }
    }

    #[inline]
    pub fn name(&self) -> &str {
        match self {
            Self::Record(record) => &record.name,
            _ => self.static_name(),
        }
    }

    /// For the errors whose fields take no other string.
    #[inline]
    pub fn static_name(&self) -> &'static str {
        match self {
            Self::Rust { name, .. } | Self::Window { of: name } => name,
            Self::Record(_) => "a record",
        }
    }

    /// Whether a shader that was written for one reads the other rightly.
    #[inline]
    pub fn is(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Rust { name, size, .. }, Self::Rust { name: other, size: other_size, .. }) => {
                size == other_size && (std::ptr::eq(*name, *other) || name == other)
            }
            _ => self.has_layout_of(other),
        }
    }

    #[cold]
    fn has_layout_of(&self, other: &Self) -> bool {
        self.layout().is_some_and(|layout| Some(layout) == other.layout())
    }

    fn layout(&self) -> Option<Layout> {
        match self {
            Self::Rust { layout, .. } => Some(layout()),
            Self::Window { .. } => None,
            Self::Record(record) => Some(record.layout.clone()),
        }
    }
}

impl fmt::Display for ValueType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Rust { name, .. } => write!(f, "a `{name}`"),
            Self::Window { of } => write!(f, "a window of `{of}`"),
            Self::Record(record) => write!(f, "a record of `{}`", record.name),
        }
    }
}
