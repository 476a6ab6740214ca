//! What is wrong with a block, by the rules of its language.

use super::block::{Block, Packing};
use super::diagnostic::Diagnostic;
use super::shader::Shader;
use super::{glsl, wgsl};

impl Shader {
    /// Why its language refuses a block's layout, or does not promise it.
    pub fn refusals(&self, block: &Block) -> Vec<Diagnostic> {
        match block.packing {
            Packing::Wgsl => wgsl::refusals(self, block),
            _ => block.packing_fault.iter().cloned().collect(),
        }
    }

    /// The first place where naga, and so wgpu outside a browser's WebGPU, departs from WGSL.
    pub fn naga_difference(&self, block: &Block) -> Option<Diagnostic> {
        if block.packing != Packing::Wgsl {
            return None;
        }
        let structs = block.layout.structs();
        let difference = structs.iter().find_map(|it| self.naga_differences.get(it.name()?));
        wgsl::naga_refusal(self).or_else(|| difference.cloned())
    }

    /// Why a GPU may not read a block as it is laid out here: both of the above.
    pub fn misreadings(&self, block: &Block) -> impl Iterator<Item = Diagnostic> {
        self.refusals(block).into_iter().chain(self.naga_difference(block))
    }

    /// Whether naga's own layout of a uniform is one that it refuses. A
    /// [difference](Self::naga_difference) then stops the shader, and cannot misread anything.
    pub fn naga_misaligns(&self, block: &Block) -> bool {
        let structs = block.layout.structs();
        structs.iter().filter_map(|it| it.name()).any(|name| self.naga_misaligned.contains(name))
    }

    /// What naga refuses or misreads in a block, if it is GLSL.
    pub fn naga_glsl_faults(&self, block: &Block) -> Vec<Diagnostic> {
        glsl::naga_faults(self, block)
    }
}
