//! Structs.

use std::collections::HashSet;

use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{DeriveInput, Error, Expr, ExprLit, Field, Fields, Generics, Lit, Member, Result, Type};

use crate::attributes::{FieldOptions, TypeOptions};

/// A field that is not skipped.
struct Packed<'a> {
    member: Member,
    ty: &'a Type,
    /// What shaders call it.
    name: String,
    /// The trait that packs it.
    packer: TokenStream,
}

pub(crate) fn expand(
    input: &DeriveInput,
    fields: &Fields,
    options: &TypeOptions,
) -> Result<TokenStream> {
    // `__Members` has the struct's fields, with their visibility, but each holds an offset.
    let (mut packed, mut declarations, mut values) = (Vec::new(), Vec::new(), Vec::new());
    let mut names = HashSet::new();
    for (field, member) in fields.iter().zip(fields.members()) {
        let options = FieldOptions::parse(&field.attrs)?;
        let Field { vis, ident, colon_token, .. } = field;
        if options.skip {
            declarations.push(quote!(#vis #ident #colon_token __derive::Skipped));
            values.push(quote!(#member: __derive::Skipped));
            continue;
        }
        let form = form(&options, &field.ty);
        declarations.push(quote!(#vis #ident #colon_token __derive::Member<#form>));
        refuse_empty_array(&field.ty)?;
        let name = match (&options.rename, &member) {
            (Some(rename), _) => rename.value(),
            (None, Member::Named(ident)) => ident.unraw().to_string(),
            (None, Member::Unnamed(index)) => format!("_{}", index.index),
        };
        if !names.insert(name.clone()) {
            let message = format!("two fields are called `{name}` in shaders; rename one");
            return Err(Error::new_spanned(field, message));
        }
        let index = packed.len();
        values.push(quote!(#member: __derive::Member::new(__places[#index])));
        // The span makes a missing trait one error, at the field, however often it is needed.
        let packer = if options.has_form() {
            quote_spanned!(field.ty.span()=> __derive::PackAs<#form>)
        } else {
            quote_spanned!(field.ty.span()=> __Uniform)
        };
        packed.push(Packed { member, ty: &field.ty, name, packer });
    }
    if packed.is_empty() {
        let message = "shaders have no empty structs; give this one a field that is not skipped";
        return Err(Error::new_spanned(&input.ident, message));
    }

    let members = match fields {
        Fields::Named(_) => quote!({ #(#declarations,)* }),
        _ => quote!(( #(#declarations,)* );),
    };
    let generics = with_bounds(&input.generics, &packed);
    let (parameters, arguments, bounds) = generics.split_for_impl();
    let (ident, library, count) = (&input.ident, &options.library, packed.len());
    let name = shader_name(input, options);
    let items: Vec<_> =
        packed.iter().map(|Packed { ty, packer, .. }| quote!(<#ty as #packer>)).collect();
    let member: Vec<_> = packed.iter().map(|field| &field.member).collect();
    let member_name = packed.iter().map(|field| &field.name);
    // Keeps the struct out of the lists in other types' errors. A generic one has to stay, since
    // its bounds explain its own errors.
    let unlisted = generics.params.is_empty().then(|| quote!(#[diagnostic::do_not_recommend]));
    let attributes = quote!(#[automatically_derived] #unlisted);
    Ok(quote! {
        const _: () = {
            use #library::{Uniform as __Uniform, __derive};

            #[doc(hidden)]
            #[allow(non_snake_case, private_interfaces)]
            pub struct __Members #members

            #attributes
            impl #parameters __derive::Struct for #ident #arguments #bounds {
                type Members = __Members;
                const EXTENTS: &'static [__derive::Extent] = &[#(#items::EXTENT),*];
                const MEMBERS: __Members = {
                    let __places = __derive::places::<#count>(<Self as __derive::Struct>::EXTENTS);
                    __Members { #(#values,)* }
                };
            }

            #attributes
            impl #parameters __Uniform for #ident #arguments #bounds {
                const EXTENT: __derive::Extent =
                    __derive::struct_extent(<Self as __derive::Struct>::EXTENTS);

                #[inline]
                fn pack(&self, __out: &mut [::core::primitive::u8]) {
                    let __out = &mut __out[..<Self as __Uniform>::SIZE];
                    #(#items::pack(
                        &self.#member,
                        const { <Self as __derive::Struct>::MEMBERS.#member }.claim(__out),
                    );)*
                }

                fn layout() -> __derive::Layout {
                    __derive::struct_layout(#name, [#((#member_name, #items::layout())),*])
                }
            }

            #attributes
            impl #parameters #library::Element for #ident #arguments #bounds {}
        };
    })
}

/// The marker type that says how a field is packed.
fn form(options: &FieldOptions, ty: &Type) -> TokenStream {
    let marker = options.form.clone().unwrap_or_else(|| format_ident!("AsItself"));
    let conversion = match &options.into {
        Some(target) => quote!(__derive::Via<#target, __derive::#marker>),
        None if marker == "AsMint" => quote!(__derive::#marker),
        None => return quote!(__derive::#marker),
    };
    // A conversion takes any type, so coherence keeps the library from seeing through arrays.
    dimensions(ty).iter().fold(conversion, |form, _| quote!(__derive::Each<#form>))
}

/// The lengths of a type that is written as an array, outermost first.
fn dimensions(ty: &Type) -> Vec<&Expr> {
    match ty {
        Type::Array(array) => [vec![&array.len], dimensions(&array.elem)].concat(),
        Type::Group(group) => dimensions(&group.elem),
        Type::Paren(paren) => dimensions(&paren.elem),
        _ => Vec::new(),
    }
}

/// The library refuses every empty array, but only here can the error point at the field.
fn refuse_empty_array(ty: &Type) -> Result<()> {
    let is_zero = |len: &Expr| matches!(len, Expr::Lit(ExprLit { lit: Lit::Int(len), .. }) if len.base10_digits() == "0");
    if dimensions(ty).into_iter().any(is_zero) {
        let message = "shaders have no empty arrays; give it an element, or add `#[uniform(skip)]`";
        return Err(Error::new_spanned(ty, message));
    }
    Ok(())
}

/// Bounds the fields' types and not the parameters, so that `[T; N]` asks for the right trait.
fn with_bounds(generics: &Generics, fields: &[Packed]) -> Generics {
    fn mentions(tokens: TokenStream, generics: &Generics) -> bool {
        tokens.into_iter().any(|token| match token {
            TokenTree::Ident(ident) => {
                generics.type_params().any(|parameter| parameter.ident == ident)
                    || generics.const_params().any(|parameter| parameter.ident == ident)
            }
            TokenTree::Group(group) => mentions(group.stream(), generics),
            _ => false,
        })
    }

    let mut bounded = generics.clone();
    for Packed { ty, packer, .. } in fields {
        if mentions(ty.to_token_stream(), generics) {
            bounded.make_where_clause().predicates.push(syn::parse_quote!(#ty: #packer));
        }
    }
    bounded
}

/// An expression for the struct's name in shaders, with each `{PARAMETER}` filled in.
fn shader_name(input: &DeriveInput, options: &TypeOptions) -> TokenStream {
    let Some(rename) = &options.rename else {
        return input.ident.unraw().to_string().into_token_stream();
    };
    let types = input.generics.type_params().map(|parameter| {
        let ident = &parameter.ident;
        (ident, quote!(::core::any::type_name::<#ident>()))
    });
    let consts = input.generics.const_params().map(|it| (&it.ident, it.ident.to_token_stream()));
    types.chain(consts).fold(quote!(#rename), |name, (parameter, argument)| {
        let placeholder = format!("{{{parameter}}}");
        quote!(&__derive::fill_in(#name, #placeholder, #argument))
    })
}
