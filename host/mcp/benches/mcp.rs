//! Times what fuelcell adds to an MCP call, a search of 2,000 tools, and shortening a result.
//!
//! The server is in this process and on this thread, so no scheduler stands between the figures.

use std::hint::black_box;
use std::time::Instant;

use fuelcell::{Catalogue, Json, Sandbox, Tool, Tools};
use fuelcell_mcp::{Config, DEFAULT_BUDGET, Servers};
use rmcp::model::{self, CallToolRequestParams, CallToolResponse, CallToolResult, ListToolsResult};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::json;
use tokio::io::DuplexStream;

const ROUNDS: usize = 101;
const CALLS: usize = 100;
const TOOLS: usize = 2000;

struct Echo;

impl ServerHandler for Echo {
    async fn list_tools(
        &self,
        _: Option<model::PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let properties = json!({ "id": { "type": "integer" }, "name": { "type": "string" } });
        let schema = model::object(json!({ "type": "object", "properties": properties }));
        Ok(ListToolsResult::with_all_items(vec![model::Tool::new("echo", "Echoes", schema)]))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        Ok(CallToolResult::structured(request.arguments.into()).into())
    }
}

fn serve(pipe: DuplexStream) {
    tokio::spawn(async { Echo.serve(pipe).await.expect("a handshake").waiting().await });
}

#[tokio::main(flavor = "current_thread")]
async fn main() {
    calls().await;
    search().await;
    shortening();
}

async fn calls() {
    let (ours, theirs) = tokio::io::duplex(64 << 10);
    serve(theirs);
    let client = ().serve(ours).await.expect("a handshake");
    let servers = Servers::start(Config::default().in_process("bench", serve));
    let sandbox =
        Sandbox::builder().cache_dir(env!("CARGO_TARGET_TMPDIR")).build().expect("a sandbox");

    println!(
        "An MCP call, in runs of one and of {CALLS} (the run's own start is shared among them):"
    );
    for count in [1, CALLS] {
        let direct = median_us(async || {
            for id in 0..count {
                let args = model::object(json!({ "id": id, "name": "Alice" }));
                let request = CallToolRequestParams::new("echo").with_arguments(args);
                black_box(client.call_tool(request).await.expect("a result"));
            }
        });
        let direct = direct.await / count as f64;
        let script = format!(
            "for (let id = 0; id < {count}; id++) await callTool('bench:echo', {{ id, name: 'Alice' }})"
        );
        let through = median_us(async || {
            assert!(sandbox.run(&*script).tools(servers.tools().await).await.success);
        });
        let through = through.await / count as f64;
        let added = through - direct;
        println!(
            "{count:>5}: rmcp alone {direct:.1} µs, through fuelcell {through:.1} µs, added {added:.1} µs"
        );
    }
}

async fn search() {
    let words: Vec<&str> = "list get create update delete search open close send read issue file \
        user message channel invoice order page comment branch event record project report team \
        customer payment folder label task calendar contact ticket document release alert"
        .split(' ')
        .collect();
    let mut rng = fastrand::Rng::with_seed(1);
    let mut phrase =
        |len, gap| (0..len).map(|_| words[rng.usize(..words.len())]).collect::<Vec<_>>().join(gap);
    let tool = |n| {
        let properties = json!({ "id": { "type": "string", "description": phrase(8, " ") } });
        Tool::raw(&format!("server{}:{}_{n}", n % 50, phrase(2, "_")), async |_| {
            Ok(Json::new(&())?)
        })
        .with_description(phrase(30, " "))
        .with_input_schema(json!({ "type": "object", "properties": properties }))
    };
    let tools: Tools = (0..TOOLS).map(tool).collect();

    // The first search builds the index.
    let indexing = median_us(async || _ = black_box(Catalogue::new(&tools).search("list").len()));
    let indexing = indexing.await;
    let catalogue = Catalogue::new(&tools);
    let searching = median_us(async || {
        let found = catalogue.search("list open issues of a project by label");
        black_box(found[..8].iter().map(|tool| catalogue.declare(tool)).collect::<String>());
    });
    println!("{TOOLS} tools: a search with its declarations {:.0} µs", searching.await);
    println!("{TOOLS} tools: the index, built once for each list, {indexing:.0} µs");
}

fn shortening() {
    const DEPTH: usize = 99;
    for items in [700_000, 7_000_000] {
        let text = ["[".repeat(DEPTH), "0,".repeat(items - 1), "0".into(), "]".repeat(DEPTH)];
        let value = Json::try_from(text.concat()).expect("it is JSON");
        let start = Instant::now();
        black_box(value.shortened(DEFAULT_BUDGET));
        let ms = start.elapsed().as_millis();
        println!("{items} items in {DEPTH} nested arrays: shortened in {ms} ms");
    }
}

async fn median_us(work: impl AsyncFn()) -> f64 {
    let mut times = Vec::new();
    for _ in 0..ROUNDS {
        let start = Instant::now();
        work().await;
        times.push(start.elapsed().as_secs_f64() * 1e6);
    }
    times.sort_by(f64::total_cmp);
    times[ROUNDS / 2]
}
