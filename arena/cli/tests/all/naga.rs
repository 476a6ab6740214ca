//! `check --wgpu`, against naga's own GLSL front end.

use std::collections::HashMap;

use naga::valid::{Capabilities, ValidationFlags, Validator};
use naga::{ArraySize, Handle, Module, Type, TypeInner};

use crate::command::{SPACES, in_spaces, members, recorded};
use crate::tree::Tree;

/// Lists the offsets of a type's members as the inspector does, and the array's stride if it has one.
fn list(module: &Module, ty: Handle<Type>, at: u64, found: &mut Vec<(u64, Option<u64>)>) {
    match module.types[ty].inner {
        TypeInner::Struct { ref members, .. } => {
            members.iter().for_each(|it| list(module, it.ty, at + u64::from(it.offset), found));
        }
        TypeInner::Array { base, size: ArraySize::Constant(len), stride } => {
            match module.types[base].inner {
                TypeInner::Struct { .. } | TypeInner::Array { .. } => {
                    (0..len.get())
                        .for_each(|it| list(module, base, at + u64::from(it * stride), found));
                }
                _ => found.push((at, Some(stride.into()))),
            }
        }
        _ => found.push((at, None)),
    }
}

/// `None` if naga refuses it.
fn naga_numbers(source: &str) -> Option<Vec<(u64, Option<u64>)>> {
    let options = naga::ShaderStage::Fragment.into();
    let module = naga::front::glsl::Frontend::default().parse(&options, source).ok()?;
    Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module).ok()?;
    let mut found = Vec::new();
    list(&module, module.global_variables.iter().next()?.1.ty, 0, &mut found);
    Some(found)
}

#[test]
fn a_recorded_block_is_a_finding_just_if_naga_refuses_or_misreads_it() {
    let cases = recorded("glsl");
    let sources = cases.iter().flat_map(|case| SPACES.map(|start| in_spaces(case, &[start])));
    let files: HashMap<_, _> = (0..).map(|index| format!("{index:03}.frag")).zip(sources).collect();
    let tree = Tree::of(&Vec::from_iter(files.iter().map(|(name, text)| (&**name, &**text))));
    let (json, findings) = (tree.json("."), tree.run("check . --wgpu").out);

    let mut verdicts = [0, 0];
    for block in
        ["blocks", "storage", "immediates"].iter().flat_map(|it| json[it].as_array().unwrap())
    {
        let file = block["file"].as_str().unwrap();
        let numbers = members(block).iter();
        let numbers =
            numbers.map(|it| (it["offset"].as_u64().unwrap(), it["array_stride"].as_u64()));
        let is_misread = naga_numbers(&files[file]) != Some(numbers.collect());
        let finding =
            findings.lines().find(|it| it.starts_with(file) && it.contains("[naga-glsl]"));
        assert_eq!(finding.is_some(), is_misread, "{}: {finding:?}", files[file]);
        verdicts[usize::from(is_misread)] += 1;
    }
    assert!(verdicts.iter().all(|&count| count > 10), "{verdicts:?}");
}

#[test]
fn each_kind_is_found_on_request_and_only_then() {
    for (declarations, cause) in [
        ("layout(std140, binding = 0) uniform U { mat2 a; };", "two-row matrix"),
        ("struct S { mat3x2 a; }; layout(std430, binding = 0) buffer B { S s; };", "in any struct"),
        ("layout(std140, binding = 0, row_major) uniform U { mat4 a; };", "`row_major`"),
        ("layout(std140, binding = 0) uniform U { layout(offset = 16) vec4 a; };", "on a member"),
        ("layout(std140, binding = 0) uniform U { vec4 a[2][3]; };", "array of arrays"),
        ("layout(std140, binding = 0) uniform U { bool a; };", "`bool`"),
        ("layout(push_constant) uniform U { vec4 a[2]; };", "it takes no array"),
        (
            "struct S { float a; }; layout(std140, binding = 0) uniform U { S s; float b; };",
            "puts it at 4",
        ),
    ] {
        let tree = Tree::of(&[("a.frag", &format!("#version 450\n{declarations}"))]);
        tree.assert_clean("a.frag");
        let run = tree.run("check a.frag --wgpu");
        assert!(run.status == Some(1) && run.out.contains(cause), "{run:?}");
    }
}
