//! A sandbox with its MCP servers, and what a host may ask of it.

use std::collections::BTreeMap;
use std::sync::Arc;

use fuelcell::{
    CancellationToken, Catalogue, Findings, Limit, Report, Request, Run, RunError, Tools,
};
use fuelcell_mcp::{Config, Servers, Source, Toolset};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::bridge::Host;
use crate::drive::{FullReport, RunOptions};
use crate::options::Options;
use crate::process::{PerProcess, runtime};
use crate::tools::HostTools;
use crate::{Result, Work, read, write};

/// A host's [`fuelcell::Sandbox`]. Clones share it.
#[derive(Clone)]
pub struct Sandbox(Arc<Shared>);

struct Shared {
    library: fuelcell::Sandbox,
    /// An agent whose catalogue serves every search, so that the index is built once.
    agent: fuelcell::Agent,
    source: PerProcess<Option<Source>>,
    config: Option<Config>,
    servers: PerProcess<Servers>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
enum Operation {
    /// Gives a report.
    Run(Task),
    /// Sends [`Message::Started`](crate::Message::Started).
    Start(Task),
    /// Gives the report of running a journal again, with no tools.
    Replay(Task),
    /// Gives the [`Findings`] on a script.
    Check(String),
    /// Gives the tools that match a query as [`Declared`], best first. No words match them all.
    Search(String),
    /// Gives the text that tells a model how to write scripts.
    Prompt,
    /// Stops the MCP servers.
    Close,
}

/// A new run if it has a `request`, and otherwise that of a journal.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Task {
    request: Option<Request<HostTools>>,
    journal: Option<String>,
    /// The own tools of a resumed run.
    tools: Option<HostTools>,
    #[serde(default)]
    options: RunOptions,
}

/// A tool that scripts may call.
#[derive(Serialize, JsonSchema)]
pub struct Declared {
    /// Its name.
    name: String,
    /// Its TypeScript declaration, for a model to read.
    declaration: String,
}

impl Sandbox {
    /// Builds a sandbox from JSON options, and starts its MCP servers. The first one on a machine
    /// blocks for some seconds, to compile the guest.
    ///
    /// # Errors
    /// If the options are faulty.
    pub fn new(options: &str) -> Result<Self> {
        fuelcell_cli::start_logging()?;
        let options: Options = read(options)?;
        let (config, library) = (options.servers()?, options.builder()?.build()?);
        library.time_zone().map(check_time_zone).transpose()?;
        let (agent, source, servers) =
            (fuelcell::Agent::new(library.clone()), PerProcess::new(), PerProcess::new());
        let sandbox = Self(Arc::new(Shared { library, agent, source, config, servers }));
        sandbox.servers().map(|_| sandbox)
    }

    /// The value of each limit, as a JSON object.
    ///
    /// # Errors
    /// None in practice.
    pub fn limits(&self) -> Result<String> {
        write(&BTreeMap::from(Limit::ALL.map(|limit| (limit, self.library().limit(limit)))))
    }

    fn library(&self) -> &fuelcell::Sandbox {
        &self.0.library
    }

    /// An agent that shares its index with all the others of this sandbox.
    pub(crate) fn agent(&self) -> fuelcell::Agent {
        self.0.agent.clone()
    }

    /// The source that keeps `agent` up to date with the MCP servers, if there are any. It is
    /// cached in `made`.
    pub(crate) fn source(
        &self,
        made: &PerProcess<Option<Source>>,
        agent: &fuelcell::Agent,
    ) -> Result<Option<Source>> {
        made.with(|| Ok(self.servers()?.map(|it| Source::new(it, agent.clone()))), Clone::clone)
    }

    fn servers(&self) -> Result<Option<Servers>> {
        let start = |config: &Config| {
            let runtime = runtime()?;
            let _context = runtime.enter();
            Ok(Servers::start(config.clone()))
        };
        let running = |config| self.0.servers.with(|| start(config), Servers::clone);
        self.0.config.as_ref().map(running).transpose()
    }

    /// The work that `operation` describes.
    ///
    /// # Errors
    /// If it is faulty.
    pub fn work(&self, operation: &str) -> Result<Work> {
        let (operation, sandbox) = (read(operation)?, self.clone());
        Ok(Work::new(|host, cancel| async move { sandbox.perform(operation, host, cancel).await }))
    }

    async fn perform(
        self,
        operation: Operation,
        host: Host,
        cancel: CancellationToken,
    ) -> Result<String> {
        let report = |report: Report| write(&FullReport::from(report));
        match operation {
            Operation::Run(task) => match self.prepare(task, &cancel).await? {
                Ok((run, options)) => report(options.drive(run, &host, cancel).await?),
                Err(error) => report(Report::from(*error)),
            },
            Operation::Start(task) => {
                let (run, options) = self.prepare(task, &cancel).await??;
                options.start(run, &host, cancel).await
            }
            Operation::Replay(Task { journal, mut options, .. }) => {
                let run = self.library().replay(options.finished_journal(journal).await?);
                report(options.drive(run, &host, cancel).await?)
            }
            Operation::Check(script) => {
                let tools = match self.servers()? {
                    Some(servers) => Some(servers.tools().await),
                    None => None,
                };
                write(&Findings::try_from(self.library().check(&script, tools).await)?)
            }
            Operation::Search(query) => {
                let agent = match self.source(&self.0.source, &self.0.agent)? {
                    Some(source) => source.agent().await,
                    None => self.agent(),
                };
                tokio::task::spawn_blocking(move || search(agent.catalogue(), &query)).await?
            }
            Operation::Prompt => write(&self.library().prompt()),
            Operation::Close => {
                if let Some(servers) = self.0.servers.get() {
                    servers.close().await;
                }
                write(&())
            }
        }
    }

    /// Makes the run of a task, with its tools. The inner error is a misspelt glob, which a run
    /// reports as the command line does.
    async fn prepare(
        &self,
        Task { mut request, journal, tools, mut options }: Task,
        cancel: &CancellationToken,
    ) -> Result<Result<(Run, RunOptions), Box<RunError>>> {
        let own = request.as_mut().and_then(|request| request.tools.take()).or(tools);
        let run = match request {
            Some(request) => self.library().request(request),
            None => self.library().resume(options.journal(journal).await?),
        };
        let (servers, own) = (self.servers()?, own.map(Tools::from));
        let toolset = Toolset { servers: servers.as_ref(), own, trusted: &options.trust };
        let tools = toolset.gather(self.library(), Some(&run), cancel).await;
        Ok(tools.map(|tools| (tools.into_iter().fold(run, Run::tools), options)))
    }
}

/// Fails for a time zone that the guest does not know. The check is a run, because only the guest
/// has the zones' rules.
fn check_time_zone(name: &str) -> Result<()> {
    let run = fuelcell::Sandbox::builder().time_zone(name).build()?.run("");
    match runtime()?.block_on(run.into_future()).error {
        Some(error) => Err(error.message.into()),
        None => Ok(()),
    }
}

fn search(catalogue: &Catalogue, query: &str) -> Result<String> {
    let found = catalogue.search(query).into_iter();
    let declared = found
        .map(|tool| Declared { name: tool.name().into(), declaration: catalogue.declare(tool) });
    write(&declared.collect::<Vec<_>>())
}
