//! A module's types, constants and variables, with their names and decorations.

use std::collections::HashMap;

use rspirv::binary::{self, Consumer, ParseAction};
use rspirv::dr::{Instruction, ModuleHeader, Operand};
use rspirv::spirv::{Decoration, Op};

use super::stream::relevant;
use crate::limits::MAX_NAME_BYTES;

/// An id, and the index of one of its members.
type Subject = (u32, Option<u32>);

#[derive(Default)]
pub struct Declarations {
    /// The types, constants, variables and accesses, in order.
    pub instructions: Vec<Instruction>,
    by_id: HashMap<u32, usize>,
    names: HashMap<Subject, String>,
    /// The number of each decoration, or zero if it has none.
    decorations: HashMap<(Subject, Decoration), u32>,
}

impl Declarations {
    pub fn parse(bytes: &[u8]) -> Result<Self, String> {
        let mut module = Self::default();
        binary::parse_bytes(relevant(bytes)?, &mut module).map_err(|error| error.to_string())?;
        Ok(module)
    }

    pub fn get(&self, id: u32) -> Option<&Instruction> {
        self.by_id.get(&id).map(|&index| &self.instructions[index])
    }

    /// A name may be any text. dxc puts `type.` or `type.ConstantBuffer.` before a block's.
    pub fn name(&self, id: u32, member: Option<u32>) -> Option<String> {
        let name = self.names.get(&(id, member))?;
        let name = name.strip_prefix("type.").unwrap_or(name);
        let name = ["ConstantBuffer.", "PushConstant."]
            .iter()
            .find_map(|it| name.strip_prefix(it))
            .unwrap_or(name);
        let name = name.replace(|c| !unicode_ident::is_xid_continue(c), "_");
        (1..=MAX_NAME_BYTES).contains(&name.len()).then_some(name)
    }

    pub fn decoration(&self, id: u32, member: Option<u32>, decoration: Decoration) -> Option<u32> {
        self.decorations.get(&((id, member), decoration)).copied()
    }

    fn annotate(&mut self, subject: Subject, operands: &[Operand]) {
        match operands {
            [Operand::LiteralString(name)] => drop(self.names.insert(subject, name.clone())),
            [Operand::Decoration(decoration), rest @ ..] => {
                let number = if let [Operand::LiteralBit32(number)] = rest { *number } else { 0 };
                self.decorations.insert((subject, *decoration), number);
            }
            _ => {}
        }
    }
}

impl Consumer for Declarations {
    fn initialize(&mut self) -> ParseAction {
        ParseAction::Continue
    }

    fn finalize(&mut self) -> ParseAction {
        ParseAction::Continue
    }

    fn consume_header(&mut self, _: ModuleHeader) -> ParseAction {
        ParseAction::Continue
    }

    fn consume_instruction(&mut self, instruction: Instruction) -> ParseAction {
        match (instruction.class.opcode, &instruction.operands[..]) {
            (Op::Name | Op::Decorate, [Operand::IdRef(id), rest @ ..]) => {
                self.annotate((*id, None), rest)
            }
            (
                Op::MemberName | Op::MemberDecorate,
                [Operand::IdRef(id), Operand::LiteralBit32(member), rest @ ..],
            ) => {
                self.annotate((*id, Some(*member)), rest);
            }
            _ => {
                self.by_id.extend(instruction.result_id.map(|id| (id, self.instructions.len())));
                self.instructions.push(instruction);
            }
        }
        ParseAction::Continue
    }
}

pub fn id_at(instruction: &Instruction, index: usize) -> Option<u32> {
    instruction.operands.get(index)?.id_ref_any()
}

pub fn number_at(instruction: &Instruction, index: usize) -> Option<u64> {
    match *instruction.operands.get(index)? {
        Operand::LiteralBit32(number) => Some(number.into()),
        Operand::LiteralBit64(number) => Some(number),
        _ => None,
    }
}
