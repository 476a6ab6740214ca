//! WGSL's "Address Space Layout Constraints" for `uniform`.

use super::{Declaration, Diagnostic, Shader};
use crate::{Kind, Layout, Scalar};

/// Arrays, their elements and nested structs lie on multiples of this.
pub(super) const ALIGN: u64 = 16;

pub(super) fn refusals(shader: &Shader, declaration: &Declaration) -> Vec<Diagnostic> {
    let mut found = Vec::new();
    found.extend(type_refusal(&declaration.name, declaration.line, &declaration.layout));
    for layout in declaration.layout.structs() {
        let owner = layout.name().unwrap_or_default();
        let mut free_from = 0;
        for (member, &line) in layout.members().iter().zip(shader.member_lines(owner)) {
            let (name, offset) = (format!("{owner}.{}", member.name), member.offset);
            found.extend(type_refusal(&name, line, &member.layout));
            let broken_rule = if member.layout.is_aggregate() && offset % ALIGN != 0 {
                Some("an array or struct in a uniform must start at a multiple of 16".into())
            } else if offset < free_from {
                Some(format!("the struct before it takes a uniform's bytes up to {free_from}"))
            } else {
                None
            };
            found.extend(broken_rule.map(|rule| {
                Diagnostic::new(line, format!("`{name}` is at offset {offset}, but {rule}"))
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

/// What is wrong with a type wherever it is put, the members of structs aside.
fn type_refusal(name: &str, line: u32, layout: &Layout) -> Option<Diagnostic> {
    match layout.kind() {
        Kind::Scalar(Scalar::Bool) | Kind::Vector { scalar: Scalar::Bool, .. } => Some(
            Diagnostic::new(line, format!("`{name}` holds `bool`, which a uniform cannot"))
                .with_cure("use `u32`"),
        ),
        Kind::Array { element, stride, .. } => type_refusal(name, line, element).or_else(|| {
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
            (stride % ALIGN != 0).then(|| Diagnostic::new(line, message).with_cure(cure))
        }),
        _ => None,
    }
}
