//! A pool as a collection. None of this needs a device.

use std::collections::{HashMap, HashSet};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use proptest::prelude::*;
use uniform_arena::pool::OwnedId;
use uniform_arena::{Id, Pool, Uniform, Unpack};

#[test]
fn an_id_is_8_bytes_and_so_is_an_option_of_it() {
    assert_eq!([size_of::<Id<String>>(), size_of::<Option<Id<String>>>()], [8; 2]);
}

#[test]
fn an_id_field_is_two_words_with_the_index_on_top_and_none_is_zeros() {
    #[derive(Uniform, Unpack, Debug, PartialEq)]
    struct Links {
        #[uniform(id)]
        first: Id<u8>,
        #[uniform(id)]
        second: Option<Id<u8>>,
    }
    #[derive(Uniform)]
    struct Owner(#[uniform(id)] OwnedId<u8>, #[uniform(id)] Option<OwnedId<u8>>);

    let mut pool: Pool<u8> = (0..=255).collect();
    let links = Links { first: pool.ids().max().unwrap(), second: None };
    let [mut words, mut owned] = [[9_u32; 4]; 2];
    links.pack(bytemuck::bytes_of_mut(&mut words));
    assert_eq!([words[1] >> 6, words[2], words[3]], [255, 0, 0]);
    assert_eq!(Links::unpack(bytemuck::bytes_of(&words)).unwrap(), links);
    assert!(Links::unpack(&[0; 16]).unwrap_err().to_string().contains("unpack an `Option`"));

    Owner(pool.own(links.first).unwrap(), None).pack(bytemuck::bytes_of_mut(&mut owned));
    assert_eq!(owned, words);
}

#[test]
fn a_pool_goes_between_threads_if_its_values_do() {
    fn shares<T: Send + Sync>() {}
    shares::<Pool<String>>();
    shares::<OwnedId<std::rc::Rc<u8>>>();
    shares::<Id<std::rc::Rc<u8>>>();
}

#[test]
fn the_ids_of_a_dropped_pool_name_nothing_in_later_ones() {
    let mut dead = Vec::new();
    for _ in 0..100 {
        let mut pool = Pool::new();
        for _ in 0..3 {
            let id = pool.insert(1);
            assert!(!dead.iter().any(|old| pool.contains(old)));
            dead.push(id);
            pool.remove(id);
        }
        dead.push(pool.insert(2));
    }
}

#[test]
fn a_pool_that_is_refilled_past_its_generations_keeps_its_size_and_no_id_returns() {
    let (mut pool, mut other) = (Pool::new(), Pool::new());
    let (lasting, foreign) = (pool.insert(0), other.insert(0));
    let mut issued = HashSet::new();
    for round in 0..140_000 {
        // The second slot wears more slowly than the first.
        let ids: Vec<_> = (0..1 + round % 2).map(|_| pool.insert(1)).collect();
        assert!(ids.iter().all(|&id| issued.insert(id) && pool.contains(id)));
        pool.retain(|id, _| id == lasting);
    }
    assert_eq!((pool.slot_count(), pool[lasting]), (3, 0));
    pool.extend([2, 2]);
    other.extend([2, 2]);
    assert!(!issued.iter().any(|id| pool.contains(id) || other.contains(id)));
    assert!(!pool.contains(foreign));
    let dead = *issued.iter().min().unwrap();
    let panic = catch_unwind(AssertUnwindSafe(|| pool[dead])).unwrap_err();
    assert!(panic.downcast::<String>().unwrap().contains("was removed"));
}

#[test]
fn no_id_returns_from_slots_that_were_given_back() {
    let (mut pool, mut issued) = (Pool::new(), HashSet::new());
    for _ in 0..70_000 {
        assert!(issued.insert(pool.insert(())));
        pool.clear();
        pool.shrink_to_fit();
        assert_eq!(pool.slot_count(), 0);
    }
    drop(pool);
    let heirs: Vec<Pool<()>> = (0..10).map(|_| [()].into_iter().collect()).collect();
    assert!(!heirs.iter().flat_map(Pool::ids).any(|id| issued.contains(&id)));
}

#[test]
fn new_values_fill_the_lowest_slots_and_shrinking_gives_back_the_rest() {
    let mut pool: Pool<u32> = (0..100_000).collect();
    pool.retain(|_, value| *value % 10_000 == 5 && *value < 50_000);
    let kept: Vec<_> = pool.ids().collect();
    assert_eq!([0; 7].map(|value| pool.insert(value).index()), [0, 1, 2, 3, 4, 6, 7]);
    pool.shrink_to_fit();
    assert_eq!(pool.slot_count(), 40_006);
    assert!(kept.iter().all(|id| pool[id] == id.index()));
    assert_eq!((pool.id_at(40_005), pool.id_at(40_006)), (kept.last().copied(), None));
}

#[test]
fn set_if_changed_compares_packed_bytes_and_stores_skipped_fields() {
    #[derive(Uniform)]
    struct Part(f32, #[uniform(skip)] &'static str);

    let mut pool = Pool::new();
    let id = pool.insert(Part(f32::NAN, "old"));
    assert!(!pool.set_if_changed(id, Part(f32::NAN, "new")));
    assert_eq!(pool[id].1, "new");
    assert_eq!(
        [0.0, -0.0, -0.0].map(|x| pool.set_if_changed(id, Part(x, ""))),
        [true, true, false]
    );
}

#[test]
fn an_owned_value_is_left_out_at_its_last_drop_and_leaves_at_the_next_insert() {
    let (mut pool, payload) = (Pool::new(), Arc::new(()));
    let owned = pool.insert_owned(Arc::clone(&payload));
    let (id, shares) = (owned.id(), [owned.clone(), pool.own(&owned).unwrap()]);
    drop(owned);
    pool.remove_dropped();
    let begun = pool.ids();
    std::thread::spawn(|| drop(shares)).join().unwrap();

    assert_eq!((pool.len(), pool.iter().count(), pool.id_at(0)), (0, 0, None));
    assert!(begun.eq([id]) && pool.contains(id) && pool.own(id).is_none());
    assert_eq!(pool.insert(Arc::default()).index(), id.index());
    assert_eq!((pool.get(id), pool.len(), Arc::strong_count(&payload)), (None, 1, 1));
}

#[test]
fn a_value_may_own_others_of_its_pool_to_any_depth() {
    struct Node(#[allow(dead_code, reason = "it is only dropped")] Option<OwnedId<Node>>);

    let mut pool = Pool::new();
    drop((0..50_000).fold(None, |child, _| Some(pool.insert_owned(Node(child)))));
    pool.shrink_to_fit();
    assert_eq!(pool.slot_count(), 0);
}

#[test]
fn indexing_with_a_dead_or_foreign_id_panics_and_says_which() {
    let (mut pool, mut other) = (Pool::new(), Pool::new());
    let (dead, foreign) = (pool.insert(1), other.insert(2));
    pool.remove(dead);
    pool.insert(3);
    for (id, phrase) in [(dead, "was removed"), (foreign, "another pool")] {
        let read = catch_unwind(AssertUnwindSafe(|| pool[id]));
        let write = catch_unwind(AssertUnwindSafe(|| pool[&id] = 4));
        for panic in [read.unwrap_err(), write.unwrap_err()] {
            assert!(panic.downcast::<String>().unwrap().contains(phrase));
        }
        assert_eq!((pool.get_mut(id).copied(), pool.remove(id)), (None, None));
    }
    assert_eq!(pool.values().collect::<Vec<_>>(), [&3]);
}

#[derive(Clone, Debug)]
enum Step {
    Insert(u8),
    Remove(prop::sample::Index),
    Retain(u32),
    AddInChunks(usize),
    Clear,
    Shrink,
    Own(prop::sample::Index),
    DropOwner(prop::sample::Index),
}

fn step() -> impl Strategy<Value = Step> {
    prop_oneof![
        8 => (1..60_u8).prop_map(Step::Insert),
        16 => any::<prop::sample::Index>().prop_map(Step::Remove),
        2 => (2..5_u32).prop_map(Step::Retain),
        2 => prop_oneof![0..200_usize, Just(usize::MAX)].prop_map(Step::AddInChunks),
        1 => Just(Step::Clear),
        2 => Just(Step::Shrink),
        12 => any::<prop::sample::Index>().prop_map(Step::Own),
        8 => any::<prop::sample::Index>().prop_map(Step::DropOwner),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(64))]

    #[test]
    fn it_answers_as_a_hash_map_does(steps in prop::collection::vec(step(), 0..100)) {
        let (mut pool, mut map, mut issued) = (Pool::new(), HashMap::new(), Vec::new());
        let (mut owners, mut dropped) = (Vec::<OwnedId<u32>>::new(), HashMap::new());
        for step in steps {
            if !matches!(step, Step::Remove(_) | Step::Own(_) | Step::DropOwner(_)) {
                dropped.clear();
            }
            match step {
                Step::Insert(count) => for value in 0..u32::from(count) {
                    let id = pool.insert(value);
                    prop_assert!(!issued.contains(&id));
                    issued.push(id);
                    map.insert(id, value);
                },
                Step::Remove(_) | Step::Own(_) if issued.is_empty() => {}
                Step::Remove(id) => {
                    let id = id.get(&issued);
                    prop_assert_eq!(pool.remove(id), map.remove(id).or(dropped.remove(id)));
                }
                Step::Own(id) => {
                    let owner = pool.own(id.get(&issued));
                    prop_assert_eq!(owner.is_some(), map.contains_key(id.get(&issued)));
                    owners.extend(owner);
                }
                Step::DropOwner(_) if owners.is_empty() => {}
                Step::DropOwner(at) => {
                    let id = owners.swap_remove(at.index(owners.len())).id();
                    if owners.iter().all(|owner| owner.id() != id) {
                        dropped.extend(map.remove_entry(&id));
                    }
                }
                Step::Shrink => {
                    pool.shrink_to_fit();
                    let last = map.keys().map(|id| id.index() as usize + 1).max();
                    prop_assert_eq!(pool.slot_count(), last.unwrap_or(0));
                }
                Step::Retain(divisor) => {
                    pool.retain(|id, value| (id.index() + *value) % divisor != 0);
                    map.retain(|id, value| (id.index() + *value) % divisor != 0);
                }
                Step::AddInChunks(slots) => {
                    pool.chunks_mut(slots).flatten().for_each(|(id, value)| *value += id.index());
                    map.iter_mut().for_each(|(id, value)| *value += id.index());
                }
                Step::Clear => {
                    pool.clear();
                    map.clear();
                }
            }
            prop_assert_eq!([pool.len(), pool.iter().len()], [map.len(); 2]);
            prop_assert!(issued.iter().all(|id| pool.get(id) == map.get(id).or(dropped.get(id))));
            prop_assert_eq!(&pool.iter().map(|(id, &value)| (id, value)).collect::<HashMap<_, _>>(), &map);
        }
    }
}
