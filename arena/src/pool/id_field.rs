//! Ids as fields, under `#[uniform(id)]`.

use std::any::type_name;

use uniform_arena_layout::{Extent, Layout, Scalar};

use super::id::Id;
use super::owned_id::OwnedId;
use crate::error::{Error, Result};
use crate::uniform::{AsId, PackAs, UnpackAs, take};

const TWO_WORDS: Extent = Extent::vector(Scalar::U32, 2);

macro_rules! id_fields {
    ($($ty:ty, $bits:expr;)+) => {$(
        #[diagnostic::do_not_recommend]
        impl<T> PackAs<AsId> for $ty {
            const EXTENT: Extent = TWO_WORDS;

            #[inline]
            fn pack(&self, out: &mut [u8]) {
                let bits: fn(&Self) -> u64 = $bits;
                out[..size_of::<u64>()].copy_from_slice(&bits(self).to_le_bytes());
            }

            fn layout() -> Layout {
                Layout::vector(Scalar::U32, 2)
            }
        }
    )+};
}
id_fields! {
    Id<T>, |id| id.bits();
    Option<Id<T>>, |id| id.map_or(0, Id::bits);
    OwnedId<T>, |owned| owned.id().bits();
    Option<OwnedId<T>>, |owned| owned.as_ref().map_or(0, |owned| owned.id().bits());
}

#[diagnostic::do_not_recommend]
impl<T> UnpackAs<AsId> for Option<Id<T>> {
    #[inline]
    fn unpack(bytes: &[u8]) -> Result<Self> {
        let bytes = take::<Self>(bytes, TWO_WORDS)?;
        Ok(Id::from_bits(u64::from_le_bytes(std::array::from_fn(|index| bytes[index]))))
    }
}

#[diagnostic::do_not_recommend]
impl<T> UnpackAs<AsId> for Id<T> {
    #[inline]
    fn unpack(bytes: &[u8]) -> Result<Self> {
        <Option<Self> as UnpackAs<AsId>>::unpack(bytes)?.ok_or_else(|| Error::BadBytes {
            rust: type_name::<Self>(),
            problem: "8 zeros are no id; unpack an `Option` of it where they may occur".into(),
        })
    }
}
