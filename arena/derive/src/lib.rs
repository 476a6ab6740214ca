//! `#[derive(Uniform)]`. Use it through the `uniform-arena` crate.
