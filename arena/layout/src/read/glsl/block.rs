//! Lays out a block as its qualifiers ask.

use super::member::Declared;
use super::naga;
use super::qualifiers::Qualifiers;
use super::scope::Scope;
use super::types::{no_length, within_limits};
use crate::layout::{Field, Layout};
use crate::read::block::{Block, Packing, Space};
use crate::read::diagnostic::Diagnostic;
use crate::read::token::{Cursor, Token};
use crate::rules::{Extent, Rules};
use crate::walk::Elements;

impl<'a> Scope<'a> {
    /// Reads `{ … } instance[2];`.
    pub(super) fn block(
        &mut self,
        name: Token<'a>,
        space: Space,
        written: &Qualifiers<'a>,
        mut rest: Cursor<'a>,
    ) -> Result<Block, Diagnostic> {
        // Push constants take no default from `layout(…) uniform;`, except the order of matrices.
        let defaults = self.defaults(space);
        let mut qualifiers = written.or(&match space {
            Space::Immediate => Qualifiers { packing: None, ..defaults },
            _ => defaults,
        });
        let (packing, mut packing_fault) = self.packing(name, space, &qualifiers)?;
        let rules = packing.rules().unwrap_or(Rules::Std140);

        let mut members = self.members(&mut rest)?;
        let variable = if rest.peek(0) == ";" { None } else { Some(rest.name()?.text.into()) };
        // Each element of an array of blocks is a binding of its own, with the same layout.
        while rest.peek(0) == "[" {
            rest.bracketed()?;
        }
        rest.expect(";")?;

        let may_be_open = |at| space == Space::Storage && at + 1 == members.len();
        let open = members.iter().enumerate().find(|(_, member)| member.is_open_ended);
        if let Some((_, member)) = open.filter(|&(at, _)| !may_be_open(at)) {
            return Err(no_length(member.name));
        }
        let is_open_ended = open.is_some();
        if self.is_vulkan && space != Space::Immediate && written.packing.is_none() {
            packing_fault =
                packing_fault.or(drop_align(name, packing, &mut qualifiers, &mut members));
        }
        let is_placed_by_hand = qualifiers.align.is_some()
            || members.iter().any(|it| it.qualifiers.offset.or(it.qualifiers.align).is_some());
        let mut naga_faults = naga::syntax_faults(&members);
        naga_faults.extend(naga::qualifier_fault(name, &qualifiers));
        self.shader.naga_syntax.insert(name.text.into(), naga_faults);
        let layout = self.place(name, rules, &qualifiers, members)?;
        let layout = within_limits(name, layout, space.elements())?;

        // A binding that a macro from elsewhere gives has no bearing on the layout.
        let number = |value: Option<Cursor<'_>>| self.count(value?, "a binding", 0).ok();
        Ok(Block {
            variable,
            group: number(qualifiers.set),
            binding: number(qualifiers.binding),
            space,
            is_open_ended,
            is_placed_by_hand,
            packing_fault,
            naga_packing: Some(naga::packing(space, written)),
            ..Block::new(name.text, name.line.into(), packing, layout)
        })
    }

    /// The rules to show a block by, and the fault if a driver need not follow them.
    fn packing(
        &self,
        name: Token<'_>,
        space: Space,
        qualifiers: &Qualifiers<'_>,
    ) -> Result<(Packing, Option<Diagnostic>), Diagnostic> {
        if let Some(unknown) = qualifiers.unknown {
            return Err(unknown_qualifier(name, unknown));
        }
        let usual = if space == Space::Uniform { Packing::Std140 } else { Packing::Std430 };
        let fault = |what: &str| {
            let usual = usual.name();
            let cure =
                format!("declare it `layout({usual})`, or pass `-D VULKAN` if it is for Vulkan");
            name.error(format!("`{}` is not declared {usual}{what}", name.text)).with_cure(cure)
        };
        let declared = [Packing::Std140, Packing::Std430, Packing::Scalar];
        Ok(match declared.into_iter().find(|it| qualifiers.packing == Some(it.name())) {
            Some(packing) if self.is_vulkan || packing == usual || packing == Packing::Std140 => {
                (packing, None)
            }
            Some(packing) => (
                packing,
                Some(fault(&format!(" but {}, which few drivers accept", packing.name()))),
            ),
            None if self.is_vulkan && qualifiers.packing.is_none() => (usual, None),
            None => {
                let risk = format!(
                    ", so an OpenGL driver may choose other offsets than {}'s",
                    usual.name()
                );
                (usual, Some(fault(&risk)))
            }
        })
    }

    fn place(
        &mut self,
        block: Token<'a>,
        rules: Rules,
        outer: &Qualifiers<'a>,
        members: Vec<Declared<'a>>,
    ) -> Result<Layout, Diagnostic> {
        let (mut placed, mut end) = (Vec::new(), 0);
        for Declared { name, qualifiers, layout, .. } in members {
            let qualifiers = qualifiers.or(outer);
            if let Some(unknown) = qualifiers.unknown {
                return Err(unknown_qualifier(name, unknown));
            }
            let row_major = qualifiers.row_major == Some(true);
            let mut field = Field::new(name.text, self.restater.restate(&layout, rules, row_major));
            field.min_offset = self.offset(name, &qualifiers, field.extent, end)?;
            end = field.min_offset + field.extent.size;
            placed.push((name, field));
        }
        // Vulkan's GLSL takes offsets in any order.
        placed.sort_by_key(|(_, field)| field.min_offset);
        for ((_, before), (name, field)) in placed.iter().zip(&placed[1..]) {
            let (offset, end) = (field.min_offset, before.min_offset + before.extent.size);
            if offset < end {
                return Err(name.error(format!(
                    "`{}` is at offset {offset}, inside `{}`, which ends at {end}",
                    field.name, before.name
                )));
            }
        }
        let (places, fields): (_, Vec<_>) =
            placed.into_iter().map(|(name, field)| (name.line.into(), field)).unzip();
        self.shader.member_places.insert(block.text.into(), places);
        within_limits(block, Layout::structure(rules, block.text, fields), Elements::First)
    }

    /// Where a member goes, given that the one declared before it ends at `end`.
    fn offset(
        &self,
        name: Token<'_>,
        qualifiers: &Qualifiers<'_>,
        mut extent: Extent,
        end: u64,
    ) -> Result<u64, Diagnostic> {
        let mut start = end;
        if let Some(offset) = qualifiers.offset {
            start = self.count(offset, "`offset`", 0)?.into();
            if !start.is_multiple_of(extent.align) {
                let (member, align) = (name.text, extent.align);
                return Err(name
                    .error(format!("`{member}` has offset {start}, but aligns to {align} bytes"))
                    .with_cure(format!("use `offset = {}`", start.next_multiple_of(align))));
            }
        }
        if let Some(align) = qualifiers.align {
            let align = self.count(align, "`align`", 1)?;
            if !align.is_power_of_two() {
                return Err(name.error(format!("`align` must be a power of two, not {align}")));
            }
            extent.align = extent.align.max(align.into());
        }
        Ok(start.next_multiple_of(extent.align))
    }
}

/// glslang, up to 16.6 at least, ignores `align` in a block that does not name its own packing.
fn drop_align<'a>(
    block: Token<'_>,
    packing: Packing,
    outer: &mut Qualifiers<'a>,
    members: &mut [Declared<'a>],
) -> Option<Diagnostic> {
    let all = members.iter_mut().map(|member| &mut member.qualifiers).chain([outer]);
    let dropped: Vec<_> = all.filter_map(|qualifiers| qualifiers.align.take()).collect();
    let (name, packing) = (block.text, packing.name());
    let message =
        format!("glslang ignores `align` in `{name}`, which is not itself declared {packing}");
    let cure = format!("add `{packing}` to the block's own `layout(…)`, or take `align` off");
    Some(Diagnostic::new(dropped.first()?.line(), message).with_cure(cure))
}

fn unknown_qualifier(name: Token<'_>, unknown: &str) -> Diagnostic {
    name.error(format!("`{}` has the unknown layout qualifier `{unknown}`", name.text))
        .with_cure(format!("if it is a macro, pass `-D {unknown}=VALUE`"))
}
