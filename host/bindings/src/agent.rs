//! A model's two tools over a sandbox.

use fuelcell::{CancellationToken, Change, Conversation, Json, Namespace, Reply, State, Step};
use fuelcell_mcp::Source;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::bridge::Host;
use crate::drive::{FullReport, RunOptions};
use crate::process::PerProcess;
use crate::{Result, Sandbox, Work, read, write};

/// A host's [`fuelcell::Agent`], whose tools follow the sandbox's MCP servers.
pub struct Agent {
    sandbox: Sandbox,
    library: fuelcell::Agent,
    source: PerProcess<Option<Source>>,
}

/// An agent's options. Each is the method of that name on [`fuelcell::Agent`].
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
struct Options {
    budget: Option<usize>,
    max_description: Option<usize>,
    namespaces: Vec<Namespace>,
    state: Option<State>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
enum Operation {
    /// Gives the tools to offer a model.
    Definitions,
    /// Answers a model's call with an [`AgentReply`].
    Call {
        name: String,
        arguments: Json,
        /// The state of a conversation that the host keeps, in place of the agent's own.
        state: Option<State>,
        #[serde(default)]
        options: RunOptions,
    },
    /// Goes on with a call whose run paused.
    Resume {
        journal: Option<String>,
        state: Option<State>,
        #[serde(default)]
        options: RunOptions,
    },
}

/// What a model reads in answer to one call, and what its host needs to go on.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Reply")]
pub struct AgentReply {
    #[serde(flatten)]
    reply: Reply,
    /// The report of the run, with its journal if it paused. It is not for the model.
    #[serde(skip_serializing_if = "Option::is_none")]
    report: Option<FullReport>,
    /// The conversation's state after the call, if the call was given one.
    #[serde(skip_serializing_if = "Option::is_none")]
    state: Option<State>,
}

impl Agent {
    /// Starts a conversation, from JSON options.
    ///
    /// # Errors
    /// If they are faulty.
    pub fn new(sandbox: &Sandbox, options: &str) -> Result<Self> {
        let Options { budget, max_description, namespaces, state } = read(options)?;
        let mut library = sandbox.agent();
        library = budget.into_iter().fold(library, fuelcell::Agent::budget);
        library = max_description.into_iter().fold(library, fuelcell::Agent::max_description);
        let conversation = state.map(Conversation::new).unwrap_or_default();
        library = library.namespaces(namespaces).conversation(conversation);
        Ok(Self { sandbox: sandbox.clone(), library, source: PerProcess::new() })
    }

    /// What the conversation's scripts have stored, as JSON.
    ///
    /// # Errors
    /// None in practice.
    pub fn state(&self) -> Result<String> {
        write(&self.library.state())
    }

    /// Takes a state and a list of [`Change`]s, and gives what each of them loses, all as JSON.
    ///
    /// # Errors
    /// If they have another shape.
    pub fn merge(&self, state: &str, changes: &str) -> Result<String> {
        write(&self.library.merge(read(state)?, &read::<Vec<Change>>(changes)?))
    }

    /// The work that `operation` describes.
    ///
    /// # Errors
    /// If it is faulty.
    pub fn work(&self, operation: &str) -> Result<Work> {
        let (operation, library) = (read(operation)?, self.library.clone());
        let source = self.sandbox.source(&self.source, &library)?;
        Ok(Work::new(|host, cancel| async move {
            let followed = async {
                Some(match (source?, &operation) {
                    (source, Operation::Call { name, arguments, .. }) => {
                        source.agent_for(name, &text_of(arguments)).await
                    }
                    (source, _) => source.agent().await,
                })
            };
            let agent = cancel.run_until_cancelled(followed).await.flatten().unwrap_or(library);
            perform(agent, operation, host, cancel).await
        }))
    }
}

/// The text of a call's arguments. Some frameworks pass on the model's own text as a string, which
/// may be no JSON at all.
fn text_of(arguments: &Json) -> String {
    arguments.to().unwrap_or_else(|_| arguments.text().into())
}

async fn perform(
    mut agent: fuelcell::Agent,
    mut operation: Operation,
    host: Host,
    cancel: CancellationToken,
) -> Result<String> {
    let given = match &mut operation {
        Operation::Definitions => None,
        Operation::Call { state, .. } | Operation::Resume { state, .. } => state.take(),
    };
    let is_given = given.is_some();
    agent = given.map(Conversation::new).into_iter().fold(agent, fuelcell::Agent::conversation);
    let (step, options) = match operation {
        Operation::Definitions => return write(&agent.definitions()),
        Operation::Call { name, arguments, options, .. } => {
            (agent.begin(&name, &text_of(&arguments)).await, options)
        }
        Operation::Resume { journal, mut options, .. } => {
            (Step::Run(agent.resume(options.journal(journal).await?)), options)
        }
    };
    let mut reply = match step {
        Step::Reply(reply) => reply,
        Step::Run(run) => agent.finish(options.drive(run, &host, cancel).await?).await,
    };
    let (report, state) =
        (reply.report.take().map(FullReport::from), is_given.then(|| agent.state()));
    write(&AgentReply { reply, report, state })
}
