//! The walk of a value and a schema together, and the keywords that combine subschemas.

use std::collections::HashMap;

use jsonschema::JsonType;

use super::document::{Kind, Node};
use super::meter::{CheckFailure, Meter};
use super::outcome::{MAX_VIOLATIONS, Outcome, ViolationKind};
use super::rules::{Graph, Id, Rules};

/// The least steps for which an outcome is cached. A cheaper one is worked out again faster than it
/// is looked up.
const STEPS_WORTH_KEEPING: usize = 32;
/// When this many outcomes are cached, the cheaper half is dropped.
const MAX_KEPT: usize = 3500;

pub const NOT_KNOWN: &str = "a value is not known";
/// The reason for a lenient check's doubt, which nobody is shown.
pub const MAY_BE_SLOPPY: &str = "the tool may accept more than its schema does";

pub struct Judge<'j> {
    pub(super) graph: &'j Graph,
    pub(super) meter: &'j mut Meter,
    pub(super) is_lenient: bool,
    pub saw_undeclared_key: bool,
    /// How many violations the judge finds in a value before it stops looking.
    max_violations: usize,
    /// Earlier outcomes, each with the steps that it took. Without them, a recursive union takes
    /// time exponential in the depth of the value.
    kept: HashMap<(Id, u32), (Outcome, usize)>,
}

impl<'j> Judge<'j> {
    pub fn new(graph: &'j Graph, is_lenient: bool, meter: &'j mut Meter) -> Self {
        let kept = HashMap::new();
        Self { graph, meter, is_lenient, saw_undeclared_key: false, max_violations: 1, kept }
    }

    /// Makes the judge go on after a violation, to find the others and the branch of a union that
    /// fits best.
    pub fn explaining(self) -> Self {
        Self { max_violations: MAX_VIOLATIONS, ..self }
    }

    pub(super) fn has_enough(&self, outcome: &Outcome) -> bool {
        outcome.violations.len() >= self.max_violations
    }

    pub fn judge(&mut self, id: Id, node: Node) -> Result<Outcome, CheckFailure> {
        let rules = &self.graph.rules[id];
        let steps = self.meter.steps_left();
        self.meter.descend()?;
        let kept = rules.is_shared.then(|| self.kept.get(&(id, node.index))).flatten();
        let mut outcome = kept.map(|(it, _)| it.clone()).unwrap_or_default();
        if kept.is_none() {
            self.apply(id, rules, node, &mut outcome)?;
        }
        self.meter.ascend();
        let steps = steps - self.meter.steps_left();
        if rules.is_shared && steps >= STEPS_WORTH_KEEPING {
            self.make_room();
            self.kept.insert((id, node.index), (outcome.clone(), steps));
        }
        Ok(outcome)
    }

    /// Drops the cheaper half of a full cache. Thousands of small parts thus cannot push out a deep
    /// one, which the next branch asks about too.
    fn make_room(&mut self) {
        if self.kept.len() >= MAX_KEPT {
            let mut costs: Vec<usize> = self.kept.values().map(|(_, steps)| *steps).collect();
            let median = *costs.select_nth_unstable(MAX_KEPT / 2).1;
            self.kept.retain(|_, (_, steps)| *steps > median);
        }
    }

    /// Adds to `outcome` what the subschema `id` says of `node`.
    pub(super) fn require(
        &mut self,
        id: Id,
        node: Node,
        outcome: &mut Outcome,
    ) -> Result<(), CheckFailure> {
        if !self.has_enough(outcome) {
            outcome.and(self.judge(id, node)?);
        }
        Ok(())
    }

    fn apply(
        &mut self,
        id: Id,
        rules: &Rules,
        node: Node,
        outcome: &mut Outcome,
    ) -> Result<(), CheckFailure> {
        match node.kind() {
            Kind::Unknown => outcome.doubt(NOT_KNOWN),
            // Schemas that come from OpenAPI or Python often leave out that a field may be null.
            Kind::Null if self.is_lenient => outcome.doubt(MAY_BE_SLOPPY),
            _ if rules.is_never => outcome.fail(node, id, ViolationKind::Never),
            _ if !self.has_type(rules, node)? => outcome.fail(node, id, ViolationKind::Type),
            kind => {
                self.assertions(id, rules, node, outcome)?;
                match (kind, &rules.object, &rules.array) {
                    (Kind::Object, Some(object), _) => self.object(id, object, node, outcome)?,
                    (Kind::Array, _, Some(array)) => self.array(id, array, node, outcome)?,
                    _ => {}
                }
                self.combinations(id, rules, node, outcome)?;
                self.unevaluated(id, rules, node, outcome)?;
            }
        }
        Ok(())
    }

    fn has_type(&mut self, rules: &Rules, node: Node) -> Result<bool, CheckFailure> {
        let Some(types) = rules.types else { return Ok(true) };
        Ok(types.contains(match node.kind() {
            Kind::Number if !types.contains(JsonType::Number) => {
                self.meter.read(node.text())?;
                let is_whole = || node.text().parse().is_ok_and(|n: f64| n.fract() == 0.0);
                let is_integer =
                    !node.text().contains(['.', 'e', 'E']) || !rules.is_draft_4 && is_whole();
                if is_integer { JsonType::Integer } else { JsonType::Number }
            }
            Kind::Number => JsonType::Number,
            Kind::Boolean => JsonType::Boolean,
            Kind::String => JsonType::String,
            Kind::Array => JsonType::Array,
            Kind::Object => JsonType::Object,
            Kind::Null | Kind::Unknown => JsonType::Null,
        }))
    }

    fn assertions(
        &mut self,
        id: Id,
        rules: &Rules,
        node: Node,
        outcome: &mut Outcome,
    ) -> Result<(), CheckFailure> {
        if let Some(assertions) = &rules.assertions {
            match assertions.allow(node, self.is_lenient, self.meter)? {
                // A format that is not checked might have been the one to rule the value out.
                Some(true) if self.is_lenient && !assertions.is_list() => {
                    outcome.doubt(MAY_BE_SLOPPY)
                }
                Some(true) => {}
                // An `enum` that contradicts its type is a mistake in the schema, as when it is put
                // on an array in place of its items.
                Some(false)
                    if self.is_lenient
                        && rules.types.is_some()
                        && assertions.lists_no(node.kind()) =>
                {
                    outcome.doubt(MAY_BE_SLOPPY)
                }
                Some(false) => outcome.fail(node, id, ViolationKind::Assertion),
                None => {
                    outcome.doubt("a value is out of range, or its part of the schema is faulty")
                }
            }
        }
        if let Some(pattern) = rules.pattern.filter(|_| node.kind() == Kind::String)
            && self.matches(pattern, node, outcome)? == Some(false)
        {
            outcome.fail(node, id, ViolationKind::Pattern);
        }
        Ok(())
    }

    /// Whether a string matches a pattern. If that cannot be told, `outcome` gets the doubt.
    pub(super) fn matches(
        &mut self,
        pattern: usize,
        node: Node,
        outcome: &mut Outcome,
    ) -> Result<Option<bool>, CheckFailure> {
        self.meter.read(node.text())?;
        // Dialects differ on what `\w` matches beyond ASCII, on `$` before a last line feed, on
        // `[[:alpha:]]`, and on whether slashes are part of a pattern.
        let source = self.graph.patterns.source(pattern);
        let is_plain = |text: &str| {
            text.is_ascii()
                && !text.ends_with('\n')
                && !source.contains("[[:")
                && !source.starts_with("/^")
        };
        let is_match = match node.string().filter(|text| !self.is_lenient || is_plain(text)) {
            Some(text) => self.graph.patterns.is_match(pattern, &text, self.meter)?,
            None => None,
        };
        if is_match.is_none() {
            outcome.doubt("a pattern in the tool's own schema is faulty, or too costly to match");
        }
        Ok(is_match)
    }

    fn combinations(
        &mut self,
        id: Id,
        rules: &Rules,
        node: Node,
        outcome: &mut Outcome,
    ) -> Result<(), CheckFailure> {
        for &part in &rules.all_of {
            self.require(part, node, outcome)?;
            if self.has_enough(outcome) {
                return Ok(());
            }
        }
        for (branches, is_exclusive) in [(&rules.any_of, false), (&rules.one_of, true)] {
            if !branches.is_empty() && !self.has_enough(outcome) {
                outcome.and(self.union(id, branches, is_exclusive, node)?);
            }
        }
        if let Some(not) = rules.not.filter(|_| !self.has_enough(outcome)) {
            let inner = self.judge(not, node)?;
            match inner.truth() {
                Some(true) => outcome.fail(node, id, ViolationKind::Not),
                Some(false) => {}
                None => outcome.and(inner),
            }
        }
        if let Some(condition) = rules.condition.as_ref().filter(|_| !self.has_enough(outcome)) {
            let test = self.judge(condition.test, node)?;
            match test.truth().map(|it| if it { condition.then } else { condition.otherwise }) {
                Some(Some(branch)) => self.require(branch, node, outcome)?,
                Some(None) => {}
                None => outcome.and(test),
            }
        }
        Ok(())
    }

    fn union(
        &mut self,
        id: Id,
        branches: &[Id],
        is_exclusive: bool,
        node: Node,
    ) -> Result<Outcome, CheckFailure> {
        let (mut outcome, mut wrong, mut fits) = (Outcome::default(), Outcome::default(), 0);
        for &branch in branches {
            let inner = self.judge(branch, node)?;
            match inner.truth() {
                Some(true) if !is_exclusive => return Ok(inner),
                Some(true) => fits += 1,
                Some(false) if !wrong.is_wrong() => wrong = inner,
                Some(false) if self.max_violations > 1 => {
                    // Ranking a violation may take a pass over the members of the value.
                    self.meter
                        .spend((4 + node.items().count()) * (1 + wrong.violations.len() / 4))?;
                    wrong = wrong.or(inner, node, self.graph);
                }
                Some(false) => {}
                None => outcome.and(inner),
            }
        }
        match fits {
            0 if outcome.doubt.is_none() => return Ok(wrong),
            0 | 1 => {}
            // Many schemas have a `oneOf` whose branches overlap, and mean `anyOf`.
            _ if self.is_lenient => outcome.doubt(MAY_BE_SLOPPY),
            _ => outcome.fail(node, id, ViolationKind::SeveralOf),
        }
        Ok(outcome)
    }
}
