//! The `check` command: layouts that some backend refuses or misreads.

use std::collections::HashSet;
use std::fmt;

use clap::ValueEnum;
use uniform_arena_layout::map::ROW_BYTES;
use uniform_arena_layout::restate::{Restater, identity};
use uniform_arena_layout::{Kind, Layout, Member, Rules};

use crate::shader::{Block, Diagnostic, Packing, Shader};

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Check {
    /// WGSL's uniform address space refuses the layout
    UniformRules,
    /// naga departs from the WGSL specification
    Naga,
    /// WebGL2 refuses the size
    Webgl2Size,
    /// wgpu's GL backend misreads a two-row matrix, `@size` or `@align`
    GlBackend,
    /// The block is over WebGL2's 16 KiB
    #[value(name = "over-16k")]
    Over16k,
    /// The block is over WebGPU's 64 KiB
    #[value(name = "over-64k")]
    Over64k,
    /// A GLSL block is not declared std140
    NotStd140,
}

impl fmt::Display for Check {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_possible_value().iter().try_for_each(|value| f.write_str(value.get_name()))
    }
}

/// By line. A struct that several blocks hold is reported once.
pub fn findings(shader: &Shader) -> Vec<(Check, Diagnostic)> {
    let mut found = Vec::new();
    if shader.has_no_uniforms {
        return found;
    }
    let members = shader.blocks.iter().flat_map(|block| block.layout.members());
    let held: HashSet<_> = members.map(|member| identity(member.layout.innermost())).collect();
    let mut restater = Restater::default();
    for block in &shader.blocks {
        // In a file of structs, one that another holds is checked as part of that one.
        if block.variable.is_none() && held.contains(&identity(&block.layout)) {
            continue;
        }
        let is_wgsl = block.packing == Packing::Wgsl;
        let refusal = if is_wgsl { Check::UniformRules } else { Check::NotStd140 };
        found.extend(block.refusals.iter().map(|it| (refusal, it.clone())));
        found.extend(block.naga_difference.clone().map(|it| (Check::Naga, it)));
        found.extend(binding_size(block));
        if is_wgsl {
            found.extend(webgl2_size(block).map(|it| (Check::Webgl2Size, it)));
            let misread = gl_backend(shader, block, &mut restater);
            found.extend(misread.into_iter().map(|it| (Check::GlBackend, it)));
        }
    }
    found.sort_by(|(_, a), (_, b)| (a.line, &a.message).cmp(&(b.line, &b.message)));
    found.dedup();
    found
}

fn binding_size(block: &Block) -> Option<(Check, Diagnostic)> {
    let (name, size) = (&block.name, block.layout.size());
    let limits = [
        (Check::Over64k, 64, "wgpu and WebGPU allow by default"),
        (Check::Over16k, 16, "WebGL2 and wgpu's downlevel limits allow"),
    ];
    let (check, kib, who) = limits.into_iter().find(|&(_, kib, _)| size > kib << 10)?;
    let message = format!("`{name}` is {size} bytes, over the {kib} KiB that {who}");
    let excess = size - (kib << 10);
    let cure = format!("move {excess} bytes or more to another block or a storage buffer");
    Some((check, Diagnostic::new(block.line, message).with_cure(cure)))
}

fn webgl2_size(block: &Block) -> Option<Diagnostic> {
    let (name, size) = (&block.name, block.layout.size());
    let rounded = size.next_multiple_of(ROW_BYTES);
    let cure = match block.layout.members().last() {
        Some(last) => {
            let filler = rounded - (last.offset + last.extent.size);
            format!("add {filler} bytes of filler members at its end, to make it {rounded}")
        }
        None => format!("put it in a struct, with filler members up to {rounded} bytes"),
    };
    let message = format!("`{name}` is {size} bytes, but WebGL2 needs a multiple of 16");
    (size != rounded).then(|| Diagnostic::new(block.line, message).with_cure(cure))
}

/// naga's GLSL writer lists the members in a std140 block, with no offsets or padding.
fn gl_backend(shader: &Shader, block: &Block, restater: &mut Restater) -> Vec<Diagnostic> {
    let mut found = Vec::from_iter(two_rows(&block.name, block.line, &block.layout));
    for wgsl in block.layout.structs() {
        let gl = restater.restate(wgsl, Rules::Std140, false);
        let line = |index| shader.member_line(wgsl, index).unwrap_or(block.line);
        // How far GL is off already, so that one attribute gives one finding.
        let mut drift = 0;
        for (index, (member, read)) in wgsl.members().iter().zip(gl.members()).enumerate() {
            let name = format!("{}.{}", wgsl.name().unwrap_or_default(), member.name);
            found.extend(two_rows(&name, line(index), &member.layout));
            found.extend(stride(&name, line(index), &member.layout, &read.layout));

            let (offset, gl_offset) = (member.offset, read.offset);
            let before = std::mem::replace(&mut drift, offset.wrapping_sub(gl_offset));
            if drift != before && drift != 0 {
                found.extend(culprit(wgsl.members(), index).map(|culprit| {
                    let fault = format!("`{name}` is at offset {offset}");
                    dropped_attribute(line(culprit), &fault, &format!("reads it at {gl_offset}"))
                }));
            }
        }
    }
    found
}

fn two_rows(name: &str, line: u32, layout: &Layout) -> Option<Diagnostic> {
    let Kind::Matrix { columns, rows: 2, stride, .. } = layout.innermost().kind() else {
        return None;
    };
    let message = format!(
        "`{name}` has two rows, so its columns are {stride} bytes apart, \
         but wgpu's GL backend reads them 16 apart"
    );
    let cure = format!("store its {columns} columns in vectors, or use `mat{columns}x4`");
    Some(Diagnostic::new(line, message).with_cure(cure))
}

fn stride(name: &str, line: u32, wgsl: &Layout, gl: &Layout) -> Option<Diagnostic> {
    let (element, read) = (wgsl.innermost(), gl.innermost());
    let (stride, gl_stride) = (element.size(), read.size());
    let has_several = wgsl.size() > stride;
    (has_several && stride != gl_stride && has_attributes(element)).then(|| {
        let fault = format!("the elements of `{name}` are {stride} bytes apart");
        dropped_attribute(line, &fault, &format!("reads them {gl_stride} apart"))
    })
}

/// The member whose attribute, or whose type's, moved the one at `index`.
fn culprit(members: &[Member], index: usize) -> Option<usize> {
    let (member, before) = (&members[index], &members[index.checked_sub(1)?]);
    if before.extent.size != before.layout.size() {
        Some(index - 1)
    } else if member.extent.align != member.layout.extent().align || has_attributes(&member.layout)
    {
        Some(index)
    } else {
        has_attributes(&before.layout).then_some(index - 1)
    }
}

fn has_attributes(layout: &Layout) -> bool {
    let mut members = layout.structs().into_iter().flat_map(Layout::members);
    members.any(|member| member.extent != member.layout.extent())
}

fn dropped_attribute(line: u32, fault: &str, reading: &str) -> Diagnostic {
    let message =
        format!("{fault}, but wgpu's GL backend drops `@size` and `@align` and {reading}");
    Diagnostic::new(line, message).with_cure("pad with filler members instead of the attribute")
}
