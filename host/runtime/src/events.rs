//! What a listener hears of a run.

use std::fmt;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};

use futures_util::stream::{self, BoxStream};
use futures_util::{Stream, StreamExt};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::sync::watch;

use crate::{CallRecord, ConsoleLine, ErrorCode, Json, Pending, Ruled};

/// Something that happened in a run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case", try_from = "Json")]
#[schemars(!try_from)]
#[non_exhaustive]
pub enum Event {
    /// The script printed a line.
    Console(ConsoleLine),
    /// A tool was handed a call.
    CallStarted(CallRecord),
    /// A call was answered or denied.
    CallFinished(CallRecord),
    /// A call waits for a ruling.
    Held(Pending),
    /// A call that waited got its ruling.
    Ruled(Ruled),
    /// The run parked into its journal, and gave up its instance.
    Paused,
    /// The run has its verdict. No event follows.
    Ended(Ending),
}

/// How a run ended. Its report has the rest.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Ending {
    /// Whether the run gave a value.
    pub success: bool,
    /// The code of its error, if it did not.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub code: Option<ErrorCode>,
}

/// An event with its place. A replay or a resume, in any process, gives it the same number.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", try_from = "Json")]
#[schemars(!try_from)]
#[non_exhaustive]
pub struct NumberedEvent {
    /// What happened.
    #[serde(flatten)]
    pub event: Event,
    /// Counts from 0 over the whole run.
    pub number: u64,
    /// The run's id.
    pub run_id: Arc<str>,
}

/// The text is read twice, because serde cannot keep JSON text inside a tagged enum.
impl TryFrom<Json> for Event {
    type Error = serde_json::Error;

    fn try_from(json: Json) -> serde_json::Result<Self> {
        #[derive(Deserialize)]
        struct Tagged {
            r#type: String,
        }
        Ok(match &*json.to::<Tagged>()?.r#type {
            "console" => Self::Console(json.to()?),
            "call_started" => Self::CallStarted(json.to()?),
            "call_finished" => Self::CallFinished(json.to()?),
            "held" => Self::Held(json.to()?),
            "ruled" => Self::Ruled(json.to()?),
            "paused" => Self::Paused,
            "ended" => Self::Ended(json.to()?),
            other => return Err(serde::de::Error::custom(format!("unknown event `{other}`"))),
        })
    }
}

impl TryFrom<Json> for NumberedEvent {
    type Error = serde_json::Error;

    fn try_from(json: Json) -> serde_json::Result<Self> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Place {
            number: u64,
            run_id: Arc<str>,
        }
        let Place { number, run_id } = json.to()?;
        Ok(Self { event: json.try_into()?, number, run_id })
    }
}

/// The events of one run, as they happen: each an [`Event`] or a [`NumberedEvent`]. The stream
/// ends with the run, and the run's limits bound what it buffers.
pub struct Events<T = Event> {
    numbered: std::sync::Mutex<BoxStream<'static, NumberedEvent>>,
    view: fn(NumberedEvent) -> T,
}

impl Events {
    /// The same events, with their numbers and the run's id.
    pub fn numbered(self) -> Events<NumberedEvent> {
        Events { numbered: self.numbered, view: |event| event }
    }

    /// Reads `log` from the number `from`, or else from the first event that no earlier process has
    /// emitted.
    pub(crate) fn new(log: watch::Receiver<Log>, run_id: Arc<str>, from: Option<u64>) -> Self {
        let events = stream::unfold((log, from.unwrap_or(0)), move |(mut log, next)| {
            let run_id = Arc::clone(&run_id);
            async move {
                let due = |log: &Log| if from.is_some() { next } else { next.max(log.old) };
                let seen = log.wait_for(|log| due(log) < log.events.len() as u64).await.ok()?;
                let (number, event) = (due(&seen), seen.events[due(&seen) as usize].clone());
                drop(seen);
                Some((NumberedEvent { event, number, run_id }, (log, number + 1)))
            }
        });
        Self { numbered: events.fuse().boxed().into(), view: |numbered| numbered.event }
    }
}

impl Events<NumberedEvent> {
    /// The same events, without their numbers.
    pub fn unnumbered(self) -> Events {
        Events { numbered: self.numbered, view: |numbered| numbered.event }
    }
}

impl<T> Events<T> {
    /// The next event, or `None` once the run has ended.
    pub async fn next(&mut self) -> Option<T> {
        StreamExt::next(self).await
    }
}

impl<T> Stream for Events<T> {
    type Item = T;

    fn poll_next(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<T>> {
        let view = self.view;
        let numbered = self.numbered.get_mut().expect("it only makes the stream `Sync`");
        numbered.poll_next_unpin(cx).map(|event| event.map(view))
    }
}

impl<T> fmt::Debug for Events<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Events").finish_non_exhaustive()
    }
}

/// All the events of a run so far, each at its number.
#[derive(Default)]
pub(crate) struct Log {
    events: Vec<Event>,
    /// How many of the events an earlier process has already emitted.
    old: u64,
}

/// Numbers a run's events, and logs them if anyone listens.
#[derive(Default)]
pub(crate) struct Emitter {
    log: Option<watch::Sender<Log>>,
    next: u64,
    /// Whether the events now come from the records of an earlier process.
    pub is_catching_up: bool,
    /// The number of each console line's event.
    pub line_numbers: Vec<u64>,
}

impl Emitter {
    pub fn subscribe(&mut self) -> watch::Receiver<Log> {
        self.log.get_or_insert_default().subscribe()
    }

    /// An emitter for another pass over the run from its start. The log takes no event twice.
    pub fn rewound(&self) -> Self {
        Self { log: self.log.clone(), next: 0, line_numbers: Vec::new(), ..*self }
    }

    pub fn next_number(&self) -> u64 {
        self.next
    }

    pub fn emit_line(&mut self, line: &ConsoleLine) {
        self.line_numbers.push(self.next);
        self.emit(|| Event::Console(line.clone()));
    }

    pub fn emit(&mut self, event: impl FnOnce() -> Event) {
        let number = self.next;
        self.next += 1;
        let Some(log) = &self.log else { return };
        log.send_if_modified(|log| {
            let is_new = number == log.events.len() as u64;
            if is_new {
                log.events.push(event());
                log.old += u64::from(self.is_catching_up);
            }
            is_new
        });
    }
}
