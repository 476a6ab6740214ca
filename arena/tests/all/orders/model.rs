//! Random right frames, of which some are then made wrong. A wrong picture must come with an error,
//! a right frame with none, and no frame may suffer for an earlier one.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use uniform_arena::{Arena, Result, Route};
use wgpu::{CommandEncoder, RenderBundle};

use super::rig::{Kind, Rig, Shot, Thing};
use crate::support::{Driver, grow, value};

const KINDS: [Kind; 8] = [
    Kind::Handle,
    Kind::Handle,
    Kind::Group,
    Kind::Group,
    Kind::Pushed,
    Kind::PoolList,
    Kind::PoolList,
    Kind::ValueList,
];

/// A frame has a few *stages*, each a write, a flush and a pass. Encoders are numbered too.
#[derive(Clone, Debug, PartialEq, Eq)]
enum Step {
    Write {
        stage: usize,
    },
    FlushInto {
        encoder: usize,
        stage: usize,
    },
    Flush,
    Record {
        encoder: usize,
        stage: usize,
    },
    Submit(usize),
    Drop(usize),
    /// Keeps the encoder, perhaps for a later frame to submit.
    Hold(usize),
    Reject(usize),
    SubmitHeld,
    BeginFrame,
    Grow,
    /// Replaces the first value with one in another slot, which its bundle does not show.
    Replace,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Mistake {
    SkippedFlush,
    LateFlush,
    Swap,
    Drop,
    Hold,
    Reject,
    OneSubmit,
    SubmitHeld,
    StaleBundle,
}

const MISTAKES: [Mistake; 9] = {
    use Mistake::*;
    [SkippedFlush, LateFlush, Swap, Drop, Hold, Reject, OneSubmit, SubmitHeld, StaleBundle]
};

fn right_frame(random: &mut Rng) -> Vec<Step> {
    let (stages, mut steps) = (random.usize(1..4), Vec::new());
    steps.extend([Step::Grow, Step::Replace].into_iter().filter(|_| random.u8(..8) == 0));
    let (flushes_into, records_late) = (random.u8(..3) > 0, random.u8(..3) == 0);
    let (mut late, mut submits) = (Vec::new(), Vec::new());
    for stage in 0..stages {
        let (upload, passes) = (2 * stage, 2 * stage + usize::from(random.bool()));
        let record = Step::Record { encoder: passes, stage };
        steps.push(Step::Write { stage });
        if !flushes_into {
            let mut pair = [Step::Flush, record];
            random.shuffle(&mut pair);
            steps.extend(pair.into_iter().chain([Step::Submit(passes)]));
            continue;
        }
        steps.push(Step::FlushInto { encoder: upload, stage });
        if records_late {
            late.push(record)
        } else {
            steps.push(record)
        }
        submits.extend((upload..=passes).map(Step::Submit));
    }
    random.shuffle(&mut late);
    [steps, late, submits].concat()
}

/// Says whether the frame had a place for it.
fn make(mistake: Mistake, steps: &mut Vec<Step>, random: &mut Rng) -> bool {
    let mut find = |is_wanted: fn(&Step) -> bool| {
        random.choice(Vec::from_iter((0..steps.len()).filter(|&at| is_wanted(&steps[at]))))
    };
    let flush = find(|it| matches!(it, Step::Flush | Step::FlushInto { .. }));
    let (Some(flush), Some(submit)) = (flush, find(|it| matches!(it, Step::Submit(_)))) else {
        return false;
    };
    let Step::Submit(encoder) = steps[submit] else { unreachable!() };
    match mistake {
        Mistake::SkippedFlush => _ = steps.remove(flush),
        Mistake::LateFlush => {
            steps.remove(flush);
            steps.push(Step::Flush);
        }
        Mistake::Swap if matches!(steps[submit - 1], Step::Submit(_)) => {
            steps.swap(submit - 1, submit)
        }
        Mistake::Swap => return false,
        Mistake::Drop => steps[submit] = Step::Drop(encoder),
        Mistake::Hold => steps[submit] = Step::Hold(encoder),
        Mistake::Reject => steps[submit] = Step::Reject(encoder),
        Mistake::OneSubmit => steps.sort_by_key(|it| matches!(it, Step::Submit(_))),
        Mistake::SubmitHeld => steps.insert(submit, Step::SubmitHeld),
        Mistake::StaleBundle => {
            let first = if random.bool() { Step::Grow } else { Step::Replace };
            steps.splice(
                ..0,
                [first, Step::BeginFrame, Step::Replace].into_iter().take(random.usize(1..4)),
            );
        }
    }
    true
}

/// The number of each thing after a stage's write.
type State = [u32; KINDS.len()];

struct Drawn {
    shot: Shot,
    stage: usize,
    /// Whether its stage had been flushed into an encoder, or a later one had written. Only its
    /// place among the flushes then says which values it means.
    goes_by_place: bool,
    /// Which things it drew, each into its own pixel, and what the bundle behind them may show.
    things: Vec<usize>,
    of_bundle: Option<Vec<u32>>,
}

#[derive(Default)]
struct Encoder {
    wgpu: Option<CommandEncoder>,
    flushed_stage: Option<usize>,
    drawn: Vec<Drawn>,
}

struct Run<'a> {
    rig: &'a Rig,
    arena: Arena,
    random: Rng,
    things: Vec<Thing>,
    last_number: u32,
    /// Of the first thing: with the epoch, and every number that its value had, if that is gone.
    bundle: Option<(RenderBundle, u64, Option<Vec<u32>>)>,
    numbers_of_first: Vec<u32>,
    held: Vec<CommandEncoder>,
}

/// What one frame did.
#[derive(Default)]
struct Frame {
    states: Vec<State>,
    encoders: BTreeMap<usize, Encoder>,
    /// Each with the stage whose flush ran last before it.
    submitted: Vec<(Drawn, Option<usize>)>,
    serving: Option<usize>,
    keeps_stale_bundle: bool,
}

impl Run<'_> {
    fn step(&mut self, step: &Step, steps: &[Step], frame: &mut Frame) -> Result<()> {
        let (rig, arena) = (self.rig, &mut self.arena);
        match *step {
            Step::Write { stage } => {
                for thing in &mut self.things {
                    if self.random.u8(..3) == 0 {
                        self.last_number += 1;
                        thing.write(arena, self.last_number)?;
                    } else if stage == 0 {
                        thing.renew(arena)?;
                    }
                }
                self.numbers_of_first.push(self.things[0].number);
                frame.states.push(std::array::from_fn(|at| self.things[at].number));
            }
            Step::FlushInto { encoder, stage } => {
                let encoder = frame.encoders.entry(encoder).or_default();
                arena.flush_into(encoder.wgpu.get_or_insert_with(|| rig.gpu.encoder()))?;
                encoder.flushed_stage = Some(stage);
            }
            Step::Flush => _ = arena.flush()?,
            Step::Record { encoder, stage } => self.record(encoder, stage, steps, frame)?,
            Step::Submit(encoder) => {
                let Encoder { wgpu, flushed_stage, drawn } =
                    frame.encoders.remove(&encoder).unwrap_or_default();
                rig.submit(wgpu);
                frame.serving = flushed_stage.or(frame.serving);
                frame.submitted.extend(drawn.into_iter().map(|drawn| (drawn, frame.serving)));
            }
            Step::Drop(encoder) => drop(frame.encoders.remove(&encoder)),
            Step::Hold(encoder) => {
                self.held.extend(frame.encoders.remove(&encoder).and_then(|it| it.wgpu))
            }
            Step::Reject(encoder) => {
                let wgpu = frame.encoders.remove(&encoder).and_then(|it| it.wgpu);
                rig.gpu.submit_to_be_rejected(wgpu.unwrap_or_else(|| rig.gpu.encoder()));
            }
            Step::SubmitHeld => rig.submit(self.held.pop()),
            Step::Grow if arena.stats().capacity < 64 << 10 => grow(arena),
            Step::Grow => {}
            Step::BeginFrame => arena.begin_frame(),
            Step::Replace => {
                let first = &mut self.things[0];
                let heir = arena.insert(&value(first.number))?;
                arena.remove(std::mem::replace(&mut first.handle, heir))?;
                self.numbers_of_first.push(first.number);
                let numbers = std::mem::replace(&mut self.numbers_of_first, vec![0, first.number]);
                if let Some((_, _, gone @ None)) = &mut self.bundle {
                    *gone = Some(numbers);
                }
            }
        }
        Ok(())
    }

    fn record(
        &mut self,
        encoder: usize,
        stage: usize,
        steps: &[Step],
        frame: &mut Frame,
    ) -> Result<()> {
        let (rig, arena) = (self.rig, &self.arena);
        // What lives for a frame is known only by its latest handle or list. Under `flush`, a value
        // that a later pass left out would be latched late, and rightly.
        let is_current = |at: usize| frame.states[stage][at] == self.things[at].number;
        let may_skip = steps.iter().any(|step| matches!(step, Step::FlushInto { .. }));
        let things = (0..KINDS.len()).filter(|&at| self.things[at].lasts() || is_current(at));
        let things: Vec<_> = things.filter(|_| !may_skip || self.random.bool()).collect();

        let is_stale =
            |(_, epoch, gone): &(_, u64, Option<_>)| *epoch != arena.epoch() || gone.is_some();
        if self.bundle.as_ref().is_none_or(|it| is_stale(it) && !frame.keeps_stale_bundle) {
            // It is refused while an earlier encoder could not be shown its own value.
            let bundle = rig.bundle(arena, self.things[0].handle, KINDS.len() as u32);
            self.bundle = bundle.ok().map(|bundle| (bundle, arena.epoch(), None));
        }
        // The arena does not see a replay, and vouches for it only through a bind of the same value.
        let bundle = self.bundle.as_ref().filter(|_| things.contains(&0));
        let is_flushed = frame.encoders.values().any(|it| it.flushed_stage == Some(stage));
        let goes_by_place = is_flushed || stage + 1 < frame.states.len();
        let encoder = frame.encoders.entry(encoder).or_default();
        let shot = rig.shoot(encoder.wgpu.get_or_insert_with(|| rig.gpu.encoder()), |pass| {
            things.iter().try_for_each(|&at| self.things[at].draw(rig, arena, pass, at as u32))?;
            pass.execute_bundles(bundle.map(|(bundle, ..)| bundle));
            Ok(())
        })?;
        let of_bundle = bundle.map(|(_, _, gone)| gone.clone().unwrap_or_default());
        encoder.drawn.push(Drawn { shot, stage, goes_by_place, things, of_bundle });
        Ok(())
    }

    /// Plays a frame, and says whether some picture was wrong, and what was reported.
    fn frame(&mut self, steps: &[Step], keeps_stale_bundle: bool) -> (bool, Vec<String>) {
        self.arena.begin_frame();
        let routes = [None, Some(Route::OneCopy), Some(Route::Scatter)];
        self.arena.force_route(self.random.choice(routes).flatten());
        let mut frame = Frame { keeps_stale_bundle, ..Frame::default() };
        let refusal = steps.iter().try_for_each(|step| self.step(step, steps, &mut frame)).err();
        frame.encoders.clear();
        self.rig.gpu.wait();

        let is_wrong = frame.submitted.iter().any(|(drawn, serving)| {
            let pixels = self.rig.pixels(&drawn.shot);
            // A flush serves the passes that run after it, whichever stage recorded them.
            let served = serving
                .filter(|&it| it > drawn.stage || drawn.goes_by_place)
                .unwrap_or(drawn.stage);
            let may_show = |at: usize, number: u32| {
                let served = if self.things[at].lasts() { served } else { drawn.stage };
                [drawn.stage, served].iter().any(|&stage| frame.states[stage][at] == number)
            };
            let of_bundle = pixels[KINDS.len()];
            !drawn.things.iter().all(|&at| may_show(at, pixels[at]))
                || drawn.of_bundle.as_ref().is_some_and(|old| match &old[..] {
                    [] => !may_show(0, of_bundle),
                    old => !old.contains(&of_bundle),
                })
        });
        (is_wrong, refusal.iter().map(ToString::to_string).chain(self.rig.errors()).collect())
    }
}

fn explore(driver: Driver, cases: u64) {
    let effort: u64 = std::env::var("MODEL_EFFORT").map_or(1, |effort| effort.parse().unwrap());
    let (rig, mut reported, mut wrong_pictures) = (Rig::open(driver), BTreeSet::new(), 0);
    for seed in 0..cases * effort {
        let mut arena = rig.gpu.small_arena(12);
        let things = KINDS.iter().map(|&kind| Thing::new(&rig, &mut arena, kind)).collect();
        let mut run = Run {
            rig: &rig,
            arena,
            random: Rng::with_seed(seed),
            things,
            last_number: 0,
            bundle: None,
            numbers_of_first: vec![0],
            held: Vec::new(),
        };
        for _ in 0..12 {
            let mut steps = right_frame(&mut run.random);
            let mut mistakes = Vec::from_iter(
                (0..run.random.usize(..3)).flat_map(|_| run.random.choice(MISTAKES)),
            );
            mistakes.retain(|&mistake| make(mistake, &mut steps, &mut run.random));
            let (is_wrong, errors) = run.frame(&steps, mistakes.contains(&Mistake::StaleBundle));
            let frame = format!("seed {seed}, {mistakes:?} in {steps:?}: {errors:#?}");
            assert!(!is_wrong || !errors.is_empty(), "a wrong picture in silence, {frame}");
            assert!(!mistakes.is_empty() || errors.is_empty(), "a right frame is refused, {frame}");
            wrong_pictures += u32::from(is_wrong);
            if let ([mistake], false) = (&mistakes[..], errors.is_empty()) {
                reported.insert(*mistake);
            }
        }
    }
    assert_eq!(reported, MISTAKES.into(), "some mistake never showed");
    assert!(wrong_pictures > 20, "{wrong_pictures}");
}

#[test]
#[ignore = "needs a Vulkan driver"]
fn mistakes_are_reported_and_nothing_else_is_on_vulkan() {
    explore(Driver::Vulkan, 120);
}

#[test]
#[ignore = "needs a GL driver"]
fn mistakes_are_reported_and_nothing_else_is_with_webgl2_limits() {
    explore(Driver::WebGl2, 60);
}
