//! The members of a WGSL uniform or immediate that wgpu's Direct3D 12 backend misplaces.
//!
//! naga's HLSL writer gives no offsets. It fills each gap with as many `int`s as fit, and HLSL
//! aligns a vector only to its components, so two bytes of a gap beside an `f16` can be lost.

use std::collections::HashMap;

use super::block::{Block, Space};
use super::diagnostic::Diagnostic;
use super::shader::Shader;
use crate::layout::{Kind, Layout};
use crate::map::ROW_BYTES;
use crate::restate::{Identity, identity};
use crate::rules::Scalar;

const INT_BYTES: u64 = 4;

/// Where HLSL ends each struct.
type Ends = HashMap<Identity, u64>;

/// The first such member of each struct.
pub fn misplaced(shader: &Shader, block: &Block) -> Vec<Diagnostic> {
    let (mut found, mut ends) = (Vec::new(), Ends::new());
    // A storage block is read at explicit offsets.
    for owner in block.layout.structs().into_iter().filter(|_| block.space != Space::Storage) {
        // Where naga takes the last member to end, and where it does.
        let (mut assumed, mut end) = (0, 0);
        let mut first = None;
        for (index, member) in owner.members().iter().enumerate() {
            let read_at = place(&member.layout, after_ints(end, member.offset - assumed));
            if read_at.abs_diff(member.offset) == Scalar::F16.size() {
                first = first.or(Some((index, member, read_at)));
            }
            assumed = member.offset + size(&member.layout, &Ends::new());
            end = member.offset + size(&member.layout, &ends);
        }
        ends.insert(identity(owner), after_ints(end, owner.size() - assumed));
        found.extend(first.map(|(index, member, read_at)| {
            let (name, offset) = (owner.name().unwrap_or_default(), member.offset);
            let message = format!(
                "`{name}.{}` is at offset {offset}, but wgpu's Direct3D 12 backend loses 2 bytes \
                 of the gap before it and reads it at {read_at}",
                member.name
            );
            Diagnostic::new(shader.member_place(owner, index).unwrap_or(&block.place), message)
                .with_cure("declare an `f16` filler member in the gap")
        }));
    }
    found
}

fn after_ints(end: u64, gap: u64) -> u64 {
    match gap / INT_BYTES {
        0 => end,
        ints => end.next_multiple_of(INT_BYTES) + ints * INT_BYTES,
    }
}

/// Where HLSL puts a member of a constant buffer that may start at `end`.
fn place(layout: &Layout, end: u64) -> u64 {
    let (scalar, len) = match *layout.kind() {
        Kind::Scalar(scalar) => (scalar, 1),
        Kind::Vector { scalar, len } => (scalar, len),
        // naga writes it as a vector for each column.
        Kind::Matrix { scalar, rows: 2, .. } => (scalar, 2),
        _ => return end.next_multiple_of(ROW_BYTES),
    };
    let start = end.next_multiple_of(scalar.size());
    let crosses_row = start % ROW_BYTES + scalar.size() * u64::from(len) > ROW_BYTES;
    if crosses_row { start.next_multiple_of(ROW_BYTES) } else { start }
}

/// HLSL has no padding after the last column or element.
fn size(layout: &Layout, ends: &Ends) -> u64 {
    match *layout.kind() {
        Kind::Matrix { scalar, columns, rows, stride, .. } => {
            u64::from(columns - 1) * stride + u64::from(rows) * scalar.size()
        }
        Kind::Array { ref element, len, stride } => (len - 1) * stride + size(element, ends),
        _ => ends.get(&identity(layout)).copied().unwrap_or(layout.size()),
    }
}
