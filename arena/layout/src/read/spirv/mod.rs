//! Reads the blocks of a SPIR-V module, which states every offset and stride itself.

mod declarations;
mod stream;
mod types;

use std::collections::HashSet;

use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{Decoration, Op, StorageClass};

use super::block::{Block, Packing, Space};
use super::diagnostic::{Diagnostic, Place};
use super::shader::Shader;
use crate::layout::{Field, Kind, Layout};
use crate::restate::Restater;
use crate::walk::Elements;
use declarations::{Declarations, id_at};
use types::Types;

pub fn read(name: &str, bytes: &[u8]) -> Result<Shader, Diagnostic> {
    let place = Place::whole(name);
    let module = Declarations::parse(bytes).map_err(|why| {
        Diagnostic::new(&place, format!("this is not readable SPIR-V: {why}"))
            .with_cure("compile it again, and copy or commit it as binary, not as text")
    })?;
    let mut shader = Shader { file: name.into(), has_code: true, ..Shader::default() };
    let (mut types, mut restater, mut shown) =
        (Types::new(&module), Restater::default(), HashSet::new());
    for instruction in &module.instructions {
        let Some((space, ty)) = block_of(&module, instruction) else { continue };
        let is_variable = matches!(instruction.class.opcode, Op::Variable | Op::UntypedVariableKHR);
        let variable = instruction.result_id.filter(|_| is_variable);
        if !shown.insert(ty) && !is_variable {
            continue;
        }
        let block = types.block(ty, space.elements()).map(|(layout, is_open_ended)| {
            let (packing, restated, is_placed_by_hand) = recognize(&layout, space, &mut restater);
            let number = |decoration| module.decoration(variable?, None, decoration);
            Block {
                variable: variable.and_then(|id| module.name(id, None)),
                group: number(Decoration::DescriptorSet),
                binding: number(Decoration::Binding),
                space,
                is_open_ended,
                is_placed_by_hand,
                ..Block::new(layout.name().unwrap_or_default(), place.clone(), packing, restated)
            }
        });
        let name = types.name(ty);
        match block.map_err(|why| Diagnostic::new(&place, format!("`{name}` {why}"))) {
            Ok(block) => shader.blocks.push(block),
            Err(error) if space == Space::Uniform => return Err(error),
            Err(error) => shader.left_out.push((name, error)),
        }
    }
    Ok(shader)
}

/// The space and struct of a block: a variable, a type of buffer reference, or one in a heap.
fn block_of(module: &Declarations, instruction: &Instruction) -> Option<(Space, u32)> {
    let opcode = instruction.class.opcode;
    let pointer = instruction.result_type.map_or(Some(instruction), |id| module.get(id))?;
    let Some(&Operand::StorageClass(class)) = pointer.operands.first() else { return None };
    let mut ty = match opcode {
        Op::Variable | Op::BufferPointerEXT => id_at(pointer, 1)?,
        Op::UntypedVariableKHR => id_at(instruction, 1)?,
        Op::UntypedAccessChainKHR | Op::UntypedInBoundsAccessChainKHR => id_at(instruction, 0)?,
        Op::TypePointer if class == StorageClass::PhysicalStorageBuffer => id_at(pointer, 1)?,
        _ => return None,
    };
    // Each element of an array of blocks is a binding of its own, with the same layout.
    let is_array =
        |it: &&Instruction| matches!(it.class.opcode, Op::TypeArray | Op::TypeRuntimeArray);
    for _ in 0..crate::limits::MAX_NESTING {
        let Some(array) = module.get(ty).filter(is_array) else { break };
        ty = id_at(array, 0)?;
    }
    let is = |decoration| module.decoration(ty, None, decoration).is_some();
    let space = match class {
        StorageClass::Uniform if is(Decoration::BufferBlock) => Space::Storage,
        // A pointer or an access may be to a part of a block.
        _ if opcode != Op::Variable && !is(Decoration::Block) => return None,
        StorageClass::Uniform => Space::Uniform,
        StorageClass::PushConstant => Space::Immediate,
        StorageClass::StorageBuffer
        | StorageClass::ShaderRecordBufferKHR
        | StorageClass::PhysicalStorageBuffer => Space::Storage,
        _ => return None,
    };
    Some((space, ty))
}

/// The rules that give these offsets, and the layout with their tail padding, which SPIR-V does not
/// state. The flag tells whether the outermost members had to be placed by hand for that.
fn recognize(stated: &Layout, space: Space, restater: &mut Restater) -> (Packing, Layout, bool) {
    let packings = match space {
        Space::Uniform => [Packing::Std140, Packing::Std430, Packing::Scalar],
        _ => [Packing::Std430, Packing::Std140, Packing::Scalar],
    };
    for is_placed in [false, true] {
        for (packing, rules) in packings.into_iter().filter_map(|it| Some((it, it.rules()?))) {
            let fields = stated.members().iter().map(|member| {
                let mut field = Field::new(&member.name, restater.under(&member.layout, rules));
                field.min_offset = if is_placed { member.offset } else { 0 };
                field
            });
            let layout = Layout::structure(rules, stated.name().unwrap_or_default(), fields);
            if numbers(&layout).eq(numbers(stated)) {
                return (packing, layout, is_placed);
            }
        }
    }
    (Packing::Explicit, stated.clone(), true)
}

/// The offset and strides of every part.
fn numbers(layout: &Layout) -> impl Iterator<Item = (u64, Option<u64>, Option<u64>)> {
    let parts = layout.walk(Elements::First, |part| !matches!(part.kind(), Kind::Struct { .. }));
    parts.map(|part| (part.offset, part.array_stride(), part.matrix_stride()))
}
