//! Defines the cache key of a job, which is a hash of everything that its result depends on.

use std::hash::Hash;

use xxhash_rust::xxh3::Xxh3Default;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Key(u128);

impl Key {
    pub fn of(dependencies: impl Hash) -> Key {
        let mut hasher = Xxh3Default::new();
        dependencies.hash(&mut hasher);
        Key(hasher.digest128())
    }
}
