//! Pauses, rules on a live run, and cuts the journal, at every point of generated scripts.
//!
//! A script prints and returns only what no timing can change, and that must match the run that
//! nothing interrupted. What timing does decide, a clock reading or a close race, it tells to a tool
//! and prints as `saw`. If a replay changed that, the print would differ from the tool's log.

use std::collections::BTreeSet;
use std::time::Duration;

use fastrand::Rng;
use fuelcell::{Call, Decision, Journal, Pending, PendingReason, Report, Ruling, Run, Sandbox};
use futures_util::{StreamExt, stream};
use serde_json::{Value, json};

use crate::world::{Effect, World, as_json, journal};

const SCRIPTS: u64 = 40;
const RUNS_AT_ONCE: usize = 8;

struct Generator {
    rng: Rng,
    labels: u32,
}

impl Generator {
    fn label(&mut self) -> String {
        self.labels += 1;
        format!("label: 'c{}'", self.labels)
    }

    fn call(&mut self, extra: &str) -> String {
        let opening = if self.rng.bool() { "callTool('work', " } else { "tools.work(" };
        format!("{opening}{{ {}, ms: {}, {extra} }})", self.label(), self.rng.u32(0..4))
    }

    /// An expression for a promise whose value no timing changes.
    fn promise(&mut self, depth: u32) -> String {
        let delay = self.rng.u32(1..5);
        match self.rng.u32(0..if depth == 0 { 4 } else { 10 }) {
            0 | 1 => self.call(""),
            2 => format!("{}.catch(error => error.message)", self.call("fails: true")),
            3 => format!("sleep({delay}, 'slept')"),
            4 | 5 => {
                let parts: Vec<_> =
                    (0..self.rng.u32(2..4)).map(|_| self.promise(depth - 1)).collect();
                format!("Promise.all([{}])", parts.join(", "))
            }
            6 => {
                let (first, next) = (self.promise(depth - 1), self.promise(depth - 1));
                format!("{first}.then(async first => [first, await {next}])")
            }
            7 => format!("Promise.race([sleep({delay} + 1, 'late'), sleep({delay}, 'early')])"),
            8 => format!("within(20000, {})", self.promise(depth - 1)),
            _ => {
                let (one, other, label) = (self.call(""), self.call(""), self.label());
                format!(
                    "Promise.race([{one}, {other}, sleep({delay}, 'timer')]).then(won => tell({{ {label} }}, won))"
                )
            }
        }
    }

    fn script(&mut self) -> String {
        let mut script = String::from(
            "const sleep = (ms, value) => new Promise(wake => setTimeout(wake, ms, value));
const within = (ms, work) => new Promise((done, fail) => { const timer = setTimeout(fail, ms); work.then(done).finally(() => clearTimeout(timer)) });
const tell = async (order, seen) => { const saw = [seen, Date.now(), Math.random()]; await callTool('work', { ...order, saw }); console.debug(JSON.stringify([order.label, saw])) };
const out = [];\n",
        );
        for _ in 0..self.rng.u32(2..5) {
            script += &match self.rng.u32(0..5) {
                0 => format!("out.push(await {});\n", self.call("saw: crypto.randomUUID()")),
                1 => format!("out.push(Math.random()); await tell({{ {} }});\n", self.label()),
                _ => format!("out.push(await {});\n", self.promise(2)),
            };
            script += "console.log(out.length, out.at(-1));\n";
            let [from, to] = [(); 2].map(|()| self.rng.char('a'..='d'));
            script += &match self.rng.u32(0..4) {
                0 => format!("store('{to}', undefined);\n"),
                _ => format!("store('{to}', [load('{from}') ?? null, out.length]);\n"),
            };
        }
        let ending = match self.rng.u32(0..7) {
            0 => format!("{}.then(() => {});", self.call(""), self.call("")),
            1 => format!(
                "setTimeout(() => {}, 5); setTimeout(console.log, 9e6, 'last');",
                self.call("")
            ),
            2 => format!("{}; await {};", self.call(""), self.call("fails: true")),
            3 => format!("{};", self.call("fails: true")),
            4 => format!("await {}; out.missing.field;", self.call("")),
            _ => String::new(),
        };
        script + &ending + "\nreturn out;"
    }
}

/// The run that nothing interrupts.
struct Baseline {
    seed: u64,
    script: String,
    report: Report,
    effects: Vec<Effect>,
}

impl Baseline {
    async fn new(seed: u64) -> Self {
        let script = Generator { rng: Rng::with_seed(seed), labels: 0 }.script();
        let world = World::default();
        let report = begin(&world.sandbox(), &script, seed).await;
        assert!(report.stats.fuel_used > 0, "{script}\n{report:?}");
        Self { seed, script, report, effects: world.effects() }
    }

    /// Resumes until the run ends.
    async fn see_through(&self, sandbox: &Sandbox, world: &World, mut report: Report) -> Report {
        let mut rng = Rng::with_seed(self.seed);
        while report.is_paused() {
            let run = sandbox.resume(journal(&report));
            report = rule(report.pending, world, &mut rng).into_iter().fold(run, Run::rule).await;
        }
        self.check(&report, &world.effects());
        assert_eq!(as_json(&sandbox.replay(journal(&report)).await), as_json(&report));
        report
    }

    /// Runs the script with a pause at each call that `asks`.
    async fn pause(&self, asks: impl Fn(u32) -> bool + Send + Sync + 'static) -> (Report, World) {
        let world = World::default();
        let is_asked = (0..self.report.calls.len() as u32).any(&asks);
        let hook = move |call: &Call, _: &[_]| {
            if asks(call.id()) { Decision::Ask } else { Decision::Allow }
        };
        let sandbox = world.builder().policy(hook).build().unwrap();
        let report = begin(&sandbox, &self.script, self.seed).await;
        assert!(report.is_paused() == is_asked || !self.report.success);
        (self.see_through(&sandbox, &world, report).await, world)
    }

    /// Runs the script with a live ruling on every call, which it may have to wake for. Its events
    /// must be those that its journal gives.
    async fn attend(&self, patience: Duration) -> (Report, World) {
        let (world, mut rng) = (World::default(), Rng::with_seed(self.seed));
        let sandbox = world.builder().ask("*").park_after(patience).build().unwrap();
        let run = begin(&sandbox, &self.script, self.seed).start();
        let ask = |pending| {
            let (rulings, ms) = (rule(pending, &world, &mut rng), rng.u64(0..4));
            async move {
                tokio::time::sleep(Duration::from_millis(ms)).await;
                Some(rulings)
            }
        };
        let report = self.see_through(&sandbox, &world, run.attend(ask).await).await;
        let replay = sandbox.replay(journal(&report)).start();
        let [live, replayed] = [run, replay].map(|run| run.events(0).collect::<Vec<_>>());
        assert_eq!(live.await, replayed.await, "seed {}", self.seed);
        (report, world)
    }

    fn check(&self, report: &Report, effects: &[Effect]) {
        let context = format!("seed {}:\n{}\n{}", self.seed, self.script, journal(report));
        assert_eq!(outcome(report), outcome(&self.report), "{context}");

        let labels = |effects: &[Effect]| -> BTreeSet<String> {
            effects.iter().map(|effect| effect.label.clone()).collect()
        };
        let (made, expected) = (labels(effects), labels(&self.effects));
        assert_eq!(made.len(), effects.len(), "a call was made twice, {context}");
        // After a failure nothing new starts, so a call that nobody awaits may never be made.
        assert!(made == expected || !report.success && made.is_subset(&expected), "{context}");

        for line in report.console.iter().filter(|line| is_sighting(line)) {
            let (label, saw): (String, Value) = serde_json::from_str(&line.text).unwrap();
            let told = effects.iter().find(|effect| effect.label == label).unwrap();
            assert_eq!(told.saw, saw, "{context}");
        }
    }
}

fn begin(sandbox: &Sandbox, script: &str, seed: u64) -> Run {
    let state = serde_json::from_str(r#"{"a": "first", "b": 2}"#).unwrap();
    sandbox.run(script).seed(seed).state(state).record()
}

/// Rules on a few of the calls. One that the tool's log has is answered from there, and any other
/// is approved.
fn rule(mut pending: Vec<Pending>, world: &World, rng: &mut Rng) -> Vec<Ruling> {
    rng.shuffle(&mut pending);
    let effects = world.effects();
    let rulings = pending[..rng.usize(1..=pending.len())].iter().map(|call| {
        let effect = effects.iter().find(|effect| effect.id == call.id);
        assert!(effect.is_none() || call.reason == PendingReason::InDoubt);
        match effect.map(|effect| &effect.answer) {
            Some(Ok(result)) => Ruling::answer(call.id, result.clone()),
            Some(Err(message)) => Ruling::fail(call.id, message),
            None if rng.u8(..8) == 0 => Ruling::approve(call.id).for_tool(),
            None => Ruling::approve(call.id),
        }
    });
    rulings.collect()
}

fn is_sighting(line: &fuelcell::ConsoleLine) -> bool {
    line.level == fuelcell::ConsoleLevel::Debug
}

fn outcome(report: &Report) -> Value {
    let printed: Vec<_> = report.console.iter().filter(|line| !is_sighting(line)).collect();
    json!([
        report.value,
        report.error,
        report.warnings,
        report.state,
        printed,
        report.console.len(),
        report.calls.len()
    ])
}

#[tokio::test]
async fn a_pause_at_any_call_changes_nothing() {
    for seed in 0..SCRIPTS {
        let baseline = &Baseline::new(seed).await;
        let calls = baseline.report.calls.len() as u32;
        let pauses = stream::iter(0..calls).for_each_concurrent(RUNS_AT_ONCE, |at| async move {
            baseline.pause(move |id| id == at).await;
        });
        pauses.await;
    }
}

#[tokio::test]
async fn live_rulings_change_nothing_whether_or_not_the_run_parks() {
    for seed in 0..SCRIPTS {
        let baseline = Baseline::new(seed).await;
        tokio::join!(baseline.attend(Duration::MAX), baseline.attend(Duration::from_millis(1)));
    }
}

#[tokio::test]
async fn a_crash_after_any_record_changes_nothing() {
    for seed in 0..SCRIPTS {
        let baseline = &Baseline::new(seed).await;
        // Some runs wait at all of their calls, so that the cuts fall in resumes and rulings too.
        let (whole, world) = match seed % 3 {
            0 => baseline.attend(Duration::MAX).await,
            kind => baseline.pause(move |_| kind == 1).await,
        };
        let (lines, effects) = (&journal(&whole).lines().collect::<Vec<_>>(), &world.effects());
        let cuts =
            stream::iter(1..=lines.len()).for_each_concurrent(RUNS_AT_ONCE, |kept| async move {
                let mut rng = Rng::with_seed(seed << 32 | kept as u64);
                let torn = lines.get(kept).map_or("", |line| &line[..rng.usize(..line.len())]);
                let cut: Journal = format!("{}\n{torn}", lines[..kept].join("\n")).parse().unwrap();

                let has = |kind: &str, id: u32| {
                    let is_it = |line: Value| line["record"][kind]["id"] == id;
                    lines[..kept].iter().any(|line| is_it(serde_json::from_str(line).unwrap()))
                };
                // A call that began may or may not have reached its tool before the crash.
                let happened =
                    |it: &&Effect| has("reply", it.id) || has("begin", it.id) && rng.bool();
                let world = World::with(effects.iter().filter(happened).cloned());
                let sandbox = world.sandbox();
                baseline.see_through(&sandbox, &world, sandbox.resume(cut).await).await;
            });
        cuts.await;
    }
}
