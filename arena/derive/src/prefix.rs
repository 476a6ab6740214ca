//! Structs that end in an array of which only the first elements are stored.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Error, Result};

use crate::fields::{Field, Struct, as_array, pointee};

pub(crate) fn expand(structure: &Struct) -> Result<Option<TokenStream>> {
    let Some(tail) = tail(structure)? else { return Ok(None) };
    let array = as_array(pointee(tail.ty()).unwrap_or(tail.ty()));
    let Some(array) = array.filter(|_| tail.options.with.is_none()) else {
        let message = "`prefix` takes a field that is written as `[T; N]`, and has no `with`";
        return Err(Error::new_spanned(tail.ty(), message));
    };
    let (ty, element, len, form) = (tail.ty(), &array.elem, &array.len, tail.form(&quote!(Self)));
    let offset = |field: &Field| {
        let member = &field.member;
        quote!(<Self as __derive::Struct>::MEMBERS.#member.start())
    };
    let count = match structure.packed().find(|field| field.options.count) {
        Some(field) => {
            let (ty, offset) = (field.ty(), offset(field));
            let check = quote_spanned!(ty.span()=> __derive::count_at::<#ty>);
            quote!(::core::option::Option::Some(#check(#offset)))
        }
        None => quote!(::core::option::Option::None),
    };
    let start = offset(tail);
    let indexed = quote!(__derive::Indexed<#form>);
    let item_packer = quote!(__derive::PackAs<<#ty as #indexed>::ItemForm>);
    let bounds = structure.packed().map(Field::packing_bound);
    let mut generics = structure.bounded(bounds.chain([(ty, indexed.clone())]));
    if !generics.params.is_empty() {
        generics.make_where_clause().predicates.push(syn::parse_quote!(#element: #item_packer));
    }
    let placed = structure.implement_under(quote!(__derive::EndsInArray), &generics);
    let typed = structure.implement_under(quote!(__derive::EndsIn<#element, { #len }>), &generics);
    Ok(Some(quote! {
        #placed {
            const TAIL: __derive::Tail = __derive::Tail {
                start: #start,
                stride: <#ty as #indexed>::STRIDE,
                len: <#ty as #indexed>::LEN,
                count: #count,
            };
        }

        #typed {
            #[inline]
            fn pack_element(__element: &#element, __out: &mut [::core::primitive::u8]) {
                __derive::pack_padded::<#element, <#ty as #indexed>::ItemForm>(__element, __out);
            }
        }
    }))
}

/// The field with `#[uniform(prefix)]`, if it and any `count` are where they may be.
fn tail<'a>(structure: &'a Struct) -> Result<Option<&'a Field<'a>>> {
    let refuse = |field: &Field, message| Err(Error::new_spanned(field.syntax, message));
    let mut from_tail = structure.packed().skip_while(|field| !field.options.prefix);
    let tail = from_tail.next();
    if let Some(later) = from_tail.next() {
        return refuse(later, "a `prefix` is cut short, so nothing can follow it; move this up");
    }
    let mut counts = structure.packed().filter(|field| field.options.count);
    match (counts.next(), counts.next()) {
        (_, Some(second)) => refuse(second, "one field holds the `count`; keep one attribute"),
        (Some(count), _) if tail.is_none() => {
            refuse(count, "there is nothing to count; give the last field `#[uniform(prefix)]`")
        }
        (Some(count), _) if count.options.has_form() => {
            refuse(count, "a `count` is a plain `u32` or `i32`; drop its other attributes")
        }
        _ => Ok(tail),
    }
}
