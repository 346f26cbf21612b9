use expect_test::{Expect, expect};
use fuelcell::{Agent, CancellationToken, Conversation, Limit, Report, Tool, ToolError, Tools};
use fuelcell_mcp::{Config, MIN_BUDGET, Server, Servers};
use rmcp::model::*;
use rmcp::service::{
    ClientLifecycleMode, ClientServiceExt, NotificationContext, RequestContext, RunningService,
};
use rmcp::{ClientHandler, RoleClient, ServiceExt};
use serde_json::{Value, json};

use crate::mock::{Mock, SANDBOX, builder, soon};

type Client = RunningService<RoleClient, ClientConfig>;

/// A client that can ask speaks protocol 2026-07-28.
async fn connect(server: Server, can_ask: bool) -> Client {
    let (ours, theirs) = tokio::io::duplex(1 << 16);
    tokio::spawn(async { server.serve(theirs).await.unwrap().waiting().await });
    let mut config = ClientConfig::default().with_protocol_version(ProtocolVersion::V_2025_06_18);
    let mut mode = ClientLifecycleMode::Initialize;
    if can_ask {
        config.capabilities.elicitation = Some(Default::default());
        mode = ClientLifecycleMode::Discover { preferred_versions: vec![ProtocolVersion::LATEST] };
    }
    config.serve_with_lifecycle(ours, mode).await.unwrap()
}

fn script(code: &str) -> CallToolRequestParams {
    CallToolRequestParams::new("run_script").with_arguments(object(json!({ "code": code })))
}

fn search(query: &str) -> CallToolRequestParams {
    CallToolRequestParams::new("search_tools").with_arguments(object(json!({ "query": query })))
}

async fn text(client: &Client, request: CallToolRequestParams) -> String {
    client.call_tool(request).await.unwrap().content[0].as_text().unwrap().text.clone()
}

async fn check(code: &str, expected: Expect) {
    let client = connect(Server::new(SANDBOX.clone(), Mock::default().start()), false).await;
    expected.assert_eq(&text(&client, script(code)).await);
}

#[tokio::test]
async fn with_nobody_to_ask_a_destructive_call_is_denied() {
    check("await callTool('mock:erase')", expect![[r#"{"error":{"code":"TOOL_ERROR","name":"Error","message":"the call was denied","line":1,"column":7,"excerpt":"await callTool('mock:erase')","help":"do not try it again, or another way: go on without it, or tell the person"},"approval":"mock:erase was denied: it needs the person's approval, which this client cannot ask for. To let a tool run unasked, the person can start fuelcell with --trust mock:erase, and with no --ask that matches it."}"#]]).await;
}

#[tokio::test]
async fn every_result_keeps_to_the_budget() {
    let servers = Mock { spare_tools: 100, ..Mock::default() }.start();
    let client = connect(Server::new(SANDBOX.clone(), servers).budget(0), false).await;
    for code in
        ["'é'.repeat(1e5)", "console.log('a'.repeat(1e5)); throw new Error('b'.repeat(1e5))"]
    {
        let text = text(&client, script(code)).await;
        assert!(text.chars().count() <= MIN_BUDGET, "{text}");
        assert!(serde_json::from_str::<Value>(&text).unwrap()["cut"].is_string());
    }
    for query in ["", "spare"] {
        let text = text(&client, search(query)).await;
        assert!(text.chars().count() <= MIN_BUDGET && text.contains("left out"), "{text}");
    }
}

#[tokio::test]
async fn search_has_rust_tools_and_no_blocked_ones() {
    let own =
        Tool::described("math:double", "Doubles a number", |n: f64| async move { Ok(2.0 * n) });
    let sandbox = builder().tools(Tools::new().with(own)).allow("m*:*o*").block("*:grow").build();
    let client = connect(Server::new(sandbox.unwrap(), Mock::default().start()), false).await;
    expect![[r#"
        /** Doubles a number */
        tools.math.double(args: number): Promise<number>; // "math:double"
        /** A tool */
        tools.mock.echo(args?: { [key: string]: unknown }): Promise<unknown>; // "mock:echo"
    "#]]
    .assert_eq(&text(&client, search("")).await);
}

#[tokio::test]
async fn an_image_is_a_block_and_a_faulty_call_is_a_result() {
    let client = connect(Server::new(SANDBOX.clone(), Servers::default()), false).await;
    let image = script("({ type: 'image', data: 'AAAA', mimeType: 'image/png' })");
    let content = client.call_tool(image).await.unwrap().content;
    assert_eq!(content[1], ContentBlock::image("AAAA", "image/png"));

    let faulty = script("").with_arguments(object(json!({ "code": "1", "timeout": 5 })));
    assert_eq!(client.call_tool(faulty).await.unwrap().is_error, Some(true));
    assert!(client.call_tool(CallToolRequestParams::new("mock:echo")).await.is_err());
}

/// Hears that the list has changed.
#[derive(Clone, Default)]
struct Attentive(CancellationToken);

impl ClientHandler for Attentive {
    fn get_info(&self) -> ClientConfig {
        ClientConfig::default().with_protocol_version(ProtocolVersion::V_2025_06_18)
    }

    async fn on_tool_list_changed(&self, _: NotificationContext<RoleClient>) {
        self.0.cancel();
    }
}

impl Attentive {
    async fn connect(&self, servers: Servers) -> RunningService<RoleClient, Self> {
        let (ours, theirs) = tokio::io::duplex(1 << 16);
        let (reader, writer) = tokio::io::split(theirs);
        tokio::spawn(Server::new(SANDBOX.clone(), servers).serve_pipes(reader, writer));
        self.clone().serve_with_lifecycle(ours, ClientLifecycleMode::Initialize).await.unwrap()
    }
}

async fn descriptions(client: &rmcp::Peer<RoleClient>) -> Vec<String> {
    let tools = client.list_tools(None).await.unwrap().tools;
    tools.into_iter().map(|tool| tool.description.unwrap().into()).collect()
}

#[tokio::test]
async fn a_new_tool_is_announced_and_declared() {
    let heard = Attentive::default();
    let client = heard.connect(Mock::default().start()).await;
    let [before] = &descriptions(&client).await[..] else { panic!("search is offered") };
    assert!(before.contains("\"mock:erase\", needs approval") && !before.contains("mock.new"));

    client.call_tool(script("await callTool('mock:grow')")).await.unwrap();
    soon(heard.0.cancelled()).await;
    assert!(descriptions(&client).await[0].contains("tools.mock.new("));
}

#[tokio::test]
async fn a_client_that_listens_hears_of_a_new_tool() {
    let client = connect(Server::new(SANDBOX.clone(), Mock::default().start()), true).await;
    let filter = SubscriptionFilter::builder().tools_list_changed().build();
    let mut changes = client.listen(filter).await.unwrap();
    descriptions(&client).await;
    client.call_tool(script("await callTool('mock:grow')")).await.unwrap();
    let heard = soon(changes.next()).await.unwrap();
    assert!(matches!(heard, Some(ServerNotification::ToolListChangedNotification(_))));
}

#[tokio::test]
async fn a_slow_server_does_not_hold_up_the_list() {
    let started = CancellationToken::new();
    let gate = started.clone();
    let config = Config::default().in_process("slow", move |pipe| {
        let gate = gate.clone();
        tokio::spawn(async move {
            gate.cancelled().await;
            Mock::default().serve(pipe).await.unwrap().waiting().await
        });
    });
    let heard = Attentive::default();
    let client = heard.connect(Servers::start(config)).await;
    assert!(descriptions(&client).await[0].ends_with("They come from: slow."));

    started.cancel();
    soon(heard.0.cancelled()).await;
    assert!(descriptions(&client).await[0].contains("tools.slow.echo("));
}

#[tokio::test]
async fn cancelling_a_run_cancels_its_calls() {
    let mock = Mock::default();
    let sandbox = builder().timeout(std::time::Duration::MAX).build().unwrap();
    let client = connect(Server::new(sandbox, mock.start()), false).await;
    let run = client.call_tool(script("await callTool('mock:hang')"));
    assert!(mock.hanging.run_until_cancelled(run).await.is_none());
    soon(mock.cancelled.cancelled()).await;
}

#[tokio::test]
async fn an_answer_counts_once_and_only_with_its_ticket() {
    let mock = Mock::default();
    let client = connect(Server::new(SANDBOX.clone(), mock.start()), true).await;
    let answers =
        [("approval".into(), json!({ "action": "accept", "content": { "decision": "once" } }))]
            .into();
    let request = script("await callTool('mock:erase')").with_input_responses(answers);
    let Ok(CallToolResponse::InputRequired(asked)) = client.call_tool_once(request.clone()).await
    else {
        panic!("the person was not asked")
    };
    assert_eq!(mock.erased(), 0);

    let retry = request.with_request_state(asked.request_state.unwrap());
    assert_eq!(text(&client, retry.clone()).await, r#"{"value":{}}"#);
    assert!(client.call_tool_once(retry).await.is_err());
    assert_eq!(mock.erased(), 1);
}

#[tokio::test]
async fn a_run_that_is_handed_over_goes_on_asking() {
    let mock = Mock::default();
    let servers: Servers = mock.start();
    let (sender, mut kept) = tokio::sync::mpsc::unbounded_channel();
    let server = Server::new(SANDBOX.clone(), servers.clone()).on_pause(move |paused: Report| {
        std::future::ready(sender.send(paused).map_err(Into::into))
    });
    let code = "await callTool('mock:erase'); await callTool('mock:erase')";
    expect![[r#"{"approval":"The run is paused, and awaits the person's approval of mock:erase. Do not run it again. To let a tool run unasked, the person can start fuelcell with --trust mock:erase, and with no --ask that matches it."}"#]].assert_eq(&text(&connect(server, false).await, script(code)).await);

    let stored = kept.recv().await.unwrap().journal.unwrap().to_string();
    let resumed = SANDBOX.resume(stored.parse().unwrap()).tools(servers.tools().await).approve(0);
    assert_eq!((resumed.await.pending[0].id, mock.erased()), (1, 1));
}

#[tokio::test]
async fn a_run_that_cannot_be_handed_over_is_denied_and_goes_on() {
    let mock = Mock::default();
    let server = Server::new(SANDBOX.clone(), mock.start());
    let client =
        connect(server.on_pause(|_| async { Err("the disk is full".into()) }), false).await;
    let code = "for (const n of [1, 2]) await tools.mock.erase().catch(() => store('tries', n))";
    let reply = text(&client, script(code)).await;
    assert!(reply.contains("mock:erase was denied") && mock.erased() == 0, "{reply}");
    assert_eq!(text(&client, script("load('tries')")).await, r#"{"value":2}"#);
}

#[tokio::test]
async fn a_deferred_call_is_not_taken_for_one_that_needs_approval() {
    let mock = Mock::default();
    let sandbox = builder().tool("later", || async { Err::<(), _>(ToolError::deferred()) });
    let server = Server::new(sandbox.build().unwrap(), mock.start());
    let client = connect(server.on_pause(|_| async { Ok(()) }), true).await;
    let request = script("await Promise.all([tools.mock.erase(), tools.later()])");
    let Ok(CallToolResponse::InputRequired(asked)) = client.call_tool_once(request.clone()).await
    else {
        panic!("the person was not asked")
    };
    let answers =
        [("approval".into(), json!({ "action": "accept", "content": { "decision": "once" } }))]
            .into();
    let retry = request.with_input_responses(answers);
    expect![[r#"{"approval":"The run is paused, and awaits an answer for later. Do not run it again.","calls":[{"tool":"mock:erase","args":{},"outcome":"ok"},{"tool":"later","args":{},"outcome":"unknown"}]}"#]]
        .assert_eq(&text(&client, retry.with_request_state(asked.request_state.unwrap())).await);
}

#[tokio::test]
async fn each_connection_has_a_state_of_its_own() {
    let server = Server::new(SANDBOX.clone(), Mock::default().start());
    let conversation = Conversation::default();
    let server = server.conversation(conversation.clone());
    let (second, first) = (connect(server.clone(), true).await, connect(server, true).await);
    let request = script("store('mine', 1); await tools.mock.erase()");
    let Ok(CallToolResponse::InputRequired(asked)) = first.call_tool_once(request.clone()).await
    else {
        panic!("the person was not asked")
    };
    let answers =
        [("approval".into(), json!({ "action": "accept", "content": { "decision": "once" } }))]
            .into();
    let retry = request.with_input_responses(answers);
    text(&first, retry.with_request_state(asked.request_state.unwrap())).await;
    assert_eq!(text(&first, script("load('mine')")).await, r#"{"value":1}"#);
    assert_eq!(text(&second, script("load('mine')")).await, r#"{"value":null}"#);
    let agent = Agent::new(SANDBOX.clone()).conversation(conversation);
    assert_eq!(agent.state().get("mine").unwrap().text(), "1");
}

#[tokio::test]
async fn a_call_in_doubt_is_listed_even_if_the_script_returns() {
    let sandbox = builder().limit(Limit::CallTimeoutMs, 50).build().unwrap();
    let client = connect(Server::new(sandbox, Mock::default().start()), false).await;
    expect![[r#"{"value":1,"calls":[{"tool":"mock:hang","args":{},"outcome":"unknown"}]}"#]]
        .assert_eq(&text(&client, script("await callTool('mock:hang').catch(() => 1)")).await);
}

#[tokio::test]
async fn the_end_of_input_cancels_every_run() {
    use tokio::io::{AsyncReadExt, AsyncWriteExt};

    let mock = Mock::default();
    let sandbox = builder().timeout(std::time::Duration::MAX).build().unwrap();
    let (mut ours, theirs) = tokio::io::duplex(1 << 16);
    let (reader, writer) = tokio::io::split(theirs);
    tokio::spawn(Server::new(sandbox, mock.start()).serve_pipes(reader, writer));
    let hello = ClientConfig::default().with_protocol_version(ProtocolVersion::V_2025_06_18);
    for message in [
        json!({ "jsonrpc": "2.0", "id": 0, "method": "initialize", "params": hello }),
        json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }),
        json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": script("await callTool('mock:hang')") }),
    ] {
        ours.write_all(format!("{message}\n").as_bytes()).await.unwrap();
    }
    soon(mock.hanging.cancelled()).await;
    ours.shutdown().await.unwrap();
    let mut output = String::new();
    soon(ours.read_to_string(&mut output)).await.unwrap();
    assert!(output.contains("CANCELLED"), "{output}");
}

/// Approves only once it has heard that the run is waiting.
#[derive(Default)]
struct Hesitant(CancellationToken);

impl ClientHandler for Hesitant {
    fn get_info(&self) -> ClientConfig {
        let mut config =
            ClientConfig::default().with_protocol_version(ProtocolVersion::V_2025_06_18);
        config.capabilities.elicitation = Some(Default::default());
        config
    }

    async fn on_progress(
        &self,
        progress: ProgressNotificationParam,
        _: NotificationContext<RoleClient>,
    ) {
        if progress.message.as_deref() == Some("waiting for approval") {
            self.0.cancel();
        }
    }

    async fn create_elicitation(
        &self,
        _: ElicitRequestParams,
        _: RequestContext<RoleClient>,
    ) -> Result<ElicitResult, ErrorData> {
        self.0.cancelled().await;
        Ok(ElicitResult::new(ElicitationAction::Accept).with_content(json!({ "decision": "once" })))
    }
}

#[tokio::test]
async fn progress_goes_on_while_the_person_is_asked() {
    let mock = Mock::default();
    let (ours, theirs) = tokio::io::duplex(1 << 16);
    let (reader, writer) = tokio::io::split(theirs);
    tokio::spawn(Server::new(SANDBOX.clone(), mock.start()).serve_pipes(reader, writer));
    let client = Hesitant::default().serve_with_lifecycle(ours, ClientLifecycleMode::Initialize);
    soon(client.await.unwrap().call_tool(script("await callTool('mock:erase')"))).await.unwrap();
    assert_eq!(mock.erased(), 1);
}
