//! Tells Vulkan's GLSL, where every block has a fixed layout, from OpenGL's.

use std::path::Path;

use crate::read::language::is_listed;
use crate::read::preprocess::Preprocessed;

/// Names that OpenGL's GLSL lacks.
const WORDS: &str = "gl_VertexIndex gl_InstanceIndex push_constant input_attachment_index \
    constant_id local_size_x_id buffer_reference descriptor_heap nonuniformEXT subpassLoad \
    accelerationStructureEXT rayPayloadEXT rayPayloadInEXT callableDataInEXT shaderRecordEXT";
/// Types that only Vulkan's uniforms have. Elsewhere these may be the names of functions.
const TYPES: &str = "sampler samplerShadow texture2D texture2DArray texture3D textureCube";

/// Whether only Vulkan accepts the shader, or it is known to be compiled to SPIR-V.
pub fn is_target(file: &str, source: &Preprocessed<'_>) -> bool {
    let has_own_word =
        source.tokens.windows(3).any(|tokens| match [0, 1, 2].map(|at| tokens[at].text) {
            ["(" | ",", "set", "="] => true,
            ["uniform", ty, _] => is_listed(TYPES, ty),
            [_, word, _] => word.len() > 10 && is_listed(WORDS, word),
        });
    has_own_word
        || source.macros.is_defined("VULKAN")
        || Path::new(&format!("{file}.spv")).is_file()
}
