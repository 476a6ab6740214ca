//! What naga's GLSL front end, which wgpu uses, refuses or misreads in a block.

use std::collections::HashMap;

use super::member::Declared;
use super::qualifiers::Qualifiers;
use crate::layout::{Kind, Layout};
use crate::map::ROW_BYTES;
use crate::read::block::{Block, Packing, Space};
use crate::read::diagnostic::Diagnostic;
use crate::read::shader::Shader;
use crate::read::token::Token;
use crate::restate::{Identity, identity};
use crate::rules::{Extent, Scalar};

pub fn syntax_faults(members: &[Declared<'_>]) -> Vec<Diagnostic> {
    let faults = members.iter().filter_map(|member| {
        let (fault, cure) = if member.qualifiers.is_written {
            (
                "has a qualifier, which wgpu (naga) refuses on a member",
                "take it off, and leave any gap with filler members",
            )
        } else if member.has_uneven_dimensions {
            (
                "is an array of arrays, whose lengths wgpu (naga) swaps",
                "put the inner array in a struct",
            )
        } else {
            return None;
        };
        Some(member.name.error(format!("`{}` {fault}", member.name.text)).with_cure(cure))
    });
    faults.collect()
}

/// naga lays out every struct as std140 where it is declared, whatever holds it, if anything does.
pub fn struct_faults(name: Token<'_>, members: &[Declared<'_>]) -> Vec<Diagnostic> {
    let faults = members.iter().filter_map(|member| {
        let (matrix, cure) = refused_matrix(&member.layout)?;
        let message = format!(
            "`{}.{}` holds {matrix}, which wgpu (naga) refuses in any struct",
            name.text, member.name.text
        );
        Some(member.name.error(message).with_cure(cure))
    });
    faults.collect()
}

pub fn qualifier_fault(name: Token<'_>, qualifiers: &Qualifiers<'_>) -> Option<Diagnostic> {
    let (word, cure) = match (qualifiers.row_major, qualifiers.packing) {
        (Some(true), _) => ("row_major", "take it off, and store the transposes"),
        (Some(false), _) => ("column_major", "take it off: it is the default"),
        _ if qualifiers.align.is_some() => ("align", "use filler members"),
        (_, Some(word @ ("scalar" | "shared" | "packed"))) => (word, "use `std140` or `std430`"),
        _ => return None,
    };
    Some(
        name.error(format!("`{}` is `{word}`, which wgpu (naga) refuses", name.text))
            .with_cure(cure),
    )
}

/// naga takes no default from `layout(…) uniform;`, and gives push constants that of a uniform.
pub fn packing(space: Space, written: &Qualifiers<'_>) -> Packing {
    match (written.packing, space) {
        (Some("std430"), _) | (None, Space::Storage) => Packing::Std430,
        _ => Packing::Std140,
    }
}

pub fn faults(shader: &Shader, block: &Block) -> Vec<Diagnostic> {
    let Some(packing) = block.naga_packing else { return Vec::new() };
    let is_std140 = packing == Packing::Std140;
    let (mut found, mut extents) = (Vec::new(), HashMap::new());
    for owner in block.layout.structs() {
        let owner_name = owner.name().unwrap_or_default();
        let is_block = identity(owner) == identity(&block.layout);
        found.extend(shader.naga_syntax.get(owner_name).into_iter().flatten().cloned());
        let (mut end, mut align, mut has_moved) = (0u64, 1, !found.is_empty());
        for (index, member) in owner.members().iter().enumerate() {
            let (size, member_align) = naga_extent(&member.layout, is_std140, &extents);
            let offset = end.next_multiple_of(member_align);
            (end, align) = (offset + size, align.max(member_align));
            let is_respaced = !matches!(member.layout.kind(), Kind::Struct { .. })
                && size != member.layout.size();
            let fault = type_fault(&member.layout, is_std140 && is_block).or_else(|| {
                let fault = if offset != member.offset {
                    format!("is at offset {}, but wgpu (naga) puts it at {offset}", member.offset)
                } else if is_respaced {
                    format!("is {} bytes, but wgpu (naga) makes it {size}", member.layout.size())
                } else {
                    return None;
                };
                let cure = match packing == block.packing {
                    true => "put a `vec4` in each struct, which aligns it to 16 bytes",
                    false => "say `std140` or `std430` in the block's own `layout(…)`",
                };
                (!std::mem::replace(&mut has_moved, true)).then_some((fault, cure))
            });
            found.extend(fault.map(|(fault, cure)| {
                let place = shader.member_place(owner, index).unwrap_or(&block.place);
                Diagnostic::new(place, format!("`{owner_name}.{}` {fault}", member.name))
                    .with_cure(cure)
            }));
        }
        extents.insert(identity(owner), (end.next_multiple_of(align), align));
    }
    found
}

fn type_fault(layout: &Layout, is_std140: bool) -> Option<(String, &'static str)> {
    let (what, cure) = match refused_matrix(layout).filter(|_| is_std140) {
        Some((matrix, cure)) => (format!("{matrix} in std140"), cure),
        None if layout.component() == Some(Scalar::Bool) => ("`bool`".into(), "use `uint`"),
        None => return None,
    };
    Some((format!("holds {what}, which wgpu (naga) refuses"), cure))
}

/// The kind and cure of a matrix that naga will not lay out as std140.
fn refused_matrix(layout: &Layout) -> Option<(&'static str, &'static str)> {
    match *layout.innermost().kind() {
        Kind::Matrix { scalar: Scalar::F16, .. } => {
            Some(("a 16-bit matrix", "store its columns in vectors"))
        }
        Kind::Matrix { rows: 2, .. } => {
            Some(("a two-row matrix", "store its columns in vectors, or give it four rows"))
        }
        _ => None,
    }
}

/// The size and alignment that naga gives a type. Unlike std140, it does not round up a struct's.
fn naga_extent(
    layout: &Layout,
    is_std140: bool,
    structs: &HashMap<Identity, (u64, u64)>,
) -> (u64, u64) {
    let repeated = |(size, align): (u64, u64), len: u64| {
        let align = if is_std140 { align.max(ROW_BYTES) } else { align };
        (size.next_multiple_of(align).saturating_mul(len), align)
    };
    match *layout.kind() {
        Kind::Array { ref element, len, .. } => {
            repeated(naga_extent(element, is_std140, structs), len)
        }
        Kind::Matrix { scalar, columns, rows, .. } => {
            let column = Extent::vector(scalar, rows);
            repeated((column.size, column.align), columns.into())
        }
        Kind::Struct { .. } => structs[&identity(layout)],
        _ => (layout.size(), layout.extent().align),
    }
}
