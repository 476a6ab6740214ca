//! Values of any shader type.

use std::array;

use half::f16;
use uniform_arena_layout::{Kind, Layout, Member, Scalar};

use super::path::{Elements, no_such_name};
use super::value::sealed::{self, Numbers};
use crate::declare::wgsl_type;
use crate::error::{Error, Result};

/// A value of any shader type, for an editor or a file format that knows no Rust type for it.
///
/// [`get_named`](crate::Arena::get_named) gives the variant that suits the member.
/// [`set_named`](crate::Arena::set_named) also takes an integer for any number that can hold it.
///
/// ```
/// # use uniform_arena::{Arena, reflect::{Dynamic, Schema}};
/// # let (device, queue) = wgpu::Device::noop(&Default::default());
/// # let mut arena = Arena::new(&device, &queue);
/// let schema = Schema::from_wgsl("struct Fog { color: vec3f, steps: u32 }", "Fog")?;
/// let fog = arena.insert_record(&schema)?;
/// for member in schema.layout().leaves() {
///     let mut value: Dynamic = arena.get_named(&fog, &member.path)?;
///     match &mut value {
///         Dynamic::List(components) => components.fill(Dynamic::Float(0.5)),
///         Dynamic::Uint(number) => *number += 8,
///         _ => continue,
///     }
///     arena.set_named(&fog, &member.path, &value)?;
/// }
/// assert_eq!(arena.get_named(&fog, "steps"), Ok(8_u32));
/// # Ok::<(), uniform_arena::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub enum Dynamic {
    /// A Rust type's `bool`. It can be set where a shader has a `u32`.
    Bool(bool),
    /// A signed integer.
    Int(i64),
    /// An unsigned integer.
    Uint(u64),
    /// A float, which is rounded to the member's precision when it is set.
    Float(f64),
    /// All of a vector's components, a matrix's columns or an array's elements.
    List(Vec<Dynamic>),
    /// A struct's members, by name. Those that are left out keep their values when it is set.
    Struct(Vec<(String, Dynamic)>),
}

impl sealed::Value for Dynamic {
    fn fits(_: &Layout, _: Numbers) -> bool {
        true
    }

    fn check(&self, layout: &Layout, path: &str) -> Result<()> {
        let refuse = |got: String| {
            let problem = format!("it is {}, and got {got}", wgsl_type(layout));
            Err(Error::BadValue { path: path.into(), problem: problem.into() })
        };
        match (self, layout.kind(), Elements::of(layout)) {
            (Self::List(given), _, Some(Elements { len, element, .. })) if given.len() == len => {
                let mut given = given.iter().enumerate();
                given.try_for_each(|(index, it)| it.check(&element, &format!("{path}[{index}]")))
            }
            (Self::List(given), ..) => refuse(format!("a list of {}", given.len())),
            (Self::Struct(given), Kind::Struct { .. }, _) => {
                given.iter().try_for_each(|(name, value)| {
                    let inner = if path.is_empty() { name } else { &format!("{path}.{name}") };
                    value.check(&member(layout, name)?.layout, inner)
                })
            }
            (Self::Struct(_), ..) => refuse("a struct".into()),
            (_, &Kind::Scalar(scalar), _) if self.bits(scalar).is_some() => Ok(()),
            _ => refuse(format!("`{self:?}`")),
        }
    }

    fn write(&self, layout: &Layout, out: &mut [u8]) {
        const CHECKED: &str = "the value was checked";
        match (self, layout.kind()) {
            (_, &Kind::Scalar(scalar)) => {
                let (bits, size) = (self.bits(scalar).expect(CHECKED), scalar.size() as usize);
                out[..size].copy_from_slice(&bits.to_le_bytes()[..size]);
            }
            (Self::Struct(given), _) => {
                for (name, value) in given {
                    let member = member(layout, name).expect(CHECKED);
                    value.write(&member.layout, &mut out[member.offset as usize..]);
                }
            }
            (Self::List(given), _) => {
                let Elements { stride, element, .. } = Elements::of(layout).expect(CHECKED);
                for (index, value) in given.iter().enumerate() {
                    value.write(&element, &mut out[index * stride..]);
                }
            }
            _ => unreachable!("{CHECKED}"),
        }
    }

    fn read(layout: &Layout, bytes: &[u8]) -> Self {
        if let Kind::Scalar(scalar) = *layout.kind() {
            return Self::read_scalar(scalar, bytes);
        }
        if let Some(Elements { len, stride, element }) = Elements::of(layout) {
            let read = |index| Self::read(&element, &bytes[index * stride..]);
            return Self::List((0..len).map(read).collect());
        }
        let read =
            |it: &Member| (it.name.clone(), Self::read(&it.layout, &bytes[it.offset as usize..]));
        Self::Struct(layout.members().iter().map(read).collect())
    }
}

impl Dynamic {
    fn read_scalar(scalar: Scalar, bytes: &[u8]) -> Self {
        let bytes = &bytes[..scalar.size() as usize];
        let bits = u64::from_le_bytes(array::from_fn(|index| *bytes.get(index).unwrap_or(&0)));
        match scalar {
            Scalar::Bool => Self::Bool(bits != 0),
            Scalar::F16 => Self::Float(f16::from_bits(bits as u16).into()),
            Scalar::F32 => Self::Float(f32::from_bits(bits as u32).into()),
            Scalar::F64 => Self::Float(f64::from_bits(bits)),
            Scalar::I32 => Self::Int((bits as i32).into()),
            Scalar::I64 => Self::Int(bits.cast_signed()),
            _ => Self::Uint(bits),
        }
    }

    /// Its bits as a `scalar`, if it is a number that one can hold.
    fn bits(&self, scalar: Scalar) -> Option<u64> {
        match *self {
            Self::Bool(on) => matches!(scalar, Scalar::Bool | Scalar::U32).then_some(on.into()),
            Self::Int(number) => integer_bits(number.into(), scalar),
            Self::Uint(number) => integer_bits(number.into(), scalar),
            Self::Float(number) => float_bits(number, scalar),
            Self::List(_) | Self::Struct(_) => None,
        }
    }
}

fn integer_bits(number: i128, scalar: Scalar) -> Option<u64> {
    let fits = match scalar {
        Scalar::Bool => matches!(number, 0 | 1),
        Scalar::I32 => i32::try_from(number).is_ok(),
        Scalar::U32 => u32::try_from(number).is_ok(),
        Scalar::I64 => i64::try_from(number).is_ok(),
        Scalar::U64 => u64::try_from(number).is_ok(),
        _ => return float_bits(number as f64, scalar),
    };
    fits.then_some(number as u64)
}

/// A finite number must stay finite.
fn float_bits(number: f64, scalar: Scalar) -> Option<u64> {
    let (bits, is_finite) = match scalar {
        Scalar::F16 => {
            let half = f16::from_f64(number);
            (half.to_bits().into(), half.is_finite())
        }
        Scalar::F32 => ((number as f32).to_bits().into(), (number as f32).is_finite()),
        Scalar::F64 => return Some(number.to_bits()),
        _ => return None,
    };
    (is_finite == number.is_finite()).then_some(bits)
}

fn member<'a>(layout: &'a Layout, name: &str) -> Result<&'a Member> {
    let members = layout.members();
    members.iter().find(|member| member.name == name).ok_or_else(|| {
        let owner = format!("`{}`", wgsl_type(layout));
        no_such_name(name, &owner, members.iter().map(|member| &*member.name))
    })
}
