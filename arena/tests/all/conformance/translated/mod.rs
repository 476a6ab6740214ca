//! Backends that cannot run here. naga translates the generated source as wgpu would, and the
//! result is laid out by that language's own rules.

mod hlsl;
mod msl;
mod source;

use glam::{Vec2, Vec4};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use naga::{ArraySize, Module, TypeInner};
use uniform_arena::layout::{Kind, Layout};
use uniform_arena::{Access, Declarations, Uniform};

use super::{Case, corpus, without_f16};
use crate::support::Gpu;

/// A scalar, a vector or a matrix's column.
#[derive(Clone, Debug, PartialEq)]
struct Run {
    /// The array elements and the column that it is in, outermost first.
    indices: Vec<u64>,
    offset: u64,
    scalar_size: u64,
    len: u64,
}

/// A type's runs, in the order they are declared, without filler.
type Runs = Vec<Run>;

fn run(scalar_size: u64, len: u64) -> Runs {
    vec![Run { indices: Vec::new(), offset: 0, scalar_size, len }]
}

fn moved(runs: Runs, by: u64) -> impl Iterator<Item = Run> {
    runs.into_iter().map(move |run| Run { offset: run.offset + by, ..run })
}

fn repeated(runs: &Runs, len: u64, stride: u64) -> Runs {
    let element = |index| {
        moved(runs.clone(), index * stride)
            .map(move |run| Run { indices: [vec![index], run.indices].concat(), ..run })
    };
    (0..len).flat_map(element).collect()
}

/// Ours are `_pad0` and so on, and naga adds `_pad1_0` and `_end_pad_0`.
fn is_filler(name: &str) -> bool {
    name.starts_with("_pad") || name.starts_with("_end_pad")
}

fn packed_runs(layout: &Layout) -> Runs {
    match *layout.kind() {
        Kind::Scalar(scalar) => run(scalar.size(), 1),
        Kind::Vector { scalar, len, .. } => run(scalar.size(), len.into()),
        Kind::Matrix { scalar, columns, rows, stride, .. } => {
            repeated(&run(scalar.size(), rows.into()), columns.into(), stride)
        }
        Kind::Array { ref element, len, stride, .. } => {
            repeated(&packed_runs(element), len, stride)
        }
        _ => layout
            .members()
            .iter()
            .flat_map(|it| moved(packed_runs(&it.layout), it.offset))
            .collect(),
    }
}

/// The first run that a shader reads from elsewhere. It may read a wider vector than was packed.
fn first_difference(packed: &Runs, read: &Runs) -> Option<String> {
    let differs = |(packed, read): &(&Run, &Run)| {
        read.len < packed.len || **packed != Run { len: packed.len, ..(*read).clone() }
    };
    match packed.iter().zip(read).find(differs) {
        Some((packed, read)) => Some(format!("{packed:?} is read as {read:?}")),
        None => (packed.len() != read.len()).then(|| "the number of members differs".into()),
    }
}

/// Generated declarations, the variable to look at, and where the arena puts its numbers.
struct Subject {
    declarations: Declarations,
    variable: &'static str,
    packed: Runs,
}

fn subjects() -> Vec<Subject> {
    fn window<T: Uniform>() -> Subject {
        let layout = Gpu::noop().arena().batch_layout::<T>(4096).unwrap();
        let (len, stride) = (layout.window_len().into(), layout.stride().into());
        Subject {
            declarations: Declarations::new().batch(&layout, Access::Uniform, 0, 0, "u"),
            variable: "u_batch",
            packed: repeated(&packed_runs(&T::layout()), len, stride),
        }
    }

    let value = |case: Case| Subject {
        declarations: (case.declare)(Declarations::new(), 0, 0, "u"),
        variable: "u",
        packed: packed_runs(&case.layout),
    };
    let windows =
        [window::<f32>(), window::<[Vec2; 2]>(), window::<corpus::Frame>(), window::<[Vec4; 17]>()];
    without_f16().into_iter().chain(corpus::halves()).map(value).chain(windows).collect()
}

fn validated(module: Module, source: &str) -> (Module, ModuleInfo) {
    let info = Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module);
    (module, info.unwrap_or_else(|error| panic!("{error:?}\n{source}")))
}

fn from_wgsl(declarations: &str, variable: &str) -> (Module, ModuleInfo) {
    let source =
        format!("{declarations} @compute @workgroup_size(1) fn read() {{ _ = {variable}; }}");
    validated(naga::front::wgsl::parse_str(&source).unwrap(), &source)
}

/// Where naga's GLSL front end puts the members of the only block.
fn from_glsl(declarations: &str) -> Runs {
    fn runs(module: &Module, ty: naga::Handle<naga::Type>) -> Runs {
        match module.types[ty].inner {
            TypeInner::Scalar(scalar) => run(scalar.width.into(), 1),
            TypeInner::Vector { size, scalar } => run(scalar.width.into(), size as u64),
            ref matrix @ TypeInner::Matrix { columns, rows, scalar } => {
                let stride = u64::from(matrix.size(module.to_ctx())) / columns as u64;
                repeated(&run(scalar.width.into(), rows as u64), columns as u64, stride)
            }
            TypeInner::Array { base, size: ArraySize::Constant(len), stride } => {
                repeated(&runs(module, base), len.get().into(), stride.into())
            }
            TypeInner::Struct { ref members, .. } => (members.iter())
                .filter(|member| !member.name.as_deref().is_some_and(is_filler))
                .flat_map(|member| moved(runs(module, member.ty), member.offset.into()))
                .collect(),
            ref other => panic!("{other:?} is in no uniform"),
        }
    }

    let source = format!("#version 450\n{declarations}\nvoid main() {{}}");
    let parsed =
        naga::front::glsl::Frontend::default().parse(&naga::ShaderStage::Fragment.into(), &source);
    let (module, _) =
        validated(parsed.unwrap_or_else(|error| panic!("{error}\n{source}")), &source);
    let (_, block) = module.global_variables.iter().next().unwrap();
    runs(&module, block.ty)
}

fn check_translation(translate: fn(&Module, &ModuleInfo) -> String, lay_out: fn(&str) -> Runs) {
    for Subject { declarations, variable, packed } in subjects() {
        let (module, info) = from_wgsl(&declarations.wgsl().unwrap(), variable);
        let source = translate(&module, &info);
        assert_eq!(first_difference(&packed, &lay_out(&source)), None, "in\n{source}");
    }
}

#[test]
fn hlsl_has_our_offsets() {
    check_translation(hlsl::translate, hlsl::lay_out);
}

#[test]
fn msl_has_our_offsets() {
    check_translation(msl::translate, msl::lay_out);
}

#[test]
fn naga_reads_glsl_450_at_our_offsets() {
    for Subject { declarations, packed, .. } in subjects() {
        let source = declarations.glsl_450().unwrap();
        assert_eq!(first_difference(&packed, &from_glsl(&source)), None, "in\n{source}");
    }
}

/// When this fails, naga has been fixed, and `Declarations` may drop its filler or its wrapper.
#[test]
fn the_checks_see_what_naga_misreads_in_plainer_source() {
    let fade = "enable f16; struct Fade { a: f16, b: vec2h, c: vec4f } @group(0) @binding(0) var<uniform> u: Fade;";
    let (module, info) = from_wgsl(fade, "u");
    assert_eq!(hlsl::lay_out(&hlsl::translate(&module, &info))[1].offset, 2);
    assert_eq!(msl::lay_out(&msl::translate(&module, &info))[1].offset, 4);

    let grid = from_glsl("layout(std140, binding = 0) uniform block { vec4 cells[2][3]; };");
    assert!(first_difference(&packed_runs(&<[[Vec4; 3]; 2]>::layout()), &grid).is_some());
}
