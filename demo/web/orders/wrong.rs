//! Mistakes in the order of writes, flushes and submits. Each must give a right picture or an error.

use crate::Order;
use crate::rig::{Kind, color};

/// The kinds whose every draw the arena sees.
const SEEN: &[Kind] =
    &[Kind::Handle, Kind::Pushed, Kind::Group, Kind::List, Kind::Values, Kind::OwnGroup];

pub const ORDERS: &[Order] = &[
    ("no flush", SEEN, |rig| {
        let one = rig.write(1)?;
        let pass = rig.drawn(&one)?;
        rig.submit([pass]);
        Ok(())
    }),
    ("a flush after the submit", SEEN, |rig| {
        let one = rig.write(1)?;
        let pass = rig.drawn(&one)?;
        rig.submit([pass]);
        rig.arena.flush()?;
        Ok(())
    }),
    ("the only flush before the write", SEEN, |rig| {
        let mut frame = rig.flushed()?;
        let one = rig.write(1)?;
        rig.draw(&mut frame, &one)?;
        rig.submit([frame]);
        Ok(())
    }),
    ("two writes and draws, then one flush", SEEN, |rig| {
        let one = rig.write(1)?;
        let mut frame = rig.drawn(&one)?;
        let two = rig.write(2)?;
        rig.draw(&mut frame, &two)?;
        rig.arena.flush()?;
        rig.submit([frame]);
        Ok(())
    }),
    ("two writes and draws, with a flush after each write", SEEN, |rig| {
        let one = rig.write(1)?;
        rig.arena.flush()?;
        let mut frame = rig.drawn(&one)?;
        let two = rig.write(2)?;
        rig.arena.flush()?;
        rig.draw(&mut frame, &two)?;
        rig.submit([frame]);
        Ok(())
    }),
    ("two writes and draws, with only the first flushed", SEEN, |rig| {
        let one = rig.write(1)?;
        let mut frame = rig.flushed_and_drawn(&one)?;
        let two = rig.write(2)?;
        rig.draw(&mut frame, &two)?;
        rig.submit([frame]);
        Ok(())
    }),
    ("the pass ahead of the upload, in one submit", SEEN, |rig| {
        let one = rig.write(1)?;
        let (upload, pass) = (rig.flushed()?, rig.drawn(&one)?);
        rig.submit([pass, upload]);
        Ok(())
    }),
    ("the pass ahead of the upload, in two submits", SEEN, |rig| {
        let one = rig.write(1)?;
        let (upload, pass) = (rig.flushed()?, rig.drawn(&one)?);
        rig.submit([pass]);
        rig.submit([upload]);
        Ok(())
    }),
    ("flushed encoders swapped, with a write before both", SEEN, |rig| {
        let one = rig.write(1)?;
        let (first, second) = (rig.flushed_and_drawn(&one)?, rig.flushed_and_drawn(&one)?);
        rig.submit([second, first]);
        Ok(())
    }),
    ("flushed encoders swapped, with a write before each", SEEN, |rig| {
        let one = rig.write(1)?;
        let first = rig.flushed_and_drawn(&one)?;
        let two = rig.write(2)?;
        let second = rig.flushed_and_drawn(&two)?;
        rig.submit([second, first]);
        Ok(())
    }),
    ("the upload dropped before the draw", SEEN, |rig| {
        let one = rig.write(1)?;
        drop(rig.flushed()?);
        let pass = rig.drawn(&one)?;
        rig.submit([pass]);
        Ok(())
    }),
    ("the upload dropped after the draw", SEEN, |rig| {
        let one = rig.write(1)?;
        let (upload, pass) = (rig.flushed()?, rig.drawn(&one)?);
        drop(upload);
        rig.submit([pass]);
        Ok(())
    }),
    ("the upload dropped, and a flush that found nothing", SEEN, |rig| {
        let one = rig.write(1)?;
        let (upload, pass) = (rig.flushed()?, rig.flushed_and_drawn(&one)?);
        drop(upload);
        rig.submit([pass]);
        Ok(())
    }),
    ("the upload dropped, and a flush after the pass", SEEN, |rig| {
        let one = rig.write(1)?;
        let (upload, mut pass) = (rig.flushed()?, rig.drawn(&one)?);
        drop(upload);
        rig.arena.flush_into(&mut pass)?;
        rig.submit([pass]);
        Ok(())
    }),
    ("the upload kept for ever", SEEN, |rig| {
        let one = rig.write(1)?;
        let upload = rig.flushed()?;
        rig.kept.push(upload);
        let pass = rig.drawn(&one)?;
        rig.submit([pass]);
        Ok(())
    }),
    ("a helper that submits while the frame's upload is open", SEEN, |rig| {
        let one = rig.write(1)?;
        let frame = rig.flushed_and_drawn(&one)?;
        rig.show(&one)?;
        rig.submit([frame]);
        Ok(())
    }),
    ("a helper that writes and submits while the frame's upload is open", SEEN, |rig| {
        let one = rig.write(1)?;
        let frame = rig.flushed_and_drawn(&one)?;
        let two = rig.write(2)?;
        rig.show(&two)?;
        rig.submit([frame]);
        Ok(())
    }),
    ("a new frame between a draw and its flush", SEEN, |rig| {
        let one = rig.write(1)?;
        let pass = rig.drawn(&one)?;
        rig.arena.begin_frame();
        rig.write(2)?;
        rig.arena.flush()?;
        rig.submit([pass]);
        Ok(())
    }),
    ("a new frame between a draw and its submit", SEEN, |rig| {
        let one = rig.write(1)?;
        rig.arena.flush()?;
        let pass = rig.drawn(&one)?;
        rig.arena.begin_frame();
        rig.write(2)?;
        rig.arena.flush()?;
        rig.submit([pass]);
        Ok(())
    }),
    ("a slot reused between a draw and its submit", &[Kind::Handle, Kind::OwnGroup], |rig| {
        let doomed = rig.arena.insert(&color(1))?;
        rig.arena.flush()?;
        let pass = rig.drawn(&rig.record(doomed, 1)?)?;
        rig.arena.remove(doomed)?;
        rig.arena.begin_frame();
        rig.arena.insert(&color(2))?;
        rig.arena.flush()?;
        rig.submit([pass]);
        Ok(())
    }),
    ("an upload submitted after the next frame's", SEEN, |rig| {
        rig.write(1)?;
        let late = rig.flushed()?;
        rig.arena.begin_frame();
        let two = rig.write(2)?;
        rig.arena.flush()?;
        rig.submit([late]);
        let pass = rig.drawn(&two)?;
        rig.submit([pass]);
        Ok(())
    }),
    ("a rejected submit that holds the upload", SEEN, |rig| {
        let one = rig.write(1)?;
        let mut frame = rig.flushed_and_drawn(&one)?;
        rig.canvas.spoil(&mut frame);
        rig.submit([frame]);
        Ok(())
    }),
    ("a rejected submit beside the upload", SEEN, |rig| {
        let one = rig.write(1)?;
        let (upload, mut pass) = (rig.flushed()?, rig.drawn(&one)?);
        rig.canvas.spoil(&mut pass);
        rig.submit([upload, pass]);
        Ok(())
    }),
    ("a rejected submit after a flush", SEEN, |rig| {
        let one = rig.write(1)?;
        let mut pass = rig.drawn(&one)?;
        rig.canvas.spoil(&mut pass);
        rig.arena.flush()?;
        rig.submit([pass]);
        Ok(())
    }),
];
