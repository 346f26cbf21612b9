//! Workloads of `tests/bench`, with their tools as typed Rust data.

use std::fs::{self, File};
use std::hint::black_box;
use std::process::Command;
use std::sync::Arc;
use std::time::Instant;

use fuelcell::{Json, Sandbox};
use serde::{Deserialize, Serialize};
use serde_json::json;

const ROUNDS: usize = 5;

#[derive(Serialize)]
struct Order {
    id: u32,
    customer: Customer,
    status: &'static str,
    region: &'static str,
    cents: u32,
    tags: [&'static str; 2],
    created: String,
}

#[derive(Serialize)]
struct Customer {
    id: u32,
    email: String,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Reply {
    Item { name: &'static str, price: u32, stock: u32 },
    Orders(Vec<Order>),
}

#[derive(Deserialize)]
struct Lookup {
    id: Option<u32>,
}

pub struct Workload {
    pub name: String,
    pub code: &'static str,
    tool: &'static str,
    reply: Arc<Reply>,
    calls: usize,
    /// Enough to take about half a second.
    runs: usize,
}

impl Workload {
    pub fn empty() -> Self {
        let code = include_str!("../../../../tests/bench/workloads/empty.js");
        Self { name: "empty".into(), code, calls: 0, runs: 10_000, ..Self::chatty() }
    }

    pub fn chatty() -> Self {
        let code = include_str!("../../../../tests/bench/workloads/chatty.js");
        let reply = Arc::new(Reply::Item { name: "bolt", price: 3, stock: 71 });
        Self { name: "chatty".into(), code, tool: "items:get", reply, calls: 100, runs: 1_000 }
    }

    pub fn orders(count: u32) -> Self {
        let mut rng = fastrand::Rng::with_seed(1);
        let order = |id| {
            let mut pick = |options: &[&'static str]| options[rng.usize(..options.len())];
            let status = pick(&["paid", "paid", "open", "refunded"]);
            let region = pick(&["north", "south", "east", "west", "central", "islands"]);
            let tags = [pick(&["gift", "bulk", "repeat"]), pick(&["web", "app"])];
            let customer = Customer {
                id: rng.u32(..5000),
                email: format!("user{}@example.com", rng.u32(..5000)),
            };
            let created = format!("2026-0{}-1{}T10:00:00Z", rng.u8(1..10), rng.u8(..10));
            Order { id, customer, status, region, cents: rng.u32(..90_000), tags, created }
        };
        let reply = Arc::new(Reply::Orders((0..count).map(order).collect()));
        let megabytes = Json::new(&reply).unwrap().text().len() as f64 / 1e6;
        Self {
            name: format!("{count} orders ({megabytes:.1} MB)"),
            code: include_str!("../../../../tests/bench/workloads/orders-1k.js"),
            tool: "orders:list1k",
            reply,
            calls: 1,
            runs: (600_000 / count as usize).max(20),
        }
    }

    pub fn sandbox(&self) -> Sandbox {
        let reply = Arc::clone(&self.reply);
        let tool = move |lookup: Lookup| {
            black_box(lookup.id);
            std::future::ready(Ok(Arc::clone(&reply)))
        };
        crate::builder().tool(self.tool, tool).build().unwrap()
    }

    /// Each script differs, so that no cache keyed on the source could answer it.
    fn script(&self, serial: usize) -> String {
        format!("{serial};\n{}", self.code)
    }

    pub fn library_micros(&self, threads: usize) -> f64 {
        let sandbox = self.sandbox();
        let work = || {
            tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap().block_on(
                async {
                    for serial in 0..self.runs / threads {
                        assert!(sandbox.run(self.script(serial)).await.success);
                    }
                },
            );
        };
        let work_on_each =
            || std::thread::scope(|scope| (0..threads).for_each(|_| drop(scope.spawn(work))));
        micros(work_on_each) / self.runs as f64
    }

    pub fn serialisation_micros(&self) -> f64 {
        let serialise =
            || (0..self.runs * self.calls).for_each(|_| drop(black_box(Json::new(&self.reply))));
        micros(serialise) / self.runs as f64
    }

    /// The time of a batch of one script is taken off, as it is the process's start.
    pub fn batch_micros(&self, jobs: usize) -> f64 {
        let folder = tempfile::tempdir().unwrap();
        let [tools, input, output] =
            ["tools", "input", "output"].map(|name| folder.path().join(name));
        let result = Json::new(&self.reply).unwrap();
        fs::write(&tools, format!(r#"{{"{}": [{{"result": {result}}}]}}"#, self.tool)).unwrap();
        let batch = |runs: usize| {
            let requests =
                (0..runs).map(|serial| json!({ "code": self.script(serial) }).to_string() + "\n");
            fs::write(&input, requests.collect::<String>()).unwrap();
            let mut command = Command::new(env!("CARGO_BIN_EXE_fuelcell"));
            command
                .args(["batch", "--level", "permissive", "--jobs", &jobs.to_string(), "--tools"])
                .arg(&tools);
            command.stdin(File::open(&input).unwrap()).stdout(File::create(&output).unwrap());
            let elapsed = micros(|| assert!(command.status().unwrap().success()));
            assert_eq!(
                fs::read_to_string(&output).unwrap().matches(r#""success":true"#).count(),
                runs
            );
            elapsed
        };
        let start_up = batch(1).min(batch(1));
        (batch(self.runs + 1) - start_up) / self.runs as f64
    }
}

fn micros(work: impl FnOnce()) -> f64 {
    let began = Instant::now();
    work();
    began.elapsed().as_secs_f64() * 1e6
}

/// The least figure of each measure. They take turns, so that noise falls on all alike.
pub fn best_of<const N: usize>(measures: [&dyn Fn() -> f64; N]) -> [f64; N] {
    (0..ROUNDS)
        .fold([f64::INFINITY; N], |best, _| std::array::from_fn(|i| best[i].min(measures[i]())))
}
