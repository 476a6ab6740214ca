//! Tells which language a file is in, and refuses by name those that are not read.

use std::path::Path;

use super::diagnostic::{Diagnostic, Line, Place};
use super::language::{Language, is_listed};
use super::lexer;
use super::token::Token;

const SPIRV_MAGIC: u32 = 0x0723_0203;

const GLSL_EXTENSIONS: &str = "glsl vert frag comp geom tesc tese mesh task rgen rint rahit rchit \
    rmiss rcall";

/// Shaders, but not always in one language.
const STAGE_EXTENSIONS: &str = "vs fs gs vsh fsh gsh glslv glslf";

/// Programs that may hold a shader in a string.
const HOSTS: [(&str, &str); 9] = [
    ("Rust", "rs"),
    ("C or C++", "c cc cpp cxx"),
    ("C#", "cs"),
    ("JavaScript or TypeScript", "js mjs jsx ts tsx"),
    ("HTML", "html htm"),
    ("Python", "py"),
    ("Go", "go"),
    ("Java or Kotlin", "java kt"),
    ("Zig", "zig"),
];

/// Words that HLSL and Slang have, and GLSL and WGSL lack.
const HLSL_WORDS: &str = "cbuffer tbuffer ConstantBuffer ParameterBlock StructuredBuffer \
    RWStructuredBuffer ByteAddressBuffer RWByteAddressBuffer SamplerState Texture2D RWTexture2D \
    float2 float3 float4 float3x3 float4x4 uint2 uint3 uint4";

/// Words that GLSL has, and Slang lacks.
const GLSL_WORDS: &str = "vec2 vec3 vec4 ivec2 ivec3 ivec4 uvec2 uvec3 uvec4 mat2 mat3 mat4 \
    sampler2D layout";

/// Words with which Slang may declare a block, or bring one in.
const SLANG_DECLARATIONS: &str = "uniform struct import module implementing __include";

/// A shading language that is not read.
#[derive(Clone, Copy)]
enum Foreign {
    Hlsl,
    Slang,
    Metal,
}

enum Extension {
    Read(Language),
    Spirv,
    /// The text tells.
    Stage,
    Foreign(Foreign),
}

impl Extension {
    fn of(path: &Path) -> Option<Self> {
        Some(match &*extension(path) {
            "wgsl" | "wesl" => Self::Read(Language::Wgsl),
            "spv" => Self::Spirv,
            "hlsl" | "hlsli" | "fx" | "fxh" => Self::Foreign(Foreign::Hlsl),
            "slang" => Self::Foreign(Foreign::Slang),
            "metal" => Self::Foreign(Foreign::Metal),
            other if is_listed(GLSL_EXTENSIONS, other) => Self::Read(Language::Glsl),
            other if is_listed(STAGE_EXTENSIONS, other) => Self::Stage,
            _ => return None,
        })
    }
}

/// Whether its extension is that of a shader, in a language that is read or not.
pub fn is_shader_name(path: &Path) -> bool {
    Extension::of(path).is_some()
}

pub fn is_spirv(path: &Path, bytes: &[u8]) -> bool {
    matches!(Extension::of(path), Some(Extension::Spirv))
        || bytes.starts_with(&SPIRV_MAGIC.to_le_bytes())
}

pub fn language(name: &str, text: &str) -> Result<Language, Diagnostic> {
    Ok(evident_language(name, text)?.unwrap_or(Language::Glsl))
}

/// None if neither its name nor its text tells.
pub fn evident_language(name: &str, text: &str) -> Result<Option<Language>, Diagnostic> {
    let path = Path::new(name);
    let foreign = match Extension::of(path) {
        Some(Extension::Read(language)) => return Ok(Some(language)),
        Some(Extension::Foreign(foreign)) => Some(foreign),
        _ => None,
    };
    let extension = extension(path);
    if let Some((host, _)) = HOSTS.iter().find(|(_, list)| is_listed(list, &extension)) {
        return Err(embedded(Place::whole(name), &format!("this is {host}, not a shader")));
    }
    let text = lexer::logical_lines(text, Language::Wgsl);
    let start = Line { file: &name, number: 1 };
    let tokens =
        [Language::Wgsl, Language::Glsl].map(|it| move |text| lexer::tokenize(text, start, it));
    let tokens = tokens.iter().find_map(|tokenize| tokenize(&text).ok());
    let (is_readable, tokens) = (tokens.is_some(), tokens.unwrap_or_default());
    // RetroArch's GLSL is called `.slang` too.
    if tokens.windows(2).any(|pair| [pair[0].text, pair[1].text] == ["#", "version"]) {
        return Ok(Some(Language::Glsl));
    } else if let Some(foreign) = foreign {
        if matches!(foreign, Foreign::Slang) && is_readable && !is_slang(&tokens) {
            return Ok(Some(Language::Glsl));
        }
        return Err(foreign.refusal(Place::whole(name)));
    }
    let lines = || tokens.chunk_by(|_, next| !next.starts_line);
    let code = || lines().filter(|line| line[0].text != "#").flatten();
    if let Some(string) = code().find(|token| token.text.starts_with(['"', '`'])) {
        return Err(string_refusal(string));
    }
    // The first token that only one of the languages would have.
    Ok(code().find_map(|token| match token.text {
        "@" | ":" | "fn" | "var" | "alias" | "import" => Some(Language::Wgsl),
        "uniform" | "precision" | "float" | "void" | "?" => Some(Language::Glsl),
        word => is_listed(HLSL_WORDS, word).then_some(Language::Glsl),
    }))
}

/// RetroArch's helpers are GLSL with no `#version`. One that suits both languages holds no block.
fn is_slang(tokens: &[Token<'_>]) -> bool {
    let has = |list| tokens.iter().any(|token| is_listed(list, token.text));
    !has(GLSL_WORDS) && (has(HLSL_WORDS) || has(SLANG_DECLARATIONS))
}

/// Refuses the HLSL and Metal that people save as `.vert` or `.frag`. Only for GLSL with no
/// `#version`, and once its macros are expanded, since those may well define `float4`.
pub fn refuse_foreign(tokens: &[Token<'_>]) -> Result<(), Diagnostic> {
    let pairs = || tokens.windows(2).map(|pair| (pair[0], pair[1]));
    if let Some((word, _)) = pairs().find(|(a, b)| [a.text, b.text] == ["namespace", "metal"]) {
        return Err(Foreign::Metal.refusal(word.line.into()));
    }
    let is_struct = |name: &str| pairs().any(|(a, b)| [a.text, b.text] == ["struct", name]);
    let is_declared = |name: &&str| tokens.iter().any(|it| it.text == *name) && is_struct(name);
    let words: Vec<_> = HLSL_WORDS.split(' ').filter(|word| !is_declared(word)).collect();
    let found = pairs().find(|(first, next)| match first.text {
        ":" => next.text.starts_with("SV_") || next.text == "register",
        "[" => matches!(next.text, "vk" | "numthreads" | "shader"),
        word => words.contains(&word) && (next.is_name() || next.text == "<"),
    });
    found.map_or(Ok(()), |(word, _)| Err(Foreign::Hlsl.refusal(word.line.into())))
}

pub fn string_refusal(string: &Token<'_>) -> Diagnostic {
    embedded(string.line.into(), "a string starts here, so this is a program and not a shader")
}

fn embedded(place: Place, message: &str) -> Diagnostic {
    Diagnostic::new(place, message)
        .with_cure("move the shader to a file of its own, such as one that `include_str!` reads")
}

impl Foreign {
    fn refusal(self, place: Place) -> Diagnostic {
        let (language, cure) = match self {
            Self::Hlsl => ("HLSL", "compile it to SPIR-V with `dxc -spirv`, and give the .spv"),
            Self::Slang => {
                ("Slang", "compile it to SPIR-V with `slangc -target spirv`, and give the .spv")
            }
            Self::Metal => ("Metal", "give the WGSL, GLSL or SPIR-V that it was made from"),
        };
        Diagnostic::new(place, format!("this is {language}, which is not read")).with_cure(cure)
    }
}

fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}
