//! How each language spells types, structs, bindings and functions.

use uniform_arena_layout::{Kind, Layout, Scalar};

use super::items::Binding;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Language {
    Wgsl,
    Glsl450,
    GlslEs300,
}

impl Language {
    pub fn name(self) -> &'static str {
        match self {
            Self::Wgsl => "WGSL",
            Self::Glsl450 => "GLSL 4.50",
            Self::GlslEs300 => "GLSL ES 3.00",
        }
    }

    /// GLSL ES 3.00 has none, and naga reads the dimensions of GLSL 4.50's in reverse.
    pub fn has_arrays_of_arrays(self) -> bool {
        self == Self::Wgsl
    }

    pub fn has_binding_numbers(self) -> bool {
        self != Self::GlslEs300
    }

    /// The line that turns on 16-bit floats, if the language has them.
    pub fn enable_f16(self) -> Option<&'static str> {
        match self {
            Self::Wgsl => Some("enable f16;\n"),
            Self::Glsl450 => {
                Some("#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require\n")
            }
            Self::GlslEs300 => None,
        }
    }

    pub fn type_name(self, layout: &Layout) -> String {
        if self == Self::Wgsl {
            return wgsl_type(layout);
        }
        let (base, dimensions) = self.glsl_type(layout);
        base + &dimensions
    }

    pub fn constant(self, name: &str, value: u32) -> String {
        format!("const {} = {value}u;\n", self.typed(name, &Layout::scalar(Scalar::U32)))
    }

    pub fn structure(self, name: &str, layout: &Layout) -> String {
        let (after_member, after_struct) = if self == Self::Wgsl { (",", "") } else { (";", ";") };
        let members = layout.members().iter();
        let lines =
            members.map(|it| format!("    {}{after_member}\n", self.typed(&it.name, &it.layout)));
        format!("struct {name} {{\n{}}}{after_struct}\n", lines.collect::<String>())
    }

    /// The name of the block around a variable, if the language has blocks.
    pub fn block_name(self, variable: &str) -> Option<String> {
        (self != Self::Wgsl).then(|| format!("{}_block", variable.trim_end_matches('_')))
    }

    pub fn uniform(self, Binding { group, index, name }: &Binding, value: &Layout) -> String {
        let (block, variable) =
            (self.block_name(name).unwrap_or_default(), self.typed(name, value));
        match self {
            Self::Wgsl => format!("@group({group}) @binding({index}) var<uniform> {variable};\n"),
            Self::Glsl450 => format!(
                "layout(std140, set = {group}, binding = {index}) uniform {block} {{ {variable}; }};\n"
            ),
            Self::GlslEs300 => format!("layout(std140) uniform {block} {{ {variable}; }};\n"),
        }
    }

    /// A read-only array with no fixed length, if the language has storage buffers.
    pub fn storage(
        self,
        Binding { group, index, name }: &Binding,
        element: &Layout,
        glsl_rules: &str,
    ) -> Option<String> {
        let (block, element) = (self.block_name(name).unwrap_or_default(), self.type_name(element));
        match self {
            Self::Wgsl => Some(format!(
                "@group({group}) @binding({index}) var<storage, read> {name}: array<{element}>;\n"
            )),
            Self::Glsl450 => Some(format!(
                "layout({glsl_rules}, set = {group}, binding = {index}) readonly buffer {block} \
                 {{ {element} {name}[]; }};\n"
            )),
            Self::GlslEs300 => None,
        }
    }

    /// How many elements an array in storage has, as a `u32`.
    pub fn length_of(self, array: &str) -> String {
        if self == Self::Wgsl {
            format!("arrayLength(&{array})")
        } else {
            format!("uint({array}.length())")
        }
    }

    pub fn function(
        self,
        name: &str,
        parameter: (&str, &Layout),
        result: &Layout,
        body: &str,
    ) -> String {
        let (parameter, result) = (self.typed(parameter.0, parameter.1), self.type_name(result));
        match self {
            Self::Wgsl => format!("fn {name}({parameter}) -> {result} {{\n{body}}}\n"),
            _ => format!("{result} {name}({parameter}) {{\n{body}}}\n"),
        }
    }

    fn typed(self, name: &str, layout: &Layout) -> String {
        if self == Self::Wgsl {
            return format!("{name}: {}", wgsl_type(layout));
        }
        let (base, dimensions) = self.glsl_type(layout);
        format!("{base} {name}{dimensions}")
    }

    /// The innermost type, and the array dimensions.
    fn glsl_type(self, layout: &Layout) -> (String, String) {
        let base = match *layout.kind() {
            Kind::Array { ref element, len, .. } => {
                let (base, inner) = self.glsl_type(element);
                return (base, format!("[{len}]{inner}"));
            }
            Kind::Scalar(scalar) => glsl_scalar(scalar).0.into(),
            Kind::Vector { scalar, len, .. } => format!("{}vec{len}", glsl_scalar(scalar).1),
            Kind::Matrix { columns, rows, .. } if columns == rows => format!("mat{rows}"),
            Kind::Matrix { columns, rows, .. } => format!("mat{columns}x{rows}"),
            _ => return (layout.name().unwrap_or_default().into(), String::new()),
        };
        // A fragment shader has no default precision for floats, and 16 bits for integers.
        let precision = if self == Self::GlslEs300 { "highp " } else { "" };
        (format!("{precision}{base}"), String::new())
    }
}

/// A scalar's name, and the prefix of its vectors.
fn glsl_scalar(scalar: Scalar) -> (&'static str, &'static str) {
    match scalar {
        Scalar::F16 => ("float16_t", "f16"),
        Scalar::I32 => ("int", "i"),
        Scalar::U32 => ("uint", "u"),
        _ => ("float", ""),
    }
}

/// A type as WGSL writes it, such as `array<vec3f, 4>`.
pub(crate) fn wgsl_type(layout: &Layout) -> String {
    let name = |scalar: Scalar| format!("{scalar:?}").to_lowercase();
    let suffix = |scalar| match scalar {
        Scalar::F16 => "h".into(),
        Scalar::F32 => "f".into(),
        Scalar::I32 => "i".into(),
        Scalar::U32 => "u".into(),
        _ => format!("<{}>", name(scalar)),
    };
    match *layout.kind() {
        Kind::Scalar(scalar) => name(scalar),
        Kind::Vector { scalar, len, .. } => format!("vec{len}{}", suffix(scalar)),
        Kind::Matrix { scalar, columns, rows, .. } => {
            format!("mat{columns}x{rows}{}", suffix(scalar))
        }
        Kind::Array { ref element, len, .. } => format!("array<{}, {len}>", wgsl_type(element)),
        _ => layout.name().unwrap_or_default().into(),
    }
}
