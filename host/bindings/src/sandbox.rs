//! A sandbox with its MCP servers, and what a host may ask of it.

use std::collections::BTreeMap;
use std::sync::Arc;

use fuelcell::{
    CancellationToken, Findings, Limit, Report, Request, Run, RunError, SandboxBuilder, Tools,
};
use fuelcell_mcp::{Config, Servers, Toolset};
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
    options: Options,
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
        let sandbox =
            Self(Arc::new(Shared { library, options, config, servers: PerProcess::new() }));
        sandbox.servers().map(|_| sandbox)
    }

    /// The value of each limit, as a JSON object.
    ///
    /// # Errors
    /// None in practice.
    pub fn limits(&self) -> Result<String> {
        write(&BTreeMap::from(Limit::ALL.map(|limit| (limit, self.library().limit(limit)))))
    }

    pub(crate) fn library(&self) -> &fuelcell::Sandbox {
        &self.0.library
    }

    pub(crate) fn servers(&self) -> Result<Option<Servers>> {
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
                let builder = self.0.options.builder()?;
                let builder =
                    self.server_tools().await?.into_iter().fold(builder, SandboxBuilder::tools);
                let check = move || write(&Findings::try_from(builder.check(&script)?)?);
                tokio::task::spawn_blocking(check).await?
            }
            Operation::Search(query) => {
                let tools = self.server_tools().await?.unwrap_or_default();
                tokio::task::spawn_blocking(move || self.search(&tools, &query)).await?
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

    /// The inner error is a misspelt glob, which a run reports as the command line does.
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

    async fn server_tools(&self) -> Result<Option<Tools>> {
        let Some(servers) = self.servers()? else { return Ok(None) };
        Ok(Some(servers.tools().await))
    }

    fn search(&self, tools: &Tools, query: &str) -> Result<String> {
        let catalogue = self.library().catalogue(tools);
        let found = catalogue.search(query).into_iter();
        let declared = found.map(|tool| Declared {
            name: tool.name().into(),
            declaration: catalogue.declare(tool),
        });
        write(&declared.collect::<Vec<_>>())
    }
}
