use std::any::Any;
use std::collections::BTreeSet;
use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};

use fuelcell_guard::Issue;
use tokio_util::sync::CancellationToken;

use crate::limits::Limits;
use crate::report::warning;
use crate::{CallRecord, Json, Limit, Tool};

/// How many warnings a run takes from its tools. After that it takes as many again, but only with
/// new codes.
const MAX_WARNINGS: usize = 50;

/// Whether a run that has the warnings `known` takes this one, so that a flood of one kind hides no
/// other.
pub(crate) fn takes_warning(known: &[Issue], warning: &Issue) -> bool {
    match known.len() / MAX_WARNINGS {
        0 => !known.contains(warning),
        1 => known.iter().all(|it| it.code != warning.code),
        _ => false,
    }
}

/// One call, as a tool or the policy hook sees it.
#[derive(Clone)]
pub struct Call {
    id: u32,
    tool: Arc<str>,
    args: Json,
    definition: Option<Tool>,
    run: Arc<RunContext>,
}

/// What all the calls of a run share.
pub(crate) struct RunContext {
    pub id: Arc<str>,
    pub context: Option<Arc<dyn Any + Send + Sync>>,
    pub ended: CancellationToken,
    pub limits: Limits,
    pub warnings: Mutex<Vec<Issue>>,
    /// The tools that the run had called when it was resumed from its journal.
    pub called_before: BTreeSet<Arc<str>>,
}

impl Call {
    pub(crate) fn new(
        record: &CallRecord,
        definition: Option<Tool>,
        run: &Arc<RunContext>,
    ) -> Self {
        let CallRecord { id, tool, args, .. } = record.clone();
        Self { id, tool, args, definition, run: Arc::clone(run) }
    }

    /// The call's id in the report.
    pub fn id(&self) -> u32 {
        self.id
    }

    /// The name that the script called.
    pub fn tool(&self) -> &str {
        &self.tool
    }

    /// The tool of that name, with its description, schemas and marks, if the run has one.
    pub fn definition(&self) -> Option<&Tool> {
        self.definition.as_ref()
    }

    /// The arguments: `{}` if the script gave none, and an array if it gave several.
    pub fn args(&self) -> &Json {
        &self.args
    }

    /// Unique to this call of this run, and the same if a resumed run makes it again. Pass it on as
    /// an idempotency key.
    pub fn key(&self) -> String {
        [&*self.run.id, "-", &self.id.to_string()].concat()
    }

    /// The id of the call's run.
    pub fn run_id(&self) -> &str {
        &self.run.id
    }

    /// The tools that the run had called when it was [resumed](crate::Sandbox::resume), perhaps in
    /// another process, whose connections are gone. A run that was not resumed has none.
    pub fn called_before_resume(&self) -> impl Iterator<Item = &str> {
        self.run.called_before.iter().map(|tool| &**tool)
    }

    /// What [`Run::context`](crate::Run::context) was given, if it is a `T`.
    pub fn context<T: Any>(&self) -> Option<&T> {
        self.run.context.as_ref()?.downcast_ref()
    }

    /// The value of `limit` for this run, so that a tool need not read more than the run can take.
    pub fn limit(&self, limit: Limit) -> u64 {
        self.run.limits[limit]
    }

    /// Adds a warning to the run's report, unless it has the same one. The script does not see it.
    pub fn warn(&self, code: &str, message: impl Into<String>) {
        let warning = warning(code, message.into());
        let mut warnings = self.run.warnings.lock().unwrap_or_else(PoisonError::into_inner);
        if takes_warning(&warnings, &warning) {
            warnings.push(warning);
        }
    }

    /// Fires when the run is cancelled, is dropped, ends or parks for good. The tool's own future is dropped then,
    /// so this is for work that the tool has spawned.
    pub fn cancellation(&self) -> &CancellationToken {
        &self.run.ended
    }
}

impl fmt::Debug for Call {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Call")
            .field("id", &self.id)
            .field("tool", &self.tool)
            .finish_non_exhaustive()
    }
}
