//! The keywords for objects and arrays.

use std::collections::HashSet;
use std::hash::RandomState;

use super::document::{Kind, Node};
use super::judge::{Judge, MAY_BE_SLOPPY, NOT_KNOWN};
use super::meter::CheckFailure;
use super::outcome::{Outcome, ViolationKind};
use super::rules::{ArrayRules, Count, Id, ObjectRules, Rules};

impl Judge<'_> {
    pub(super) fn object(
        &mut self,
        id: Id,
        rules: &ObjectRules,
        node: Node,
        outcome: &mut Outcome,
    ) -> Result<(), CheckFailure> {
        // An unknown value may be `undefined`, which leaves its key out.
        let (mut known, mut unknown, mut is_open) = (0, 0, false);
        // A bit for each of the first 64 required keys that is surely there.
        let mut found = 0_u64;
        for (key, value) in node.members() {
            if self.has_enough(outcome) {
                return Ok(());
            }
            self.meter.read(key.text())?;
            let Some(name) = key.string() else {
                outcome.doubt(NOT_KNOWN);
                is_open = true;
                continue;
            };
            let property = rules.declared.get(&*name);
            self.saw_undeclared_key |= property.is_none() && !rules.declared.is_empty();
            if value.kind() == Kind::Unknown {
                outcome.doubt(NOT_KNOWN);
                unknown += 1;
                continue;
            }
            known += 1;
            found |=
                property.and_then(|it| it.required).filter(|it| *it < 64).map_or(0, |it| 1 << it);
            self.member(id, rules, property.and_then(|it| it.rules), (key, value), outcome)?;
        }
        for (index, name) in rules.required.iter().enumerate() {
            if index < 64 && found & 1 << index != 0 || self.has_key(node, name)? != Some(false) {
                continue;
            }
            // A tool that has a default for a key can do without it, whatever its schema says.
            let property = rules.declared[name].rules;
            match self.is_lenient && property.is_some_and(|it| self.graph.has_default(it)) {
                true => outcome.doubt(MAY_BE_SLOPPY),
                false => outcome.fail(node, id, ViolationKind::Missing(index)),
            }
            if self.has_enough(outcome) {
                return Ok(());
            }
        }
        for (name, dependent) in &rules.dependent {
            if self.has_key(node, name)? == Some(true) {
                self.require(*dependent, node, outcome)?;
            }
        }
        let most = if is_open { u64::MAX } else { known + unknown };
        count(rules.count, (known, most), "properties", |kind| outcome.fail(node, id, kind));
        Ok(())
    }

    fn member(
        &mut self,
        id: Id,
        rules: &ObjectRules,
        declared: Option<Id>,
        (key, value): (Node, Node),
        outcome: &mut Outcome,
    ) -> Result<(), CheckFailure> {
        if let Some(declared) = declared {
            self.require(declared, value, outcome)?;
        }
        let mut is_additional = declared.is_none();
        for &(pattern, inner) in &rules.patterned {
            let is_match = self.matches(pattern, key, outcome)?;
            is_additional &= is_match == Some(false);
            if is_match == Some(true) {
                self.require(inner, value, outcome)?;
            }
        }
        if let Some(additional) = rules.additional.filter(|_| is_additional) {
            self.extra(id, additional, (key, value), outcome)?;
        }
        rules.names.map_or(Ok(()), |names| self.require(names, key, outcome))
    }

    /// Judges a member that nothing declares.
    fn extra(
        &mut self,
        id: Id,
        inner: Id,
        (key, value): (Node, Node),
        outcome: &mut Outcome,
    ) -> Result<(), CheckFailure> {
        if self.graph.rules[inner].is_never && value.kind() != Kind::Unknown {
            outcome.fail(key, id, ViolationKind::UnexpectedKey);
            return Ok(());
        }
        self.require(inner, value, outcome)
    }

    /// Whether the object has the key, or `None` if that depends on what is unknown.
    fn has_key(&mut self, node: Node, name: &str) -> Result<Option<bool>, CheckFailure> {
        let mut has = Some(false);
        self.meter.spend(1)?;
        for (key, value) in node.members() {
            self.meter.read(key.text())?;
            match key.string() {
                Some(key) if key != name => {}
                Some(_) if value.kind() != Kind::Unknown => return Ok(Some(true)),
                _ => has = None,
            }
        }
        Ok(has)
    }

    pub(super) fn array(
        &mut self,
        id: Id,
        rules: &ArrayRules,
        node: Node,
        outcome: &mut Outcome,
    ) -> Result<(), CheckFailure> {
        let (mut length, mut fits, mut may_fit) = (0, 0, 0);
        for item in node.items() {
            if self.has_enough(outcome) {
                return Ok(());
            }
            self.meter.spend(1)?;
            if let Some(inner) = rules.prefix.get(length as usize).copied().or(rules.rest) {
                self.require(inner, item, outcome)?;
            }
            if let Some((inner, _)) = rules.contains {
                let inner = self.judge(inner, item)?;
                fits += u64::from(inner.truth() == Some(true));
                may_fit += u64::from(!inner.is_wrong());
                outcome.doubt = outcome.doubt.or(inner.doubt.filter(|_| !inner.is_wrong()));
            }
            length += 1;
        }
        let mut fail = |kind| outcome.fail(node, id, kind);
        count(rules.count, (length, length), "items", &mut fail);
        if let Some((_, allowed)) = rules.contains {
            count(allowed, (fits, may_fit), "items that fit `contains`", fail);
        }
        if rules.is_unique && !self.has_enough(outcome) {
            let (keys, mut seen) = (RandomState::new(), HashSet::new());
            for item in node.items() {
                if item.has_unknown(self.meter)? {
                    outcome.doubt(NOT_KNOWN);
                } else if !seen.insert(item.digest(&keys, self.meter)?) {
                    outcome.fail(item, id, ViolationKind::NotUnique);
                    break;
                }
            }
        }
        Ok(())
    }

    /// `unevaluatedProperties` and `unevaluatedItems`.
    pub(super) fn unevaluated(
        &mut self,
        id: Id,
        rules: &Rules,
        node: Node,
        outcome: &mut Outcome,
    ) -> Result<(), CheckFailure> {
        let inner = |rules: &Rules| match node.kind() {
            Kind::Object => rules.object.as_ref()?.unevaluated,
            Kind::Array => rules.array.as_ref()?.unevaluated,
            _ => None,
        };
        let Some(rest) = inner(rules).filter(|_| !outcome.is_wrong()) else { return Ok(()) };
        let applied = self.applied(id, node, outcome)?;
        if applied[1..].iter().any(|&it| inner(&self.graph.rules[it]).is_some()) {
            return Ok(());
        }
        let stride = if node.kind() == Kind::Object { 2 } else { 1 };
        let parts = node.items().step_by(stride).zip(node.items().skip(stride - 1).step_by(stride));
        'parts: for (index, (key, value)) in parts.enumerate() {
            for &rules in &applied {
                if self.evaluates(&self.graph.rules[rules], node, index, key, outcome)? {
                    continue 'parts;
                }
            }
            match node.kind() {
                _ if self.has_enough(outcome) => break,
                Kind::Object => self.extra(id, rest, (key, value), outcome)?,
                _ => self.require(rest, value, outcome)?,
            }
        }
        Ok(())
    }

    /// `id`, and the subschemas under it that apply to `node` itself and may hold for it.
    fn applied(
        &mut self,
        id: Id,
        node: Node,
        outcome: &mut Outcome,
    ) -> Result<Vec<Id>, CheckFailure> {
        let (mut applied, mut seen, mut next) = (vec![id], HashSet::from([id]), 0);
        while let Some(&id) = applied.get(next) {
            next += 1;
            let rules = &self.graph.rules[id];
            let mut truth = |judge: &mut Self, id| {
                let inner = judge.judge(id, node)?;
                outcome.doubt = outcome.doubt.or(inner.doubt.filter(|_| !inner.is_wrong()));
                Ok(inner.truth())
            };
            let mut inner = rules.all_of.clone();
            for &branch in rules.any_of.iter().chain(&rules.one_of) {
                inner.extend((truth(self, branch)? != Some(false)).then_some(branch));
            }
            if let Some(condition) = &rules.condition {
                let test = truth(self, condition.test)?;
                let passed = [Some(condition.test), condition.then].into_iter().flatten();
                inner.extend(passed.filter(|_| test != Some(false)));
                inner.extend(condition.otherwise.filter(|_| test != Some(true)));
            }
            let object = rules.object.as_ref().filter(|_| node.kind() == Kind::Object);
            for (name, dependent) in object.iter().flat_map(|it| &it.dependent) {
                inner.extend((self.has_key(node, name)? != Some(false)).then_some(dependent));
            }
            self.meter.spend(4 + inner.len())?;
            applied.extend(inner.into_iter().filter(|it| seen.insert(*it)));
        }
        Ok(applied)
    }

    /// Whether `rules` may have judged the item, or the member with the key, that `part` is.
    fn evaluates(
        &mut self,
        rules: &Rules,
        node: Node,
        index: usize,
        part: Node,
        outcome: &mut Outcome,
    ) -> Result<bool, CheckFailure> {
        self.meter.spend(1)?;
        match (node.kind(), &rules.object, &rules.array) {
            (Kind::Object, Some(object), _) => {
                self.meter.read(part.text())?;
                let is_declared =
                    |name: &str| object.declared.get(name).is_some_and(|it| it.rules.is_some());
                let mut found =
                    object.additional.is_some() || part.string().is_none_or(|it| is_declared(&it));
                for &(pattern, _) in &object.patterned {
                    found = found || self.matches(pattern, part, outcome)? != Some(false);
                }
                Ok(found)
            }
            (Kind::Array, _, Some(array)) => match array.contains {
                _ if array.rest.is_some() || index < array.prefix.len() => Ok(true),
                Some((inner, _)) if array.contains_evaluates => {
                    Ok(!self.judge(inner, part)?.is_wrong())
                }
                _ => Ok(false),
            },
            _ => Ok(false),
        }
    }
}

/// Fails a number of `things` that is known to lie between `least` and `most`.
fn count(
    allowed: Count,
    (least, most): (u64, u64),
    things: &'static str,
    mut fail: impl FnMut(ViolationKind),
) {
    match allowed {
        Count { min: Some(min), .. } if most < min => fail(ViolationKind::TooFew(min, things)),
        Count { max: Some(max), .. } if least > max => fail(ViolationKind::TooMany(max, things)),
        _ => {}
    }
}
