//! Fieldless enums, which are packed as their `u32` discriminant.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::{DataEnum, DeriveInput, Error, Fields, Result};

use crate::attributes::{TypeOptions, for_each_option};

pub(crate) fn expand(
    input: &DeriveInput,
    data: &DataEnum,
    options: &TypeOptions,
) -> Result<TokenStream> {
    check(input, data, options)?;
    let (name, library) = (&input.ident, &options.library);
    let variants: Vec<_> = data.variants.iter().map(|variant| &variant.ident).collect();
    let range_checks = variants.iter().map(|variant| {
        let message =
            format!("`{name}::{variant}` is packed as `u32`, which cannot hold its value");
        quote_spanned! {variant.span()=>
            ::core::assert!(#name::#variant as i128 >> 32 == 0, #message);
        }
    });
    Ok(quote! {
        const _: () = {
            use #library::{Uniform as __Uniform, __derive};
            use ::core::primitive::{i128, u8, u32};

            #(#range_checks)*

            #[automatically_derived]
            impl __Uniform for #name {
                const EXTENT: __derive::Extent = <u32 as __Uniform>::EXTENT;

                #[inline]
                fn pack(&self, out: &mut [u8]) {
                    let value = match self { #(Self::#variants => Self::#variants as u32,)* };
                    __Uniform::pack(&value, out);
                }

                fn layout() -> __derive::Layout {
                    <u32 as __Uniform>::layout()
                }
            }

            #[automatically_derived]
            impl __derive::Component for #name {
                const SCALAR: __derive::Scalar = __derive::Scalar::U32;
            }
        };
    })
}

fn check(input: &DeriveInput, data: &DataEnum, options: &TypeOptions) -> Result<()> {
    if data.variants.is_empty() {
        return Err(Error::new_spanned(&input.ident, "this enum has no value; add a variant"));
    }
    if let Some(rename) = &options.rename {
        return Err(Error::new_spanned(rename, "an enum is a `u32` in shaders, and has no name"));
    }
    data.variants.iter().try_for_each(|variant| {
        if !matches!(variant.fields, Fields::Unit) {
            return Err(Error::new_spanned(
                &variant.fields,
                "an enum is packed as one `u32`, so its variants cannot hold data; \
                 use a struct with a fieldless enum beside the data",
            ));
        }
        for_each_option(&variant.attrs, |option| Err(option.error("a variant takes no attributes")))
    })
}
