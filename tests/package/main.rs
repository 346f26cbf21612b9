//! The main job, as a new project that depends on `fuelcell` would do it.

use fuelcell::Sandbox;
use serde_json::json;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let sandbox = Sandbox::builder()
        .tool("users:list", || async {
            Ok(json!([
                { "name": "Alice", "active": true },
                { "name": "Bob", "active": false },
                { "name": "Charlie", "active": true },
            ]))
        })
        .tool("math:add", |(a, b): (i64, i64)| async move { Ok(a + b) })
        .build()?;
    let report = sandbox.run(std::fs::read_to_string("examples/team.js")?).blocking();
    println!("{}", report.parse::<fuelcell::Json>()?);
    Ok(())
}
