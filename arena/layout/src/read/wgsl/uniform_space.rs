//! WGSL's "Address Space Layout Constraints" for `uniform`, and the ban on `bool` in every buffer.

use crate::layout::{Kind, Layout};
use crate::read::block::{Block, Space};
use crate::read::diagnostic::{Diagnostic, Place};
use crate::read::shader::Shader;
use crate::rules::Scalar;

/// Arrays, their elements and nested structs lie on multiples of this.
pub(super) const ALIGN: u64 = 16;

/// Every reason why its address space refuses a block.
pub fn refusals(shader: &Shader, block: &Block) -> Vec<Diagnostic> {
    let needs_rows = block.space == Space::Uniform && shader.standard_layout.is_none();
    let mut found = Vec::new();
    let check_type = |name: &str, place: &Place, layout: &Layout, found: &mut Vec<_>| {
        let stride = || stride_refusal(name, place, layout).filter(|_| needs_rows);
        found.extend(bool_refusal(name, place, layout).or_else(stride));
    };
    check_type(
        block.variable.as_ref().unwrap_or(&block.name),
        &block.place,
        &block.layout,
        &mut found,
    );
    for layout in block.layout.structs() {
        let owner = layout.name().unwrap_or_default();
        let mut free_from = 0;
        for (index, member) in layout.members().iter().enumerate() {
            let place = shader.member_place(layout, index).unwrap_or(&block.place);
            let (name, offset) = (format!("{owner}.{}", member.name), member.offset);
            check_type(&name, place, &member.layout, &mut found);
            let broken_rule = if member.layout.is_aggregate() && offset % ALIGN != 0 {
                Some("an array or struct in a uniform must start at a multiple of 16".into())
            } else if offset < free_from {
                Some(format!("the struct before it takes a uniform's bytes up to {free_from}"))
            } else {
                None
            };
            found.extend(broken_rule.filter(|_| needs_rows).map(|rule| {
                Diagnostic::new(place, format!("`{name}` is at offset {offset}, but {rule}"))
                    .with_cure(format!(
                        "put {} bytes of filler members before it, or give it `@align(16)`",
                        offset.next_multiple_of(ALIGN).max(free_from) - offset
                    ))
            }));
            free_from = match member.layout.kind() {
                Kind::Struct { .. } => offset + member.layout.size().next_multiple_of(ALIGN),
                _ => 0,
            };
        }
    }
    found
}

/// naga has no `uniform_buffer_standard_layout`, and refuses a shader that requires it.
pub fn naga_refusal(shader: &Shader) -> Option<Diagnostic> {
    let message = "wgpu (naga) refuses `uniform_buffer_standard_layout`, which only browsers have";
    let cure = "take this line out, and keep arrays and structs on multiples of 16 bytes";
    shader.standard_layout.as_ref().map(|place| Diagnostic::new(place, message).with_cure(cure))
}

fn bool_refusal(name: &str, place: &Place, layout: &Layout) -> Option<Diagnostic> {
    (layout.component() == Some(Scalar::Bool)).then(|| {
        Diagnostic::new(place, format!("`{name}` holds `bool`, which a buffer cannot"))
            .with_cure("use `u32`")
    })
}

fn stride_refusal(name: &str, place: &Place, layout: &Layout) -> Option<Diagnostic> {
    match layout.kind() {
        Kind::Array { element, stride, .. } => stride_refusal(name, place, element).or_else(|| {
            let message = format!(
                "`{name}` has an array stride of {stride}, but a uniform needs a multiple of 16"
            );
            let cure = match element.kind() {
                Kind::Struct { name, .. } => format!(
                    "add {} bytes of filler members to `{name}`",
                    stride.next_multiple_of(ALIGN) - stride
                ),
                _ => "use `vec4` elements, and pack several values into each".into(),
            };
            (stride % ALIGN != 0).then(|| Diagnostic::new(place, message).with_cure(cure))
        }),
        _ => None,
    }
}
