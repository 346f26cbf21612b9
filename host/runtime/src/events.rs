use std::pin::Pin;
use std::task::{Context, Poll};

use futures_util::Stream;
use serde::Serialize;
use tokio::sync::mpsc;

use crate::{CallRecord, ConsoleLine};

/// Something that happened in a run, as [`Run::events`](crate::Run::events) streams it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Event {
    /// The script printed a line.
    Console(ConsoleLine),
    /// A tool was handed a call.
    CallStarted(CallRecord),
    /// A call was answered or denied.
    CallFinished(CallRecord),
}

/// The events of one run, as they happen. The stream ends with the run, and the run's limits
/// bound what it buffers.
#[derive(Debug)]
pub struct Events(pub(crate) mpsc::UnboundedReceiver<Event>);

impl Events {
    /// The next event, or `None` once the run has ended.
    pub async fn next(&mut self) -> Option<Event> {
        self.0.recv().await
    }
}

impl Stream for Events {
    type Item = Event;

    fn poll_next(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<Event>> {
        self.0.poll_recv(cx)
    }
}
