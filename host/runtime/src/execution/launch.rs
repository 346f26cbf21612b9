//! Gets a run as far as its first step.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::SystemTime;

use futures_util::FutureExt;
use tokio::time::Instant;

use super::clock::Clock;
use super::steps::Step;
use super::{Execution, conclude, replay, resume};
use crate::journal::{FORMAT_VERSION, Recorder, Start};
use crate::limits::millis;
use crate::policy::NameRules;
use crate::run::{Options, Subject};
use crate::sandbox::Screening;
use crate::tools::RunContext;
use crate::wasm::{Instance, guest_hash};
use crate::{Journal, Limit, Report, RunError, Sandbox};

pub(crate) async fn execute(sandbox: &Sandbox, subject: Subject, options: Options) -> Report {
    match subject {
        Subject::Script(script) => run(sandbox, script, options).await,
        // Boxed, so that a plain run does not carry room for these.
        Subject::Resume(journal) => resume::resume(sandbox, journal, options).boxed().await,
        Subject::Replay(journal) => replay::replay(sandbox, journal, options).boxed().await,
    }
}

async fn run(sandbox: &Sandbox, script: Arc<str>, mut options: Options) -> Report {
    let began = Instant::now();
    let settings = &sandbox.0.settings;
    let level = options.level.unwrap_or(settings.level);
    let limits = settings.limits(level, &options.overrides);
    let screening = Screening::new(settings, script, level, &limits, options.tools.take());
    let ((body, prefix, warnings), refusal) =
        match screening.offload(sandbox, Screening::prepare).await {
            Ok(prepared) => ((Some(prepared.body), prepared.prefix, prepared.warnings), None),
            Err(refusal) => (Default::default(), Some(refusal)),
        };
    let mut random = [[0; 8]; 4];
    if let Err(error) = getrandom::fill(random.as_flattened_mut()) {
        return RunError::internal("the system gave no random seed", &error).into();
    }
    let [id_low, id_high, seed_low, seed_high] = random.map(u64::from_le_bytes);
    let may_pause =
        settings.hook.is_some() || !settings.rules.ask.is_empty() || options.trust.is_some();
    let is_recorded = options.record || may_pause;
    let start = Arc::new(Start {
        version: FORMAT_VERSION,
        run_id: format!("{id_high:016x}{id_low:016x}").into(),
        script: Arc::clone(&screening.script),
        body,
        prefix,
        warnings,
        prelude: settings.prelude.clone(),
        globals: settings.globals.clone(),
        level,
        limits,
        policy: NameRules { trust: options.trust.take(), ..settings.rules.clone() },
        has_tools: screening.tools.is_given(),
        tools_digest: is_recorded.then(|| screening.tools.digest()).flatten(),
        guest: guest_hash().into(),
        seed: options.seed.map_or((seed_low, seed_high), |seed| (seed, 0)),
        start_time: SystemTime::UNIX_EPOCH.elapsed().map_or(0, millis),
    });
    let recorder = is_recorded.then(|| Recorder::begin(Arc::clone(&start), options.store.take()));

    let admitted = match refusal {
        Some(refusal) => Err(refusal),
        None => Execution::new(sandbox, start, screening, &mut options, began).await,
    };
    let mut report = match admitted {
        Ok(mut run) => {
            run.recorder = recorder;
            run.clock.start();
            run.steps.push_back(Step::Start);
            let halt = run.drive().await;
            run.conclude(halt).await
        }
        Err(error) => conclude::unstarted(*error, began, recorder).await,
    };
    // A paused run is of no use without its journal, so it gets it unasked.
    if !options.record && !report.is_paused() {
        report.journal = None;
    }
    report
}

impl<'a> Execution<'a> {
    /// Waits for the run's turn and its instance.
    async fn new(
        sandbox: &'a Sandbox,
        start: Arc<Start>,
        screening: Screening,
        options: &mut Options,
        began: Instant,
    ) -> Result<Self, Box<RunError>> {
        let clock = Clock::new(start.limits.timeout(), began);
        let admitted = tokio::time::timeout_at(clock.deadline(), async {
            let turn = sandbox.0.turns.acquire().await.expect("it is never closed");
            (turn, Instance::new(&sandbox.0.machine, start.limits).await)
        });
        let admitted = options.cancel.run_until_cancelled(admitted).await;
        let (turn, guest) = admitted.ok_or_else(RunError::cancelled)?.map_err(|_| {
            RunError::over(Limit::TimeoutMs, &start.limits, None)
                .help("the sandbox was too busy to start the script: try it again")
        })?;
        let mut guest = guest.map_err(|stop| stop.error)?;
        guest.ledger().events = options.events.take();
        let context = RunContext {
            id: Arc::clone(&start.run_id),
            context: options.context.take(),
            ended: options.cancel.child_token(),
            limits: start.limits,
            warnings: Default::default(),
        };
        Ok(Self {
            sandbox,
            start,
            screening,
            _ended: context.ended.clone().drop_guard(),
            context: Arc::new(context),
            cancel: options.cancel.clone(),
            trusted: std::mem::take(&mut options.also_trusted),
            recorder: None,
            clock,
            gave_way_at: began,
            guest,
            _turn: turn,
            calls: Default::default(),
            calls_recorded: 0,
            queue: VecDeque::new(),
            flight: Default::default(),
            steps: VecDeque::new(),
            now: 0,
            next_timer: None,
            value: None,
            failure: None,
            is_replayed: false,
            is_interrupted: false,
            has_leftovers: false,
            dropped_interval: false,
            has_rejection: false,
        })
    }

    /// Brings a fresh guest to where `journal` ends.
    pub(super) async fn restore(
        sandbox: &'a Sandbox,
        journal: &Journal,
        options: &mut Options,
    ) -> Result<Self, Box<RunError>> {
        let start = Arc::clone(journal.start());
        if start.body.is_none() {
            let message = "the journal's script was refused, and never ran";
            return Err(RunError::invalid_request(message).into());
        }
        let (script, tools) = (Arc::clone(&start.script), options.tools.take());
        let screening =
            Screening::new(&sandbox.0.settings, script, start.level, &start.limits, tools);
        let mut run = Self::new(sandbox, start, screening, options, Instant::now()).await?;
        run.catch_up(journal).await?;
        Ok(run)
    }
}
