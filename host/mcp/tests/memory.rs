//! The host's peak memory, whatever a server or a client sends. A guest's own memory is mapped, and
//! so is not counted.

use std::alloc::{GlobalAlloc, Layout, System};
use std::io::{BufRead, Read, Write};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use fuelcell::{ErrorCode, Level, Report, Sandbox};
use fuelcell_mcp::{Config, Server, Servers};
use serde::Deserialize;
use serde_json::json;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, DuplexStream};
use tokio::sync::{Mutex, MutexGuard};

const MIB: usize = 1 << 20;
const HELLO: &str = r#"{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"s","version":"1"}}"#;
const LIST: &str = r#"{"tools":[{"name":"t"}]}"#;

struct Counting;
#[global_allocator]
static ALLOCATOR: Counting = Counting;
static HELD: AtomicUsize = AtomicUsize::new(0);
static PEAK: AtomicUsize = AtomicUsize::new(0);

#[allow(unsafe_code)]
// SAFETY: Each call is passed on to the system's allocator as it is.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        PEAK.fetch_max(HELD.fetch_add(layout.size(), Relaxed) + layout.size(), Relaxed);
        // SAFETY: The caller keeps the same contract.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        HELD.fetch_sub(layout.size(), Relaxed);
        // SAFETY: The caller keeps the same contract.
        unsafe { System.dealloc(block, layout) }
    }
}

static SANDBOX: LazyLock<Sandbox> =
    LazyLock::new(|| Sandbox::builder().cache_dir(env!("CARGO_TARGET_TMPDIR")).build().unwrap());

/// Tests take turns, as they share the count.
async fn turn() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::const_new(());
    let turn = TURN.lock().await;
    SANDBOX.run("0").await;
    turn
}

/// Fails if `work` takes more than `max_bytes` at any moment.
async fn within<T>(max_bytes: usize, what: &str, work: impl Future<Output = T>) -> T {
    let before = HELD.load(Relaxed);
    PEAK.store(before, Relaxed);
    let output = work.await;
    let peak = PEAK.load(Relaxed) - before;
    println!("{what}: {peak} of {max_bytes} bytes");
    assert!(peak <= max_bytes, "{what} took {peak} bytes, and may take {max_bytes}");
    output
}

#[derive(Clone, Copy, Debug)]
enum Way {
    Pipes,
    Json,
    Events,
}
const WAYS: [Way; 3] = [Way::Pipes, Way::Json, Way::Events];

/// A server's results, which it sends without a copy.
struct Results {
    hello: String,
    list: String,
    call: String,
}

impl Results {
    fn of_call(call: String) -> Self {
        Self { hello: HELLO.into(), list: LIST.into(), call }
    }

    /// The reply in parts, with its id last, as the official SDK has it.
    fn reply(&self, request: &[u8]) -> Option<(&str, String)> {
        #[derive(Deserialize)]
        struct Request {
            id: u64,
            method: String,
        }
        let Request { id, method } = serde_json::from_slice(request).ok()?;
        let result = match &*method {
            "tools/call" => &self.call,
            "tools/list" => &self.list,
            _ => &self.hello,
        };
        Some((result, format!(",\"jsonrpc\":\"2.0\",\"id\":{id}}}\n\n")))
    }

    async fn serve_pipe(self: Arc<Self>, pipe: DuplexStream) -> Option<()> {
        let mut lines = BufReader::new(pipe).lines();
        loop {
            if let Some((result, end)) = self.reply(lines.next_line().await.ok()??.as_bytes()) {
                for part in [r#"{"result":"#, result, &end] {
                    lines.get_mut().write_all(part.as_bytes()).await.ok()?;
                }
            }
        }
    }

    fn serve_post(&self, way: Way, socket: &std::net::TcpStream) -> Option<()> {
        let mut reader = std::io::BufReader::new(socket);
        let head = (&mut reader).lines().map_while(Result::ok).take_while(|line| !line.is_empty());
        let length = head.filter_map(|it| it.strip_prefix("content-length: ")?.parse().ok()).last();
        let mut body = vec![0; length?];
        reader.read_exact(&mut body).ok()?;
        let mut socket = socket;
        let Some((result, end)) = self.reply(&body) else {
            return write!(socket, "HTTP/1.0 202 Accepted\r\n\r\n").ok();
        };
        let head = match way {
            Way::Events => "text/event-stream\r\n\r\ndata: ",
            _ => "application/json\r\n\r\n",
        };
        write!(socket, "HTTP/1.0 200 OK\r\nContent-Type: {head}{{\"result\":{result}{end}").ok()
    }

    fn start(self, way: Way) -> Servers {
        let results = Arc::new(self);
        if let Way::Pipes = way {
            let serve = move |pipe| _ = tokio::spawn(Arc::clone(&results).serve_pipe(pipe));
            return Servers::start(Config::default().in_process("s", serve));
        }
        let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        std::thread::spawn(move || {
            for socket in listener.incoming() {
                let results = Arc::clone(&results);
                std::thread::spawn(move || results.serve_post(way, &socket.unwrap()));
            }
        });
        let entry = json!({ "url": url, "secrets": ["s3cret"] });
        Servers::start(Config::parse(&json!({ "mcpServers": { "s": entry } }).to_string()).unwrap())
    }
}

async fn run(servers: &Servers, level: Level, script: &str) -> Report {
    SANDBOX.run(script).level(level).timeout(Duration::MAX).tools(servers.tools().await).await
}

/// An array of eight bytes for each item, which takes a hundred times that as a tree.
fn objects(count: usize) -> String {
    format!("[{}]", vec![r#"{"a":0}"#; count].join(","))
}

#[tokio::test]
async fn a_result_costs_at_most_eight_times_its_text() {
    let _turn = turn().await;
    let rows = objects(100_000);
    let text = json!({ "type": "text", "text": rows });
    let blocks = vec![r#"{"type":"text","text":"[]"}"#; 100_000].join(",");
    let image = r#"{"type":"image","data":"AAAA","mimeType":"image/png"}"#;
    for way in WAYS {
        for result in [
            format!(r#"{{"structuredContent":{{"value":{rows}}},"content":[{image}]}}"#),
            format!(r#"{{"content":[{text}]}}"#),
            format!(r#"{{"content":[{blocks}]}}"#),
        ] {
            let (max_bytes, what) = (8 * result.len(), format!("{way:?} {result:.40}"));
            let servers = Results::of_call(result).start(way);
            servers.tools().await;
            let script = "const it = await callTool('s:t'); (it.value ?? it).length";
            let report = within(max_bytes, &what, run(&servers, Level::Standard, script)).await;
            assert_eq!(report.parse::<usize>().unwrap(), 100_000);
        }
    }
}

#[tokio::test]
async fn arguments_cost_at_most_eight_times_their_text() {
    let _turn = turn().await;
    for way in WAYS {
        let servers = Results::of_call(r#"{"structuredContent":7}"#.into()).start(way);
        run(&servers, Level::Standard, "await callTool('s:t')").await;
        let script = "await callTool('s:t', { a: Array(1e5).fill({ a: 0 }) })";
        let call = run(&servers, Level::Standard, script);
        let report = within(8 * objects(100_000).len(), &format!("{way:?}"), call).await;
        assert_eq!(report.parse::<u8>().unwrap(), 7);
    }
}

#[tokio::test]
async fn a_result_far_over_the_limit_is_not_kept() {
    let _turn = turn().await;
    for way in WAYS {
        let result = format!(r#"{{"structuredContent":{}}}"#, objects(6_000_000));
        let servers = Results::of_call(result).start(way);
        servers.tools().await;
        let call = run(&servers, Level::Strict, "await callTool('s:t').catch(() => 0)");
        let report = within(32 * MIB, &format!("48 MB, {way:?}"), call).await;
        assert_eq!(report.error.unwrap().code, ErrorCode::ValueLimit);
    }
}

#[tokio::test]
async fn long_replies_over_http_take_turns() {
    let _turn = turn().await;
    let of_size = |bytes| format!(r#"{{"structuredContent":"{}"}}"#, "x".repeat(bytes));
    let calls = |count| {
        format!(
            "await Promise.all(Array({count}).fill().map(async () => (await callTool('s:t')).length))"
        )
    };
    for way in [Way::Json, Way::Events] {
        let servers = Results::of_call(of_size(48 * MIB)).start(way);
        servers.tools().await;
        let script = calls(16);
        let call = run(&servers, Level::Secure, &script);
        let report = within(384 * MIB, &format!("16 of 48 MiB, {way:?}"), call).await;
        assert_eq!(report.error.unwrap().code, ErrorCode::ValueLimit);

        let servers = Results::of_call(of_size(5 * MIB)).start(way);
        let report = run(&servers, Level::Standard, &calls(3)).await;
        assert_eq!(report.parse::<[usize; 3]>().unwrap(), [5 * MIB; 3]);
    }
}

#[tokio::test]
async fn a_handshake_or_list_past_its_bound_fails_its_server() {
    let _turn = turn().await;
    let hello = HELLO.replace("{}", &format!(r#"{{"a":{}}}"#, objects(100_000)));
    let schema =
        format!(r#"{{"tools":[{{"name":"t","inputSchema":{{"a":{}}}}}]}}"#, objects(600_000));
    let many = format!(r#"{{"tools":[{}]}}"#, vec![r#"{"name":"t"}"#; 200_000].join(","));
    for way in WAYS {
        for (hello, list, reason) in
            [(&*hello, LIST, "10,000 values"), (HELLO, &schema, "32 MiB"), (HELLO, &many, "32 MiB")]
        {
            let results = Results { hello: hello.into(), list: list.into(), call: String::new() };
            let servers = results.start(way);
            within(32 * MIB, &format!("{way:?} {reason}"), servers.tools()).await;
            let failure = servers.failures().remove(0);
            assert!(failure.reason.contains(reason), "{failure}");
        }
    }
}

/// Sends pings, notifications and stray replies, and reads nothing.
async fn flood(pipe: &mut DuplexStream, rounds: usize) {
    for n in 0..rounds {
        let lines = [
            json!({ "jsonrpc": "2.0", "id": format!("p{n}"), "method": "ping" }),
            json!({ "jsonrpc": "2.0", "method": "notifications/tools/list_changed" }),
            json!({ "jsonrpc": "2.0", "method": "notifications/cancelled", "params": { "requestId": format!("p{}", n / 2) } }),
            json!({ "jsonrpc": "2.0", "id": -1, "result": {} }),
        ];
        pipe.write_all(lines.map(|line| format!("{line}\n")).concat().as_bytes()).await.unwrap();
    }
}

#[tokio::test]
async fn a_server_that_floods_and_does_not_read_still_gives_its_result() {
    let _turn = turn().await;
    let serve = async |pipe| {
        let results = Results::of_call(r#"{"structuredContent":7}"#.into());
        let mut lines = BufReader::new(pipe).lines();
        while let Ok(Some(line)) = lines.next_line().await {
            if line.contains("tools/call") {
                flood(lines.get_mut().get_mut(), 10_000).await;
            }
            if let Some((result, end)) = results.reply(line.as_bytes()) {
                _ = lines
                    .get_mut()
                    .write_all(format!("{{\"result\":{result}{end}").as_bytes())
                    .await;
            }
        }
    };
    let servers = Servers::start(
        Config::default().in_process("s", move |pipe| _ = tokio::spawn(serve(pipe))),
    );
    let call = run(&servers, Level::Standard, "await callTool('s:t')");
    assert_eq!(within(4 * MIB, "a flood", call).await.parse::<u8>().unwrap(), 7);
}

/// A client's end of `fuelcell mcp`, after the handshake.
async fn client() -> BufReader<DuplexStream> {
    let (ours, theirs) = tokio::io::duplex(64 << 10);
    let (reader, writer) = tokio::io::split(theirs);
    tokio::spawn(Server::new(SANDBOX.clone(), Servers::default()).serve_pipes(reader, writer));
    let mut client = BufReader::new(ours);
    let hello = HELLO.replace("serverInfo", "clientInfo").replace(r#""tools":{}"#, "");
    assert!(ask(&mut client, "initialize", &hello).await.contains("fuelcell"));
    client
        .write_all(b"{\"jsonrpc\":\"2.0\",\"method\":\"notifications/initialized\"}\n")
        .await
        .unwrap();
    client
}

async fn ask(client: &mut BufReader<DuplexStream>, method: &str, params: &str) -> String {
    for part in [r#"{"jsonrpc":"2.0","method":""#, method, r#"","params":"#, params, ",\"id\":7}\n"]
    {
        client.write_all(part.as_bytes()).await.unwrap();
    }
    let mut reply = String::new();
    client.read_line(&mut reply).await.unwrap();
    assert!(reply.contains(r#""id":7"#), "{reply}");
    reply
}

#[tokio::test]
async fn a_client_is_told_of_a_message_that_is_too_large_and_goes_on() {
    let _turn = turn().await;
    let mut client = client().await;
    for count in [100_000, 3_000_000] {
        let params = format!(r#"{{"name":"run_script","arguments":{{"a":{}}}}}"#, objects(count));
        let reply = ask(&mut client, "tools/call", &params);
        let reply = within(4 * params.len(), "a client's message", reply).await;
        assert!(reply.contains("16 MiB and 10,000 values"), "{reply}");
    }
    assert!(ask(&mut client, "ping", "{}").await.contains("result"));
}

#[tokio::test]
async fn a_client_that_floods_and_does_not_read_is_held_up() {
    let _turn = turn().await;
    let mut client = client().await;
    let is_held_up = async {
        for id in 0..100_000 {
            let ping = format!("{{\"jsonrpc\":\"2.0\",\"id\":{id},\"method\":\"ping\"}}\n");
            let write =
                tokio::time::timeout(Duration::from_secs(1), client.write_all(ping.as_bytes()));
            if write.await.is_err() {
                return true;
            }
        }
        false
    };
    assert!(within(128 * MIB, "a client's flood", is_held_up).await);
}
