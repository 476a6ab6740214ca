//! Every Rust block in the README and the manual is compiled and run by `cargo test`.
#![cfg(doctest)]

macro_rules! pages {
    ($($name:ident: $path:literal),+ $(,)?) => {$(
        #[doc = include_str!($path)]
        mod $name {}
    )+};
}

pages! {
    readme: "../README.md",
    guide: "guide.md",
    special: "special.md",
    layout: "layout.md",
    migrating: "migrating.md",
    performance: "performance.md",
}
