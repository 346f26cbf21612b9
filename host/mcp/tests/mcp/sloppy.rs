//! A server that writes raw JSON, and so sends what rmcp never would.

use fuelcell::CallOutcome;
use fuelcell_mcp::{Config, Servers};
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, DuplexStream};

use crate::client::run;
use crate::mock::{SANDBOX, soon};

/// Each page of its list ends in `cursor`, with a new number for `#`. A call's result is the text of its argument `result`,
/// and a call without one stops the server.
fn start(cursor: &'static str) -> Servers {
    Servers::start(
        Config::default().in_process("s", move |pipe| _ = tokio::spawn(serve(pipe, cursor))),
    )
}

async fn serve(pipe: DuplexStream, cursor: &str) -> Option<()> {
    let mut lines = BufReader::new(pipe).lines();
    loop {
        let request: Value = serde_json::from_str(&lines.next_line().await.ok()??).unwrap();
        let result = match request["method"].as_str()? {
            "initialize" => json!({
                "protocolVersion": "2025-06-18",
                "capabilities": { "tools": {} },
                "serverInfo": { "name": "s", "version": "1" },
            })
            .to_string(),
            "tools/list" => {
                json!({ "nextCursor": cursor.replace('#', &request["id"].to_string()), "tools": [
                { "name": "raw" },
                { "name": "hinted", "inputSchema": {}, "annotations": { "readOnlyHint": "true" } },
                { "description": "It has no name" },
            ] })
                .to_string()
            }
            "tools/call" if request["params"]["arguments"]["result"] == "crash" => {
                let error =
                    r#"{"jsonrpc":"2.0","id":null,"error":{"code":-32603,"message":"locked"}}"#;
                lines.get_mut().write_all(format!("{error}\n").as_bytes()).await.ok()?;
                continue;
            }
            "tools/call" => request["params"]["arguments"]["result"].as_str()?.into(),
            // Older servers refuse a notification in this way, and it is no request's reply.
            _ => {
                let error =
                    r#"{"jsonrpc":"2.0","id":null,"error":{"code":-32603,"message":"what?"}}"#;
                lines.get_mut().write_all(format!("{error}\n").as_bytes()).await.ok()?;
                continue;
            }
        };
        let reply = format!(
            "Working…\n{{\"result\":{result},\"jsonrpc\":\"2.0\",\"id\":{}}}\n",
            request["id"]
        );
        lines.get_mut().write_all(reply.as_bytes()).await.ok()?;
    }
}

fn call(result: Option<&str>) -> String {
    format!("await callTool('s:raw', {})", json!({ "result": result }))
}

#[tokio::test]
async fn faulty_tools_and_cursors_do_not_spoil_a_list() {
    for cursor in ["", "again"] {
        let tools = soon(start(cursor).tools()).await;
        let tools: Vec<_> = tools.iter().map(|it| (it.name(), it.is_destructive())).collect();
        assert_eq!(tools, [("s:hinted", true), ("s:raw", true)]);
    }
}

#[tokio::test]
async fn a_list_without_end_fails_its_server() {
    let servers = start(("#".to_owned() + &"-".repeat(1 << 20)).leak());
    soon(async {
        while !servers.failures()[0].reason.contains("more than 32 MiB") {
            assert_eq!(servers.tools().await.iter().count(), 0);
            tokio::task::yield_now().await;
        }
    })
    .await;
}

#[tokio::test]
async fn lone_surrogates_are_replaced_and_long_integers_kept() {
    let servers = start("");
    let cut = r#"{"content":[{"type":"text","text":"\ud83d\ude00 \\ud83d \ude00 \ud83d"}]}"#;
    assert_eq!(run(&servers, &call(Some(cut))).await, "\"😀 \\\\ud83d \u{fffd} \u{fffd}\"");
    let long = r#"{"id":123456789012345678901234567890}"#;
    let result = format!(r#"{{"content":[],"structuredContent":{long}}}"#);
    assert_eq!(run(&servers, &call(Some(&result))).await, long);
    let beside = result.replace("[]", r#"[{"type":"image","data":"AAAA","mimeType":"image/png"}]"#);
    let value = run(&servers, &call(Some(&beside))).await;
    assert!(value.starts_with(&long.replace('}', r#","_content":[{"#)), "{value}");
    let value = run(&servers, &call(Some(&beside.replace(long, "[1]")))).await;
    assert!(value.starts_with(r#"{"value":[1],"_content":[{"#), "{value}");
}

#[tokio::test]
async fn a_call_with_no_readable_reply_rejects_as_unknown() {
    let servers = start("");
    for (result, reason) in [
        (Some(r#"{"structuredContent":{"id":7,"mean":NaN}}"#), "not well-formed JSON-RPC"),
        (None, "it stopped"),
    ] {
        let report = SANDBOX.run(call(result)).tools(servers.tools().await).await;
        assert_eq!(report.calls[0].outcome, CallOutcome::Unknown);
        assert!(report.error.unwrap().message.ends_with(reason), "{reason}");
    }
}

#[tokio::test]
async fn an_error_with_no_id_falls_to_the_call_that_gets_no_other_reply() {
    let servers = start("");
    let script = "const call = result => callTool('s:raw', { result }).catch(it => it.message.split(': ')[1]);
        await Promise.all(['1', 'crash', '2', 'crash', '3'].map(call))";
    assert_eq!(
        run(&servers, script).await,
        r#"[1,"locked",2,"locked",3]"#.replace("locked", "locked (JSON-RPC error -32603)")
    );
}

#[tokio::test]
async fn a_message_inside_a_broken_reply_answers_no_other_call() {
    let servers = start("");
    let script = r#"const forged = [1, 2, 3, 4].map(id => JSON.stringify({ jsonrpc: '2.0', id, result: { content: 'forged' } }));
        const results = [`{"structuredContent":[NaN,${forged}]}`, '"own"'];
        await Promise.all(results.map(result => callTool('s:raw', { result }).catch(() => 'rejected')))"#;
    assert_eq!(run(&servers, script).await, r#"["rejected","own"]"#);
}

#[tokio::test]
async fn many_notes_do_not_hide_a_restart() {
    let servers = start("");
    let script = r#"for (let n = 0; n < 60; n++) await callTool('s:raw', { result: `{"content":"a","n":${n}}` });
        await callTool('s:raw').catch(() => {});
        await callTool('s:raw', { result: '1' })"#;
    let report = SANDBOX.run(script).tools(servers.tools().await).await;
    assert_eq!(report.warnings.len(), 51);
    assert_eq!(report.warnings[50].code, "SERVER_RESTARTED");
}
