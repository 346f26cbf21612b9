//! Kills real processes in the middle of a run.
#![cfg(unix)]

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use fastrand::Rng;
use fuelcell::{
    Call, JournalFile, Json, Pending, PendingReason, Report, Ruling, Sandbox, ToolError,
};
use serde_json::{Value, json};

const SCRIPT: &str = "const paid = [];
for (let round = 0; round < 6; round++) {
  const amounts = [0, 1, 2].map(n => round * 1000 + n * 100 + Math.floor(Math.random() * 100));
  paid.push(...await Promise.all(amounts.map(amount => callTool('pay', amount))));
  store('rounds', (load('rounds') ?? 0) + 1);
  await new Promise(wake => setTimeout(wake, 2));
}
return paid;";
const CALLS: usize = 18;
const CACHE: &str = env!("CARGO_TARGET_TMPDIR");
/// With this set to a folder, the test binary is the process that gets killed.
const WORKER: &str = "FUELCELL_TEST_WORKER";

/// Starts `command`, and kills it at a random moment after it prints `cue`. Returns false if it
/// ended first.
fn kill(command: &mut Command, cue: &str, rng: &mut Rng) -> bool {
    let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    lines.find(|line| line.as_ref().unwrap().contains(cue));
    std::thread::sleep(Duration::from_micros(rng.u64(..40_000)));
    child.kill().unwrap();
    let status = child.wait().unwrap().code();
    assert!(matches!(status, None | Some(0 | 3)), "it exited with {status:?}");
    status.is_none()
}

/// The tool's own log: the key of each call that reached it, and the result.
fn payments(folder: &Path) -> Vec<(String, Json)> {
    let log = fs::read_to_string(folder.join("payments")).unwrap_or_default();
    log.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// Starts the run in `folder` or goes on with it, to its end.
fn work(folder: &Path, ready: impl FnOnce()) -> Report {
    let log = folder.join("payments");
    let pay = move |amount: u64, call: Call| {
        let log = log.clone();
        async move {
            tokio::time::sleep(Duration::from_millis(amount % 3)).await;
            let line = format!("{}\n", json!([call.key(), amount]));
            File::options().create(true).append(true).open(log)?.write_all(line.as_bytes())?;
            tokio::time::sleep(Duration::from_millis(amount % 4)).await;
            Ok::<_, ToolError>(amount)
        }
    };
    let sandbox = Sandbox::builder().cache_dir(CACHE).tool("pay", pay).ask("pay").build().unwrap();
    ready();
    let path = folder.join("journal");
    let run = match path.exists() {
        true => {
            JournalFile::open(path).map(|(file, journal)| sandbox.resume(journal).journal(file))
        }
        false => JournalFile::create(path).map(|file| {
            let state = serde_json::from_str(r#"{"rounds": 10}"#).unwrap();
            sandbox.run(SCRIPT).seed(1).state(state).journal(file)
        }),
    };
    let run = run.unwrap().start();
    // Each call is approved while the run is alive, unless the tool's log shows that it was made.
    let rule = |call: Pending| {
        let key = format!("{}-{}", run.id(), call.id);
        match payments(folder).into_iter().find(|(paid, _)| *paid == key) {
            Some((_, result)) => {
                assert_eq!(call.reason, PendingReason::InDoubt);
                Ruling::answer(call.id, result)
            }
            None => Ruling::approve(call.id),
        }
    };
    let attended =
        run.attend(|calls| std::future::ready(Some(calls.into_iter().map(rule).collect())));
    tokio::runtime::Builder::new_current_thread().build().unwrap().block_on(attended)
}

fn worker(folder: &Path) -> Command {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args(["--exact", "a_hundred_kills_repeat_no_call", "--nocapture"]).env(WORKER, folder);
    command
}

#[test]
fn a_hundred_kills_repeat_no_call() {
    if let Some(folder) = std::env::var_os(WORKER) {
        let report = work(&PathBuf::from(folder), || println!("ready"));
        return assert!(report.success, "{report:?}");
    }
    let expected = work(tempfile::tempdir().unwrap().path(), || ());
    let (mut rng, mut kills, mut doubts) = (Rng::with_seed(8), 0, 0);
    while kills < 100 {
        let folder = tempfile::tempdir().unwrap();
        let (folder, journal) = (folder.path(), folder.path().join("journal"));
        let timeline =
            || JournalFile::read(&journal).iter().flat_map(|it| it.timeline()).collect::<String>();
        // Only a kill that comes before the run's end counts.
        while kills < 100
            && kill(&mut worker(folder), "ready", &mut rng)
            && !timeline().contains("return")
        {
            kills += 1;
        }
        assert!(worker(folder).output().unwrap().status.success());
        let report = work(folder, || ());
        assert_eq!((&report.value, &report.calls), (&expected.value, &expected.calls));
        assert_eq!(json!(report.state), json!({ "rounds": 16 }));
        let payments = payments(folder);
        let amounts: BTreeSet<_> = payments.iter().map(|(_, amount)| amount.text()).collect();
        assert_eq!((payments.len(), amounts.len()), (CALLS, CALLS));
        doubts += timeline().matches("in_doubt").count();
    }
    assert!(doubts > 0, "no kill came in the middle of a call");
}

#[test]
fn the_command_line_goes_on_after_a_kill() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    fs::write(folder.join("tools.json"), r#"{"pay": [{"result": "paid", "delayMs": 100}]}"#)
        .unwrap();
    let fuelcell = |args: &[&str]| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_fuelcell"));
        command.current_dir(folder).env("XDG_CACHE_HOME", CACHE).stderr(Stdio::null());
        command.args(args).args(["--tools", "tools.json", "--seed", "1"]);
        command
    };
    let report = |args: &[&str]| -> Value {
        serde_json::from_slice(&fuelcell(args).arg("--json").output().unwrap().stdout).unwrap()
    };
    let resume = |format: &str| {
        let mut command = fuelcell(&["resume", "journal", format]);
        for call in report(&["replay", "journal"])["pending"].as_array().into_iter().flatten() {
            assert_eq!(call["reason"], "in_doubt");
            command.args(["--answer", &format!(r#"{}="paid""#, call["id"])]);
        }
        command
    };
    let expected = report(&["run", "-e", SCRIPT]);

    let mut rng = Rng::with_seed(8);
    let mut command = fuelcell(&["run", "-e", SCRIPT, "--journal", "journal", "--events"]);
    for _ in 0..4 {
        kill(&mut command, "call_started", &mut rng);
        command = resume("--events");
    }
    let last: Value = serde_json::from_slice(&resume("--json").output().unwrap().stdout).unwrap();
    assert_eq!((&last["value"], &last["calls"]), (&expected["value"], &expected["calls"]));
    let timeline: String = JournalFile::read(folder.join("journal")).unwrap().timeline().collect();
    assert_eq!((timeline.matches("begin").count(), timeline.contains("resume")), (CALLS, true));
}
