//! One question about all the calls that are pending together, and what its answer means.

use std::collections::BTreeSet;
use std::sync::Arc;

use fuelcell::{Json, Pending, PendingReason, Ruling};
use rmcp::model::{ElicitRequest, ElicitRequestParams};
use serde_json::{Value, json};

use super::quoted;

/// The most calls in one question. The rest come in the next.
const MAX_CALLS: usize = 200;
/// The room for all arguments, which is more than a person reads in a dialog. The calls share it,
/// down to a least share for each.
const MAX_ARGUMENT_CHARS: usize = 10_000;
const MIN_CHARS_PER_CALL: usize = 400;
const MAX_MEMBERS: usize = 20;

/// The calls that a person is asked about.
#[derive(Clone, Default)]
pub(super) struct Question(Vec<Pending>);

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Answer {
    Once,
    ForRun,
    ForConnection,
    Deny,
}

const CHOICES: [(Answer, &str, &str); 4] = [
    (Answer::Once, "once", "Allow once"),
    (Answer::ForRun, "run", "Allow these tools for this run"),
    (Answer::ForConnection, "connection", "Allow these tools for this connection"),
    (Answer::Deny, "deny", "Deny"),
];

impl Question {
    /// Takes the calls that a yes or a no settles. Any other needs an answer, which no dialog gives.
    pub fn about<'a>(pending: impl IntoIterator<Item = &'a Pending>) -> Option<Self> {
        let asks = pending.into_iter().filter(|call| call.reason == PendingReason::Ask);
        Some(Self(asks.take(MAX_CALLS).cloned().collect())).filter(|it| !it.0.is_empty())
    }

    pub fn has(&self, id: u32) -> bool {
        self.0.iter().any(|call| call.id == id)
    }

    pub fn ids(&self) -> impl Iterator<Item = u32> {
        self.0.iter().map(|call| call.id)
    }

    pub fn tools(&self) -> BTreeSet<Arc<str>> {
        self.0.iter().map(|call| Arc::clone(&call.tool)).collect()
    }

    /// The question as a form. Its field is required and has no default, as some clients accept any
    /// form that needs no input, with nobody there.
    pub fn form(&self, has_connection: bool) -> ElicitRequest {
        let choices =
            CHOICES.iter().filter(|(it, ..)| has_connection || *it != Answer::ForConnection);
        let (names, titles): (Vec<_>, Vec<_>) =
            choices.map(|&(_, name, title)| (name, title)).unzip();
        let field =
            json!({ "type": "string", "title": "Decision", "enum": names, "enumNames": titles });
        let schema = json!({ "type": "object", "properties": { "decision": field }, "required": ["decision"] });
        ElicitRequest::new(ElicitRequestParams::FormElicitationParams {
            meta: None,
            message: self.message(),
            requested_schema: serde_json::from_value(schema).expect("it is the schema of a form"),
        })
    }

    /// The text of the question. What the script wrote appears only as JSON on one line, so it
    /// cannot pass for another call.
    fn message(&self) -> String {
        let count = self.0.len();
        let mut message = match count {
            1 => "The script wants to make this call:".to_owned(),
            _ => format!("The script wants to make these {count} calls:"),
        };
        let (share, mut is_cut) = ((MAX_ARGUMENT_CHARS / count).max(MIN_CHARS_PER_CALL), false);
        let mut shown = |json: &Json, room| {
            let short = json.shortened(room);
            is_cut |= short != *json;
            short.visible()
        };
        let is_plain = |name: &str| {
            name.len() < 50 && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        };
        for (number, call) in (1..).zip(&self.0) {
            message += &format!("\n\n{number}. {}", quoted(&call.tool));
            match call
                .args
                .members()
                .filter(|all| all.len() <= MAX_MEMBERS && all.iter().all(|it| is_plain(&it.0)))
            {
                Some(members) => {
                    for (name, value) in &members {
                        let room = (share / members.len()).max(MIN_CHARS_PER_CALL / 2);
                        message += &format!("\n   {name}: {}", shown(value, room));
                    }
                }
                None => message += &format!("\n   {}", shown(&call.args, share)),
            }
        }
        if is_cut {
            message + "\n\nSome arguments are too long to show in full, and are cut at each …."
        } else {
            message
        }
    }

    pub fn rulings(&self, answer: Answer, by: &str) -> Vec<Ruling> {
        self.ids().map(|id| answer.ruling(id).by(by)).collect()
    }
}

impl Answer {
    pub fn ruling(self, id: u32) -> Ruling {
        let ruling = match self {
            Self::Once => Ruling::approve(id),
            Self::ForRun => Ruling::approve(id).for_tool(),
            Self::ForConnection => {
                Ruling::approve(id).for_tool().because("allowed for the connection")
            }
            Self::Deny => Ruling::deny(id),
        };
        ruling.pending_for(PendingReason::Ask)
    }

    /// Reads an elicitation's result. A form that was dismissed, or accepted empty, is no answer.
    pub fn of(result: &Value) -> Option<Self> {
        match result["action"].as_str()? {
            "decline" => Some(Self::Deny),
            "accept" => CHOICES
                .iter()
                .find(|(_, name, _)| result["content"]["decision"] == *name)
                .map(|it| it.0),
            _ => None,
        }
    }
}
