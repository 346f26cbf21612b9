//! What came of holding a value against a subschema, and how to say it.

use std::cmp::Reverse;

use super::Problem;
use super::document::{Document, Node, cut, place};
use super::rules::{Graph, Id};

pub const MAX_FAULTS: usize = 5;
/// The most branches of a union that one message speaks for.
const MAX_ALTERNATIVES: usize = 12;

/// It is wrong if it has a fault, and else right unless there is a doubt.
#[derive(Clone, Default)]
pub struct Outcome {
    pub faults: Vec<Fault>,
    pub doubt: Option<&'static str>,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Fault {
    /// The index of the key or value.
    at: u32,
    /// The subschema that objects.
    rules: Id,
    kind: FaultKind,
    /// Whether putting this right would do in place of the fault before it.
    is_alternative: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum FaultKind {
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
        !self.faults.is_empty()
    }

    /// `None` if it cannot be told.
    pub fn truth(&self) -> Option<bool> {
        (self.is_wrong() || self.doubt.is_none()).then_some(!self.is_wrong())
    }

    pub fn fail(&mut self, node: Node, rules: Id, kind: FaultKind) {
        if self.faults.len() < MAX_FAULTS {
            self.faults.push(Fault { at: node.index, rules, kind, is_alternative: false });
        }
    }

    pub fn doubt(&mut self, why: &'static str) {
        self.doubt.get_or_insert(why);
    }

    /// Adds what must hold as well.
    pub fn and(&mut self, other: Self) {
        self.doubt = self.doubt.or(other.doubt);
        if self.faults.len() < MAX_FAULTS && !other.faults.iter().all(|it| self.faults.contains(it))
        {
            self.faults.extend(other.faults);
        }
    }

    /// What to say when `node` fails two branches of a union: the faults of the one that it was
    /// more likely meant for, or else what each of them lacks.
    pub fn or(self, other: Self, node: Node, graph: &Graph) -> Self {
        let misfit = |fault: &Fault| Some(fault.misfit(node, graph));
        let worst = |branch: &Self| branch.faults.iter().map(misfit).max().flatten();
        let tie = match (worst(&self), worst(&other)) {
            (own, others) if own < others => return self,
            (own, others) if own > others => return other,
            (both, _) => both,
        };
        let mut faults: Vec<Fault> = Vec::new();
        for branch in [self, other] {
            let mut own = branch.faults.into_iter().skip_while(|it| misfit(it) != tie);
            for fault in own.next().into_iter().chain(own.take_while(|it| it.is_alternative)) {
                let is_said =
                    |it: &Fault| *it == Fault { is_alternative: it.is_alternative, ..fault };
                if faults.len() < MAX_ALTERNATIVES && !faults.iter().any(is_said) {
                    faults.push(Fault { is_alternative: !faults.is_empty(), ..fault });
                }
            }
        }
        Self { faults, doubt: None }
    }
}

impl Fault {
    /// How strongly it shows that `node` was not meant for the branch that has it.
    fn misfit(&self, node: Node, graph: &Graph) -> (u8, Reverse<u32>) {
        let assertions = graph.rules[self.rules].assertions.as_ref();
        let is_tag = self.kind == FaultKind::Assertion && assertions.is_some_and(|it| it.is_tag());
        let rank = match self.kind {
            FaultKind::Type | FaultKind::Never if self.at == node.index => 3,
            _ if is_tag && node.is_or_holds_directly(self.at) => 2,
            FaultKind::Missing(_) if self.at == node.index => 1,
            _ => 0,
        };
        // Of other faults, one further on shows that more of the value did fit.
        (rank, Reverse(if rank == 0 { self.at } else { 0 }))
    }

    pub fn describe(faults: &[Self], graph: &Graph, document: &Document) -> Vec<Problem> {
        let mut problems: Vec<Problem> = Vec::new();
        for (index, fault) in faults.iter().enumerate() {
            let node = document.node(fault.at);
            let (path, what) = (node.path(), fault.what(node, graph));
            match problems.last_mut().filter(|_| fault.is_alternative) {
                Some(last) if faults[index - 1].at != fault.at => {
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
            FaultKind::Never => "no value is allowed here".into(),
            FaultKind::Type => {
                let types = rules.types.into_iter().flatten().map(|it| format!("\"{it}\""));
                format!("value is not of type {}", types.collect::<Vec<_>>().join(" or "))
            }
            FaultKind::Assertion => rules.assertions.iter().map(|it| it.describe(node)).collect(),
            FaultKind::Pattern => {
                let source = rules.pattern.map_or("", |it| graph.patterns.source(it));
                format!("value does not match \"{}\"", cut(source, 300))
            }
            FaultKind::Not => "value is of a form that the schema rules out".into(),
            FaultKind::SeveralOf => "value fits more than one of the forms in `oneOf`".into(),
            FaultKind::Missing(index) => {
                let key = rules.object.as_ref().map_or("", |it| &it.required[index]);
                format!("{:?} is a required property", cut(key, 80))
            }
            FaultKind::UnexpectedKey => "this property is not allowed".into(),
            FaultKind::NotUnique => "value repeats an earlier item".into(),
            FaultKind::TooFew(least, things) => format!("value has fewer {things} than {least}"),
            FaultKind::TooMany(most, things) => format!("value has more {things} than {most}"),
        }
    }
}
