//! Newtypes that are packed as their one field.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Error, Result};

use crate::attributes::TypeOptions;
use crate::fields::{Field, Struct, as_array};

pub(crate) fn packing(structure: &Struct, options: &TypeOptions) -> Result<TokenStream> {
    let field = sole_field(structure, options)?;
    let (member, packer) = (&field.member, field.packer());
    let header = structure.implement(quote!(__Uniform), None);
    let arrays = in_arrays(structure, field);
    Ok(quote! {
        #header {
            const EXTENT: __derive::Extent = #packer::EXTENT;

            #[inline]
            fn pack(&self, __out: &mut [::core::primitive::u8]) {
                #packer::pack(&self.#member, __out);
            }

            fn layout() -> __derive::Layout {
                #packer::layout()
            }
        }

        #arrays
    })
}

fn sole_field<'a>(structure: &'a Struct, options: &TypeOptions) -> Result<&'a Field<'a>> {
    let packed: Vec<_> = structure.packed().collect();
    if let Some(second) = packed.get(1) {
        let message = "a transparent struct is packed as its one field; \
            give the others `#[uniform(skip)]`, or drop `transparent`";
        return Err(Error::new_spanned(second.syntax, message));
    }
    if let Some(rename) = options.rename.as_ref().or(packed[0].options.rename.as_ref()) {
        let message = "shaders see only what a transparent struct holds, so this name is not used";
        return Err(Error::new_spanned(rename, message));
    }
    Ok(packed[0])
}

/// A newtype of a scalar is a scalar, whose arrays need an attribute. Any other is an `Element`.
fn in_arrays(structure: &Struct, field: &Field) -> TokenStream {
    let options = &field.options;
    let (packed, _) = field.packing_bound();
    let inner = match &options.form {
        _ if as_array(packed).is_some() => None,
        Some(form) if form == "AsBitflags" => Some(syn::parse_quote!(::core::primitive::u32)),
        Some(_) => None,
        None => Some(options.into.as_ref().unwrap_or(packed).clone()),
    };
    // With a binder, a bound that never holds turns its impl off instead of being an error.
    let implement_if_inner_does = |name: TokenStream| {
        let bound = inner.as_ref().map(|inner| quote!(for<'__any> #inner: #name));
        structure.implement(name, bound)
    };
    let element = implement_if_inner_does(quote!(__Element));
    let component = inner.as_ref().map(|inner| {
        let header = implement_if_inner_does(quote!(__derive::Component));
        quote!(#header { const SCALAR: __derive::Scalar = <#inner as __derive::Component>::SCALAR; })
    });
    quote!(#element {} #component)
}
