//! The types of the bitflags crate, as `u32`.

use bitflags::Flags;
use uniform_arena_layout::{Extent, Layout};

use super::form::{AsBitflags, PackAs, UnpackAs};
use super::pack::Uniform;
use super::unpack::{Unpack, no_such_value, take};
use crate::error::Result;

#[inline]
pub fn flag_bits<F: Flags<Bits: Into<u32>>>(flags: &F) -> u32 {
    flags.bits().into()
}

pub fn named_flags<F: Flags<Bits: Into<u32>>>() -> impl Iterator<Item = (&'static str, u32)> {
    let named = F::FLAGS.iter().filter(|flag| flag.is_named());
    named.map(|flag| (flag.name(), flag_bits(flag.value())))
}

#[diagnostic::do_not_recommend]
impl<F: Flags<Bits: Into<u32>>> PackAs<AsBitflags> for F {
    const EXTENT: Extent = <u32 as Uniform>::EXTENT;

    #[inline]
    fn pack(&self, out: &mut [u8]) {
        Uniform::pack(&flag_bits(self), out);
    }

    fn layout() -> Layout {
        <u32 as Uniform>::layout()
    }
}

/// Bits that have no name are kept, as they are when packed.
#[diagnostic::do_not_recommend]
impl<F: Flags<Bits: Into<u32> + TryFrom<u32>>> UnpackAs<AsBitflags> for F {
    #[inline]
    fn unpack(bytes: &[u8]) -> Result<Self> {
        let bits = <u32 as Unpack>::unpack(take::<Self>(bytes, <u32 as Uniform>::EXTENT)?)?;
        bits.try_into().map(Self::from_bits_retain).map_err(|_| no_such_value::<Self>(bits))
    }
}
