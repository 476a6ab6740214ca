//! Bundles and bind groups of the caller's that have gone stale. Each must give a right picture or an
//! error.

use uniform_arena::Cached;

use crate::Order;
use crate::rig::{Kind, color};

const REPLAYED: &[Kind] = &[Kind::Bundle, Kind::OwnGroup, Kind::FixedGroup];

pub const ORDERS: &[Order] = &[
    ("used after growth, in that frame", REPLAYED, |rig| {
        let stale = rig.record(rig.handle, 1)?;
        rig.grow()?;
        rig.change(1)?;
        rig.show(&stale)
    }),
    ("used after growth, in a later frame", REPLAYED, |rig| {
        let stale = rig.record(rig.handle, 1)?;
        rig.grow()?;
        rig.arena.flush()?;
        rig.arena.begin_frame();
        rig.change(1)?;
        rig.show(&stale)
    }),
    ("used after shrink_to_fit", REPLAYED, |rig| {
        rig.grow()?;
        rig.arena.flush()?;
        rig.arena.begin_frame();
        let stale = rig.record(rig.handle, 1)?;
        rig.arena.shrink_to_fit()?;
        rig.change(1)?;
        rig.show(&stale)
    }),
    ("used after its value was removed", REPLAYED, |rig| {
        let doomed = rig.arena.insert(&color(1))?;
        let stale = rig.record(doomed, 1)?;
        rig.show(&stale)?;
        rig.arena.remove(doomed)?;
        rig.arena.begin_frame();
        rig.arena.insert(&color(2))?;
        rig.show(&stale)
    }),
    ("taken from a Cached after its value was removed", REPLAYED, |rig| {
        let (doomed, mut cached) = (rig.arena.insert(&color(1))?, Cached::new());
        rig.show(cached.get(&rig.arena, |_| rig.record(doomed, 1))?)?;
        rig.arena.remove(doomed)?;
        rig.arena.begin_frame();
        rig.arena.insert(&color(2))?;
        rig.show(cached.get(&rig.arena, |_| rig.record(doomed, 1))?)
    }),
    ("used after its value expired", REPLAYED, |rig| {
        let pushed = rig.arena.push(&color(1))?;
        let stale = rig.record(pushed, 1)?;
        rig.show(&stale)?;
        rig.arena.begin_frame();
        rig.arena.push(&color(2))?;
        rig.show(&stale)
    }),
    ("used after its group was dropped", &[Kind::Bundle], |rig| {
        let (group, stale) = rig.record_group(1)?;
        rig.show(&stale)?;
        drop(group);
        rig.arena.begin_frame();
        rig.arena.begin_frame();
        rig.arena.insert(&color(2))?;
        rig.show(&stale)
    }),
    ("made after growth, for an encoder that was flushed before", REPLAYED, |rig| {
        rig.change(2)?;
        let mut first = rig.flushed()?;
        rig.change(3)?;
        rig.grow()?;
        let mut second = rig.flushed()?;
        rig.draw(&mut first, &rig.record(rig.handle, 2)?)?;
        rig.draw(&mut second, &rig.record(rig.handle, 3)?)?;
        rig.submit([first, second]);
        Ok(())
    }),
];
