//! Direct3D's constant buffers.
//!
//! Sources: Microsoft's "Packing Rules for Constant Variables", and DirectXShaderCompiler's
//! "Buffer Packing" for 16-bit types.

use naga::Module;
use naga::back::hlsl::{Options, PipelineOptions, ShaderModel, Writer};
use naga::valid::ModuleInfo;

use super::source::{Variable, body, built_in};
use super::{Runs, is_filler, moved, repeated, run};

const REGISTER: u64 = 16;

pub fn translate(module: &Module, info: &ModuleInfo) -> String {
    let options = Options { shader_model: ShaderModel::V6_2, ..Options::default() };
    let mut source = String::new();
    Writer::new(&mut source, &options, &PipelineOptions::default())
        .write(module, info, None)
        .unwrap();
    source
}

/// The source's only `cbuffer`.
pub fn lay_out(source: &str) -> Runs {
    structure(source, &body(source, "cbuffer ").unwrap()).runs
}

struct Type {
    runs: Runs,
    /// Without the rest of its last register, which the next member may use.
    size: u64,
    align: u64,
}

fn structure(source: &str, members: &[Variable]) -> Type {
    let (mut runs, mut end) = (Runs::new(), 0_u64);
    for member in members {
        let ty =
            member.dimensions.iter().rev().fold(named(source, member), |ty, &len| array(&ty, len));
        let mut offset = end.next_multiple_of(ty.align);
        if offset % REGISTER + ty.size > REGISTER {
            offset = offset.next_multiple_of(REGISTER);
        }
        end = offset + ty.size;
        if !is_filler(member.name) {
            runs.extend(moved(ty.runs, offset));
        }
    }
    Type { runs, size: end, align: REGISTER }
}

fn array(element: &Type, len: u64) -> Type {
    let stride = element.size.next_multiple_of(REGISTER);
    let size = stride * (len - 1) + element.size;
    Type { runs: repeated(&element.runs, len, stride), size, align: REGISTER }
}

fn named(source: &str, variable: &Variable) -> Type {
    if let Some(members) = body(source, &format!("struct {} ", variable.ty)) {
        let ty = structure(source, &members);
        // The manual starts a new register after a struct, and compilers do not. Here both agree.
        assert_eq!(ty.size % REGISTER, 0, "`{}` in\n{source}", variable.ty);
        return ty;
    }
    let (scalar, numbers) = built_in(variable.ty);
    let vector = |len| Type { runs: run(scalar, len), size: scalar * len, align: scalar };
    match (&numbers[..], variable.qualifier) {
        ([], None) => vector(1),
        (&[len], None) => vector(len),
        // naga transposes matrices: HLSL's rows are our columns.
        (&[rows, columns], Some("row_major")) => array(&vector(columns), rows),
        _ => panic!("`{}` is not row-major in\n{source}", variable.name),
    }
}
