//! Turns shader names into Rust identifiers that do not collide.

use std::collections::HashMap;

const KEYWORDS: &str = "Self abstract as async await become box break const continue crate do dyn \
    else enum extern false final fn for gen if impl in let loop macro match mod move mut override \
    priv pub ref return self static struct super trait true try type typeof unsafe unsized use \
    virtual where while yield";

/// What the output may import or implement.
const IMPORTS: &str = "Default Uniform Mat2 Mat3 Mat4 Vec2 Vec3 Vec4 IVec2 IVec3 IVec4 UVec2 \
    UVec3 UVec4 BVec2 BVec3 BVec4";

/// One scope: the types of the output, or the fields of a struct.
#[derive(Default)]
pub struct Names {
    /// Each name in use, with the last number that was put after it.
    taken: HashMap<String, u32>,
}

impl Names {
    pub fn for_types() -> Self {
        Self { taken: IMPORTS.split(' ').map(|name| (name.into(), 1)).collect() }
    }

    pub fn claim(&mut self, mut wanted: String) -> String {
        wanted.retain(unicode_ident::is_xid_continue);
        if !wanted.starts_with(unicode_ident::is_xid_start) {
            wanted.insert_str(0, if wanted.is_empty() { "_0" } else { "_" });
        } else if KEYWORDS.split(' ').any(|keyword| keyword == wanted) {
            wanted.push('_');
        }
        let mut name = wanted.clone();
        while self.taken.contains_key(&name) {
            let number = self.taken.entry(wanted.clone()).or_default();
            *number += 1;
            name = format!("{wanted}{number}");
        }
        self.taken.insert(name.clone(), 1);
        name
    }
}
