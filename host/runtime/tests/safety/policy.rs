//! The host judges each call, so no way of spelling a name gets past it.

use std::sync::{Arc, Mutex};

use fuelcell::{
    Call, CallOutcome, Decision, ErrorCode, Json, Limit, Sandbox, SandboxBuilder, Tool, ToolError,
    Tools,
};
use serde_json::json;

use crate::{builder, check, code, outcome, unguarded};

/// What the script sees of each call: its value, or its error's message.
fn attempt(sandbox: &Sandbox, calls: &str) -> Vec<String> {
    let script = format!(
        "const seen = [];
        for (const call of [{calls}]) seen.push(await callTool(...call).then(String, e => e.message));
        return seen"
    );
    sandbox.run(script).blocking().parse().unwrap()
}

/// Answers any name, and notes the names that reach it.
fn with_any_tool(builder: SandboxBuilder) -> (Sandbox, Arc<Mutex<Vec<String>>>) {
    let reached = Arc::new(Mutex::new(Vec::new()));
    let names = Arc::clone(&reached);
    let tools = Tools::new().fallback(move |call: Call| {
        names.lock().unwrap().push(call.tool().to_owned());
        async { Ok(Json::new("done")?) }
    });
    (builder.tools(tools).build().unwrap(), reached)
}

fn with_schema(schema: serde_json::Value) -> Sandbox {
    let tool = Tool::raw("t", |_| async { Ok(Json::new("done")?) }).with_input_schema(schema);
    builder().tools(Tools::new().with(tool)).build().unwrap()
}

#[test]
fn lists_hold_for_computed_names() {
    let (sandbox, reached) = with_any_tool(unguarded().allow("db:*").allow("v?").block("*:drop*"));
    attempt(
        &sandbox,
        r"['db:read'], ['v1'], ['v12'], ['mail:send'], ['db:' + 'dr' + 'op'], [atob('ZGI6ZHJvcA==')],
        ['db:\n:drop'], ['db:drop\0'], ['\ndb:read'], ['DB:read'], ['*'], [new String('db:drop')], [['db:drop']],
        [{ n: 0, toString() { return this.n++ ? 'db:drop' : 'db:read' } }]",
    );
    assert_eq!(*reached.lock().unwrap(), ["db:read", "v1"]);
}

#[test]
fn denied_calls_are_reported_and_count_towards_the_limit() {
    let sandbox = builder().block("echo").limit(Limit::ToolCalls, 3).build().unwrap();
    let report = sandbox.run("for (;;) await callTool('echo').catch(() => {})").blocking();
    assert_eq!(code(&report), Some(ErrorCode::ToolCallLimit));
    assert_eq!(
        report.calls.iter().map(|call| call.outcome).collect::<Vec<_>>(),
        [CallOutcome::Denied; 3]
    );
    assert_eq!(report.stats.tool_call_count, 0);
}

#[test]
fn help_names_no_blocked_tool() {
    let sandbox =
        builder().tool("admin:wipe", || async { Ok(()) }).block("admin:*").build().unwrap();
    let report = sandbox.run("await callTool('admin:wip')").blocking();
    assert_eq!(code(&report), Some(ErrorCode::ValidationError));
    assert!(!serde_json::to_string(&report).unwrap().contains("admin:wipe"));
}

#[test]
fn the_hook_sees_the_history_even_of_calls_made_together() {
    let (sandbox, reached) = with_any_tool(builder().policy(|call, history| {
        let has_read = history.iter().any(|earlier| &*earlier.tool == "secrets:read");
        match call.tool() {
            "mail:send" if has_read => Decision::Deny("no mail after secrets".into()),
            "odd" => panic!("the hook's own secret"),
            _ => Decision::Allow,
        }
    }));
    assert_eq!(
        attempt(&sandbox, "['mail:send'], ['secrets:read'], ['mail:send'], ['odd']"),
        ["done", "done", "no mail after secrets", "the call was denied"]
    );
    let report =
        sandbox.run("Promise.all([callTool('secrets:read'), callTool('mail:send')])").blocking();
    assert_eq!(code(&report), Some(ErrorCode::ToolError));
    assert_eq!(*reached.lock().unwrap(), ["mail:send", "secrets:read", "secrets:read"]);
}

#[test]
fn the_tool_gets_the_arguments_that_the_hook_judged() {
    let only_one = |call: &Call, _: &[_]| match call.args().text() {
        r#"{"n":1}"# => Decision::Allow,
        _ => Decision::Deny("denied".into()),
    };
    let sandbox = builder().policy(only_one).build().unwrap();
    check(&sandbox, "let n = 0; await callTool('echo', { get n() { return ++n } })", r#"{"n":1}"#);
}

/// A hook and a tool that each keep another of two equal keys would see different calls.
#[test]
fn no_key_arrives_twice() {
    let sandbox = builder().build().unwrap();
    for args in [
        r"{ '\ud800': 1, '\ud801': 2 }",
        r"{ 'to\ufffd': 1, 'to\udc00': 2 }",
        r"new Map([['\ud800', 1], ['\ud801', 2]])",
        "new Map([[1, 1], ['1', 2]])",
        "new Proxy({ a: 1 }, { ownKeys: () => ['a', 'a'] })",
    ] {
        let script = format!("await callTool('echo', {args}).catch(e => e.name)");
        check(&sandbox, &script, r#""TypeError""#);
    }
}

#[test]
fn a_call_has_its_own_deadline() {
    let hang = || std::future::pending::<Result<(), ToolError>>();
    let sandbox = builder().tool("hang", hang).limit(Limit::CallTimeoutMs, 5).build().unwrap();
    assert_eq!(
        attempt(&sandbox, "['hang'], ['echo', 1]"),
        ["`hang` gave no answer in 5 ms, and may have taken effect", "1"]
    );
}

#[test]
fn wrong_arguments_name_their_field() {
    #[derive(serde::Deserialize, schemars::JsonSchema)]
    struct Order {
        lines: Vec<Line>,
    }
    #[derive(serde::Deserialize, schemars::JsonSchema)]
    struct Line {
        #[schemars(range(max = 9))]
        count: u32,
    }
    let total =
        |order: Order| async move { Ok(order.lines.iter().map(|it| it.count).sum::<u32>()) };
    let tools = Tools::new().with(Tool::described("schema", "", total)).tool("serde", total);
    let seen = attempt(
        &builder().tools(tools).build().unwrap(),
        "['schema', { lines: [{ count: 9 }] }], ['schema', { lines: [{ count: 1 }, { count: 10 }] }], ['schema'],
        ['serde', { lines: [{ count: '1' }] }], ['serde', { lines: [{}] }]",
    );
    expect_test::expect![[r#"
        9
        wrong arguments for `schema`: args.lines[1].count: value is greater than the maximum of 9
        wrong arguments for `schema`: args: "lines" is a required property
        wrong arguments for `serde`: args.lines[0].count: invalid type: string "1", expected u32
        wrong arguments for `serde`: args.lines[0]: missing field `count`"#]]
    .assert_eq(&seen.join("\n"));
}

#[test]
fn a_schema_is_not_dodged() {
    let sandbox = with_schema(json!({
        "type": "object",
        "properties": { "n": { "type": "integer", "maximum": 9 }, "s": { "pattern": "^(a+)+$" } },
        "required": ["n"],
        "additionalProperties": false,
    }));
    let seen = attempt(
        &sandbox,
        "['t', { n: 1 }], ['t'], ['t', null], ['t', { n: 1 }, 2], ['t', { n: 10n ** 30n }], ['t', { n: 10n ** 400n }],
        ['t', { n: 1, ['__proto__']: 1 }], ['t', { n: 1, toJSON: () => ({ n: 10 }) }], ['t', { n: 1, s: 'a'.repeat(99) + 'b' }]",
    );
    assert_eq!(seen[0], "done");
    assert!(seen[1..].iter().all(|it| it.starts_with("wrong arguments for `t`")), "{seen:#?}");
}

/// serde_json can read an object with such a key as the JSON in its string, as no other reader does.
#[test]
fn a_schema_judges_the_object_that_was_sent() {
    let sandbox =
        with_schema(json!({ "properties": { "n": { "maximum": 9, "type": "integer" } } }));
    for key in ["RawValue", "Number"] {
        let script = format!(
            "const n = {{ '$serde_json::private::{key}': '1' }}; await callTool('t', {{ n }})"
        );
        check(
            &sandbox,
            &script,
            "INVALID_VALUE: a key that starts with `$serde_json::private::` is reserved",
        );
    }
}

#[test]
fn a_schema_fetches_nothing_and_a_faulty_one_lets_nothing_through() {
    let server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    server.set_nonblocking(true).unwrap();
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "true").unwrap();
    for schema in [
        json!({ "$ref": format!("http://{}/schema.json", server.local_addr().unwrap()) }),
        json!({ "$ref": format!("file://{}", file.path().display()) }),
        json!({ "type": "no such type" }),
    ] {
        let seen = attempt(&with_schema(schema), "['t']");
        assert!(seen[0].contains("the tool's own schema is faulty"), "{seen:?}");
    }
    assert!(server.accept().is_err());
}

#[test]
fn a_tools_panic_or_inner_error_stays_in_the_host() {
    struct Unwritable;
    impl serde::Serialize for Unwritable {
        fn serialize<S: serde::Serializer>(&self, _: S) -> Result<S::Ok, S::Error> {
            Err(serde::ser::Error::custom("hunter2"))
        }
    }
    let panics_early = Tool::raw("early", |_| -> std::future::Ready<_> { panic!("hunter2") });
    let sandbox = builder()
        .tools(Tools::new().with(panics_early))
        .tool("late", || async {
            tokio::task::yield_now().await;
            Ok(None::<u8>.ok_or("hunter2").inspect_err(|secret| panic!("{secret}"))?)
        })
        .tool("chain", || async { Err::<(), _>(std::io::Error::other("hunter2").into()) })
        .tool("result", || async { Ok(Unwritable) })
        .build()
        .unwrap();
    for tool in ["early", "late", "chain", "result"] {
        let script = format!(
            "await callTool('{tool}').catch(e => {{ console.dir(e, {{ showHidden: true }}); throw e }})"
        );
        let report = sandbox.run(script).record().blocking();
        assert_eq!(outcome(&report), "TOOL_ERROR: tool failed");
        assert!(!format!("{report:?}").contains("hunter2"));
    }
}

#[test]
fn an_async_hook_sees_the_tool_and_judges_calls_in_turn() {
    let tools = Tools::new().with(Tool::new("wipe", || async { Ok("wiped") }).destructive());
    let sandbox = builder().tools(tools).policy_async(|call, history| async move {
        tokio::time::sleep(std::time::Duration::from_millis(5 - u64::from(call.id()))).await;
        let has_wiped = history.iter().any(|earlier| earlier.outcome != CallOutcome::NotStarted);
        match call.definition() {
            Some(tool) if tool.is_destructive() && has_wiped => Decision::Deny("once only".into()),
            _ if call.args().text() == "1" => std::future::pending().await,
            _ => Decision::Allow,
        }
    });
    let sandbox = sandbox.build().unwrap();
    let script = "await Promise.all([tools.wipe(), tools.wipe().catch(e => e.message)])";
    check(&sandbox, script, r#"["wiped","once only"]"#);

    let hung = sandbox.run("await tools.echo(1)").limit(Limit::TimeoutMs, 500).blocking();
    assert_eq!(
        (code(&hung), hung.calls[0].outcome),
        (Some(ErrorCode::Timeout), CallOutcome::NotStarted)
    );
}

#[test]
fn tools_neither_lists_nor_lets_through_a_blocked_tool() {
    let sandbox =
        unguarded().tool("db:drop-all", || async { Ok(()) }).tool("db:read", || async { Ok(()) });
    let sandbox = sandbox.block("db:drop*").build().unwrap();
    let script =
        "return [Object.keys(tools.db), await tools.db['drop' + '_all']().catch(e => e.message)]";
    check(&sandbox, script, r#"[["read"],"the tool `db:drop-all` is not allowed"]"#);
}
