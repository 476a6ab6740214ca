//! Reads `#[uniform(…)]`.

use proc_macro2::Span;
use syn::meta::ParseNestedMeta;
use syn::parse::Parse;
use syn::{Attribute, Ident, LitStr, Path, Result, Type, parse_quote};

/// The attributes that say how a field is packed, each with its marker type in the library.
const FORMS: [(&str, &str); 6] = [
    ("vector", "AsVector"),
    ("matrix", "AsMatrix"),
    ("array", "AsArray"),
    ("packed", "AsPacked"),
    ("columns", "AsColumns"),
    ("mint", "AsMint"),
];

/// The attributes of a struct or an enum.
pub(crate) struct TypeOptions {
    pub library: Path,
    pub rename: Option<LitStr>,
}

impl TypeOptions {
    pub fn parse(attributes: &[Attribute]) -> Result<Self> {
        let (mut library, mut rename) = (None, None);
        for_each_option(attributes, |option| {
            if option.path.is_ident("crate") {
                set_once(&mut library, bare_or_quoted(&option)?, &option)
            } else if option.path.is_ident("rename") {
                set_once(&mut rename, option.value()?.parse()?, &option)
            } else {
                Err(option.error(
                    "a type takes `rename = \"Name\"` and `crate = path`; \
                     the other attributes go on its fields",
                ))
            }
        })?;
        Ok(Self { library: library.unwrap_or_else(|| parse_quote!(::uniform_arena)), rename })
    }
}

/// The attributes of a field.
#[derive(Default)]
pub(crate) struct FieldOptions {
    /// The marker type of the attribute that says how it is packed.
    pub form: Option<Ident>,
    /// The type that it is converted to first.
    pub into: Option<Type>,
    pub rename: Option<LitStr>,
    pub skip: bool,
}

impl FieldOptions {
    pub fn parse(attributes: &[Attribute]) -> Result<Self> {
        let mut options = Self::default();
        for_each_option(attributes, |option| {
            if let Some((_, marker)) = FORMS.iter().find(|(name, _)| option.path.is_ident(name)) {
                if options.form.replace(Ident::new(marker, Span::call_site())).is_some() {
                    return Err(option.error("a field is packed in one way; keep one attribute"));
                }
            } else if option.path.is_ident("into") {
                set_once(&mut options.into, bare_or_quoted(&option)?, &option)?;
            } else if option.path.is_ident("rename") {
                set_once(&mut options.rename, option.value()?.parse()?, &option)?;
            } else if option.path.is_ident("skip") {
                options.skip = true;
            } else {
                return Err(option.error(
                    "a field takes `vector`, `matrix`, `array`, `packed`, `columns`, `mint`, \
                     `into = Type`, `skip` and `rename = \"name\"`",
                ));
            }
            if options.skip && (options.has_form() || options.rename.is_some()) {
                return Err(option.error("a skipped field is not packed, so `skip` stands alone"));
            }
            Ok(())
        })?;
        Ok(options)
    }

    /// Whether an attribute says how it is packed.
    pub fn has_form(&self) -> bool {
        self.form.is_some() || self.into.is_some()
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
