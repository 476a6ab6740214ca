//! 100,000 frames of churn in mixed sizes around a steady live set, on a real adapter.
//!
//! It takes minutes, so only `cargo test -p uniform-arena --test soak -- --nocapture` runs it.

#[allow(unused, reason = "nothing is drawn")]
#[path = "../examples/common/mod.rs"]
mod common;

use glam::Vec4;
use uniform_arena::{Arena, Handle};

const FRAMES: u32 = 100_000;
const LIVE: usize = 2000;
const REPLACED_PER_FRAME: usize = 20;

/// The favoured size moves on this often, so that room freed by one size must serve another.
const FRAMES_PER_PHASE: u32 = 500;

/// A live value of any size, and the bytes of its slot.
struct Tenant {
    remove: Box<dyn FnOnce(&mut Arena)>,
    room: u64,
}

fn tenant<const ROWS: usize>(arena: &mut Arena) -> Tenant {
    let handle: Handle<[Vec4; ROWS]> = arena.insert(&[Vec4::ONE; ROWS]).unwrap();
    let room = (ROWS as u64 * 16).next_multiple_of(256);
    Tenant { remove: Box::new(move |arena| arena.remove(handle).unwrap()), room }
}

const SIZES: [fn(&mut Arena) -> Tenant; 6] =
    [tenant::<1>, tenant::<128>, tenant::<8>, tenant::<40>, tenant::<17>, tenant::<64>];

fn resident_bytes() -> usize {
    memory_stats::memory_stats().expect("this system reports memory use").physical_mem
}

#[test]
fn memory_is_flat_and_the_buffer_stays_near_the_live_set() {
    let (device, queue) = common::open().unwrap();
    let mut arena = Arena::new(&device, &queue);
    let mut random = fastrand::Rng::with_seed(1);
    let mut live: Vec<_> = (0..LIVE).map(|_| SIZES[0](&mut arena)).collect();
    let mut room: u64 = live.iter().map(|tenant| tenant.room).sum();
    let (mut peak_room, mut worst_ratio, mut resident) = (0, 0.0_f64, Vec::new());

    for frame in 1..=FRAMES {
        arena.begin_frame();
        let favoured = (frame / FRAMES_PER_PHASE) as usize % SIZES.len();
        for _ in 0..REPLACED_PER_FRAME {
            let size = if random.u8(..4) == 0 { random.usize(..SIZES.len()) } else { favoured };
            let heir = SIZES[size](&mut arena);
            room += heir.room;
            let gone = std::mem::replace(&mut live[random.usize(..LIVE)], heir);
            room -= gone.room;
            (gone.remove)(&mut arena);
        }
        let pushes = random.u64(..20);
        (0..pushes).for_each(|_| _ = arena.push(&Vec4::ONE).unwrap());

        let mut encoder = device.create_command_encoder(&Default::default());
        arena.flush_into(&mut encoder).unwrap();
        queue.submit([encoder.finish()]);
        if frame % 3 == 0 {
            device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
        }

        peak_room = peak_room.max(room + pushes * 256);
        worst_ratio = worst_ratio.max(arena.buffer().size() as f64 / peak_room as f64);
        if frame % (FRAMES / 10) == 0 {
            resident.push(resident_bytes());
            println!("frame {frame}: {} KiB resident, {:?}", resident_bytes() >> 10, arena.stats());
        }
    }
    println!(
        "live slots peaked at {peak_room} bytes; the buffer, at {worst_ratio:.2} times the peak so far"
    );
    assert!(worst_ratio <= 2.5);
    let (early, late) = resident.split_at(resident.len() / 2);
    let most = |samples: &[usize]| samples.iter().copied().max().unwrap();
    assert!(most(late) <= most(early) + (2 << 20));
}
