//! A compiled schema: its subschemas in a list, with every reference resolved.

use std::collections::BTreeMap;

use jsonschema::{JsonType, JsonTypeSet};

use super::assertions::Assertions;
use super::pattern::Patterns;

/// The index of a subschema in its [`Graph`].
pub type Id = usize;

pub struct Graph {
    pub rules: Vec<Rules>,
    pub patterns: Patterns,
}

impl Graph {
    pub const ROOT: Id = 0;

    /// Whether a subschema gives a default, itself or in a branch or the target of its reference.
    pub fn has_default(&self, id: Id) -> bool {
        let Rules { all_of, any_of, one_of, .. } = &self.rules[id];
        [&[id][..], all_of, any_of, one_of]
            .into_iter()
            .flatten()
            .any(|&it| self.rules[it].has_default)
    }

    /// Whether the root or a branch of it has the type `null`, as that of `()` or an `Option` does.
    pub fn names_null(&self) -> bool {
        let root = &self.rules[Self::ROOT];
        let mut ids = [Self::ROOT].iter().chain(&root.any_of).chain(&root.one_of);
        ids.any(|id| self.rules[*id].types.is_some_and(|types| types.contains(JsonType::Null)))
    }
}

/// What one subschema requires. The default requires nothing.
#[derive(Default)]
pub struct Rules {
    /// Whether it is the schema `false`.
    pub is_never: bool,
    /// Whether a reference leads to the subschema, so that a value may meet it many times.
    pub is_shared: bool,
    pub has_default: bool,
    /// Whether the schema is of draft 4, in which `1.0` is not an integer.
    pub is_draft_4: bool,
    pub types: Option<JsonTypeSet>,
    pub assertions: Option<Box<Assertions>>,
    /// An index into [`Graph::patterns`].
    pub pattern: Option<usize>,
    /// The subschemas of `allOf`, and what references lead to.
    pub all_of: Vec<Id>,
    pub any_of: Vec<Id>,
    pub one_of: Vec<Id>,
    pub not: Option<Id>,
    pub condition: Option<Box<Condition>>,
    pub object: Option<Box<ObjectRules>>,
    pub array: Option<Box<ArrayRules>>,
}

pub struct Condition {
    pub test: Id,
    pub then: Option<Id>,
    pub otherwise: Option<Id>,
}

#[derive(Default, PartialEq)]
pub struct ObjectRules {
    /// The keys of `properties` and of `required`.
    pub declared: BTreeMap<String, Property>,
    pub required: Vec<String>,
    /// `patternProperties`, with indexes into [`Graph::patterns`].
    pub patterned: Vec<(usize, Id)>,
    pub additional: Option<Id>,
    pub unevaluated: Option<Id>,
    pub names: Option<Id>,
    /// What must also hold when a key is there.
    pub dependent: Vec<(String, Id)>,
    pub count: Count,
}

#[derive(Default, PartialEq)]
pub struct Property {
    pub rules: Option<Id>,
    /// Its index in [`ObjectRules::required`].
    pub required: Option<usize>,
}

#[derive(Default, PartialEq)]
pub struct ArrayRules {
    pub prefix: Vec<Id>,
    pub rest: Option<Id>,
    pub unevaluated: Option<Id>,
    pub contains: Option<(Id, Count)>,
    /// Whether `contains` counts for `unevaluatedItems`, as it does from draft 2020-12.
    pub contains_evaluates: bool,
    pub is_unique: bool,
    pub count: Count,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Count {
    pub min: Option<u64>,
    pub max: Option<u64>,
}
