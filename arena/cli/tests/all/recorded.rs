use crate::command::{blocks, members, offsets, recorded, run};

fn assert_recorded_numbers(language: &str, count: usize) {
    let cases = recorded(language);
    assert_eq!(cases.len(), count);
    for case in &cases {
        let block = &blocks("-", case["source"].as_str().unwrap())[0];
        assert_eq!(block["name"], "U");
        assert_eq!(offsets(block), offsets(case), "{case}");
        assert_eq!((&block["size"], &block["legal"]), (&case["size"], &case["legal"]), "{case}");
        for (ours, theirs) in members(block).iter().zip(members(case)) {
            for stride in ["array_stride", "matrix_stride"] {
                // Some strides could not be observed in WGSL.
                if language == "glsl" || !theirs[stride].is_null() {
                    assert_eq!(ours[stride], theirs[stride], "{case}");
                }
            }
        }
    }
}

#[test]
fn glsl_gives_the_numbers_of_webgl2() {
    assert_recorded_numbers("glsl", 91);
}

#[test]
fn wgsl_gives_the_numbers_of_tint() {
    assert_recorded_numbers("wgsl", 96);
}

#[test]
fn a_layout_that_naga_reads_otherwise_comes_with_a_warning() {
    let cases = recorded("wgsl");
    let case =
        cases.iter().find(|case| case["name"] == "a nested @align that naga misplaces").unwrap();
    let warning = run("layout -", case["source"].as_str().unwrap()).err;
    assert!(warning.contains("at offset 64, but wgpu (naga) reads it at 16"), "{warning}");
}
