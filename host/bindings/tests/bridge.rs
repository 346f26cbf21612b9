//! Plays the host, as the packages do.

use std::collections::VecDeque;
use std::sync::mpsc::{Receiver, channel};

use fuelcell_bindings::{Agent, Answer, Bridge, JobMessage, Message, Sandbox, Work};
use serde_json::{Value, json};

struct Host {
    bridge: Bridge,
    notified: Receiver<()>,
    messages: VecDeque<JobMessage>,
    jobs: u32,
}

impl Host {
    fn new() -> Self {
        let (notify, notified) = channel();
        let bridge = Bridge::new(move || _ = notify.send(())).unwrap();
        Self { bridge, notified, messages: VecDeque::new(), jobs: 0 }
    }

    fn begin(&mut self, work: Work) -> u32 {
        self.jobs += 1;
        self.messages.extend(self.bridge.begin(self.jobs, work));
        self.jobs
    }

    fn next(&mut self) -> Message {
        loop {
            if let Some((_, message)) = self.messages.pop_front() {
                return message;
            }
            self.notified.recv().unwrap();
            self.messages.extend(self.bridge.take());
        }
    }

    fn answer(&mut self, ticket: u32, value: Value) {
        self.messages.extend(self.bridge.answer(ticket, Answer::new("value", value.to_string())));
    }

    /// Answers each question with what `answer` gives, until a job is done.
    fn finish(&mut self, mut answer: impl FnMut(&Message) -> Value) -> Value {
        loop {
            match self.next() {
                Message::Done(outcome) => return serde_json::from_str(&outcome).unwrap(),
                Message::Failed(reason) => return json!({ "failed": reason }),
                ref message @ (Message::Call { ticket, .. }
                | Message::Judge { ticket, .. }
                | Message::Append { ticket, .. }
                | Message::Ask { ticket, .. }) => self.answer(ticket, answer(message)),
                message => _ = answer(&message),
            }
        }
    }

    fn perform(&mut self, sandbox: &Sandbox, operation: Value) -> Value {
        self.begin(sandbox.work(&operation.to_string()).unwrap());
        self.finish(double)
    }
}

fn sandbox(mut options: Value) -> Sandbox {
    options["tools"] = json!({ "named": [{ "name": "double", "handler": 7 }] });
    options["cacheDir"] = env!("CARGO_TARGET_TMPDIR").into();
    Sandbox::new(&options.to_string()).unwrap()
}

fn double(message: &Message) -> Value {
    match message {
        Message::Call { handler: 7, call, .. } => json!(call.args.to::<i64>().unwrap() * 2),
        _ => Value::Null,
    }
}

fn run(code: &str, options: Value) -> Value {
    json!({ "run": { "request": { "code": code }, "options": options } })
}

#[test]
fn a_long_script_goes_on_without_the_host() {
    let (sandbox, mut host) = (sandbox(json!({})), Host::new());
    let code = "let n = 0; for (let i = 0; i < 900000; i++) n += i % 3; await tools.double(n)";
    host.begin(sandbox.work(&run(code, json!({})).to_string()).unwrap());
    assert_eq!(host.finish(double)["value"], 1_800_000);

    // Were it to keep the host's thread, this would end at its fuel limit.
    let endless = run("/(a+)+b/.test('a'.repeat(99))", json!({}));
    let job = host.begin(sandbox.work(&endless.to_string()).unwrap());
    host.messages.extend(host.bridge.cancel(job));
    assert_eq!(host.finish(double)["error"]["code"], "CANCELLED");
}

#[test]
fn a_cancelled_run_abandons_its_call_and_reports() {
    let (sandbox, mut host) = (sandbox(json!({})), Host::new());
    let job =
        host.begin(sandbox.work(&run("await tools.double(1)", json!({})).to_string()).unwrap());
    let Message::Call { ticket, .. } = host.next() else { panic!("no call") };
    host.messages.extend(host.bridge.cancel(job));
    assert!(matches!(host.next(), Message::Abandon { ticket: same } if same == ticket));
    assert_eq!(host.finish(double)["error"]["code"], "CANCELLED");
}

#[test]
fn a_paused_run_resumes_and_replays_from_its_text() {
    let (sandbox, mut host) = (sandbox(json!({ "ask": ["double"] })), Host::new());
    let paused = host.perform(&sandbox, run("await tools.double(4)", json!({})));
    let options = json!({ "rulings": [{ "id": 0, "action": "approve" }] });
    let done = host
        .perform(&sandbox, json!({ "run": { "journal": paused["journal"], "options": options } }));
    assert_eq!(done["value"], 8);
    assert_eq!(
        host.perform(&sandbox, json!({ "replay": { "journal": done["journal"] } }))["value"],
        8
    );
}

#[test]
fn the_host_judges_stores_rules_and_listens() {
    let (sandbox, mut host) = (sandbox(json!({ "policy": true })), Host::new());
    let code = "[await tools.double(1), await tools.double(2), await tools.double(3).catch(e => e.message)]";
    let options = json!({ "store": true, "events": true, "attend": true });
    host.begin(sandbox.work(&run(code, options).to_string()).unwrap());
    let (mut news, mut stored, mut last_event) = (Vec::new(), Vec::new(), String::new());
    let report = host.finish(|message| match message {
        Message::Judge { call, history, .. } => {
            news.push(serde_json::from_str::<Vec<Value>>(history).unwrap().len());
            json!(["allow", "ask", { "deny": "enough" }])[call.id as usize].clone()
        }
        Message::Ask { .. } => json!([{ "id": 1, "action": "answer", "value": 0 }]),
        Message::Append { lines, .. } => json!(stored.extend(lines.clone())),
        Message::Event(event) => json!(last_event.clone_from(event)),
        message => double(message),
    });
    assert_eq!(report["value"], json!([2, 0, "enough"]));
    assert_eq!(news, [0, 1, 1]);
    assert_eq!(report["journal"].as_str().unwrap().lines().collect::<Vec<_>>(), stored);
    assert!(last_event.contains(r#""type":"ended""#));
}

#[test]
fn a_started_run_takes_rulings_through_its_handle() {
    let (sandbox, mut host) = (sandbox(json!({ "ask": ["double"] })), Host::new());
    host.begin(
        sandbox.work(r#"{"start": {"request": {"code": "await tools.double(5)"}}}"#).unwrap(),
    );
    let Message::Started(live) = host.next() else { panic!("not started") };
    host.begin(live.work(r#""pending""#).unwrap());
    assert_eq!(host.finish(double)[0]["args"], 5);
    host.begin(live.work(r#"{"rule": [[{"id": 0, "action": "approve"}], null]}"#).unwrap());
    assert_eq!([host.finish(double), host.finish(double)], [Value::Null, Value::Null]);
    host.begin(live.work(r#""report""#).unwrap());
    assert_eq!(host.finish(double)["value"], 10);
}

#[test]
fn an_agent_keeps_its_own_state_apart_from_a_given_one() {
    let (agent, mut host) =
        (Agent::new(&sandbox(json!({})), r#"{"state": {"n": 1}}"#).unwrap(), Host::new());
    let mut call = |state: Value| {
        let arguments = json!({ "code": "store('n', await tools.double(load('n')))" });
        let call =
            json!({ "call": { "name": "run_script", "arguments": arguments, "state": state } });
        host.begin(agent.work(&call.to_string()).unwrap());
        host.finish(double)["state"].clone()
    };
    assert_eq!(call(json!({ "n": 10 })), json!({ "n": 20 }));
    assert_eq!(call(Value::Null), Value::Null);
    assert_eq!(agent.state().unwrap(), r#"{"n":2}"#);
}

#[test]
fn a_faulty_option_is_named() {
    let refusal = |options| Sandbox::new(options).err().unwrap().to_string();
    assert!(
        refusal(r#"{"limits": {"timeoutMs": "5"}}"#).starts_with("limits.timeoutMs: invalid type")
    );
    assert!(refusal(r#"{"alow": []}"#).contains("unknown field `alow`"));
    assert!(refusal(r#"{"allow": []}"#).starts_with("allow: an empty list"));
}

#[test]
fn the_committed_schema_is_fresh() {
    let schema = serde_json::to_string_pretty(&fuelcell_bindings::schema()).unwrap() + "\n";
    expect_test::expect_file!["../schema.json"].assert_eq(&schema);
}
