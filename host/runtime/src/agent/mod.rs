//! A model's side of the sandbox: the tools that it is given, and what it reads of each call.

mod console;
mod conversation;
mod definitions;
mod images;
mod merge;
mod namespace;
mod outcome;
mod outline;
mod search;
mod shape;
mod shorten;

use std::fmt;
use std::sync::{Arc, OnceLock};

pub use conversation::Conversation;
pub use definitions::Definition;
use definitions::Request;
pub use images::Image;
pub use merge::{Change, Loss};
pub use namespace::Namespace;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Catalogue, Journal, Limit, Pending, Reach, Report, Ruling, Run, RunError, Sandbox, State, Tools,
};

/// The characters in one reply, unless [`Agent::budget`] says otherwise.
pub const DEFAULT_BUDGET: usize = 24_000;
/// The least budget that leaves room to say what was cut.
pub const MIN_BUDGET: usize = 500;
/// The default limit on the description, which is about what the model would read in two searches.
const DEFAULT_MAX_DESCRIPTION: usize = 10_000;

/// Gives a model `run_script` and `search_tools` over a sandbox, and answers its calls to them.
///
/// It holds one [`Conversation`], which its clones share. Give each user a
/// [conversation of their own](Self::conversation).
#[derive(Clone)]
#[must_use]
pub struct Agent {
    sandbox: Sandbox,
    tools: Option<Tools>,
    namespaces: Arc<[Namespace]>,
    /// The trusted globs, if runs need consent for the destructive tools that match none of them.
    trusted: Option<Vec<String>>,
    /// The catalogue is built on first use, as a run needs none.
    catalogue: Arc<OnceLock<Catalogue>>,
    budget: usize,
    max_description: usize,
    conversation: Conversation,
}

/// What a model reads in answer to one call.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Reply {
    /// Declarations after a search, and one JSON object after a run.
    pub text: String,
    /// The images in the script's value, which `text` names by their numbers from 1.
    pub images: Vec<Image>,
    /// Whether the call was faulty, or its run gave no value.
    pub is_error: bool,
    /// The report of the run, with its journal if it paused. It is not for the model, and is not
    /// serialised.
    #[serde(skip)]
    pub report: Option<Report>,
}

/// What a model's call comes to, from [`Agent::begin`].
#[must_use]
pub enum Step {
    /// The call has its reply already: it was a search, or it or [a glob](Sandbox::check_globs) was
    /// faulty.
    Reply(Reply),
    /// The call has a script to run, with the conversation's state. Pass its report to [`Agent::finish`].
    Run(Run),
}

impl Agent {
    /// Starts a conversation over the sandbox's tools.
    pub fn new(sandbox: Sandbox) -> Self {
        Self {
            sandbox,
            tools: None,
            namespaces: Arc::default(),
            trusted: None,
            catalogue: Arc::default(),
            budget: DEFAULT_BUDGET,
            max_description: DEFAULT_MAX_DESCRIPTION,
            conversation: Conversation::default(),
        }
    }

    /// Gives scripts these tools as well as the sandbox's, in place of any that were given before.
    pub fn tools(self, tools: Tools) -> Self {
        Self { tools: Some(tools), catalogue: Arc::default(), ..self }
    }

    /// Says what the namespaces are for, and which of them are missing for now.
    pub fn namespaces(self, namespaces: impl IntoIterator<Item = Namespace>) -> Self {
        Self { namespaces: namespaces.into_iter().collect(), ..self }
    }

    /// Gives every run [`Run::consent`], and adds to the globs that it trusts.
    pub fn consent(mut self, trusted: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.trusted.get_or_insert_default().extend(trusted.into_iter().map(Into::into));
        Self { catalogue: Arc::default(), ..self }
    }

    /// Shortens each reply to this many characters, images aside, and at least [`MIN_BUDGET`].
    pub fn budget(self, characters: usize) -> Self {
        Self { budget: characters.max(MIN_BUDGET), ..self }
    }

    /// Declares the tools in the description of `run_script` only while that stays within this many
    /// characters: 10,000 by default.
    pub fn max_description(self, characters: usize) -> Self {
        Self { max_description: characters, ..self }
    }

    /// Goes on in another conversation, with the same tools and settings.
    pub fn conversation(self, conversation: Conversation) -> Self {
        Self { conversation, ..self }
    }

    /// What the conversation's scripts have stored, and the values that were cut.
    pub fn state(&self) -> State {
        self.conversation.state().clone().unwrap_or_default()
    }

    /// Replaces the conversation's state.
    pub fn set_state(&self, state: State) {
        *self.conversation.state() = Some(state);
    }

    /// Answers a model's call, whose `arguments` are JSON text. Dropping the future cancels its run.
    ///
    /// `ask` gets the calls that need a ruling, as in [`RunHandle::attend`](crate::RunHandle::attend).
    /// If it gives `None` the run pauses, and [`Reply::report`] has the journal.
    pub async fn call<F>(
        &self,
        name: &str,
        arguments: &str,
        ask: impl FnMut(Vec<Pending>) -> F,
    ) -> Reply
    where
        F: Future<Output = Option<Vec<Ruling>>>,
    {
        match self.begin(name, arguments).await {
            Step::Reply(reply) => reply,
            Step::Run(run) => {
                let _cancel = run.cancel_token().drop_guard();
                self.finish(run.start().attend(ask).await).await
            }
        }
    }

    /// The first half of [`call`](Self::call), for a front that drives the run itself: to give it
    /// a context or a journal, or to hear its events.
    pub async fn begin(&self, name: &str, arguments: &str) -> Step {
        match Request::read(name, arguments) {
            Err(problem) => Step::Reply(Reply::plain(problem, true)),
            Ok(Request::Search(query)) => {
                let is_quick = self.catalogue.get().is_some_and(Catalogue::is_quick);
                let search = move |agent: &Self| Reply::plain(agent.search(&query), false);
                Step::Reply(self.offload(is_quick, search).await)
            }
            Ok(Request::Run(code)) => match self.check_globs() {
                Ok(()) => Step::Run(self.equip(self.sandbox.run(code).state(self.state()))),
                Err(error) => {
                    let help = error.help.clone().unwrap_or_default();
                    tracing::error!("{}: {help}", error.message);
                    let help = format!("no script can run: tell the person to {help} in its place");
                    Step::Reply(self.finish(Report::from(error.help(help))).await)
                }
            },
        }
    }

    /// The namespaces that a call to `run_script` with these arguments may reach.
    pub fn reach(&self, arguments: &str) -> Reach {
        let prelude = self.sandbox.0.settings.realm.prelude.as_deref();
        match Request::read(Self::RUN_SCRIPT, arguments) {
            Ok(Request::Run(code)) => Reach::of(prelude.into_iter().chain([&*code])),
            _ => Reach::of([]),
        }
    }

    /// As [`Sandbox::check_globs`], with this agent's tools. A misspelt restriction restricts nothing,
    /// so no script runs while this fails.
    ///
    /// # Errors
    /// The same.
    pub fn check_globs(&self) -> Result<(), Box<RunError>> {
        self.sandbox.check_globs(self.tools.as_ref(), self.trusted.as_deref().unwrap_or_default())
    }

    /// Prepares to go on with a paused run, with this agent's tools. Pass its report to
    /// [`finish`](Self::finish).
    pub fn resume(&self, journal: Journal) -> Run {
        self.equip(self.sandbox.resume(journal))
    }

    fn equip(&self, run: Run) -> Run {
        let run = self.tools.clone().into_iter().fold(run, Run::tools);
        self.trusted.iter().fold(run, Run::consent)
    }

    /// Keeps what a run stored, and gives what the model reads of it. The report may be that of a
    /// paused run, or of one that was resumed elsewhere. Pass each report once.
    pub async fn finish(&self, report: Report) -> Reply {
        self.finish_with(report, None).await
    }

    /// As [`finish`](Self::finish), with the front's own words about an approval that the run
    /// lacked. They end the reply's `approval`.
    pub async fn finish_with(&self, mut report: Report, advice: Option<String>) -> Reply {
        self.conversation.apply(&mut report, self.sandbox.limit(Limit::StateBytes));
        self.offload(outcome::is_short(&report), move |agent| agent.render(report, advice)).await
    }

    /// Does `work` on the blocking pool, as a large value or a new index would hold up other runs.
    /// Quick work is done at once, since waking a thread would take longer.
    async fn offload(
        &self,
        is_quick: bool,
        work: impl FnOnce(&Self) -> Reply + Send + 'static,
    ) -> Reply {
        if is_quick {
            return work(self);
        }
        let agent = self.clone();
        let reply = tokio::task::spawn_blocking(move || work(&agent)).await;
        reply.unwrap_or_else(|error| Reply::plain(format!("there is no reply: {error}"), true))
    }

    /// The tools that scripts may call. Clones of this agent share it, and so its index.
    pub fn catalogue(&self) -> &Catalogue {
        self.catalogue.get_or_init(|| {
            let catalogue = self.sandbox.catalogue(&self.tools.clone().unwrap_or_default());
            self.trusted.as_deref().into_iter().fold(catalogue, Catalogue::with_consent)
        })
    }
}

impl Reply {
    fn plain(text: String, is_error: bool) -> Self {
        Self { text, images: Vec::new(), is_error, report: None }
    }
}

impl fmt::Debug for Agent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Agent").field("sandbox", &self.sandbox).finish_non_exhaustive()
    }
}
