//! The hash maps for keys that the arena makes itself, which need no guard against collisions.

use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};

pub(crate) type FastMap<K, V> = HashMap<K, V, BuildHasherDefault<rustc_hash::FxHasher>>;

/// For serial numbers. Neighbours stay neighbours, so what was made together is read together.
pub(crate) type SerialMap<V> = HashMap<u64, V, BuildHasherDefault<SerialHasher>>;

#[derive(Default)]
pub(crate) struct SerialHasher(u64);

impl Hasher for SerialHasher {
    fn write(&mut self, _: &[u8]) {
        unreachable!("a serial number is a `u64`");
    }

    /// A map takes its bucket from the low bits, and its tag from the highest seven.
    #[inline]
    fn write_u64(&mut self, number: u64) {
        self.0 = number ^ number << 57;
    }

    #[inline]
    fn finish(&self) -> u64 {
        self.0
    }
}
