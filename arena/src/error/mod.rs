//! Everything that can go wrong: one type, with a file for the words of each area.

mod checks;
mod culling;
mod device;
mod lists;
mod order;
#[cfg(feature = "reflect")]
mod shaders;
mod values;
mod variants;

pub(crate) use device::Cause;
pub use device::DeviceFault;
pub(crate) use order::{Mistake, Subject};
#[cfg(feature = "reflect")]
pub use shaders::{Difference, Found};
pub use variants::{Error, Result};
