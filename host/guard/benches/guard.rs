//! Times check plus transform, and the scripts that cost most.
//!
//! `--json` prints each input with its time, for `tests/bench/guard.mjs`.

#[path = "../tests/guard/floods.rs"]
mod floods;
#[path = "../tests/guard/nestings.rs"]
mod nestings;

use std::{
    hint::black_box,
    time::{Duration, Instant},
};

use fuelcell_guard::{DEFAULT_MAX_CODE_LENGTH, Environment, Guard};

const FIVE_LINES: &str = "const users = await callTool('users:list', { limit: 100 });
const active = users.filter(user => user.active);
const names = [];
for (const user of active) { names.push(user.name); }
return { count: active.length, names };
";

fn main() {
    let (guard, env) = (Guard::default(), Environment::default());
    let block = format!("{{\n{}}}\n", FIVE_LINES.replace("return", "const result ="));
    let mut inputs = vec![("one line".to_owned(), "return 1 + 1".to_owned())];
    inputs.push(("five lines".to_owned(), FIVE_LINES.to_owned()));
    for kib in [1, 10, 100] {
        inputs.push((format!("{kib} KiB"), block.repeat(kib * 1024 / block.len())));
    }
    let time = |script: &str| {
        microseconds(|| drop(black_box(guard.prepare(script, &env).expect("a valid script"))))
    };

    if std::env::args().any(|argument| argument == "--json") {
        for (name, code) in inputs {
            println!(
                "{}",
                serde_json::json!({ "name": name, "microseconds": time(&code), "code": code })
            );
        }
        return;
    }
    inputs
        .push(("five lines, typed".to_owned(), FIVE_LINES.replace("names =", "names: string[] =")));
    for (name, code) in inputs {
        println!("{name:>18} {:>7} bytes {:>9.1} µs", code.len(), time(&code));
    }

    let mut slowest = Vec::new();
    for (name, nesting) in nestings::all() {
        let deepest = nesting.depth_in(DEFAULT_MAX_CODE_LENGTH);
        let depths =
            std::iter::successors(Some(deepest), |depth| (*depth > 4).then(|| depth * 3 / 4));
        let times = depths.map(|depth| {
            let (script, start) = (nesting.script(depth), Instant::now());
            drop(black_box(guard.prepare(&script, &env)));
            (start.elapsed(), depth, name)
        });
        slowest.extend(times.max());
    }
    slowest.sort_unstable();
    println!("\nThe slowest of {} ways to nest, each at its worst depth:", slowest.len());
    for (time, depth, name) in slowest.iter().rev().take(5) {
        println!("{time:>10.1?} at depth {depth:<6} {name}");
    }

    let env = Environment { globals: &["a".to_owned()], ..env };
    let mut slowest: Vec<_> = floods::lines()
        .map(|line| {
            let (script, start) = (floods::script(line), Instant::now());
            drop(black_box(guard.prepare(&script, &env)));
            (start.elapsed(), line)
        })
        .collect();
    slowest.sort_unstable();
    println!("\nThe slowest of {} floods at the source limit:", slowest.len());
    for (time, line) in slowest.iter().rev().take(5) {
        println!("{time:>10.1?} {line}");
    }
}

/// The mean time of one call, after a warm-up.
fn microseconds(run: impl Fn()) -> f64 {
    let mean = |budget: Duration| {
        let (start, mut calls) = (Instant::now(), 0);
        while start.elapsed() < budget {
            (0..10).for_each(|_| run());
            calls += 10;
        }
        start.elapsed().as_secs_f64() * 1e6 / f64::from(calls)
    };
    mean(Duration::from_millis(100));
    mean(Duration::from_millis(500))
}
