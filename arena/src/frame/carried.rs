//! Which uploads of `flush_into` carry each aligned unit of the arena's buffer.

use std::ops::Range;

use smallvec::SmallVec;

use crate::plan::{masks, runs};

/// With more open uploads than this of one word or pool, the middle ones are forgotten, so that
/// thousands of flushes into one encoder cost each bind a constant.
pub(crate) const UPLOADS_TOLD_APART: usize = 8;

/// What one upload carries of 64 units.
#[derive(Clone, Copy, Debug)]
struct Share {
    upload: u64,
    units: u64,
    /// Those of which the GPU has no earlier value.
    fresh: u64,
}

#[derive(Debug, Default)]
pub(super) struct Carried {
    /// Oldest first.
    words: Vec<SmallVec<[Share; 1]>>,
    /// No earlier upload matters any more. Their shares go when their word is next written.
    pub first_upload: u64,
}

impl Carried {
    pub fn resize(&mut self, units: u32) {
        self.words.resize_with(units.div_ceil(u64::BITS) as usize, SmallVec::new);
        self.words.shrink_to_fit();
    }

    /// Adds 64 units, from `first` on.
    #[inline]
    pub fn add_from(&mut self, upload: u64, first: u32, units: u64, fresh: u64) {
        let (word, shift) = (first / u64::BITS, first % u64::BITS);
        self.add_word(word, Share { upload, units: units << shift, fresh: fresh << shift });
        let [units, fresh] = [units, fresh].map(|bits| bits.unbounded_shr(u64::BITS - shift));
        self.add_word(word + 1, Share { upload, units, fresh });
    }

    pub fn add_range(&mut self, upload: u64, range: Range<u32>, is_fresh: bool) {
        for (word, units) in masks(range) {
            self.add_word(word, Share { upload, units, fresh: if is_fresh { units } else { 0 } });
        }
    }

    /// Calls `visit` with each upload that carries some of `range`, and whether it carries a fresh
    /// unit of that before `filled_end`.
    #[inline(always)]
    pub fn visit(&self, range: Range<u32>, filled_end: u32, mut visit: impl FnMut(u64, bool)) {
        for (word, units) in masks(range) {
            for share in &self.words[word as usize] {
                if share.units & units != 0 && share.upload >= self.first_upload {
                    let first_fresh = (share.fresh & units).trailing_zeros();
                    let is_fresh = first_fresh < u64::BITS;
                    visit(share.upload, is_fresh && word * u64::BITS + first_fresh < filled_end);
                }
            }
        }
    }

    /// The same for one unit, as a value has.
    #[inline(always)]
    pub fn visit_one(&self, unit: u32, mut visit: impl FnMut(u64, bool)) {
        let bit = 1 << (unit % u64::BITS);
        for share in &self.words[(unit / u64::BITS) as usize] {
            if share.units & bit != 0 && share.upload >= self.first_upload {
                visit(share.upload, share.fresh & bit != 0);
            }
        }
    }

    pub fn rewrites_after(&self, oldest: u64) -> impl Iterator<Item = (Range<u32>, u64)> {
        self.words.iter().zip((0..).step_by(u64::BITS as usize)).flat_map(move |(shares, first)| {
            shares.iter().filter(move |share| share.upload > oldest).flat_map(move |share| {
                let rewritten = runs(share.units & !share.fresh);
                rewritten.map(move |run| (first + run.start..first + run.end, share.upload))
            })
        })
    }

    #[inline]
    fn add_word(&mut self, word: u32, share: Share) {
        if share.units == 0 {
            return;
        }
        let shares = &mut self.words[word as usize];
        match &mut shares[..] {
            [.., last] if last.upload == share.upload => {
                last.units |= share.units;
                last.fresh |= share.fresh;
            }
            [only] if only.upload < self.first_upload => *only = share,
            _ => append(shares, share, self.first_upload),
        }
    }
}

fn append(shares: &mut SmallVec<[Share; 1]>, share: Share, first_upload: u64) {
    shares.retain(|earlier| earlier.upload >= first_upload);
    if shares.len() >= UPLOADS_TOLD_APART {
        let mut seen = 0;
        shares.retain(|earlier| {
            let repeated = earlier.units & seen & share.units & !earlier.fresh;
            seen |= earlier.units;
            earlier.units &= !repeated;
            earlier.units != 0
        });
    }
    shares.push(share);
}
