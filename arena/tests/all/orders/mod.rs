//! Through the arena's calls, a picture is right or an error is reported, and a right order of
//! calls is never refused.

mod model;
mod rare;
mod rejected;
mod rig;
mod right;
mod stale;
mod wrong;

pub use rig::{Kind, Rig, Thing};
