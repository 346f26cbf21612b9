//! The result of checking a value against a subschema, and its wording.

use std::cmp::Reverse;

use super::Problem;
use super::document::{Document, Node, cut, place};
use super::rules::{Graph, Id};

pub const MAX_VIOLATIONS: usize = 5;
/// The most branches of a union that one message speaks for.
const MAX_ALTERNATIVES: usize = 12;

/// The result of one subschema. A value is wrong if it has a violation, and else right unless there
/// is a doubt.
#[derive(Clone, Default)]
pub struct Outcome {
    pub violations: Vec<Violation>,
    pub doubt: Option<&'static str>,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Violation {
    /// The index of the key or value.
    at: u32,
    /// The subschema that the value violates.
    rules: Id,
    kind: ViolationKind,
    /// Whether the value could mend this violation in place of the one before it, as in a union.
    is_alternative: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum ViolationKind {
    Never,
    Type,
    Assertion,
    Pattern,
    Not,
    SeveralOf,
    /// The required key of this index is missing.
    Missing(usize),
    UnexpectedKey,
    NotUnique,
    TooFew(u64, &'static str),
    TooMany(u64, &'static str),
}

impl Outcome {
    pub fn is_wrong(&self) -> bool {
        !self.violations.is_empty()
    }

    /// Whether the value is right, or `None` if that cannot be told.
    pub fn truth(&self) -> Option<bool> {
        (self.is_wrong() || self.doubt.is_none()).then_some(!self.is_wrong())
    }

    pub fn fail(&mut self, node: Node, rules: Id, kind: ViolationKind) {
        if self.violations.len() < MAX_VIOLATIONS {
            self.violations.push(Violation { at: node.index, rules, kind, is_alternative: false });
        }
    }

    pub fn doubt(&mut self, why: &'static str) {
        self.doubt.get_or_insert(why);
    }

    /// Adds the outcome of another subschema that must hold as well.
    pub fn and(&mut self, other: Self) {
        self.doubt = self.doubt.or(other.doubt);
        if self.violations.len() < MAX_VIOLATIONS
            && !other.violations.iter().all(|it| self.violations.contains(it))
        {
            self.violations.extend(other.violations);
        }
    }

    /// What to say when `node` fails two branches of a union: the violations of the one that it was
    /// more likely meant for, or else what each of them lacks.
    pub fn or(self, other: Self, node: Node, graph: &Graph) -> Self {
        let misfit = |violation: &Violation| Some(violation.misfit(node, graph));
        let worst = |branch: &Self| branch.violations.iter().map(misfit).max().flatten();
        let tie = match (worst(&self), worst(&other)) {
            (own, others) if own < others => return self,
            (own, others) if own > others => return other,
            (both, _) => both,
        };
        let mut violations: Vec<Violation> = Vec::new();
        for branch in [self, other] {
            let mut own = branch.violations.into_iter().skip_while(|it| misfit(it) != tie);
            for violation in own.next().into_iter().chain(own.take_while(|it| it.is_alternative)) {
                let is_said = |it: &Violation| {
                    *it == Violation { is_alternative: it.is_alternative, ..violation }
                };
                if violations.len() < MAX_ALTERNATIVES && !violations.iter().any(is_said) {
                    violations
                        .push(Violation { is_alternative: !violations.is_empty(), ..violation });
                }
            }
        }
        Self { violations, doubt: None }
    }
}

impl Violation {
    /// How strongly the violation shows that `node` was not meant for its branch.
    fn misfit(&self, node: Node, graph: &Graph) -> (u8, Reverse<u32>) {
        let assertions = graph.rules[self.rules].assertions.as_ref();
        let is_tag =
            self.kind == ViolationKind::Assertion && assertions.is_some_and(|it| it.is_tag());
        let rank = match self.kind {
            ViolationKind::Type | ViolationKind::Never if self.at == node.index => 3,
            _ if is_tag && node.is_or_holds_directly(self.at) => 2,
            ViolationKind::Missing(_) if self.at == node.index => 1,
            _ => 0,
        };
        // Of other violations, one further on shows that more of the value did fit.
        (rank, Reverse(if rank == 0 { self.at } else { 0 }))
    }

    pub fn describe(violations: &[Self], graph: &Graph, document: &Document) -> Vec<Problem> {
        let mut problems: Vec<Problem> = Vec::new();
        for (index, violation) in violations.iter().enumerate() {
            let node = document.node(violation.at);
            let (path, what) = (node.path(), violation.what(node, graph));
            match problems.last_mut().filter(|_| violation.is_alternative) {
                Some(last) if violations[index - 1].at != violation.at => {
                    last.message += &format!(", or {}: {what}", place(&path));
                }
                Some(last) if last.message.contains(&what) => {}
                Some(last) => last.message += &format!(", or {what}"),
                None => {
                    let message = format!("{}: {what}", place(&path));
                    problems.push(Problem { path, message, is_certain: true });
                }
            }
        }
        problems
    }

    fn what(&self, node: Node, graph: &Graph) -> String {
        let rules = &graph.rules[self.rules];
        match self.kind {
            ViolationKind::Never => "no value is allowed here".into(),
            ViolationKind::Type => {
                let types = rules.types.into_iter().flatten().map(|it| format!("\"{it}\""));
                format!("value is not of type {}", types.collect::<Vec<_>>().join(" or "))
            }
            ViolationKind::Assertion => {
                rules.assertions.iter().map(|it| it.describe(node)).collect()
            }
            ViolationKind::Pattern => {
                let source = rules.pattern.map_or("", |it| graph.patterns.source(it));
                format!("value does not match \"{}\"", cut(source, 300))
            }
            ViolationKind::Not => "value is of a form that the schema rules out".into(),
            ViolationKind::SeveralOf => "value fits more than one of the forms in `oneOf`".into(),
            ViolationKind::Missing(index) => {
                let key = rules.object.as_ref().map_or("", |it| &it.required[index]);
                format!("{:?} is a required property", cut(key, 80))
            }
            ViolationKind::UnexpectedKey => "this property is not allowed".into(),
            ViolationKind::NotUnique => "value repeats an earlier item".into(),
            ViolationKind::TooFew(least, things) => {
                format!("value has fewer {things} than {least}")
            }
            ViolationKind::TooMany(most, things) => format!("value has more {things} than {most}"),
        }
    }
}
