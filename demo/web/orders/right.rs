//! Orders that are right. Each must give a right picture and no error.

use crate::Order;
use crate::rig::Kind::{self, Bundle, FixedGroup, Group, Handle, List, OwnGroup, Pushed, Values};
use crate::rig::color;

const ALL: &[Kind] = &[Handle, Pushed, Group, List, Values, Bundle, OwnGroup, FixedGroup];
/// All of a frame's lists of one pool show the same values.
const REWRITTEN: &[Kind] = &[Handle, Pushed, Group, Values, Bundle, OwnGroup, FixedGroup];
/// The kinds that are drawn from the slot that a change writes.
const IN_PLACE: &[Kind] = &[Handle, Group, Bundle, OwnGroup, FixedGroup];
/// The kinds that the arena binds to whichever buffer it has.
const FOLLOW_GROWTH: &[Kind] = &[Handle, Pushed, Group, Values];

/// What a pixel keeps if its draw is never submitted.
const BLANK: u8 = 0;

pub const ORDERS: &[Order] = &[
    ("write, flush_into, draw", ALL, |rig| {
        let one = rig.write(1)?;
        rig.show(&one)
    }),
    ("write, draw, flush", ALL, |rig| {
        let one = rig.write(1)?;
        let pass = rig.drawn(&one)?;
        rig.arena.flush()?;
        rig.submit([pass]);
        Ok(())
    }),
    ("one kind of flush, and then the other", REWRITTEN, |rig| {
        let one = rig.write(1)?;
        rig.show(&one)?;
        let two = rig.write(2)?;
        let pass = rig.drawn(&two)?;
        rig.arena.flush()?;
        rig.submit([pass]);
        Ok(())
    }),
    ("late latching", IN_PLACE, |rig| {
        let mut latched = rig.write(1)?;
        latched.value = 2;
        let pass = rig.drawn(&latched)?;
        rig.change(2)?;
        rig.arena.flush()?;
        rig.submit([pass]);
        Ok(())
    }),
    ("several submits, with a flush before each", REWRITTEN, |rig| {
        for value in 1..4 {
            let drawing = rig.write(value)?;
            let pass = rig.drawn(&drawing)?;
            rig.arena.flush()?;
            rig.submit([pass]);
        }
        Ok(())
    }),
    ("a frame abandoned after its write", ALL, |rig| {
        rig.write(1)?;
        Ok(())
    }),
    ("a frame abandoned after its flush_into", ALL, |rig| {
        rig.write(1)?;
        drop(rig.flushed()?);
        Ok(())
    }),
    ("a frame abandoned after its draw", ALL, |rig| {
        let mut unseen = rig.write(1)?;
        unseen.value = BLANK;
        drop(rig.drawn(&unseen)?);
        Ok(())
    }),
    ("a frame abandoned after its draw and flush", ALL, |rig| {
        let mut unseen = rig.write(1)?;
        unseen.value = BLANK;
        let pass = rig.drawn(&unseen)?;
        rig.arena.flush()?;
        drop(pass);
        Ok(())
    }),
    ("a frame abandoned after its finish", ALL, |rig| {
        let mut unseen = rig.write(1)?;
        unseen.value = BLANK;
        drop(rig.flushed_and_drawn(&unseen)?.finish());
        Ok(())
    }),
    ("the next frame's update before the submit", ALL, |rig| {
        let one = rig.write(1)?;
        let frame = rig.flushed_and_drawn(&one)?;
        rig.change(2)?;
        rig.submit([frame]);
        Ok(())
    }),
    ("the next frame's update between a flush and the submit", ALL, |rig| {
        let one = rig.write(1)?;
        let pass = rig.drawn(&one)?;
        rig.arena.flush()?;
        rig.change(2)?;
        rig.submit([pass]);
        Ok(())
    }),
    ("the next frame's update after the submit", ALL, |rig| {
        let one = rig.write(1)?;
        rig.show(&one)?;
        rig.change(2)
    }),
    ("encoders flushed in order and recorded in reverse", REWRITTEN, |rig| {
        let (one, mut first) = (rig.write(1)?, rig.flushed()?);
        let (two, mut second) = (rig.write(2)?, rig.flushed()?);
        rig.draw(&mut second, &two)?;
        rig.draw(&mut first, &one)?;
        rig.submit([first, second]);
        Ok(())
    }),
    ("a pass of unchanged values ahead of the upload", IN_PLACE, |rig| {
        let unchanged = rig.present()?;
        let other = rig.arena.insert(&color(1))?;
        let frame = rig.flushed_and_drawn(&rig.record(other, 1)?)?;
        let early = rig.drawn(&unchanged)?;
        rig.submit([early]);
        rig.submit([frame]);
        Ok(())
    }),
    ("a helper with its own value, while the frame holds no upload", IN_PLACE, |rig| {
        let unchanged = rig.present()?;
        let frame = rig.drawn(&unchanged)?;
        let camera = rig.arena.insert(&color(0))?;
        for value in [1, 2] {
            rig.arena.set(camera, &color(value))?;
            let pass = rig.drawn(&rig.record(camera, value)?)?;
            rig.arena.flush()?;
            rig.submit([pass]);
        }
        rig.submit([frame]);
        Ok(())
    }),
    ("many frames with no begin_frame", REWRITTEN, |rig| {
        for value in 1..9 {
            let drawing = rig.write(value)?;
            rig.show(&drawing)?;
        }
        Ok(())
    }),
    ("the arena dropped before the submit", ALL, |rig| {
        let one = rig.write(1)?;
        let frame = rig.flushed_and_drawn(&one)?;
        rig.drop_arena()?;
        rig.submit([frame]);
        Ok(())
    }),
    ("growth before the frame's draws", ALL, |rig| {
        rig.grow()?;
        let unchanged = rig.present()?;
        rig.show(&unchanged)
    }),
    ("growth between a draw and its flush", ALL, |rig| {
        let one = rig.write(1)?;
        let pass = rig.drawn(&one)?;
        rig.grow()?;
        rig.arena.flush()?;
        rig.submit([pass]);
        Ok(())
    }),
    ("growth between two flushes, and the draws after both", FOLLOW_GROWTH, |rig| {
        let (one, mut first) = (rig.write(1)?, rig.flushed()?);
        rig.grow()?;
        let (two, mut second) = (rig.write(2)?, rig.flushed()?);
        rig.draw(&mut first, &one)?;
        rig.draw(&mut second, &two)?;
        rig.submit([first, second]);
        Ok(())
    }),
    ("growth by inserts, frame after frame", &[Handle], |rig| {
        let mut firsts = Vec::new();
        for value in 1..5 {
            rig.arena.begin_frame();
            let first = rig.arena.insert(&color(value))?;
            firsts.push(rig.record(first, value)?);
            for _ in 0..100 << value {
                rig.arena.insert(&color(9))?;
            }
            firsts.iter().try_for_each(|first| rig.show(first))?;
        }
        Ok(())
    }),
    ("growth of a pool", &[List], |rig| {
        for _ in 0..3 {
            rig.arena.begin_frame();
            rig.pool.extend((0..5000).map(|_| color(9)));
            let unchanged = rig.present()?;
            rig.show(&unchanged)?;
        }
        Ok(())
    }),
];
