//! Lays out a uniform block as its qualifiers ask.

use uniform_arena_layout::{Extent, Field, Layout, Rules};

use super::qualifiers::Qualifiers;
use super::types::{Declared, within_limits};
use super::{Reader, plain_block};
use crate::advice::{self, Depth};
use crate::shader::{Block, Diagnostic, Packing};
use crate::token::{Cursor, Token};

impl<'a> Reader<'a> {
    /// Reads `Name { … } instance[2];`.
    pub(super) fn block(
        &mut self,
        qualifiers: &Qualifiers<'a>,
        mut rest: Cursor<'a>,
    ) -> Result<(), Diagnostic> {
        let name = rest.name()?;
        if qualifiers.is_push_constant {
            let message = format!("`{}` is left out: a push constant is in no buffer", name.text);
            self.shader.omissions.push(name.error(message));
            self.has_code = true;
            return Ok(());
        }
        let qualifiers = qualifiers.or(&self.defaults);
        let (packing, refusal) = packing(name, &qualifiers)?;
        // std430 gives the same numbers as WGSL's rules.
        let rules = if packing == Packing::Std140 { Rules::Std140 } else { Rules::Wgsl };

        let members = self.members(&mut rest)?;
        let variable = if rest.peek(0) == ";" { None } else { Some(rest.name()?.text.into()) };
        // Each element of an array of blocks is a binding of its own, with the same layout.
        while rest.eat("[") {
            rest.operand();
            rest.expect("]")?;
        }
        rest.expect(";")?;

        let is_placed_by_hand = qualifiers.align.is_some()
            || members.iter().any(|it| it.qualifiers.offset.or(it.qualifiers.align).is_some());
        let layout = self.place(name, rules, &qualifiers, members)?;
        self.expansion.add(name.line, &layout)?;
        // A binding that a macro from elsewhere gives has no bearing on the layout.
        let number = |value: Option<Cursor<'_>>| self.count(value?, "a binding", 0).ok();
        self.shader.blocks.push(Block {
            variable,
            group: number(qualifiers.set),
            binding: number(qualifiers.binding),
            packing,
            tightest: advice::tightest(&layout, rules, Depth::Nested)
                .filter(|_| !is_placed_by_hand),
            is_placed_by_hand,
            refusals: refusal.into_iter().collect(),
            ..plain_block(name, layout)
        });
        Ok(())
    }

    fn place(
        &mut self,
        block: Token<'a>,
        rules: Rules,
        outer: &Qualifiers<'a>,
        members: Vec<Declared<'a>>,
    ) -> Result<Layout, Diagnostic> {
        let (mut placed, mut end) = (Vec::new(), 0);
        for Declared { name, qualifiers, layout } in members {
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
        let (lines, fields): (_, Vec<_>) =
            placed.into_iter().map(|(name, field)| (name.line, field)).unzip();
        self.shader.member_lines.insert(block.text.into(), lines);
        within_limits(block, Layout::structure(rules, block.text, fields))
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

/// The rules to show a block by, and the fault if it is not std140.
fn packing(
    name: Token<'_>,
    qualifiers: &Qualifiers<'_>,
) -> Result<(Packing, Option<Diagnostic>), Diagnostic> {
    let fault = |what: &str| {
        name.error(format!("`{}` is not declared std140{what}", name.text))
            .with_cure("declare it `layout(std140)`")
    };
    if let Some(unknown) = qualifiers.unknown {
        return Err(unknown_qualifier(name, unknown));
    }
    Ok(match qualifiers.packing {
        Some("std140") => (Packing::Std140, None),
        // Only Vulkan's GLSL has `set`, and there std140 is the default.
        None if qualifiers.set.is_some() => (Packing::Std140, None),
        Some("std430") => (Packing::Std430, Some(fault(" but std430, which few drivers accept"))),
        Some("scalar") => return Err(fault(" but `scalar`, which is not supported")),
        _ => {
            let risk = ", so an OpenGL driver may choose other offsets than std140's";
            (Packing::Std140, Some(fault(risk)))
        }
    })
}

fn unknown_qualifier(name: Token<'_>, unknown: &str) -> Diagnostic {
    name.error(format!("`{}` has the unknown layout qualifier `{unknown}`", name.text))
        .with_cure(format!("if it is a macro, pass `-D {unknown}=VALUE`"))
}
