//! From the engine's positions back to the text as sent.

use fuelcell_guard::{CodeTransformer, Environment, Guard, Location, TextRule, Transformer};

fn line_and_column(code: &str, needle: &str) -> (u32, u32) {
    let before = &code[..code.find(needle).unwrap()];
    (before.split('\n').count() as u32, before.rsplit('\n').next().unwrap().len() as u32 + 1)
}

/// Locates the place where `needle` is in the prepared body.
fn locate(guard: &Guard, script: &str, needle: &str) -> Option<Location> {
    let env = Environment::default();
    let (line, column) = line_and_column(&guard.prepare(script, &env).unwrap().body, needle);
    guard.locate(script, &env, line, column)
}

#[track_caller]
fn check(guard: &Guard, script: &str, expected: (u32, u32)) {
    let Location { position, callee, .. } = locate(guard, script, "NaN").unwrap();
    assert_eq!((position.line, position.column), expected);
    assert_eq!(&script[position.span], "NaN");
    assert_eq!(callee.as_deref(), Some("NaN.go"));
}

#[test]
fn positions_survive_every_rewriting() {
    let guard = Guard::default();
    check(&guard, "\u{feff}while (0) console.log('é😀'); NaN.go()", (1, 30));
    check(&guard, "Run:\r\n  ```js\r\n  1;\r\n  for (const a of [1]) NaN.go()\r\n  ```", (4, 24));
    check(&guard, "Run:\r```js\r/*\r*/ `\r`;\r\nfor (const a of [1]) NaN.go()\r```", (6, 22));
    check(
        &guard,
        "```ts\ninterface A {\n}\r\nconst a: A = '😀\u{2028}', b: A = NaN.go()\n```",
        (4, 27),
    );
    check(&Guard { transformer: None, ..guard.clone() }, "1;\n'é'; NaN.go()", (2, 6));

    let rules = vec![
        TextRule::replacing("grow", "one", "1 +\n0"),
        TextRule::replacing("shrink", "nothing;", ""),
    ];
    let text_rules = Some(CodeTransformer::new(false, rules).unwrap());
    check(&Guard { text_rules, ..guard }, "one; nothing; NaN.go()", (1, 15));
}

#[test]
fn the_transformer_maps_its_own_output() {
    let (transformer, script) = (Transformer::default(), "1;\ncallTool(NaN)");
    let (line, column) = line_and_column(&transformer.transform(script).unwrap().code, "NaN");
    let position =
        transformer.locate(script, &Environment::default(), line, column).unwrap().position;
    assert_eq!((position.line, position.column), (2, 10));
}

#[test]
fn the_bracket_of_a_call_leads_to_its_name() {
    let script = "Math.max(Math.abs(1)).nope(Math.abs(2))";
    let location = locate(&Guard::default(), script, "(Math.abs(2").unwrap();
    assert_eq!(&script[location.position.span], "nope");
    assert_eq!(location.callee.as_deref(), Some("Math.max(Math.abs(1)).nope"));
}

#[test]
fn a_forgotten_await_is_named() {
    let unawaited = |script, needle| locate(&Guard::default(), script, needle).unwrap().unawaited;
    assert_eq!(
        unawaited("const rows = callTool('t'); rows.filter(Boolean)", "filter").as_deref(),
        Some("rows")
    );
    assert_eq!(
        unawaited("const rows = callTool('t'); rows.filter(Boolean)", "Boolean").as_deref(),
        Some("rows")
    );
    assert_eq!(
        unawaited("const rows = callTool('t'); for (const a of rows);", "__safe_forOf").as_deref(),
        Some("rows")
    );
    assert_eq!(unawaited("tools.t().filter(Boolean)", "filter").as_deref(), Some("tools.t()"));
    assert_eq!(unawaited("const rows = await callTool('t'); rows.filter(Boolean)", "filter"), None);
}

#[test]
fn places_outside_the_script_have_no_location() {
    let guard = Guard::default();
    assert_eq!(locate(&guard, "function main() {}", "return main"), None);
    assert_eq!(guard.locate("1", &Environment::default(), 99, 1), None);
    assert_eq!(guard.locate("1", &Environment::default(), 0, 0), None);
}
