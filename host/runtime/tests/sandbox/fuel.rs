//! Holds the cost of each workload that the engine was tuned on within a band.
//! Fuel, unlike time, is repeatable.
//!
//! After a change that moves a figure on purpose, `UPDATE_EXPECT=1 cargo test` records them anew.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use fuelcell::{Json, Level, Sandbox, Tool, Tools};

const TOLERANCE: f64 = 0.05;

fn measure(folder: &Path) -> BTreeMap<String, u64> {
    let sandbox = Sandbox::builder().level(Level::Permissive).build().unwrap();
    let generator =
        fs::read_to_string(folder.join("tools.mjs")).unwrap() + "\nreturn cannedResults()";
    let replies: BTreeMap<String, Json> = sandbox.run(generator).blocking().parse().unwrap();
    let tool = |(name, reply): (String, Json)| {
        Tool::raw(&name, move |_| std::future::ready(Ok(reply.clone())))
    };
    let tools: Tools = replies.into_iter().map(tool).collect();

    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let scripts = paths.filter(|path| path.extension().is_some_and(|extension| extension == "js"));
    let fuel = scripts.map(|path| {
        let report =
            sandbox.run(fs::read_to_string(&path).unwrap()).tools(tools.clone()).blocking();
        assert_eq!(report.error, None);
        (path.file_stem().unwrap().display().to_string(), report.stats.fuel_used)
    });
    fuel.collect()
}

#[test]
fn each_workload_costs_what_it_did() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let folders = ["workloads", "tuned/first", "tuned/second", "tuned/third"]
        .map(|folder| root.join("../../tests/bench").join(folder));
    let measured: BTreeMap<_, _> = folders.iter().flat_map(|folder| measure(folder)).collect();
    let path = root.join("tests/sandbox/fuel.json");
    if std::env::var_os("UPDATE_EXPECT").is_some() {
        fs::write(&path, serde_json::to_string_pretty(&measured).unwrap() + "\n").unwrap();
    }
    let recorded: BTreeMap<String, u64> = serde_json::from_slice(&fs::read(path).unwrap()).unwrap();
    assert!(measured.keys().eq(recorded.keys()));
    for (name, fuel) in measured {
        let change = fuel as f64 / recorded[&name] as f64 - 1.0;
        assert!(change.abs() <= TOLERANCE, "{name} takes {fuel} fuel, {:+.1}%", change * 100.0);
    }
}
