//! Holding a group's entries against its description, and saying where they differ.

use std::fmt;

use wgpu::BindingType;

use super::entries::{Group, Resource};
use super::layout::LayoutEntry;
use crate::error::Error;
use crate::value::{Bindable, ValueType};

/// What a binding holds, or should.
#[derive(Clone, Copy)]
enum Holds<'a> {
    Nothing,
    Value(&'a ValueType),
    Texture,
    Sampler,
    Buffer,
}

impl<'a> Holds<'a> {
    fn given(group: &'a Group, binding: u32) -> Self {
        let value = group.values().iter().find(|value| value.binding == binding);
        match group.resources().get(&binding) {
            None => value.map_or(Self::Nothing, |value| Self::Value(&value.ty)),
            Some(Resource::Pending(pending)) => Self::Value(&pending.ty),
            Some(Resource::Texture(_)) => Self::Texture,
            Some(Resource::Sampler(_)) => Self::Sampler,
            Some(Resource::Buffer(_)) => Self::Buffer,
        }
    }

    fn wanted(entry: &'a LayoutEntry) -> Self {
        match (&entry.value, entry.raw.ty) {
            (Some((ty, _)), _) => Self::Value(ty),
            (None, BindingType::Sampler(_)) => Self::Sampler,
            (None, BindingType::Buffer { .. }) => Self::Buffer,
            (None, _) => Self::Texture,
        }
    }

    fn is(self, other: Self) -> bool {
        match (self, other) {
            (Self::Value(ty), Self::Value(other)) => ty.is(other),
            _ => std::mem::discriminant(&self) == std::mem::discriminant(&other),
        }
    }
}

impl fmt::Display for Holds<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Nothing => f.write_str("nothing"),
            Self::Value(ty) => ty.fmt(f),
            Self::Texture => f.write_str("a texture"),
            Self::Sampler => f.write_str("a sampler"),
            Self::Buffer => f.write_str("a buffer of your own"),
        }
    }
}

/// Says why `group` cannot be built, if it cannot.
pub(super) fn entries(group: &Group) -> Result<(), String> {
    if let Some((binding, _)) = group.pending_values().next() {
        return Err(still_pending(binding));
    }
    let Some(entries) = group.description().map(|layout| layout.entries()) else { return Ok(()) };
    let values = group.values().iter().map(|value| value.binding);
    for binding in values.chain(group.resources().keys().copied()) {
        if entries.iter().all(|entry| entry.raw.binding != binding) {
            let given = Holds::given(group, binding);
            return Err(format!("it got {given} at binding {binding}, but has {}", list(entries)));
        }
    }
    for entry in entries {
        let given = Holds::given(group, entry.raw.binding);
        if !entry.is_per_draw() {
            fits(entry, given)?;
        } else if !given.is(Holds::Nothing) {
            let entry = named(entry);
            return Err(format!(
                "{entry} differs at each draw; give it to `bind_group_with` alone"
            ));
        }
    }
    Ok(())
}

/// The error for `values`, sorted by binding, that are not what `group` takes at a draw.
#[cold]
pub(crate) fn wrong_per_draw(group: &Group, values: &[(u32, &dyn Bindable)]) -> Error {
    let Some(layout) = group.description() else {
        let problem = "it takes no values at a draw; make it from a `GroupLayout` with `per_draw`";
        return group.refuse(problem.into());
    };
    let wanted: Vec<_> = layout.entries().iter().filter(|it| it.is_per_draw()).cloned().collect();
    let given = || values.iter().map(|&(binding, _)| binding);
    if given().eq(wanted.iter().map(|entry| entry.raw.binding)) {
        let mut pairs = wanted.iter().zip(values);
        let fault =
            pairs.find_map(|(entry, it)| fits(entry, Holds::Value(&it.1.value_type())).err());
        return group.refuse(fault.unwrap_or_default());
    }
    let given: Vec<_> = given().map(|binding| format!("binding {binding}")).collect();
    group.refuse(format!(
        "at each draw it takes {}, and got {}; give `bind_group_with` one value for each \
         `per_draw` entry",
        list(&wanted),
        joined(given),
    ))
}

/// Says why `group` has no handle of a `rust` at `binding`.
pub(super) fn no_handle(group: &Group, binding: u32, rust: &str) -> String {
    if let Some(Resource::Pending(_)) = group.resources().get(&binding) {
        return still_pending(binding);
    }
    format!("binding {binding} holds {}, and not a `{rust}`", Holds::given(group, binding))
}

fn fits(entry: &LayoutEntry, given: Holds<'_>) -> Result<(), String> {
    let wanted = Holds::wanted(entry);
    let cure = match (wanted, given) {
        _ if given.is(wanted) => return Ok(()),
        (_, Holds::Nothing) => "give the group every entry that is not per draw",
        (_, Holds::Value(ValueType::Window { .. })) => "give a window its own group, with `bind`",
        (Holds::Value(ValueType::Record(_)), Holds::Value(ValueType::Record(_))) => {
            "their members differ, so `migrate` the record to the layout's schema"
        }
        (Holds::Value(ValueType::Record(_)), Holds::Value(_)) => {
            "`migrate` the value to the layout's schema"
        }
        _ => "change one of them",
    };
    Err(format!("{} takes {wanted}, and got {given}; {cure}", named(entry)))
}

fn still_pending(binding: u32) -> String {
    format!("its value at binding {binding} is in no arena yet; call `insert_pending` first")
}

fn named(entry: &LayoutEntry) -> String {
    format!("`{}` at binding {}", entry.name, entry.raw.binding)
}

fn list(entries: &[LayoutEntry]) -> String {
    joined(entries.iter().map(named).collect())
}

fn joined(parts: Vec<String>) -> String {
    if parts.is_empty() { "nothing".into() } else { parts.join(", ") }
}
