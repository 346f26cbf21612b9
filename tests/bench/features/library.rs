//! Times each feature through the library. It takes the file that `main.mjs` writes, and prints JSON.

use std::collections::BTreeMap;
use std::future::ready;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use fuelcell::{Agent, BoxError, JournalFile, Report, Ruling, Sandbox, Tool, Tools};
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

#[derive(Deserialize)]
struct Case {
    seconds: f64,
    folder: PathBuf,
    tools: Vec<Described>,
    scripts: BTreeMap<String, String>,
    total: u64,
    query: String,
    best: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Described {
    name: String,
    description: String,
    input_schema: Value,
    result: Arc<Vec<Order>>,
}

#[derive(Serialize, Deserialize)]
struct Order {
    id: u32,
    customer: Customer,
    status: String,
    region: String,
    cents: u32,
    tags: Vec<String>,
    created: String,
}

#[derive(Serialize, Deserialize)]
struct Customer {
    id: u32,
    email: String,
}

impl From<Described> for Tool {
    fn from(Described { name, description, input_schema, result }: Described) -> Self {
        Self::new(&format!("shop:{name}"), move |_: IgnoredAny| ready(Ok(Arc::clone(&result))))
            .with_description(description)
            .with_input_schema(input_schema)
    }
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), BoxError> {
    let file = std::env::args().nth(1).ok_or("usage: fuelcell-bench CASE")?;
    let Case { seconds, folder, tools, scripts, total, query, best } =
        serde_json::from_slice(&std::fs::read(file)?)?;
    let tools: Tools = tools.into_iter().map(Tool::from).collect();
    let builder = Sandbox::builder()
        .tools(tools)
        .ask("shop:refund")
        .cache_dir(std::env::current_exe()?.with_file_name("cache"));
    let sandbox = builder.build()?;
    let run = |script: &str, serial: usize| sandbox.run(format!("{serial};\n{}", scripts[script]));
    let checked = |report: Report| {
        assert_eq!(report.parse(), Ok(total));
        report
    };

    let tools = median(seconds, async |serial| _ = checked(run("tools", serial).await)).await;

    let mut kept = run("setup", 0).await.state.ok_or("nothing was stored")?;
    let state = median(seconds, async |serial| {
        kept = checked(run("state", serial).state(kept.clone()).await).state.expect("it stores");
    });
    let state = state.await;

    let journal = median(seconds, async |serial| {
        let file = JournalFile::create(folder.join(format!("library-{serial}.journal")));
        checked(run("journal", serial).journal(file.expect("a new file")).await);
    });
    let journal = journal.await;

    let ruling = median(seconds, async |serial| {
        let approve =
            async |pending: Vec<fuelcell::Pending>| Some(vec![Ruling::approve(pending[0].id)]);
        checked(run("ruling", serial).start().attend(approve).await);
    });
    let ruling = ruling.await;

    let (agent, arguments) = (Agent::new(sandbox.clone()), json!({ "query": query }).to_string());
    let search = median(seconds, async |_| {
        let reply = agent.call("search_tools", &arguments, async |_| None).await;
        assert!(reply.text.contains(&best));
    });
    let search = search.await;

    println!(
        "{}",
        json!({ "tools": tools, "state": state, "journal": journal, "ruling": ruling, "search": search })
    );
    Ok(())
}

/// The median of microseconds, with the first third of the tries left out as a warm-up.
async fn median(seconds: f64, mut work: impl AsyncFnMut(usize)) -> f64 {
    let (began, mut times) = (Instant::now(), Vec::new());
    while began.elapsed().as_secs_f64() < seconds {
        let start = Instant::now();
        work(times.len()).await;
        times.push(start.elapsed().as_secs_f64() * 1e6);
    }
    times.drain(..times.len() / 3);
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}
