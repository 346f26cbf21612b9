//! The steps that oxc takes to find a name, or to suggest another for it.

use std::hash::BuildHasher;

use oxc::str::{Ident, IdentBuildHasher};

const BUCKETS: usize = 1024;

/// The script's names by oxc's hash, which reads only some of their bytes and so collides easily.
pub(super) struct NameTable<'a>(Vec<Bucket<'a>>);

#[derive(Clone, Default)]
struct Bucket<'a> {
    names: Vec<Ident<'a>>,
    lookups: usize,
}

impl<'a> NameTable<'a> {
    pub fn new() -> Self {
        Self(vec![Bucket::default(); BUCKETS])
    }

    /// Counts lookups of a name. Each is compared with all that share its hash, earlier or later.
    pub fn look_up(&mut self, name: Ident<'a>, times: usize) -> usize {
        let bucket = &mut self.0[IdentBuildHasher.hash_one(name) as usize % BUCKETS];
        let mut steps = 0;
        if !bucket.names.contains(&name) {
            bucket.names.push(name);
            steps += bucket.lookups;
        }
        bucket.lookups += times;
        steps + times * (bucket.names.len() - 1)
    }
}

/// The labels in scope, or the members of the classes in scope, which oxc keeps in a list.
#[derive(Default)]
pub(super) struct NameList<'a>(pub Vec<Option<Ident<'a>>>);

impl NameList<'_> {
    /// Counts one lookup. For a missing name, oxc works out the edit distance to each name of about
    /// its length.
    pub fn look_up(&self, name: Ident) -> usize {
        let is_missing = !self.0.iter().flatten().any(|&it| it == name);
        let is_near = |other: &&Ident| is_missing && other.len().abs_diff(name.len()) <= 2;
        let distance = |other: &Ident| (other.len() + 16).saturating_mul(name.len());
        self.0
            .iter()
            .flatten()
            .filter(is_near)
            .map(distance)
            .fold(self.0.len(), usize::saturating_add)
    }
}
