//! Persistent asset ids.

use rustc_hash::FxHashSet;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::base::{Name, ResPath};

/// Allocates unique uids.
#[derive(Debug, Default)]
pub struct UidRegistry {
    used_uids: FxHashSet<Name>,
}

impl UidRegistry {
    /// Reserves a uid that an asset already has. Returns `false` if `uid` is empty or already reserved.
    pub fn claim(&mut self, uid: &str) -> bool {
        !uid.is_empty() && self.used_uids.insert(uid.into())
    }

    /// Returns an unused uid. It is derived from `path`, so that two clones of a project usually agree.
    pub fn assign(&mut self, path: &ResPath) -> String {
        let mut seed = 0;
        loop {
            let uid = format!("{:016x}", xxh3_64_with_seed(path.as_str().as_bytes(), seed));
            if self.claim(&uid) {
                return uid;
            }
            seed += 1;
        }
    }
}
