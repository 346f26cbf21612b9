//! The rules on globals and tools.

use expect_test::expect;
use fuelcell_guard::rules::*;

use super::check;

#[test]
fn unknown_globals() {
    let pass = [
        "for (const process of []) process.cpu",
        "total = 0; for (item of [1]) total += item; [a, { b }] = [1, {}]; a + b",
        "globalThis.cache = 1; Object.assign(globalThis, { more: 1 }); cache + more",
        "if (typeof window !== 'undefined') window.close()",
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
              Error UNKNOWN_GLOBAL 1:7: `fetch` is not defined (use `await callTool(name, args)` to reach anything outside the script; the tools are users:list, mail:send)
            { const inner = 1 } inner
              Error UNKNOWN_GLOBAL 1:21: `inner` is not defined (it is declared in another block or function; declare it where both can see it)
            await users.list()
              Error UNKNOWN_GLOBAL 1:7: `users` is not defined (tools are called by name, as in `await callTool("users:list", args)`)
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
        "new Blob([])",
        "_.groupBy(1)",
        "axios.get('a')",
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
            new Blob([])
              Error UNKNOWN_GLOBAL 1:5: `Blob` is not defined (it is not provided, and cannot be loaded; use plain JavaScript)
            _.groupBy(1)
              Error UNKNOWN_GLOBAL 1:1: `_` is not defined (it is not provided, and cannot be loaded; use plain JavaScript)
            axios.get('a')
              Error UNKNOWN_GLOBAL 1:1: `axios` is not defined (it is not provided; use `await callTool(name, args)` to reach anything outside the script; the tools are users:list, mail:send)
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
fn known_tool_names() {
    let pass = [
        "callTool('users:list')",
        "callTool(name)",
        "names.map(callTool)",
        "(callTool => callTool('x'))(f)",
    ];
    let fail = [
        "callTool('user:list')",
        "callTool(`send`)",
        "callTool('Users.List')",
        "callTool('weather')",
    ];
    check(
        ToolNames::default(),
        &pass,
        &fail,
        expect![[r#"
        callTool('user:list')
          Error UNKNOWN_TOOL 1:10: there is no tool named "user:list" (did you mean `users:list`?)
        callTool(`send`)
          Error UNKNOWN_TOOL 1:10: there is no tool named "send" (did you mean `mail:send`?)
        callTool('Users.List')
          Error UNKNOWN_TOOL 1:10: there is no tool named "Users.List" (did you mean `users:list`?)
        callTool('weather')
          Error UNKNOWN_TOOL 1:10: there is no tool named "weather" (the tools are users:list, mail:send)
    "#]],
    );
}

#[test]
fn literal_tool_names_with_an_allow_list() {
    let rule = ToolNames { require_literal: true, allowed: Some(vec!["users:list".into()]) };
    let pass = ["callTool(`users:list`, { name })", "api.callTool(name)", "typeof callTool"];
    let fail =
        ["callTool(name)", "callTool(...all)", "const call = callTool", "callTool('mail:send')"];
    check(
        rule,
        &pass,
        &fail,
        expect![[r#"
        callTool(name)
          Error DYNAMIC_TOOL_NAME 1:10: a tool's name must be a literal string here (write each call out, as in `callTool('users:list', args)`)
        callTool(...all)
          Error DYNAMIC_TOOL_NAME 1:10: a tool's name must be a literal string here (write each call out, as in `callTool('users:list', args)`)
        const call = callTool
          Error DYNAMIC_TOOL_NAME 1:14: a tool's name must be a literal string here (write each call out, as in `callTool('users:list', args)`)
        callTool('mail:send')
          Error TOOL_NOT_ALLOWED 1:10: the tool "mail:send" is not allowed here (the tools are users:list)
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
