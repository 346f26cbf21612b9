//! Finds the tools whose names are nearest to one that a script wrote, and spells them as the
//! script would.

use std::{cmp::Reverse, collections::HashMap};

use oxc::syntax::identifier::is_identifier_name;

use super::{
    Context,
    suggest::{MAX_NAME_BYTES, letters, near_names},
};
use crate::{Spelling, ToolPath};

const MAX_LISTED: usize = 10;
/// How many of the likeliest names are compared letter by letter.
const MAX_COMPARED: usize = 30;

/// How a script writes a tool's name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    /// `users:list`
    Name,
    /// `tools.users.list`
    Member,
}

/// Tool names, prepared so that ranking thousands of them takes microseconds.
pub(super) struct Names<'n>(Vec<(&'n str, [Fingerprint; 2])>);

/// A name's letters and pairs of letters, each hashed to one bit.
#[derive(Clone, Copy)]
struct Fingerprint([u128; 2]);

impl Fingerprint {
    fn of(name: &str) -> Self {
        let letters = letters(&name[..name.floor_char_boundary(MAX_NAME_BYTES)]);
        let (mut bits, mut previous) = ([0; 2], 0);
        for letter in letters.bytes().map(u32::from) {
            for gram in [letter, previous << 8 | letter] {
                let bit = gram.wrapping_mul(0x9E37_79B1) >> 24;
                bits[bit as usize / 128] |= 1 << (bit % 128);
            }
            previous = letter;
        }
        Self(bits)
    }

    /// The share of their bits that two fingerprints have in common, in thousandths.
    fn likeness(self, other: Self) -> u32 {
        let ([a, b], [c, d]) = (self.0, other.0);
        let shared = (a & c).count_ones() + (b & d).count_ones();
        1000 * shared / ((a | c).count_ones() + (b | d).count_ones()).max(1)
    }
}

impl<'n> Names<'n> {
    pub fn new(names: &[&'n str]) -> Self {
        // A tool's name is often given without its namespace.
        let own = |name: &'n str| name.rsplit(':').next().unwrap_or(name);
        Self(
            names.iter().map(|&it| (it, [Fingerprint::of(it), Fingerprint::of(own(it))])).collect(),
        )
    }

    /// The names most like `name`, the nearest first.
    fn likeliest(&self, name: &str) -> Vec<&'n str> {
        let wanted = Fingerprint::of(name);
        let rank = |(index, (_, [whole, own])): (usize, &(&str, [Fingerprint; 2]))| {
            (Reverse(wanted.likeness(*whole).max(wanted.likeness(*own))), index)
        };
        let mut ranked: Vec<_> = self.0.iter().enumerate().map(rank).collect();
        if ranked.len() > MAX_COMPARED {
            ranked.select_nth_unstable(MAX_COMPARED);
            ranked.truncate(MAX_COMPARED);
        }
        ranked.sort_unstable();
        ranked.into_iter().map(|(_, index)| self.0[index].0).collect()
    }
}

/// The few of `names` that are most like `name`, the nearest first.
pub fn nearest_names<'n>(name: &str, names: &[&'n str]) -> Vec<&'n str> {
    Names::new(names).likeliest(name)
}

impl<'c> Context<'c, '_> {
    pub(super) fn tool_names(&self) -> &Names<'c> {
        self.names.get_or_init(|| Names::new(self.environment().tools.unwrap_or_default()))
    }

    /// The help for an unknown tool: "did you mean …?" if `name` is a likely typo for one of
    /// `names`, and otherwise a list of the nearest.
    pub(super) fn nearest(&self, names: &Names, name: &str, form: Form) -> String {
        let near = near_names(name, names.likeliest(name).into_iter());
        let quoted: Vec<_> = near.iter().map(|it| format!("`{}`", self.spell(it, form))).collect();
        match quoted.is_empty() {
            true => self.list(names, name, form),
            false => format!("did you mean {}?", quoted.join(" or ")),
        }
    }

    pub(super) fn list(&self, names: &Names, name: &str, form: Form) -> String {
        let listed = names.likeliest(name).into_iter().take(MAX_LISTED);
        let listed = listed.map(|it| self.spell(it, form)).collect::<Vec<_>>().join(", ");
        match names.0.len() {
            0 => "there are no tools in this run".to_owned(),
            1..=MAX_LISTED => format!("the tools are {listed}"),
            count => format!("the nearest of the {count} tools are {listed}"),
        }
    }

    pub(super) fn spell(&self, name: &str, form: Form) -> String {
        if form == Form::Name {
            return name.to_owned();
        }
        let paths: &HashMap<_, _> = self.paths.get_or_init(|| {
            let names = self.environment().tools.unwrap_or_default();
            names.iter().copied().zip(Spelling(names).paths()).collect()
        });
        match paths.get(name) {
            Some(ToolPath { namespace, key }) => member(namespace.iter().chain([key])),
            None => member(name.splitn(2, ':')),
        }
    }
}

/// The expression that reads these keys from `tools`.
pub(super) fn member(keys: impl Iterator<Item = impl AsRef<str>>) -> String {
    keys.fold("tools".to_owned(), |text, key| match key.as_ref() {
        key if is_identifier_name(key) => format!("{text}.{key}"),
        key => format!("{text}[{key:?}]"),
    })
}
