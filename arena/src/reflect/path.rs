//! From `lamps[2].color` to an offset.

use std::any::type_name;
use std::fmt;
use std::marker::PhantomData;

use super::{Schema, Value};
use crate::declare::wgsl_type;
use crate::handle::About;
use crate::layout::{Kind, Layout};
use crate::{Error, Result};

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
    offset: usize,
    about: About<V>,
}

impl<V: Value> Path<V> {
    pub(super) fn resolve(schema: &Schema, text: &str) -> Result<Self> {
        let offset = sealed::Locator::<V>::offset_in(text, schema)?;
        Ok(Self { schema: schema.clone(), text: text.into(), offset, about: PhantomData })
    }
}

impl<V> Clone for Path<V> {
    fn clone(&self) -> Self {
        Self { schema: self.schema.clone(), text: self.text.clone(), ..*self }
    }
}

impl<V> fmt::Debug for Path<V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}` at offset {} of `{}`", self.text, self.offset, self.schema.name())
    }
}

/// Names a member that holds a `V`: a string, or a [`Path`] that was resolved from one.
///
/// Only this crate implements it.
pub trait Locator<V>: sealed::Locator<V> {}

impl<V, L: sealed::Locator<V> + ?Sized> Locator<V> for L {}

mod sealed {
    pub trait Locator<V> {
        fn offset_in(&self, schema: &super::Schema) -> crate::Result<usize>;
    }
}

impl<V: Value> sealed::Locator<V> for Path<V> {
    #[inline]
    fn offset_in(&self, schema: &Schema) -> Result<usize> {
        if !self.schema.is(schema) {
            check_same_layout(&self.text, &self.schema, schema)?;
        }
        Ok(self.offset)
    }
}

impl<V: Value> sealed::Locator<V> for String {
    fn offset_in(&self, schema: &Schema) -> Result<usize> {
        sealed::Locator::<V>::offset_in(self.as_str(), schema)
    }
}

impl<V: Value> sealed::Locator<V> for str {
    fn offset_in(&self, schema: &Schema) -> Result<usize> {
        let (offset, layout) = find(schema, self)?;
        if V::fits(&layout) {
            return Ok(offset as usize);
        }
        let (path, shader) = (self.into(), wgsl_type(&layout).into());
        Err(Error::WrongType { path, shader, rust: type_name::<V>() })
    }
}

/// Follows `path` from the top of a schema.
fn find(schema: &Schema, path: &str) -> Result<(u64, Layout)> {
    let (mut offset, mut layout) = (0, schema.layout().clone());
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

/// An element, a column or a component, or the end of a sentence that says why there is none.
fn element(layout: &Layout, index: u64) -> Result<(u64, Layout), String> {
    let (len, stride, element) = match *layout.kind() {
        Kind::Array { ref element, len, stride, .. } => (len, stride, element.clone()),
        Kind::Matrix { scalar, columns, rows, stride, .. } => {
            (columns.into(), stride, Layout::vector(scalar, rows))
        }
        Kind::Vector { scalar, len, .. } => (len.into(), scalar.size(), Layout::scalar(scalar)),
        _ => return Err(format!(" is {}, which has no elements", wgsl_type(layout))),
    };
    if index >= len {
        return Err(format!(" is {}, so index {index} is outside 0..{len}", wgsl_type(layout)));
    }
    Ok((index * stride, element))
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
