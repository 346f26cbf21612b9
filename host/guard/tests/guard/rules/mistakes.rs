//! The rules that warn of likely mistakes.

use expect_test::expect;
use fuelcell_guard::rules::*;

use super::check;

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
fn uncalled_functions() {
    let pass = [
        "function a() {} function main() {}",
        "function a() {} function b() { a() }",
        "function a() {} function b() {} const c = await d",
        "function a() {} export default function b() {}",
    ];
    let fail =
        ["function a() {} const b = () => 1", "class Job { run() {} }", "const job = { run() {} }"];
    check(
        UnreachableCode,
        &pass,
        &fail,
        expect![[r#"
            function a() {} const b = () => 1
              Warning UNCALLED_FUNCTIONS 1:23: nothing runs: the script uses neither `a` nor `b` (end the script with the call that starts the work, and `return` its result)
            class Job { run() {} }
              Warning UNCALLED_FUNCTIONS 1:7: nothing runs: the script never uses `Job` (end the script with the call that starts the work, and `return` its result)
            const job = { run() {} }
              Warning UNCALLED_FUNCTIONS 1:7: nothing runs: the script never uses `job` (end the script with the call that starts the work, and `return` its result)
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
              Warning MISSING_AWAIT 1:19: this call gives a promise, not its value (await it first, as in `(await tools.name(…)).items`)
            const load = async () => []; for (const row of load());
              Warning MISSING_AWAIT 1:48: this call gives a promise, not its value (await it first, as in `(await tools.name(…)).items`)
            async function load() {} JSON.stringify(load())
              Warning MISSING_AWAIT 1:41: this call gives a promise, not its value (await it first, as in `(await tools.name(…)).items`)
            Promise.all(calls)[0]
              Warning MISSING_AWAIT 1:1: this call gives a promise, not its value (await it first, as in `(await tools.name(…)).items`)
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
              Warning MISSING_AWAIT 1:5: this call gives a promise, not its value (await it first, as in `(await tools.name(…)).items`)
            callTool('t') > 1
              Warning MISSING_AWAIT 1:1: this call gives a promise, not its value (await it first, as in `(await tools.name(…)).items`)
            if (callTool('t'));
              Warning MISSING_AWAIT 1:5: this call gives a promise, not its value (await it first, as in `(await tools.name(…)).items`)
            const ok = async () => 1; !ok()
              Warning MISSING_AWAIT 1:28: this call gives a promise, not its value (await it first, as in `(await tools.name(…)).items`)
            rows.filter(async row => row)
              Warning MISSING_AWAIT 1:13: `filter` does not await its callback, so every item passes (get the answers first, as in `const keep = await Promise.all(items.map(test))`)
            async function ok() {} rows.some(ok)
              Warning MISSING_AWAIT 1:34: `some` does not await its callback, so every item passes (get the answers first, as in `const keep = await Promise.all(items.map(test))`)
        "#]],
    );
}

#[test]
fn extra_arguments() {
    let pass =
        ["tools.mail.send([1, 2])", "callTool('mail:send', 1, 2)", "tools.mail.send.call(null, 1)"];
    check(
        ExtraArguments,
        &pass,
        &["tools.mail.send('Ann', 'Hello')"],
        expect![[r#"
        tools.mail.send('Ann', 'Hello')
          Warning EXTRA_ARGUMENTS 1:24: a tool takes one argument, so this one is not sent (put them all in one object, or in an array if the tool takes a list)
    "#]],
    );
}
