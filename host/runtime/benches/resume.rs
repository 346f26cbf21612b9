//! Times resuming a run that made 100 calls and paused before one more: from the journal's text to
//! the final report.

use std::time::{Duration, Instant};

use fuelcell::{Journal, Limit, Sandbox};
use serde_json::json;

const SCRIPT: &str = "let total = 0;
for (let id = 0; id < 100; id++) total += (await callTool('orders:get', { id })).amount;
await callTool('mail:send', { total });
return total;";
const WARM_UP: usize = 200;
const SAMPLES: usize = 2_000;

#[derive(serde::Deserialize)]
struct Lookup {
    id: u32,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let sandbox = Sandbox::builder()
        .tool("orders:get", |Lookup { id }| async move {
            Ok(json!({ "id": id, "customer": "Alice", "status": "paid", "amount": id }))
        })
        .tool("mail:send", |_: serde_json::Value| async { Ok("sent") })
        .ask("mail:*")
        .limit(Limit::ToolCalls, 101)
        .build()?;
    let text = sandbox.run(SCRIPT).await.journal.ok_or("the run did not pause")?.to_string();

    let (mut reads, mut wholes) = (Vec::new(), Vec::new());
    for _ in 0..WARM_UP + SAMPLES {
        let began = Instant::now();
        let journal: Journal = text.parse()?;
        reads.push(began.elapsed());
        let report = sandbox.resume(journal).approve_all().await;
        wholes.push(began.elapsed());
        assert_eq!(report.parse::<u32>()?, 4950);
    }
    println!("A journal of 100 calls: {} records, {} bytes", text.lines().count(), text.len());
    show("read", &mut reads[WARM_UP..]);
    show("read and resume", &mut wholes[WARM_UP..]);
    Ok(())
}

fn show(name: &str, times: &mut [Duration]) {
    times.sort_unstable();
    let [median, p99] = [50, 99].map(|percent| times[times.len() * percent / 100]);
    println!("{name:>16}: median {median:.0?}, 99th percentile {p99:.0?}");
}
