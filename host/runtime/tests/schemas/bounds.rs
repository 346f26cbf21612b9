//! No schema and no arguments cost more than the check's allowance.

use std::sync::Arc;
use std::time::Duration;

use fuelcell::{ErrorCode, Tool};
use serde_json::{Map, Value, json};

use crate::property::check::{CheckFailure, Checker, Meter, Verdict};
use crate::{answers, builder, filter, tool};

/// A chain of `length` definitions, each made by `link` from a reference to the next.
fn chain(length: usize, link: impl Fn(Value) -> Value) -> Value {
    let reference = |n: usize| json!({ "$ref": format!("#/$defs/{n}") });
    let mut all: Map<_, _> = (0..length).map(|n| (n.to_string(), link(reference(n + 1)))).collect();
    all.insert(length.to_string(), json!({ "type": "string" }));
    json!({ "$ref": "#/$defs/0", "$defs": all })
}

/// Each item of an array meets a thousand subschemas.
fn costly() -> Value {
    json!({ "items": { "allOf": vec![json!({ "type": "number" }); 1000] } })
}

#[test]
fn references_that_double_at_each_link_are_checked() {
    for keyword in ["allOf", "anyOf"] {
        let schema = chain(100, |next| json!({ keyword: [next, next] }));
        let wrong = r#"args: value is not of type "string""#;
        assert_eq!(answers(&schema, &["'a'", "1"]), [["done"; 2], [wrong; 2]]);
    }
}

#[test]
fn what_cannot_be_checked_passes_only_a_lenient_schema() {
    let many: Map<_, _> = (0..120_000).map(|n| (n.to_string(), json!({}))).collect();
    for (schema, args, why) in [
        (json!({ "anyOf": [{ "$ref": "#" }, { "$ref": "#" }] }), "1", "nest too deeply"),
        (chain(5000, |next| next), "1", "nest too deeply"),
        (json!({ "properties": many }), "1", "too large"),
        ((0..200).fold(json!({}), |it, _| json!({ "not": it })), "1", "too large"),
        (costly(), "Array(11e3).fill(0)", "takes too long"),
        (json!({ "pattern": "^(a+)+\\1$" }), "'a'.repeat(40) + 'b'", "too costly"),
        (json!({ "pattern": "^(?:(?=.*z).)*$" }), "'a'.repeat(1e5) + 'z'", "too costly"),
        (json!({ "pattern": "(?=[ab]*a[ab]{400}c)a" }), "'ab'.repeat(1e4)", "too costly"),
        (json!({ "pattern": "(a{999}){999}" }), "'a'", "too costly"),
        (json!({ "not": { "pattern": "(" } }), "'a'", "faulty"),
        (json!({ "not": { "maximum": 1 } }), "-(10n ** 400n)", "out of range"),
    ] {
        let [strict, lenient] = answers(&schema, &[args]).remove(0);
        assert!(strict.contains(why) && lenient == "done", "{args}: {strict}, {lenient}");
    }
}

#[test]
fn long_values_are_checked_to_their_end() {
    let pattern = json!({ "pattern": "^(a+)+$" });
    let found = answers(&pattern, &["'a'.repeat(3e5)", "'a'.repeat(3e5) + 'b'"]);
    assert_eq!(found, [["done"; 2], [r#"args: value does not match "^(a+)+$""#; 2]]);
    let rows = "Array.from({ length: 2e4 }, (_, n) => ({ n, a: 1 }))";
    let found = answers(
        &json!({ "uniqueItems": true }),
        &[rows, &format!("[...{rows}, {{ a: 1, n: 7 }}]")],
    );
    assert_eq!(found, [["done"; 2], ["args[20000]: value repeats an earlier item"; 2]]);
}

#[test]
fn a_union_that_is_both_wide_and_deep_is_checked() {
    let group = |children: &str| format!(r#"{{"children":[{children}],"op":"or"}}"#);
    let small = group(&group(r#"{"op":"eq","field":"a"}"#)) + ",";
    let text = (0..12).fold(group(""), |deep, _| group(&(small.repeat(2000) + &deep)));
    let wanted = Arc::new(());
    let mut meter = Meter::thorough(text.len(), Arc::downgrade(&wanted));
    let verdict = Checker::new(false).check(&filter(), &text, &mut meter);
    assert!(matches!(verdict, Ok(Verdict::Right)), "{verdict:?}");
}

#[test]
fn a_small_stack_is_enough() {
    let check = |depth| {
        let text = format!("{}1{}", r#"{"op":"or","children":["#.repeat(depth), "]}".repeat(depth));
        let (checker, wanted) = (Checker::new(false), Arc::new(()));
        assert!(checker.check(&filter(), &text, &mut Meter::quick()).is_err());
        checker.check(&filter(), &text, &mut Meter::thorough(text.len(), Arc::downgrade(&wanted)))
    };
    let thread = std::thread::Builder::new().stack_size(64 << 10);
    let verdicts = thread.spawn(move || [check(200), check(20_000)]).unwrap().join().unwrap();
    assert!(matches!(verdicts, [Ok(Verdict::Right), Err(CheckFailure::TooDeep)]), "{verdicts:?}");
}

#[test]
fn a_check_stops_once_nobody_waits_for_it() {
    let mut meter = Meter::thorough(0, Arc::downgrade(&Arc::new(())));
    assert!(matches!(
        Checker::new(false).check(&json!({}), "1", &mut meter),
        Err(CheckFailure::TooLong)
    ));
}

/// On the test's one thread, an inline check would have rejected the call before the other run.
#[tokio::test]
async fn a_long_check_leaves_the_thread_to_other_runs_and_ends_with_its_run() {
    let (ready, mut is_ready) = tokio::sync::mpsc::unbounded_channel();
    let ready = Tool::new("ready", move || std::future::ready(Ok(ready.send(()).is_ok())));
    let sandbox = builder([ready, tool("t").with_input_schema(costly())]).build().unwrap();
    let slow = sandbox.run("await tools.ready(); await tools.t(Array(2e4).fill(0))");
    let cancel = slow.cancel_token();
    let other = async {
        is_ready.recv().await;
        tokio::time::sleep(Duration::from_millis(20)).await;
        let report = sandbox.run("await tools.t([1])").await;
        cancel.cancel();
        report
    };
    let (slow, other) = tokio::join!(slow, other);
    assert_eq!(other.parse::<String>().unwrap(), "done");
    assert_eq!(slow.error.unwrap().code, ErrorCode::Cancelled);
}
