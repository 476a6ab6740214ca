//! The store against a GPU buffer that is a plain vector.

use proptest::prelude::*;

use super::block::Geometry;
use super::slots::{Lifetime, Slot};
use super::space::Request;
use super::state::Store;
use crate::plan::{Changes, Span, ones};

const ALIGNMENT: u32 = 64;
const CAPACITY: u32 = 16 << 10;

fn add(store: &mut Store, size: u32, lifetime: Lifetime, byte: u8) -> Option<Slot> {
    let fill = |slot: &mut [u8]| slot.fill(byte);
    store.take(size as usize, lifetime, fill).or_else(|| {
        store.make_room(Request::new(size.next_multiple_of(ALIGNMENT).into()), CAPACITY)?;
        store.add_slab(size, lifetime);
        store.take(size as usize, lifetime, fill)
    })
}

fn changes_of(store: &mut Store) -> Changes {
    let mut changes = Changes::default();
    store.changes(&mut changes);
    changes
}

/// Does the least that [`Changes`] allows: clears what is stale, and writes only what changed.
fn flush(store: &mut Store, gpu: &mut [u8]) {
    let changes = changes_of(store);
    let within = |span: &Span| span.start as usize..span.end as usize;
    changes.stale.iter().for_each(|span| gpu[within(span)].fill(0));
    for marks in &changes.values {
        let values = store.shadow().marked(marks).flat_map(|run| run.chunks(marks.size as usize));
        for (slot, bytes) in ones(marks.mask).zip(values) {
            gpu[(marks.offset + slot * marks.stride) as usize..][..bytes.len()]
                .copy_from_slice(bytes);
        }
    }
    for part in changes.parts {
        store.shadow().read(part, |run, bytes| {
            gpu[run.offset as usize..][..bytes.len()].copy_from_slice(bytes)
        });
    }
    store.commit();
}

#[test]
fn listing_the_changes_forgets_none_and_a_commit_forgets_all() {
    let mut store = Store::new(ALIGNMENT, CAPACITY);
    add(&mut store, 32, Lifetime::UntilRemoved, 1);
    assert_eq!([changes_of(&mut store).bytes, changes_of(&mut store).bytes], [32; 2]);
    store.commit();
    assert!(store.shadow().is_clean());
    assert_eq!(changes_of(&mut store).bytes, 0);
}

#[test]
fn a_small_part_of_a_large_value_is_listed_in_whole_rows() {
    let mut store = Store::new(ALIGNMENT, CAPACITY);
    add(&mut store, 16, Lifetime::UntilRemoved, 1);
    let large = add(&mut store, 1024, Lifetime::UntilRemoved, 1).unwrap();
    store.commit();
    for part in [20..24, 28..36, 1008..1024] {
        store.write(large, part).fill(2);
    }
    let changes = changes_of(&mut store);
    assert_eq!(
        (changes.parts, changes.values),
        (vec![64 + 16..64 + 48, 64 + 1008..64 + 1024], vec![])
    );
}

#[test]
fn one_element_of_an_array_is_one_word_of_marks() {
    let mut store = Store::new(ALIGNMENT, CAPACITY);
    let geometry = Geometry { offset: 0, stride: 16, size: 16, slots: 1000 };
    let array = store.add_array(Request::new(16_000), geometry, Lifetime::UntilRemoved);
    store.set_len(array, 1000);
    store.write(array.element(700, 16), 0..16).fill(1);
    let marks = changes_of(&mut store).values;
    assert_eq!(
        marks.iter().map(|it| (it.offset, it.mask)).collect::<Vec<_>>(),
        [(640 * 16, 1 << 60)]
    );
}

#[test]
fn a_part_of_any_element_of_an_array_is_listed() {
    let mut store = Store::new(ALIGNMENT, 100 * 1024);
    let geometry = Geometry { offset: 0, stride: 1024, size: 1024, slots: 100 };
    let array = store.add_array(Request::new(100 * 1024), geometry, Lifetime::UntilRemoved);
    store.set_len(array, 100);
    for index in [63, 64] {
        store.write(array.element(index, 1024), 16..32).fill(1);
    }
    let mut gpu = vec![0; 100 * 1024];
    flush(&mut store, &mut gpu);
    let written = (0..gpu.len()).filter(|&at| gpu[at] == 1);
    assert!(
        written.eq([63, 64].into_iter().flat_map(|index| index * 1024 + 16..index * 1024 + 32))
    );
}

#[test]
fn the_changes_of_a_value_go_with_it_and_those_of_its_neighbours_stay() {
    for part in [0..16, 0..528] {
        let mut store = Store::new(ALIGNMENT, CAPACITY);
        let slots = [(); 8].map(|()| add(&mut store, 528, Lifetime::UntilRemoved, 1).unwrap());
        let [.., gone, kept] = slots;
        assert_eq!({ gone.block }, { kept.block });
        store.commit();
        for slot in [gone, kept] {
            store.write(slot, part.clone()).fill(2);
        }
        store.remove(gone);
        store.begin_frame();
        assert_eq!(changes_of(&mut store).bytes, part.len() as u64);
    }
}

#[test]
fn padding_that_has_yet_to_be_cleared_outlasts_a_resize() {
    let mut store = Store::new(ALIGNMENT, CAPACITY);
    add(&mut store, 16, Lifetime::UntilRemoved, 1);
    store.mark_all();
    store.resize(CAPACITY / 2);
    let mut gpu = [0xee; ALIGNMENT as usize];
    flush(&mut store, &mut gpu);
    assert_eq!(gpu.split_at(16), (&[1; 16][..], &[0; 48][..]));
}

#[test]
fn a_log_names_only_the_values_that_it_sets() {
    let mut store = Store::new(ALIGNMENT, CAPACITY);
    let slots = [(); 100].map(|()| add(&mut store, 16, Lifetime::UntilRemoved, 1).unwrap());
    let mut log = store.logs.open();
    log.push(slots[70], &[2; 16]);
    store.logs.deliver(log);
    let named = (0..slots.len()).filter(|&index| store.holds(slots[index], &[2; 16]));
    assert_eq!(named.collect::<Vec<_>>(), [70]);
}

#[derive(Clone, Debug)]
enum Step {
    Add { size: u32, lifetime: Lifetime },
    Write { value: prop::sample::Index, start: prop::sample::Index, len: usize },
    Remove(prop::sample::Index),
    BeginFrame,
    Flush,
    LoseAll,
    ReleaseIdle,
}

fn step() -> impl Strategy<Value = Step> {
    let size = prop::sample::select(&[16_u32, 48, 64, 80, 528][..]);
    let lifetime = prop::sample::select(&[Lifetime::UntilRemoved, Lifetime::Frame][..]);
    prop_oneof![
        12 => (size, lifetime).prop_map(|(size, lifetime)| Step::Add { size, lifetime }),
        4 => (any::<[prop::sample::Index; 2]>(), 1..600_usize).prop_map(|([value, start], len)| Step::Write { value, start, len }),
        4 => any::<prop::sample::Index>().prop_map(Step::Remove),
        2 => Just(Step::BeginFrame),
        2 => Just(Step::Flush),
        1 => prop_oneof![Just(Step::LoseAll), Just(Step::ReleaseIdle)],
    ]
}

proptest! {
    #[test]
    fn the_changes_alone_bring_every_value_and_its_padding_up_to_date(
        steps in prop::collection::vec(step(), 0..400),
    ) {
        let (mut store, mut gpu) = (Store::new(ALIGNMENT, CAPACITY), vec![0; CAPACITY as usize]);
        let mut live: Vec<(Slot, Vec<u8>)> = Vec::new();
        for (step, byte) in steps.into_iter().chain([Step::Flush]).zip((1..=255).cycle()) {
            match step {
                Step::Add { size, lifetime } => {
                    let added = add(&mut store, size, lifetime, byte);
                    live.extend(added.map(|slot| (slot, vec![byte; size as usize])));
                }
                Step::Write { value, start, len } if !live.is_empty() => {
                    let (slot, bytes) = value.get_mut(&mut live);
                    let start = start.index(bytes.len());
                    let part = start..bytes.len().min(start + len);
                    store.write(*slot, part.clone()).fill(byte);
                    bytes[part].fill(byte);
                }
                Step::Remove(value) if !live.is_empty() => {
                    let index = value.index(live.len());
                    if live[index].0.lifetime() == Lifetime::UntilRemoved {
                        let (slot, _) = live.swap_remove(index);
                        store.remove(slot);
                        prop_assert!(!store.is_live(slot));
                    }
                }
                Step::BeginFrame => {
                    store.begin_frame();
                    live.retain(|(slot, _)| slot.lifetime() == Lifetime::UntilRemoved);
                }
                Step::Flush => {
                    flush(&mut store, &mut gpu);
                    for (slot, bytes) in &live {
                        let stride = bytes.len().next_multiple_of(ALIGNMENT as usize);
                        let (value, padding) = gpu[slot.offset as usize..][..stride].split_at(bytes.len());
                        prop_assert!(store.is_live(*slot) && value == bytes, "at {}", { slot.offset });
                        prop_assert!(padding.iter().all(|&byte| byte == 0), "at {}", { slot.offset });
                    }
                }
                Step::LoseAll => {
                    gpu[..store.flushed_len() as usize].fill(0xee);
                    store.mark_all();
                }
                Step::ReleaseIdle => store.release_idle(),
                Step::Write { .. } | Step::Remove(_) => {}
            }
            prop_assert_eq!(store.len(), live.len());
        }
    }
}
