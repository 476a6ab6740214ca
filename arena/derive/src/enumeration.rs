//! Fieldless enums, which are packed as their `u32` discriminant.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::{DataEnum, DeriveInput, Error, Fields, Ident, Result};

use crate::attributes::{TypeOptions, for_each_option};

pub(crate) fn uniform(
    input: &DeriveInput,
    data: &DataEnum,
    options: &TypeOptions,
) -> Result<TokenStream> {
    let (name, variants) = (&input.ident, variants(input, data, options)?);
    let range_checks = variants.iter().map(|variant| {
        let message =
            format!("`{name}::{variant}` is packed as `u32`, which cannot hold its value");
        quote_spanned! {variant.span()=>
            ::core::assert!(#name::#variant as i128 >> 32 == 0, #message);
        }
    });
    let names = variants.iter().map(|variant| variant.unraw().to_string());
    let number = quote!(match self { #(Self::#variants => Self::#variants as u32,)* });
    let constants = quote!([#((#names, Self::#variants as u32)),*]);
    let impls = as_u32(input, options, &number, &constants);
    Ok(quote! {
        use ::core::primitive::i128;

        #(#range_checks)*
        #impls
    })
}

pub(crate) fn unpack(
    input: &DeriveInput,
    data: &DataEnum,
    options: &TypeOptions,
) -> Result<TokenStream> {
    let (name, variants) = (&input.ident, variants(input, data, options)?);
    Ok(quote! {
        use ::core::primitive::{u8, u32};
        use ::core::result::Result::{Err, Ok};

        #[automatically_derived]
        impl __Unpack for #name {
            #[inline]
            fn unpack(__bytes: &[u8]) -> __derive::Result<Self> {
                let __bytes = __derive::take::<Self>(__bytes, <Self as __Uniform>::EXTENT)?;
                match <u32 as __Unpack>::unpack(__bytes)? {
                    #(__number if __number == Self::#variants as u32 => Ok(Self::#variants),)*
                    __number => Err(__derive::no_such_value::<Self>(__number)),
                }
            }
        }
    })
}

/// The impls of a type that is packed as a `number`, some of whose values are named `constants`.
pub(crate) fn as_u32(
    input: &DeriveInput,
    options: &TypeOptions,
    number: &TokenStream,
    constants: &TokenStream,
) -> TokenStream {
    let (name, shader_name) = (&input.ident, options.shader_name(input));
    quote! {
        use ::core::primitive::{str, u8, u32};

        #[automatically_derived]
        impl __Uniform for #name {
            const EXTENT: __derive::Extent = <u32 as __Uniform>::EXTENT;

            #[inline]
            fn pack(&self, __out: &mut [u8]) {
                __Uniform::pack(&#number, __out);
            }

            fn layout() -> __derive::Layout {
                <u32 as __Uniform>::layout()
            }
        }

        #[automatically_derived]
        impl __derive::Component for #name {
            const SCALAR: __derive::Scalar = __derive::Scalar::U32;
        }

        #[automatically_derived]
        impl __derive::Constants for #name {
            const NAME: &'static str = #shader_name;

            fn constants() -> impl ::core::iter::IntoIterator<Item = (&'static str, u32)> {
                #constants
            }
        }
    }
}

fn variants<'a>(
    input: &DeriveInput,
    data: &'a DataEnum,
    options: &TypeOptions,
) -> Result<Vec<&'a Ident>> {
    if data.variants.is_empty() {
        return Err(Error::new_spanned(&input.ident, "this enum has no value; add a variant"));
    }
    if options.representation.is_some() {
        let message =
            "an enum is a plain `u32` already; `transparent` and `bitflags` go on structs";
        return Err(Error::new_spanned(&input.ident, message));
    }
    for variant in &data.variants {
        if !matches!(variant.fields, Fields::Unit) {
            return Err(Error::new_spanned(
                &variant.fields,
                "an enum is packed as one `u32`, so its variants cannot hold data; \
                 use a struct with a fieldless enum beside the data",
            ));
        }
        for_each_option(&variant.attrs, |option| {
            Err(option.error("a variant takes no attributes"))
        })?;
    }
    Ok(data.variants.iter().map(|variant| &variant.ident).collect())
}
