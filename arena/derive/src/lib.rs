//! The derive macro of `uniform-arena`, which re-exports and documents it.
//!
//! It computes no offsets. It emits calls to the layout rules, which the compiler evaluates.

mod attributes;
mod enumeration;
mod structure;

use syn::{Data, DeriveInput, Error, parse_macro_input};

use attributes::TypeOptions;

// The documentation is on the re-export, where its examples can run.
#[allow(missing_docs)]
#[proc_macro_derive(Uniform, attributes(uniform))]
pub fn derive_uniform(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    let input = parse_macro_input!(input as DeriveInput);
    let expanded = TypeOptions::parse(&input.attrs).and_then(|options| match &input.data {
        Data::Struct(data) => structure::expand(&input, &data.fields, &options),
        Data::Enum(data) => enumeration::expand(&input, data, &options),
        Data::Union(data) => Err(Error::new(
            data.union_token.span,
            "shaders have no unions; use a struct, or store its bytes in `Raw`",
        )),
    });
    expanded.unwrap_or_else(Error::into_compile_error).into()
}
