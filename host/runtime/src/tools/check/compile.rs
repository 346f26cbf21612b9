//! From a schema's JSON to its [`Graph`], in one pass.

use std::collections::HashMap;

use jsonschema::{Draft, JsonType, JsonTypeSet, Registry, Uri};
use referencing::{Resolved, Resolver};
use serde_json::{Map, Value};

use super::assertions::Assertions;
use super::document::cut;
use super::pattern::Patterns;
use super::rules::{ArrayRules, Condition, Count, Graph, Id, ObjectRules, Property, Rules};

/// The largest schema that is compiled, by [`measure`]. The largest schemas of real servers are a
/// tenth of this.
const MAX_SIZE: usize = 2 << 20;
const MAX_DEPTH: usize = 128;
/// Where dynamic references may lead to several places: how many resources one path may enter, and
/// in how many scopes one subschema may be compiled.
const MAX_SCOPES: usize = 16;
const TOO_LARGE: &str = "the tool's own schema is too large to check them against";
const BASE: &str = "json-schema:///";

type Error = Box<dyn std::error::Error + Send + Sync>;

/// The bytes of a schema's strings, 16 for each value, and a share for the work of resolving its
/// references, each of which may copy all of its `$id`s.
pub fn measure(schema: &Value) -> Result<usize, String> {
    let (mut size, mut id_bytes, mut links) = (0, 0, 0);
    let mut pending = vec![(schema, 0)];
    while let Some((value, depth)) = pending.pop() {
        size += 16;
        match value {
            Value::String(text) => size += text.len(),
            Value::Array(items) => pending.extend(items.iter().map(|it| (it, depth + 1))),
            Value::Object(members) => {
                for (key, value) in members {
                    size += key.len();
                    pending.push((value, depth + 1));
                    match (key.as_str(), value) {
                        // An `$id` that is only a fragment changes no base.
                        ("$id" | "id", Value::String(id)) if !id.starts_with('#') => {
                            (id_bytes, links) = (id_bytes + id.len(), links + 1);
                        }
                        ("$ref" | "$dynamicRef" | "$anchor" | "$dynamicAnchor", _) => links += 1,
                        _ => {}
                    }
                }
            }
            _ => {}
        }
        if depth > MAX_DEPTH || size + id_bytes * links / 32 > MAX_SIZE {
            return Err(TOO_LARGE.into());
        }
    }
    // Each subschema may be compiled in many scopes, and keeps the ids of each.
    let copies = if anchors(schema) > 1 { MAX_SCOPES * (1 + id_bytes / 256) } else { 1 };
    let size = (size + id_bytes * links / 32).saturating_mul(copies);
    if size > MAX_SIZE { Err(TOO_LARGE.into()) } else { Ok(size) }
}

pub fn compile(schema: &Value) -> Result<Graph, String> {
    let build = || -> Result<Graph, Error> {
        let draft = known(Draft::default().detect(schema))?;
        let resource = draft.create_resource_ref(schema);
        let registry = Registry::new().add(BASE, resource)?;
        let registry = registry.retriever(NoRemote).draft(draft).prepare()?;
        let resolver = registry.resolver(jsonschema::uri::from_str(BASE)?);
        let mut compiler = Compiler { is_dynamic: anchors(schema) > 1, ..Compiler::default() };
        compiler.id(Place { schema, resolver: resolver.in_subresource(resource)?, draft })?;
        while let Some((id, place)) = compiler.pending.pop() {
            let rules = compiler.rules(&place)?;
            compiler.rules[id] = Rules { is_shared: compiler.rules[id].is_shared, ..rules };
        }
        Ok(Graph { rules: compiler.rules, patterns: compiler.patterns })
    };
    build().map_err(|error| cut(&error.to_string(), 300))
}

fn anchors(value: &Value) -> usize {
    match value {
        Value::Array(items) => items.iter().map(anchors).sum(),
        Value::Object(members) => {
            let has = |key| usize::from(members.contains_key(key));
            has("$dynamicAnchor")
                + has("$recursiveAnchor")
                + members.values().map(anchors).sum::<usize>()
        }
        _ => 0,
    }
}

fn known(draft: Draft) -> Result<Draft, Error> {
    Some(draft).filter(|it| *it != Draft::Unknown).ok_or("its `$schema` is no known draft".into())
}

/// Refuses every remote reference, since another crate in the build may switch on the features with
/// which `jsonschema` fetches them.
struct NoRemote;

impl jsonschema::Retrieve for NoRemote {
    fn retrieve(&self, _: &Uri<String>) -> Result<Value, Error> {
        Err("references outside the schema are not followed".into())
    }
}

/// A subschema, and how to read it.
struct Place<'r> {
    schema: &'r Value,
    resolver: Resolver<'r>,
    draft: Draft,
}

impl<'r> Place<'r> {
    /// A keyword's value as `read` takes it, unless it is absent or means nothing in this draft.
    fn get<T>(
        &self,
        keyword: &str,
        read: impl FnOnce(&'r Value) -> Option<T>,
    ) -> Result<Option<T>, Error> {
        let value = self.schema.get(keyword).filter(|_| self.draft.is_known_keyword(keyword));
        value.map(|it| read(it).ok_or_else(|| malformed(keyword))).transpose()
    }

    fn count(&self, min: &str, max: &str) -> Result<Count, Error> {
        let whole = |it: &Value| it.as_f64().filter(|n| *n >= 0.0 && n.fract() == 0.0);
        let read = |keyword| self.get(keyword, |it| whole(it).map(|n| n as u64));
        Ok(Count { min: read(min)?, max: read(max)? })
    }
}

fn malformed(keyword: &str) -> Error {
    format!("`{keyword}` has a value that it cannot take").into()
}

#[derive(Default)]
struct Compiler<'r> {
    rules: Vec<Rules>,
    patterns: Patterns,
    /// Whether the path to a subschema may decide where its dynamic references lead.
    is_dynamic: bool,
    /// For each subschema, its id in each dynamic scope: the resources on the path to it, outermost
    /// first.
    ids: HashMap<*const Value, Vec<(Vec<String>, Id)>>,
    pending: Vec<(Id, Place<'r>)>,
}

impl<'r> Compiler<'r> {
    fn id(&mut self, place: Place<'r>) -> Result<Id, Error> {
        let mut scope: Vec<String> = Vec::new();
        let mut entered = 0;
        if self.is_dynamic {
            for uri in place.resolver.dynamic_scope().iter().take(MAX_SCOPES + 1) {
                scope.retain(|inner| inner != uri.as_str());
                scope.insert(0, uri.to_string());
                entered += 1;
            }
        }
        let known = self.ids.entry(place.schema).or_default();
        if entered > MAX_SCOPES || known.len() > MAX_SCOPES {
            return Err("its dynamic references take too many ways".into());
        }
        if let Some((_, id)) = known.iter().find(|(other, _)| *other == scope) {
            return Ok(*id);
        }
        known.push((scope, self.rules.len()));
        self.pending.push((self.rules.len(), place));
        self.rules.push(Rules::default());
        Ok(self.rules.len() - 1)
    }

    fn inner(&mut self, outer: &Place<'r>, schema: &'r Value) -> Result<Id, Error> {
        let draft = known(outer.draft.detect(schema))?;
        let resolver = outer.resolver.descend_into(draft.create_resource_ref(schema))?;
        self.id(Place { schema, resolver, draft })
    }

    fn one(&mut self, place: &Place<'r>, keyword: &str) -> Result<Option<Id>, Error> {
        place.get(keyword, Some)?.map(|schema| self.inner(place, schema)).transpose()
    }

    fn list(&mut self, place: &Place<'r>, keyword: &str) -> Result<Vec<Id>, Error> {
        let is_union = keyword.ends_with("Of");
        let list =
            place.get(keyword, |it| it.as_array().filter(|it| !(is_union && it.is_empty())))?;
        list.into_iter().flatten().map(|schema| self.inner(place, schema)).collect()
    }

    fn target(&mut self, resolved: Resolved<'r>) -> Result<Id, Error> {
        let (schema, resolver, draft) = resolved.into_inner();
        let id = self.id(Place { schema, resolver, draft: known(draft.detect(schema))? })?;
        self.rules[id].is_shared = true;
        Ok(id)
    }

    fn rules(&mut self, place: &Place<'r>) -> Result<Rules, Error> {
        let keywords = match place.schema {
            Value::Object(keywords) => keywords,
            Value::Bool(is_any) => return Ok(Rules { is_never: !is_any, ..Rules::default() }),
            _ => return Err("a subschema is neither an object nor a boolean".into()),
        };
        let (mut all_of, has_default) = (Vec::new(), keywords.contains_key("default"));
        if let Some(reference) = place.get("$ref", Value::as_str)? {
            all_of.push(self.target(place.resolver.lookup(reference)?)?);
            if place.draft <= Draft::Draft7 {
                return Ok(Rules { all_of, has_default, ..Rules::default() });
            }
        }
        if let Some(reference) = place.get("$dynamicRef", Value::as_str)? {
            all_of.push(self.target(place.resolver.lookup_dynamic_ref(reference)?)?);
        }
        if place.draft == Draft::Draft201909 && keywords.contains_key("$recursiveRef") {
            all_of.push(self.target(place.resolver.lookup_recursive_ref()?)?);
        }
        all_of.extend(self.list(place, "allOf")?);
        let mut condition = None;
        if let Some(test) = self.one(place, "if")? {
            let (then, otherwise) = (self.one(place, "then")?, self.one(place, "else")?);
            condition = Some(Box::new(Condition { test, then, otherwise }));
        }
        Ok(Rules {
            has_default,
            is_draft_4: place.draft == Draft::Draft4,
            types: place.get("type", types)?,
            assertions: Assertions::of(keywords, place.draft).map(Box::new),
            pattern: place.get("pattern", Value::as_str)?.map(|it| self.patterns.add(it)),
            all_of,
            any_of: self.list(place, "anyOf")?,
            one_of: self.list(place, "oneOf")?,
            not: self.one(place, "not")?,
            condition,
            object: unless_default(self.object(place)?),
            array: unless_default(self.array(place)?),
            ..Rules::default()
        })
    }

    fn object(&mut self, place: &Place<'r>) -> Result<ObjectRules, Error> {
        let members = |keyword| -> Result<_, Error> {
            Ok(place.get(keyword, Value::as_object)?.into_iter().flat_map(Map::iter))
        };
        let mut object = place.get("required", requiring)?.unwrap_or_default();
        for (key, schema) in members("properties")? {
            object.declared.entry(key.clone()).or_default().rules =
                Some(self.inner(place, schema)?);
        }
        for (pattern, schema) in members("patternProperties")? {
            object.patterned.push((self.patterns.add(pattern), self.inner(place, schema)?));
        }
        for keyword in ["dependencies", "dependentRequired", "dependentSchemas"] {
            for (key, needs) in members(keyword)? {
                let id = match requiring(needs) {
                    Some(needs) => {
                        self.rules
                            .push(Rules { object: unless_default(needs), ..Rules::default() });
                        self.rules.len() - 1
                    }
                    None => self.inner(place, needs)?,
                };
                object.dependent.push((key.clone(), id));
            }
        }
        Ok(ObjectRules {
            additional: self.one(place, "additionalProperties")?,
            unevaluated: self.one(place, "unevaluatedProperties")?,
            names: self.one(place, "propertyNames")?,
            count: place.count("minProperties", "maxProperties")?,
            ..object
        })
    }

    fn array(&mut self, place: &Place<'r>) -> Result<ArrayRules, Error> {
        let is_old_tuple = place.schema.get("items").is_some_and(Value::is_array);
        let (prefix, rest) =
            if is_old_tuple { ("items", "additionalItems") } else { ("prefixItems", "items") };
        let matches = place.count("minContains", "maxContains")?;
        let contains = self.one(place, "contains")?;
        Ok(ArrayRules {
            prefix: self.list(place, prefix)?,
            rest: self.one(place, rest)?,
            unevaluated: self.one(place, "unevaluatedItems")?,
            contains: contains.map(|id| (id, Count { min: matches.min.or(Some(1)), ..matches })),
            contains_evaluates: contains.is_some() && place.draft == Draft::Draft202012,
            is_unique: place.get("uniqueItems", Value::as_bool)?.unwrap_or_default(),
            count: place.count("minItems", "maxItems")?,
        })
    }
}

fn unless_default<T: Default + PartialEq>(rules: T) -> Option<Box<T>> {
    (rules != T::default()).then(|| Box::new(rules))
}

fn types(names: &Value) -> Option<JsonTypeSet> {
    let names = names.as_array().map_or(std::slice::from_ref(names), Vec::as_slice);
    let add = |set: JsonTypeSet, name: &Value| Some(set | name.as_str()?.parse::<JsonType>().ok()?);
    names.iter().try_fold(JsonTypeSet::empty(), add).filter(|set| !set.is_empty())
}

/// The rules that ask for a list of keys.
fn requiring(keys: &Value) -> Option<ObjectRules> {
    let mut object = ObjectRules::default();
    for key in keys.as_array()? {
        let property: &mut Property = object.declared.entry(key.as_str()?.into()).or_default();
        if property.required.is_none() {
            property.required = Some(object.required.len());
            object.required.push(key.as_str()?.into());
        }
    }
    Some(object)
}
