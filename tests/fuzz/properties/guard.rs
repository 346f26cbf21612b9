//! Any text is refused with findings that point into it, or becomes a body that parses.

use std::sync::LazyLock;

use fuelcell_guard::{CodeTransformer, Environment, Guard, Issue, Preset, RefusalKind, Validator};

static FULL: LazyLock<Guard> = LazyLock::new(Guard::default);
static STRICT: LazyLock<Guard> = LazyLock::new(|| Guard {
    text_rules: CodeTransformer::new(true, Vec::new()).ok(),
    validator: Some(Validator::preset(Preset::AgentScript)),
    ..Guard::default()
});
static UNVALIDATED: LazyLock<Guard> =
    LazyLock::new(|| Guard { validator: None, ..Guard::default() });
static PARSER: LazyLock<Guard> = LazyLock::new(|| Guard {
    text_rules: None,
    validator: Some(Validator::new(Vec::new())),
    transformer: None,
});

pub fn check(script: &str) {
    let guard = [&FULL, &STRICT, &UNVALIDATED, &UNVALIDATED][script.len() % 4];
    let env = Environment { tools: Some(&["users:list"]), ..Environment::default() };
    match guard.prepare(script, &env) {
        Ok(prepared) => {
            check_spans(script, &prepared.warnings);
            if let Err(refusal) = PARSER.prepare(&prepared.body, &env) {
                assert_eq!(refusal.kind, RefusalKind::SourceLimit, "{refusal}\n{}", prepared.body);
            }
            let (line, column) = (script.len() as u32 / 4 % 3, prepared.body.len() as u32 % 40);
            if let Some(location) = guard.locate(script, &env, line, column) {
                assert!(script.get(location.position.span).is_some());
            }
        }
        Err(refusal) => {
            assert!(!refusal.issues.is_empty());
            check_spans(script, &refusal.issues);
        }
    }
}

fn check_spans(script: &str, issues: &[Issue]) {
    for position in issues.iter().filter_map(|issue| issue.position.as_ref()) {
        assert!(position.line > 0 && position.column > 0);
        assert!(script.get(position.span.clone()).is_some());
    }
}
