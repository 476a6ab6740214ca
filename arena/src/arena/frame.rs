//! Beginning a frame, and flushing it.
//!
//! A flush lists the changes, checks the order of calls, stages the upload, records it, and only
//! then commits. Nothing before the recording alters a value or forgets a change.

use wgpu::CommandEncoder;

use super::Arena;
use crate::binding::Unflushed;
use crate::upload::{IfDropped, Submitter, Upload};
use crate::{Error, FlushReport, Result};

impl Arena {
    /// Frees what was pushed, removed or [dropped](crate::Owned) since the last call, lists
    /// included, and also the copies of dropped pools and memory that has lain idle.
    ///
    /// Call it once a frame, after the last frame's command buffers were submitted or dropped.
    /// The GPU need not have finished them.
    ///
    /// It logs a warning, once, if that frame bound a changed value and never flushed it.
    pub fn begin_frame(&mut self) {
        self.recover_lost_uploads();
        self.remove_dropped();
        self.store.begin_frame();
        if self.uploader.staging.queued().commands > 0 {
            // Pools gave up their changes to an upload that was never flushed.
            self.lists.pools.resend_all();
        }
        self.lists.begin_frame(|buffer| self.uploader.scatter.forget(buffer));
        self.uploader.staging.begin_frame();
        self.uploader.scatter.begin_frame();
        self.targets.begin_frame().for_each(|buffer| self.uploader.scatter.forget(&buffer));
        self.groups.begin_frame();
        self.order.begin_frame();
        self.began_frame = true;
    }

    /// Records the upload of every change into `encoder`, for the passes begun after it.
    ///
    /// It never submits, and may be called many times a frame: a value can then differ between the
    /// passes of one submit. Submit encoders in the order in which they were flushed. If one is
    /// dropped instead, the next flush sends everything again.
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
    /// [`Error::FlushIntoAfterBind`] if a value was bound, or a list drawn, before it was flushed.
    /// [`Error::Device`] if the device has no memory for the upload.
    pub fn flush_into(&mut self, encoder: &mut CommandEncoder) -> Result<FlushReport> {
        let mut report = FlushReport::default();
        if self.find_changes() > 0 {
            if let Some(unflushed) = self.order.bound_unflushed() {
                let (offset, list) =
                    (unflushed.offset().unwrap_or(0), unflushed == Unflushed::List);
                let after_flush_into = self.uploader.staging.is_with_caller();
                return Err(Error::FlushIntoAfterBind { offset, list, after_flush_into });
            }
            report = self.stage()?;
            self.uploader.staging.record(&self.gpu, encoder, Submitter::Caller);
            self.commit();
        }
        // Even with nothing to send, the passes of `encoder` now rely on this buffer's contents.
        self.targets.expose();
        self.groups.note_flush_into();
        Ok(report)
    }

    /// Submits the upload of every change, ahead of all that you have recorded but not submitted.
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
    /// [`Error::FlushAfterFlushInto`] if there are changes, and the GPU has yet to finish an upload
    /// that [`flush_into`](Self::flush_into) recorded in this frame.
    /// [`Error::Device`] if the device has no memory for the upload, or refuses it.
    pub fn flush(&mut self) -> Result<FlushReport> {
        let pending_bytes = self.find_changes();
        if pending_bytes == 0 {
            return Ok(FlushReport::default());
        }
        if self.uploader.staging.is_with_caller() {
            let already_bound = self.order.bound_unflushed().is_some();
            return Err(Error::FlushAfterFlushInto { pending_bytes, already_bound });
        }
        let report = self.stage()?;
        let (gpu, staging) = (&self.gpu, &mut self.uploader.staging);
        gpu.submit(report.uploaded_bytes, |encoder| {
            staging.record(gpu, encoder, Submitter::Arena)
        })?;
        self.order.warn_of_rewrite();
        self.commit();
        Ok(report)
    }

    /// Makes the next flush send everything. Call it after a submit that wgpu rejected: unlike a
    /// dropped encoder, that cannot be seen from here.
    ///
    /// The arena keeps no copy of a list or a pool, so push those again afterwards. Each pool is
    /// then sent whole.
    pub fn resend_all(&mut self) {
        self.store.mark_all();
        self.lists.pools.resend_all();
    }

    pub(super) fn recover_lost_uploads(&mut self) {
        if self.uploader.staging.collect() {
            self.resend_all();
        }
    }

    /// Returns how many bytes are waiting for a flush.
    fn find_changes(&mut self) -> u64 {
        self.recover_lost_uploads();
        self.store.changes(&mut self.changes);
        self.changes.bytes + self.uploader.staging.queued().uploaded_bytes
    }

    /// The last step that can fail: what it stages must be recorded at once.
    fn stage(&mut self) -> Result<FlushReport> {
        let upload = Upload {
            changes: &self.changes,
            source: self.store.shadow(),
            targets: self.targets.all(),
            if_dropped: IfDropped::Discard,
        };
        self.uploader.stage(&self.gpu, upload, self.terms)?;
        Ok(self.uploader.staging.queued())
    }

    fn commit(&mut self) {
        // Without a change nothing was staged, and stale padding is still stale.
        if self.changes.bytes > 0 {
            self.store.commit();
        }
        self.lists.note_flush();
        self.order.flushed();
    }
}
