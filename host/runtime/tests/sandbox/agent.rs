//! What a model reads.

use expect_test::{Expect, expect};
use fuelcell::{
    Agent, CancellationToken, Conversation, Json, Level, Limit, MIN_BUDGET, Namespace, Reply,
    Ruling, State, Step, Tool, ToolError, Tools,
};
use serde_json::{Value, json};

use crate::builder;

fn agent() -> Agent {
    Agent::new(builder().build().unwrap())
}

async fn call(agent: &Agent, name: &str, arguments: &str) -> Reply {
    agent.call(name, arguments, |_| async { None }).await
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
    expect![[r#"{"value":null,"console":["line 0","line 1","line 2","line 3","line 4","line 5","line 6","line 7","line 8","… 291 more items","error: line 300","… 149 more items","warn: line 450","… 149 more items","error: line 600","… 295 more items","line 896","line 897","line 898","line 899"],"cut":"Shortened from 9836 characters, at each …. Log less."}"#]].assert_eq(&run(&agent().budget(MIN_BUDGET), code).await.text);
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
async fn many_calls_do_not_crowd_out_the_error() {
    let code = "for (let n = 0; n < 40; n++) console.log(await callTool('echo', { n }));
        const page = {};
        page.items.length";
    let whole = read(&agent(), code).await;
    for budget in [MIN_BUDGET, 1000, 2000] {
        let reply = read(&agent().budget(budget), code).await;
        let message = reply["error"]["message"].as_str().unwrap_or_default();
        assert!(message.starts_with("Cannot"), "{reply}");
        assert!(budget == MIN_BUDGET || reply["error"] == whole["error"], "{reply}");
        assert!(!reply["cut"].as_str().unwrap().contains("Return less"), "{reply}");
    }
}

#[tokio::test]
async fn every_reply_keeps_to_the_budget() {
    let outage = Some("it is down ".repeat(100));
    let down = Namespace { name: "down".into(), outage, ..Namespace::default() };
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
        Runs a script. Write JavaScript: the body of an async function. Call a tool with `await tools.ns.name(args)`, or with `await callTool("ns:name", args)`. A call gives a plain value or throws an Error. Overlap calls with Promise.all. Only what you `return` or console.log comes back, so filter and sum up in the script. Variables end with the script: if it succeeds, what it saves with `store(key, value)` is there for `load(key)` in later ones. There is no import, require, eval, fetch or file system. A script has 30 s and 100 tool calls.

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
        Namespace { name: "late".into(), outage: Some("it starts".into()), ..Namespace::default() };
    let search = &few.namespaces([late]).definitions()[0];
    assert!(search.description.ends_with("They come from: db, late."), "{search:?}");
}

#[test]
fn a_search_that_finds_little_lists_the_namespaces() {
    let spare = (0..30).map(|n| tool(&format!("crm:report_{n:02}"), "Counts customers"));
    let tools = spare.chain([tool("graph:add_node", "Adds a node")]).collect();
    let description = Some("Facts that\nlast.".into());
    let agent = agent().tools(tools);
    let agent =
        agent.namespaces([Namespace { name: "graph".into(), description, ..Namespace::default() }]);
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

fn keys(agent: &Agent) -> Vec<String> {
    agent.state().iter().map(|(key, _)| key.into()).collect()
}

/// Both scripts start from the same state.
async fn overlap(agent: &Agent, scripts: [&str; 2]) -> Vec<Reply> {
    let mut reports = Vec::new();
    for code in scripts {
        let step = agent.begin("run_script", &json!({ "code": code }).to_string()).await;
        let Step::Run(run) = step else { panic!("nothing is to run") };
        reports.push(run.await);
    }
    let mut replies = Vec::new();
    for report in reports {
        replies.push(agent.finish(report).await);
    }
    replies
}

#[tokio::test]
async fn a_conversation_keeps_the_writes_of_each_run_that_succeeds() {
    let agent = agent();
    let mut state = State::new();
    state.set("old", Some(Json::new(&0).unwrap()));
    agent.set_state(state);
    overlap(&agent, ["store('a', load('old') + 1); store('old', undefined)", "store('b', 2)"])
        .await;
    run(&agent, "store('c', 3); throw 1").await;
    assert_eq!(serde_json::to_string(&agent.state()).unwrap(), r#"{"a":1,"b":2}"#);

    let other = agent.clone().conversation(Conversation::default());
    assert_eq!(run(&other, "typeof load('a')").await.text, r#"{"value":"undefined"}"#);
}

#[tokio::test]
async fn a_run_fails_if_an_overlapping_one_changed_its_key() {
    let count = "store('n', (load('n') ?? 0) + 1)";
    let (agent, second) = (agent(), format!("store('other', 1); {count}"));
    for (first, left) in [(count, r#"{"n":1}"#), ("store('n', undefined)", "{}")] {
        let replies = overlap(&agent, [first, &second]).await;
        assert!(!replies[0].is_error && replies[1].is_error);
        assert!(replies[1].text.contains(r#"changed \"n\" after"#), "{}", replies[1].text);
        assert_eq!(serde_json::to_string(&agent.state()).unwrap(), left);
    }
}

#[tokio::test]
async fn a_state_that_is_absent_or_spelt_anew_after_a_restart_is_no_conflict() {
    let state = |text| serde_json::from_str::<State>(text).unwrap();
    let run = builder().build().unwrap().run("store('n', 2)");
    let report = run.state(state(r#"{"n": {"a": 1e-7, "b": "é"}}"#)).await;
    let restored = Conversation::new(state(r#"{"n": {"b": "\u00e9", "a": 1e-07}}"#));
    for agent in [agent(), agent().conversation(restored)] {
        assert!(!agent.finish(report.clone()).await.is_error);
        assert_eq!(agent.state(), state(r#"{"n":2}"#));
    }
}

#[tokio::test]
async fn a_run_fails_if_an_overlapping_one_took_its_room() {
    let agent = Agent::new(builder().limit(Limit::StateBytes, 1000).build().unwrap());
    let scripts = ["store('a', 'x'.repeat(600))", "store('b', 'x'.repeat(600))"];
    let replies = overlap(&agent, scripts).await;
    assert!(!replies[0].is_error && replies[1].is_error);
    assert!(replies[1].text.contains("maxStateBytes"), "{}", replies[1].text);
    assert_eq!(run(&agent, "load('a').length").await.text, r#"{"value":600}"#);
}

#[tokio::test]
async fn a_value_that_was_cut_can_be_loaded_while_there_is_room() {
    let agent = Agent::new(builder().limit(Limit::StateBytes, 10_000).build().unwrap()).budget(0);
    let cut = &read(&agent, "store('mine', 1); 'ab'.repeat(1000)").await["cut"];
    assert!(cut.as_str().unwrap().contains("load('cut:1')"), "{cut}");
    assert_eq!(read(&agent, "load('cut:1') == 'ab'.repeat(1000)").await["value"], true);

    let cut = &read(&agent, "'x'.repeat(6000)").await["cut"];
    assert!(cut.as_str().unwrap().ends_with("Return less, or a part at a time."), "{cut}");
    assert_eq!(keys(&agent), ["mine", "cut:1"]);
    for _ in 0..2 {
        run(&agent, "'x'.repeat(2000)").await;
    }
    assert_eq!(keys(&agent), ["mine", "cut:2", "cut:3"]);
}

#[tokio::test]
async fn a_call_is_ruled_on_or_pauses_with_its_journal_unseen() {
    let tools = Tools::new().with(tool("db:drop", "Clears").destructive());
    let agent = agent().tools(tools).consent(["echo"]);
    let script = r#"{"code": "store('dropped', await tools.db.drop()); 1"}"#;
    let denied = agent.call("run_script", script, |_| async { Some(vec![Ruling::deny(0)]) }).await;
    assert!(denied.is_error && denied.text.contains("denied"), "{}", denied.text);

    let paused = call(&agent, "run_script", script).await;
    expect![[r#"{"text":"{\"approval\":\"The run is paused, and awaits the person's approval of db:drop. Do not run it again.\"}","images":[],"isError":true}"#]].assert_eq(&serde_json::to_string(&paused).unwrap());
    let resumed = agent.resume(paused.report.unwrap().journal.unwrap()).approve(0).await;
    assert_eq!(agent.finish(resumed).await.text, r#"{"value":1}"#);
    assert_eq!(keys(&agent), ["dropped"]);
}

#[tokio::test]
async fn dropping_a_call_stops_its_tools() {
    let (started, stopped) = (CancellationToken::new(), CancellationToken::new());
    let tokens = (started.clone(), stopped.clone());
    let tools = Tools::new().tool("wait", move || {
        tokens.0.cancel();
        let guard = tokens.1.clone().drop_guard();
        async move {
            let _guard = guard;
            std::future::pending::<Result<(), ToolError>>().await
        }
    });
    let sandbox = builder().timeout(std::time::Duration::MAX).build().unwrap();
    let agent = Agent::new(sandbox).tools(tools);
    assert!(started.run_until_cancelled(run(&agent, "await tools.wait()")).await.is_none());
    tokio::time::timeout(std::time::Duration::from_secs(60), stopped.cancelled()).await.unwrap();
}

#[tokio::test]
async fn every_declaration_can_be_called_as_it_is_written() {
    let names = ["db:2fa", "db:a-b", "db:a.b", "db:delete", "db:grüßen", "db", "my db:x:y"];
    let tools = names.map(|name| Tool::new(name, move || async move { Ok(name) }));
    let agent = agent().tools(tools.into_iter().collect());
    for name in names {
        let declaration = agent.search(name);
        let (callee, _) = declaration.split_once('(').unwrap();
        assert_eq!(read(&agent, &format!("await {callee}()")).await["value"], name, "{callee}");
    }
}

#[tokio::test]
async fn no_declaration_has_a_property_that_agent_script_refuses() {
    for name in ["db:constructor", "db:__proto__", "prototype:list"] {
        let agent = Agent::new(builder().level(Level::Strict).build().unwrap());
        let agent = agent.tools(Tools::new().with(tool(name, "")));
        assert!(
            agent.search(name).starts_with(&format!("declare function callTool(name: {name:?}"))
        );
        assert_eq!(read(&agent, &format!("await callTool('{name}')")).await["value"], true);
    }
}

#[test]
fn the_prompt_has_the_time_zone_and_no_name_that_the_embedder_took() {
    let sandbox = builder().time_zone("Europe/Berlin").prelude("const tools = {}, load = 1");
    let description = &Agent::new(sandbox.build().unwrap()).definitions()[0].description;
    assert!(description.contains("time zone is Europe/Berlin"), "{description}");
    assert!(description.contains("callTool(name: \"echo\""), "{description}");
    assert!(!description.contains("tools.") && !description.contains("load("), "{description}");
}

#[tokio::test]
async fn nothing_runs_under_a_restriction_that_misses_its_tool() {
    let agent = Agent::new(builder().ask("drop").build().unwrap());
    let agent = agent.tools(Tools::new().with(tool("db:drop", "Clears")));
    expect![[r#"{"error":{"code":"INVALID_REQUEST","name":"Error","message":"the ask glob `drop` matches no tool","help":"no script can run: tell the person to write `db:drop` in its place"}}"#]].assert_eq(&run(&agent, "await tools.db.drop()").await.text);
}

#[test]
fn instructions_come_with_their_tools_and_within_the_budget() {
    let tools = || [tool("graph:add_node", "Adds a node"), tool("crm:count", "Counts customers")];
    let told = |name: &str, text: &str| Namespace {
        name: name.into(),
        instructions: Some(text.into()),
        ..Namespace::default()
    };
    let namespaces =
        [told("graph", "Name a node\nin lower case."), told("crm", &"Page. ".repeat(5000))];
    let agent = agent().tools(tools().into_iter().collect()).namespaces(namespaces);

    let found = agent.search("add node");
    assert!(found.ends_with("// graph says of its tools: Name a node in lower case.\n"), "{found}");
    assert!(!found.contains("Page."));
    assert!(agent.definitions()[0].description.contains("in lower case."));
    assert_eq!(agent.clone().max_description(2048).definitions()[0].name, "search_tools");
    for budget in [500, 24_000] {
        let found = agent.clone().budget(budget).search("count customers");
        assert!(found.contains("crm.count(") && found.ends_with("…\n"), "{found}");
        assert!(found.chars().count() <= budget.min(4500));
    }
}
