//! Reads `#[uniform(…)]`.

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::ext::IdentExt;
use syn::meta::ParseNestedMeta;
use syn::parse::Parse;
use syn::{Attribute, DeriveInput, ExprPath, Ident, LitStr, Path, Result, Type, parse_quote};

/// The attributes that say how a field is packed, each with its marker type in the library.
const FORMS: [(&str, &str); 9] = [
    ("vector", "AsVector"),
    ("matrix", "AsMatrix"),
    ("array", "AsArray"),
    ("packed", "AsPacked"),
    ("columns", "AsColumns"),
    ("rows", "AsRows"),
    ("id", "AsId"),
    ("bitflags", "AsBitflags"),
    ("mint", "AsMint"),
];

/// What a struct is in shaders, if not a struct.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Representation {
    Transparent,
    Bitflags,
}

/// The attributes of a struct or an enum.
pub(crate) struct TypeOptions {
    pub library: Path,
    pub rename: Option<LitStr>,
    pub representation: Option<Representation>,
}

impl TypeOptions {
    pub fn parse(attributes: &[Attribute]) -> Result<Self> {
        let (mut library, mut rename, mut representation) = (None, None, None);
        let mut represent = |chosen, option: &ParseNestedMeta| match representation.replace(chosen)
        {
            Some(_) => Err(option.error("a type is packed in one way; keep one attribute")),
            None => Ok(()),
        };
        for_each_option(attributes, |option| {
            if option.path.is_ident("crate") {
                set_once(&mut library, bare_or_quoted(&option)?, &option)
            } else if option.path.is_ident("rename") {
                set_once(&mut rename, option.value()?.parse()?, &option)
            } else if option.path.is_ident("transparent") {
                represent(Representation::Transparent, &option)
            } else if option.path.is_ident("bitflags") {
                represent(Representation::Bitflags, &option)
            } else {
                Err(option.error(
                    "a type takes `transparent`, `bitflags`, `rename = \"Name\"` and \
                     `crate = path`; the other attributes go on its fields",
                ))
            }
        })?;
        let library = library.unwrap_or_else(|| parse_quote!(::uniform_arena));
        Ok(Self { library, rename, representation })
    }

    /// An expression for the type's name in shaders, with each `{PARAMETER}` filled in.
    pub fn shader_name(&self, input: &DeriveInput) -> TokenStream {
        let Some(rename) = &self.rename else {
            let name = input.ident.unraw().to_string();
            return quote!(#name);
        };
        let types = input.generics.type_params().map(|parameter| {
            let ident = &parameter.ident;
            (ident, quote!(::core::any::type_name::<#ident>()))
        });
        let consts = input.generics.const_params().map(|parameter| {
            let ident = &parameter.ident;
            (ident, quote!(#ident))
        });
        types.chain(consts).fold(quote!(#rename), |name, (parameter, argument)| {
            let placeholder = format!("{{{parameter}}}");
            quote!(&__derive::fill_in(#name, #placeholder, #argument))
        })
    }
}

/// The attributes of a field.
#[derive(Default)]
pub(crate) struct FieldOptions {
    /// The marker type of the attribute that says how it is packed.
    pub form: Option<Ident>,
    /// The type that it is converted to first.
    pub into: Option<Type>,
    /// The function that converts it, if `Into` does not.
    pub with: Option<ExprPath>,
    pub rename: Option<LitStr>,
    pub skip: bool,
    /// Whether it is an array of which only the first elements may be stored.
    pub prefix: bool,
    /// Whether it counts the elements of that array.
    pub count: bool,
}

impl FieldOptions {
    pub fn parse(attributes: &[Attribute]) -> Result<Self> {
        let mut options = Self::default();
        let mut is_packed = false;
        for_each_option(attributes, |option| {
            is_packed |= !option.path.is_ident("skip");
            options.add(&option)?;
            if options.skip && is_packed {
                return Err(option.error("a skipped field is not packed, so `skip` stands alone"));
            }
            Ok(())
        })?;
        match (&options.with, &options.into) {
            (Some(function), None) => Err(syn::Error::new_spanned(
                function,
                "`with` needs the type that this function returns, as in `with = f, into = u32`",
            )),
            _ => Ok(options),
        }
    }

    /// Whether an attribute says how it is packed.
    pub fn has_form(&self) -> bool {
        self.form.is_some() || self.into.is_some()
    }

    fn add(&mut self, option: &ParseNestedMeta) -> Result<()> {
        if let Some((_, marker)) = FORMS.iter().find(|(name, _)| option.path.is_ident(name)) {
            if self.form.replace(Ident::new(marker, Span::call_site())).is_some() {
                return Err(option.error("a field is packed in one way; keep one attribute"));
            }
        } else if option.path.is_ident("into") {
            set_once(&mut self.into, bare_or_quoted(option)?, option)?;
        } else if option.path.is_ident("with") {
            set_once(&mut self.with, bare_or_quoted(option)?, option)?;
        } else if option.path.is_ident("rename") {
            set_once(&mut self.rename, option.value()?.parse()?, option)?;
        } else if option.path.is_ident("skip") {
            self.skip = true;
        } else if option.path.is_ident("prefix") {
            self.prefix = true;
        } else if option.path.is_ident("count") {
            self.count = true;
        } else {
            return Err(option.error(
                "a field takes `vector`, `matrix`, `array`, `packed`, `columns`, `rows`, `id`, \
                 `bitflags`, `mint`, `into = Type`, `with = function`, `prefix`, `count`, `skip` \
                 and `rename = \"name\"`",
            ));
        }
        Ok(())
    }
}

pub(crate) fn for_each_option(
    attributes: &[Attribute],
    mut visit: impl FnMut(ParseNestedMeta) -> Result<()>,
) -> Result<()> {
    let mut ours = attributes.iter().filter(|attribute| attribute.path().is_ident("uniform"));
    ours.try_for_each(|attribute| attribute.parse_nested_meta(&mut visit))
}

/// Serde's attributes quote their paths and types, so many people will.
fn bare_or_quoted<T: Parse>(option: &ParseNestedMeta) -> Result<T> {
    let value = option.value()?;
    match value.parse::<Option<LitStr>>()? {
        Some(quoted) => quoted.parse(),
        None => value.parse(),
    }
}

fn set_once<T>(slot: &mut Option<T>, value: T, option: &ParseNestedMeta) -> Result<()> {
    match slot.replace(value) {
        Some(_) => Err(option.error("this attribute is given twice")),
        None => Ok(()),
    }
}
