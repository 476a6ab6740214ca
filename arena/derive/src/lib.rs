//! The derive macros of `uniform-arena`, which re-exports and documents them.
//!
//! They compute no offsets. They emit calls to the layout rules, which the compiler evaluates.

mod attributes;
mod enumeration;
mod fields;
mod flags;
mod prefix;
mod structure;
mod transparent;

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Data, DeriveInput, Error, Result, parse_macro_input};

use attributes::{Representation, TypeOptions};
use fields::Struct;

// The documentation is on the re-exports, where its examples can run.
#[allow(missing_docs)]
#[proc_macro_derive(Uniform, attributes(uniform))]
pub fn derive_uniform(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    let input = parse_macro_input!(input as DeriveInput);
    expand(&input, Trait::Uniform).unwrap_or_else(Error::into_compile_error).into()
}

#[allow(missing_docs)]
#[proc_macro_derive(Unpack, attributes(uniform))]
pub fn derive_unpack(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    let input = parse_macro_input!(input as DeriveInput);
    expand(&input, Trait::Unpack).unwrap_or_else(Error::into_compile_error).into()
}

#[derive(Clone, Copy)]
enum Trait {
    Uniform,
    Unpack,
}

fn expand(input: &DeriveInput, derived: Trait) -> Result<TokenStream> {
    let options = TypeOptions::parse(&input.attrs)?;
    let items = match (&input.data, options.representation, derived) {
        (Data::Union(data), ..) => {
            let message = "shaders have no unions; use a struct, or store its bytes in `Raw`";
            return Err(Error::new(data.union_token.span, message));
        }
        (Data::Enum(data), _, Trait::Uniform) => enumeration::uniform(input, data, &options)?,
        (Data::Enum(data), _, Trait::Unpack) => enumeration::unpack(input, data, &options)?,
        (_, Some(Representation::Bitflags), Trait::Uniform) => flags::uniform(input, &options),
        (_, Some(Representation::Bitflags), Trait::Unpack) => flags::unpack(input),
        (Data::Struct(data), _, Trait::Uniform) => {
            structure::uniform(&Struct::parse(input, &data.fields)?, &options)?
        }
        (Data::Struct(data), _, Trait::Unpack) => {
            structure::unpack(&Struct::parse(input, &data.fields)?)?
        }
    };
    let library = &options.library;
    Ok(quote! {
        const _: () = {
            use #library::{Element as __Element, Uniform as __Uniform, Unpack as __Unpack, __derive};

            #items
        };
    })
}
