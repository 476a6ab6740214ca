//! From `lamps[2].color` to an offset.

use std::any::type_name;
use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;
use std::ops::Range;

use uniform_arena_layout::{Kind, Layout};

use super::schema::Schema;
use super::value::Value;
use super::value::sealed::Numbers;
use crate::declare::wgsl_type;
use crate::error::{Error, Result};
use crate::uniform::About;

/// An unknown name comes with this many of the nearest.
const SUGGESTIONS: usize = 5;
/// Only this much of an unknown name is compared, since the cost grows with its length.
const COMPARED_CHARS: usize = 64;

/// A member of a [`Schema`] that has been looked up and found to hold a `V`.
///
/// [`Schema::path`] makes one. It serves every record with that layout, and is fastest with those
/// made from the same schema or a clone of it.
pub struct Path<V> {
    schema: Schema,
    text: Box<str>,
    place: Place,
    about: About<V>,
}

/// Where a member lies in its record, and its type.
#[derive(Clone)]
pub struct Place {
    pub(crate) bytes: Range<usize>,
    pub(crate) layout: Layout,
}

impl Schema {
    /// Looks up a member, such as `lamps[2].color`, once for any number of writes and reads.
    ///
    /// # Errors
    ///
    /// [`Error::NoSuchName`], [`Error::BadPath`] or [`Error::WrongType`].
    pub fn path<V: Value>(&self, path: &str) -> Result<Path<V>> {
        let place = locate::<V>(self, path, Use::Read)?;
        Ok(Path { schema: self.clone(), text: path.into(), place, about: PhantomData })
    }
}

impl<V> Clone for Path<V> {
    fn clone(&self) -> Self {
        let (schema, text, place) = (self.schema.clone(), self.text.clone(), self.place.clone());
        Self { schema, text, place, about: PhantomData }
    }
}

impl<V> fmt::Debug for Path<V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let offset = self.place.bytes.start;
        write!(f, "`{}` at offset {offset} of `{}`", self.text, self.schema.name())
    }
}

/// Names a member that holds a `V`: a string, or a [`Path`] that was resolved from one.
///
/// Only this crate implements it.
pub trait Locator<V>: sealed::Locator<V> {}

impl<V, L: sealed::Locator<V> + ?Sized> Locator<V> for L {}

/// What a member is looked up for. Only a write has a value, which may be a literal.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Use {
    Read,
    Write,
}

mod sealed {
    use super::{Cow, Place, Result, Schema, Use};

    pub trait Locator<V> {
        fn text(&self) -> &str;

        fn place_in(&self, schema: &Schema, purpose: Use) -> Result<Cow<'_, Place>>;
    }
}

impl<V: Value> sealed::Locator<V> for Path<V> {
    #[inline]
    fn text(&self) -> &str {
        &self.text
    }

    #[inline]
    fn place_in(&self, schema: &Schema, _: Use) -> Result<Cow<'_, Place>> {
        if !self.schema.is(schema) {
            check_same_layout(&self.text, &self.schema, schema)?;
        }
        Ok(Cow::Borrowed(&self.place))
    }
}

macro_rules! strings {
    ($($string:ty),+) => {$(
        impl<V: Value> sealed::Locator<V> for $string {
            fn text(&self) -> &str {
                self
            }

            fn place_in(&self, schema: &Schema, purpose: Use) -> Result<Cow<'_, Place>> {
                locate::<V>(schema, self, purpose).map(Cow::Owned)
            }
        }
    )+};
}
strings!(str, String);

fn locate<V: Value>(schema: &Schema, path: &str, purpose: Use) -> Result<Place> {
    let (offset, layout) = find(schema, path)?;
    if V::fits(&layout, Numbers::SameKind) {
        return Ok(Place { bytes: offset as usize..(offset + layout.size()) as usize, layout });
    }
    Err(Error::WrongType {
        path: path.into(),
        shader: wgsl_type(&layout).into(),
        rust: type_name::<V>(),
        may_be_literal: purpose == Use::Write
            && V::MAY_BE_LITERAL
            && V::fits(&layout, Numbers::AnyKind),
    })
}

/// Follows `path` from the top of a schema.
fn find(schema: &Schema, path: &str) -> Result<(u64, Layout)> {
    let (mut offset, mut layout) = (0, schema.by_columns().unwrap_or(schema.layout()).clone());
    let mut rest = path.trim();
    let mut at_start = true;
    while !rest.is_empty() {
        let walked = path.trim()[..path.trim().len() - rest.len()].trim_end();
        let owner = || format!("`{}`", if at_start { schema.name() } else { walked });
        let (step, next);
        if let Some(bracketed) = rest.strip_prefix('[') {
            let index = bracketed.split_once(']');
            let index = index.and_then(|(index, rest)| Some((index.trim().parse().ok()?, rest)));
            let (index, after) = index.ok_or_else(|| malformed(path, rest))?;
            (step, next) = element(&layout, index).map_err(|why| bad_path(path, owner() + &why))?;
            rest = after.trim_start();
        } else {
            let named = if at_start { Some(rest) } else { rest.strip_prefix('.') };
            let named = named.ok_or_else(|| malformed(path, rest))?;
            let (name, after) = named.split_at(named.find(['.', '[']).unwrap_or(named.len()));
            (step, next) = match name.trim() {
                "" => return Err(malformed(path, rest)),
                name => member(&layout, name, path, owner)?,
            };
            rest = after;
        }
        (offset, layout, at_start) = (offset + step, next, false);
    }
    Ok((offset, layout))
}

/// An array's elements, a matrix's columns or a vector's components.
pub(super) struct Elements {
    pub len: usize,
    pub stride: usize,
    pub element: Layout,
}

impl Elements {
    pub fn of(layout: &Layout) -> Option<Self> {
        let (len, stride, element) = match *layout.kind() {
            Kind::Array { ref element, len, stride, .. } => (len, stride, element.clone()),
            Kind::Matrix { scalar, columns, rows, stride, .. } => {
                (columns.into(), stride, Layout::vector(scalar, rows))
            }
            Kind::Vector { scalar, len, .. } => (len.into(), scalar.size(), Layout::scalar(scalar)),
            _ => return None,
        };
        Some(Self { len: len as usize, stride: stride as usize, element })
    }
}

/// One of the [`Elements`], or the end of a sentence that says why there is none.
fn element(layout: &Layout, index: u64) -> Result<(u64, Layout), String> {
    let Some(Elements { len, stride, element }) = Elements::of(layout) else {
        return Err(format!(" is {}, which has no elements", wgsl_type(layout)));
    };
    if index >= len as u64 {
        let (shader, last) = (wgsl_type(layout), len.saturating_sub(1));
        return Err(format!(" is {shader}, whose last index is {last}, and got {index}"));
    }
    Ok((index * stride as u64, element))
}

/// A struct's member, or a vector's component.
fn member(
    layout: &Layout,
    name: &str,
    path: &str,
    owner: impl Fn() -> String,
) -> Result<(u64, Layout)> {
    let found = match *layout.kind() {
        Kind::Struct { ref members, .. } => {
            let found = members.iter().find(|member| member.name == name);
            found.map(|member| (member.offset, member.layout.clone())).ok_or_else(|| {
                no_such_name(name, &owner(), members.iter().map(|member| &*member.name))
            })?
        }
        Kind::Vector { len, .. } => {
            let sets = [["x", "y", "z", "w"], ["r", "g", "b", "a"]];
            let index = sets.iter().find_map(|set| set.iter().position(|letter| *letter == name));
            let found = index.and_then(|index| element(layout, index as u64).ok());
            found
                .ok_or_else(|| no_such_name(name, &owner(), sets[0].into_iter().take(len.into())))?
        }
        _ => {
            let problem = format!("{} is {}, which has no members", owner(), wgsl_type(layout));
            return Err(bad_path(path, problem));
        }
    };
    Ok(found)
}

#[cold]
pub(super) fn no_such_name<'a>(
    name: &str,
    owner: &str,
    known: impl Iterator<Item = &'a str>,
) -> Error {
    let comparable =
        |name: &str| name.chars().take(COMPARED_CHARS).collect::<String>().to_lowercase();
    let wanted = comparable(name);
    let mut known: Vec<_> =
        known.map(|it| (strsim::jaro_winkler(&wanted, &comparable(it)), it)).collect();
    known.sort_by(|(a, _), (b, _)| b.total_cmp(a));
    let nearest = known.iter().take(SUGGESTIONS).map(|&(_, name)| name.into()).collect();
    Error::NoSuchName { name: name.into(), owner: owner.into(), nearest }
}

/// A shader that is read twice gives two schemas with one layout.
#[cold]
fn check_same_layout(path: &str, resolved_in: &Schema, schema: &Schema) -> Result<()> {
    if resolved_in.layout() == schema.layout() {
        return Ok(());
    }
    let problem = format!(
        "it was resolved for another layout than this record's `{}`; \
         resolve it again with the record's `schema()`",
        schema.name()
    );
    Err(bad_path(path, problem))
}

fn malformed(path: &str, rest: &str) -> Error {
    bad_path(path, format!("`{rest}` is neither `.name` nor `[number]`; write `lamps[2].color`"))
}

fn bad_path(path: &str, problem: String) -> Error {
    Error::BadPath { path: path.into(), problem: problem.into() }
}
