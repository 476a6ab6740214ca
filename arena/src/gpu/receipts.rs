//! Seeing submits.
//!
//! wgpu can be asked to map a buffer when an encoder is submitted. For a buffer that is mapped
//! already, it calls back at once with an error and raises none. So one buffer that stays mapped
//! gives every encoder and pass a *receipt*: a call inside `Queue::submit`, in the order in which
//! the work will run, or else a drop.

use std::sync::Arc;

use wgpu::{Buffer, BufferUsages, CommandEncoder, Device, MapMode};

use super::device::Gpu;
use super::pass::sealed::Pass;
use crate::error::{Mistake, Result};
use crate::frame::{Binder, SharedTimeline, Ticket, Tracker};

/// Whom a receipt tells. It outlives the arena, if an encoder does.
#[derive(Debug)]
struct Audience {
    timeline: Arc<SharedTimeline>,
    device: Device,
    label: String,
}

#[derive(Debug)]
pub(crate) struct Receipts {
    audience: Arc<Audience>,
    always_mapped: Buffer,
}

impl Receipts {
    pub fn new(gpu: &Gpu, tracker: &Tracker) -> Result<Self> {
        let usage = BufferUsages::MAP_WRITE | BufferUsages::COPY_SRC;
        let always_mapped = gpu.create_buffer("receipts", wgpu::MAP_ALIGNMENT, usage)?;
        let (timeline, device) = (Arc::clone(tracker.shared()), gpu.device.clone());
        let audience = Arc::new(Audience { timeline, device, label: gpu.label.clone() });
        Ok(Self { audience, always_mapped })
    }

    /// For an upload that the arena submits itself.
    pub fn issue(&self, ticket: Ticket) -> Receipt {
        Receipt { audience: Arc::clone(&self.audience), ticket: Some(ticket) }
    }

    pub fn attach(&self, encoder: &CommandEncoder, ticket: Ticket) {
        let receipt = self.issue(ticket);
        encoder.map_buffer_on_submit(&self.always_mapped, MapMode::Write, .., |_| receipt.redeem());
    }

    /// What notes the binds of `pass`, unless it is a bundle. Its first bind gives it a receipt.
    #[inline(always)]
    pub fn binder<'a>(&self, tracker: &'a Tracker, pass: &impl Pass) -> Option<Binder<'a>> {
        Some(tracker.binder(pass.id()?, |ticket| {
            let receipt = self.issue(ticket);
            pass.map_on_submit(&self.always_mapped, |_| receipt.redeem());
        }))
    }
}

pub(crate) struct Receipt {
    audience: Arc<Audience>,
    /// Until it is redeemed.
    ticket: Option<Ticket>,
}

impl Receipt {
    pub fn redeem(mut self) {
        let mistake = self.ticket.take().and_then(|it| self.audience.timeline.submitted(it));
        if let Some(mistake) = mistake {
            self.audience.raise(mistake);
        }
    }
}

impl Drop for Receipt {
    fn drop(&mut self) {
        if let Some(ticket) = self.ticket {
            self.audience.timeline.dropped(ticket);
        }
    }
}

impl Audience {
    /// Makes wgpu report `mistake` as a validation error of the submit, which is where its users
    /// look. A buffer with no usage is invalid everywhere, and the error quotes its label.
    #[cold]
    fn raise(&self, mistake: Mistake) {
        drop(self.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some(&format!(
                "{}: {mistake}. (This buffer only carries the message.)",
                self.label
            )),
            size: 0,
            usage: BufferUsages::empty(),
            mapped_at_creation: false,
        }));
    }
}
