//! SPIR-V, as glslang compiles it.

use std::fs;
use std::process::Command;

use serde_json::Value;

use crate::command::{SPACES, in_spaces, members, offsets, recorded, run};
use crate::tree::Tree;

const HEADER: [u32; 5] = [0x0723_0203, 0x0001_0000, 0, 20, 0];
const LISTS: [&str; 3] = ["blocks", "storage", "immediates"];

/// `source` as the file `name`, and its module as `out.spv`.
fn compiled(name: &str, source: &str, flags: &[&str]) -> Tree {
    let tree = Tree::of(&[(name, source)]);
    let output = Command::new("glslangValidator")
        .args(["-V", name, "-o", "out.spv"])
        .args(flags)
        .current_dir(&tree.root)
        .output()
        .expect("no glslangValidator, which scripts/test installs (glslang-tools)");
    assert!(output.status.success(), "{source}\n{}", String::from_utf8_lossy(&output.stdout));
    tree
}

/// What both forms state. SPIR-V holds a `bool` as a `uint`, so types are left out.
fn numbers(block: &Value) -> Vec<&Value> {
    let keys = ["path", "offset", "size", "array_stride", "matrix_stride", "row_major"];
    let arrays = block["arrays"].as_array().unwrap().iter();
    let arrays =
        arrays.flat_map(|it| ["path", "offset", "array_stride", "length"].map(|key| &it[key]));
    let members = members(block).iter().flat_map(|member| keys.map(|key| &member[key]));
    [&block["name"], &block["size"], &block["binding"]]
        .into_iter()
        .chain(members)
        .chain(arrays)
        .collect()
}

/// Asserts that a shader with one block of each kind reads the same from source and from SPIR-V.
fn assert_same_from_spirv(source: &str) {
    let tree = compiled("in.vert", source, &[]);
    let [text, module] = ["in.vert", "out.spv"].map(|file| tree.json(file));
    for list in LISTS {
        assert_eq!(numbers(&text[list][0]), numbers(&module[list][0]), "{list} of {source}");
    }
}

#[test]
#[ignore = "needs glslang"]
fn each_recorded_case_has_the_same_numbers_from_glslang_in_every_space() {
    let cases = recorded("glsl");
    assert_eq!(cases.len(), 91);
    cases.iter().for_each(|case| assert_same_from_spirv(&in_spaces(case, &SPACES)));
}

#[test]
#[ignore = "needs glslang"]
fn scalar_blocks_open_arrays_and_set_offsets_have_the_numbers_of_glslang() {
    assert_same_from_spirv(
        "#version 450
        #extension GL_EXT_scalar_block_layout : require
        layout(constant_id = 0) const int TAPS = 3;
        struct Bird { vec3 at; float flaps[2]; };
        layout(scalar, binding = 0) uniform Sky { float hour; vec3 sun; mat3 turn; vec2 taps[TAPS + 1]; };
        layout(scalar, binding = 1) buffer Flock { uint count; Bird birds[]; };
        layout(push_constant) uniform Step { layout(offset = 64) Bird lead; float time; };
        void main() {}",
    );
}

#[test]
#[ignore = "needs glslang"]
fn align_moves_a_member_only_where_glslang_heeds_it() {
    for (default, own, is_heeded) in
        [("", "", false), ("layout(std140) uniform;", "", false), ("", "std140,", true)]
    {
        let source = format!(
            "#version 450\n{default}
            layout({own} binding = 0) uniform Sky {{ float hour; layout(align = 32) float haze; }};
            layout({own} binding = 1, align = 16) buffer Log {{ uint first, last; uvec4 marks; }};
            layout(push_constant) uniform Step {{ float time; layout(align = 32) float gain; }};
            void main() {{}}"
        );
        assert_same_from_spirv(&source);
        let findings = run("check -", &source).out;
        let count = findings.matches("glslang ignores `align`").count();
        assert_eq!(count, if is_heeded { 0 } else { 2 }, "{findings}");
    }
}

#[test]
#[ignore = "needs glslang"]
fn a_shader_record_takes_no_default_packing_from_glslang() {
    let source = "#version 460
        #extension GL_EXT_ray_tracing : require
        layout(std140) buffer;
        layout(shaderRecordEXT) buffer Hit { float fades[2]; layout(align = 16) float gain; };
        void main() {}";
    let tree = compiled("in.rchit", source, &["--target-env", "vulkan1.2"]);
    for file in ["in.rchit", "out.spv"] {
        assert_eq!(offsets(&tree.json(file)["storage"][0]), "fades 0, gain 16");
    }
}

#[test]
#[ignore = "needs glslang"]
fn hlsl_from_glslang_keeps_its_own_packing() {
    let source = "cbuffer Lamp { float power; float3 color; float fades[2]; };
        float4 main() : SV_Target { return float4(color * power, fades[1]); }";
    let tree = compiled("in.frag", source, &["-D", "-e", "main"]);
    let lamp = &tree.json("out.spv")["blocks"][0];
    assert_eq!(offsets(lamp), "power 0, color 4, fades 16");
    assert_eq!(lamp["rules"], "explicit");
}

#[test]
#[ignore = "needs glslang"]
fn a_module_from_glslang_is_read_without_names_but_not_when_cut_short() {
    let source = "#version 450\nlayout(binding = 2) uniform Fog { float near; vec3 tint; };
        void main() {}";
    let tree = compiled("in.vert", source, &["-g0"]);
    assert_eq!(offsets(&tree.json("out.spv")["blocks"][0]), "member0 0, member1 16");
    tree.assert_clean("out.spv");

    let module = fs::read(tree.root.join("out.spv")).unwrap();
    for len in (0..module.len()).step_by(12) {
        tree.write("cut.spv", &module[..len]);
        tree.assert_refused("cut.spv", "cut.spv", "not readable SPIR-V");
    }
}

#[test]
fn a_spv_file_is_never_read_as_text() {
    let tree = Tree::of(&[("fog.spv", "layout(std140) uniform Fog { vec4 tint; };")]);
    tree.assert_refused("fog.spv", "fog.spv", "not readable SPIR-V");
}

#[test]
fn a_damaged_instruction_is_refused_with_its_place() {
    let (name, spec_constant_op, constant) = (5, 52, 43);
    let tree = Tree::of(&[]);
    for (words, cause) in [
        (&[9 << 16 | name, 1, 0][..], "at byte 20 has 36 bytes, but 12 are left"),
        (&[name], "at byte 20 is malformed"),
        (&[5 << 16 | spec_constant_op, 1, 2, constant, 0], "at byte 20 is malformed"),
    ] {
        let bytes = HEADER.iter().chain(words).flat_map(|word| word.to_le_bytes());
        tree.write("a.spv", Vec::from_iter(bytes));
        tree.assert_refused("a.spv", "a.spv", cause);
    }
}

/// The glslang that distributions ship has no descriptor heaps, so this module is assembled here.
#[test]
fn a_block_in_a_descriptor_heap_is_shown_once_though_it_has_no_variable() {
    let (block, offset, uniform, storage_buffer) = (2, 35, 2, 12);
    let instructions: [(u32, &[u32]); 17] = [
        (71, &[2, block]), // OpDecorate
        (71, &[3, block]),
        (72, &[2, 0, offset, 0]), // OpMemberDecorate
        (72, &[2, 1, offset, 4]),
        (72, &[3, 0, offset, 16]),
        (22, &[1, 32]),                // %1 = OpTypeFloat
        (30, &[2, 1, 1]),              // %2 = OpTypeStruct
        (30, &[3, 1]),                 // %3 = OpTypeStruct
        (32, &[4, storage_buffer, 2]), // %4 = OpTypePointer
        (4417, &[5, uniform]),         // %5 = OpTypeUntypedPointerKHR
        (54, &[6, 7, 0, 8]),           // OpFunction
        (5119, &[4, 10, 9]),           // OpBufferPointerEXT
        (5119, &[4, 11, 9]),
        (5119, &[5, 12, 9]),
        (4419, &[5, 13, 3, 12]), // OpUntypedAccessChainKHR, to a block
        (4419, &[5, 14, 1, 13]), // and to its member
        (56, &[]),               // OpFunctionEnd
    ];
    let mut words = HEADER.to_vec();
    for (opcode, operands) in instructions {
        words.push((operands.len() as u32 + 1) << 16 | opcode);
        words.extend(operands);
    }
    let tree = Tree::of(&[]);
    tree.write("a.spv", Vec::from_iter(words.iter().flat_map(|word| word.to_le_bytes())));
    assert_eq!(tree.uniforms("a.spv"), "Struct3: member0 16");
    let storage = tree.json("a.spv")["storage"].take();
    assert_eq!(
        Vec::from_iter(storage.as_array().unwrap().iter().map(offsets)),
        ["member0 0, member1 4"]
    );
}
