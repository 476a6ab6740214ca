//! Carries values from one layout into another.

use uniform_arena_layout::{Kind, Layout};

use super::path::Elements;
use super::value::same_kind;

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
        (Kind::Matrix { .. }, Kind::Matrix { .. }) => return carry_matrix(old, bytes, new, out),
        _ => false,
    };
    if let (true, Some(from), Some(to)) = (has_same_shape, Elements::of(old), Elements::of(new)) {
        for index in 0..from.len.min(to.len) {
            let (bytes, out) = (&bytes[index * from.stride..], &mut out[index * to.stride..]);
            carry(&from.element, bytes, &to.element, out);
        }
    }
}

/// `bytes` as a value of `new`.
pub(crate) fn converted(old: &Layout, bytes: &[u8], new: &Layout) -> Vec<u8> {
    let mut out = vec![0; new.size() as usize];
    carry(old, bytes, new, &mut out);
    out
}

fn carry_matrix(old: &Layout, bytes: &[u8], new: &Layout, out: &mut [u8]) {
    // Its type, and the bytes from one column to the next and from one row to the next.
    let steps = |layout: &Layout| match *layout.kind() {
        Kind::Matrix { scalar, columns, rows, stride, row_major, .. } => {
            let (apart, close) = (stride as usize, scalar.size() as usize);
            Some(((scalar, columns, rows), if row_major { [close, apart] } else { [apart, close] }))
        }
        _ => None,
    };
    let (Some((ty, from)), Some((new_ty, to))) = (steps(old), steps(new)) else { return };
    let (size, columns, rows) = (ty.0.size() as usize, usize::from(ty.1), usize::from(ty.2));
    for column in (0..columns).filter(|_| ty == new_ty) {
        for row in 0..rows {
            let [from, to] = [from, to].map(|[across, down]| column * across + row * down);
            out[to..to + size].copy_from_slice(&bytes[from..from + size]);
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
