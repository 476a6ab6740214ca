//! Turns a std140 type into one with the same offsets under every backend's rules.
//!
//! The result has only types on which WGSL and std140 agree, and members in every gap on which they
//! do not.

use uniform_arena_layout::{Field, Kind, Layout, Rules, Scalar};

use super::syntax::Language;

/// Uniform arrays and structs lie on multiples of this.
const ROW: u64 = 16;
const WORD: u64 = Scalar::U32.size();

/// The member of a struct that exists only to pad or to hold one value.
const WRAPPED: &str = "value";

pub(super) fn portable(layout: &Layout, language: Language) -> Layout {
    match *layout.kind() {
        Kind::Scalar(scalar) => Layout::scalar(shareable(scalar)),
        Kind::Vector { scalar, len, .. } => Layout::vector(shareable(scalar), len),
        Kind::Matrix { scalar, columns, rows: 2, .. } => {
            Layout::matrix(Rules::Wgsl, scalar, columns, 4, false)
        }
        Kind::Array { ref element, len, stride, .. } => {
            let nests = language.has_arrays_of_arrays();
            Layout::array(Rules::Wgsl, Cell::new(element, stride, nests, language).layout, len)
        }
        Kind::Struct { ref name, ref members, .. } => {
            let members =
                members.iter().map(|it| (&*it.name, it.offset, portable(&it.layout, language)));
            with_filler(name, members.collect(), layout.size())
        }
        _ => layout.clone(),
    }
}

/// A type that holds one value and takes up a given stride.
pub(super) struct Cell {
    pub layout: Layout,
    access: CellAccess,
}

enum CellAccess {
    /// What follows an expression of the cell's type to get at the value, such as `.xy`.
    Suffix(String),
    /// The cell has the members of this struct, and more filler.
    Members(Layout),
}

impl Cell {
    pub fn new(value: &Layout, stride: u64, may_be_array: bool, language: Language) -> Self {
        let value = portable(value, language);
        let is_array = matches!(value.kind(), Kind::Array { .. });
        if Rules::Wgsl.stride(value.extent()) == stride && (may_be_array || !is_array) {
            return Self { layout: value, access: CellAccess::Suffix(String::new()) };
        }
        Self::padded(value, stride)
    }

    /// Like [`new`](Self::new). A struct's members are reached alike, whatever the stride.
    pub fn with_same_members(value: &Layout, stride: u64, language: Language) -> Self {
        let cell = Self::new(value, stride, false, language);
        let value = portable(value, language);
        if value.name().is_none() || value.size() == stride {
            return cell;
        }
        let members = value.members().iter().map(|it| (&*it.name, it.offset, it.layout.clone()));
        let layout = with_filler(cell.layout.name().unwrap_or_default(), members.collect(), stride);
        Self { layout, access: CellAccess::Members(value) }
    }

    /// For a struct that is portable already, and whose members must not be named.
    pub fn around(value: Layout, stride: u64) -> Self {
        if value.size() == stride {
            return Self { layout: value, access: CellAccess::Suffix(String::new()) };
        }
        Self::padded(value, stride)
    }

    /// An expression for the value in `cell`.
    pub fn value_of(&self, cell: &str) -> String {
        match &self.access {
            CellAccess::Suffix(suffix) => format!("{cell}{suffix}"),
            CellAccess::Members(value) => {
                let members: Vec<_> =
                    value.members().iter().map(|it| format!("{cell}.{}", it.name)).collect();
                format!("{}({})", value.name().unwrap_or_default(), members.join(", "))
            }
        }
    }

    /// The type of a whole uniform variable, which WebGL2 wants in whole rows.
    pub fn for_variable(value: &Layout, language: Language) -> Layout {
        let value = portable(value, language);
        if value.size().is_multiple_of(ROW) { value } else { Self::padded(value, ROW).layout }
    }

    fn padded(value: Layout, stride: u64) -> Self {
        if let Kind::Scalar(scalar) | Kind::Vector { scalar, .. } = *value.kind() {
            let wide = Layout::vector(scalar, 4);
            if wide.size() == stride {
                let len = (value.size() / scalar.size()) as usize;
                return Self {
                    layout: wide,
                    access: CellAccess::Suffix(format!(".{}", &"xyzw"[..len])),
                };
            }
        }
        // `array<vec4f, 2>` goes in as `array_vec4f_2`. GLSL reserves double underscores.
        let name = format!("Cell{stride} {}", Language::Wgsl.type_name(&value));
        let words = name.split(['<', '>', ',', ' ', '_']).filter(|word| !word.is_empty());
        let name = words.collect::<Vec<_>>().join("_");
        let layout = with_filler(&name, vec![(WRAPPED, 0, value)], stride);
        Self { layout, access: CellAccess::Suffix(format!(".{WRAPPED}")) }
    }
}

fn shareable(scalar: Scalar) -> Scalar {
    if scalar == Scalar::Bool { Scalar::U32 } else { scalar }
}

/// A struct of `size` bytes with each member at its offset.
fn with_filler(name: &str, members: Vec<(&str, u64, Layout)>, size: u64) -> Layout {
    let mut filler_names = (0..)
        .map(|number| format!("_pad{number}"))
        .filter(|filler| members.iter().all(|(name, ..)| name != filler));
    let mut fields = Vec::new();
    let mut fill_gap = |fields: &mut Vec<Field>, mut from: u64, to: u64, next_align: u64| {
        // naga pads HLSL in whole words, so half a word needs a member even if alignment skips it.
        let to = if from.next_multiple_of(next_align) == to {
            from.next_multiple_of(WORD).min(to)
        } else {
            to
        };
        while from < to {
            let filler = filler(from, to);
            from += filler.size();
            fields.extend(filler_names.next().map(|name| Field::new(name, filler)));
        }
    };

    let (mut end, mut align) = (0_u64, 1);
    for (name, offset, layout) in &members {
        fill_gap(&mut fields, end, *offset, layout.extent().align);
        fields.push(Field::new(*name, layout.clone()));
        (end, align) = (offset + layout.size(), layout.extent().align.max(align));
    }
    fill_gap(&mut fields, end, size, align);
    Layout::structure(Rules::Wgsl, name, fields)
}

/// The largest member that may start at `from` and ends by `to`.
fn filler(from: u64, to: u64) -> Layout {
    match (from % ROW, (to - from) / ROW) {
        (0, rows @ 1..) => Layout::array(Rules::Wgsl, Layout::vector(Scalar::U32, 4), rows),
        _ if from.is_multiple_of(WORD) => Layout::scalar(Scalar::U32),
        _ => Layout::scalar(Scalar::F16),
    }
}
