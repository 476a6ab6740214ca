//! Beginning a frame, and flushing it.

use wgpu::CommandEncoder;

use super::Arena;
use crate::plan::Changes;
use crate::{Error, FlushReport, Result, Route};

impl Arena {
    /// Frees what was pushed or removed since the last call, and staging memory that has lain idle.
    ///
    /// Call it once a frame, after the last frame's command buffers were submitted or dropped.
    /// The GPU need not have finished them.
    ///
    /// It logs a warning, once, if that frame bound a changed value and never flushed it.
    pub fn begin_frame(&mut self) {
        self.apply_writers();
        self.recover_lost_uploads();
        self.slots.end_frame(&mut self.shadow);
        self.shadow.drop_mirrored();
        self.uploader.begin_frame();
        self.mailbox.begin_frame();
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
    /// [`Error::FlushIntoAfterBind`] if a value was bound while it had unflushed changes.
    pub fn flush_into(&mut self, encoder: &mut CommandEncoder) -> Result<FlushReport> {
        let Some(changes) = self.pending_changes() else { return Ok(FlushReport::default()) };
        if let Some(offset) = self.order.bound_unflushed() {
            return Err(Error::FlushIntoAfterBind { offset });
        }
        self.upload(encoder, true, changes)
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
    /// [`Error::FlushAfterFlushInto`] if there are changes, and this frame
    /// [`flush_into`](Self::flush_into) has recorded into an encoder that was not dropped.
    pub fn flush(&mut self) -> Result<FlushReport> {
        let Some(changes) = self.pending_changes() else { return Ok(FlushReport::default()) };
        if self.uploader.lent_this_frame() {
            return Err(Error::FlushAfterFlushInto { pending_bytes: changes.bytes });
        }
        self.order.warn_of_rewrite();
        let gpu = &self.uploader.gpu;
        let descriptor = wgpu::CommandEncoderDescriptor { label: Some(&gpu.label) };
        let mut encoder = gpu.device.create_command_encoder(&descriptor);
        let report = self.upload(&mut encoder, false, changes)?;
        self.uploader.gpu.queue.submit([encoder.finish()]);
        Ok(report)
    }

    /// Makes the next flush send everything. Call it after a submit that wgpu rejected: unlike a
    /// dropped encoder, that cannot be seen from here.
    pub fn resend_all(&mut self) {
        self.shadow.mark_all();
    }

    pub(super) fn recover_lost_uploads(&mut self) {
        if self.uploader.collect() {
            self.resend_all();
        }
    }

    fn pending_changes(&mut self) -> Option<Changes> {
        self.apply_writers();
        self.recover_lost_uploads();
        self.shadow.sort_changes();
        let changes = Changes::of(&self.shadow);
        if changes.bytes == 0 {
            self.shadow.mark_clean(false);
            return None;
        }
        Some(changes)
    }

    fn upload(
        &mut self,
        encoder: &mut CommandEncoder,
        lent: bool,
        mut changes: Changes,
    ) -> Result<FlushReport> {
        let can_scatter = self.uploader.can_scatter(changes);
        let rewritten = self.planner.rewritten(&self.shadow, changes, can_scatter);
        let mirrored = rewritten
            .and_then(|span| self.uploader.record_mirror(encoder, lent, &mut self.shadow, span));
        if mirrored.is_some() {
            changes = Changes::of(&self.shadow);
        }
        let mut plan = self.planner.plan(&self.shadow, changes, can_scatter);
        if plan.route() == Route::Scatter && !self.uploader.compile_scatter() {
            plan = self.planner.plan(&self.shadow, changes, false);
        }
        let report = self.uploader.record(encoder, lent, &self.shadow, changes, &plan)?;
        self.shadow.mark_clean(true);
        self.order.flushed();
        Ok(mirrored.map_or(report, |mirrored| mirrored.and(report)))
    }
}
