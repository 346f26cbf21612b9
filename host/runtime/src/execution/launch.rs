//! Gets a run as far as its first step.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::SystemTime;

use futures_util::FutureExt;
use tokio::time::Instant;

use super::clock::Clock;
use super::steps::Step;
use super::{Execution, conclude};
use crate::journal::{FORMAT_VERSION, Record, Recorder, Start};
use crate::limits::{Limits, millis};
use crate::run::{Options, Subject};
use crate::sandbox::Screening;
use crate::tools::{Layers, RunContext};
use crate::wasm::{Instance, Stop, guest_hash};
use crate::{Journal, Limit, Report, RunError, Sandbox};

pub(crate) async fn execute(sandbox: &Sandbox, subject: Subject, options: Options) -> Report {
    match subject {
        Subject::Script(script) => run_script(sandbox, script, options).await,
        // Boxed, so that a plain run does not carry room for these.
        Subject::Resume(journal) => run_journal(sandbox, journal, options, true).boxed().await,
        Subject::Replay(journal) => run_journal(sandbox, journal, options, false).boxed().await,
    }
}

async fn run_script(sandbox: &Sandbox, script: Arc<str>, mut options: Options) -> Report {
    let began = Instant::now();
    let settings = &sandbox.0.settings;
    let limits = settings.limits(options.level, &options.overrides);
    let screening = screening(sandbox, script, &limits, &mut options);
    let (prepared, refusal) = match screening.offload(sandbox, Screening::prepare).await {
        Ok(prepared) => (Some(prepared), None),
        Err(refusal) => (None, Some(*refusal)),
    };
    let mut random = [[0; 8]; 4];
    if let Err(error) = getrandom::fill(random.as_flattened_mut()) {
        return RunError::internal("the system gave no random seed", &error).into();
    }
    let [id_low, id_high, seed_low, seed_high] = random.map(u64::from_le_bytes);
    let (body, prefix, warnings) =
        prepared.map_or_else(Default::default, |it| (Some(it.body), it.prefix, it.warnings));
    let start = Arc::new(Start {
        version: FORMAT_VERSION,
        run_id: format!("{id_high:016x}{id_low:016x}").into(),
        script: Arc::clone(&screening.script),
        body,
        prefix,
        warnings,
        prelude: settings.prelude.clone(),
        globals: settings.globals.clone(),
        limits,
        policy: settings.rules.clone(),
        guest: guest_hash().into(),
        seed: options.seed.map_or((seed_low, seed_high), |seed| (seed, 0)),
        start_time: SystemTime::UNIX_EPOCH.elapsed().map_or(0, millis),
    });
    let may_pause = settings.hook.is_some() || !settings.rules.ask.is_empty();
    let mut recorder =
        (options.record || may_pause).then(|| Recorder::new(None, options.store.take()));
    if let Some(recorder) = &mut recorder {
        recorder.push(Record::Start(Arc::clone(&start)));
    }

    let admitted = match refusal {
        Some(refusal) => Err(refusal.into()),
        None => admit(sandbox, limits, &options, began).await,
    };
    let (_turn, guest) = match admitted {
        Ok(admitted) => admitted,
        Err(Stop { error, .. }) => {
            return conclude::unstarted(*error, began, recorder, options.record).await;
        }
    };
    let mut run = Execution::new(sandbox, start, screening, guest, &mut options, began);
    let _ended = run.context.ended.clone().drop_guard();
    run.recorder = recorder;
    run.guest.ledger().events = options.events;
    run.clock.start();
    run.steps.push_back(Step::Start);
    let halt = run.drive().await;
    run.conclude(halt, options.record, false).await
}

async fn run_journal(
    sandbox: &Sandbox,
    journal: Journal,
    mut options: Options,
    goes_on: bool,
) -> Report {
    let began = Instant::now();
    let start = Arc::clone(journal.start());
    let mut limits = start.limits;
    if let Some(end) = journal.end().filter(|end| end.cut_short) {
        if end.stats.fuel_used == 0 {
            return Report {
                journal: Some(journal.clone()),
                ..conclude::recorded(end, Report::default())
            };
        }
        // The script would run on past the place where it was stopped. The margin is for a guest
        // of another release, which may need more fuel to get there.
        limits = limits.with(Limit::Fuel, end.stats.fuel_used.saturating_mul(2));
    }
    if start.body.is_none() {
        return RunError::invalid_request("the journal's script was refused, and never ran").into();
    }
    let screening = screening(sandbox, Arc::clone(&start.script), &limits, &mut options);
    let (_turn, guest) = match admit(sandbox, limits, &options, began).await {
        Ok(admitted) => admitted,
        Err(Stop { error, .. }) => return (*error).into(),
    };
    let mut run = Execution::new(sandbox, start, screening, guest, &mut options, began);
    let _ended = run.context.ended.clone().drop_guard();
    if let Err(error) = run.replay(&journal).await {
        return (*error).into();
    }
    if !goes_on || journal.end().is_some() {
        return run.conclude_replay(journal).await;
    }
    run.recorder = Some(Recorder::new(Some(journal), options.store.take()));
    run.guest.ledger().events = options.events;
    if let Err(error) = run.take_over(options.rulings, options.approve_all) {
        return (*error).into();
    }
    let halt = run.drive().await;
    run.conclude(halt, true, true).await
}

fn screening(
    sandbox: &Sandbox,
    script: Arc<str>,
    limits: &Limits,
    options: &mut Options,
) -> Screening {
    let settings = &sandbox.0.settings;
    Screening {
        script,
        level: options.level.unwrap_or(settings.level),
        tools: Layers([options.tools.take(), settings.tools.clone()]),
        max_code_length: limits[Limit::CodeLength] as usize,
    }
}

/// Waits for the run's turn and its instance.
fn admit<'a>(
    sandbox: &'a Sandbox,
    limits: Limits,
    options: &Options,
    began: Instant,
) -> impl Future<Output = Result<(tokio::sync::SemaphorePermit<'a>, Instance), Stop>> + use<'a> {
    let cancel = options.cancel.clone();
    async move {
        let admitted = async {
            let turn = sandbox.0.turns.acquire().await.expect("it is never closed");
            Ok((turn, Instance::new(&sandbox.0.machine, limits).await?))
        };
        match cancel
            .run_until_cancelled(tokio::time::timeout_at(began + limits.timeout(), admitted))
            .await
        {
            Some(Ok(admitted)) => admitted,
            Some(Err(_)) => {
                let error = RunError::over(Limit::TimeoutMs, &limits, None);
                Err(error.help("the sandbox was too busy to start the script: try it again").into())
            }
            None => Err(RunError::cancelled().into()),
        }
    }
}

impl<'a> Execution<'a> {
    fn new(
        sandbox: &'a Sandbox,
        start: Arc<Start>,
        screening: Screening,
        guest: Instance,
        options: &mut Options,
        began: Instant,
    ) -> Self {
        let context = RunContext {
            id: Arc::clone(&start.run_id),
            context: options.context.take(),
            ended: options.cancel.child_token(),
        };
        Self {
            sandbox,
            screening,
            context: Arc::new(context),
            cancel: options.cancel.clone(),
            recorder: None,
            clock: Clock::new(start.limits.timeout(), began),
            start,
            guest,
            calls: Default::default(),
            calls_recorded: 0,
            queue: VecDeque::new(),
            flight: Default::default(),
            steps: VecDeque::new(),
            now: 0,
            next_timer: None,
            value: None,
            failure: None,
            is_interrupted: false,
            has_leftovers: false,
        }
    }
}
