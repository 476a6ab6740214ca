//! Times `check` on folders of 100 and of 1,000 shaders that share their imports.
//!
//! `cargo bench -p uniform-arena-cli` fails if ten times the shaders take over 12 times as long.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::time::{Duration, Instant};

const COUNTS: [usize; 2] = [100, 1000];
const MAX_RATIO: f64 = 12.0;
const RUNS: usize = 11;
/// Each shader imports two of these, and each of those a common one.
const MODULES: usize = 8;

#[derive(Clone, Copy, Debug)]
enum Dialect {
    Wesl,
    NagaOil,
    Glsl,
}

fn main() -> ExitCode {
    let mut is_met = true;
    println!("| Imports | 100 shaders | 1,000 shaders | Ratio |\n| --- | ---: | ---: | ---: |");
    for dialect in [Dialect::Wesl, Dialect::NagaOil, Dialect::Glsl] {
        let folders = COUNTS.map(|count| (dialect.project(count), count));
        // In turns, so that a busy moment slows both.
        let runs = [(); RUNS].map(|()| folders.each_ref().map(|(path, count)| check(path, *count)));
        let [few, many] = [0, 1].map(|size| {
            let mut times = runs.map(|run| run[size]);
            times.sort();
            times[RUNS / 2]
        });
        let ratio = many.div_duration_f64(few);
        println!("| {dialect:?} | {few:.0?} | {many:.0?} | {ratio:.1} |");
        is_met &= ratio <= MAX_RATIO;
    }
    if is_met { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// From start to exit. A run that skipped its work would not count the blocks.
fn check(folder: &Path, shaders: usize) -> Duration {
    let start = Instant::now();
    let output =
        Command::new(env!("CARGO_BIN_EXE_uniform-arena")).arg("check").arg(folder).output();
    let (time, output) = (start.elapsed(), output.unwrap());
    let summary = format!("0 not read, {shaders} blocks, 0 warnings or notes, 0 findings\n");
    assert!(output.stdout.ends_with(summary.as_bytes()), "{output:?}");
    time
}

impl Dialect {
    /// All the shaders are in one folder, which is the worst for a search among neighbours.
    fn project(self, shaders: usize) -> PathBuf {
        let root = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{self:?}-{shaders}"));
        fs::create_dir_all(root.join("lib")).unwrap();
        let write = |path: &str, text| {
            fs::write(root.join(path).with_extension(self.extension()), text).unwrap()
        };
        write("lib/Common", self.module("Common", &[]));
        for index in 0..MODULES {
            let name = format!("Part{index}");
            write(&format!("lib/{name}"), self.module(&name, &["Common"]));
        }
        for index in 0..shaders {
            let name = format!("Material{index}");
            let [a, b] = [index, index + 1].map(|it| format!("Part{}", it % MODULES));
            write(&name, self.module(&name, &[&a, &b]) + &self.block(&name));
        }
        root
    }

    fn extension(self) -> &'static str {
        match self {
            Self::Wesl => "wesl",
            Self::NagaOil => "wgsl",
            Self::Glsl => "glsl",
        }
    }

    /// A struct that holds each import, and twenty functions.
    fn module(self, name: &str, imports: &[&str]) -> String {
        let each =
            |line: &dyn Fn(&str) -> String| imports.iter().map(|it| line(it)).collect::<String>();
        let head = match self {
            Self::Wesl => each(&|it| format!("import package::lib::{it}::{it};\n")),
            Self::NagaOil => {
                format!("#define_import_path fx::{name}\n")
                    + &each(&|it| format!("#import fx::{it}::{it}\n"))
            }
            Self::Glsl => {
                "#pragma once\n".to_owned() + &each(&|it| format!("#include <lib/{it}.glsl>\n"))
            }
        };
        let (members, signature) = match self {
            Self::Glsl => {
                (each(&|it| format!("{it} m{it}; ")) + "mat4 model; vec4 tint;", "float F(float x)")
            }
            _ => (
                each(&|it| format!("m{it}: {it}, ")) + "model: mat4x4f, tint: vec4f",
                "fn F(x: f32) -> f32",
            ),
        };
        let functions = (0..20).map(|index| {
            let signature = signature.replace('F', &format!("shade{name}_{index}"));
            format!("{signature} {{\n    return clamp(x * x + {index}.5, 0.0, 1.0);\n}}\n")
        });
        format!("{head}struct {name} {{ {members} }};\n{}", functions.collect::<String>())
    }

    fn block(self, name: &str) -> String {
        match self {
            Self::Glsl => format!("layout(std140) uniform Block {{ {name} material; }};\n"),
            _ => format!("@group(0) @binding(0) var<uniform> material: {name};\n"),
        }
    }
}
