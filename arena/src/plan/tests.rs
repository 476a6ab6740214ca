use proptest::prelude::*;

use super::changes::*;
use super::choice::*;
use super::costs::Costs;

/// A copy costs as much as 1,000 bytes, and a scatter as much as ten copies.
fn terms(forced: Option<Route>) -> Pricing {
    let costs = Costs {
        per_copy: 1000.0,
        per_copied_byte: 1.0,
        per_cached_byte: 1.0,
        per_scatter: 10_000.0,
        per_record: 10.0,
        per_scattered_byte: 2.0,
        ..Costs::SOFTWARE
    };
    Pricing { costs, forced }
}

/// Changes to values of 16 bytes that lie 256 apart, with a mask for each 64 of them.
fn changes(words: &[u64]) -> Changes {
    let marks = |(&mask, word): (&u64, u32)| Marks {
        offset: word * 64 * 256,
        stride: 256,
        size: 16,
        mask,
        block: word,
        first: 0,
    };
    let values = words.iter().zip(0..).map(marks).filter(|marks| marks.mask != 0).collect();
    let mut changes = Changes { values, ..Changes::default() };
    changes.count();
    changes
}

fn plan(changes: &Changes, terms: Pricing, can_scatter: bool) -> Plan {
    let mut plan = Plan { clears: vec![1..2, 3..4], copies: vec![1..2, 3..4], scatter: true };
    plan.choose(changes, terms, can_scatter);
    plan
}

#[test]
fn a_gap_is_copied_over_only_while_that_is_cheaper_than_another_copy() {
    let plan = plan(&changes(&[1 | 1 << 3 | 1 << 7]), terms(None), true);
    assert_eq!(plan.copies, [0..3 * 256 + 16, 7 * 256..7 * 256 + 16]);
    assert_eq!((plan.route(), plan.clears.len()), (Route::MergedCopies, 0));
}

#[test]
fn many_lone_changes_are_scattered_where_the_device_can() {
    let route = |words, can_scatter| plan(&changes(words), terms(None), can_scatter).route();
    assert_eq!(route(&[1; 10], true), Route::MergedCopies);
    assert_eq!(route(&[1; 11], true), Route::Scatter);
    assert_eq!(route(&[1; 11], false), Route::MergedCopies);
    assert_eq!(route(&[], true), Route::Clean);
}

#[test]
fn changes_that_lie_close_are_priced_as_cached() {
    let costs = Costs { per_cached_byte: 0.01, cache_bytes: 64 * 256, ..terms(None).costs };
    let route = |words| plan(&changes(words), Pricing { costs, forced: None }, false).route();
    assert_eq!(route(&[1, 1]), Route::OneCopy);
    assert_eq!(route(&[1, 0, 1]), Route::MergedCopies);
}

#[test]
fn a_forced_route_is_taken_whatever_it_costs() {
    for route in [Route::OneCopy, Route::MergedCopies, Route::Scatter] {
        for words in [&[1; 2][..], &[1; 50]] {
            assert_eq!(plan(&changes(words), terms(Some(route)), true).route(), route);
        }
    }
}

#[test]
fn a_large_value_takes_a_record_for_each_256_bytes() {
    let values = vec![Marks { offset: 0, stride: 768, size: 528, mask: 0b101, block: 0, first: 0 }];
    let mut changes = Changes { values, parts: vec![4096..4112, 8192..8464], ..Changes::default() };
    changes.count();
    assert_eq!((changes.bytes, changes.records), (2 * 528 + 16 + 272, 2 * 3 + 1 + 2));
}

fn spans() -> impl Strategy<Value = Vec<Span>> {
    prop::collection::vec((0..4000_u32, 1..40_u32), 0..6).prop_map(|rows| {
        let mut spans = rows.iter().map(|(start, len)| start * ROW..(start + len) * ROW).collect();
        merge(&mut spans, 0);
        spans
    })
}

proptest! {
    #[test]
    fn every_plan_covers_every_change(
        words in prop::collection::vec(any::<(u64, u64, u64)>(), 0..4),
        parts in spans(),
        stale in spans(),
        per_copy in 0.0..40_000.0,
        can_scatter: bool,
    ) {
        let words: Vec<_> = words.iter().map(|(a, b, c)| a & b & c).collect();
        let mut changes = Changes { parts, stale, ..changes(&words) };
        changes.count();
        let terms = Pricing { costs: Costs { per_copy, ..terms(None).costs }, forced: None };
        let plan = plan(&changes, terms, can_scatter);
        if plan.scatter {
            prop_assert!(can_scatter && plan.copies.is_empty());
            prop_assert_eq!(plan.clears, changes.stale);
        } else {
            prop_assert!(plan.clears.is_empty());
            prop_assert!(plan.copies.windows(2).all(|pair| pair[0].end < pair[1].start));
            let slots = (0..words.len() as u32 * 64).filter(|slot| words[*slot as usize / 64] >> (slot % 64) & 1 == 1);
            for span in slots.map(|slot| slot * 256..slot * 256 + 16).chain(changes.parts).chain(changes.stale) {
                prop_assert!(plan.copies.iter().any(|copy| copy.start <= span.start && span.end <= copy.end));
            }
        }
    }

    #[test]
    fn runs_and_masks_name_the_same_bits(word: u64, start in 0..200_u32, len in 0..200_u32) {
        let set: Vec<_> = (0..64).filter(|bit| word >> bit & 1 == 1).collect();
        prop_assert_eq!(&ones(word).collect::<Vec<_>>(), &set);
        prop_assert_eq!(runs(word).flatten().collect::<Vec<_>>(), set);
        let bits = masks(start..start + len).flat_map(|(word, mask)| runs(mask).flatten().map(move |bit| word * 64 + bit));
        prop_assert!(bits.eq(start..start + len));
    }
}
