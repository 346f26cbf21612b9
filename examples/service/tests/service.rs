//! The service as its clients see it, over loopback.

use std::io::{BufRead, BufReader, Write};
use std::net::{Ipv4Addr, SocketAddr, TcpStream};
use std::path::Path;
use std::time::Duration;

use fuelcell_service::{Database, Service};
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio::runtime::Runtime;

const REFUND: &str = "await callTool('orders:refund', { id: 1 })";
const REFUNDED: &str = "(await callTool('orders:list')).filter(o => o.refunded).map(o => o.item)";
const WAIT: &str = "await new Promise(resolve => setTimeout(resolve, 20_000))";
const APPROVE: &str = r#"{"approve": [0]}"#;

struct Server {
    acme: Client,
    globex: Client,
    _runtime: Runtime,
}

struct Client {
    address: SocketAddr,
    key: String,
}

struct Response {
    status: u16,
    body: BufReader<TcpStream>,
}

impl Server {
    fn start(folder: impl AsRef<Path>) -> Self {
        let runtime = Runtime::new().unwrap();
        let database = Database::open(folder.as_ref().join("service.db")).unwrap();
        let listener = runtime.block_on(TcpListener::bind((Ipv4Addr::LOCALHOST, 0))).unwrap();
        let address = listener.local_addr().unwrap();
        let keys = runtime.block_on(database.keys()).unwrap();
        let [acme, globex] = [0, 1].map(|index| Client { address, key: keys[index].1.clone() });
        runtime.spawn(Service::new(database).unwrap().serve(listener));
        Self { acme, globex, _runtime: runtime }
    }
}

impl Client {
    /// In HTTP/1.0 a streamed body comes as it is, with no chunks to decode.
    fn send(&self, request: &str, body: &str) -> Response {
        let mut socket = TcpStream::connect(self.address).unwrap();
        let (key, length) = (&self.key, body.len());
        let request = format!(
            "{request} HTTP/1.0\r\nAuthorization: Bearer {key}\r\n\
             Content-Type: application/json\r\nContent-Length: {length}\r\n\r\n{body}"
        );
        socket.write_all(request.as_bytes()).unwrap();
        let mut body = BufReader::new(socket);
        let lines = (&mut body).lines().map(Result::unwrap);
        let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
        Response { status: head[0].split(' ').nth(1).unwrap().parse().unwrap(), body }
    }

    /// Gives the run's id, and the rest of the response.
    fn run(&self, script: &str) -> (String, Response) {
        let mut response = self.send("POST /runs", script);
        (response.next().unwrap()["id"].as_str().unwrap().into(), response)
    }

    fn value(&self, script: &str) -> Value {
        self.run(script).1.report()["value"].take()
    }

    fn pause(&self, script: &str) -> String {
        let (id, response) = self.run(script);
        assert_eq!(response.report()["pending"][0]["reason"], "ask");
        id
    }

    fn resume(&self, id: &str, rulings: &str) -> Response {
        self.send(&format!("POST /runs/{id}/resume"), rulings)
    }

    fn show(&self, id: &str) -> Response {
        self.send(&format!("GET /runs/{id}"), "")
    }
}

impl Response {
    fn report(self) -> Value {
        self.last().unwrap()
    }
}

impl Iterator for Response {
    type Item = Value;

    fn next(&mut self) -> Option<Value> {
        (&mut self.body).lines().next().map(|line| serde_json::from_str(&line.unwrap()).unwrap())
    }
}

#[test]
fn a_script_sees_only_its_tenants_rows() {
    let folder = tempfile::tempdir().unwrap();
    let server = Server::start(&folder);
    let items = "(await callTool('orders:list')).map(order => order.item)";
    assert_eq!(server.acme.value(items), json!(["anvil", "rope", "magnet"]));
    assert_eq!(server.globex.value(items), json!(["laser"]));

    let id = server.globex.pause("await callTool('orders:refund', { id: 2, tenant: 'acme' })");
    let report = server.globex.resume(&id, APPROVE).report();
    assert_eq!(report["error"]["message"], "there is no order 2 to refund");

    let stranger = Client { key: "unknown".into(), ..server.acme };
    assert_eq!(stranger.send("POST /runs", items).status, 401);
}

#[test]
fn events_come_in_order_between_the_id_and_the_report() {
    let folder = tempfile::tempdir().unwrap();
    let server = Server::start(&folder);
    let response = server.acme.send("POST /runs", "console.log(await callTool('orders:list'))");
    let types: Vec<_> = response.map(|mut line| line["type"].take()).collect();
    assert_eq!(types, ["run", "call_started", "call_finished", "console", "ended", "report"]);
}

#[test]
fn a_disconnect_cancels_the_run() {
    let folder = tempfile::tempdir().unwrap();
    let server = Server::start(&folder);
    let (id, mut response) = server.acme.run(&format!("console.log('waiting'); {WAIT}"));
    assert_eq!(response.next().unwrap()["text"], "waiting");
    drop(response);

    let report = loop {
        let report = server.acme.show(&id).report();
        // That is the code of a journal which has no verdict yet.
        if report["error"]["code"] != "INVALID_REQUEST" {
            break report;
        }
        std::thread::sleep(Duration::from_millis(10));
    };
    assert_eq!(report["error"]["code"], "CANCELLED");
}

#[test]
fn an_approval_resumes_the_run_after_a_restart() {
    let folder = tempfile::tempdir().unwrap();
    let id = Server::start(&folder).acme.pause(REFUND);

    let server = Server::start(&folder);
    assert_eq!(server.acme.value(REFUNDED), json!([]));
    assert_eq!(server.acme.resume(&id, APPROVE).report()["value"], 12000);
    assert_eq!(server.acme.value(REFUNDED), json!(["anvil"]));
    assert_eq!(server.globex.value(REFUNDED), json!([]));
}

#[test]
fn a_denied_call_is_not_made() {
    let folder = tempfile::tempdir().unwrap();
    let server = Server::start(&folder);
    let report = server.acme.resume(&server.acme.pause(REFUND), r#"{"deny": [0]}"#).report();
    assert_eq!(report["calls"][0]["outcome"], "denied");
    assert_eq!(server.acme.value(REFUNDED), json!([]));
}

#[test]
fn a_live_run_cannot_be_resumed() {
    let folder = tempfile::tempdir().unwrap();
    let server = Server::start(&folder);
    let id = server.acme.pause(&format!("{REFUND}; {WAIT}"));
    let _live = server.acme.resume(&id, APPROVE);
    assert_eq!(server.acme.resume(&id, APPROVE).status, 409);
    assert_eq!(server.globex.resume(&id, APPROVE).status, 404);
}

#[test]
fn another_tenant_can_neither_see_nor_resume_a_run() {
    let folder = tempfile::tempdir().unwrap();
    let server = Server::start(&folder);
    let id = server.acme.pause(REFUND);
    assert_eq!(server.globex.show(&id).status, 404);
    assert_eq!(server.globex.resume(&id, APPROVE).status, 404);
    assert_eq!(server.acme.show(&id).report()["pending"][0]["tool"], "orders:refund");
}
