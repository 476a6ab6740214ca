//! Layouts read from WGSL source, as the WGSL specification gives them.
//!
//! Only types, uniform variables and the constants that they name are read, so a mistake inside
//! a function is not reported. [`limits`](crate::limits) bounds the input.
//!
//! ```
//! let shader = uniform_arena_layout::wgsl::read(
//!     "struct Light { id: u32, color: vec3f }
//!      @group(1) @binding(0) var<uniform> light: Light;",
//! )?;
//! let light = &shader.uniforms[0];
//! assert_eq!(light.layout.members()[1].offset, 16);
//! assert!(shader.refusals(light).is_empty());
//! assert!(shader.naga_difference(light).is_none());
//! # Ok::<(), uniform_arena_layout::wgsl::Diagnostic>(())
//! ```

mod lower;
mod needed;
mod outline;
mod tokens;
mod uniform_space;

use std::collections::{HashMap, HashSet};
use std::fmt;

use crate::Layout;
use crate::limits::MAX_SOURCE_BYTES;

/// Lays out the uniform variables and structs of a shader.
///
/// # Errors
/// If a declaration is malformed or past a limit, or a uniform variable has no fixed layout.
/// A layout that the uniform address space refuses is no error: see [`Shader::refusals`].
pub fn read(source: &str) -> Result<Shader, Diagnostic> {
    if source.len() > MAX_SOURCE_BYTES {
        let message = format!("the shader is longer than the limit of {MAX_SOURCE_BYTES} bytes");
        return Err(Diagnostic::new(1, message));
    }
    lower::lower(&outline::Outline::of(source)?)
}

/// The types of a shader.
#[derive(Clone, Debug, Default)]
pub struct Shader {
    /// Every `var<uniform>`, in source order.
    pub uniforms: Vec<Declaration>,
    /// Every struct with a fixed layout, in source order.
    pub structs: Vec<Declaration>,
    /// The name of each other struct, with the reason: a runtime-sized array, an atomic, a limit.
    pub skipped: Vec<(String, Diagnostic)>,
    has_code: bool,
    member_lines: HashMap<String, Vec<u32>>,
    naga_differences: HashMap<String, Diagnostic>,
    /// The structs in which naga puts an array or a struct off a multiple of 16.
    naga_misaligned: HashSet<String>,
}

/// A uniform variable or a struct.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Declaration {
    /// The name of the variable or struct.
    pub name: String,
    /// The line it is declared on, from 1.
    pub line: u32,
    /// Its `@group`, if it has one.
    pub group: Option<u32>,
    /// Its `@binding`, if it has one.
    pub binding: Option<u32>,
    /// Its type.
    pub layout: Layout,
}

/// Something wrong with a shader.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// The line at fault, from 1.
    pub line: u32,
    /// What is wrong.
    pub message: String,
    /// What to do about it, where the message does not make that plain.
    pub cure: Option<String>,
}

impl Shader {
    /// Every reason why the uniform address space refuses this type.
    pub fn refusals(&self, declaration: &Declaration) -> Vec<Diagnostic> {
        uniform_space::refusals(self, declaration)
    }

    /// The first place where naga, and so wgpu outside a browser's WebGPU, departs from this
    /// layout. naga forgets a struct's inner `@align` when it nests that struct in another.
    pub fn naga_difference(&self, declaration: &Declaration) -> Option<&Diagnostic> {
        let structs = declaration.layout.structs();
        structs.iter().find_map(|layout| self.naga_differences.get(layout.name()?))
    }

    /// Whether it declares a function or a variable, and so is more than a file of types.
    pub fn has_code(&self) -> bool {
        self.has_code
    }

    /// Whether naga's own layout of this type is one that it refuses as a uniform. A
    /// [difference](Self::naga_difference) then stops the shader, and cannot misread anything.
    pub fn naga_misaligns(&self, declaration: &Declaration) -> bool {
        let structs = declaration.layout.structs();
        structs.iter().filter_map(|it| it.name()).any(|name| self.naga_misaligned.contains(name))
    }

    /// The line of each member of the struct called `name`.
    pub fn member_lines(&self, name: &str) -> &[u32] {
        self.member_lines.get(name).map_or(&[], Vec::as_slice)
    }
}

impl Diagnostic {
    /// A fault with no cure.
    pub fn new(line: u32, message: impl Into<String>) -> Self {
        Self { line, message: message.into(), cure: None }
    }

    /// The same fault, with a cure.
    #[must_use]
    pub fn with_cure(self, cure: impl Into<String>) -> Self {
        Self { cure: Some(cure.into()), ..self }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}: {}", self.line, self.message)?;
        self.cure.iter().try_for_each(|cure| write!(f, "; {cure}"))
    }
}

impl std::error::Error for Diagnostic {}
