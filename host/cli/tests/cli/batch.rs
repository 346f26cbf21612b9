use std::io::{BufRead, BufReader, Write};

use serde_json::{Value, json};

use crate::{Desk, Output};

fn summaries(output: &Output) -> Vec<Value> {
    let summary = |report: &Value| {
        json!([report["id"], report.get("value").unwrap_or(&report["error"]["code"])])
    };
    output.json_lines().iter().map(summary).collect()
}

#[test]
fn reports_keep_the_order_of_their_requests() {
    let request = |id: usize| {
        let tools = json!({ "wait": [{ "result": id, "delayMs": if id.is_multiple_of(700) { 300 } else { 0 } }] });
        json!({ "id": id, "code": "await callTool('wait')", "tools": tools }).to_string() + "\n"
    };
    let output =
        Desk::new().run(&["batch", "--jobs", "2"], (0..1000).map(request).collect::<String>());
    assert_eq!(summaries(&output), (0..1000).map(|id| json!([id, id])).collect::<Vec<_>>());
}

#[test]
fn a_report_is_written_before_the_next_request_comes() {
    let desk = Desk::new();
    for jobs in ["1", "3"] {
        let mut child = desk.spawn(&["batch", "--jobs", jobs]);
        let mut reports = BufReader::new(child.stdout.take().unwrap()).lines();
        for id in 0..20 {
            writeln!(child.stdin.as_ref().unwrap(), "{}", json!({ "id": id, "code": "1" }))
                .unwrap();
            assert!(reports.next().unwrap().unwrap().starts_with(&format!(r#"{{"id":{id},"#)));
        }
        assert_eq!(Output::of(child).status, 0);
    }
}

#[test]
fn a_bad_line_is_reported_by_number_and_the_rest_go_on() {
    let lines: [&[u8]; 9] = [
        "\u{feff}{\"id\": \"first\", \"code\": \"1\"}".as_bytes(),
        b"  ",
        b"not json",
        br#"{"id": 4}"#,
        br#"{"id": 5, "code": "1", "level": "lax"}"#,
        br#"{"id": 6, "code": "1", "limits": {"maxFule": 1}}"#,
        br#"{"id": 7, "code": "1", "limit": {}}"#,
        b"{\"id\": 8, \"code\": \"'\xff'\"}",
        br#"{"id": 9, "code": "9", "level": "STRICT", "limits": {"maxFuel": 2e9}}"#,
    ];
    let output = Desk::new().run(&["batch"], lines.join(&b"\r\n"[..]));
    let bad = |id| json!([id, "INVALID_REQUEST"]);
    let expected = [
        json!(["first", 1]),
        bad(None),
        bad(Some(4)),
        bad(Some(5)),
        bad(Some(6)),
        bad(Some(7)),
        bad(None),
        json!([9, 9]),
    ];
    assert_eq!((output.status, summaries(&output)), (0, expected.into()));
    assert!(
        output.json_lines()[2]["error"]["message"]
            .as_str()
            .unwrap()
            .starts_with("line 4 of the input: missing field `code`")
    );
}

#[test]
fn a_requests_fields_override_the_flags() {
    let desk = Desk::new().with("tools.json", r#"{"a": [{"result": "flag"}]}"#);
    let lines = [
        json!({ "code": "await callTool('a')" }),
        json!({ "code": "await callTool('a')", "tools": { "a": [{ "result": "line" }] } }),
        json!({ "code": "console.log()" }),
        json!({ "code": "console.log()", "limits": { "maxConsoleCalls": 1 } }),
        json!({ "code": "(function () { return 1 })()", "level": "standard" }),
        json!({ "code": "Math.random()" }),
        json!({ "code": "Math.random()", "seed": 1 }),
        json!({ "code": "Math.random()", "seed": 2 }),
    ];
    let flags = [
        "batch",
        "--tools",
        "tools.json",
        "--level",
        "secure",
        "--max-console-calls",
        "0",
        "--seed",
        "1",
    ];
    let output = desk.run(&flags, lines.map(|line| line.to_string()).join("\n"));
    let ends: Vec<_> = summaries(&output).iter().map(|summary| summary[1].clone()).collect();
    assert_eq!(
        ends[..5],
        [json!("flag"), json!("line"), json!("CONSOLE_LIMIT"), json!(null), json!(1)]
    );
    assert!(ends[5] == ends[6] && ends[6] != ends[7]);
}

#[test]
fn a_canned_tool_quotes_only_the_start_of_arguments_that_match_nothing() {
    let script = "await callTool('t', 'é'.repeat(1e4)).catch(error => error.message)";
    let desk = Desk::new().with("tools.json", r#"{"t": [{"args": 1}]}"#);
    let output = desk.run(&["run", "-", "--tools", "tools.json"], script);
    assert!(output.stdout.contains(&format!("\"{}…", "é".repeat(249))), "{}", output.stdout);
}

#[test]
fn canned_arguments_match_in_any_order_and_to_the_last_digit() {
    let tools = r#"{"t": [
        {"args": {"b": [1.0], "a": "\u0041"}, "result": "order"},
        {"args": 123456789012345678901234567890, "result": "digits"},
        {"args": null, "result": "null"}
    ]}"#;
    let script = "await parallel([{ a: 'A', b: [1] }, 123456789012345678901234567890n, 123456789012345678901234567891n, null],
                  args => callTool('t', args).catch(() => 'none'))";
    let output =
        Desk::new().with("tools.json", tools).run(&["run", "-", "--tools", "tools.json"], script);
    assert_eq!(output.stdout, "[\"order\",\"digits\",\"none\",\"null\"]\n");
}
