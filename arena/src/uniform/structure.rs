//! The parts of a derived struct's packing that do not depend on the struct.

use std::fmt::Display;
use std::marker::PhantomData;

use uniform_arena_layout::{Extent, Field, Layout, Rules};

/// A derived struct.
#[diagnostic::on_unimplemented(
    message = "`field!` cannot name a member of `{Self}`",
    note = "a path goes through derived structs and arrays; vectors and matrices are written whole"
)]
pub trait Struct {
    /// A struct with the same field names, each a [`Member`].
    type Members;
    /// The extents of the fields that are not skipped.
    const EXTENTS: &'static [Extent];
    const MEMBERS: Self::Members;
}

/// Where a member lies in its struct.
#[derive(Clone, Copy)]
pub struct Place {
    start: usize,
    end: usize,
    /// The start of the next member, or the end of the struct.
    padded_end: usize,
}

/// The place of a member that is packed as `Form`.
pub struct Member<Form>(Place, PhantomData<Form>);

/// Stands in for the [`Member`] of a field with `#[uniform(skip)]`.
pub struct Skipped;

/// A [`Member`], as opposed to [`Skipped`].
#[diagnostic::on_unimplemented(
    message = "`field!` cannot name a field that has `#[uniform(skip)]`",
    label = "this field is not in the buffer"
)]
pub trait Placed {
    type Form;

    fn offset(self) -> usize;
}

#[diagnostic::do_not_recommend]
impl<Form> Placed for Member<Form> {
    type Form = Form;

    #[inline]
    fn offset(self) -> usize {
        self.0.start
    }
}

impl<Form> Member<Form> {
    pub const fn new(place: Place) -> Self {
        Self(place, PhantomData)
    }

    pub const fn start(self) -> usize {
        self.0.start
    }

    /// The member's part of its struct's bytes.
    #[inline(always)]
    pub fn within(self, whole: &[u8]) -> &[u8] {
        &whole[self.0.start..self.0.end]
    }

    /// Zeroes the padding after the member, and returns the member's part of its struct's bytes.
    #[inline(always)]
    pub fn claim(self, whole: &mut [u8]) -> &mut [u8] {
        let Place { start, end, padded_end } = self.0;
        whole[end..padded_end].fill(0);
        &mut whole[start..end]
    }
}

pub const fn places<const N: usize>(members: &[Extent]) -> [Place; N] {
    let mut cursor = Rules::Std140.begin_struct();
    let mut places = [Place { start: 0, end: 0, padded_end: 0 }; N];
    let mut index = 0;
    while index < N {
        let start = cursor.place(members[index]) as usize;
        let end = start + members[index].size as usize;
        places[index] = Place { start, end, padded_end: cursor.finish().size as usize };
        if index > 0 {
            places[index - 1].padded_end = start;
        }
        index += 1;
    }
    places
}

pub const fn struct_extent(mut members: &[Extent]) -> Extent {
    let mut cursor = Rules::Std140.begin_struct();
    while let [member, rest @ ..] = members {
        cursor.place(*member);
        members = rest;
    }
    cursor.finish()
}

pub fn struct_layout<const N: usize>(name: &str, members: [(&str, Layout); N]) -> Layout {
    Layout::structure(Rules::Std140, name, members.map(|(name, layout)| Field::new(name, layout)))
}

/// Puts a generic argument into a name: `[glam::Vec3; 4]` goes in as `Vec3_4`.
pub fn fill_in(name: &str, placeholder: &str, argument: impl Display) -> String {
    let argument = argument.to_string();
    let paths = argument.split(|c: char| !c.is_alphanumeric() && !"_:".contains(c));
    let words = paths.filter_map(|path| path.rsplit(':').next()).filter(|word| !word.is_empty());
    name.replace(placeholder, &words.collect::<Vec<_>>().join("_"))
}
