//! Frames, uploads and the passes that rely on them. It works on plain integers.
//!
//! The [`Timeline`] has the rules, behind a lock that receipts take inside a submit. The
//! [`Tracker`] stands before it, so that a bind or a write takes that lock only to tell it news.

mod binder;
mod carried;
mod readers;
mod timeline;
mod tracker;

pub(crate) use binder::{Binder, Reading};
pub(crate) use carried::UPLOADS_TOLD_APART;
pub(crate) use readers::Readers;
pub(crate) use timeline::{Fate, Ticket, Timeline};
pub(crate) use tracker::{SharedTimeline, Tracker};
