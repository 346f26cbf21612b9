//! Presets, configuration and the form of the results.

use expect_test::expect;
use fuelcell_guard::{
    ConfigError, Environment, Guard, Issue, Preset, RefusalKind, STANDARD_GLOBALS, Severity,
    Validator, declared_globals,
    rules::{DisallowedIdentifier, ToolNames},
};

use crate::render;

const UNRULY: &str = "function poll(name) {\n  while (true) setTimeout(() => callTool(name), 5);\n}\nreturn globalThis.poll.prototype;\neval(totl)";

#[test]
fn full_refuses_little() {
    let validation = Validator::preset(Preset::Full).validate(UNRULY);
    assert!(!validation.valid);
    expect![[r#"
        Error NO_CODE_GENERATION 5:1: `eval` is not available: scripts cannot make code from text (write the code directly, or use `JSON.parse(text)` if the text holds data)
        Error UNKNOWN_GLOBAL 5:6: `totl` is not defined (declare it with `const` or `let`)
        Warning ENDLESS_LOOP 2:3: this loop has no test that can end it (give it a bound, such as `for (let i = 0; i < 100; i++)`)
        Warning UNREACHABLE_CODE 5:1: this code never runs (remove it, or move it above the statement that leaves)
    "#]].assert_eq(&render(&validation.issues));
}

#[test]
fn agentscript_reports_everything_at_once() {
    expect![[r#"
        Error NO_USER_FUNCTIONS 1:10: user-defined functions are not allowed here (use plain objects and arrow functions, as in `const double = x => x * 2`)
        Error FORBIDDEN_LOOP 2:3: `while` loops are not allowed here (use a loop with a bound, such as `for (let i = 0; i < 100 && more; i++)`)
        Error DISALLOWED_IDENTIFIER 2:16: `setTimeout` is not allowed here (await each call instead of waiting for a time)
        Error DYNAMIC_TOOL_NAME 2:42: a tool's name must be a literal string here (write each call out, as in `callTool('users:list', args)`)
        Error NO_GLOBAL_OBJECT 4:8: the global object (`globalThis`) is not allowed here (use globals by their plain names, and keep state in variables)
        Error NO_PROTOTYPE_ACCESS 4:24: the property `prototype` is not allowed here (use `Object.hasOwn`, `Array.isArray`, `typeof` or an error's `name` instead)
        Error NO_CODE_GENERATION 5:1: `eval` is not available: scripts cannot make code from text (write the code directly, or use `JSON.parse(text)` if the text holds data)
        Error UNKNOWN_GLOBAL 5:6: `totl` is not defined (declare it with `const` or `let`)
        Warning UNREACHABLE_CODE 5:1: this code never runs (remove it, or move it above the statement that leaves)
    "#]].assert_eq(&render(&Validator::preset(Preset::AgentScript).validate(UNRULY).issues));
}

#[test]
fn warnings_leave_a_script_valid() {
    let script = "for (;;) break";
    let validation = Validator::preset(Preset::Full).validate(script);
    assert!(validation.valid);
    assert_eq!(
        Guard::default().prepare(script, &Environment::default()).unwrap().warnings,
        validation.issues
    );
    assert!(!Validator::preset(Preset::AgentScript).validate(script).valid);
}

#[test]
fn rules_can_be_changed_by_name() {
    let full = Validator::preset(Preset::Full);
    assert!(full.clone().without("unknown-global").unwrap().validate("missing").issues.is_empty());
    assert!(
        full.clone()
            .with_severity("unknown-global", Severity::Info)
            .unwrap()
            .validate("missing")
            .valid
    );
    assert_eq!(full.clone().without("nope").unwrap_err(), ConfigError::UnknownRule("nope".into()));

    let literal = full.clone().with_rule(ToolNames { require_literal: true, allowed: None });
    assert_eq!(literal.rules().len(), full.rules().len());
    assert!(!literal.validate("callTool('a' + 1)").valid);
    assert!(full.validate("callTool('a' + 1)").valid);
}

#[test]
fn an_added_rule_has_its_say_first() {
    let validator = Validator::preset(Preset::Full).with_rule(DisallowedIdentifier::new(["fetch"]));
    let issues = validator.validate("fetch(1)").issues;
    assert_eq!((issues.len(), issues[0].code.as_str()), (1, "DISALLOWED_IDENTIFIER"));
}

#[test]
fn a_flood_of_warnings_hides_no_error() {
    let issues =
        Validator::preset(Preset::Full).validate(&("for(;;);".repeat(500) + "missing")).issues;
    assert_eq!((issues.len(), issues[0].code.as_str()), (51, "UNKNOWN_GLOBAL"));
}

#[test]
fn issues_are_flat_json() {
    let issues = Validator::preset(Preset::Full).validate("'é😀'; Mth").issues;
    let json = serde_json::to_string(&issues).unwrap();
    expect![[r#"[{"code":"UNKNOWN_GLOBAL","severity":"error","message":"`Mth` is not defined","help":"did you mean `Math`?","line":1,"column":7}]"#]].assert_eq(&json);
    assert_eq!(render(&serde_json::from_str::<Vec<Issue>>(&json).unwrap()), render(&issues));
}

#[test]
fn standard_globals_are_sorted_for_binary_search() {
    assert!(STANDARD_GLOBALS.is_sorted());
}

#[test]
fn a_prelude_declares_globals() {
    let prelude = "var a; let { b, c: [d] } = o; function e(no) { let nor; f = 1 } class G {} globalThis['h'] = this.i = 1; { var j; let neither }";
    assert_eq!(declared_globals(prelude).unwrap(), ["G", "a", "b", "d", "e", "f", "h", "i", "j"]);
    assert_eq!(declared_globals("let (").unwrap_err().kind, RefusalKind::Syntax);
}

#[test]
fn the_default_environment_accepts_every_task_of_the_corpus() {
    let corpus = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/corpus");
    let mut python = std::process::Command::new("python3");
    let requests = python.current_dir(corpus).args(["cases.py", "tasks"]).output().unwrap();
    assert!(requests.status.success() && !requests.stdout.is_empty());
    for line in str::from_utf8(&requests.stdout).unwrap().lines() {
        let case: serde_json::Value = serde_json::from_str(line).unwrap();
        let prepared =
            Guard::default().prepare(case["code"].as_str().unwrap(), &Environment::default());
        assert!(prepared.is_ok(), "{}: {prepared:?}", case["id"]);
    }
}

#[test]
fn a_guard_with_no_transformer_explains_exports_from_other_modules() {
    let guard = fuelcell_guard::Guard { transformer: None, ..Default::default() };
    for script in ["export {} from 'a'", "export { b } from 'a'", "export * from 'a'"] {
        let refusal = guard.prepare(script, &Default::default()).unwrap_err();
        assert_eq!(refusal.issues[0].code, "NO_MODULES", "{script}");
    }
}
