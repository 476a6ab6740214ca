//! Types declared in `bitflags!`, which are packed as their bits.

use proc_macro2::TokenStream;
use quote::quote;
use syn::DeriveInput;

use crate::attributes::TypeOptions;
use crate::enumeration::as_u32;

pub(crate) fn uniform(input: &DeriveInput, options: &TypeOptions) -> TokenStream {
    let bits = quote!(__derive::flag_bits(self));
    as_u32(input, options, &bits, &quote!(__derive::named_flags::<Self>()))
}

pub(crate) fn unpack(input: &DeriveInput) -> TokenStream {
    let name = &input.ident;
    quote! {
        #[automatically_derived]
        impl __Unpack for #name {
            #[inline]
            fn unpack(__bytes: &[::core::primitive::u8]) -> __derive::Result<Self> {
                <Self as __derive::UnpackAs<__derive::AsBitflags>>::unpack(__bytes)
            }
        }
    }
}
