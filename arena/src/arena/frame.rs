//! Beginning a frame, and flushing it.
//!
//! A flush lists the changes, checks the order of calls, stages the upload, records it, and only
//! then commits. Nothing before the recording alters a value or forgets a change.

use wgpu::CommandEncoder;

use super::state::Arena;
use crate::error::Result;
use crate::frame::{Fate, Ticket};
use crate::upload::{Carrier, FlushReport};

impl Arena {
    /// Frees what was pushed, removed or [dropped](crate::Owned) since the last call, lists
    /// included, and also the copies of dropped pools and memory that has lain idle.
    ///
    /// Call it once a frame, after the last frame's command buffers were submitted or dropped.
    /// The GPU need not have finished them.
    /// An upload that is still in an encoder then is sent again by the next flush.
    ///
    /// If an earlier upload has long gone unanswered, this makes an empty submit, to learn whether
    /// wgpu rejected it. wgpu's callbacks may then run, as in any submit.
    pub fn begin_frame(&mut self) {
        self.tracker.begin_frame();
        self.scenes.begin_frame();
        self.lists.begin_frame();
        self.catch_up();
        if self.uploader.is_news_overdue() {
            self.gpu.deliver_callbacks();
            self.catch_up();
        }
        // Pools may have given their changes to an upload that was never flushed.
        self.lists.take_back(&self.uploader.staging.next.pools);
        self.remove_dropped();
        self.store.begin_frame();
        self.uploader.begin_frame();
        self.buffers.begin_frame(&self.tracker.timeline());
    }

    /// Records the upload of every change into `encoder`, for the passes begun after it.
    ///
    /// It never submits, and may be called many times a frame: a value can then differ between the
    /// passes of one submit. Submit encoders in the order in which they were flushed, and ahead of
    /// the passes that they serve: any other order is a validation error of that submit. If one is
    /// dropped instead, or wgpu rejects its submit, a later flush sends again what it carried.
    ///
    /// ```
    /// # use uniform_arena::Arena;
    /// # let (device, queue) = wgpu::Device::noop(&Default::default());
    /// # let mut arena = Arena::new(&device, &queue);
    /// arena.begin_frame();
    /// let model = arena.push(&glam::Mat4::IDENTITY)?;
    ///
    /// let mut encoder = device.create_command_encoder(&Default::default());
    /// arena.flush_into(&mut encoder)?;
    /// arena.bind(&mut encoder.begin_compute_pass(&Default::default()), 0, model)?;
    /// queue.submit([encoder.finish()]);
    /// # Ok::<(), uniform_arena::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::FlushIntoAfterBind`](crate::Error::FlushIntoAfterBind) if an open pass has bound something before it was flushed.
    /// [`Error::Device`](crate::Error::Device) if the device has no memory for the upload.
    pub fn flush_into(&mut self, encoder: &mut CommandEncoder) -> Result<FlushReport> {
        self.catch_up();
        self.take_back_rejected_values();
        let report = match self.find_changes()? {
            Some(_) => {
                self.tracker.timeline().check_flush_into()?;
                Some(self.prepare(Carrier::Encoder)?)
            }
            None => None,
        };
        // Even an empty flush marks the state that the passes of `encoder` are to show.
        let number = self.tracker.flush_into(report.is_none(), &self.uploader.changes, &self.store);
        if report.is_some() {
            self.commit();
            self.uploader.record(&self.gpu, encoder, number);
        }
        self.receipts.attach(encoder, Ticket::Upload(number));
        self.buffers.note_flush_into();
        Ok(report.unwrap_or_default())
    }

    /// Uploads every change, ahead of all that you have recorded but not submitted. It makes a submit
    /// of its own, or a few queue writes where the upload is small and you keep submitting passes.
    ///
    /// This is the order for a renderer that writes while it records, or has no encoder at hand.
    /// Every draw of the next submit sees the same, latest, value of a handle.
    ///
    /// ```
    /// # use uniform_arena::{Arena, Route};
    /// # let (device, queue) = wgpu::Device::noop(&Default::default());
    /// let mut arena = Arena::new(&device, &queue);
    /// arena.insert(&glam::Mat4::IDENTITY)?;
    /// assert_eq!(arena.flush()?.changed_bytes, 64);
    /// assert_eq!(arena.flush()?.route, Route::Clean);
    /// # Ok::<(), uniform_arena::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::FlushAfterFlushInto`](crate::Error::FlushAfterFlushInto) if there are changes, and an upload that
    /// [`flush_into`](Self::flush_into) recorded in this frame is neither submitted nor dropped.
    /// [`Error::Rewritten`](crate::Error::Rewritten) if it would change what an open pass must show.
    /// [`Error::Device`](crate::Error::Device) if the device has no memory for the upload, or refuses it.
    pub fn flush(&mut self) -> Result<FlushReport> {
        self.catch_up();
        if !self.tracker.timeline().has_open_upload() {
            self.take_back_rejected_values();
        }
        let Some(pending_bytes) = self.find_changes()? else { return Ok(FlushReport::default()) };
        self.tracker.timeline().check_flush(pending_bytes)?;
        // wgpu keeps queue writes until some submit comes.
        let is_submitting = self.tracker.timeline().take_sign_of_submits();
        let carrier = if is_submitting { Carrier::QueueIfSmall } else { Carrier::OwnSubmit };
        let report = self.prepare(carrier)?;
        let number = self.tracker.flush();
        self.commit();
        let receipt = self.receipts.issue(Ticket::Upload(number));
        let (gpu, uploader) = (&self.gpu, &mut self.uploader);
        if uploader.staging.queued().commands == 0 {
            receipt.redeem();
            return Ok(report);
        }
        match gpu.submit(report.uploaded_bytes, |encoder| uploader.record(gpu, encoder, number)) {
            Ok(()) => receipt.redeem(),
            Err(error) => {
                drop(receipt);
                self.catch_up();
                return Err(error);
            }
        }
        Ok(report)
    }

    /// Makes the next flush send everything, as after something else has written to the
    /// [`buffer`](Self::buffer). The arena notices a lost upload by itself, but a rejected submit
    /// only once the GPU has caught up with it: this mends that at once.
    ///
    /// The arena keeps no copy of a list or a pool, so push those again afterwards. Each pool is
    /// then sent whole.
    pub fn resend_all(&mut self) {
        self.store.mark_all();
        self.lists.resend_all();
    }

    /// Acts on what has become of earlier uploads.
    pub(super) fn catch_up(&mut self) {
        let Self { tracker, fates, uploader, store, lists, .. } = self;
        let timeline = &mut *tracker.timeline();
        timeline.take_fates(fates);
        for (number, fate) in fates.drain(..) {
            match fate {
                Fate::Submitted => uploader.note_submitted(number),
                Fate::Dropped | Fate::WrittenOff => {
                    let lost = uploader.take_lost(number);
                    store.mark_lost(&lost.values);
                    if fate == Fate::Dropped && lists.can_repeat(&lost) {
                        uploader.repeat(lost);
                    } else {
                        lists.lose(&lost, timeline);
                    }
                }
                Fate::Late => {
                    store.mark_all();
                    lists.resend_all();
                }
            }
        }
        uploader.reclaim();
        // This news comes whenever the GPU likes, so it must not make a mistake of an open pass.
        while let Some(lost) = timeline.is_quiet().then(|| uploader.pop_rejected()).flatten() {
            store.mark_lost(&lost.values);
            lists.lose(&lost, timeline);
        }
        // A pool's next push can mend its copy without touching what such a pass shows.
        for lost in uploader.rejected() {
            lists.take_back(&std::mem::take(&mut lost.pools));
        }
    }

    /// A flush that is about to send them need not wait for a quiet moment.
    fn take_back_rejected_values(&mut self) {
        for lost in self.uploader.rejected() {
            self.store.mark_lost(&std::mem::take(&mut lost.values));
        }
    }

    /// Returns how many bytes are waiting, if a flush has anything to do.
    fn find_changes(&mut self) -> Result<Option<u64>> {
        self.scenes.culler.stage(&self.gpu, &mut self.uploader.staging)?;
        self.store.changes(&mut self.uploader.changes);
        let (bytes, queued) = (self.uploader.changes.bytes, self.uploader.staging.queued());
        Ok((bytes > 0 || queued.commands > 0).then_some(bytes + queued.uploaded_bytes))
    }

    /// The last step that can fail: what it stages must be recorded at once.
    fn prepare(&mut self, carrier: Carrier) -> Result<FlushReport> {
        self.buffers.settle();
        self.uploader.prepare(&self.gpu, self.store.shadow(), &self.buffers.targets(), carrier)
    }

    fn commit(&mut self) {
        // Without a change nothing was staged, and stale padding is still stale.
        if self.uploader.changes.bytes > 0 {
            self.store.commit();
        }
    }
}
