//! Metal's constant buffers.
//!
//! Source: Metal Shading Language Specification §2.2 and §2.3, which give the size and alignment
//! of vectors, packed vectors and matrices. Structs and arrays are those of C++.

use naga::Module;
use naga::back::msl::{Options, PipelineOptions, write_string};
use naga::valid::ModuleInfo;

use super::source::{body, built_in};
use super::{Runs, is_filler, moved, repeated, run};

pub fn translate(module: &Module, info: &ModuleInfo) -> String {
    let options = Options { lang_version: (2, 1), ..Options::default() };
    write_string(module, info, &options, &PipelineOptions::default()).unwrap().0
}

/// The type of the entry point's only `constant T&`.
pub fn lay_out(source: &str) -> Runs {
    let (_, argument) = source.rsplit_once("constant ").unwrap();
    named(source, argument.split_once('&').unwrap().0).runs
}

struct Type {
    runs: Runs,
    size: u64,
    align: u64,
}

fn array(element: &Type, len: u64) -> Type {
    let runs = repeated(&element.runs, len, element.size);
    Type { runs, size: element.size * len, align: element.align }
}

fn named(source: &str, name: &str) -> Type {
    let Some(members) = body(source, &format!("struct {name} ")) else { return basic(name) };
    let (mut runs, mut end, mut align) = (Runs::new(), 0_u64, 1);
    for member in members {
        let ty = member
            .dimensions
            .iter()
            .rev()
            .fold(named(source, member.ty), |ty, &len| array(&ty, len));
        let offset = end.next_multiple_of(ty.align);
        (end, align) = (offset + ty.size, align.max(ty.align));
        if !is_filler(member.name) {
            runs.extend(moved(ty.runs, offset));
        }
    }
    Type { runs, size: end.next_multiple_of(align), align }
}

fn basic(name: &str) -> Type {
    let name = name.trim_start_matches("metal::");
    let packed = name.strip_prefix("packed_");
    let (scalar, numbers) = built_in(packed.unwrap_or(name));
    let vector = |len: u64| {
        let size = scalar * len.next_power_of_two();
        Type { runs: run(scalar, len), size, align: size }
    };
    match (&numbers[..], packed) {
        ([], None) => vector(1),
        (&[len], None) => vector(len),
        (&[len], Some(_)) => Type { runs: run(scalar, len), size: scalar * len, align: scalar },
        (&[columns, rows], None) => array(&vector(rows), columns),
        _ => panic!("Metal has no `{name}`"),
    }
}
