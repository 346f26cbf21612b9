//! Mock tools that keep a log of their own, and what the tests of journals share.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use fuelcell::{
    Call, ErrorCode, Journal, Json, PendingReason, Report, Sandbox, SandboxBuilder, Tool,
    ToolError, Tools,
};
use serde::Deserialize;
use serde_json::Value;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

/// What a call asks of its tool. The tool answers with the label.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Order {
    label: String,
    ms: u64,
    fails: bool,
    saw: Value,
}

/// A call that reached a tool.
#[derive(Clone, Debug)]
pub struct Effect {
    pub id: u32,
    pub key: String,
    pub label: String,
    pub saw: Value,
    pub answer: Result<Json, String>,
}

#[derive(Clone, Default)]
pub struct World(Arc<Mutex<Vec<Effect>>>);

impl World {
    pub fn with(effects: impl IntoIterator<Item = Effect>) -> Self {
        Self(Arc::new(Mutex::new(effects.into_iter().collect())))
    }

    /// `send` is asked about, `read` is idempotent, `later` defers, and `work` is plain.
    pub fn builder(&self) -> SandboxBuilder {
        let tools = ["work", "send", "later"].map(|name| self.tool(name));
        let tools = Tools::from_iter(tools).with(self.tool("read").idempotent());
        Sandbox::builder().tools(tools).ask("send")
    }

    pub fn sandbox(&self) -> Sandbox {
        self.builder().build().unwrap()
    }

    fn tool(&self, name: &str) -> Tool {
        let world = self.clone();
        Tool::new(name, move |Order { label, ms, fails, saw }, call: Call| {
            let answer = if fails { Err(format!("{label} failed")) } else { Ok(json(&label)) };
            let effect = Effect { id: call.id(), key: call.key(), label, saw, answer };
            world.0.lock().unwrap().push(effect.clone());
            async move {
                if ms > 0 {
                    tokio::time::sleep(Duration::from_millis(ms)).await;
                }
                if call.tool() == "later" {
                    return Err(ToolError::deferred());
                }
                effect.answer.map_err(ToolError::new)
            }
        })
    }

    pub fn effects(&self) -> Vec<Effect> {
        self.0.lock().unwrap().clone()
    }

    pub fn labels(&self) -> Vec<String> {
        self.effects().into_iter().map(|effect| effect.label).collect()
    }
}

pub fn json(value: &str) -> Json {
    Json::new(value).unwrap()
}

/// The report's journal, as another process would get it.
#[track_caller]
pub fn journal(report: &Report) -> Journal {
    let stored = serde_json::to_string(report.journal.as_ref().expect("a journal")).unwrap();
    serde_json::from_str(&stored).unwrap()
}

/// What a crash leaves just after the first record of `kind`.
pub fn cut_after(journal: &Journal, kind: &str) -> Journal {
    let last = journal.lines().position(|line| line.contains(&format!(r#""record":{{"{kind}""#)));
    Journal::from_lines(journal.lines().take(last.unwrap() + 1)).unwrap()
}

/// Changes each record, and gives it the checksum that the manual describes.
pub fn rewrite(journal: &Journal, change: impl Fn(&str) -> String) -> String {
    let run = xxh3_64(journal.run_id().as_bytes());
    let lines = (0..).zip(journal.lines()).map(|(index, line)| {
        let record = change(line.split_once(r#""record":"#).unwrap().1.strip_suffix('}').unwrap());
        let seed = if index == 0 { 0 } else { run.wrapping_add(index) };
        let sum = xxh3_64_with_seed(record.as_bytes(), seed);
        format!("{{\"sum\":\"{sum:016x}\",\"record\":{record}}}\n")
    });
    lines.collect()
}

pub fn pending(report: &Report) -> Vec<(u32, PendingReason)> {
    report.pending.iter().map(|call| (call.id, call.reason)).collect()
}

pub fn code(report: &Report) -> Option<ErrorCode> {
    report.error.as_ref().map(|error| error.code)
}

#[track_caller]
pub fn value(report: &Report) -> &str {
    report.value.as_ref().unwrap_or_else(|| panic!("no value: {report:?}")).text()
}

pub fn as_json(report: &Report) -> String {
    serde_json::to_string(report).unwrap()
}
