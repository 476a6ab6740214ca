//! Claims on values that have no Rust type.

use super::Schema;
use crate::binding::{View, sealed::Bindable};
use crate::declare::wgsl_type;
use crate::handle::{Key, sealed::Entry};
use crate::layout::{Field, Kind, Layout, Rules};
use crate::{Error, Result};

/// Names a value whose type is a [`Schema`]. A reference to it goes wherever a
/// [`Handle`](crate::Handle) does: to `bind`, `offset`, `bytes` or `remove`.
///
/// Its clones name the same value.
#[derive(Clone, Debug)]
pub struct Record {
    pub(crate) key: Key,
    pub(crate) schema: Schema,
}

impl Record {
    /// Its type.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }
}

impl Entry for &Record {
    #[inline]
    fn key(&self) -> Key {
        self.key
    }
}

impl Bindable for Record {
    #[inline]
    fn view(&self) -> View {
        View::of_slot(self.key, self.schema.shape())
    }
}

impl Bindable for &Record {
    #[inline]
    fn view(&self) -> View {
        Record::view(self)
    }
}

impl Schema {
    /// Refuses a layout that wgpu's GL backend misreads. It hands GL the bare members, without
    /// `@size` or `@align`, in a std140 block.
    pub(crate) fn check_on_gl(&self) -> Result<()> {
        let on_gl = as_std140(self.layout());
        let mut pairs = self.layout().leaves().zip(on_gl.leaves());
        let moved = pairs.find(|(ours, theirs)| {
            (ours.offset, ours.layout.size()) != (theirs.offset, theirs.layout.size())
        });
        let Some((ours, theirs)) = moved else { return Ok(()) };
        let problem = format!(
            "WGSL gives `{}` ({}) {} bytes at offset {}, but wgpu's GL backend reads {} at {}; \
             use vectors for a two-row matrix, and filler members for `@size` and `@align`",
            if ours.path.is_empty() { self.name() } else { &ours.path },
            wgsl_type(ours.layout),
            ours.layout.size(),
            ours.offset,
            theirs.layout.size(),
            theirs.offset,
        );
        Err(Error::BadShader { line: self.line(), problem: problem.into() })
    }
}

fn as_std140(layout: &Layout) -> Layout {
    match *layout.kind() {
        Kind::Matrix { scalar, columns, rows, row_major, .. } => {
            Layout::matrix(Rules::Std140, scalar, columns, rows, row_major)
        }
        Kind::Array { ref element, len, .. } => {
            Layout::array(Rules::Std140, as_std140(element), len)
        }
        Kind::Struct { ref name, ref members, .. } => {
            let fields = members.iter().map(|it| Field::new(&it.name, as_std140(&it.layout)));
            Layout::structure(Rules::Std140, name, fields)
        }
        _ => layout.clone(),
    }
}
