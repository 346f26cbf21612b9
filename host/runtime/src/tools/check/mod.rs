//! Checks JSON text against a JSON Schema, in bounded time and memory.
//!
//! `jsonschema` resolves the references and judges single strings and numbers. The walk over
//! objects, arrays and unions is here, because the crate's own cannot count the work of patterns
//! and of compiling, builds errors whose size is exponential in the depth of a union, and has no
//! answer between right and wrong, which a sloppy schema and a half-known value both need.
//!
//! Nothing here uses the rest of the crate, so that the fuzzer can build it alone.

mod assertions;
mod compile;
mod containers;
mod document;
mod judge;
mod meter;
mod near_miss;
mod outcome;
mod pattern;
mod rules;
mod shape;

use std::sync::OnceLock;

use document::{Document, Kind};
pub use document::{Step, UNKNOWN};
use judge::Judge;
pub use meter::{CheckFailure, Effort, Meter};
use outcome::{MAX_VIOLATIONS, Violation};
use rules::Graph;
use serde_json::Value;
pub use shape::{ShapeId, Shapes};

/// The check of one schema, which is compiled when it is first needed.
pub struct Checker {
    is_lenient: bool,
    size: OnceLock<Result<usize, String>>,
    graph: OnceLock<Result<Graph, String>>,
}

/// What a check found.
#[derive(Debug)]
pub enum Verdict {
    Right,
    Wrong(Vec<Problem>),
    /// The check could not decide, for this reason.
    Unsure(String),
}

/// One thing that is wrong with a value.
#[derive(Debug)]
pub struct Problem {
    /// The path to the part that is wrong.
    pub path: Vec<Step>,
    /// Names that part, and says what is wrong with it.
    pub message: String,
    /// False if the [`UNKNOWN`] parts of the value may put it right.
    pub is_certain: bool,
}

impl Checker {
    /// Makes a checker. A lenient one is unsure, and does not refuse, where schemas are often
    /// sloppy and tools accept more than they say.
    pub fn new(is_lenient: bool) -> Self {
        Self { is_lenient, size: OnceLock::new(), graph: OnceLock::new() }
    }

    /// Checks `text` against `schema`, which must be the same at every call. `text` is JSON, in
    /// which [`UNKNOWN`] may stand for a value, or for both parts of a member to say that an object
    /// may have any others.
    pub fn check(
        &self,
        schema: &Value,
        text: &str,
        meter: &mut Meter,
    ) -> Result<Verdict, CheckFailure> {
        stacker::maybe_grow(meter.stack_bytes(), meter.stack_bytes(), || {
            let graph = match self.graph(schema, meter)? {
                Ok(graph) => graph,
                Err(why) => return Ok(Verdict::Unsure(why.to_owned())),
            };
            let document = Document::new(text, meter)?;
            let verdict = self.judge(graph, &document, meter)?;
            // A call with no arguments has `{}`, and a handler that takes none has `null`.
            if text == "{}" && !self.is_lenient && graph.names_null() {
                let nothing = Document::new("null", meter)?;
                if let Verdict::Right = self.judge(graph, &nothing, meter)? {
                    return Ok(Verdict::Right);
                }
            }
            Ok(verdict)
        })
    }

    /// The keys that the schema declares at each place.
    pub fn shapes(&self, schema: &Value, meter: &mut Meter) -> Option<Shapes<'_>> {
        let bytes = meter.stack_bytes();
        let graph = stacker::maybe_grow(bytes, bytes, || self.graph(schema, meter));
        Some(Shapes::new(graph.ok()?.ok()?))
    }

    fn graph(
        &self,
        schema: &Value,
        meter: &mut Meter,
    ) -> Result<Result<&Graph, &str>, CheckFailure> {
        // The check before a run must give the same answer whether or not a call has compiled the
        // schema.
        if self.graph.get().is_none() || meter.effort == Effort::BeforeRun {
            match self.size.get_or_init(|| compile::measure(schema)) {
                Ok(size) => meter.admit_schema(*size, self.graph.get().is_some())?,
                Err(why) => return Ok(Err(why)),
            }
        }
        let graph = self.graph.get_or_init(|| {
            compile::compile(schema)
                .map_err(|why| format!("the tool's own schema is faulty: {why}"))
        });
        Ok(graph.as_ref().map_err(String::as_str))
    }

    fn judge(
        &self,
        graph: &Graph,
        document: &Document,
        meter: &mut Meter,
    ) -> Result<Verdict, CheckFailure> {
        let root = document.root();
        let mut judge = Judge::new(graph, self.is_lenient, meter);
        let mut outcome = judge.judge(Graph::ROOT, root)?;
        let may_be_misspelt = judge.saw_undeclared_key || outcome.is_wrong();
        if outcome.is_wrong() {
            // The verdict stands even if there is no time to find the best words for it.
            let mut judge = Judge::new(graph, self.is_lenient, meter).explaining();
            let explained = judge.judge(Graph::ROOT, root);
            outcome = meter.unless_final(explained)?.filter(|it| it.is_wrong()).unwrap_or(outcome);
        }
        let mut problems = Vec::new();
        if may_be_misspelt && matches!(root.kind(), Kind::Object | Kind::Array) {
            let search = Shapes::new(graph).misspelt_keys(root, meter, &mut problems);
            meter.unless_final(search)?;
        }
        // A misspelt key is also a missing one and an unexpected one, so those two reports are left
        // out.
        if !problems.iter().any(|problem| problem.is_certain) {
            problems.extend(Violation::describe(&outcome.violations, graph, document));
        }
        problems.truncate(MAX_VIOLATIONS);
        Ok(match outcome.doubt {
            _ if !problems.is_empty() => Verdict::Wrong(problems),
            Some(why) => Verdict::Unsure(format!("they cannot be checked: {why}")),
            None => Verdict::Right,
        })
    }
}
