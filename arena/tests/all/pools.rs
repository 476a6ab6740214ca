//! A pool as a collection. None of this needs a device.

use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};

use proptest::prelude::*;
use uniform_arena::{Id, Pool, Uniform};

#[test]
fn an_id_is_8_bytes_and_packs_as_its_index() {
    assert_eq!([size_of::<Id<String>>(), size_of::<Option<Id<String>>>()], [8; 2]);
    let pool: Pool<u8> = (0..=255).collect();
    let (last, mut bytes) = (pool.ids().max().unwrap(), [9; 4]);
    last.pack(&mut bytes);
    assert_eq!((pool[last], bytes), (255, [255, 0, 0, 0]));
}

#[test]
fn a_pool_goes_between_threads_if_its_values_do() {
    fn shares<T: Send + Sync>() {}
    shares::<Pool<String>>();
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
fn a_slot_is_retired_before_an_id_could_return() {
    let mut pool = Pool::new();
    let first = pool.insert(());
    let mut last = first;
    for _ in 0..70_000 {
        assert_eq!(pool.remove(last), Some(()));
        last = pool.insert(());
        assert!(!pool.contains(first));
    }
    assert!((2..=3).contains(&pool.slot_count()), "{}", pool.slot_count());
    assert_eq!(pool.ids().collect::<Vec<_>>(), [last]);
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
}

fn step() -> impl Strategy<Value = Step> {
    prop_oneof![
        8 => (1..60_u8).prop_map(Step::Insert),
        16 => any::<prop::sample::Index>().prop_map(Step::Remove),
        2 => (2..5_u32).prop_map(Step::Retain),
        2 => prop_oneof![0..200_usize, Just(usize::MAX)].prop_map(Step::AddInChunks),
        1 => Just(Step::Clear),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(64))]

    #[test]
    fn it_answers_as_a_hash_map_does(steps in prop::collection::vec(step(), 0..60)) {
        let (mut pool, mut map, mut issued) = (Pool::new(), HashMap::new(), Vec::new());
        for step in steps {
            match step {
                Step::Insert(count) => for value in 0..u32::from(count) {
                    let id = pool.insert(value);
                    prop_assert!(!issued.contains(&id));
                    issued.push(id);
                    map.insert(id, value);
                },
                Step::Remove(_) if issued.is_empty() => {}
                Step::Remove(id) => prop_assert_eq!(pool.remove(id.get(&issued)), map.remove(id.get(&issued))),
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
            prop_assert!(issued.iter().all(|id| pool.get(id) == map.get(id)));
            prop_assert_eq!(&pool.iter().map(|(id, &value)| (id, value)).collect::<HashMap<_, _>>(), &map);
        }
    }
}
