//! What a random renderer does.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;

use super::samples::KINDS;

#[derive(Clone, Debug)]
pub struct Script {
    pub capacity: u64,
    pub ceiling: Option<u64>,
    /// Whether copies are priced so low that no gap is merged.
    pub free_copies: bool,
    pub frames: Vec<Frame>,
}

#[derive(Clone, Debug)]
pub struct Frame {
    pub order: Order,
    pub steps: Vec<Step>,
    /// A frame that ends undrawn leaves its last changes to the next.
    pub drawn: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// `flush_into` before each pass.
    FlushInto,
    /// `flush` before each submit.
    Flush,
}

#[derive(Clone, Debug)]
pub enum Step {
    Add {
        kind: u8,
        count: usize,
        push: bool,
    },
    AddPrefix {
        len: usize,
        push: bool,
    },
    AddBatch {
        kind: u8,
        window: u32,
        capacity: usize,
        push: bool,
    },
    PushChunks {
        kind: u8,
        count: usize,
        chunk_len: usize,
    },
    /// Changes every `step`th of `count` entries, live or dead.
    Change {
        first: Index,
        step: usize,
        count: usize,
        how: Change,
    },
    Remove {
        first: Index,
        step: usize,
        count: usize,
    },
    Clear,
    Reserve {
        kind: u8,
        count: usize,
    },
    Shrink,
    Draw,
    Submit,
    DropEncoder,
    /// The encoder goes to a submit that fails, and the caller asks for everything again.
    RejectSubmit,
    /// The device is lost with the frame's encoder, which is dropped before or after `rebuild`.
    Rebuild {
        drop_first: bool,
    },
}

/// A way to write. Each kind of entry has its own reading of it.
#[derive(Clone, Copy, Debug)]
pub enum Change {
    Whole(usize),
    Part(usize),
    IfChanged { same: bool },
    FromWorker,
    Resize(usize),
}

fn change() -> impl Strategy<Value = Change> {
    prop_oneof![
        3 => (0..80usize).prop_map(Change::Whole),
        3 => (0..80usize).prop_map(Change::Part),
        1 => any::<bool>().prop_map(|same| Change::IfChanged { same }),
        2 => Just(Change::FromWorker),
        1 => (0..80usize).prop_map(Change::Resize),
    ]
}

fn step() -> impl Strategy<Value = Step> {
    let count = || prop_oneof![4 => 1..4usize, 1 => 1..70usize];
    let push = || proptest::bool::weighted(0.3);
    let window = proptest::sample::select(&[512, 4096, 16384][..]);
    prop_oneof![
        16 => (0..KINDS, count(), push())
            .prop_map(|(kind, count, push)| Step::Add { kind, count, push }),
        4 => (0..34usize, push()).prop_map(|(len, push)| Step::AddPrefix { len, push }),
        5 => (0..KINDS, window, 0..100usize, push()).prop_map(|(kind, window, capacity, push)| {
            Step::AddBatch { kind, window, capacity, push }
        }),
        2 => (0..KINDS, 0..70usize, 1..50usize)
            .prop_map(|(kind, count, chunk_len)| Step::PushChunks { kind, count, chunk_len }),
        24 => (any::<Index>(), 1..8usize, count(), change())
            .prop_map(|(first, step, count, how)| Step::Change { first, step, count, how }),
        12 => (any::<Index>(), 1..3usize, count())
            .prop_map(|(first, step, count)| Step::Remove { first, step, count }),
        1 => Just(Step::Clear),
        2 => (0..KINDS, 0..70usize).prop_map(|(kind, count)| Step::Reserve { kind, count }),
        3 => Just(Step::Shrink),
        8 => Just(Step::Draw),
        2 => Just(Step::Submit),
        1 => Just(Step::DropEncoder),
        1 => Just(Step::RejectSubmit),
        1 => any::<bool>().prop_map(|drop_first| Step::Rebuild { drop_first }),
    ]
}

pub fn script() -> impl Strategy<Value = Script> {
    let order = prop_oneof![Just(Order::FlushInto), Just(Order::Flush)];
    let frame = (order, vec(step(), 0..12), proptest::bool::weighted(0.85))
        .prop_map(|(order, steps, drawn)| Frame { order, steps, drawn });
    let capacity = prop_oneof![1..4096u64, 1..40_000u64];
    let headroom =
        prop_oneof![3 => Just(None), 1 => Just(Some(0)), 2 => (0..60_000u64).prop_map(Some)];
    (capacity, headroom, any::<bool>(), vec(frame, 1..12)).prop_map(
        |(capacity, headroom, free_copies, frames)| {
            let ceiling = headroom.map(|headroom| (capacity + headroom).max(256));
            Script { capacity, ceiling, free_copies, frames }
        },
    )
}
