//! What can be declared.

use uniform_arena_layout::Layout;

#[derive(Clone, Debug)]
pub(super) enum Item {
    Type(Layout),
    Constants(Vec<(String, u32)>),
    Uniform {
        binding: Binding,
        value: Layout,
    },
    #[cfg(feature = "__gpu")]
    Array(Array),
    /// The struct that the rest of the shader has for a Rust type.
    #[cfg(feature = "__gpu")]
    OwnStruct {
        rust: &'static str,
        name: String,
    },
    #[cfg(feature = "__gpu")]
    Resource {
        binding: Binding,
        ty: wgpu::BindingType,
    },
    /// A binding that the rest of the shader declares.
    #[cfg(feature = "__gpu")]
    Taken(Binding),
}

#[derive(Clone, Debug)]
pub(super) struct Binding {
    pub group: u32,
    pub index: u32,
    pub name: String,
}

/// Many values at one binding, and the functions that read one of them.
#[derive(Clone, Debug)]
pub(super) struct Array {
    /// It names the functions.
    pub binding: Binding,
    pub holds: Holds,
    pub element: Layout,
    pub rust: &'static str,
    pub is_opaque: bool,
    pub stride: u32,
    /// None for storage.
    pub window_len: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Holds {
    Batch,
    List,
    Pool,
}
