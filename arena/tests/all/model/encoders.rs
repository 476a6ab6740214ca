//! Flushing, submitting and dropping encoders, and which flush each of their passes must see.

use std::cell::Cell;
use std::rc::Rc;

use uniform_arena::{Error, FlushReport, Route};
use wgpu::CommandEncoder;

use super::book::Stored;
use super::coverage::{Mechanism, Mechanisms};
use super::draws::Draw;
use super::run::Run;
use super::script::Order;

/// The model as it was at one flush.
pub struct Flushed {
    /// By the index of the record, which holds for the frame.
    pub stored: Vec<Option<Stored>>,
    pub epoch: u64,
    /// How many lists the frame had.
    pub lists: usize,
    /// What met in it. The first draw to be judged takes this for the coverage.
    pub mechanisms: Cell<Mechanisms>,
}

pub struct Encoder {
    pub wgpu: CommandEncoder,
    /// The `flush_into` that serves the next pass in it: its own last one, or an earlier encoder's.
    pub served_by: Option<Rc<Flushed>>,
    pub draws: Vec<Draw>,
    /// The records that it has bound for a later `flush`, with their bytes then. They may still be
    /// written, but not bound again after that.
    pub bound_ahead_of_flush: Vec<(usize, Rc<Vec<u8>>)>,
    pub is_flushed_into: bool,
    pub holds_upload: bool,
    /// The arena's epoch at its first flush or draw.
    pub first_epoch: Option<u64>,
}

impl Run<'_> {
    pub fn begin_encoder(&mut self) {
        self.encoders.push(Encoder {
            wgpu: self.probes[0].gpu.encoder(),
            served_by: self.last_flush.clone().filter(|_| self.order == Order::FlushInto),
            draws: Vec::new(),
            bound_ahead_of_flush: Vec::new(),
            is_flushed_into: false,
            holds_upload: false,
            first_epoch: None,
        });
    }

    /// Whether this frame's last flush sent the record as it is now.
    pub fn is_flushed(&self, index: usize) -> bool {
        let stored = self.last_flush.as_ref().and_then(|flush| flush.stored.get(index)?.as_ref());
        stored.is_some_and(|stored| Rc::ptr_eq(&stored.bytes, &self.book.records[index].bytes))
    }

    pub fn flush(&mut self) {
        let epoch = self.arena.epoch();
        if self.encoders.iter().any(|encoder| encoder.first_epoch.is_some_and(|e| e != epoch)) {
            self.pending.insert(Mechanism::ReplacedBufferInUse);
        }
        if self.encoders.iter().any(|encoder| encoder.holds_upload) {
            self.pending.insert(Mechanism::EarlierUploadPending);
        }
        let newest = self.encoders.len() - 1;
        match self.order {
            Order::FlushInto => {
                let report = self.arena.flush_into(&mut self.encoders[newest].wgpu).unwrap();
                let flushed = self.note_flush(report, Mechanism::FlushInto);
                let encoder = &mut self.encoders[newest];
                encoder.served_by = Some(flushed);
                encoder.is_flushed_into = true;
                encoder.holds_upload |= report.route != Route::Clean;
                encoder.first_epoch.get_or_insert(epoch);
            }
            Order::Flush => {
                let report = self.arena.flush().unwrap();
                let flushed = self.note_flush(report, Mechanism::Flush);
                for draw in self.encoders.iter_mut().flat_map(|encoder| &mut encoder.draws) {
                    draw.sees = Some(Rc::clone(&flushed));
                }
            }
        }
    }

    pub fn flush_too_early(&mut self) {
        if self.encoders.iter().any(|encoder| encoder.holds_upload) {
            match self.arena.flush() {
                Err(Error::FlushAfterFlushInto { .. }) => {}
                result => assert_eq!(result.unwrap().route, Route::Clean),
            }
        }
    }

    pub fn switch_order(&mut self) {
        match self.order {
            Order::Flush => {
                self.flush();
                self.order = Order::FlushInto;
                self.last_flush = None;
            }
            Order::FlushInto => {
                self.submit(self.encoders.len());
                self.order = Order::Flush;
                self.encoders[0].served_by = None;
            }
        }
    }

    /// Submits the oldest `count` encoders.
    pub fn submit(&mut self, count: usize) {
        let has_draws = self.encoders[..count].iter().any(|encoder| !encoder.draws.is_empty());
        if self.order == Order::Flush && has_draws {
            self.flush();
        }
        let finish = |encoder: Encoder| {
            self.submitted.extend(encoder.draws);
            encoder.wgpu.finish()
        };
        let buffers: Vec<_> = self.encoders.drain(..count).map(finish).collect();
        self.probes[0].gpu.queue.submit(buffers);
        if self.encoders.is_empty() {
            self.begin_encoder();
        }
    }

    /// The passes that relied on its upload are dropped with it.
    pub fn drop_encoder(&mut self, index: usize) {
        let Encoder { is_flushed_into, holds_upload, .. } = self.encoders.remove(index);
        if is_flushed_into {
            self.pending.extend(holds_upload.then_some(Mechanism::DroppedEncoder));
            self.last_flush = None;
            let mut later = self.encoders.split_off(index);
            later.retain(|encoder| encoder.draws.is_empty());
            later.iter_mut().for_each(|encoder| encoder.served_by = None);
            self.encoders.extend(later);
        }
        if self.encoders.is_empty() {
            self.begin_encoder();
        }
    }

    pub fn reject_submit(&mut self, index: usize) {
        self.submit(index);
        let gpu = &self.probes[0].gpu;
        let rejected = std::mem::take(&mut self.encoders).swap_remove(0);
        let scope = gpu.device.push_error_scope(wgpu::ErrorFilter::Validation);
        gpu.submit_to_be_rejected(rejected.wgpu);
        assert!(pollster::block_on(scope.pop()).is_some());
        self.resend_all();
        self.begin_encoder();
    }

    pub fn resend_all(&mut self) {
        self.arena.resend_all();
        (self.last_flush, self.lists.lost) = (None, self.lists.current.len());
        self.pending.insert(Mechanism::ResendAll);
    }

    fn note_flush(&mut self, report: FlushReport, call: Mechanism) -> Rc<Flushed> {
        assert_eq!(report.route == Route::Clean, report.commands == 0, "{report:?}");
        assert_eq!(report.route == Route::Clean, report.uploaded_bytes == 0, "{report:?}");
        assert!(report.changed_bytes <= report.uploaded_bytes, "{report:?}");
        self.book.check(&self.arena);

        let mut mechanisms = std::mem::take(&mut self.pending);
        if mechanisms.contains(&Mechanism::Insert) || mechanisms.contains(&Mechanism::Set) {
            mechanisms.extend(self.forced(Mechanism::HandlesByCopies, Mechanism::HandlesByScatter));
        }
        match report.route {
            Route::OneCopy => mechanisms.extend([call, Mechanism::OneCopy]),
            Route::MergedCopies => mechanisms.extend([call, Mechanism::MergedCopies]),
            Route::Scatter => mechanisms.extend([call, Mechanism::Scatter]),
            _ => mechanisms.clear(),
        }
        let binding = self.probes[0].gpu.device.limits().max_storage_buffer_binding_size;
        if report.route == Route::Scatter && self.book.end() as u64 > binding {
            self.coverage.scatters_past_one_binding += 1;
        }
        let (stored, epoch) = (self.book.snapshot(), self.arena.epoch());
        let lists = self.lists.current.len();
        let flushed = Rc::new(Flushed { stored, epoch, lists, mechanisms: mechanisms.into() });
        Rc::clone(self.last_flush.insert(flushed))
    }
}
