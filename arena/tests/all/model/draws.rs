//! Recording draws, and judging what they read.

use std::collections::BTreeSet;
use std::ops::Range;
use std::rc::Rc;

use uniform_arena::{Access, Arena, Group, Shape};
use wgpu::Buffer;

use super::book::{Book, State, Stored};
use super::encoders::Flushed;
use super::entries::View;
use super::probe::{Pass, Probe, Source};
use super::run::Run;
use super::script::Order;

/// A pass draws up to this many entries of each sort that [`Run::draw`] looks for.
const SAMPLE: usize = 6;

pub struct Draw {
    /// The flush whose values it must find. In [`Order::Flush`], that is yet to come.
    pub sees: Option<Rc<Flushed>>,
    /// Mapped once it has run.
    result: Buffer,
    contents: Contents,
}

enum Contents {
    Picture(Vec<Read>),
    /// The bytes that must lie at each place. They were fixed when their lists were pushed.
    Lists(Vec<(usize, Vec<u8>)>),
    /// The arena's whole buffer, which shows the padding too, while it had this many records.
    Buffer {
        records: usize,
    },
}

struct Read {
    record: usize,
    source: Source,
    /// The first byte of the record that was read.
    from: usize,
    /// Where in the picture the bytes are.
    found_at: Range<usize>,
}

impl Run<'_> {
    /// Records a pass that reads a sample of the entries, through `bind` and through groups.
    pub fn draw(&mut self, encoder: usize) {
        let sees = self.encoders[encoder].served_by.clone();
        if self.order == Order::FlushInto && sees.is_none() {
            return;
        }
        // With no open flush to go by, a pass is taken to need the uploads that are still to come.
        let (up_to_it, later) = self.encoders.split_at(encoder + 1);
        if later.iter().any(|it| it.holds_upload) && !up_to_it.iter().any(|it| it.is_flushed_into) {
            return;
        }
        let seen = |index: usize| sees.as_ref()?.stored.get(index)?.as_ref();
        let (live, dead): (Vec<_>, Vec<_>) = (0..self.book.records.len())
            .partition(|&index| self.book.records[index].state == State::Live);
        let bound = self.encoders.iter().flat_map(|encoder| &encoder.bound_ahead_of_flush);
        let rewritten =
            bound.filter(|(index, old)| !Rc::ptr_eq(old, &self.book.records[*index].bytes));
        let rewritten: BTreeSet<_> = rewritten.map(|&(index, _)| index).collect();
        let may_bind = |&index: &usize| {
            !rewritten.contains(&index)
                && (self.order == Order::Flush
                    || seen(index).is_some_and(|it| it.longest == self.book.records[index].longest)
                        && self.is_flushed(index))
        };
        let drawable: Vec<_> = live.into_iter().filter(may_bind).collect();
        let has_changed = |&index: &usize| {
            seen(index).is_some_and(|old| old.bytes != self.book.records[index].bytes)
        };
        let changed_since: Vec<_> = drawable.iter().copied().filter(has_changed).collect();
        if sees.as_ref().is_some_and(|flush| flush.epoch != self.arena.epoch()) {
            let flushed_again = changed_since.iter().filter(|&&index| self.is_flushed(index));
            self.coverage.reads_behind_growth += flushed_again.take(1).count();
        }

        let mut random = fastrand::Rng::with_seed(self.seed().into());
        let newest = &drawable[drawable.len().saturating_sub(SAMPLE)..];
        let mut chosen = newest.to_vec();
        for sort in [&drawable, &changed_since, &dead] {
            chosen.extend((0..SAMPLE.min(sort.len())).map(|_| sort[random.usize(..sort.len())]));
        }

        let (probe, encoder) = (self.probes[0], &mut self.encoders[encoder]);
        let mut reads = Vec::new();
        let result = probe.record(&mut encoder.wgpu, |pass| {
            let (arena, book) = (&self.arena, &mut self.book);
            let mut reader = Reader { arena, book, probe, drawable: &drawable, random };
            chosen.into_iter().for_each(|record| reader.read(pass, record, &mut reads));
        });
        encoder.first_epoch.get_or_insert(self.arena.epoch());
        for read in reads.iter().filter(|_| self.order == Order::Flush) {
            let records = &self.book.records;
            let beside = records[read.record].group.as_ref().map(|&(_, number)| number);
            let beside =
                beside.and_then(|it| records.binary_search_by_key(&it, |it| it.number).ok());
            let bound = beside.into_iter().chain([read.record]);
            encoder
                .bound_ahead_of_flush
                .extend(bound.map(|it| (it, Rc::clone(&records[it].bytes))));
        }
        if !probe.runs_shaders() {
            reads.clear();
        }
        encoder.draws.push(Draw { sees, result, contents: Contents::Picture(reads) });
    }

    /// Records what a bind group of the caller's could read: all of `arena.buffer()`. Nothing is
    /// promised of a buffer that is newer than the encoder's flush.
    pub fn copy_buffer(&mut self, encoder: usize) {
        let (encoder, epoch) = (&mut self.encoders[encoder], self.arena.epoch());
        let sees = encoder.served_by.clone();
        if self.order == Order::Flush || sees.as_ref().is_some_and(|flush| flush.epoch == epoch) {
            let result = self.probes[0].gpu.copy_out(&mut encoder.wgpu, self.arena.buffer());
            let contents = Contents::Buffer { records: self.book.records.len() };
            encoder.draws.push(Draw { sees, result, contents });
            encoder.first_epoch.get_or_insert(epoch);
        }
    }

    pub fn wait_and_judge(&mut self) {
        self.probes[0].gpu.wait();
        for draw in self.submitted.drain(..) {
            if draw.judge() {
                self.coverage.add_flush(&draw.flush().mechanisms.take());
            }
        }
    }
}

impl Draw {
    pub fn of_lists(result: Buffer, expected: Vec<(usize, Vec<u8>)>) -> Self {
        Self { sees: None, result, contents: Contents::Lists(expected) }
    }

    /// Panics unless it read what it must, and says whether it read anything. It must have run.
    pub fn judge(&self) -> bool {
        let found = &self.result.get_mapped_range(..).unwrap()[..];
        match &self.contents {
            Contents::Picture(reads) => {
                reads.iter().for_each(|read| read.judge(self.flush(), found));
                !reads.is_empty()
            }
            Contents::Lists(expected) => {
                for (part, (at, bytes)) in expected.iter().enumerate() {
                    let place = format_args!("part {part} of a pass of lists");
                    assert_same_rows(&found[*at..][..bytes.len()], bytes, place);
                }
                expected.iter().any(|(_, bytes)| !bytes.is_empty())
            }
            Contents::Buffer { records } => {
                let stored = self.flush().stored.iter().take(*records).flatten();
                stored.for_each(|stored| judge_slot(stored, found));
                true
            }
        }
    }

    fn flush(&self) -> &Flushed {
        self.sees.as_ref().expect("a flush precedes every submit")
    }
}

impl Read {
    fn judge(&self, flush: &Flushed, picture: &[u8]) {
        let stored = flush.stored[self.record].as_ref().expect("it was live when it was bound");
        // A batch may have had another length at the flush.
        let expected = stored.bytes.get(self.from..).unwrap_or_default();
        let len = expected.len().min(self.found_at.len());
        let place = format_args!("{:?} at offset {}", self.source, stored.offset + self.from);
        assert_same_rows(&picture[self.found_at.start..][..len], &expected[..len], place);
    }
}

fn judge_slot(Stored { offset, bytes, padding, .. }: &Stored, buffer: &[u8]) {
    let (value, rest) = buffer[*offset..].split_at(bytes.len());
    assert_same_rows(value, bytes, format_args!("the buffer at offset {offset}"));
    let place = format_args!("the padding of the value at offset {offset}");
    assert_same_rows(&rest[..*padding], &[0; 256][..*padding], place);
}

#[track_caller]
fn assert_same_rows(found: &[u8], expected: &[u8], place: std::fmt::Arguments<'_>) {
    if found != expected {
        for (row, (found, expected)) in found.chunks(16).zip(expected.chunks(16)).enumerate() {
            assert!(found == expected, "{place}, row {row}: {found:02x?}, not {expected:02x?}");
        }
        panic!("{place}: {} bytes, not {}", found.len(), expected.len());
    }
}

/// Binds entries in each way that follows the arena's buffer.
struct Reader<'a> {
    arena: &'a Arena,
    book: &'a mut Book,
    probe: &'a Probe,
    /// The records that this pass may bind, in order.
    drawable: &'a [usize],
    random: fastrand::Rng,
}

impl Reader<'_> {
    fn read(&mut self, pass: &mut Pass<'_>, index: usize, reads: &mut Vec<Read>) {
        let record = &self.book.records[index];
        let wants_group = self.random.bool();
        let access =
            if wants_group || self.random.bool() { Access::Storage } else { Access::Uniform };
        let mut views = record
            .held
            .views(self.arena, access)
            .unwrap_or_else(|error| record.judge(Err(error)).unwrap_or_default());
        // The last window is the one that may reach past the batch.
        while views.len() > 3 {
            views.remove(self.random.usize(..views.len() - 1));
        }
        for view in views {
            let has_group = wants_group && view.is_lasting && self.prepare_group(index, &view);
            let record = &self.book.records[index];
            let (source, bound) = match &record.group {
                Some((group, _)) if has_group => {
                    (Source::Grouped(view.shape), self.arena.bind_group(&mut pass.wgpu, 0, group))
                }
                _ => (Source::Bound(view.shape), view.value.bind(self.arena, &mut pass.wgpu)),
            };
            if record.judge(bound).is_some() {
                let len = view.bytes.len().min(record.room.size);
                let found_at = pass.read(self.arena, source, len);
                reads.push(Read { record: index, source, from: view.bytes.start, found_at });
            }
        }
    }

    /// Keeps the record's group if this pass may bind its other value, or else pairs it with
    /// another, older or newer. Says whether it has a group now.
    fn prepare_group(&mut self, index: usize, view: &View) -> bool {
        let records = &self.book.records;
        let is_drawable = |number: &u32| {
            self.drawable.binary_search_by_key(number, |&index| records[index].number).is_ok()
        };
        if records[index].group.as_ref().is_some_and(|(_, other)| is_drawable(other)) {
            return true;
        }
        let (before, after) = self.drawable.split_at(self.random.usize(..=self.drawable.len()));
        let single_rows = after.iter().chain(before).filter(|&&n| records[n].room.reach == 16);
        let Some(other) = single_rows.map(|&n| &records[n]).next() else { return false };
        let other_view = other.held.views(self.arena, Access::Uniform).unwrap().remove(0);
        assert_eq!(other_view.shape, Shape::of::<u32>());

        let group = view.value.add_to(Group::new(&self.probe.group_layout(view.shape)), 0);
        let group = (other_view.value.add_to(group, 1), other.number);
        self.book.records[index].group = Some(group);
        true
    }
}
