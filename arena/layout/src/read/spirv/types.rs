//! Types with the offsets and strides that their decorations state, and no tail padding.

use std::collections::HashMap;

use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{Decoration, Op};

use super::declarations::{Declarations, id_at, number_at};
use crate::layout::{Kind, Layout, Member};
use crate::limits::{LimitError, MAX_NESTING};
use crate::rules::{Extent, Scalar};
use crate::walk::Elements;

/// How deep the arithmetic on specialization constants is followed. Its cost doubles with each level.
const MAX_CONSTANT_DEPTH: usize = 8;

/// A layout, or the end of a sentence that says why there is none.
type Lowered = Result<Layout, String>;

/// What a member says of the matrices that it holds.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Matrices {
    stride: Option<u32>,
    row_major: bool,
}

pub struct Types<'m> {
    module: &'m Declarations,
    done: HashMap<(u32, Matrices), Lowered>,
}

impl<'m> Types<'m> {
    pub fn new(module: &'m Declarations) -> Self {
        Self { module, done: HashMap::new() }
    }

    pub fn name(&self, id: u32) -> String {
        self.module.name(id, None).unwrap_or_else(|| format!("Struct{id}"))
    }

    /// A block's layout, and whether its last member is an array that has no length.
    pub fn block(&mut self, id: u32, elements: Elements) -> Result<(Layout, bool), String> {
        let layout = self.lower(id, Matrices::default(), 0)?;
        layout.check_limits_for(elements).map_err(|limit| limit.to_string())?;
        layout.name().ok_or("is not a struct")?;
        let last = self.module.get(id).and_then(|it| it.operands.last()?.id_ref_any());
        let last = last.and_then(|id| self.module.get(id));
        Ok((layout, last.is_some_and(|it| it.class.opcode == Op::TypeRuntimeArray)))
    }

    fn lower(&mut self, id: u32, matrices: Matrices, depth: usize) -> Lowered {
        if let Some(known) = self.done.get(&(id, matrices)) {
            return known.clone();
        } else if depth > MAX_NESTING {
            return Err(LimitError::Nesting.to_string());
        }
        let lowered = self.lower_afresh(id, matrices, depth + 1).and_then(|layout| {
            layout.check_limits_for(Elements::First).map_err(|limit| limit.to_string())?;
            Ok(layout)
        });
        self.done.insert((id, matrices), lowered.clone());
        lowered
    }

    fn lower_afresh(&mut self, id: u32, matrices: Matrices, depth: usize) -> Lowered {
        let malformed = || format!("holds the type %{id}, which is malformed");
        let ty = self.module.get(id).ok_or_else(malformed)?;
        let mut part = || self.lower(id_at(ty, 0).ok_or_else(malformed)?, matrices, depth);
        let count = || number_at(ty, 1).filter(|it| (2..=4).contains(it)).map(|it| it as u8);
        match ty.class.opcode {
            Op::TypeInt | Op::TypeFloat => scalar(ty).map(Layout::scalar).ok_or_else(malformed),
            Op::TypePointer | Op::TypeUntypedPointerKHR => Ok(Layout::scalar(Scalar::U64)),
            Op::TypeVector => match (part()?.kind(), count()) {
                (&Kind::Scalar(scalar), Some(len)) => Ok(Layout::vector(scalar, len)),
                _ => Err(malformed()),
            },
            Op::TypeMatrix => match (part()?.kind(), count()) {
                (&Kind::Vector { scalar, len: rows }, Some(columns)) => {
                    let Matrices { stride, row_major } = matrices;
                    let (vectors, len) = if row_major { (rows, columns) } else { (columns, rows) };
                    let (extent, stride) =
                        repeated(Extent::vector(scalar, len), vectors.into(), stride)?;
                    Ok(Layout::new(
                        extent,
                        Kind::Matrix { scalar, columns, rows, stride, row_major },
                    ))
                }
                _ => Err(malformed()),
            },
            Op::TypeArray | Op::TypeRuntimeArray => {
                let element = part()?;
                let len = id_at(ty, 1)
                    .map_or(Some(1), |len| self.constant(len, 0))
                    .filter(|&len| len > 0);
                let len = len.ok_or("holds an array whose length cannot be worked out")?;
                let stride = self.module.decoration(id, None, Decoration::ArrayStride);
                let (extent, stride) = repeated(element.extent(), len, stride)?;
                Ok(Layout::new(extent, Kind::Array { element, len, stride }))
            }
            Op::TypeStruct if !ty.operands.is_empty() => self.structure(id, ty, depth),
            _ => Err(format!("holds an `Op{}` that has no bytes to lay out", ty.class.opname)),
        }
    }

    fn structure(&mut self, id: u32, ty: &Instruction, depth: usize) -> Lowered {
        let (module, mut members) = (self.module, Vec::new());
        for (index, member) in (0..).zip(ty.operands.iter().filter_map(Operand::id_ref_any)) {
            let decoration = |decoration| module.decoration(id, Some(index), decoration);
            let name = module.name(id, Some(index)).unwrap_or_else(|| format!("member{index}"));
            let offset = decoration(Decoration::Offset)
                .ok_or_else(|| format!("gives `{name}` no offset"))?;
            let matrices = Matrices {
                stride: decoration(Decoration::MatrixStride),
                row_major: decoration(Decoration::RowMajor).is_some(),
            };
            let layout = self.lower(member, matrices, depth)?;
            members.push(Member { name, offset: offset.into(), extent: layout.extent(), layout });
        }
        members.sort_by_key(|member| member.offset);
        let mut extent = Extent { size: 0, align: 1 };
        for member in &members {
            if member.offset < extent.size {
                return Err(format!("puts `{}` inside the member before it", member.name));
            }
            extent = Extent {
                size: member.offset + member.extent.size,
                align: extent.align.max(member.extent.align),
            };
        }
        Ok(Layout::new(extent, Kind::Struct { name: self.name(id), members }))
    }

    /// A specialization constant has its default.
    fn constant(&self, id: u32, depth: usize) -> Option<u64> {
        let constant = self.module.get(id).filter(|_| depth < MAX_CONSTANT_DEPTH)?;
        let Some(&Operand::LiteralSpecConstantOpInteger(operation)) = constant.operands.first()
        else {
            return number_at(constant, 0)
                .filter(|_| matches!(constant.class.opcode, Op::Constant | Op::SpecConstant));
        };
        let [a, b] = [1, 2].map(|index| self.constant(id_at(constant, index)?, depth + 1));
        match operation {
            Op::IAdd => a?.checked_add(b?),
            Op::ISub => a?.checked_sub(b?),
            Op::IMul => a?.checked_mul(b?),
            Op::UDiv | Op::SDiv => a?.checked_div(b?),
            _ => None,
        }
    }
}

fn repeated(element: Extent, len: u64, stride: Option<u32>) -> Result<(Extent, u64), String> {
    let stride = stride.map(u64::from).filter(|&stride| stride >= element.size);
    let stride = stride.ok_or("holds an array or a matrix whose stride is missing or too short")?;
    let size = stride.saturating_mul(len - 1).saturating_add(element.size);
    Ok((Extent { size, ..element }, stride))
}

fn scalar(ty: &Instruction) -> Option<Scalar> {
    Some(match (ty.class.opcode, number_at(ty, 0)?, number_at(ty, 1) == Some(1)) {
        (Op::TypeFloat, 16, _) => Scalar::F16,
        (Op::TypeFloat, 32, _) => Scalar::F32,
        (Op::TypeFloat, 64, _) => Scalar::F64,
        (Op::TypeInt, 8, true) => Scalar::I8,
        (Op::TypeInt, 8, false) => Scalar::U8,
        (Op::TypeInt, 16, true) => Scalar::I16,
        (Op::TypeInt, 16, false) => Scalar::U16,
        (Op::TypeInt, 32, true) => Scalar::I32,
        (Op::TypeInt, 32, false) => Scalar::U32,
        (Op::TypeInt, 64, true) => Scalar::I64,
        (Op::TypeInt, 64, false) => Scalar::U64,
        _ => return None,
    })
}
