//! Newtypes, flags and conversions, with their samples.

use std::time::Duration;

use glam::{Mat4, Vec3};
use uniform_arena::{Uniform, Unpack};

use super::sample::{Probe, Sample};

#[derive(Uniform, Unpack, PartialEq)]
#[uniform(transparent)]
pub struct Bits(u32);

#[derive(Uniform, Unpack, PartialEq)]
#[uniform(transparent)]
pub struct Tint(#[uniform(vector)] [f32; 3]);

#[derive(Uniform, Unpack, PartialEq)]
#[uniform(transparent)]
pub struct Clear<T>(T);

impl Sample for Bits {
    const IS_SCALAR: bool = true;

    fn sample(probe: &mut Probe, place: &str, _: &str) -> Self {
        Self(Sample::sample(probe, place, ""))
    }
}

impl Sample for Tint {
    fn sample(probe: &mut Probe, place: &str, _: &str) -> Self {
        Self(Sample::sample(probe, place, "vector"))
    }
}

impl<T: Sample> Sample for Clear<T> {
    fn sample(probe: &mut Probe, place: &str, _: &str) -> Self {
        Self(T::sample(probe, place, ""))
    }
}

bitflags::bitflags! {
    /// Stands for another crate's flags, which need the attribute on each field.
    #[derive(PartialEq)]
    pub struct Sides: u8 {
        const FRONT = 1;
        const BACK = 2;
    }

    #[derive(Uniform, Unpack, PartialEq)]
    #[uniform(bitflags)]
    pub struct Layers: u32 {
        const GROUND = 1;
        const SKY = 1 << 31;
        const _ = !0;
    }
}

impl Sample for Sides {
    fn sample(probe: &mut Probe, place: &str, form: &str) -> Self {
        let bits = probe.reads.len() as u8 | 0x80;
        let in_array = form == "bitflags" && place.ends_with(']');
        probe.expect("u32", &format!("{place}{}", if in_array { ".x" } else { "" }), bits.into());
        Self::from_bits_retain(bits)
    }
}

impl Sample for Layers {
    const IS_SCALAR: bool = true;

    fn sample(probe: &mut Probe, place: &str, _: &str) -> Self {
        Self::from_bits_retain(Sample::sample(probe, place, ""))
    }
}

/// The fields that cannot be unpacked.
#[derive(Uniform)]
pub struct Converted {
    #[uniform(with = Duration::as_secs_f32, into = f32)]
    time: Duration,
    eye: &'static Vec3,
    #[uniform(with = reversed, into = [u32; 2], vector)]
    size: [u32; 2],
    #[uniform(packed)]
    weights: &'static [f32; 5],
    joints: [&'static Mat4; 2],
}

fn reversed(&[first, second]: &[u32; 2]) -> [u32; 2] {
    [second, first]
}

impl Sample for Converted {
    fn sample(probe: &mut Probe, place: &str, _: &str) -> Self {
        let at = |name: &str| format!("{place}.{name}");
        Self {
            time: Duration::from_secs_f32(Sample::sample(probe, &at("time"), "")),
            eye: Box::leak(Sample::sample(probe, &at("eye"), "")),
            size: reversed(&Sample::sample(probe, &at("size"), "vector")),
            weights: Box::leak(Sample::sample(probe, &at("weights"), "packed")),
            joints: Box::leak(Box::<[Mat4; 2]>::sample(probe, &at("joints"), "")).each_ref(),
        }
    }
}
