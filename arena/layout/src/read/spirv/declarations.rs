//! What comes before a module's first function.

use std::collections::HashMap;

use rspirv::binary::{self, Consumer, ParseAction, ParseState};
use rspirv::dr::{Instruction, ModuleHeader, Operand};
use rspirv::spirv::{Decoration, MAGIC_NUMBER, Op};

use crate::limits::MAX_NAME_BYTES;

/// An id, and the index of one of its members.
type Subject = (u32, Option<u32>);

#[derive(Default)]
pub struct Declarations {
    /// The types, constants and variables, in order.
    pub instructions: Vec<Instruction>,
    by_id: HashMap<u32, usize>,
    names: HashMap<Subject, String>,
    /// The number of each decoration, or zero if it has none.
    decorations: HashMap<(Subject, Decoration), u32>,
}

impl Declarations {
    pub fn parse(bytes: &[u8]) -> Result<Self, String> {
        check_lengths(bytes)?;
        let mut module = Self::default();
        match binary::parse_bytes(bytes, &mut module) {
            Err(ParseState::ConsumerStopRequested) => Ok(module),
            Ok(()) if module.instructions.iter().any(|it| it.class.opname == "GraphEndARM") => {
                Ok(module)
            }
            // Only a graph has no function. A file that is cut short must not pass for a smaller one.
            Ok(()) => Err("it ends before its first function".into()),
            Err(error) => Err(error.to_string()),
        }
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
            (Op::Function, _) => return ParseAction::Stop,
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

/// Refuses the damage that rspirv would panic at, or would not read far enough to meet.
fn check_lengths(bytes: &[u8]) -> Result<(), String> {
    const HEADER_BYTES: usize = 20;
    const NOT_OPERATIONS: [Op; 4] =
        [Op::Constant, Op::SpecConstant, Op::SpecConstantOp, Op::Switch];
    let word = |at: usize| Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?));
    if word(0) != Some(MAGIC_NUMBER) {
        return Err(format!("it does not start with the number {MAGIC_NUMBER:#010x}"));
    }
    let mut at = HEADER_BYTES;
    while at < bytes.len() {
        let (first, left) = (word(at).unwrap_or(1 << 16), bytes.len() - at);
        let len = 4 * (first >> 16) as usize;
        if len > left {
            return Err(format!(
                "the instruction at byte {at} has {len} bytes, but {left} are left"
            ));
        }
        let is_misused = first & 0xffff == Op::SpecConstantOp as u32
            && NOT_OPERATIONS
                .iter()
                .any(|&op| word(at + 12).map(|it| it & 0xffff) == Some(op as u32));
        if len == 0 || is_misused {
            return Err(format!("the instruction at byte {at} is malformed"));
        }
        at += len;
    }
    Ok(())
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
