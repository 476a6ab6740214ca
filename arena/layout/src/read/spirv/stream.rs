//! Splits a module into instructions before rspirv sees it, which panics at some damage.

use rspirv::spirv::{MAGIC_NUMBER, Op};

const HEADER_BYTES: usize = 20;
/// A block in a descriptor heap has no variable, and shows only in these.
const ACCESSES: [Op; 3] =
    [Op::BufferPointerEXT, Op::UntypedAccessChainKHR, Op::UntypedInBoundsAccessChainKHR];
/// rspirv panics if an `OpSpecConstantOp` names one of these.
const NOT_OPERATIONS: [Op; 4] = [Op::Constant, Op::SpecConstant, Op::SpecConstantOp, Op::Switch];

/// The module without its functions, but for their accesses. So they may use any extension.
pub fn relevant(bytes: &[u8]) -> Result<Vec<u8>, String> {
    let word = |at: usize| Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?));
    let is_among =
        |at, ops: &[Op]| word(at).is_some_and(|it| ops.iter().any(|&op| it & 0xffff == op as u32));
    let header = bytes.get(..HEADER_BYTES).filter(|_| word(0) == Some(MAGIC_NUMBER));
    let mut kept = header.ok_or("it does not start with SPIR-V's header")?.to_vec();
    let (mut at, mut is_in_code, mut is_whole) = (HEADER_BYTES, false, false);
    while at < bytes.len() {
        let (len, left) =
            (word(at).map_or(4, |first| 4 * (first >> 16) as usize), bytes.len() - at);
        if len > left {
            return Err(format!(
                "the instruction at byte {at} has {len} bytes, but {left} are left"
            ));
        } else if len == 0
            || is_among(at, &[Op::SpecConstantOp]) && is_among(at + 12, &NOT_OPERATIONS)
        {
            return Err(format!("the instruction at byte {at} is malformed"));
        }
        is_in_code |= is_among(at, &[Op::Function]);
        is_whole |= is_among(at, &[Op::FunctionEnd, Op::GraphEndARM]);
        if !is_in_code || is_among(at, &ACCESSES) {
            kept.extend(&bytes[at..at + len]);
        }
        at += len;
    }
    // A file that is cut short must not pass for one with fewer blocks.
    if is_whole { Ok(kept) } else { Err("it ends before its first function does".into()) }
}
