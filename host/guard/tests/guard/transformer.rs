//! The transformer's options and output.

use expect_test::expect;
use fuelcell_guard::{
    ConfigError, Environment, Guard, RefusalKind, TransformOptions, Transformer, Visitor,
    oxc::{parser::Parser, span::SourceType},
};

const EXAMPLE: &str = "const users = await callTool('users:list', {});
for (const user of users) { console.log(user.name); }
return users.length;
";

fn transform(script: &str, change: impl FnOnce(&mut TransformOptions)) -> String {
    let mut options = TransformOptions::default();
    change(&mut options);
    Transformer::new(options).unwrap().transform(script).unwrap().code
}

fn unwrapped(script: &str) -> String {
    transform(script, |options| options.wrap_in_main = false)
}

#[test]
fn the_default_output() {
    expect![[r#"
        async function __ag_main() {
          const users = await __safe_callTool('users:list', {});
          for (const user of __safe_forOf(users)) { __safe_console.log(user.name); }
          return users.length;
        }"#]]
    .assert_eq(&transform(EXAMPLE, |_| {}));
}

#[test]
fn a_prepared_body_calls_main() {
    let prepared = Guard::default().prepare("1 + 1", &Environment::default()).unwrap();
    assert_eq!(prepared.body, "return 1 + 1");
    assert_eq!(prepared.prefix.as_deref(), Some("__safe_"));
}

#[test]
fn each_option_changes_one_thing() {
    let all = transform(EXAMPLE, |_| {});
    assert_eq!(
        transform(EXAMPLE, |it| it.transform_call_tool = false),
        all.replace("__safe_callTool", "callTool")
    );
    assert_eq!(
        transform(EXAMPLE, |it| it.transform_console = false),
        all.replace("__safe_console", "console")
    );
    assert_eq!(
        transform(EXAMPLE, |it| it.transform_loops = false),
        all.replace("__safe_forOf(users)", "users")
    );
    assert_eq!(transform(EXAMPLE, |it| it.prefix = "$rt_".into()), all.replace("__safe_", "$rt_"));
}

#[test]
fn every_loop_is_counted_in_every_position() {
    let script = "a: while (x) continue a
for (;;) for (k in o) do k; while (k)
switch (x) { case 1: for await (y of z) y; default: for (y of[1]) y }
if (x) while (x); else for (;;) {}
while (x)console.log(() => { while (x) {} })
for (y of console) var v";
    expect![[r#"
        a: while (x) { __safe_tick(); continue a }
        for (;;) { __safe_tick(); for (k in o) { __safe_tick(); do { __safe_tick(); k; } while (k) } }
        switch (x) { case 1: for await (y of z) { __safe_tick(); y; } default: for (y of __safe_forOf([1])) y }
        if (x) while (x){ __safe_tick(); ; } else for (;;) { __safe_tick();}
        while (x){ __safe_tick(); __safe_console.log(() => { while (x) { __safe_tick();} }) }
        for (y of __safe_forOf(__safe_console)) var v"#]].assert_eq(&unwrapped(script));
}

#[test]
fn only_the_runtimes_own_globals_are_renamed() {
    assert_eq!(
        unwrapped("var a = { console, callTool }"),
        "var a = { console: __safe_console, callTool: __safe_callTool }"
    );
    for script in [
        "const console = 1; var a = console, f = [callTool => callTool()]",
        "console = quiet; var a = console",
        "({ callTool } = mock); var a = callTool",
        "globalThis[name] = quiet; var a = console",
        "this.console = quiet; var a = console",
        "delete console; var a = typeof console",
        "with (o) console.log()",
        "{ function console() {} } var a = console",
    ] {
        assert_eq!(unwrapped(script), script);
    }
    let globals = ["callTool".to_owned()];
    let env = Environment { globals: &globals, ..Environment::default() };
    assert!(
        Guard::default().prepare("callTool('t')", &env).unwrap().body.contains("return callTool")
    );
}

#[test]
fn sloppy_code_is_left_as_written() {
    let script = "<!-- old\nvar a = 010 + '\\1\\ud800', yield, let = 1 /* kept */\nl: function f() { var await }\n--> old\nif (a) function g() {}\ntag`\\u`; new.target; { using b = null; await using c = null } using d = null";
    assert_eq!(unwrapped(script), script);
}

#[test]
fn indenting_changes_no_string() {
    expect![[r#"
        async function __ag_main() {
          const a = `x
        ${1}
        y`;

          const b = 'x\
        y';
            function main() {}
          return main();
        }"#]]
    .assert_eq(&transform(
        "const a = `x\n${1}\ny`;\n\nconst b = 'x\\\ny';\nexport\nfunction main() {}",
        |_| {},
    ));
}

#[test]
fn reserved_names_are_refused_without_the_validator() {
    let options = TransformOptions { prefix: "rt_".into(), ..Default::default() };
    let guard = Guard {
        text_rules: None,
        validator: None,
        transformer: Some(Transformer::new(options).unwrap()),
    };
    for script in
        ["let rt_tick", "function f(__safe_forOf) {}", "__ag_main = 1", "enum rt_tick { A }"]
    {
        let refusal = guard.prepare(script, &Environment::default()).unwrap_err();
        assert_eq!(
            (refusal.kind, refusal.issues[0].code.as_str()),
            (RefusalKind::Validation, "RESERVED_PREFIX")
        );
    }
}

#[test]
fn a_prefix_must_start_an_identifier() {
    for prefix in ["", "1a", "a.b", "a;b()"] {
        let options = TransformOptions { prefix: prefix.into(), ..Default::default() };
        assert_eq!(Transformer::new(options).unwrap_err(), ConfigError::BadPrefix(prefix.into()));
    }
}

#[test]
fn visitors_run_in_order_and_their_loops_are_counted() {
    let prepend = |code: &'static str| {
        Visitor::new("prepend", move |allocator, program| {
            let mut parsed = Parser::new(allocator, code, SourceType::cjs()).parse().program;
            program.body.insert(0, parsed.body.remove(0));
        })
    };
    let visitors = vec![prepend("while (a) console.log()"), prepend("__safe_start()")];
    expect![[r#"
        async function __ag_main() {
          __safe_start();
          while (a) { __safe_tick(); __safe_console.log(); }
          return b;
        }"#]]
    .assert_eq(&transform("b as number", |options| options.additional_transforms = visitors));
}

#[test]
fn a_visitor_that_breaks_the_tree_is_named() {
    let broken =
        Visitor::new("broken", |_, program| program.directives[0].directive = "'\"".into());
    let options = TransformOptions { additional_transforms: vec![broken], ..Default::default() };
    let refusal = Transformer::new(options).unwrap().transform("'a'; 1").unwrap_err();
    assert!(
        refusal.to_string().starts_with("the script is not JavaScript after broken"),
        "{refusal}"
    );
}
