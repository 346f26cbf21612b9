//! How a tool's name is spelt as a member of the global `tools`.

use std::collections::{BTreeMap, BTreeSet};

use oxc::syntax::identifier::is_identifier_part;

/// The members of `tools`, for a list of tool names.
///
/// The first `:` separates a namespace from a name. Each part is found by its exact text, or with
/// `_` for every character that cannot be in an identifier, unless two parts would then read the
/// same.
///
/// ```
/// let spelling = fuelcell_guard::Spelling(&["github:list-issues", "get_weather"]);
/// assert_eq!(spelling.find(None, "github").namespace, Some("github"));
/// assert_eq!(spelling.find(Some("github"), "list_issues").tool, Some("github:list-issues"));
/// assert!(spelling.members(None).keys().eq(["get_weather", "github"]));
/// ```
#[derive(Debug)]
pub struct Spelling<'n, N>(pub &'n [N]);

/// What one key of `tools`, or of a namespace in it, stands for. It may be both, or neither.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Member<'n> {
    /// The whole name of the tool that it calls.
    pub tool: Option<&'n str>,
    /// The namespace that it holds, as tool names have it.
    pub namespace: Option<&'n str>,
}

/// The keys by which a script best reaches one tool.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ToolPath {
    /// The key of its namespace in `tools`, if it has one.
    pub namespace: Option<String>,
    /// Its own key.
    pub key: String,
}

impl<'n, N: AsRef<str>> Spelling<'n, N> {
    /// Looks `key` up in `namespace`, which is as [`Member::namespace`] gives it, or in `tools`.
    pub fn find(&self, namespace: Option<&str>, key: &str) -> Member<'n> {
        let members = self.names().filter_map(|name| match (namespace, split(name)) {
            (None, _) if name == key => Some((name, name)),
            (wanted, (actual, own)) => (wanted == actual).then_some((own, name)),
        });
        let namespaces = self.names().filter_map(|name| split(name).0).map(|it| (it, it));
        let inner = if namespace.is_none() { pick(namespaces, key) } else { None };
        Member { tool: pick(members, key), namespace: inner }
    }

    /// The members of `namespace`, or of `tools`, each under one key.
    pub fn members(&self, namespace: Option<&str>) -> BTreeMap<String, Member<'n>> {
        let is_within = |name: &&str| namespace.is_none() || split(name).0 == namespace;
        let names: Vec<&'n str> = self.names().filter(is_within).collect();
        let mut members: BTreeMap<_, Member> = BTreeMap::new();
        for (&name, path) in names.iter().zip(Spelling(&names).paths()) {
            match path.namespace.filter(|_| namespace.is_none()) {
                Some(key) => members.entry(key).or_default().namespace = split(name).0,
                None => members.entry(path.key).or_default().tool = Some(name),
            }
        }
        members
    }

    /// The path of each name, in the order of the names.
    pub fn paths(&self) -> Vec<ToolPath> {
        let mut members: BTreeMap<_, BTreeSet<&str>> = BTreeMap::new();
        let mut namespaces: BTreeMap<_, BTreeSet<&str>> = BTreeMap::new();
        for (namespace, own) in self.names().map(split) {
            members.entry((namespace, spelt(own).collect::<String>())).or_default().insert(own);
            if let Some(namespace) = namespace {
                namespaces
                    .entry(String::from_iter(spelt(namespace)))
                    .or_default()
                    .insert(namespace);
            }
        }
        let key = |part: &str, sharing: &dyn Fn(&String) -> usize| {
            Some(spelt(part).collect()).filter(|it| sharing(it) == 1).unwrap_or_else(|| part.into())
        };
        let path = |(namespace, own): (Option<&'n str>, &str)| ToolPath {
            namespace: namespace.map(|part| key(part, &|it| namespaces[it].len())),
            key: key(own, &|it| members[&(namespace, it.clone())].len()),
        };
        self.names().map(split).map(path).collect()
    }

    fn names(&self) -> impl Iterator<Item = &'n str> + use<'n, N> {
        self.0.iter().map(AsRef::as_ref)
    }
}

fn split(name: &str) -> (Option<&str>, &str) {
    name.split_once(':').map_or((None, name), |(namespace, own)| (Some(namespace), own))
}

fn spelt(part: &str) -> impl Iterator<Item = char> {
    part.chars().map(|c| if is_identifier_part(c) { c } else { '_' })
}

/// Looks `key` up among pairs of a part and its meaning. An exact part wins. Otherwise the key must
/// be the identifier spelling of exactly one of them.
fn pick<'n>(parts: impl Iterator<Item = (&'n str, &'n str)>, key: &str) -> Option<&'n str> {
    let (mut found, mut is_shared) = (None, false);
    for (part, meaning) in parts {
        if part == key {
            return Some(meaning);
        }
        if spelt(part).eq(key.chars()) {
            is_shared |= *found.get_or_insert(meaning) != meaning;
        }
    }
    found.filter(|_| !is_shared)
}

#[test]
fn a_shared_spelling_goes_to_neither_and_every_path_finds_its_tool() {
    let names = ["a-b", "a.b", "c-d", "c_d", "my-db", "my-db:get:all", "x-y:f", "x.y:f"];
    let spelling = Spelling(&names);
    assert_eq!(spelling.find(None, "a_b"), Member::default());
    assert_eq!(spelling.find(None, "x_y"), Member::default());
    assert_eq!(spelling.find(None, "c_d").tool, Some("c_d"));
    assert_eq!(spelling.find(None, "my-db:get:all").tool, Some("my-db:get:all"));
    assert!(spelling.members(None).keys().eq(["a-b", "a.b", "c-d", "c_d", "my_db", "x-y", "x.y"]));
    assert_eq!(spelling.members(Some("my-db"))["get_all"].tool, Some("my-db:get:all"));
    for (name, path) in names.into_iter().zip(spelling.paths()) {
        let namespace = path.namespace.map(|key| spelling.find(None, &key).namespace.unwrap());
        assert_eq!(spelling.find(namespace, &path.key).tool, Some(name));
    }
}
