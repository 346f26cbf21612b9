//! What a model reads.

use expect_test::{Expect, expect};
use fuelcell::{Agent, MIN_BUDGET, Namespace, Reply, Step, Tool, Tools};
use serde_json::{Value, json};

use crate::builder;

fn agent() -> Agent {
    Agent::new(builder().build().unwrap())
}

async fn call(agent: &Agent, name: &str, arguments: &str) -> Reply {
    match agent.begin(name, arguments).await {
        Step::Reply(reply) => reply,
        Step::Run(run) => agent.finish(run.await).await,
    }
}

async fn run(agent: &Agent, code: &str) -> Reply {
    call(agent, "run_script", &json!({ "code": code }).to_string()).await
}

async fn read(agent: &Agent, code: &str) -> Value {
    serde_json::from_str(&run(agent, code).await.text).unwrap()
}

async fn check(code: &str, expected: Expect) {
    expected.assert_eq(&run(&agent(), code).await.text);
}

fn tool(name: &str, description: &str) -> Tool {
    Tool::described(name, description, || async { Ok(true) })
}

fn many_tools() -> Tools {
    (0..300).map(|n| tool(&format!("s{}:spare_{n}", n % 30), "Does nothing much")).collect()
}

#[tokio::test]
async fn a_success_is_its_value_and_console() {
    check(
        "console.warn('low'); await callTool('echo'); ({ b: 2n ** 70n, a: 1 })",
        expect![[r#"{"value":{"b":1180591620717411303424,"a":1},"console":["warn: low"]}"#]],
    )
    .await;
}

#[tokio::test]
async fn a_refusal_lists_each_finding_once() {
    let error = &read(&agent(), "await callTool('ecko');\neval('1')").await["error"];
    assert_eq!((&error["line"], &error["issues"][0]["line"]), (&json!(1), &json!(2)));
    assert_eq!(error["issues"].as_array().unwrap().len(), 1);
}

#[tokio::test]
async fn a_wrong_guess_shows_the_latest_result_of_each_tool() {
    let code = r#"await callTool('echo', 'an older result');
        await callTool('parse', '"3 rows"');
        const rows = Array.from({ length: 900 }, (_, id) => ({ id, 'is-open': true, tags: [] }));
        const page = await callTool('echo', { rows, body: '{"a": 1}', next: null });
        page.items.length"#;
    let reply = read(&agent(), code).await;
    let line = |result: &Value| format!("{}\n{}\n", result["shape"], result["preview"]["rows"]);
    expect![[r#"
        "{ rows: { id: number; \"is-open\": boolean; tags: [] }[] /* length 900 */; body: string /* JSON.parse it */; next: null }"
        [{"id":0,"is-open":true,"tags":[]},{"id":1,"is-open":true,"tags":[]},{"id":2,"is-open":true,"tags":[]},"… 895 more items",{"id":898,"is-open":true,"tags":[]},{"id":899,"is-open":true,"tags":[]}]
        "string /* text, with no fields */"
        null
    "#]]
        .assert_eq(&reply["results"].as_array().unwrap().iter().map(line).collect::<String>());
    assert_eq!(reply["results"][1]["preview"], "3 rows");
    assert_eq!(
        reply["calls"][1],
        json!({ "tool": "parse", "args": "\"3 rows\"", "outcome": "ok" })
    );
    assert!(reply["calls"][2]["args"].to_string().chars().count() <= 160, "{reply}");
}

#[tokio::test]
async fn only_well_formed_images_are_attached() {
    let code = "const image = data => ({ type: 'image', data, mimeType: 'image/png' });
        [{ ...image('AAAA'), thumbnail: image('BBBB') }, image('not base64'), image(['AAAA']),
         ['type', 'image', 'data', 'AAAA', 'mimeType', 'image/png']]";
    let reply = run(&agent(), code).await;
    expect![[r#"{"value":[{"type":"image","data":"(attached image 2)","mimeType":"image/png","thumbnail":{"type":"image","data":"(attached image 1)","mimeType":"image/png"}},{"type":"image","data":"not base64","mimeType":"image/png"},{"type":"image","data":["AAAA"],"mimeType":"image/png"},["type","image","data","AAAA","mimeType","image/png"]]}"#]].assert_eq(&reply.text);
    assert_eq!(Vec::from_iter(reply.images.iter().map(|it| &it.data)), ["BBBB", "AAAA"]);

    let many = "Array(21).fill({ mimeType: 'image/png', data: 'AAAA', type: 'image' })";
    let reply = run(&agent(), many).await;
    assert_eq!((reply.images.len(), reply.text.matches("AAAA").count()), (20, 1));
}

#[tokio::test]
async fn a_cut_console_keeps_its_errors_and_both_ends() {
    let code = "for (let n = 0; n < 900; n++) console[{ 300: 'error', 450: 'warn', 600: 'error' }[n] ?? 'log']('line ' + n)";
    expect![[r#"{"value":null,"console":["line 0","line 1","line 2","line 3","line 4","line 5","line 6","… 293 more items","error: line 300","… 149 more items","warn: line 450","… 149 more items","error: line 600","… 296 more items","line 897","line 898","line 899"],"cut":"Shortened from 9836 characters, at each …. Return less, or a part at a time."}"#]].assert_eq(&run(&agent().budget(MIN_BUDGET), code).await.text);
}

#[tokio::test]
async fn the_console_is_cut_before_the_calls() {
    let code =
        "for (let n = 0; n < 18; n++) console.log('x'.repeat(200), await callTool('echo', { n }));
        throw 1";
    let reply = read(&agent().budget(1600), code).await;
    assert!(reply["cut"].is_string());
    assert_eq!(reply["calls"][17]["args"]["n"], 17, "{reply}");
}

#[tokio::test]
async fn every_reply_keeps_to_the_budget() {
    let outage = Some("it is down ".repeat(100));
    let down = Namespace { name: "down".into(), outage, description: None };
    for budget in [MIN_BUDGET, 777, 3000] {
        let agent = agent().tools(many_tools()).namespaces([down.clone()]).budget(budget);
        for code in [
            "'é'.repeat(1e5)",
            "console.log('a'.repeat(1e5)); Array(1e4).fill([{ a: '\\0' }])",
            "for (let n = 0; n < 90; n++) console.error(await callTool('echo', { ['k'.repeat(n * 9)]: n }));
             throw new Error('b'.repeat(1e5))",
        ] {
            let text = run(&agent, code).await.text;
            assert!(text.chars().count() <= budget, "{text}");
            assert!(serde_json::from_str::<Value>(&text).unwrap()["cut"].is_string());
        }
        for query in ["", "spare", "unheard", "spare and quite unheard"] {
            let text = agent.search(query);
            assert!(text.chars().count() <= budget && text.contains("left out"), "{text}");
        }
    }
}

#[tokio::test]
async fn a_faulty_call_says_what_to_send() {
    let mut replies = String::new();
    for (name, arguments) in [
        ("run_script", r#"{"code": "1", "timeout": 5}"#),
        ("run_script", r#"{"code": 1}"#),
        ("run_script", ""),
        ("run_script", r#"{"code": "1"#),
        ("search_tools", r#"{"q": "echo"}"#),
        ("echo", "{}"),
    ] {
        let reply = call(&agent(), name, arguments).await;
        assert!(reply.is_error && reply.report.is_none());
        replies += &(reply.text + "\n");
    }
    expect![[r#"
        run_script takes only `code`, a string: unknown field `timeout`, expected `code`
        run_script takes only `code`, a string: invalid type: integer `1`, expected a string
        run_script takes only `code`, a string: missing field `code`
        run_script takes only `code`, a string: EOF while parsing a string
        search_tools takes only `query`, a string: unknown field `q`, expected `query`
        there is no tool "echo": call it from a script, with run_script
    "#]]
    .assert_eq(&replies);
}

#[tokio::test]
async fn a_few_tools_are_declared_and_many_are_searched() {
    let names = |agent: &Agent| Vec::from_iter(agent.definitions().into_iter().map(|it| it.name));
    let tools = ["db:drop", "db:tidy"].map(|name| tool(name, "Clears").destructive());
    let few = agent().tools(tools.into_iter().collect()).consent(["*:tidy"]);
    assert_eq!(names(&few), ["run_script"]);
    expect![[r#"
        Runs a script. Write JavaScript: the body of an async function. Call a tool with `await callTool("name", { … })`, which gives a plain value or throws an Error. Overlap calls with Promise.all. Only what you `return` or console.log comes back, so filter and sum up in the script. Nothing is kept between scripts. There is no import, require, eval, fetch or file system. A script has 30 s and 100 tool calls.

        The tools:
        /** Clears */
        tools.db.drop(): Promise<boolean>; // "db:drop", needs approval
        /** Clears */
        tools.db.tidy(): Promise<boolean>; // "db:tidy"
        tools.echo(args?: unknown): Promise<unknown>;
        tools.fail(args?: unknown): Promise<unknown>;
        tools.hang(args?: unknown): Promise<unknown>;
        tools.parse(args?: unknown): Promise<unknown>;
        tools.sleep(args?: unknown): Promise<unknown>;
    "#]].assert_eq(&few.definitions()[0].description);
    assert!(call(&few, "search_tools", "null").await.text.contains("tools.db.drop("));

    assert_eq!(names(&few.clone().tools(many_tools())), ["search_tools", "run_script"]);
    let late =
        Namespace { name: "late".into(), outage: Some("it starts".into()), description: None };
    let search = &few.namespaces([late]).definitions()[0];
    assert!(search.description.ends_with("They come from: db, late."), "{search:?}");
}

#[test]
fn a_search_that_finds_little_lists_the_namespaces() {
    let spare = (0..30).map(|n| tool(&format!("crm:report_{n:02}"), "Counts customers"));
    let tools = spare.chain([tool("graph:add_node", "Adds a node")]).collect();
    let description = Some("Facts that\nlast.".into());
    let agent = agent().tools(tools);
    let agent = agent.namespaces([Namespace { name: "graph".into(), description, outage: None }]);
    expect![[r#"
        // No tool matches. Search for a namespace, or one of its tools:
        // With no namespace: (echo, fail, hang, parse, sleep)
        // crm: (report_00, report_03, report_06, report_09, report_12, report_15, report_18, report_21, report_24, report_27, 20 more)
        // graph: Facts that last. (add_node)

        // Little matches. Search for a namespace, or one of its tools:
        // With no namespace: (echo, fail, hang, parse, sleep)
        // crm: (report_00, report_03, report_06, report_09, report_12, report_15, report_18, report_21, report_24, report_27, 20 more)
        // graph: Facts that last. (add_node)
        /** Adds a node */
        tools.graph.add_node(): Promise<boolean>; // "graph:add_node"

        /** Adds a node */
        tools.graph.add_node(): Promise<boolean>; // "graph:add_node"
    "#]].assert_eq(
        &["weather", "node of a linked chain", "node"].map(|it| agent.search(it)).join("\n"),
    );
}
