//! 100,000 frames of churn around a steady live set, on a real adapter: handles of mixed sizes,
//! a lasting pool, passing pools, a pool that is refilled past its generations, and lists.
//!
//! It takes minutes, so only `cargo test -p uniform-arena --test soak -- --nocapture` runs it.

#[allow(unused, reason = "nothing is drawn")]
#[path = "../examples/common/mod.rs"]
mod common;

use fastrand::Rng;
use glam::Vec4;
use uniform_arena::{Arena, Handle, Id, Pool};

const FRAMES: u32 = 100_000;
const LIVE: usize = 2000;
const REPLACED_PER_FRAME: usize = 20;
const REFILLED: usize = 64;

/// The favoured size moves on this often, so that room freed by one size must serve another.
const FRAMES_PER_PHASE: u32 = 500;

/// A live value of any size, and the bytes of its slot.
struct Value {
    remove: Box<dyn FnOnce(&mut Arena)>,
    room: u64,
}

fn insert<const ROWS: usize>(arena: &mut Arena) -> Value {
    let handle: Handle<[Vec4; ROWS]> = arena.insert(&[Vec4::ONE; ROWS]).unwrap();
    let room = (ROWS as u64 * 16).next_multiple_of(256);
    Value { remove: Box::new(move |arena| arena.remove(handle).unwrap()), room }
}

const SIZES: [fn(&mut Arena) -> Value; 6] =
    [insert::<1>, insert::<128>, insert::<8>, insert::<40>, insert::<17>, insert::<64>];

/// Replaces some of the pool's values, and pushes its list, a list of values, and now and then
/// one of a pool that is dropped at once.
fn push_lists(arena: &mut Arena, pool: &mut Pool<Vec4>, ids: &mut [Id<Vec4>], random: &mut Rng) {
    for _ in 0..REPLACED_PER_FRAME {
        let id = &mut ids[random.usize(..LIVE)];
        pool.remove(*id).unwrap();
        *id = pool.insert(Vec4::ONE);
    }
    arena.push_list(pool, &ids[..random.usize(..200)]).unwrap();
    arena.push_values::<Vec4>(pool.values().take(random.usize(..50))).unwrap();
    if random.u8(..10) == 0 {
        let passing: Pool<Vec4> = pool.values().take(random.usize(..200)).copied().collect();
        arena.push_list(&passing, passing.ids()).unwrap();
    }
}

/// Empties `pool` and fills it again, twice, so that its slots use up their generations three
/// times in all. The first filling dies by the drop of its owners.
fn refill(pool: &mut Pool<Vec4>) {
    pool.clear();
    drop((0..REFILLED).map(|_| pool.insert_owned(Vec4::ONE)).collect::<Vec<_>>());
    pool.extend([Vec4::ONE; REFILLED]);
}

fn resident_bytes() -> usize {
    memory_stats::memory_stats().expect("this system reports memory use").physical_mem
}

#[test]
fn memory_is_flat_and_the_buffer_stays_near_the_live_set() {
    let (device, queue) = common::open().unwrap();
    let mut arena = Arena::new(&device, &queue);
    let mut random = Rng::with_seed(1);
    let mut live: Vec<_> = (0..LIVE).map(|_| SIZES[0](&mut arena)).collect();
    let mut room: u64 = live.iter().map(|value| value.room).sum();
    let mut pool: Pool<Vec4> = [Vec4::ONE; LIVE].into_iter().collect();
    let mut ids: Vec<_> = pool.ids().collect();
    let mut refilled = Pool::new();
    let first_of_refilled = refilled.insert(Vec4::ONE);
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
        push_lists(&mut arena, &mut pool, &mut ids, &mut random);
        refill(&mut refilled);
        assert!(!refilled.contains(first_of_refilled));
        arena.push_list(&refilled, refilled.ids()).unwrap();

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
            // One page of lists, and the copies of three pools.
            assert!(arena.stats().list_bytes <= (64 + 32 + 4 + 1) << 10);
            println!("frame {frame}: {} KiB resident, {:?}", resident_bytes() >> 10, arena.stats());
        }
    }
    println!(
        "live slots peaked at {peak_room} bytes; the buffer, at {worst_ratio:.2} times the peak so far"
    );
    assert!(worst_ratio <= 2.5);
    assert_eq!([pool.slot_count(), refilled.slot_count()], [LIVE, REFILLED]);
    let (early, late) = resident.split_at(resident.len() / 2);
    let most = |samples: &[usize]| samples.iter().copied().max().unwrap();
    assert!(most(late) <= most(early) + (2 << 20));
}
