//! Reading values back. The conformance corpus has the round trip of every field type.

use glam::{Vec2, Vec4};
use uniform_arena::{Error, Handle, Raw, Uniform, Unpack, field};

use crate::support::Gpu;

#[derive(Uniform, Unpack, Clone, Copy, Debug, PartialEq)]
enum Mode {
    Wire = 40,
    Solid,
}

#[derive(Uniform, Unpack, Debug, PartialEq)]
struct Brush<Tag> {
    on: bool,
    #[uniform(skip)]
    tag: Tag,
    #[uniform(into = [f32; 2], vector)]
    size: (f32, f32),
    #[uniform(array)]
    modes: [Mode; 2],
}

/// By std140: `on` at 0, `size` at 8, and the modes at 16 and 32. The rest is padding.
const WORDS: [u32; 12] = [2, !0, 1f32.to_bits(), 2f32.to_bits(), 41, !0, !0, !0, 40, !0, !0, !0];

#[test]
fn padding_is_ignored_and_a_skipped_field_gets_its_default() {
    let modes = [Mode::Solid, Mode::Wire];
    let expected = Brush { on: true, tag: String::new(), size: (1., 2.), modes };
    assert_eq!(Brush::unpack(bytemuck::bytes_of(&WORDS)), Ok(expected));
    assert_eq!(Raw::<[u32; 3]>::unpack(bytemuck::bytes_of(&WORDS)), Ok(Raw([2, !0, WORDS[2]])));
}

#[test]
fn too_few_bytes_and_unknown_variants_are_errors_with_their_numbers() {
    let refusal = |bytes: &[u8]| Brush::<()>::unpack(bytes).unwrap_err().to_string();
    let short = refusal(&bytemuck::bytes_of(&WORDS)[..47]);
    assert!(short.contains("Brush<()>`: it takes 48 bytes, and got 47"), "{short}");
    let mut words = WORDS;
    words[8] = 42;
    let unknown = refusal(bytemuck::bytes_of(&words));
    assert!(unknown.contains("Mode`: 42 is none of its values"), "{unknown}");
}

#[test]
fn flags_too_wide_for_their_type_are_an_error() {
    bitflags::bitflags! {
        #[derive(Uniform, Unpack, Debug, PartialEq)]
        #[uniform(bitflags)]
        struct Sides: u8 {
            const FRONT = 1;
        }
    }

    assert_eq!(Sides::unpack(&[1, 0, 0, 0]), Ok(Sides::FRONT));
    assert!(Sides::unpack(&[1, 1, 0, 0]).unwrap_err().to_string().contains("257 is none"));
}

#[test]
fn get_gives_what_was_last_set_while_the_value_lives() {
    let mut arena = Gpu::noop().arena();
    let brush = Brush { on: false, tag: 9, size: (0., 1.), modes: [Mode::Wire; 2] };
    let handle = arena.insert(&brush).unwrap();
    arena.flush().unwrap();
    arena.set_field(handle, field!(Brush<i32>, on), &true).unwrap();
    assert_eq!(arena.get(handle), Ok(Brush { on: true, tag: 0, ..brush }));
    arena.remove(handle).unwrap();
    assert!(matches!(arena.get(handle), Err(Error::Stale { .. })));
}

#[test]
fn get_gives_zeros_past_a_prefix_and_not_its_neighbour() {
    let mut arena = Gpu::noop().arena();
    let short: Handle<[Vec2; 40]> = arena.insert_prefix(&[Vec2::ONE]).unwrap();
    arena.insert(&Vec4::NAN).unwrap();
    let read = arena.get(short).unwrap();
    assert_eq!((read[0], &read[1..]), (Vec2::ONE, &[Vec2::ZERO; 39][..]));
}
