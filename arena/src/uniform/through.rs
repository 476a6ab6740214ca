//! Implementing the traits by way of another type.

/// Packs a type by converting it to a proxy, and unpacks it by converting back.
macro_rules! through {
    (impl[$($generics:tt)*] Uniform, $($rest:tt)+) => {
        through!(
            @both [$($generics)*] $crate::uniform::pack::Uniform, $crate::uniform::unpack::Unpack,
            $($rest)+
        );
    };
    (impl[$($generics:tt)*] $form:ty, $($rest:tt)+) => {
        through!(
            @both [$($generics)*] $crate::uniform::form::PackAs<$form>,
            $crate::uniform::form::UnpackAs<$form>, $($rest)+
        );
    };
    (@both [$($generics:tt)*] $pack:path, $unpack:path, $ty:ty => $proxy:ty, $to:expr, $back:expr) => {
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> $pack for $ty {
            const EXTENT: uniform_arena_layout::Extent = <$proxy as $crate::uniform::pack::Uniform>::EXTENT;

            #[inline]
            fn pack(&self, out: &mut [u8]) {
                let convert: fn(&Self) -> $proxy = $to;
                <$proxy as $crate::uniform::pack::Uniform>::pack(&convert(self), out);
            }

            fn layout() -> uniform_arena_layout::Layout {
                <$proxy as $crate::uniform::pack::Uniform>::layout()
            }
        }

        through!(@back [$($generics)*] $unpack, $ty => $proxy, $back);
    };
    (@back [$($generics:tt)*] $unpack:path, $ty:ty => $proxy:ty, $back:expr) => {
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> $unpack for $ty
        where
            $proxy: $crate::uniform::unpack::Unpack,
        {
            #[inline]
            fn unpack(bytes: &[u8]) -> $crate::error::Result<Self> {
                let convert: fn($proxy) -> Self = $back;
                let extent = <$proxy as $crate::uniform::pack::Uniform>::EXTENT;
                let bytes = $crate::uniform::unpack::take::<Self>(bytes, extent)?;
                <$proxy as $crate::uniform::unpack::Unpack>::unpack(bytes).map(convert)
            }
        }
    };
}
pub(super) use through;
