//! What a random renderer does.

pub mod lists;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use uniform_arena::Route;

use super::samples::SIZES;
use lists::{ListOptions, ListStep};

#[derive(Clone, Debug)]
pub struct Script {
    pub capacity: u64,
    pub ceiling: Option<u64>,
    pub lists: ListOptions,
    pub frames: Vec<Frame>,
}

#[derive(Clone, Debug)]
pub struct Frame {
    /// How many times in a row it is played, since a steady frame reuses what the last one left.
    pub repeats: usize,
    pub order: Order,
    pub planning: Planning,
    pub steps: Vec<Step>,
    /// Without a last flush, the frame's last changes are left to the next.
    pub ends_with_flush: bool,
    /// Sorts the encoders for their last passes, which are recorded after every flush.
    pub recording_order: [u8; 4],
    /// Whether the GPU finishes it before the next begins.
    pub waits: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// `flush_into` before the passes.
    FlushInto,
    /// `flush` before each submit.
    Flush,
}

#[derive(Clone, Copy, Debug)]
pub enum Planning {
    DefaultCosts,
    Forced(Route),
    /// The powers of two that scale the cache's size, and then each default price.
    ScaledCosts([i32; 7]),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Life {
    Inserted,
    Pushed,
}

/// Every `step`th of the entries from `first` on, live or dead, up to `count` of them.
#[derive(Clone, Copy, Debug)]
pub struct Choice {
    pub first: Option<Index>,
    pub step: usize,
    pub count: usize,
}

#[derive(Clone, Debug)]
pub enum Step {
    Write(Write),
    /// A write in which one `pack` panics, after this many have not.
    WriteAndPanic(Write, usize),
    List(ListStep),
    Remove(Choice),
    Clear,
    Reserve {
        size: usize,
        count: usize,
    },
    /// Reserves just enough to replace the buffer.
    Grow,
    Shrink,
    /// Flushes in the frame's order. `flush_into` takes the newest encoder.
    Flush,
    /// Begins an encoder, which is submitted after the others, and flushes.
    FlushNewEncoder,
    /// Flushes into an encoder that is then dropped, as when the surface is lost.
    FlushAndDrop,
    /// Calls `flush` while an encoder holds an upload, which must be refused.
    FlushTooEarly,
    /// Forces a route from here on, so that one flush can send a pool one way and handles another.
    Force(Route),
    /// Changes to the other order, in the way that is allowed within a frame.
    SwitchOrder,
    Draw {
        encoder: Index,
        copies_buffer: bool,
    },
    /// Submits the encoders up to this one.
    Submit(Index),
    DropEncoder(Index),
    /// The encoder goes to a submit that fails, and the caller asks for everything again.
    RejectSubmit(Index),
    ResendAll,
    /// The device is lost with the frame's encoders, which are dropped before or after `rebuild`.
    Rebuild {
        drops_first: bool,
    },
}

#[derive(Clone, Copy, Debug)]
pub enum Write {
    Add { size: usize, count: usize, life: Life },
    AddPrefix { len: usize, life: Life },
    AddBatch { size: usize, window: u32, capacity: usize, life: Life },
    PushChunks { size: usize, count: usize, chunk_len: usize },
    Change(Choice, Change),
}

/// A way to write. Each kind of entry has its own reading of it.
#[derive(Clone, Copy, Debug)]
pub enum Change {
    Whole(usize),
    Part(usize),
    IfChanged,
    FromWorker,
    Resize(usize),
}

fn count() -> impl Strategy<Value = usize> {
    prop_oneof![4 => 1..4usize, 1 => 1..70usize]
}

fn choice() -> impl Strategy<Value = Choice> {
    (any::<Index>(), 1..6usize, prop_oneof![1..4usize, 1..70usize])
        .prop_map(|(first, step, count)| Choice { first: Some(first), step, count })
}

fn change() -> impl Strategy<Value = Change> {
    prop_oneof![
        3 => (0..80usize).prop_map(Change::Whole),
        5 => (0..80usize).prop_map(Change::Part),
        1 => Just(Change::IfChanged),
        3 => Just(Change::FromWorker),
        1 => (0..80usize).prop_map(Change::Resize),
    ]
}

fn write() -> impl Strategy<Value = Write> {
    let size = || select(&SIZES[..]);
    let life = || prop_oneof![3 => Just(Life::Inserted), 2 => Just(Life::Pushed)];
    prop_oneof![
        6 => (size(), count(), life())
            .prop_map(|(size, count, life)| Write::Add { size, count, life }),
        2 => (0..34usize, life()).prop_map(|(len, life)| Write::AddPrefix { len, life }),
        2 => (size(), select(&[768, 4096][..]), 0..100usize, life()).prop_map(
            |(size, window, capacity, life)| Write::AddBatch { size, window, capacity, life }
        ),
        2 => (size(), 0..40usize, 1..30usize)
            .prop_map(|(size, count, chunk_len)| Write::PushChunks { size, count, chunk_len }),
        10 => (choice(), change()).prop_map(|(choice, how)| Write::Change(choice, how)),
    ]
}

/// The other steps weigh about 100 together.
fn step(writes: u32) -> impl Strategy<Value = Step> {
    prop_oneof![
        writes => write().prop_map(Step::Write),
        16 => (write(), prop_oneof![0..3usize, 0..70usize])
            .prop_map(|(write, successes)| Step::WriteAndPanic(write, successes)),
        16 => choice().prop_map(Step::Remove),
        1 => Just(Step::Clear),
        2 => (select(&SIZES[..]), 0..70usize)
            .prop_map(|(size, count)| Step::Reserve { size, count }),
        5 => Just(Step::Grow),
        5 => Just(Step::Shrink),
        3 => Just(Step::Flush),
        10 => Just(Step::FlushNewEncoder),
        2 => Just(Step::FlushTooEarly),
        6 => Just(Step::FlushAndDrop),
        8 => Just(Step::SwitchOrder),
        10 => (any::<Index>(), any::<bool>())
            .prop_map(|(encoder, copies_buffer)| Step::Draw { encoder, copies_buffer }),
        2 => any::<Index>().prop_map(Step::Submit),
        5 => any::<Index>().prop_map(Step::DropEncoder),
        2 => any::<Index>().prop_map(Step::RejectSubmit),
        4 => Just(Step::ResendAll),
        1 => any::<bool>().prop_map(|drops_first| Step::Rebuild { drops_first }),
    ]
}

fn frame(
    repeats: impl Strategy<Value = usize>,
    planning: impl Strategy<Value = Planning>,
    steps: impl Strategy<Value = Vec<Step>>,
) -> impl Strategy<Value = Frame> {
    let order = prop_oneof![2 => Just(Order::FlushInto), 1 => Just(Order::Flush)];
    let ending = (proptest::bool::weighted(0.85), any::<[u8; 4]>(), proptest::bool::weighted(0.7));
    (repeats, order, planning, steps, ending).prop_map(
        |(repeats, order, planning, steps, (ends_with_flush, recording_order, waits))| Frame {
            repeats,
            order,
            planning,
            steps,
            ends_with_flush,
            recording_order,
            waits,
        },
    )
}

fn route() -> impl Strategy<Value = Route> {
    select(&[Route::OneCopy, Route::MergedCopies, Route::Scatter][..])
}

/// Costs that make every route worth taking for a few values.
fn any_costs() -> impl Strategy<Value = Planning> {
    let powers = [-12..1, -14..0, -3..4, -3..4, -14..2, -8..3, -8..3];
    prop_oneof![
        1 => route().prop_map(Planning::Forced),
        3 => powers.prop_map(Planning::ScaledCosts),
    ]
}

fn script(frames: impl Strategy<Value = Vec<Frame>>) -> impl Strategy<Value = Script> {
    let capacity = prop_oneof![1..4096u64, 1..40_000u64];
    let headroom =
        prop_oneof![6 => Just(None), 1 => Just(Some(0)), 2 => (0..90_000u64).prop_map(Some)];
    (capacity, headroom, frames).prop_map(|(capacity, headroom, frames)| {
        let ceiling = headroom.map(|headroom| (capacity + headroom).max(256));
        Script { capacity, ceiling, lists: ListOptions::default(), frames }
    })
}

/// Up to a few hundred values.
pub fn small() -> impl Strategy<Value = Script> {
    let repeats = prop_oneof![4 => Just(1), 1 => 2..5usize];
    script(vec(frame(repeats, any_costs(), vec(step(100), 0..36)), 1..8))
}

/// Tens of thousands of values at default costs, in steady phases that each suit another route.
pub fn large() -> impl Strategy<Value = Script> {
    let set = |first: Option<Index>, step: usize, count: usize| {
        Write::Change(Choice { first, step, count }, Change::Whole(0))
    };
    let size = || select(&[128, 272][..]);
    let one = || any::<Index>().prop_map(move |first| set(Some(first), 1, 1));
    let thousands = || 4000..7000usize;
    let phases = [
        Just(vec![set(None, 1, usize::MAX)]).boxed(),
        (40..200usize).prop_map(move |step| vec![set(None, step, usize::MAX)]).boxed(),
        vec(any::<Index>().prop_map(move |first| set(Some(first), 1, 60)), 3..6).boxed(),
        (one(), size(), thousands())
            .prop_map(|(one, size, count)| {
                vec![one, Write::PushChunks { size, count, chunk_len: 1024 }]
            })
            .boxed(),
        (one(), size(), thousands())
            .prop_map(|(one, size, count)| {
                vec![one, Write::Add { size, count, life: Life::Pushed }]
            })
            .boxed(),
        (one(), size(), thousands())
            .prop_map(|(one, size, capacity)| {
                vec![one, Write::AddBatch { size, window: 4096, capacity, life: Life::Pushed }]
            })
            .boxed(),
    ];

    // Each phase settles for three frames, and a fourth has random steps as well.
    let default_costs = || Just(Planning::DefaultCosts);
    let phases = phases.map(|writes| {
        let steps = writes.prop_map(|writes| writes.into_iter().map(Step::Write).collect());
        let other = step(100).prop_filter("the values stay", |step| !matches!(step, Step::Clear));
        let disturbed = frame(Just(1), default_costs(), vec(other, 4..16));
        (frame(Just(3), default_costs(), steps), disturbed).prop_map(|(steady, mut disturbed)| {
            let middle = disturbed.steps.len() / 2;
            disturbed.steps.splice(middle..middle, steady.steps.iter().cloned());
            [Frame { ends_with_flush: true, ..steady }, disturbed]
        })
    });
    let load = (select(&[48, 128][..]), 20_000..30_000usize).prop_map(|(size, count)| {
        vec![Step::Write(Write::Add { size, count, life: Life::Inserted })]
    });
    (frame(Just(1), default_costs(), load), Vec::from(phases).prop_shuffle()).prop_map(
        |(load, phases)| {
            let frames = [load].into_iter().chain(phases.into_iter().flatten()).collect();
            Script { capacity: 64 << 10, ceiling: None, lists: ListOptions::default(), frames }
        },
    )
}
