//! Carries values from one layout into another.

use super::path::Elements;
use super::value::same_kind;
use crate::layout::{Kind, Layout};

/// Copies each part of `old` that `new` has too, by the same name and with the same type.
pub(crate) fn carry(old: &Layout, bytes: &[u8], new: &Layout, out: &mut [u8]) {
    let has_same_shape = match (old.kind(), new.kind()) {
        (&Kind::Scalar(from), &Kind::Scalar(to)) if same_kind(from, to) => {
            let size = to.size() as usize;
            return out[..size].copy_from_slice(&bytes[..size]);
        }
        (Kind::Struct { .. }, Kind::Struct { .. }) => return carry_members(old, bytes, new, out),
        (Kind::Array { .. }, Kind::Array { .. }) => true,
        (Kind::Vector { len, .. }, Kind::Vector { len: new_len, .. }) => len == new_len,
        (
            Kind::Matrix { columns, rows, .. },
            Kind::Matrix { columns: new_columns, rows: new_rows, .. },
        ) => (columns, rows) == (new_columns, new_rows),
        _ => false,
    };
    if let (true, Some(from), Some(to)) = (has_same_shape, Elements::of(old), Elements::of(new)) {
        for index in 0..from.len.min(to.len) {
            let (bytes, out) = (&bytes[index * from.stride..], &mut out[index * to.stride..]);
            carry(&from.element, bytes, &to.element, out);
        }
    }
}

fn carry_members(old: &Layout, bytes: &[u8], new: &Layout, out: &mut [u8]) {
    for to in new.members() {
        if let Some(from) = old.members().iter().find(|from| from.name == to.name) {
            let (bytes, out) = (&bytes[from.offset as usize..], &mut out[to.offset as usize..]);
            carry(&from.layout, bytes, &to.layout, out);
        }
    }
}
