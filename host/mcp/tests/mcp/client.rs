use std::time::Duration;

use fuelcell::{Agent, Limit};
use fuelcell_mcp::{Servers, Source, Toolset};
use rmcp::ServiceExt;
use serde_json::json;

use crate::mock::{Mock, SANDBOX, builder, soon};

/// The value, or `! ` and the error's message.
pub async fn run(servers: &Servers, script: &str) -> String {
    let report = SANDBOX.run(script).tools(servers.tools().await).await;
    report.value.map_or_else(|| format!("! {}", report.error.unwrap().message), |it| it.to_string())
}

#[tokio::test]
async fn results_become_plain_values() {
    let servers = Mock::default().start();
    let helpers = "const text = text => ({ type: 'text', text });
        const image = { type: 'image', data: 'AAAA', mimeType: 'image/png' };";
    for (reply, expected) in [
        ("content: []", "value === null"),
        ("content: [text('42')]", "value === '42'"),
        ("content: [text('[1] and more')]", "value === '[1] and more'"),
        ("content: [text('a'), text('b')]", "value === 'a\\nb'"),
        (r#"content: [text(' {"b": 1,\n"a": 2}\n')]"#, "Object.keys(value).join() === 'b,a'"),
        ("content: [text('[1]'), text('{}')]", "JSON.stringify(value) === '[[1],{}]'"),
        ("content: [text('[12345678901234567890123]')]", "value[0] === 12345678901234567890123n"),
        (
            "content: [text('other')], structuredContent: { id: 2n ** 63n }",
            "value.id === 2n ** 63n && value._content[0].text === 'other'",
        ),
        ("content: [text('a'), image]", "value[0].text === 'a' && value[1].data === 'AAAA'"),
        (
            "content: [image], structuredContent: { a: 1 }",
            "value.a === 1 && value._content[0].data === 'AAAA'",
        ),
        ("content: [image], structuredContent: {}", "Object.keys(value).join() === '_content'"),
        ("content: [image], structuredContent: { image }", "Object.keys(value).join() === 'image'"),
        ("content: [text('no luck')], isError: true", "value.message === 'no luck'"),
    ] {
        let script = format!(
            "{helpers} const value = await callTool('mock:reply', {{ {reply} }}).catch(error => error);
             return {expected} || value"
        );
        assert_eq!(run(&servers, &script).await, "true", "{reply}");
    }
}

#[tokio::test]
async fn arguments_that_would_lose_digits_are_refused() {
    let servers = Mock::default().start();
    let echo = async |n| {
        run(&servers, &format!("Number((await callTool('mock:echo', {{ n: {n} }})).n) > 0")).await
    };
    for exact in ["2n ** 64n - 1n", "1e21", "1.5e300"] {
        assert_eq!(echo(exact).await, "true", "{exact}");
    }
    for long in ["2n ** 64n + 1n", "10n ** 20n", "-(2n ** 63n) - 1n"] {
        assert!(echo(long).await.contains("send it as a string"), "{long}");
    }
}

#[tokio::test]
async fn a_sloppy_schema_leaves_its_tool_callable() {
    let draft_7 = "http://json-schema.org/draft-07/schema#";
    for (schema, args) in [
        (json!({ "properties": { "a": { "type": "int", "required": true } } }), r#"{"a":1}"#),
        (json!({ "properties": { "a": { "$ref": "#/missing" } } }), r#"{"a":1}"#),
        (json!({ "properties": { "a": { "type": "string", "nullable": true } } }), r#"{"a":null}"#),
        (
            json!({ "$schema": draft_7, "properties": { "a": { "format": "date-time" } } }),
            r#"{"a":"today"}"#,
        ),
    ] {
        let servers = Mock { schema: Some(schema.clone()), ..Mock::default() }.start();
        assert!(servers.tools().await.iter().all(|tool| tool.input_schema() == Some(&schema)));
        assert_eq!(run(&servers, &format!("await callTool('mock:echo', {args})")).await, args);
    }
    let servers = Mock { schema: Some(json!({ "required": ["a"] })), ..Mock::default() }.start();
    assert!(run(&servers, "await callTool('mock:echo')").await.starts_with("! wrong arguments"));
}

#[tokio::test]
async fn every_page_of_a_long_list_is_read() {
    let tools = Mock { spare_tools: 100, ..Mock::default() }.start().tools().await;
    assert_eq!(tools.iter().filter(|tool| tool.name().starts_with("mock:Spare.")).count(), 100);
}

#[tokio::test]
async fn a_changed_list_is_read_again() {
    for is_modern in [false, true] {
        let servers = Mock { is_modern, ..Mock::default() }.start();
        assert!(run(&servers, "await callTool('mock:new')").await.starts_with('!'));
        assert_eq!(run(&servers, "await callTool('mock:grow')").await, "{}");
        soon(async {
            while run(&servers, "await callTool('mock:new')").await != "{}" {
                tokio::task::yield_now().await;
            }
        })
        .await;
    }
}

#[tokio::test]
async fn help_explains_a_list_that_came_as_one_block_or_none() {
    let servers = Mock::default().start();
    let help = async |content: &str, usage: &str| {
        let script =
            format!("const rows = await callTool('mock:reply', {{ content: {content} }}); {usage}");
        SANDBOX.run(script).tools(servers.tools().await).await.error.unwrap().help.unwrap()
    };
    let one = r#"[{ type: 'text', text: '{"id": 1}' }]"#;
    for content in ["[]", one] {
        for usage in ["rows.map(row => row.id)", "for (const row of rows);", "[...rows]"] {
            assert!(
                help(content, usage).await.contains("[value ?? []].flat()"),
                "{content} {usage}"
            );
        }
    }
    assert!(!help(one, "rows.owner.name").await.contains("list"));
    assert!(!help("[{ type: 'text', text: '[{}]' }]", "rows[0].map()").await.contains("list"));
}

#[tokio::test]
async fn a_run_waits_only_for_the_servers_that_it_may_call() {
    let silent = |pipe| std::mem::forget(pipe);
    let servers = Servers::start(Mock::default().config().in_process("mock2", silent));
    let sandbox = builder().block("mock2:erase").build().unwrap();
    let tools = |script| {
        let (servers, reach) = (servers.clone(), sandbox.run(script).reach());
        async move { servers.tools_for(&reach).await }
    };
    let (unrelated, related) =
        (tools("await tools.mock.echo()"), tools("await tools.mock2.echo()"));
    let tools = tokio::select! {
        biased;
        _ = related => panic!("a run did not wait for its server"),
        tools = unrelated => tools,
    };
    assert!(tools.iter().any(|tool| tool.name() == "mock:echo"));
    // The glob is one letter from `mock:erase`, and is meant for the server that is missing.
    sandbox.check_globs(Some(&tools), &[]).unwrap();
    let misspelt = builder().block("*:erace").build().unwrap().check_globs(Some(&tools), &[]);
    assert_eq!(misspelt.unwrap_err().help.unwrap(), "write `*:erase`");
}

#[tokio::test]
async fn a_glob_for_a_server_that_is_starting_is_not_taken_for_a_slip() {
    let start = || {
        Servers::start(Mock::default().config().in_process("mock2", |pipe| {
            tokio::spawn(async move {
                tokio::time::sleep(Duration::from_millis(200)).await;
                Mock::default().serve(pipe).await.ok()?.waiting().await.ok()
            });
        }))
    };
    // Until `mock2` is ready, the glob matches nothing and is one letter from `mock:erase`.
    let sandbox = builder().block("*2:erase").build().unwrap();
    let (run, servers) = (sandbox.run("await tools.mock.echo()"), start());
    let toolset = Toolset { servers: Some(&servers), own: None, trusted: &[] };
    let tools = toolset.gather(&sandbox, Some(&run), &Default::default()).await.unwrap().unwrap();
    assert!(tools.iter().any(|tool| tool.name() == "mock2:erase"));

    let source = Source::new(start(), Agent::new(builder().block("*2:erase").build().unwrap()));
    let agent = source.agent_for("run_script", r#"{"code": "await tools.mock.echo()"}"#).await;
    agent.check_globs().unwrap();
}

#[tokio::test]
async fn a_call_carries_its_key_and_the_current_span() {
    use opentelemetry::trace::{FutureExt, SpanContext, TraceContextExt, TraceFlags};
    let servers = Mock::default().start();
    let state = "a=b".parse().unwrap();
    let span = SpanContext::new(0xab.into(), 0xcd.into(), TraceFlags::SAMPLED, true, state);
    let context = opentelemetry::Context::new().with_remote_span_context(span);
    let run = SANDBOX.run("await callTool('mock:meta')").tools(servers.tools().await);
    let report = run.into_future().with_context(context).await;
    let meta: serde_json::Value = report.parse().unwrap();
    assert_eq!(meta["fuelcell/idempotencyKey"], format!("{}-0", report.run_id));
    assert_eq!(meta["traceparent"], format!("00-{:032x}-{:016x}-01", 0xab, 0xcd));
    assert_eq!(meta["tracestate"], "a=b");
}

#[tokio::test]
async fn a_deadline_cancels_the_request() {
    let mock = Mock::default();
    let servers = mock.start();
    let run = SANDBOX.run("await callTool('mock:hang')").limit(Limit::CallTimeoutMs, 200);
    assert!(run.tools(servers.tools().await).await.error.unwrap().message.contains("no answer"));
    soon(mock.cancelled.cancelled()).await;
}

#[tokio::test]
async fn a_failed_server_is_named_and_the_others_go_on() {
    let servers = Servers::start(Mock::default().config().in_process("dead", drop));
    assert_eq!(run(&servers, "await callTool('mock:echo')").await, "{}");
    let failed: Vec<_> = servers.failures().into_iter().map(|failure| failure.server).collect();
    assert_eq!(failed, ["dead"]);

    servers.close().await;
    assert!(run(&servers, "await callTool('mock:echo')").await.ends_with("it was closed"));
}
