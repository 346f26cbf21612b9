//! Times the library beside `fuelcell batch`, on one core and two, and with many runs waiting.
//!
//! `cargo bench --bench interfaces [library|threads|waiting|large]`

mod workload;

use std::sync::Arc;
use std::time::Instant;

use fuelcell::{Level, Limit, Sandbox, SandboxBuilder};
use tokio::sync::Semaphore;

use crate::workload::{Workload, best_of};

fn builder() -> SandboxBuilder {
    Sandbox::builder().level(Level::Permissive).cache_dir(env!("CARGO_TARGET_TMPDIR"))
}

fn main() {
    let only: Vec<_> = std::env::args().skip(1).filter(|arg| !arg.starts_with('-')).collect();
    let parts: [(&str, fn()); 4] =
        [("waiting", waiting), ("library", library), ("threads", threads), ("large", large)];
    for (name, part) in parts {
        if only.is_empty() || only.iter().any(|it| it == name) {
            part();
        }
    }
}

fn everyday() -> [Workload; 3] {
    [Workload::empty(), Workload::chatty(), Workload::orders(1_000)]
}

fn library() {
    println!("\n| µs per script | batch | library | its serialisation | the rest over batch |");
    for workload in everyday() {
        let [batch, library] =
            best_of([&|| workload.batch_micros(1), &|| workload.library_micros(1)]);
        let [serialising] = best_of([&|| workload.serialisation_micros()]);
        let ratio = (library - serialising) / batch;
        println!(
            "| {} | {batch:.0} | {library:.0} | {serialising:.0} | {ratio:.2} |",
            workload.name
        );
    }
}

fn threads() {
    println!("\n| Throughput of two over one | batch | library |");
    for workload in everyday() {
        let [batch_1, batch_2, library_1, library_2] = best_of([
            &|| workload.batch_micros(1),
            &|| workload.batch_micros(2),
            &|| workload.library_micros(1),
            &|| workload.library_micros(2),
        ]);
        println!("| {} | {:.2} | {:.2} |", workload.name, batch_1 / batch_2, library_1 / library_2);
    }
}

fn large() {
    println!("\n| Tool result | µs | guest memory, KiB |");
    for workload in [Workload::orders(10_000), Workload::orders(100_000)] {
        let [micros] = best_of([&|| workload.batch_micros(1)]);
        let memory = workload.sandbox().run(workload.code).blocking().stats.peak_memory_bytes >> 10;
        println!("| {} | {micros:.0} | {memory} |", workload.name);
    }
}

/// A figure in KiB from a file of Linux's `/proc/self`.
fn memory_kib(file: &str, field: &str) -> f64 {
    let text = std::fs::read_to_string(format!("/proc/self/{file}")).unwrap_or_default();
    let value = text
        .lines()
        .find_map(|line| line.strip_prefix(field)?.split_whitespace().next()?.parse().ok());
    value.unwrap_or(f64::NAN)
}

#[tokio::main]
async fn waiting() {
    const RUNS: u32 = 10_000;
    let [arrived, released] = [(); 2].map(|()| Arc::new(Semaphore::new(0)));
    let gates = (Arc::clone(&arrived), Arc::clone(&released));
    let wait = move |n: u32| {
        let (arrived, released) = gates.clone();
        async move {
            arrived.add_permits(1);
            released.acquire().await?.forget();
            Ok(n)
        }
    };
    let sandbox = builder().tool("wait", wait).limit(Limit::TimeoutMs, 300_000).build().unwrap();
    // PSS counts the snapshot's shared pages once. RSS counts them again for each instance.
    let memory = || {
        [("smaps_rollup", "Pss:"), ("status", "VmPTE:"), ("status", "VmRSS:")]
            .map(|(file, field)| memory_kib(file, field))
    };

    let (before, began) = (memory(), Instant::now());
    let runs: Vec<_> = (0..RUNS)
        .map(|n| tokio::spawn(sandbox.run(format!("await callTool('wait', {n})")).into_future()))
        .collect();
    arrived.acquire_many(RUNS).await.unwrap().forget();
    let (start_up, during) = (began.elapsed(), memory());
    released.add_permits(RUNS as usize);
    for (n, run) in (0..).zip(runs) {
        assert_eq!(run.await.unwrap().parse(), Ok::<u32, _>(n));
    }
    tokio::time::sleep(std::time::Duration::from_secs(1)).await;
    let after = memory();

    println!("\n{RUNS} runs were waiting after {start_up:.2?}");
    println!("| KiB | for each waiting run | in all, before | in all, after |");
    for (i, name) in ["PSS", "Page tables", "RSS"].into_iter().enumerate() {
        println!(
            "| {name} | {:.0} | {} | {} |",
            (during[i] - before[i]) / f64::from(RUNS),
            before[i],
            after[i]
        );
    }
}
