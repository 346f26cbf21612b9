//! The keys that a schema declares at each place, whichever branches of its unions hold.

use std::collections::{BTreeMap, HashMap};

use jsonschema::JsonType;

use super::Problem;
use super::document::{Kind, Node, place};
use super::meter::{CheckFailure, Meter};
use super::near_miss::{is_near_miss, normalize};
use super::outcome::MAX_VIOLATIONS;
use super::rules::{Graph, Id, Rules};

/// How many subschemas and keys the shapes of one check may hold.
const MAX_SIZE: usize = 50_000;

/// The index of a shape in its [`Shapes`].
pub type ShapeId = usize;

/// The shapes of one schema. Each is worked out when a value first reaches its place.
pub struct Shapes<'g> {
    graph: &'g Graph,
    list: Vec<Shape<'g>>,
    ids: HashMap<Vec<Id>, Option<ShapeId>>,
    size: usize,
}

#[derive(Default)]
struct Shape<'g> {
    /// Each declared key, with its [normal form](normalize) and its subschemas.
    keys: BTreeMap<&'g str, (Option<Vec<char>>, Vec<Id>)>,
    /// Whether the schema gives other keys a meaning, as that of a map does.
    is_map: bool,
    /// The subschemas of the other keys' values, and of an array's items.
    others: Vec<Id>,
    items: Vec<Id>,
    /// Whether the schema allows an array here whose items may be anything.
    has_free_items: bool,
    is_closed: bool,
}

/// How much a subschema tells of the keys of an object.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Told {
    /// The subschema takes any object, and so makes no key a mistake.
    Nothing,
    SomeKeys,
    /// The subschema rules out other keys, or objects altogether.
    AllKeys,
}

impl<'g> Shapes<'g> {
    pub(super) fn new(graph: &'g Graph) -> Self {
        Self { graph, list: Vec::new(), ids: HashMap::new(), size: 0 }
    }

    /// The shape of the whole value. There is none where a value may be anything.
    pub fn root(&mut self, meter: &mut Meter) -> Result<Option<ShapeId>, CheckFailure> {
        self.of(vec![Graph::ROOT], meter)
    }

    pub fn member(
        &mut self,
        id: ShapeId,
        key: &str,
        meter: &mut Meter,
    ) -> Result<Option<ShapeId>, CheckFailure> {
        let Shape { keys, others, .. } = &self.list[id];
        self.of([keys.get(key).map_or(&[][..], |(_, ids)| ids), others].concat(), meter)
    }

    pub fn item(
        &mut self,
        id: ShapeId,
        meter: &mut Meter,
    ) -> Result<Option<ShapeId>, CheckFailure> {
        let Shape { items, has_free_items, .. } = &self.list[id];
        if *has_free_items { Ok(None) } else { self.of(items.clone(), meter) }
    }

    /// Whether the schema rules out the keys that it does not declare.
    pub fn is_closed(&self, id: ShapeId) -> bool {
        self.list[id].is_closed
    }

    /// The declared key that an undeclared one is a near miss of.
    pub fn meant(
        &self,
        id: ShapeId,
        key: &str,
        meter: &mut Meter,
    ) -> Result<Option<&'g str>, CheckFailure> {
        let Shape { keys, is_map, .. } = &self.list[id];
        meter.read(key)?;
        if *is_map || keys.contains_key(key) {
            return Ok(None);
        }
        meter.spend(4 + keys.len() / 2)?;
        let Some(written) = normalize(key) else { return Ok(None) };
        let near = keys.iter().filter_map(|(name, (letters, _))| {
            let letters = letters.as_ref().filter(|it| is_near_miss(it, &written))?;
            Some((*letters != written, *name))
        });
        Ok(near.min().map(|(_, name)| name))
    }

    /// Finds the keys, at any depth, that are a near miss of a declared one which is absent.
    pub(super) fn misspelt_keys(
        &mut self,
        root: Node,
        meter: &mut Meter,
        found: &mut Vec<Problem>,
    ) -> Result<(), CheckFailure> {
        self.root(meter)?.map_or(Ok(()), |id| self.search(id, root, meter, found))
    }

    fn search(
        &mut self,
        id: ShapeId,
        node: Node,
        meter: &mut Meter,
        found: &mut Vec<Problem>,
    ) -> Result<(), CheckFailure> {
        meter.descend()?;
        if node.kind() == Kind::Array {
            if let Some(inner) = self.item(id, meter)? {
                for item in node.items() {
                    meter.spend(1)?;
                    if !item.is_scalar() && found.len() < MAX_VIOLATIONS {
                        self.search(inner, item, meter, found)?;
                    }
                }
            }
        } else {
            for (key, value) in node.members() {
                let Some(name) = key.string().filter(|_| found.len() < MAX_VIOLATIONS) else {
                    continue;
                };
                if let Some(meant) = self.meant(id, &name, meter)? {
                    found.extend(misspelt(node, (key, value), meant, meter)?);
                } else if !value.is_scalar()
                    && let Some(inner) = self.member(id, &name, meter)?
                {
                    self.search(inner, value, meter, found)?;
                }
            }
        }
        meter.ascend();
        Ok(())
    }

    /// The shape of a value that fits any of `choices`.
    fn of(&mut self, choices: Vec<Id>, meter: &mut Meter) -> Result<Option<ShapeId>, CheckFailure> {
        meter.spend(2 + choices.len())?;
        if let Some(id) = self.ids.get(&choices) {
            return Ok(*id);
        }
        let (mut shape, mut seen) = (Shape::default(), HashMap::new());
        let told = self.gather_any(&choices, &mut shape, &mut seen, meter)?;
        let is_told = told > Told::Nothing;
        shape.is_closed = told == Told::AllKeys;
        self.size += 1 + choices.len() + shape.others.len() + shape.items.len();
        self.size += shape.keys.values().map(|(_, ids)| 1 + ids.len()).sum::<usize>();
        if self.size > MAX_SIZE {
            return Err(CheckFailure::TooLong);
        }
        let id = is_told.then_some(self.list.len());
        self.list.extend(is_told.then_some(shape));
        self.ids.insert(choices, id);
        Ok(id)
    }

    /// Adds what each of several alternatives declares. They tell only as much as the vaguest.
    fn gather_any(
        &self,
        choices: &[Id],
        shape: &mut Shape<'g>,
        seen: &mut HashMap<Id, Told>,
        meter: &mut Meter,
    ) -> Result<Told, CheckFailure> {
        let mut told = if choices.is_empty() { Told::Nothing } else { Told::AllKeys };
        for &choice in choices {
            told = told.min(self.gather(choice, shape, seen, meter)?);
        }
        Ok(told)
    }

    /// Adds what a subschema declares.
    fn gather(
        &self,
        id: Id,
        shape: &mut Shape<'g>,
        seen: &mut HashMap<Id, Told>,
        meter: &mut Meter,
    ) -> Result<Told, CheckFailure> {
        meter.spend(2)?;
        if let Some(told) = seen.get(&id) {
            return Ok(*told);
        }
        meter.descend()?;
        seen.insert(id, Told::Nothing);
        let rules = &self.graph.rules[id];
        let mut told = self.gather_own(rules, shape, meter)?;
        for &part in &rules.all_of {
            told = told.max(self.gather(part, shape, seen, meter)?);
        }
        for branches in [&rules.any_of, &rules.one_of] {
            told = told.max(self.gather_any(branches, shape, seen, meter)?);
        }
        let conditional =
            rules.condition.iter().flat_map(|it| [Some(it.test), it.then, it.otherwise]);
        let dependent = rules.object.iter().flat_map(|it| &it.dependent).map(|(_, id)| *id);
        for part in conditional.flatten().chain(dependent) {
            self.gather(part, shape, seen, meter)?;
        }
        seen.insert(id, told);
        meter.ascend();
        Ok(told)
    }

    fn gather_own(
        &self,
        rules: &'g Rules,
        shape: &mut Shape<'g>,
        meter: &mut Meter,
    ) -> Result<Told, CheckFailure> {
        if let Some(array) = &rules.array {
            meter.spend(array.prefix.len())?;
            shape.items.extend(array.prefix.iter().chain(&array.rest).chain(&array.unevaluated));
        }
        let has_items =
            rules.array.as_ref().is_some_and(|it| it.rest.is_some() || !it.prefix.is_empty());
        shape.has_free_items |=
            !has_items && rules.types.is_some_and(|it| it.contains(JsonType::Array));
        let mut told =
            if rules.is_never || rules.types.is_some_and(|it| !it.contains(JsonType::Object)) {
                Told::AllKeys
            } else if has_items || rules.assertions.as_ref().is_some_and(|it| it.is_list()) {
                Told::SomeKeys
            } else {
                Told::Nothing
            };
        let Some(object) = &rules.object else { return Ok(told) };
        meter
            .spend(8 * (object.declared.len() + object.dependent.len()) + object.patterned.len())?;
        let declared = object.declared.iter().map(|(key, property)| (key, property.rules));
        for (key, inner) in declared.chain(object.dependent.iter().map(|(key, _)| (key, None))) {
            shape.keys.entry(key).or_insert_with(|| (normalize(key), Vec::new())).1.extend(inner);
            if inner.is_some() {
                told = told.max(Told::SomeKeys);
            }
        }
        let others = object.additional.iter().chain(&object.unevaluated);
        for &other in others.chain(object.patterned.iter().map(|(_, id)| id)) {
            told = told.max(Told::SomeKeys);
            if !self.graph.rules[other].is_never {
                shape.others.push(other);
                shape.is_map = true;
            }
        }
        let rest = object.additional.or(object.unevaluated);
        if rest.is_some_and(|it| self.graph.rules[it].is_never) {
            told = Told::AllKeys;
        }
        shape.is_map |= object.names.is_some();
        Ok(told)
    }
}

/// The problem with `key`, unless `object` has the key that was `meant` as well.
fn misspelt(
    object: Node,
    (key, value): (Node, Node),
    meant: &str,
    meter: &mut Meter,
) -> Result<Option<Problem>, CheckFailure> {
    // A computed value may be `undefined`, and then its key is not sent.
    let mut is_certain = value.kind() != Kind::Unknown;
    for (other, _) in object.members() {
        meter.read(other.text())?;
        match other.string() {
            Some(name) if name == meant => return Ok(None),
            name => is_certain &= name.is_some(),
        }
    }
    let path = key.path();
    let message = format!("{}: no such property (did you mean {meant:?}?)", place(&path));
    Ok(Some(Problem { path, message, is_certain }))
}
