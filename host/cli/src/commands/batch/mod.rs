mod lines;
mod reports;

use std::borrow::Cow;
use std::future::poll_fn;
use std::io;
use std::num::NonZeroUsize;
use std::pin::pin;
use std::sync::Arc;

use anyhow::Result;
use clap::Args;
use fuelcell::{CancellationToken, Json, Report, Sandbox, Tools};
use serde::Serialize;
use tokio::sync::{RwLock, mpsc};

use self::lines::Lines;
use self::reports::Reports;
use super::cancel_on_ctrl_c;
use crate::diagnostics::as_usage_error;
use crate::request::{BadLine, Request, parse_request};
use crate::sandbox::SandboxFlags;
use crate::toolbox::{ToolFlags, Toolbox};
use crate::{Status, pause};

/// Runs many scripts: one JSON request a line in, one report a line out
///
/// A request is {id, code, level?, limits?, tools?, seed?, state?, timeZone?, globals?, prelude?},
/// and its fields override the flags. Reports come in the order of their requests. A bad line gets INVALID_REQUEST and the rest go on.
#[derive(Args)]
#[command(
    after_help = "Example:\n  echo '{\"id\": 1, \"code\": \"return 1 + 1\"}' | fuelcell batch"
)]
pub struct Batch {
    /// How many scripts run at once [default: one for each core]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Fix the random numbers of each script
    #[arg(long)]
    seed: Option<u64>,
    #[command(flatten)]
    tools: ToolFlags,
    #[command(flatten)]
    sandbox: SandboxFlags,
}

#[derive(Serialize)]
struct Numbered<'a> {
    id: Option<Json>,
    #[serde(flatten)]
    report: &'a Report,
    /// The file of a paused run.
    #[serde(skip_serializing_if = "Option::is_none")]
    journal: Option<Cow<'a, str>>,
}

/// What the jobs share. Each is a thread that reads, runs and writes for itself, since a run takes
/// less time than waking another thread.
struct Jobs {
    command: Batch,
    sandbox: Sandbox,
    toolbox: Toolbox,
    lines: Lines,
    reports: Reports,
    cancel: CancellationToken,
    /// Held by each job from reading a line to writing its report.
    busy: RwLock<()>,
}

impl Batch {
    pub fn execute(self) -> Result<Status> {
        let runtime =
            tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
        let count = self.jobs.map_or_else(std::thread::available_parallelism, Ok)?;
        runtime.block_on(async {
            let jobs = Arc::new(Jobs {
                toolbox: self.tools.load()?,
                sandbox: self.sandbox.builder()?.build()?,
                command: self,
                lines: Lines::new(),
                reports: Reports::new(count),
                cancel: cancel_on_ctrl_c(),
                busy: RwLock::new(()),
            });
            // An empty script waits for no server, so the runs that call one check its globs later.
            let idle = jobs.sandbox.run("");
            if let Err(error) =
                jobs.toolbox.gather(&jobs.sandbox, Some(&idle), None, &jobs.cancel).await
            {
                jobs.toolbox.close().await;
                return Err(as_usage_error(error));
            }
            let (done, mut results) = mpsc::unbounded_channel();
            for done in std::iter::repeat_n(done, count.get()) {
                let (jobs, runtime) = (Arc::clone(&jobs), runtime.handle().clone());
                std::thread::Builder::new()
                    .spawn(move || done.send(runtime.block_on(jobs.work())))?;
            }
            let all_done = async {
                while let Some(result) = results.recv().await {
                    result?;
                }
                anyhow::Ok(Status::Success)
            };
            let status =
                jobs.cancel.run_until_cancelled(all_done).await.unwrap_or(Ok(Status::Failed));
            // A job may be blocked on standard input, so only those with a run in hand are awaited.
            jobs.cancel.cancel();
            if status.is_ok() {
                let _idle = jobs.busy.write().await;
                jobs.reports.finish()?;
            }
            jobs.toolbox.close().await;
            status
        })
    }
}

impl Jobs {
    async fn work(&self) -> Result<()> {
        let mut text = Vec::new();
        while let Some(line) = self.lines.next(&mut text, || self.reports.flush())? {
            if self.cancel.is_cancelled() {
                break;
            }
            self.reports.wait_for_room(line.index);
            let _busy = self.busy.read().await;
            let (id, mut report) = match parse_request(&text, line.number) {
                Ok(mut request) => (request.id.take(), self.run(request).await?),
                Err(BadLine { id, error }) => (id, (*error).into()),
            };
            let file =
                pause::keep_or_fail(&mut report, pause::Files::default(), &self.command.tools)
                    .await;
            let journal = file.as_ref().map(|file| file.to_string_lossy());
            self.reports.write(
                line.index,
                serde_json::to_string(&Numbered { id, report: &report, journal })?,
            )?;
        }
        Ok(())
    }

    async fn run(&self, mut request: Request) -> Result<Report> {
        let canned = request.tools.take().map(Tools::from);
        request.seed = request.seed.or(self.command.seed);
        let run = self.sandbox.request(request);
        let tools = match self.toolbox.gather(&self.sandbox, Some(&run), canned, &self.cancel).await
        {
            Ok(tools) => tools,
            Err(error) => return Ok((*error).into()),
        };
        let run = self.toolbox.equip(run, tools).cancel_on(self.cancel.clone());
        // Earlier reports are flushed as soon as this run waits or yields.
        let mut run = pin!(run.into_future());
        let report = poll_fn(|cx| {
            let polled = run.as_mut().poll(cx);
            if polled.is_pending() {
                self.reports.flush()?;
            }
            polled.map(io::Result::Ok)
        })
        .await?;
        Ok(report)
    }
}
