//! The rules on globals.

use expect_test::expect;
use fuelcell_guard::{Environment, Validator, rules::*};

use super::check;

#[test]
fn unknown_globals() {
    let pass = [
        "for (const process of []) process.cpu",
        "total = 0; for (item of [1]) total += item; [a, { b }] = [1, {}]; a + b",
        "globalThis.cache = 1; Object.assign(globalThis, { more: 1 }); cache + more",
        "if (typeof window !== 'undefined') window.close()",
        "store('a', load('b')); tools",
        "provided(extra, arguments, undefined, Iterator)",
        "with (Math) PI",
        "log = a = b = 1; return [c = 1, (d = 1), a + b + c + d]",
        "if (1) { function hoisted() {} } hoisted()",
        "declare const limit: Missing; const rows: Row[] = []",
    ];
    let fail = [
        "const total = 1; totl + totl",
        "calltool('users:list'); Json.parse('1')",
        "await fetch('https://example.com')",
        "{ const inner = 1 } inner",
        "await users.list()",
        "await sleep(5)",
        "declare const limit: number; limit",
        "const x = 1; y",
        "let count = 0; cuont += 1",
    ];
    check(
        UnknownGlobal { allowed: vec!["extra".into()], ..Default::default() },
        &pass,
        &fail,
        expect![[r#"
            const total = 1; totl + totl
              Error UNKNOWN_GLOBAL 1:18: `totl` is not defined (did you mean `total`?)
            calltool('users:list'); Json.parse('1')
              Error UNKNOWN_GLOBAL 1:1: `calltool` is not defined (did you mean `callTool`?)
            Error UNKNOWN_GLOBAL 1:25: `Json` is not defined (did you mean `JSON`?)
            await fetch('https://example.com')
              Error UNKNOWN_GLOBAL 1:7: `fetch` is not defined (use `await tools.name(args)` to reach anything outside the script; the tools are tools.users.list, tools.mail.send)
            { const inner = 1 } inner
              Error UNKNOWN_GLOBAL 1:21: `inner` is not defined (it is declared in another block or function; declare it where both can see it)
            await users.list()
              Error UNKNOWN_GLOBAL 1:7: `users` is not defined (tools are members of `tools`: did you mean `tools.users.list`?)
            await sleep(5)
              Error UNKNOWN_GLOBAL 1:7: `sleep` is not defined (to wait, use `await new Promise(done => setTimeout(done, ms))`)
            declare const limit: number; limit
              Error UNKNOWN_GLOBAL 1:30: `limit` is not defined (declare it with `const` or `let`)
            const x = 1; y
              Error UNKNOWN_GLOBAL 1:14: `y` is not defined (declare it with `const` or `let`)
            let count = 0; cuont += 1
              Error UNKNOWN_GLOBAL 1:16: `cuont` is not defined (did you mean `count`?)
        "#]],
    );
}

#[test]
fn unknown_globals_without_the_standard_ones() {
    let rule =
        UnknownGlobal { standard: false, allowed: vec!["Math".into()], ..Default::default() };
    check(
        rule,
        &["Math.PI"],
        &["JSON"],
        expect![[r#"
        JSON
          Error UNKNOWN_GLOBAL 1:1: `JSON` is not defined (declare it with `const` or `let`)
    "#]],
    );
}

#[test]
fn help_for_what_is_not_there() {
    let pass = ["[1].map(_ => _)"];
    let fail = [
        "process.exit(1)",
        "process.exitCode = 1",
        "process.env.KEY",
        "new File([])",
        "_.groupBy(1)",
        "axios.get('a')",
        "text('done')",
        "text.length",
        "image(png.data); exit()",
        "ALL_TOOLS.map(tool => tool.name)",
        "await sleep(1)",
    ];
    check(
        UnknownGlobal { suggest_timers: false, ..Default::default() },
        &pass,
        &fail,
        expect![[r#"
            process.exit(1)
              Error UNKNOWN_GLOBAL 1:1: `process` is not defined (remove it; `throw` to fail, or `return` to finish)
            process.exitCode = 1
              Error UNKNOWN_GLOBAL 1:1: `process` is not defined (remove it; `throw` to fail, or `return` to finish)
            process.env.KEY
              Error UNKNOWN_GLOBAL 1:1: `process` is not defined (there is no environment or command line; write the value into the script)
            new File([])
              Error UNKNOWN_GLOBAL 1:5: `File` is not defined (it is not provided, and cannot be loaded; use plain JavaScript)
            _.groupBy(1)
              Error UNKNOWN_GLOBAL 1:1: `_` is not defined (it is not provided, and cannot be loaded; use plain JavaScript)
            axios.get('a')
              Error UNKNOWN_GLOBAL 1:1: `axios` is not defined (it is not provided; use `await tools.name(args)` to reach anything outside the script; the tools are tools.users.list, tools.mail.send)
            text('done')
              Error UNKNOWN_GLOBAL 1:1: `text` is not defined (give the script's result with `return`, and print with `console.log`)
            text.length
              Error UNKNOWN_GLOBAL 1:1: `text` is not defined (declare it with `const` or `let`)
            image(png.data); exit()
              Error UNKNOWN_GLOBAL 1:1: `image` is not defined (a script gives only JSON; `return` the data, or pass it to a tool)
            Error UNKNOWN_GLOBAL 1:7: `png` is not defined (declare it with `const` or `let`)
            Error UNKNOWN_GLOBAL 1:18: `exit` is not defined (`return` to finish, or `throw` to fail)
            ALL_TOOLS.map(tool => tool.name)
              Error UNKNOWN_GLOBAL 1:1: `ALL_TOOLS` is not defined (`Object.keys(tools)` lists the tools and their namespaces)
            await sleep(1)
              Error UNKNOWN_GLOBAL 1:7: `sleep` is not defined (remove it: a script cannot wait for a time here)
        "#]],
    );
}

#[test]
fn disallowed_identifiers() {
    let pass = ["const process = 1; process", "job.process; 'process'"];
    let fail = ["process.env", "const wait = setTimeout"];
    check(
        DisallowedIdentifier::new(["process", "setTimeout"]),
        &pass,
        &fail,
        expect![[r#"
            process.env
              Error DISALLOWED_IDENTIFIER 1:1: `process` is not allowed here (there is no environment or command line; write the value into the script)
            const wait = setTimeout
              Error DISALLOWED_IDENTIFIER 1:14: `setTimeout` is not allowed here (await each call instead of waiting for a time)
        "#]],
    );
}

#[test]
fn required_call() {
    let rule = RequiredCall { max: Some(2), ..RequiredCall::new("audit") };
    let fail =
        ["log.audit(); 'audit()'", "const audit = () => {}; audit()", "audit(); audit(); audit()"];
    check(
        rule,
        &["audit()", "audit(audit())"],
        &fail,
        expect![[r#"
        log.audit(); 'audit()'
          Error REQUIRED_CALL the script has 0 calls to `audit`, and needs at least 1 (call `audit` by that name)
        const audit = () => {}; audit()
          Error REQUIRED_CALL the script has 0 calls to `audit`, and needs at least 1 (call `audit` by that name)
        audit(); audit(); audit()
          Error TOO_MANY_CALLS 1:19: the script has 3 calls to `audit`, and may have at most 2 (remove this call)
    "#]],
    );
}

#[test]
fn a_tool_used_as_a_global_gets_the_tool_that_was_written() {
    let tools = ["gh:build", "gh:git-log", "gh:text"];
    let env = Environment { tools: Some(&tools), ..Environment::default() };
    let script = "gh.git_log(); git_log(); text('hi'); search_tools({})";
    let validator = Validator::new([]).with_rule(UnknownGlobal::default());
    expect![[r#"
        Error UNKNOWN_GLOBAL 1:1: `gh` is not defined (tools are members of `tools`: did you mean `tools.gh.git_log`?)
        Error UNKNOWN_GLOBAL 1:15: `git_log` is not defined (tools are members of `tools`: did you mean `tools.gh.git_log`?)
        Error UNKNOWN_GLOBAL 1:26: `text` is not defined (give the script's result with `return`, and print with `console.log`; tools are members of `tools`: did you mean `tools.gh.text`?)
        Error UNKNOWN_GLOBAL 1:38: `search_tools` is not defined (it is your own tool, so call it outside the script; in a script, `Object.keys(tools)` lists the tools and their namespaces)
    "#]].assert_eq(&crate::render(&validator.validate_in(script, &env).issues));
}
