//! Tools' schemas, held against each call and against a script before it runs.

mod bounds;
mod calls;
#[path = "../../../../tests/fuzz/properties/schema.rs"]
mod property;
mod scripts;

use fuelcell::{Json, Sandbox, SandboxBuilder, Tool, Tools};
use serde_json::{Value, json};

fn tool(name: &str) -> Tool {
    Tool::raw(name, |_| async { Ok(Json::new("done")?) })
}

/// Steps end a check that runs away, so a busy machine fails no test.
fn builder(tools: impl IntoIterator<Item = Tool>) -> SandboxBuilder {
    Sandbox::builder()
        .cache_dir(concat!(env!("CARGO_TARGET_TMPDIR"), "/cache"))
        .timeout(std::time::Duration::from_secs(600))
        .tools(Tools::from_iter(tools))
}

/// What a strict and a lenient tool say to each of `args`, which are JavaScript.
fn answers(schema: &Value, args: &[&str]) -> Vec<[String; 2]> {
    let strict = tool("strict").with_input_schema(schema.clone());
    let lenient = tool("lenient").with_lenient_input_schema(schema.clone());
    let script = format!(
        "const ask = (name, args) => callTool(name, args).catch(e => e.message.replace(/^.*?`: /, ''));
        const all = [];
        for (const args of [{}]) all.push([await ask('strict', args), await ask('lenient', args)]);
        return all",
        args.join(", ")
    );
    builder([strict, lenient]).build().unwrap().run(script).blocking().parse().unwrap()
}

/// An and/or filter, as search tools have.
fn filter() -> Value {
    let group = |op| {
        let children = json!({ "type": "array", "items": { "$ref": "#/$defs/filter" } });
        json!({ "properties": { "children": children, "op": { "const": op } }, "required": ["op", "children"] })
    };
    let leaf = json!({ "properties": { "op": { "const": "eq" }, "field": { "type": "string" } }, "required": ["op", "field"] });
    json!({ "$ref": "#/$defs/filter", "$defs": { "filter": { "anyOf": [group("and"), group("or"), leaf] } } })
}

#[test]
fn the_check_agrees_with_jsonschema() {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut verdicts = [0; 2];
    for _ in 0..1500 {
        let bytes: Vec<u8> = std::iter::repeat_with(|| rng.u8(..)).take(120).collect();
        if let Some(passes) = property::Case::new(&bytes).compare() {
            verdicts[usize::from(passes)] += 1;
        }
    }
    assert!(verdicts.iter().all(|count| *count > 100), "{verdicts:?}");
}
