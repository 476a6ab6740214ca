//! A struct's fields, and the traits that pack them.

use std::collections::HashSet;

use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{
    DeriveInput, Error, Expr, ExprLit, Fields, GenericArgument, Generics, Ident, Lit, Member,
    PathArguments, Result, Type, TypeArray,
};

use crate::attributes::FieldOptions;

pub(crate) struct Struct<'a> {
    pub input: &'a DeriveInput,
    pub fields: Vec<Field<'a>>,
}

pub(crate) struct Field<'a> {
    pub syntax: &'a syn::Field,
    pub member: Member,
    /// Its position in the struct.
    pub index: usize,
    pub options: FieldOptions,
}

impl<'a> Struct<'a> {
    pub fn parse(input: &'a DeriveInput, syntax: &'a Fields) -> Result<Self> {
        let (mut fields, mut names) = (Vec::new(), HashSet::new());
        for (index, (syntax, member)) in syntax.iter().zip(syntax.members()).enumerate() {
            let field =
                Field { syntax, member, index, options: FieldOptions::parse(&syntax.attrs)? };
            if !field.options.skip {
                field.refuse_empty_array()?;
                let name = field.shader_name();
                if !names.insert(name.clone()) {
                    let message = format!("two fields are called `{name}` in shaders; rename one");
                    return Err(Error::new_spanned(syntax, message));
                }
            }
            fields.push(field);
        }
        if names.is_empty() {
            let message =
                "shaders have no empty structs; give this one a field that is not skipped";
            return Err(Error::new_spanned(&input.ident, message));
        }
        Ok(Self { input, fields })
    }

    /// The fields that are not skipped.
    pub fn packed(&self) -> impl Iterator<Item = &Field<'a>> {
        self.fields.iter().filter(|field| !field.options.skip)
    }

    /// The start of an impl of `name`, under the bounds that packing needs and `extra` ones.
    pub fn implement(&self, name: TokenStream, extra: Option<TokenStream>) -> TokenStream {
        let mut generics = self.bounded(self.packed().map(Field::packing_bound));
        generics
            .make_where_clause()
            .predicates
            .extend(extra.map(|bound| -> syn::WherePredicate { syn::parse_quote!(#bound) }));
        self.implement_under(name, &generics)
    }

    pub fn implement_under(&self, name: TokenStream, generics: &Generics) -> TokenStream {
        let (parameters, arguments, bounds) = generics.split_for_impl();
        let ident = &self.input.ident;
        // Keeps the struct out of the lists in other types' errors. A generic one has to stay,
        // since its bounds explain its own errors.
        let unlisted = generics.params.is_empty().then(|| quote!(#[diagnostic::do_not_recommend]));
        quote!(#[automatically_derived] #unlisted impl #parameters #name for #ident #arguments #bounds)
    }

    /// Bounds the fields' types and not the parameters, so that `[T; N]` asks for the right trait.
    pub fn bounded<'t>(&self, bounds: impl Iterator<Item = (&'t Type, TokenStream)>) -> Generics {
        let generics = &self.input.generics;
        let mut bounded = generics.clone();
        for (ty, bound) in bounds.filter(|(ty, _)| mentions(ty.to_token_stream(), generics)) {
            bounded.make_where_clause().predicates.push(syn::parse_quote!(#ty: #bound));
        }
        bounded
    }
}

impl Field<'_> {
    pub fn ty(&self) -> &Type {
        &self.syntax.ty
    }

    pub fn shader_name(&self) -> String {
        match (&self.options.rename, &self.member) {
            (Some(rename), _) => rename.value(),
            (None, Member::Named(ident)) => ident.unraw().to_string(),
            (None, Member::Unnamed(index)) => format!("_{}", index.index),
        }
    }

    /// The marker type that says how it is packed, as a field of `owner`.
    pub fn form(&self, owner: &TokenStream) -> TokenStream {
        let (marker, index) = (self.marker(), self.index);
        match &self.options {
            FieldOptions { with: Some(_), .. } => quote!(__derive::With<#owner, #index>),
            FieldOptions { into: Some(target), .. } => {
                for_each_element(self.ty(), quote!(__derive::Via<#target, #marker>))
            }
            FieldOptions { form: Some(form), .. } => {
                let takes_any_type = form == "AsMint" || form == "AsBitflags";
                reach(self.ty(), marker, takes_any_type)
            }
            _ => marker,
        }
    }

    /// The field's type as its packing trait, ready for `::pack`.
    pub fn packer(&self) -> TokenStream {
        let (ty, packer) = (self.ty(), self.packing_trait());
        quote!(<#ty as #packer>)
    }

    /// The type that is packed in the end, after any `with`, and the trait that packs it.
    pub fn packing_bound(&self) -> (&Type, TokenStream) {
        match &self.options {
            FieldOptions { with: Some(_), into: Some(target), form, .. } => {
                let marker = self.marker();
                let packer = match form {
                    Some(_) => quote_spanned!(target.span()=> __derive::PackAs<#marker>),
                    None => quote_spanned!(target.span()=> __Uniform),
                };
                (target, packer)
            }
            _ => (self.ty(), self.packing_trait()),
        }
    }

    pub fn unpacking_trait(&self) -> TokenStream {
        self.trait_for_form("__Unpack", "UnpackAs")
    }

    fn packing_trait(&self) -> TokenStream {
        self.trait_for_form("__Uniform", "PackAs")
    }

    /// The span makes a missing trait one error, at the field, however often it is needed.
    fn trait_for_form(&self, plain: &str, with_form: &str) -> TokenStream {
        let span = self.ty().span();
        let [plain, with_form] = [plain, with_form].map(|name| Ident::new(name, span));
        if !self.options.has_form() {
            return quote!(#plain);
        }
        let form = self.form(&quote!(Self));
        quote_spanned!(span=> __derive::#with_form<#form>)
    }

    fn marker(&self) -> TokenStream {
        let marker = self.options.form.clone().unwrap_or_else(|| format_ident!("AsItself"));
        quote!(__derive::#marker)
    }

    /// The library refuses every empty array, but only here can the error point at the field.
    fn refuse_empty_array(&self) -> Result<()> {
        let is_empty = |array: &TypeArray| matches!(&array.len, Expr::Lit(ExprLit { lit: Lit::Int(len), .. }) if len.base10_digits() == "0");
        let (ty, _) = self.packing_bound();
        if std::iter::successors(as_array(ty), |array| as_array(&array.elem)).any(is_empty) {
            let message =
                "shaders have no empty arrays; give it an element, or add `#[uniform(skip)]`";
            return Err(Error::new_spanned(ty, message));
        }
        Ok(())
    }
}

/// Applies `form` to the innermost elements of a type that is written as an array.
fn for_each_element(ty: &Type, form: TokenStream) -> TokenStream {
    match as_array(ty) {
        Some(array) => {
            let form = for_each_element(&array.elem, form);
            quote!(__derive::Each<#form>)
        }
        None => form,
    }
}

/// Spells out the way to what `form` applies to, where coherence keeps the library from finding
/// it: through pointers, and through arrays for a form that takes any type.
fn reach(ty: &Type, form: TokenStream, takes_any_type: bool) -> TokenStream {
    fn holds_pointer(ty: &Type) -> bool {
        pointee(ty).is_some() || as_array(ty).is_some_and(|array| holds_pointer(&array.elem))
    }

    let (step, inner) = match (pointee(ty), as_array(ty)) {
        (Some(pointee), _) => (quote!(Behind), pointee),
        (_, Some(array)) if takes_any_type || holds_pointer(ty) => (quote!(Each), &*array.elem),
        _ => return form,
    };
    let form = reach(inner, form, takes_any_type);
    quote!(__derive::#step<#form>)
}

pub(crate) fn as_array(ty: &Type) -> Option<&TypeArray> {
    match ungrouped(ty) {
        Type::Array(array) => Some(array),
        _ => None,
    }
}

/// The `T` of a type that is written as `&T`, `Box<T>`, `Rc<T>` or `Arc<T>`.
pub(crate) fn pointee(ty: &Type) -> Option<&Type> {
    let last = match ungrouped(ty) {
        Type::Reference(reference) => return Some(&reference.elem),
        Type::Path(path) => path.path.segments.last()?,
        _ => return None,
    };
    let PathArguments::AngleBracketed(arguments) = &last.arguments else { return None };
    match arguments.args.first()? {
        GenericArgument::Type(ty) if ["Box", "Rc", "Arc"].iter().any(|it| last.ident == it) => {
            Some(ty)
        }
        _ => None,
    }
}

fn ungrouped(ty: &Type) -> &Type {
    match ty {
        Type::Group(group) => ungrouped(&group.elem),
        Type::Paren(paren) => ungrouped(&paren.elem),
        _ => ty,
    }
}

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
