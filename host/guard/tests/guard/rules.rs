//! Each rule alone: near misses that pass, and failures as the user sees them.

use expect_test::{Expect, expect};
use fuelcell_guard::{Environment, Rule, Validator, rules::*};

use crate::render;

#[track_caller]
fn check(rule: impl Rule, pass: &[&str], fail: &[&str], expected: Expect) {
    let validator = Validator::new([]).with_rule(rule);
    let globals = ["provided".to_owned()];
    let tools = ["users:list", "mail:send"];
    let env = Environment { globals: &globals, tools: Some(&tools), ..Environment::default() };
    for script in pass {
        assert_eq!(render(&validator.validate_in(script, &env).issues), "", "{script}");
    }
    let mut transcript = String::new();
    for script in fail {
        let issues = validator.validate_in(script, &env).issues;
        assert!(
            issues.first().is_some_and(|issue| issue.code != "SYNTAX_ERROR"),
            "{script}: {issues:?}"
        );
        transcript += &format!(
            "{}\n  {}",
            script.escape_debug().to_string().replace("\\'", "'"),
            render(&issues)
        );
    }
    expected.assert_eq(&transcript);
}

#[test]
fn code_generation() {
    let pass = [
        "sheet.eval(cell); return { eval: 'eval(x)' }",
        "const run = eval => eval('x')",
        "typeof eval",
        "f instanceof Function",
        "Function.prototype.call.call(f)",
        "class Function {} new Function()",
        "new row.constructor(1); error.constructor.name",
        "setTimeout(() => {}, 5); setTimeout(callback, 5)",
    ];
    let fail = [
        "eval(text)",
        "(0, eval)(text)",
        "const run = ev\\u0061l",
        "globalThis['eval'](text)",
        "new Function('return 1')",
        "const F = Function; F.call(null, text)",
        "(async () => {})['constr' + 'uctor'](text)",
        "[].constructor.constructor(text)",
        "const A = Object.getPrototypeOf(async function () {}).constructor; new A(text)",
        "setTimeout('go()', 5)",
    ];
    check(
        NoCodeGeneration,
        &pass,
        &fail,
        expect![[r#"
        eval(text)
          Error NO_CODE_GENERATION 1:1: `eval` is not available: scripts cannot make code from text (write the code directly, or use `JSON.parse(text)` if the text holds data)
        (0, eval)(text)
          Error NO_CODE_GENERATION 1:5: `eval` is not available: scripts cannot make code from text (write the code directly, or use `JSON.parse(text)` if the text holds data)
        const run = ev\\u0061l
          Error NO_CODE_GENERATION 1:13: `eval` is not available: scripts cannot make code from text (write the code directly, or use `JSON.parse(text)` if the text holds data)
        globalThis['eval'](text)
          Error NO_CODE_GENERATION 1:1: `eval` is not available: scripts cannot make code from text (write the code directly, or use `JSON.parse(text)` if the text holds data)
        new Function('return 1')
          Error NO_CODE_GENERATION 1:5: the `Function` constructor is not available: scripts cannot make code from text (write the code directly, or use `JSON.parse(text)` if the text holds data)
        const F = Function; F.call(null, text)
          Error NO_CODE_GENERATION 1:21: the `Function` constructor is not available: scripts cannot make code from text (write the code directly, or use `JSON.parse(text)` if the text holds data)
        (async () => {})['constr' + 'uctor'](text)
          Error NO_CODE_GENERATION 1:1: the `Function` constructor is not available: scripts cannot make code from text (write the code directly, or use `JSON.parse(text)` if the text holds data)
        [].constructor.constructor(text)
          Error NO_CODE_GENERATION 1:1: the `Function` constructor is not available: scripts cannot make code from text (write the code directly, or use `JSON.parse(text)` if the text holds data)
        const A = Object.getPrototypeOf(async function () {}).constructor; new A(text)
          Error NO_CODE_GENERATION 1:72: the `Function` constructor is not available: scripts cannot make code from text (write the code directly, or use `JSON.parse(text)` if the text holds data)
        setTimeout('go()', 5)
          Error NO_CODE_GENERATION 1:12: a string as a timer's callback is not available: scripts cannot make code from text (write the code directly, or use `JSON.parse(text)` if the text holds data)
    "#]],
    );
}

#[test]
fn modules() {
    let pass = [
        "o.require(); o.import()",
        "function require(ok) {} require(1)",
        "if (typeof require === 'function') require('fs')",
        "import type { Row } from './types'; const row: Row = 1",
        "export const limit = 1",
    ];
    let fail = [
        "const fs = require('fs')",
        "import fs from 'fs'",
        "await import('fs')",
        "export * from 'fs'",
    ];
    check(
        NoModules,
        &pass,
        &fail,
        expect![[r#"
        const fs = require('fs')
          Error NO_MODULES 1:12: `require` is not available: scripts cannot load modules (use `await callTool(name, args)` to reach anything outside the script; the tools are users:list, mail:send; `Buffer`, `URL` and `crypto` are globals)
        import fs from 'fs'
          Error NO_MODULES 1:1: `import` is not available: scripts cannot load modules (use `await callTool(name, args)` to reach anything outside the script; the tools are users:list, mail:send; `Buffer`, `URL` and `crypto` are globals)
        await import('fs')
          Error NO_MODULES 1:7: `import` is not available: scripts cannot load modules (use `await callTool(name, args)` to reach anything outside the script; the tools are users:list, mail:send; `Buffer`, `URL` and `crypto` are globals)
        export * from 'fs'
          Error NO_MODULES 1:1: `export … from` is not available: scripts cannot load modules (use `await callTool(name, args)` to reach anything outside the script; the tools are users:list, mail:send; `Buffer`, `URL` and `crypto` are globals)
    "#]],
    );
}

#[test]
fn reserved_prefix() {
    let pass = [
        "row.__safe_x; row['__ag_y']; ({ __safe_z: 1 })",
        "const _safe_x = '__safe_tick', my__ag_ = 1",
    ];
    let fail = [
        "const __safe_callTool = 1",
        "x => __ag_main()",
        "let { a: __saf\\u0065_tick } = o",
        "mine_x = 1",
    ];
    check(
        ReservedPrefix { prefixes: vec!["mine_".into()] },
        &pass,
        &fail,
        expect![[r#"
        const __safe_callTool = 1
          Error RESERVED_PREFIX 1:7: names that start with `__safe_` are reserved (rename `__safe_callTool`)
        x => __ag_main()
          Error RESERVED_PREFIX 1:6: names that start with `__ag_` are reserved (rename `__ag_main`)
        let { a: __saf\\u0065_tick } = o
          Error RESERVED_PREFIX 1:10: names that start with `__safe_` are reserved (rename `__safe_tick`)
        mine_x = 1
          Error RESERVED_PREFIX 1:1: names that start with `mine_` are reserved (rename `mine_x`)
    "#]],
    );
}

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
fn global_object() {
    let pass = ["const window = [1]; window.length", "config.global", "({ f() { return this } })"];
    let fail = ["globalThis['a' + b]", "const { a } = window", "() => this.a"];
    check(
        NoGlobalObject,
        &pass,
        &fail,
        expect![[r#"
        globalThis['a' + b]
          Error NO_GLOBAL_OBJECT 1:1: the global object (`globalThis`) is not allowed here (use globals by their plain names, and keep state in variables)
        const { a } = window
          Error NO_GLOBAL_OBJECT 1:15: the global object (`window`) is not allowed here (use globals by their plain names, and keep state in variables)
        () => this.a
          Error NO_GLOBAL_OBJECT 1:7: the global object (`this`) is not allowed here (use globals by their plain names, and keep state in variables)
    "#]],
    );
}

#[test]
fn prototype_access() {
    let pass = [
        "['constructor', '__proto__'].includes(key)",
        "const prototype = 1; ({ prototype, constructor: 1 })",
        "row[constructor]; row.constructorName; const { a: prototype } = row",
        "let key = 'constructor'; key = 'a'; row[key]",
    ];
    let fail = [
        "[].constructor",
        "a?.__proto__",
        "a[`proto${'type'}`]",
        "const key = 'constr' + 'uctor'; a[key]",
        "const { constructor: c } = a",
        "const { ['__pro' + 'to__']: p } = a",
        "({ prototype } = a)",
        "({ __proto__: a })",
    ];
    check(
        NoPrototypeAccess,
        &pass,
        &fail,
        expect![[r#"
        [].constructor
          Error NO_PROTOTYPE_ACCESS 1:4: the property `constructor` is not allowed here (use `Object.hasOwn`, `Array.isArray`, `typeof` or an error's `name` instead)
        a?.__proto__
          Error NO_PROTOTYPE_ACCESS 1:4: the property `__proto__` is not allowed here (use `Object.hasOwn`, `Array.isArray`, `typeof` or an error's `name` instead)
        a[`proto${'type'}`]
          Error NO_PROTOTYPE_ACCESS 1:3: the property `prototype` is not allowed here (use `Object.hasOwn`, `Array.isArray`, `typeof` or an error's `name` instead)
        const key = 'constr' + 'uctor'; a[key]
          Error NO_PROTOTYPE_ACCESS 1:35: the property `constructor` is not allowed here (use `Object.hasOwn`, `Array.isArray`, `typeof` or an error's `name` instead)
        const { constructor: c } = a
          Error NO_PROTOTYPE_ACCESS 1:9: the property `constructor` is not allowed here (use `Object.hasOwn`, `Array.isArray`, `typeof` or an error's `name` instead)
        const { ['__pro' + 'to__']: p } = a
          Error NO_PROTOTYPE_ACCESS 1:10: the property `__proto__` is not allowed here (use `Object.hasOwn`, `Array.isArray`, `typeof` or an error's `name` instead)
        ({ prototype } = a)
          Error NO_PROTOTYPE_ACCESS 1:4: the property `prototype` is not allowed here (use `Object.hasOwn`, `Array.isArray`, `typeof` or an error's `name` instead)
        ({ __proto__: a })
          Error NO_PROTOTYPE_ACCESS 1:4: the property `__proto__` is not allowed here (use `Object.hasOwn`, `Array.isArray`, `typeof` or an error's `name` instead)
    "#]],
    );
}

#[test]
fn user_functions() {
    let pass = [
        "const a = x => x, b = x => a(a(x)); rows.map(b)",
        "const f = f => f(1)",
        "const rows = list.map(x => rows.length)",
        "({ function: 1, run: () => 1 })",
    ];
    let fail = [
        "function f() {}",
        "rows.map(function () {})",
        "class A { m() {} }",
        "({ get a() {} })",
        "const f = n => f(n - 1)",
        "const even = n => odd(n), odd = n => even(n)",
        "let f; f = () => { const g = () => f(); g() }",
    ];
    check(
        NoUserFunctions::default(),
        &pass,
        &fail,
        expect![[r#"
        function f() {}
          Error NO_USER_FUNCTIONS 1:10: user-defined functions are not allowed here (use plain objects and arrow functions, as in `const double = x => x * 2`)
        rows.map(function () {})
          Error NO_USER_FUNCTIONS 1:10: user-defined functions are not allowed here (use plain objects and arrow functions, as in `const double = x => x * 2`)
        class A { m() {} }
          Error NO_USER_FUNCTIONS 1:7: user-defined classes are not allowed here (use plain objects and arrow functions, as in `const double = x => x * 2`)
        ({ get a() {} })
          Error NO_USER_FUNCTIONS 1:8: user-defined methods are not allowed here (use plain objects and arrow functions, as in `const double = x => x * 2`)
        const f = n => f(n - 1)
          Error NO_USER_FUNCTIONS 1:16: `f` refers to itself, and recursion is not allowed here (keep the pending work in an array, and go through it with `for…of`)
        const even = n => odd(n), odd = n => even(n)
          Error NO_USER_FUNCTIONS 1:38: `even` refers to itself, and recursion is not allowed here (keep the pending work in an array, and go through it with `for…of`)
        let f; f = () => { const g = () => f(); g() }
          Error NO_USER_FUNCTIONS 1:36: `f` refers to itself, and recursion is not allowed here (keep the pending work in an array, and go through it with `for…of`)
    "#]],
    );
}

#[test]
fn arrows_can_be_refused_too() {
    check(
        NoUserFunctions { allow_arrows: false },
        &["a >= b"],
        &["x => x"],
        expect![[r#"
        x => x
          Error NO_USER_FUNCTIONS 1:1: user-defined arrow functions are not allowed here (write the steps in line, with `for…of` for repetition)
    "#]],
    );
}

#[test]
fn forbidden_loops() {
    let rule = ForbiddenLoop::new([LoopKind::While, LoopKind::DoWhile, LoopKind::ForIn]);
    let pass = ["for (const a of b); for (let i = 0; i < 1; i++); task.while(1)"];
    check(
        rule,
        &pass,
        &["while (a);", "do; while (a)", "for (a in b);"],
        expect![[r#"
        while (a);
          Error FORBIDDEN_LOOP 1:1: `while` loops are not allowed here (use a loop with a bound, such as `for (let i = 0; i < 100 && more; i++)`)
        do; while (a)
          Error FORBIDDEN_LOOP 1:1: `do…while` loops are not allowed here (use a loop with a bound, such as `for (let i = 0; i < 100 && more; i++)`)
        for (a in b);
          Error FORBIDDEN_LOOP 1:1: `for…in` loops are not allowed here (use a loop with a bound, such as `for (let i = 0; i < 100 && more; i++)`)
    "#]],
    );
}

#[test]
fn endless_loops() {
    let pass = ["while (more);", "do; while (0)", "for (; !true; );"];
    check(
        EndlessLoop,
        &pass,
        &["for (;;);", "while (!0) break", "do; while ('yes')"],
        expect![[r#"
        for (;;);
          Warning ENDLESS_LOOP 1:1: this loop has no test that can end it (give it a bound, such as `for (let i = 0; i < 100; i++)`)
        while (!0) break
          Warning ENDLESS_LOOP 1:1: this loop has no test that can end it (give it a bound, such as `for (let i = 0; i < 100; i++)`)
        do; while ('yes')
          Warning ENDLESS_LOOP 1:1: this loop has no test that can end it (give it a bound, such as `for (let i = 0; i < 100; i++)`)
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

#[test]
fn bidi_controls() {
    let pass = ["'שלום \u{200F} مرحبا'", "'\\u202E'"];
    check(
        NoBidiControls,
        &pass,
        &["'a\u{202E}b'", "1 // \u{2066}"],
        expect![[r#"
        'a\u{202e}b'
          Error BIDI_CONTROL 1:3: the invisible character U+202E reorders the text around it (remove it, or write it as `\u202E` in a string)
        1 // \u{2066}
          Error BIDI_CONTROL 1:6: the invisible character U+2066 reorders the text around it (remove it, or write it as `\u2066` in a string)
    "#]],
    );
}

#[test]
fn unreachable_code() {
    let pass = [
        "return f(); function f() {} var a",
        "if (a) return; b()",
        "switch (a) { case 1: return; break; case 2: b() }",
    ];
    let fail = [
        "return 1; a(); b()",
        "if (a) { throw a } else return; b()",
        "for (a of b) { continue; c() }",
    ];
    check(
        UnreachableCode,
        &pass,
        &fail,
        expect![[r#"
        return 1; a(); b()
          Warning UNREACHABLE_CODE 1:11: this code never runs (remove it, or move it above the statement that leaves)
        if (a) { throw a } else return; b()
          Warning UNREACHABLE_CODE 1:33: this code never runs (remove it, or move it above the statement that leaves)
        for (a of b) { continue; c() }
          Warning UNREACHABLE_CODE 1:26: this code never runs (remove it, or move it above the statement that leaves)
    "#]],
    );
}

#[test]
fn missing_await() {
    let pass = [
        "const rows = await callTool('t'); rows.length",
        "const later = callTool('t'); later.then(f); (await later).length",
        "let rows = callTool('t'); rows = await rows; rows.length",
        "async function* pages() {} for await (const page of pages());",
    ];
    let fail = [
        "const rows = callTool('t'); rows.filter(Boolean)",
        "const { items } = callTool('t')",
        "const load = async () => []; for (const row of load());",
        "async function load() {} JSON.stringify(load())",
        "Promise.all(calls)[0]",
    ];
    check(
        MissingAwait,
        &pass,
        &fail,
        expect![[r#"
        const rows = callTool('t'); rows.filter(Boolean)
          Warning MISSING_AWAIT 1:29: `rows` is a promise, not its value (put `await` before the call that gives it)
        const { items } = callTool('t')
          Warning MISSING_AWAIT 1:19: this call gives a promise, not its value (await it first, as in `(await callTool(…)).items`)
        const load = async () => []; for (const row of load());
          Warning MISSING_AWAIT 1:48: this call gives a promise, not its value (await it first, as in `(await callTool(…)).items`)
        async function load() {} JSON.stringify(load())
          Warning MISSING_AWAIT 1:41: this call gives a promise, not its value (await it first, as in `(await callTool(…)).items`)
        Promise.all(calls)[0]
          Warning MISSING_AWAIT 1:1: this call gives a promise, not its value (await it first, as in `(await callTool(…)).items`)
    "#]],
    );
}

#[test]
fn generated_functions_and_indirect_recursion() {
    let pass = [
        "enum A { X } namespace N { export const a = 1 }",
        "const o = { a: 1, f: () => o.a }",
        "const o = { f: () => o.g(), g: () => 1 }",
        "const timer = every(() => stop(timer))",
    ];
    let fail = [
        "namespace N { export function f() {} }",
        "const f = memo(n => f(n - 1))",
        "const f = a ? n => f(n - 1) : null",
        "const o = { f: n => o.f(n - 1) }",
        "const o = { f: () => g() }, g = () => o.f()",
    ];
    check(
        NoUserFunctions::default(),
        &pass,
        &fail,
        expect![[r#"
        namespace N { export function f() {} }
          Error NO_USER_FUNCTIONS 1:31: user-defined functions are not allowed here (use plain objects and arrow functions, as in `const double = x => x * 2`)
        const f = memo(n => f(n - 1))
          Error NO_USER_FUNCTIONS 1:21: `f` refers to itself, and recursion is not allowed here (keep the pending work in an array, and go through it with `for…of`)
        const f = a ? n => f(n - 1) : null
          Error NO_USER_FUNCTIONS 1:20: `f` refers to itself, and recursion is not allowed here (keep the pending work in an array, and go through it with `for…of`)
        const o = { f: n => o.f(n - 1) }
          Error NO_USER_FUNCTIONS 1:21: `o.f` refers to itself, and recursion is not allowed here (keep the pending work in an array, and go through it with `for…of`)
        const o = { f: () => g() }, g = () => o.f()
          Error NO_USER_FUNCTIONS 1:39: `o.f` refers to itself, and recursion is not allowed here (keep the pending work in an array, and go through it with `for…of`)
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
fn promises_as_operands_and_tests() {
    let pass = [
        "const p = callTool('t'); tag`${p}`; p === q; p instanceof Promise; cached || p",
        "if (await callTool('t')) rows.map(async row => row).filter(row => row)",
    ];
    let fail = [
        "const p = callTool('t'); `a ${p}`",
        "1 + callTool('t')",
        "callTool('t') > 1",
        "if (callTool('t'));",
        "const ok = async () => 1; !ok()",
        "rows.filter(async row => row)",
        "async function ok() {} rows.some(ok)",
    ];
    check(
        MissingAwait,
        &pass,
        &fail,
        expect![[r#"
        const p = callTool('t'); `a ${p}`
          Warning MISSING_AWAIT 1:31: `p` is a promise, not its value (put `await` before the call that gives it)
        1 + callTool('t')
          Warning MISSING_AWAIT 1:5: this call gives a promise, not its value (await it first, as in `(await callTool(…)).items`)
        callTool('t') > 1
          Warning MISSING_AWAIT 1:1: this call gives a promise, not its value (await it first, as in `(await callTool(…)).items`)
        if (callTool('t'));
          Warning MISSING_AWAIT 1:5: this call gives a promise, not its value (await it first, as in `(await callTool(…)).items`)
        const ok = async () => 1; !ok()
          Warning MISSING_AWAIT 1:28: this call gives a promise, not its value (await it first, as in `(await callTool(…)).items`)
        rows.filter(async row => row)
          Warning MISSING_AWAIT 1:13: `filter` does not await its callback, so every item passes (get the answers first, as in `const keep = await Promise.all(items.map(test))`)
        async function ok() {} rows.some(ok)
          Warning MISSING_AWAIT 1:34: `some` does not await its callback, so every item passes (get the answers first, as in `const keep = await Promise.all(items.map(test))`)
    "#]],
    );
}

#[test]
fn uncalled_functions() {
    let pass = [
        "function a() {} function main() {}",
        "function a() {} function b() { a() }",
        "function a() {} function b() {} const c = await d",
        "function a() {} export default function b() {}",
    ];
    let fail = ["function a() {} const b = () => 1"];
    check(
        UnreachableCode,
        &pass,
        &fail,
        expect![[r#"
        function a() {} const b = () => 1
          Warning UNCALLED_FUNCTIONS 1:23: nothing runs: the script calls neither `a` nor `b` (call one at the end, as in `return await b()`)
    "#]],
    );
}

#[test]
fn unsupported_syntax() {
    let pass =
        ["/(?:a)(?<a>b)(?<b>c)[[a]--]/i; /(?<a>b)/", "/[\\p{L}a-z]/v", "class A { accessor = 1 }"];
    let fail = [
        "/(?i:a)b/",
        "/(?<y>a)|(?<y>b)/",
        "/[\\p{L}--a]/v",
        "/[[a]b]/v",
        "/[\\q{ab}]/v",
        "/\\p{RGI_Emoji}/v",
        "class A { accessor x = 1 }",
    ];
    check(
        UnsupportedSyntax,
        &pass,
        &fail,
        expect![[r#"
        /(?i:a)b/
          Error UNSUPPORTED_SYNTAX 1:1: an inline modifier in a regex is not supported (put the flag on the whole regex, or spell out both cases, as in `[aA]`)
        /(?<y>a)|(?<y>b)/
          Error UNSUPPORTED_SYNTAX 1:1: a repeated group name in a regex is not supported (give each group a name of its own)
        /[\\p{L}--a]/v
          Error UNSUPPORTED_SYNTAX 1:1: a set operation or nested class in a regex is not supported (use a flat class, after a lookahead if need be, as in `(?![a-z])\p{L}`)
        /[[a]b]/v
          Error UNSUPPORTED_SYNTAX 1:1: a set operation or nested class in a regex is not supported (use a flat class, after a lookahead if need be, as in `(?![a-z])\p{L}`)
        /[\\q{ab}]/v
          Error UNSUPPORTED_SYNTAX 1:1: `\q` in a regex is not supported (use alternatives, as in `(?:ab|cd)`)
        /\\p{RGI_Emoji}/v
          Error UNSUPPORTED_SYNTAX 1:1: a property of strings in a regex is not supported (use a property of characters, such as `\p{Extended_Pictographic}`)
        class A { accessor x = 1 }
          Error UNSUPPORTED_SYNTAX 1:11: `accessor` is not supported (use a plain field)
    "#]],
    );
}
