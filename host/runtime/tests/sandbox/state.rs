//! State, and the other inputs that a run can have of its own.

use fuelcell::{ErrorCode, Json, Limit, Report, Request, Ruling, Sandbox, State};

use crate::{builder, transcript};

fn state(json: &str) -> State {
    serde_json::from_str(json).unwrap()
}

fn state_after(report: &Report) -> Option<String> {
    report.state.as_ref().map(|state| Json::new(state).unwrap().to_string())
}

#[test]
fn only_a_run_that_stores_and_succeeds_has_a_state() {
    let sandbox = builder().build().unwrap();
    for (script, expected) in [
        ("store('b', load('a')); store('a', undefined)", Some(r#"{"b":12345678901234567890123}"#)),
        ("setTimeout(() => store('a', 2), 5); return 1", Some(r#"{"a":2}"#)),
        (
            "store('z', 1); store('b', 2); store('z', 3); store('a', 0)",
            Some(r#"{"a":0,"z":3,"b":2}"#),
        ),
        ("load('a')", None),
        ("store('a', 2); null.x", None),
        ("store('a', 2); Promise.reject(1); return 1", None),
        ("store('a', 2); for (;;);", None),
    ] {
        let run = sandbox.run(script).state(state(r#"{"a": 12345678901234567890123}"#));
        let report = run.limit(Limit::Iterations, 9).record().blocking();
        assert_eq!(state_after(&report).as_deref(), expected, "{script}");
        let replayed =
            sandbox.replay(report.journal.unwrap().to_string().parse().unwrap()).blocking();
        assert_eq!((replayed.state, replayed.writes), (report.state, report.writes), "{script}");
    }
}

#[test]
fn overlapping_runs_keep_each_others_keys() {
    let (sandbox, mut shared) = (builder().build().unwrap(), state(r#"{"old": 0}"#));
    let scripts = ["store('a', 1); store('old', undefined)", "store('b', 2)"];
    for report in scripts.map(|script| sandbox.run(script).state(shared.clone()).blocking()) {
        shared.apply(&report.writes);
    }
    assert_eq!(shared, state(r#"{"a": 1, "b": 2}"#));
}

#[test]
fn the_state_has_a_limit() {
    let sandbox = builder().limit(Limit::StateBytes, 100).build().unwrap();
    let store =
        |chars: usize| format!("store('a', 'x'.repeat(60)); store('a', 'x'.repeat({chars}))");
    assert_eq!(sandbox.run(store(65)).blocking().state.unwrap().bytes(), 100);
    let given = state(&format!(r#"{{"a": "{}"}}"#, "x".repeat(66)));
    for run in [sandbox.run(store(66)), sandbox.run("1").state(given)] {
        let error = run.blocking().error.unwrap();
        let limit = error.limit.unwrap();
        assert_eq!(
            (error.code, limit.name, limit.cap, limit.used),
            (ErrorCode::ValueLimit, Limit::StateBytes, 100, 101)
        );
    }
}

#[test]
fn a_key_that_is_not_loaded_costs_the_script_nothing() {
    let sandbox = builder().build().unwrap();
    let large = state(&format!(r#"{{"a": 1, "large": "{}"}}"#, "x".repeat(10 << 20)));
    let [small, large] = [state(r#"{"a": 1}"#), large].map(|state| {
        let stats = sandbox.run("load('a')").state(state).blocking().stats;
        (stats.fuel_used, stats.peak_memory_bytes)
    });
    assert_eq!(small, large);
}

#[test]
fn a_pause_keeps_the_state_the_zone_and_the_names_of_tools() {
    let script = "store('b', load('a')); await tools.echo(); store('c', load('late'));
        [new Date(0).getHours(), Object.keys(tools).length]";
    let first = builder().ask("echo").build().unwrap();
    let run = first.run(script).state(state(r#"{"a": 1, "late": 2}"#)).time_zone("Asia/Tokyo");
    let paused = run.blocking();
    assert_eq!(paused.state, None);

    let second = Sandbox::builder().time_zone("America/Lima").build().unwrap();
    let journal = paused.journal.unwrap().to_string().parse().unwrap();
    let report = second.resume(journal).rule(Ruling::answer(0, Json::new(&0).unwrap())).blocking();
    assert_eq!(report.parse(), Ok([9, 5]));
    assert_eq!(state_after(&report).unwrap(), r#"{"a":1,"late":2,"b":1,"c":2}"#);
}

#[test]
fn a_run_adds_to_the_sandboxs_globals_and_prelude() {
    let sandbox =
        builder().global("a", 1).global("b", 2).prelude("const one = () => a // no newline");
    let sandbox = sandbox.build().unwrap();
    let run = sandbox.run("[one(), two(), c]").global("b", 20).global("c", 30);
    assert_eq!(run.prelude("const two = () => one() + b").blocking().parse(), Ok([1, 21, 30]));
    assert_eq!(transcript(&sandbox.run("[b, c]").blocking()), "VALIDATION_ERROR");
    for faulty in ["const one = 2", "(", &" ".repeat(200_000)] {
        assert_eq!(transcript(&sandbox.run("1").prelude(faulty).blocking()), "INVALID_REQUEST");
    }
}

#[test]
fn a_request_and_its_report_are_json_with_schemas() {
    let text = r#"{"code": "store('n', load('n') + more); await tools.fail()", "state": {"n": 1},
        "globals": {"more": 2}, "limits": {"maxToolCalls": 0e0}, "level": "secure", "timeZone": "UTC"}"#;
    let request: Request = serde_json::from_str(text).unwrap();
    let report = builder().build().unwrap().request(request.clone()).blocking();
    assert_eq!(report.error.as_ref().unwrap().limit.unwrap().name, Limit::ToolCalls);
    let json = Json::new(&report).unwrap();
    assert_eq!(Json::new(&json.to::<Report>().unwrap()).unwrap(), json);
    assert!(Json::new(&crate::run("null")).unwrap().to::<Report>().unwrap().value.is_some());

    let asking = builder().ask("echo").build().unwrap();
    let mut run = asking.run("console.log(1); await tools.echo()");
    let events = run.events().numbered();
    let paused = run.blocking();
    let events: Vec<_> =
        futures_util::FutureExt::now_or_never(futures_util::StreamExt::collect(events)).unwrap();
    fits(&request);
    fits(&Ruling::approve(0).for_tool());
    fits(&[report, paused]);
    fits::<Vec<fuelcell::NumberedEvent>>(&events);
}

#[track_caller]
fn fits<T: serde::Serialize + schemars::JsonSchema>(value: &T) {
    let schema = schemars::schema_for!(T).to_value();
    let validator = jsonschema::validator_for(&schema).unwrap();
    validator.validate(&serde_json::to_value(value).unwrap()).unwrap();
    assert!(
        !validator.is_valid(&serde_json::json!([{}]))
            && !validator.is_valid(&serde_json::json!({}))
    );
}

#[test]
fn an_option_that_cannot_apply_is_an_error() {
    let sandbox = builder().ask("echo").build().unwrap();
    let journal = sandbox.run("await tools.echo()").seed(1).blocking().journal.unwrap();
    let (resume, replay) = (|| sandbox.resume(journal.clone()), || sandbox.replay(journal.clone()));
    for run in [
        sandbox.run("1").approve(0),
        sandbox.run("1").approve_all(),
        resume().seed(2),
        resume().limit(Limit::ToolCalls, 1),
        resume().level(fuelcell::Level::Strict),
        resume().state(state(r#"{"a": 1}"#)),
        resume().time_zone("Asia/Tokyo"),
        resume().global("a", 1),
        resume().prelude("1"),
        replay().deny(0),
        replay().tools(fuelcell::Tools::new()),
        sandbox.run("1").time_zone("Mars/Olympus"),
    ] {
        let id = run.id().to_owned();
        let report = run.blocking();
        assert_eq!((transcript(&report), &*report.run_id), ("INVALID_REQUEST".into(), &*id));
    }
    assert!(resume().seed(1).level(fuelcell::Level::Standard).approve(0).blocking().success);
}

#[test]
fn an_object_that_became_text_in_a_call_is_warned_of() {
    crate::check(
        "await tools.echo(`${await tools.echo({})}`); return 1",
        r#"ok echo {} | ok echo "[object Object]" | warning OBJECT_AS_TEXT | return 1"#,
    );
    crate::check(
        "await tools.echo('[object Object]'); 1",
        r#"ok echo "[object Object]" | return 1"#,
    );
}
