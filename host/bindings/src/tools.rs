//! Tools, the policy and the journal's store, where the host's functions do the work.

use std::sync::{Mutex, PoisonError};

use fuelcell::{
    BoxError, Call, CallOutcome, Decision, History, JournalStore, Json, Tool, ToolError, Tools,
};
use serde::Deserialize;
use serde_json::Value;

use crate::bridge::{Answer, Host, Message};

/// The tools of a sandbox or of one run.
#[derive(Deserialize)]
#[serde(from = "Described")]
pub struct HostTools(pub Tools);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Described {
    #[serde(default)]
    named: Vec<Description>,
    /// The handler of every other name.
    fallback: Option<u32>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Description {
    name: String,
    /// The host's number for the function. Without one, each call waits for a ruling to answer it.
    handler: Option<u32>,
    description: Option<String>,
    input_schema: Option<Value>,
    output_schema: Option<Value>,
    /// Whether the host validates the arguments, so that only what is surely wrong is refused first.
    #[serde(default)]
    validates: bool,
    #[serde(default)]
    idempotent: bool,
    #[serde(default)]
    destructive: bool,
    #[serde(default)]
    ask: bool,
}

impl From<Described> for HostTools {
    fn from(Described { named, fallback }: Described) -> Self {
        let tools: Tools = named.into_iter().map(Tool::from).collect();
        Self(fallback.into_iter().fold(tools, |tools, handler| {
            tools.fallback(move |call| call_host(Some(handler), call))
        }))
    }
}

impl From<HostTools> for Tools {
    fn from(tools: HostTools) -> Self {
        tools.0
    }
}

impl From<Description> for Tool {
    fn from(described: Description) -> Self {
        let handler = described.handler;
        let with_input = match described.validates {
            true => Tool::with_lenient_input_schema,
            false => Tool::with_input_schema,
        };
        let mut tool = Tool::raw(&described.name, move |call| call_host(handler, call));
        tool = described.description.into_iter().fold(tool, Tool::with_description);
        tool = described.input_schema.into_iter().fold(tool, with_input);
        tool = described.output_schema.into_iter().fold(tool, Tool::with_output_schema);
        tool = if described.idempotent { tool.idempotent() } else { tool };
        tool = if described.ask { tool.ask() } else { tool };
        if described.destructive { tool.destructive() } else { tool }
    }
}

/// The context of every run, through which its calls find the host.
pub struct Caller {
    host: Host,
    /// The outcomes of the earlier calls, as the host's policy last heard them.
    history: Mutex<Vec<CallOutcome>>,
}

impl Caller {
    pub fn new(host: Host) -> Self {
        Self { host, history: Mutex::default() }
    }

    fn of(call: &Call) -> &Self {
        call.context().expect("`drive` gives every run its caller")
    }

    /// The calls that are new or have changed since the last time, as JSON. Whole histories would
    /// take quadratic time to write and to read.
    fn changes(&self, history: &History) -> String {
        let mut heard = self.history.lock().unwrap_or_else(PoisonError::into_inner);
        let changed =
            history.iter().filter(|call| heard.get(call.id as usize) != Some(&call.outcome));
        let changes = crate::write(&changed.collect::<Vec<_>>()).expect("a record is JSON");
        *heard = history.iter().map(|call| call.outcome).collect();
        changes
    }
}

#[derive(Deserialize)]
struct Detailed {
    message: String,
    data: Json,
    #[serde(default)]
    unknown: bool,
}

async fn call_host(handler: Option<u32>, call: Call) -> Result<Json, ToolError> {
    let Some(handler) = handler else { return Err(ToolError::deferred()) };
    let message = |ticket| Message::Call { ticket, handler, call: (&call).into() };
    match Caller::of(&call).host.ask(message).await {
        Answer::Value(json) => Ok(json),
        Answer::Error(message) => Err(ToolError::new(message)),
        Answer::Unknown(message) => Err(ToolError::unknown(message)),
        Answer::Detailed(json) => {
            let Detailed { message, data, unknown } = serde_json::from_str(&json)?;
            let error = if unknown { ToolError::unknown(message) } else { ToolError::new(message) };
            Err(error.with_data(data))
        }
        Answer::Hidden(message) => Err(message.into()),
        Answer::Deferred => Err(ToolError::deferred()),
    }
}

/// Asks the host's policy. One that fails denies the call.
pub async fn judge(call: Call, history: History) -> Decision {
    #[derive(Deserialize)]
    #[serde(rename_all = "lowercase")]
    enum Said {
        Allow,
        Ask,
        Deny(String),
    }
    let caller = Caller::of(&call);
    let history = caller.changes(&history);
    let message = |ticket| Message::Judge { ticket, call: (&call).into(), history };
    match caller.host.ask(message).await.read() {
        Ok(Said::Allow) => Decision::Allow,
        Ok(Said::Ask) => Decision::Ask,
        Ok(Said::Deny(message)) => Decision::Deny(message),
        Err(_) => Decision::Deny(fuelcell::DENIED.into()),
    }
}

/// The host's store for the journal of one run.
pub struct HostStore {
    pub host: Host,
    pub run_id: String,
}

impl JournalStore for HostStore {
    async fn append(&mut self, index: usize, lines: Vec<String>) -> Result<(), BoxError> {
        let run_id = self.run_id.clone();
        let message = |ticket| Message::Append { ticket, run_id, index, lines };
        self.host.ask(message).await.read::<Json>().map(drop)
    }
}
