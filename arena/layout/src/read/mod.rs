//! The one reader of shaders, behind the inspector, `reflect` and the build script's call.
//!
//! Text becomes tokens in `lexer` and `preprocess`, and a [`Shader`] in `glsl` or `wgsl`. A
//! function is read only for the names that it uses, so a mistake inside one is not reported.
//! [`limits`](crate::limits) bounds the input.
//!
//! ```
//! let shader = uniform_arena_layout::read::Reader::default().read_wgsl(
//!     "struct Light { id: u32, color: vec3f }
//!      @group(1) @binding(0) var<uniform> light: Light;",
//! )?;
//! let light = &shader.blocks[0];
//! assert_eq!(light.layout.members()[1].offset, 16);
//! assert!(shader.refusals(light).is_empty());
//! # Ok::<(), uniform_arena_layout::read::Diagnostic>(())
//! ```

mod block;
mod branches;
mod condition;
mod declarers;
mod detect;
mod diagnostic;
mod doubts;
pub mod dx12;
mod expression;
mod faults;
mod files;
pub mod filler;
mod glsl;
mod language;
mod lexer;
mod options;
mod preprocess;
mod project;
mod reader;
mod search;
mod session;
mod shader;
#[cfg(feature = "spirv")]
mod spirv;
mod tables;
mod template;
mod token;
mod unseen;
mod wgsl;

pub use block::{Block, Packing, Space};
pub use detect::is_shader_name;
pub use diagnostic::{Diagnostic, Place, printable};
pub use files::is_stdin;
pub use language::Language;
pub use project::{Input, Project};
pub use reader::Reader;
pub use shader::Shader;
