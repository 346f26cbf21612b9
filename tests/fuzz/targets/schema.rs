//! The schema check agrees with `jsonschema`, and keeps its bounds on arguments that are grown.

#![no_main]

#[path = "../cost.rs"]
mod cost;
#[path = "../properties/schema.rs"]
mod property;

use std::time::Duration;

use serde_json::Value;

/// The whole allowance of steps takes under a second, and coverage slows each about fourfold.
const MAX_TIME: Duration = Duration::from_secs(4);
/// The arguments are at most some hundred KiB, so this is for the patterns and the stack.
const MAX_KIB: usize = 64 << 10;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some((&growth, bytes)) = bytes.split_first() else { return };
    let case = property::Case::new(bytes);
    let text = grown(&case.args, growth);
    for is_lenient in [false, true] {
        let shown = || format!("{}\n{}, grown by {growth}", case.schema, case.args);
        cost::within(MAX_TIME, MAX_KIB, shown, || _ = case.passes(&text, is_lenient));
    }
    case.compare();
});

/// Most often the arguments as they are, and else many of them, or deep, or with long strings.
fn grown(args: &Value, growth: u8) -> String {
    let text = args.to_string();
    let times = 100_000 / text.len();
    match growth {
        0 => format!("[{}{text}]", format!("{text},").repeat(times)),
        1 => format!("{}{text}{}", "[".repeat(100), "]".repeat(100)),
        2 => format!("{}{text}{}", r#"{"a":"#.repeat(100), "}".repeat(100)),
        3 => format!("{}{text}{}", r#"{"b":1,"a":["#.repeat(5000), "]}".repeat(5000)),
        4 => text.replace("\"a", &format!("\"{}", "a".repeat(times))),
        5 => text.replace("\"a", &format!("\"{}", "ab".repeat(20))),
        _ => text,
    }
}
