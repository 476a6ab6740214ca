//! The hash map for keys that the arena makes itself, which need no guard against collisions.

use std::collections::HashMap;
use std::hash::BuildHasherDefault;

pub(crate) type FastMap<K, V> = HashMap<K, V, BuildHasherDefault<rustc_hash::FxHasher>>;
