//! Types that shaders lack, each with a compile error that says what to use instead.
//!
//! A trait has one `on_unimplemented` message. So these types get an impl that needs another
//! trait, which nothing implements, and the compiler prints the message of that one.

#[diagnostic::on_unimplemented(
    message = "shaders have no 64-bit floats, so `{Self}` cannot be packed",
    label = "too wide",
    note = "use `f32`"
)]
pub trait SinglePrecision<'never> {}

#[diagnostic::on_unimplemented(
    message = "shaders have only 32-bit integers, so `{Self}` cannot be packed",
    label = "not 32 bits on every target",
    note = "use `u32` or `i32`"
)]
pub trait ThirtyTwoBits<'never> {}

#[diagnostic::on_unimplemented(
    message = "a uniform has a fixed size, so `{Self}` cannot be packed",
    label = "its length can change",
    note = "use an array `[T; MAX]` and a `u32` count, or keep the elements in a `Batch`"
)]
pub trait FixedLength<'never> {}

#[diagnostic::on_unimplemented(
    message = "`{Self}` has two rows, and backends disagree on where such a matrix has its columns",
    label = "needs an attribute that picks a form",
    note = "`#[uniform(columns)]` gives each column a `vec4` of its own, as std140 does",
    note = "`#[uniform(packed)]` puts a 2×2 matrix in one `vec4`"
)]
#[cfg(any(feature = "glam", feature = "mint"))]
pub trait ThreeOrFourRows<'never> {}

/// The lifetime keeps the compiler from rejecting the false bound here.
macro_rules! refuse {
    ($reason:ident: $($ty:ty $([$parameter:ident])?),+) => {$(
        #[doc(hidden)]
        impl$(<$parameter>)? $crate::Uniform for $ty
        where
            for<'never> $ty: $crate::uniform::refused::$reason<'never>,
        {
            const EXTENT: $crate::layout::Extent = <u32 as $crate::Uniform>::EXTENT;

            fn pack(&self, _: &mut [u8]) {
                unreachable!("no type meets the bound")
            }

            fn layout() -> $crate::layout::Layout {
                unreachable!("no type meets the bound")
            }
        }

        #[doc(hidden)]
        impl$(<$parameter>)? $crate::Element for $ty
        where
            for<'never> $ty: $crate::uniform::refused::$reason<'never>,
        {
        }
    )+};
}
#[cfg(any(feature = "glam", feature = "mint"))]
pub(super) use refuse;

refuse!(SinglePrecision: f64);
refuse!(ThirtyTwoBits: u8, i8, u16, i16, u64, i64, usize, isize);
refuse!(FixedLength: Vec<T> [T], Box<[T]> [T]);
