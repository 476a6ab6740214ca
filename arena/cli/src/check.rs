//! The `check` command: layouts that some backend refuses or misreads.

use std::collections::HashSet;
use std::fmt;

use clap::ValueEnum;
use uniform_arena_layout::map::ROW_BYTES;
use uniform_arena_layout::read::{Block, Diagnostic, Packing, Place, Shader, Space, dx12};
use uniform_arena_layout::restate::{Restater, identity};
use uniform_arena_layout::{Elements, Kind, Layout, Member, Rules, Scalar};

#[derive(Clone, Copy, PartialEq, Eq, Hash, ValueEnum)]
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
    /// wgpu's Direct3D 12 backend misreads a member after a 2-byte gap
    Dx12Backend,
    /// naga refuses or misreads the GLSL; only with `--wgpu`
    NagaGlsl,
}

impl fmt::Display for Check {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_possible_value().iter().try_for_each(|value| f.write_str(value.get_name()))
    }
}

pub type Finding = (Check, Diagnostic);

/// By line. A struct that several blocks hold is reported once.
pub fn findings(shader: &Shader) -> Vec<Finding> {
    let members = checked(shader).iter().flat_map(|block| block.layout.members());
    let held: HashSet<_> = members.map(|member| identity(member.layout.innermost())).collect();
    // In a file of structs, one that another holds is checked as part of that one.
    let is_outermost =
        |it: &&Block| !shader.shows_structs() || !held.contains(&identity(&it.layout));
    let mut restater = Restater::default();
    let blocks = checked(shader).iter().filter(is_outermost);
    let mut found: Vec<_> = blocks.flat_map(|it| of_block(shader, it, &mut restater)).collect();
    found.extend(shader.naga_struct_faults.iter().map(|it| (Check::NagaGlsl, it.clone())));
    found.sort_by(|(_, a), (_, b)| a.cmp(b));
    found.dedup();
    found
}

/// What is shown, unless that is structs which may never be in a buffer.
pub fn checked(shader: &Shader) -> &[Block] {
    if shader.is_of_uniform_types() { &shader.structs } else { &shader.blocks }
}

pub fn of_block(shader: &Shader, block: &Block, restater: &mut Restater) -> Vec<Finding> {
    let (is_wgsl, is_uniform) = (block.packing == Packing::Wgsl, block.space == Space::Uniform);
    let mut found = Vec::from_iter(binding_size(shader, block).filter(|_| is_uniform));
    let mut add =
        |check, faults: Vec<Diagnostic>| found.extend(faults.into_iter().map(|it| (check, it)));
    add(if is_wgsl { Check::UniformRules } else { Check::NotStd140 }, shader.refusals(block));
    add(Check::Naga, shader.naga_difference(block).into_iter().collect());
    add(Check::NagaGlsl, shader.naga_glsl_faults(block));
    add(
        if is_wgsl { Check::Naga } else { Check::NagaGlsl },
        immediate(shader, block).into_iter().collect(),
    );
    if is_wgsl {
        let may_meet_webgl2 = is_uniform && !block.is_beyond_webgl2;
        add(
            Check::Webgl2Size,
            webgl2_size(shader, block).filter(|_| may_meet_webgl2).into_iter().collect(),
        );
        add(Check::GlBackend, gl_backend(shader, block, restater));
        add(Check::Dx12Backend, dx12::misplaced(shader, block));
    }
    found
}

fn binding_size(shader: &Shader, block: &Block) -> Option<(Check, Diagnostic)> {
    let ((name, place), size) = (shader.declaration(block), block.layout.size());
    let limits = [
        (Check::Over64k, 64, "wgpu and WebGPU allow by default"),
        (Check::Over16k, 16, "WebGL2 and wgpu's downlevel limits allow"),
    ];
    let (check, kib, who) = limits.into_iter().find(|&(_, kib, _)| size > kib << 10)?;
    let message = format!("`{name}` is {size} bytes, over the {kib} KiB that {who}");
    let excess = size - (kib << 10);
    let cure = format!("move {excess} bytes or more to another block or a storage buffer");
    Some((check, Diagnostic::new(place, message).with_cure(cure)))
}

/// The first array or 16-bit integer of an immediate, which naga refuses from version 31.
fn immediate(shader: &Shader, block: &Block) -> Option<Diagnostic> {
    let is_refused = |part: &Layout| {
        matches!(part.kind(), Kind::Array { .. })
            || part.is_leaf() && matches!(part.component(), Some(Scalar::I16 | Scalar::U16))
    };
    let mut parts = block.parts_of(Elements::First, is_refused);
    let part = parts.next().filter(|_| block.space == Space::Immediate)?;
    let (name, place) = shader.declaration(block);
    let message = format!(
        "wgpu 31 (naga) refuses `{}` in the immediate `{name}`: it takes no array and no 16-bit integer",
        part.path
    );
    let cure = "use 32-bit scalars, vectors and matrices, or move it to a uniform";
    Some(Diagnostic::new(place, message).with_cure(cure))
}

fn webgl2_size(shader: &Shader, block: &Block) -> Option<Diagnostic> {
    let ((name, place), size) = (shader.declaration(block), block.layout.size());
    let rounded = size.next_multiple_of(ROW_BYTES);
    let cure = match block.layout.members().last() {
        Some(last) => {
            let filler = rounded - (last.offset + last.extent.size);
            format!("add {filler} bytes of filler members at its end, to make it {rounded}")
        }
        None => format!("put it in a struct, with filler members up to {rounded} bytes"),
    };
    let message = format!("`{name}` is {size} bytes, but WebGL2 needs a multiple of 16");
    (size != rounded).then(|| Diagnostic::new(place, message).with_cure(cure))
}

/// naga's GLSL writer lists the members in a std140 or std430 block, with no offsets or padding.
fn gl_backend(shader: &Shader, block: &Block, restater: &mut Restater) -> Vec<Diagnostic> {
    let is_std140 = block.gl_rules() == Rules::Std140;
    let two_rows = |name: &str, place, layout| two_rows(name, place, layout).filter(|_| is_std140);
    let mut found = Vec::from_iter(two_rows(&block.name, &block.place, &block.layout));
    for wgsl in block.layout.structs() {
        let gl = restater.restate(wgsl, block.gl_rules(), false);
        let place = |index| shader.member_place(wgsl, index).unwrap_or(&block.place);
        // How far GL is off already, so that one attribute gives one finding.
        let mut drift = 0;
        for (index, (member, read)) in wgsl.members().iter().zip(gl.members()).enumerate() {
            let name = format!("{}.{}", wgsl.name().unwrap_or_default(), member.name);
            found.extend(two_rows(&name, place(index), &member.layout));
            found.extend(stride(&name, place(index), &member.layout, &read.layout));

            let (offset, gl_offset) = (member.offset, read.offset);
            let before = std::mem::replace(&mut drift, offset.wrapping_sub(gl_offset));
            if drift != before && drift != 0 {
                found.extend(culprit(wgsl.members(), index).map(|culprit| {
                    let fault = format!("`{name}` is at offset {offset}");
                    dropped_attribute(place(culprit), &fault, &format!("reads it at {gl_offset}"))
                }));
            }
        }
    }
    found
}

fn two_rows(name: &str, place: &Place, layout: &Layout) -> Option<Diagnostic> {
    let Kind::Matrix { columns, rows: 2, stride, .. } = layout.innermost().kind() else {
        return None;
    };
    let message = format!(
        "`{name}` has two rows, so its columns are {stride} bytes apart, \
         but wgpu's GL backend reads them 16 apart"
    );
    let cure = format!("store its {columns} columns in vectors, or use `mat{columns}x4`");
    Some(Diagnostic::new(place, message).with_cure(cure))
}

fn stride(name: &str, place: &Place, wgsl: &Layout, gl: &Layout) -> Option<Diagnostic> {
    let (element, read) = (wgsl.innermost(), gl.innermost());
    let (stride, gl_stride) = (element.size(), read.size());
    let has_several = wgsl.size() > stride;
    (has_several && stride != gl_stride && has_attributes(element)).then(|| {
        let fault = format!("the elements of `{name}` are {stride} bytes apart");
        dropped_attribute(place, &fault, &format!("reads them {gl_stride} apart"))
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

fn dropped_attribute(place: &Place, fault: &str, reading: &str) -> Diagnostic {
    let message =
        format!("{fault}, but wgpu's GL backend drops `@size` and `@align` and {reading}");
    Diagnostic::new(place, message).with_cure("pad with filler members instead of the attribute")
}
