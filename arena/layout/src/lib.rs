//! The std140 and WGSL layout rules behind `uniform-arena`, with no dependency on wgpu.
//!
//! [`Rules`] is the only implementation of those rules. The derive evaluates it at compile time;
//! [`Layout`] applies it at run time, for shader generation, reflection and the inspector.
//!
//! Hidden items serve the project's other packages, which pin this one's exact version. They may
//! change in any release.

#[cfg(all(feature = "wgsl", not(any(feature = "naga-30", feature = "naga-31"))))]
compile_error!(
    "reading shaders needs a version of naga: turn on the feature `naga-31` or `naga-30` of the \
     uniform-arena package that you depend on"
);

mod layout;
#[doc(hidden)]
pub mod limits;
#[doc(hidden)]
pub mod map;
#[cfg(all(feature = "wgsl", any(feature = "naga-30", feature = "naga-31")))]
#[doc(hidden)]
pub mod read;
#[doc(hidden)]
pub mod restate;
mod rules;
mod walk;

pub use layout::{Field, Kind, Layout, Member};
#[doc(inline)]
pub use map::MemoryMap;
#[doc(hidden)]
pub use rules::StructCursor;
pub use rules::{Extent, Rules, Scalar};
#[doc(hidden)]
pub use walk::Elements;
pub use walk::Leaf;
