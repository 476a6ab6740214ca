//! Structs.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Error, Result};

use crate::attributes::{Representation, TypeOptions};
use crate::fields::{Field, Struct};
use crate::{prefix, transparent};

pub(crate) fn uniform(structure: &Struct, options: &TypeOptions) -> Result<TokenStream> {
    let packing = match options.representation {
        Some(Representation::Transparent) => transparent::packing(structure, options)?,
        _ => packing(structure, options),
    };
    let members = members(structure);
    let conversions = structure.packed().filter_map(|field| conversion(structure, field));
    let prefix = prefix::expand(structure)?;
    Ok(quote!(#members #packing #(#conversions)* #prefix))
}

pub(crate) fn unpack(structure: &Struct) -> Result<TokenStream> {
    if let Some(function) = structure.packed().find_map(|field| field.options.with.as_ref()) {
        let message = "`Unpack` cannot undo this function; \
            use `into` alone, with `From` in both directions, or implement `Unpack` by hand";
        return Err(Error::new_spanned(function, message));
    }
    let bound = |field: &Field| match field.options.skip {
        true => quote_spanned!(field.ty().span()=> ::core::default::Default),
        false => field.unpacking_trait(),
    };
    let values = structure.fields.iter().map(|field| {
        let (member, ty, bound) = (&field.member, field.ty(), bound(field));
        if field.options.skip {
            return quote!(#member: <#ty as #bound>::default());
        }
        quote!(#member: <#ty as #bound>::unpack(
            const { <Self as __derive::Struct>::MEMBERS.#member }.within(__bytes),
        )?)
    });
    let generics =
        structure.bounded(structure.fields.iter().map(|field| (field.ty(), bound(field))));
    let header = structure.implement_under(quote!(__Unpack), &generics);
    Ok(quote! {
        #header {
            #[inline]
            fn unpack(__bytes: &[::core::primitive::u8]) -> __derive::Result<Self> {
                let __bytes = __derive::take::<Self>(__bytes, <Self as __Uniform>::EXTENT)?;
                ::core::result::Result::Ok(Self { #(#values,)* })
            }
        }
    })
}

fn packing(structure: &Struct, options: &TypeOptions) -> TokenStream {
    let name = options.shader_name(structure.input);
    let packer: Vec<_> = structure.packed().map(Field::packer).collect();
    let member = structure.packed().map(|field| &field.member);
    let member_name = structure.packed().map(Field::shader_name);
    let uniform = structure.implement(quote!(__Uniform), None);
    let element = structure.implement(quote!(__Element), None);
    quote! {
        #uniform {
            const EXTENT: __derive::Extent =
                __derive::struct_extent(<Self as __derive::Struct>::EXTENTS);

            // Called out of line, it would pack onto the stack, for the caller to copy from there.
            #[inline(always)]
            fn pack(&self, __out: &mut [::core::primitive::u8]) {
                let __out = &mut __out[..<Self as __Uniform>::SIZE];
                #(#packer::pack(
                    &self.#member,
                    const { <Self as __derive::Struct>::MEMBERS.#member }.claim(__out),
                );)*
            }

            fn layout() -> __derive::Layout {
                __derive::struct_layout(#name, [#((#member_name, #packer::layout())),*])
            }
        }

        #element {}
    }
}

/// `__Members` has the struct's fields, with their visibility, but each holds an offset.
fn members(structure: &Struct) -> TokenStream {
    // The form of a field with `with` names the struct, whose parameters are not in scope here.
    let names_owner = structure.packed().any(|field| field.options.with.is_some());
    let (parameter, argument) = names_owner.then(|| (quote!(<__Owner>), quote!(<Self>))).unzip();
    let (mut declarations, mut values, mut count) = (Vec::new(), Vec::new(), 0_usize);
    for field in &structure.fields {
        let (syn::Field { vis, ident, colon_token, .. }, member) = (field.syntax, &field.member);
        if field.options.skip {
            declarations.push(quote!(#vis #ident #colon_token __derive::Skipped));
            values.push(quote!(#member: __derive::Skipped));
        } else {
            let form = field.form(&quote!(__Owner));
            declarations.push(quote!(#vis #ident #colon_token __derive::Member<#form>));
            values.push(quote!(#member: __derive::Member::new(__places[#count])));
            count += 1;
        }
    }
    let body = match structure.fields[0].syntax.ident {
        Some(_) => quote!({ #(#declarations,)* }),
        None => quote!(( #(#declarations,)* );),
    };
    let header = structure.implement(quote!(__derive::Struct), None);
    let packer = structure.packed().map(Field::packer);
    quote! {
        #[doc(hidden)]
        #[allow(non_snake_case, private_interfaces)]
        pub struct __Members #parameter #body

        #header {
            type Members = __Members #argument;
            const EXTENTS: &'static [__derive::Extent] = &[#(#packer::EXTENT),*];
            const MEMBERS: __Members #argument = {
                let __places = __derive::places::<#count>(<Self as __derive::Struct>::EXTENTS);
                __Members { #(#values,)* }
            };
        }
    }
}

/// Packs a field through its `with` function.
fn conversion(structure: &Struct, field: &Field) -> Option<TokenStream> {
    let function = field.options.with.as_ref()?;
    let (ty, index, (target, packer)) = (field.ty(), field.index, field.packing_bound());
    let header = structure.implement(quote!(__derive::PackField<#ty, #index>), None);
    let value = quote!(__field);
    let converted = quote_spanned!(function.span()=> #function(#value));
    Some(quote! {
        #header {
            const EXTENT: __derive::Extent = <#target as #packer>::EXTENT;

            #[inline]
            fn pack(#value: &#ty, __out: &mut [::core::primitive::u8]) {
                let __converted: #target = #converted;
                <#target as #packer>::pack(&__converted, __out);
            }

            fn layout() -> __derive::Layout {
                <#target as #packer>::layout()
            }
        }
    })
}
