//! What is found before a script runs.

use expect_test::{Expect, expect};
use fuelcell::{ErrorCode, Json, Sandbox, SandboxBuilder, Tool};
use serde_json::json;

use crate::{builder, tool};

fn git() -> SandboxBuilder {
    let input = json!({
        "type": "object",
        "properties": { "repo": { "type": "string" }, "max_count": { "type": "integer" }, "paths": { "items": { "type": "string" } } },
        "required": ["repo"],
    });
    let commit = json!({ "properties": { "author_name": {} }, "additionalProperties": false });
    let open = json!({ "properties": { "created_at": {} } });
    let output = json!({
        "properties": {
            "total_count": {},
            "items": { "type": "array", "items": commit },
            "open": open,
            "either": { "anyOf": [commit, open] },
        },
        "additionalProperties": false,
    });
    let extra = json!({ "createdAt": "b" });
    let result = json!({ "total_count": 1, "items": [{ "author_name": "a" }], "open": extra, "either": extra });
    let log = Tool::raw("git:log", move |_| std::future::ready(Ok(Json::new(&result).unwrap())));
    builder([log.with_lenient_input_schema(input).with_output_schema(output), tool("write")])
}

#[track_caller]
fn check_refused(scripts: &[&str], expected: Expect) {
    let sandbox = git().build().unwrap();
    let line = |script: &&str| {
        let report = sandbox.run(format!("await tools.write();\n{script}")).blocking();
        let error = report.error.expect(script);
        assert_eq!((error.code, report.calls.len()), (ErrorCode::ValidationError, 0), "{script}");
        let issue = &error.issues[0];
        format!("{issue}{}\n", issue.help.iter().map(|it| format!(" ({it})")).collect::<String>())
    };
    expected.assert_eq(&scripts.iter().map(line).collect::<String>());
}

/// Runs a script that works, and gives the codes of its warnings.
#[track_caller]
fn warnings(sandbox: &Sandbox, script: &str) -> Vec<String> {
    let report = sandbox.run(script).blocking();
    assert!(report.error.is_none(), "{script}: {:?}", report.error);
    report.warnings.into_iter().map(|it| it.code).collect()
}

#[test]
fn arguments_that_are_surely_wrong_stop_the_script_before_it_starts() {
    let scripts = [
        "await tools.git.log({ repo: 'a', maxCount: 240 })",
        "const n = 1; return callTool('git:log', { repo: String(n), maxCount: 1 })",
        "const { log } = tools.git; log({ repo: 'a', paths: [String(1), -2] })",
        "const [a] = await Promise.all([tools.git.log({ max_count: Math.PI, repo: undefined })])",
        "await tools.git.log({ ...{}, repo: 1 })",
        "async function main() { await tools.git.log() }",
        "const get = () => tools.git.log('a'); (async () => { await get() })()",
    ];
    check_refused(
        &scripts,
        expect![[r#"
            2:34: wrong arguments for `git:log`: args.maxCount: no such property (did you mean "max_count"?)
            2:60: wrong arguments for `git:log`: args.maxCount: no such property (did you mean "max_count"?)
            2:64: wrong arguments for `git:log`: args.paths[1]: value is not of type "string"
            2:46: wrong arguments for `git:log`: args: "repo" is a required property
            2:30: wrong arguments for `git:log`: args.repo: value is not of type "string"
            2:31: wrong arguments for `git:log`: args: "repo" is a required property
            2:33: wrong arguments for `git:log`: args: value is not of type "object"
        "#]],
    );
}

#[test]
fn a_wrong_call_that_the_script_may_survive_is_a_warning() {
    let sandbox = git().build().unwrap();
    for script in [
        "try { await tools.git.log({}) } catch {}",
        "try { await (async () => tools.git.log({}))() } catch {}",
        "await tools.git.log({}).catch(() => 1)",
        "await Promise.allSettled([tools.git.log({})])",
        "const call = tools.git.log({}); await call.catch(() => 1)",
        "if (Math.PI < 3) await tools.git.log({})",
        "if (Math.PI > 3) return; await tools.git.log({})",
        "for (const repo of []) await tools.git.log({})",
        "null?.f(await tools.git.log({})); 1",
        "1 || await tools.git.log({})",
        "async function spare() { await tools.git.log({}) } return 1",
        "await tools.git.log({ repo: 'a', maxCount: 1, ...{ max_count: 1 } })",
        "const given = {}; await tools.git.log({ repo: 'a', maxCount: given.count })",
    ] {
        assert_eq!(warnings(&sandbox, script), ["WRONG_ARGUMENTS"], "{script}");
    }
}

#[test]
fn what_is_computed_is_left_to_the_call() {
    let sandbox = git().build().unwrap();
    for script in [
        "const rest = { repo: 'a' }; await tools.git.log({ ...rest })",
        "const rest = { repo: 'a' }; await tools.git.log({ repo: 1, ...rest })",
        "const key = 'repo'; await tools.git.log({ [key]: 'a' })",
        "await tools.git.log({ repo: 1, repo: 'a', maxCount: undefined })",
        "await tools.git.log({ toJSON: () => ({ repo: 'a' }) })",
        "await tools.git.log({ repo: 'a', paths: [...'ab'] }); await callTool('git:log', ...[{ repo: 'a' }])",
        "callTool = () => 1; await callTool('git:log', {})",
        "const tools = { git: { log() {} } }; await tools.git.log({})",
    ] {
        assert_eq!(warnings(&sandbox, script), [""; 0], "{script}");
    }
}

#[test]
fn a_blocked_tool_keeps_its_schema_to_itself() {
    let sandbox = git().block("git:*").build().unwrap();
    for call in ["callTool('git:log', {})", "tools.git.log({})"] {
        assert_eq!(warnings(&sandbox, &format!("await {call}.catch(() => 1)")), [""; 0]);
    }
}

#[test]
fn a_misspelt_field_of_a_result_stops_the_script_before_it_starts() {
    let scripts = [
        "const r = await tools.git.log({ repo: 'a' }); console.log(r); return { totalCount: r.totalCount.toFixed() }",
        "(await callTool('git:log', { repo: 'a' })).items[0]['authorName'].length",
        "const { Items } = await tools.git.log({ repo: 'a' }); Items.length",
        "const [, r] = await Promise.all([1, tools.git.log({ repo: 'a' })]); for (const it of r.Items);",
        "const r = await tools.git.log({ repo: 'a' }), all = r.Items; [...all]",
    ];
    check_refused(
        &scripts,
        expect![[r#"
            2:86: the result of `git:log` declares no field "totalCount" here (did you mean "total_count"?)
            2:53: the result of `git:log` declares no field "authorName" here (did you mean "author_name"?)
            2:9: the result of `git:log` declares no field "Items" here (did you mean "items"?)
            2:88: the result of `git:log` declares no field "Items" here (did you mean "items"?)
            2:55: the result of `git:log` declares no field "Items" here (did you mean "items"?)
        "#]],
    );
}

#[test]
fn a_read_that_may_work_is_at_most_a_warning() {
    let sandbox = git().build().unwrap();
    let run = |rest| {
        warnings(&sandbox, &format!("const r = await callTool('git:log', {{ repo: 'a' }}); {rest}"))
    };
    for rest in [
        "r.items.map(it => ({ authorName: 1 })).filter(it => it.authorName)",
        "r.items.reduce(sum => sum.authorName, { authorName: 1 })",
        "const [a] = await Promise.all([{}, tools.git.log({ repo: 'a' })]); a.Items",
        "const [, b] = await Promise.all([...[1, {}], tools.git.log({ repo: 'a' })]); b.Items",
        "r.totalCount = r.total_count; r.totalCount",
        "[r.cursor, r.item, r.items.length, r.items.map(it => it.author_name)]",
        "let other = r; other = { Items: 1 }; other.Items",
    ] {
        assert_eq!(run(rest), [""; 0], "{rest}");
    }
    for rest in [
        "r.Items ?? []",
        "r.Items || r.items",
        "let n; n = r.totalCount; if (n === undefined) n = r.items.length",
        "Number(r.totalCount) || r.items.length",
        "const { totalCount, items } = r; items.length",
        "console.log(r.totalCount, { ...r.open })",
        "({ ...r.Items })",
        "r.open.createdAt.length",
        "r.either.createdAt.length",
        "(r.items[1] ?? { authorName: 'a' }).authorName.length",
        "r.items[1]?.authorName.length",
        "r.Items?.length",
        "const { Items = [] } = r",
        "const found = r.Items; if (found) found.length",
        "[r.Items, r.items].find(Boolean)",
        "Object.assign(r, { totalCount: 1 }); r.totalCount",
        "try { r.Items.length } catch {}",
        "r.items.map(({ authorName }) => authorName)",
        "for (const it of r.items) console.log(it.authorName)",
    ] {
        assert_eq!(run(rest), ["UNKNOWN_FIELD"], "{rest}");
    }
}

#[test]
fn a_result_is_followed_through_promises_and_the_methods_of_arrays() {
    let sandbox = git().build().unwrap();
    for rest in [
        "r.items.filter(it => it.author_name).slice(0, 2).reverse().map(it => it.authorName)",
        "(r.items || []).map(function (it) { return it.authorName })",
        "[...r.items].sort((a, b) => b.authorName)",
        "r.items?.toSorted().at(0).authorName",
        "r.items.find(Boolean).authorName",
        "r.items.reduce((all, it) => all + it.authorName, '')",
        "for (let i = 0; i < 1; i++) r.items[i].authorName",
        "const [first] = r.items; first.authorName",
        "const { items = [] } = r; items[0].authorName",
        "const [, b] = await Promise.all([1, log()]); b.totalCount",
        "await Promise.all([log()]).then(([a]) => a.totalCount)",
        "await log().then(it => it.totalCount)",
        "const later = log().catch(() => ({})); (await later).totalCount",
    ] {
        let script = format!("const r = await log(); {rest}")
            .replace("log()", "tools.git.log({ repo: 'a' })");
        assert_eq!(warnings(&sandbox, &script), ["UNKNOWN_FIELD"], "{rest}");
    }
}

#[test]
fn a_wrapped_result_is_not_taken_for_its_value() {
    let wrapping = |name, kind: &str, value: serde_json::Value| {
        let result = Json::new(&json!({ "result": value })).unwrap();
        Tool::raw(name, move |_| std::future::ready(Ok(result.clone())))
            .with_output_schema(json!({ "properties": { "result": { "type": kind } } }))
    };
    let tools = [
        wrapping("vip", "boolean", json!(false)),
        wrapping("count", "integer", json!(0)),
        wrapping("rows", "array", json!([])),
    ];
    let sandbox = builder(tools).build().unwrap();
    for script in [
        "if (await tools.vip()) return 1",
        "const vip = await callTool('vip'); console.log(vip); return !vip",
        "const vip = await tools.vip(); return { vip, rate: vip ? 0.8 : 1 }",
        "const [vip, n] = await Promise.all([tools.vip(), tools.count()]); if (n.result && vip) return 1",
        "return (await tools.vip()) === true",
        "return (await tools.count()) > 5",
        "return Boolean(await tools.vip())",
    ] {
        let report = sandbox.run(script).blocking();
        assert_eq!(report.error.expect(script).issues[0].code, "WRAPPED_RESULT", "{script}");
    }
    for script in [
        "if (await tools.count()) return 1",
        "return (await tools.rows()).length ?? 0",
        "return `${await tools.count()} rows`",
        "const vip = await tools.vip(); if (!vip) throw new Error('no answer'); return vip",
        "const all = await Promise.all([1].map(() => tools.vip())); return all.filter(Boolean)",
    ] {
        assert_eq!(warnings(&sandbox, script), ["WRAPPED_RESULT"], "{script}");
    }
    for script in [
        "await tools.vip()",
        "const vip = await tools.vip(); if (vip && vip.result) return 1",
        "const { result } = await tools.vip(); if (result) return 1",
        "const vip = await tools.vip(); return vip === null ? 0 : vip",
        "const all = await Promise.all([1].map(() => tools.vip())); return all.map(it => it.result)",
    ] {
        assert_eq!(warnings(&sandbox, script), [""; 0], "{script}");
    }
}
