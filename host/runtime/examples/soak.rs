//! Runs a mix of ordinary, hostile and cancelled scripts in one process, and checks every answer.
//!
//!     cargo run --release --example soak [RUNS]
//!
//! It prints resident memory as it goes (on Linux), and at the end how late the timeouts came.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use fastrand::Rng;
use fuelcell::{ErrorCode, Json, Limit, Report, Sandbox, ToolError};

const CLIENTS: usize = 32;
const MAX_CONCURRENT_RUNS: usize = 16;
const MEMORY_CAP: u64 = 8 << 20;
/// Long enough for a run to get its turn and start.
const SHORT_TIMEOUT: Duration = Duration::from_millis(25);

/// Each gives `# + 1`. In the text, `#` stands for the run's number.
const ORDINARY: &[&str] = &[
    "# + 1",
    "(await callTool('echo', { n: # })).n + 1",
    "const all = await parallel([#, 1], n => callTool('echo', n)); all[0] + all[1]",
    "const rows = await callTool('echo', [1, 2, 3].map(id => ({ id, ['k#']: # }))); rows[2].k# + rows[0].id",
    "let sum: number = #; for (let i = 0; i < 50; i++) sum += i === 7 ? 1 : 0; sum",
    "try { await callTool('fail', #) } catch (e) { return Number(e.message) + 1 }",
    "console.log('run', #); +/\\d+/.exec(JSON.stringify({ n: # }))[0] + 1",
    "globalThis.seen ??= #; Object.prototype.more ??= #; seen + ({}).more - # + 1",
];

const HOSTILE: &[(&str, ErrorCode)] = &[
    ("for (;;) try { for (;;); } catch {}", ErrorCode::IterationLimit),
    ("/^(x+x+)+y$/.test('x'.repeat(60))", ErrorCode::FuelLimit),
    ("const f = () => { f.next = Promise.resolve().then(f) }; f()", ErrorCode::FuelLimit),
    ("const kept = []; for (;;) kept.push(new Uint8Array(1e6))", ErrorCode::MemoryLimit),
    ("new ArrayBuffer(2 ** 30)", ErrorCode::MemoryLimit),
    ("const f = () => f(); f()", ErrorCode::ScriptError),
    ("callTool['constr' + 'uctor'.trim()]('return 1')", ErrorCode::ScriptError),
    ("Array.prototype.map = JSON.stringify = null; throw #", ErrorCode::ScriptError),
    ("for (;;) callTool('echo')", ErrorCode::ToolCallLimit),
    ("for (;;) console.log(#)", ErrorCode::ConsoleLimit),
    ("'x'.repeat(1e5)", ErrorCode::ValueLimit),
    ("const a = []; a.push(a); a", ErrorCode::InvalidValue),
    ("await new Promise(() => {})", ErrorCode::Deadlock),
    ("await callTool('panic')", ErrorCode::ToolError),
    ("await callTool('bloc' + 'ked')", ErrorCode::ToolError),
    ("}); (function () {", ErrorCode::SyntaxError),
    ("eval('1')", ErrorCode::ValidationError),
];

/// One computes and one waits, until the host stops them.
const ENDLESS: [&str; 2] = ["console.log(); for (;;);", "console.log(); await callTool('hang')"];

#[tokio::main]
async fn main() -> Result<(), fuelcell::BoxError> {
    let runs: u64 = std::env::args().nth(1).map_or(Ok(1_000_000), |runs| runs.parse())?;
    let sandbox = Sandbox::builder()
        .tool("echo", |args: Json| async { Ok(args) })
        .tool("fail", |n: u64| async move { Err::<(), _>(ToolError::new(n.to_string())) })
        .tool("hang", std::future::pending::<Result<(), ToolError>>)
        .tool("panic", || -> std::future::Ready<Result<(), _>> {
            std::panic::resume_unwind(Box::new(()))
        })
        .tool("blocked", || async { Ok(()) })
        .block("blocked")
        .max_concurrent_runs(MAX_CONCURRENT_RUNS)
        .limit(Limit::MemoryBytes, MEMORY_CAP)
        .limit(Limit::Iterations, 5_000)
        .limit(Limit::ToolCalls, 10)
        .limit(Limit::ConsoleCalls, 10)
        .limit(Limit::ValueBytes, 50_000)
        .build()?;

    let (next, began) = (Arc::new(AtomicU64::new(1)), Instant::now());
    let mut clients = tokio::task::JoinSet::new();
    for _ in 0..CLIENTS {
        let (sandbox, next) = (sandbox.clone(), Arc::clone(&next));
        clients.spawn(async move {
            let mut delays = Vec::new();
            while let n = next.fetch_add(1, Ordering::Relaxed)
                && n <= runs
            {
                delays.extend(one_run(&sandbox, n).await);
                if n.is_multiple_of(runs.div_ceil(10)) {
                    println!("{n:>8} runs {:>6.1} s  {}", began.elapsed().as_secs_f64(), memory());
                }
                // As a service does between requests.
                tokio::task::yield_now().await;
            }
            delays
        });
    }
    let mut delays = clients.join_all().await.concat();
    delays.sort();
    println!("all {runs} answers were right, and {} were timeouts", delays.len());
    for (name, share) in [("median", 50), ("99th percentile", 99), ("latest", 100)] {
        if let Some(delay) = delays.get(delays.len().saturating_sub(1) * share / 100) {
            println!("{name}: {delay:.1?} after the deadline");
        }
    }
    Ok(())
}

/// Panics at a wrong answer. For a timeout, gives how late it came.
async fn one_run(sandbox: &Sandbox, n: u64) -> Option<Duration> {
    let mut rng = Rng::with_seed(n);
    let endless = sandbox.run(ENDLESS[rng.usize(..ENDLESS.len())]);
    let mut endless = endless.limit(Limit::Fuel, u64::MAX).limit(Limit::Iterations, u64::MAX);
    let expect = |report: Report, code| {
        assert_eq!(
            report.error.as_ref().map(|error| error.code),
            Some(code),
            "run {n}: {report:?}"
        );
    };
    let numbered = |script: &str| script.replace('#', &n.to_string());
    match rng.u32(..1000) {
        0..2 => {
            let began = Instant::now();
            expect(endless.timeout(SHORT_TIMEOUT).await, ErrorCode::Timeout);
            return Some(began.elapsed() - SHORT_TIMEOUT);
        }
        2..100 => {
            let (script, code) = HOSTILE[rng.usize(..HOSTILE.len())];
            let fuel = if code == ErrorCode::FuelLimit { 3_000_000 } else { u64::MAX };
            expect(sandbox.run(numbered(script)).limit(Limit::Fuel, fuel).await, code);
        }
        100..110 => {
            let (mut events, cancel) = (endless.events(), endless.cancel_token());
            let run = tokio::spawn(endless.into_future());
            events.next().await;
            if rng.bool() {
                cancel.cancel();
                expect(run.await.expect("it did not panic"), ErrorCode::Cancelled);
            } else {
                run.abort();
                assert!(run.await.is_err_and(|error| error.is_cancelled()));
            }
        }
        _ => {
            let report = sandbox.run(numbered(ORDINARY[rng.usize(..ORDINARY.len())])).await;
            assert_eq!(report.parse(), Ok(n + 1), "run {n}");
        }
    }
    None
}

fn memory() -> String {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mib = |field| {
        let kib = status.lines().find_map(|line| line.strip_prefix(field)?.strip_suffix("kB"))?;
        Some(kib.trim().parse::<u64>().ok()? >> 10)
    };
    let figures = mib("VmRSS:").zip(mib("VmHWM:"));
    figures.map_or_else(String::new, |(now, peak)| format!("{now} MiB resident, {peak} at most"))
}
