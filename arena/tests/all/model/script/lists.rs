//! What a random renderer does with pools and lists.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use uniform_arena::Access;

use super::{Frame, Planning, Script, Step, any_costs, frame, route, script, step};

/// A scalar, a vector, a size that suits no alignment, a usual one, and more than a scatter record.
const SIZES: [usize; 5] = [4, 12, 48, 128, 272];

/// What the builder is told, and the size of each pool's values.
#[derive(Clone, Debug, Default)]
pub struct ListOptions {
    pub access: Option<Access>,
    pub window: Option<u32>,
    pub pools: Vec<usize>,
}

/// A pool is named by its position, modulo their number.
#[derive(Clone, Copy, Debug)]
pub enum ListStep {
    Edit(usize, Edit),
    PushPool(usize, Ids, Manner),
    PushValues { size: usize, count: usize, manner: Manner },
    OtherArena(usize),
}

#[derive(Clone, Copy, Debug)]
pub enum Edit {
    Insert(usize),
    Reserve(usize),
    /// By indexing, from one of the first values on.
    Set {
        step: usize,
        count: usize,
    },
    /// Through an `iter_mut` that may be left unfinished.
    SetFirst(usize),
    SetLastChunk(usize),
    /// Sets every value, and changes one in so many.
    SetIfChanged(usize),
    Remove(usize),
    /// By the drop of their owners.
    Disown(usize),
    Shrink,
    /// It rewrites the values that it keeps.
    Retain {
        drops_every: usize,
    },
    Clear,
    /// Drops the pool, for a new one of this many values.
    Replace(usize),
}

#[derive(Clone, Copy, Debug)]
pub enum Ids {
    All,
    /// In any order, with repeats.
    Random(usize),
    /// All, and among them one that was removed or is of an earlier pool.
    WithDead,
    /// `push_pool`, for a shader that indexes it.
    NoList,
}

/// How the iterator of a list, or the `pack` of its values, behaves.
#[derive(Clone, Copy, Debug)]
pub enum Manner {
    Honest,
    GivesNoHint,
    ClaimsFewer,
    ClaimsMore,
    ClaimsNoEnd,
    Panics { with_left: usize },
    PackPanics { after: usize },
}

fn manner() -> impl Strategy<Value = Manner> {
    prop_oneof![
        16 => Just(Manner::Honest),
        8 => Just(Manner::GivesNoHint),
        3 => Just(Manner::ClaimsFewer),
        3 => Just(Manner::ClaimsMore),
        1 => Just(Manner::ClaimsNoEnd),
        5 => (0..20usize).prop_map(|with_left| Manner::Panics { with_left }),
        5 => (0..40usize).prop_map(|after| Manner::PackPanics { after }),
    ]
}

fn edit() -> impl Strategy<Value = Edit> {
    let count = || prop_oneof![1..4usize, 1..100usize];
    prop_oneof![
        10 => count().prop_map(Edit::Insert),
        1 => count().prop_map(Edit::Reserve),
        8 => (1..30usize, count()).prop_map(|(step, count)| Edit::Set { step, count }),
        2 => count().prop_map(Edit::SetFirst),
        2 => count().prop_map(Edit::SetLastChunk),
        8 => count().prop_map(Edit::Remove),
        1 => (1..9usize).prop_map(|drops_every| Edit::Retain { drops_every }),
        2 => (1..30usize).prop_map(Edit::SetIfChanged),
        2 => count().prop_map(Edit::Disown),
        3 => Just(Edit::Shrink),
        1 => Just(Edit::Clear),
        1 => (0..100usize).prop_map(Edit::Replace),
    ]
}

/// Changes to pools, which a frame must make before their first lists.
fn change() -> impl Strategy<Value = ListStep> {
    prop_oneof![
        5 => (0..6usize, edit()).prop_map(|(pool, edit)| ListStep::Edit(pool, edit)),
        1 => (0..6usize).prop_map(ListStep::OtherArena),
    ]
}

fn list_step() -> impl Strategy<Value = ListStep> {
    // A long list needs a page, and staging memory, of its own.
    let len = || prop_oneof![1 => Just(0), 12 => 1..70usize, 2 => 200..700usize];
    let ids = prop_oneof![
        5 => Just(Ids::All),
        3 => len().prop_map(Ids::Random),
        1 => Just(Ids::WithDead),
        3 => Just(Ids::NoList),
    ];
    prop_oneof![
        2 => change(),
        2 => (0..6usize, 0..100usize).prop_map(|(pool, count)| ListStep::Edit(pool, Edit::Replace(count))),
        20 => (0..6usize, ids, manner())
            .prop_map(|(pool, ids, manner)| ListStep::PushPool(pool, ids, manner)),
        7 => (select(&SIZES[..]), len(), manner())
            .prop_map(|(size, count, manner)| ListStep::PushValues { size, count, manner }),
    ]
}

/// A few pools of up to a few hundred values, beside all that [`small`](super::small) does.
pub fn small(access: Option<Access>) -> impl Strategy<Value = Script> {
    let later = prop_oneof![
        4 => list_step().prop_map(Step::List),
        8 => step(100),
        3 => route().prop_map(Step::Force),
    ];
    let steps = (vec(change().prop_map(Step::List), 0..10), vec(later, 0..40));
    let steps = steps.prop_map(|(changes, later)| [changes, later].concat());
    let repeats = prop_oneof![4 => Just(1), 1 => 2..4usize];
    let window = select(&[None, Some(0), Some(1000)][..]);
    let frames = vec(frame(repeats, any_costs(), steps), 1..8);
    (script(frames), window, vec(select(&SIZES[..]), 1..4)).prop_map(
        move |(script, window, pools)| Script {
            lists: ListOptions { access, window, pools },
            ..script
        },
    )
}

/// One pool of tens of thousands at default costs, and nothing else, in phases that each suit
/// another route.
pub fn large() -> impl Strategy<Value = Script> {
    let edit = |edit: Edit| Step::List(ListStep::Edit(0, edit));
    let push = |ids: Ids| Step::List(ListStep::PushPool(0, ids, Manner::GivesNoHint));
    let phase = |steps: Vec<Step>| {
        frame(Just(2), Just(Planning::DefaultCosts), Just(steps))
            .prop_map(|frame| Frame { ends_with_flush: true, ..frame })
    };
    let few = edit(Edit::Set { step: 150, count: usize::MAX });
    let sparks = ListStep::PushValues { size: 128, count: 9000, manner: Manner::GivesNoHint };
    let phases = [
        vec![edit(Edit::SetFirst(usize::MAX)), push(Ids::NoList)],
        vec![few.clone(), push(Ids::NoList)],
        vec![few, push(Ids::Random(100)), Step::FlushAndDrop, push(Ids::All)],
        vec![
            edit(Edit::Remove(3000)),
            edit(Edit::Insert(5000)),
            push(Ids::All),
            Step::List(sparks),
        ],
    ];
    let load = phase(vec![edit(Edit::Insert(12_000)), push(Ids::Random(100))]);
    (load, Vec::from(phases.map(phase)).prop_shuffle()).prop_map(|(load, phases)| Script {
        capacity: 64 << 10,
        ceiling: None,
        lists: ListOptions { pools: vec![48], ..ListOptions::default() },
        frames: [vec![load], phases].concat(),
    })
}
