//! The order in which flushes and passes are made and submitted, and what is wrong with it.

use std::collections::VecDeque;
use std::ops::Range;

use smallvec::SmallVec;

use super::readers::{ERAS, LANES, Passes, Readers};
use crate::error::{Error, Mistake, Result, Subject};

/// What a receipt stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ticket {
    Upload(u64),
    Pass(u64),
}

/// What has become of an upload that carried something.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fate {
    Submitted,
    /// Its encoder is gone.
    Dropped,
    /// It cannot be counted on, though its encoder may yet be submitted.
    WrittenOff,
    /// It was written off, and has now run over the bytes of later ones.
    Late,
}

/// A flush that has not been submitted.
#[derive(Debug)]
struct Upload {
    number: u64,
    /// It also stands for the dropped uploads from this one on, of which it was the heir.
    first: u64,
    frame: u64,
    /// It still marks the place from which its encoder's passes are served.
    is_empty: bool,
    is_open: bool,
    is_written_off: bool,
    /// The upload that takes its place, for the passes of its frame.
    heir: Option<u64>,
    /// The next upload's number when this one was reported as overtaken.
    reported_before: Option<u64>,
}

/// An upload that carries something which a pass has bound.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Need {
    upload: u64,
    /// A pass that runs right behind one of these flushes means their older value, and must not
    /// meet this upload. Any other must, unless it was recorded before the change.
    older_flushes: Range<u64>,
    is_required: bool,
    subject: Subject,
}

/// A pass in which the arena has bound something, and which is neither submitted nor dropped.
#[derive(Debug)]
struct Pass {
    ticket: u64,
    /// wgpu's number for it.
    id: u64,
    frame: u64,
    mark: Passes,
    needs: SmallVec<[Need; 4]>,
    /// What it bound that no flush had taken yet.
    unflushed: Option<Subject>,
    /// The first upload that replaces something which it must still show.
    outdated_by: Option<(u64, Subject)>,
    /// Known already, and no mistake unless the pass is submitted.
    mistake: Option<Mistake>,
}

impl Pass {
    fn add(&mut self, need: Need) {
        let is_same = |known: &Need| Need { subject: need.subject, ..known.clone() } == need;
        if !self.needs.iter().any(is_same) {
            self.needs.push(need);
        }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Timeline {
    frame: u64,
    next_upload: u64,
    /// By number. An earlier upload that is not here has been submitted.
    uploads: VecDeque<Upload>,
    /// The flush that was submitted last.
    serving: Option<u64>,
    /// The number and frame of the newest upload that has run and carried something.
    newest_run: Option<(u64, u64)>,
    fates: Vec<(u64, Fate)>,
    /// By ticket.
    passes: VecDeque<Pass>,
    next_pass: u64,
    /// Whether one has been submitted since that was last asked.
    saw_pass_submitted: bool,
    highest_id: u64,
    /// How many of them have bound something unflushed, or must run before the next upload.
    waiting: usize,
    era: u32,
    lanes_taken: u32,
    /// No pass of an earlier era is open in this frame.
    first_live_era: u32,
}

/// Frames and flushes.
impl Timeline {
    /// How often [`begin_frame`](Self::begin_frame) has been called.
    pub fn frame(&self) -> u64 {
        self.frame
    }

    pub fn next_upload(&self) -> u64 {
        self.next_upload
    }

    /// One that goes on counting, on another device.
    pub fn successor(&self) -> Self {
        Self { frame: self.frame, next_upload: self.next_upload, ..Self::default() }
    }

    pub fn has_run(&self, upload: u64) -> bool {
        match self.upload(upload) {
            Some(pending) => pending.heir.is_some_and(|heir| self.has_run(heir)),
            None => upload < self.next_upload,
        }
    }

    /// Whether what `upload` carried was in `other`, as its heir or itself.
    pub fn is_carried_by(&self, upload: u64, other: u64) -> bool {
        let heir = |number: &u64| self.upload(*number)?.heir;
        std::iter::successors(Some(upload), heir).any(|number| number == other)
    }

    /// The oldest flush of this frame that has not been submitted, or else the next.
    pub fn first_pending(&self) -> u64 {
        self.this_frames().next().map_or(self.next_upload, |upload| upload.first)
    }

    /// This frame's flushes that wait in an encoder, oldest first.
    pub fn open_flushes(&self) -> impl Iterator<Item = u64> {
        self.this_frames().filter(|upload| upload.is_open).map(|upload| upload.number)
    }

    /// Whether no flush or pass of `frame`, or of an earlier one, can still be submitted.
    pub fn is_over(&self, frame: u64) -> bool {
        self.passes.front().is_none_or(|pass| pass.frame > frame)
            && self.uploads.iter().take_while(|it| it.frame <= frame).all(|it| !it.is_open)
    }

    /// Whether nothing of this frame waits for a submit.
    pub fn is_quiet(&self) -> bool {
        !self.has_open_pass() && self.open_flushes().next().is_none()
    }

    /// Refuses an upload into an encoder, which would come too late for a pass.
    pub fn check_flush_into(&self) -> Result<()> {
        let Some(subject) = self.bound_unflushed() else { return Ok(()) };
        let (offset, list) = (subject.offset().unwrap_or(0), subject.offset().is_none());
        Err(Error::FlushIntoAfterBind { offset, list, after_flush_into: self.has_open_upload() })
    }

    /// Refuses an upload of `pending_bytes` ahead of all that is open, if that is too early for any.
    pub fn check_flush(&self, pending_bytes: u64) -> Result<()> {
        if self.has_open_upload() {
            let already_bound = self.bound_unflushed().is_some();
            return Err(Error::FlushAfterFlushInto { pending_bytes, already_bound });
        }
        let outdated = self.waiting_passes().find_map(|pass| pass.outdated_by);
        outdated.map_or(Ok(()), |(_, subject)| Err(subject.rewritten()))
    }

    /// Gives a flush its number.
    pub fn open_upload(&mut self, is_empty: bool) -> u64 {
        let (number, frame) = (self.next_upload, self.frame);
        if std::mem::take(&mut self.waiting) > 0 {
            self.passes.iter_mut().for_each(|pass| pass.unflushed = None);
        }
        // Once all heirs have run, the lost may pass for submitted.
        if self.this_frames().all(|it| !it.is_open && self.has_run(it.number)) {
            self.uploads.retain(|upload| upload.is_open);
        }
        self.fold_dropped();
        self.next_upload += 1;
        self.uploads.push_back(Upload {
            number,
            first: number,
            frame,
            is_empty,
            is_open: true,
            is_written_off: false,
            heir: None,
            reported_before: None,
        });
        number
    }

    /// Moves the news of uploads to `fates`. The next upload must carry what the lost ones did.
    pub fn take_fates(&mut self, fates: &mut Vec<(u64, Fate)>) {
        for (number, fate) in self.fates.drain(..) {
            let index = self.uploads.binary_search_by_key(&number, |upload| upload.number);
            if let (Fate::Dropped | Fate::WrittenOff, Ok(index)) = (fate, index) {
                let upload = &mut self.uploads[index];
                upload.heir = (upload.frame == self.frame).then_some(self.next_upload);
            }
            fates.push((number, fate));
        }
    }

    /// Writes off what is still open, so that the new frame relies on nothing of the old one.
    pub fn begin_frame(&mut self) {
        self.write_off_before(self.next_upload, None);
        for index in 0..self.passes.len() {
            // No later frame may make good what its own has not sent.
            let mut needs = std::mem::take(&mut self.passes[index].needs);
            let hopeless = needs.iter().find(|need| need.is_required && !self.may_run(need.upload));
            let mistake = hopeless.map(|need| self.blame(need));
            needs.iter_mut().for_each(|need| need.upload = self.carrier(need.upload));
            let pass = &mut self.passes[index];
            (pass.needs, pass.unflushed, pass.mistake) = (needs, None, pass.mistake.or(mistake));
        }
        self.uploads.retain(|upload| upload.is_open);
        self.uploads.iter_mut().for_each(|upload| upload.heir = None);
        self.frame += 1;
        self.waiting = 0;
    }

    fn upload(&self, number: u64) -> Option<&Upload> {
        let index = self.uploads.partition_point(|upload| upload.number < number);
        self.uploads.get(index).filter(|upload| upload.first <= number)
    }

    /// Makes one of the latest dropped uploads, so that a row of abandoned flushes costs nothing.
    fn fold_dropped(&mut self) {
        while let Some(last) = self.uploads.len().checked_sub(1).filter(|&last| last > 0) {
            let (earlier, later) = (&self.uploads[last - 1], &self.uploads[last]);
            let is_overtaken = self.newest_run.is_some_and(|(newest, _)| newest > earlier.first);
            let has_same_heir = self.carrier(earlier.number) == self.carrier(later.number);
            if earlier.is_open || later.is_open || is_overtaken || !has_same_heir {
                return;
            }
            self.uploads[last].first = earlier.first;
            self.uploads.remove(last - 1);
        }
    }

    fn this_frames(&self) -> impl Iterator<Item = &Upload> {
        self.uploads.range(self.uploads.partition_point(|upload| upload.frame < self.frame)..)
    }

    pub fn has_open_upload(&self) -> bool {
        self.this_frames().any(|it| it.is_open && !it.is_empty && !it.is_written_off)
    }

    /// The upload that now carries what `number` did.
    fn carrier(&self, number: u64) -> u64 {
        self.upload(number).and_then(|upload| upload.heir).map_or(number, |heir| self.carrier(heir))
    }

    fn may_run(&self, number: u64) -> bool {
        let carrier = self.carrier(number);
        self.upload(carrier).map_or(carrier < self.next_upload, |upload| upload.is_open)
    }

    /// Says whether this frame had any such upload.
    fn write_off_before(&mut self, number: u64, reported_before: Option<u64>) -> bool {
        let earlier = self.uploads.iter_mut().take_while(|upload| upload.number < number);
        let mut any = false;
        for upload in earlier.filter(|it| it.is_open && !it.is_empty && !it.is_written_off) {
            (upload.is_written_off, upload.reported_before, any) = (true, reported_before, true);
            self.fates.push((upload.number, Fate::WrittenOff));
        }
        any
    }
}

/// Passes.
impl Timeline {
    pub(super) fn has_open_pass(&self) -> bool {
        self.passes.back().is_some_and(|pass| pass.frame == self.frame)
    }

    /// The first era of which a pass may be open in this frame.
    pub(super) fn first_live_era(&self) -> u32 {
        if self.has_open_pass() { self.first_live_era } else { ERAS }
    }

    /// The mark of the pass that wgpu calls `id`, if it has bound something in this frame.
    pub(super) fn mark_of(&self, id: u64) -> Option<Passes> {
        self.position(id).map(|index| self.passes[index].mark)
    }

    /// Returns its ticket, its mark, and whether all earlier marks have become meaningless.
    pub(super) fn open_pass(&mut self, id: u64) -> (Ticket, Passes, bool) {
        let is_first = !self.has_open_pass();
        // Where it can, it starts over while no mark matters.
        let starts_over = self.era >= if is_first { ERAS / 2 } else { ERAS - 1 };
        if starts_over {
            self.era = 0;
            // No readers contain this mark, and the passes stay in the order of their eras.
            self.passes.iter_mut().for_each(|pass| pass.mark = Passes::one(0, 0));
        }
        if is_first || starts_over || self.lanes_taken == LANES {
            (self.era, self.lanes_taken) = (self.era + 1, 0);
        }
        if is_first || starts_over {
            self.first_live_era = self.era;
        }
        let (ticket, mark) = (self.next_pass, Passes::one(self.era, self.lanes_taken));
        self.next_pass += 1;
        self.lanes_taken += 1;
        self.highest_id = self.highest_id.max(id);
        self.passes.push_back(Pass {
            ticket,
            id,
            frame: self.frame,
            mark,
            needs: SmallVec::new(),
            unflushed: None,
            outdated_by: None,
            mistake: None,
        });
        (Ticket::Pass(ticket), mark, starts_over)
    }

    /// Notes that pass `id` reads what `upload` carries. Unless that `is_fresh`, the pass may also
    /// mean the older value, and belong to an encoder that was flushed before.
    pub(super) fn rely(&mut self, id: u64, upload: u64, is_fresh: bool, subject: Subject) {
        if let Some(index) = self.position(id).filter(|_| !self.has_run(upload)) {
            self.add_need(index, upload, is_fresh, subject);
        }
    }

    /// Notes that `passes` have bound something which, unknown to them, no flush had taken.
    pub(super) fn rely_on_next(&mut self, passes: &Readers, subject: Subject) {
        for index in self.among(passes) {
            self.add_need(index, self.next_upload, true, subject);
        }
    }

    fn add_need(&mut self, index: usize, upload: u64, is_fresh: bool, subject: Subject) {
        let oldest = self.open_flushes().next().filter(|_| !is_fresh);
        let older_flushes = oldest.map_or(upload, |oldest| oldest.min(upload))..upload;
        let is_unflushed = self.carrier(upload) == self.next_upload && older_flushes.is_empty();
        let pass = &mut self.passes[index];
        if is_unflushed && pass.unflushed.is_none() {
            pass.unflushed = Some(subject);
            self.waiting += 1;
        }
        pass.add(Need { upload, older_flushes, is_required: true, subject });
    }

    /// Notes that `upload`, which is in an encoder, changes what `passes` have bound.
    pub(super) fn supersede(&mut self, passes: &Readers, upload: u64, subject: Subject) {
        let older_flushes = self.first_pending()..upload;
        for index in self.among(passes) {
            let older_flushes = older_flushes.clone();
            self.passes[index].add(Need { upload, older_flushes, is_required: false, subject });
        }
    }

    /// Whether any of `passes` is open, and has bound something that no flush has taken.
    pub fn any_unflushed(&self, passes: &Readers) -> bool {
        self.among(passes).into_iter().any(|index| self.passes[index].unflushed.is_some())
    }

    pub fn any_open(&self, passes: &Readers) -> bool {
        !self.among(passes).is_empty()
    }

    pub(super) fn is_any_open(&self, passes: Passes) -> bool {
        self.of_one_era(passes).next().is_some()
    }

    /// Notes that the next upload replaces what `passes` show, so that they must run before it.
    pub fn outdate(&mut self, passes: &Readers, subject: Subject) {
        self.outdate_by(self.next_upload, passes, subject);
    }

    pub(super) fn outdate_by(&mut self, upload: u64, passes: &Readers, subject: Subject) {
        for index in self.among(passes) {
            let outdated_by = &mut self.passes[index].outdated_by;
            if outdated_by.is_none_or(|(known, _)| upload < known) {
                *outdated_by = Some((upload, subject));
            }
            self.waiting += usize::from(upload == self.next_upload);
        }
    }

    /// Notes that what `passes` show is lost for good.
    pub fn starve(&mut self, passes: &Readers, subject: Subject) {
        for index in self.among(passes) {
            self.passes[index].mistake.get_or_insert(Mistake::UploadLost(subject));
        }
    }

    fn position(&self, id: u64) -> Option<usize> {
        if id > self.highest_id {
            return None;
        }
        self.newest_first().find(|&index| self.passes[index].id == id)
    }

    fn among(&self, passes: &Readers) -> SmallVec<[usize; LANES as usize]> {
        let mut open = SmallVec::new();
        passes.for_each_era(|of_era| open.extend(self.of_one_era(of_era)));
        open
    }

    fn of_one_era(&self, passes: Passes) -> impl Iterator<Item = usize> {
        let end_of = |era| {
            self.passes.partition_point(|pass| (pass.frame, pass.mark.era()) < (self.frame, era))
        };
        let of_era = end_of(passes.era())..end_of(passes.era() + 1);
        of_era.filter(move |&index| passes.contains(self.passes[index].mark))
    }

    /// This frame's open passes.
    fn newest_first(&self) -> impl Iterator<Item = usize> {
        (0..self.passes.len()).rev().take_while(|&index| self.passes[index].frame == self.frame)
    }

    /// Those that have a say in how the next upload is sent.
    fn waiting_passes(&self) -> impl Iterator<Item = &Pass> {
        let passes = self.newest_first().take_while(|_| self.waiting > 0);
        passes.map(|index| &self.passes[index]).filter(|pass| {
            pass.unflushed.is_some() || pass.outdated_by.is_some_and(|by| by.0 == self.next_upload)
        })
    }

    fn bound_unflushed(&self) -> Option<Subject> {
        self.waiting_passes().find_map(|pass| pass.unflushed)
    }
}

/// Receipts.
impl Timeline {
    pub(super) fn submitted(&mut self, ticket: Ticket) -> Option<Mistake> {
        match ticket {
            Ticket::Upload(number) => self.run_upload(number),
            Ticket::Pass(ticket) => {
                self.saw_pass_submitted = true;
                self.take_pass(ticket).and_then(|pass| self.judge(&pass))
            }
        }
    }

    /// Whether the caller has submitted a pass since the last call, as a hidden window does not.
    pub fn take_sign_of_submits(&mut self) -> bool {
        std::mem::take(&mut self.saw_pass_submitted)
    }

    pub(super) fn dropped(&mut self, ticket: Ticket) {
        match ticket {
            Ticket::Upload(number) => self.drop_upload(number),
            Ticket::Pass(ticket) => _ = self.take_pass(ticket),
        }
    }

    fn take_pass(&mut self, ticket: u64) -> Option<Pass> {
        self.passes.remove(self.passes.binary_search_by_key(&ticket, |pass| pass.ticket).ok()?)
    }

    fn run_upload(&mut self, number: u64) -> Option<Mistake> {
        let index = self.uploads.binary_search_by_key(&number, |upload| upload.number).ok()?;
        let upload = self.uploads.remove(index)?;
        self.serving = Some(number);
        if upload.is_empty {
            return None;
        }
        if self.newest_run.is_some_and(|(newest, _)| newest > number) {
            self.fates.push((number, Fate::Late));
            let is_reported = upload.reported_before == Some(self.next_upload);
            return (!is_reported).then_some(Mistake::UploadTooLate);
        }
        self.newest_run = Some((number, upload.frame));
        if !upload.is_written_off {
            self.fates.push((number, Fate::Submitted));
        }
        self.write_off_before(number, Some(self.next_upload)).then_some(Mistake::UploadOvertakes)
    }

    fn drop_upload(&mut self, number: u64) {
        let Ok(index) = self.uploads.binary_search_by_key(&number, |it| it.number) else { return };
        let upload = &mut self.uploads[index];
        upload.is_open = false;
        // A later pass is in another submit than the last flush, and may well have meant this one.
        self.serving = None;
        if !upload.is_empty && !upload.is_written_off {
            self.fates.push((number, Fate::Dropped));
        }
        // An empty one is missed by nobody, and an old one only by the passes that are still open.
        if upload.is_empty || upload.frame < self.frame {
            self.uploads.remove(index);
            for pass in &mut self.passes {
                let missed =
                    pass.needs.iter().find(|need| need.is_required && need.upload == number);
                pass.mistake = pass.mistake.or(missed.map(|it| Mistake::UploadLost(it.subject)));
            }
        }
    }

    fn judge(&self, pass: &Pass) -> Option<Mistake> {
        let (newest, newest_frame) = self.newest_run.unzip();
        let judge_need = |need: &Need| {
            let means_older = self.serving.is_some_and(|flush| need.older_flushes.contains(&flush));
            match (means_older, self.has_run(need.upload)) {
                (true, true) => Some(Mistake::PassOutdated(need.subject)),
                (false, false) if need.is_required => Some(self.blame(need)),
                _ => None,
            }
        };
        let outdated = pass.outdated_by.filter(|&(upload, _)| newest >= Some(upload));
        (newest_frame > Some(pass.frame))
            .then_some(Mistake::PassOfEarlierFrame)
            .or(pass.mistake)
            .or(outdated.map(|(_, subject)| Mistake::PassOutdated(subject)))
            .or_else(|| pass.needs.iter().find_map(judge_need))
    }

    fn blame(&self, need: &Need) -> Mistake {
        match self.upload(self.carrier(need.upload)) {
            Some(upload) if upload.is_open => Mistake::PassAhead(need.subject),
            _ if need.upload < self.next_upload => Mistake::UploadLost(need.subject),
            _ => Mistake::NotFlushed(need.subject),
        }
    }
}
