//! The client's pipes, with a bound on each message and on all that are not yet answered.
//!
//! rmcp bounds only the length of a line, and its tree of one can take a hundred times that.

use std::io;

use fuelcell::CancellationToken;
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use rmcp::model::{
    ClientJsonRpcMessage, ClientNotification, JsonRpcMessage, RequestId, ServerJsonRpcMessage,
};
use rmcp::transport::Transport;
use rmcp::transport::async_rw::AsyncRwTransport;
use rmcp::{ErrorData, RoleServer};
use tokio::io::{AsyncRead, AsyncWrite, Empty};

use crate::json_parts::{count_values, fields, items};
use crate::lines::{Line, Lines, Outline};
use crate::unanswered::Unanswered;

const MAX_MESSAGE_BYTES: usize = 16 << 20;
const MAX_MESSAGE_VALUES: usize = 10_000;
const TOO_LARGE: &str = "a message may have 16 MiB and 10,000 values";
/// The memory that all open requests may take. Each counts as its text, its tree and its task.
const MAX_OPEN_BYTES: usize = 256 << 20;
const VALUE_BYTES: usize = 512;
const TASK_BYTES: usize = 16 << 10;

pub(super) struct ClientPipes<R, W: AsyncWrite> {
    lines: Lines<R>,
    /// What is left of a batch, whose requests are each answered as if they had come alone.
    batch: std::vec::IntoIter<String>,
    writer: AsyncRwTransport<RoleServer, Empty, W>,
    unanswered: Unanswered,
    /// An error of our own that is being written. Nothing is read meanwhile.
    refusal: Option<BoxFuture<'static, io::Result<()>>>,
    /// Is cancelled at the end of the input, since rmcp would let requests go on for five seconds
    /// more.
    ended: CancellationToken,
}

impl<R: AsyncRead + Unpin, W: AsyncWrite + Send + Unpin + 'static> ClientPipes<R, W> {
    pub fn new(reader: R, writer: W, ended: CancellationToken) -> Self {
        Self {
            lines: Lines::new(reader),
            batch: Default::default(),
            writer: AsyncRwTransport::new(tokio::io::empty(), writer),
            unanswered: Unanswered::new(MAX_OPEN_BYTES),
            refusal: None,
            ended,
        }
    }

    fn admit(&mut self, line: Line) -> Option<ClientJsonRpcMessage> {
        let text = match line {
            Line::Whole(text) => text,
            Line::TooLong { outline, .. } => return self.refuse(&outline, TOO_LARGE),
        };
        let values = count_values(&text);
        if values > MAX_MESSAGE_VALUES {
            return self.refuse(&text, TOO_LARGE);
        }
        if items(&text).next().is_some() && items(&text).all(|it| it.starts_with('{')) {
            self.batch = items(&text).map(String::from).collect::<Vec<_>>().into_iter();
            return None;
        }
        let Ok(message) = serde_json::from_str::<ClientJsonRpcMessage>(&text) else {
            return self.refuse(&text, "it is not well-formed JSON-RPC");
        };
        let share = (text.len() + values * VALUE_BYTES + TASK_BYTES) as u32;
        match &message {
            // The request is refused, because waiting for room would leave unread the cancellations
            // and answers that free it.
            JsonRpcMessage::Request(request) if !self.unanswered.admit(&request.id, share) => {
                return self.refuse(&text, "too many requests are open, or one has this id");
            }
            JsonRpcMessage::Notification(_) if fields(&text, ["id"]) != [None] => {
                return self.refuse(&text, "an id is a string or an integer");
            }
            // A cancelled request gets no answer, so its share is freed here.
            JsonRpcMessage::Notification(it) => {
                if let ClientNotification::CancelledNotification(cancelled) = &it.notification {
                    drop(cancelled.params.request_id.as_ref().map(|id| self.unanswered.take(id)));
                }
            }
            _ => {}
        }
        Some(message)
    }

    /// Answers `text` with an error if it is a request, and fails our own request if it is a reply.
    fn refuse(&mut self, text: &str, reason: &'static str) -> Option<ClientJsonRpcMessage> {
        let outline = Outline::of(text);
        let [id, method] = fields(&outline, ["id", "method"]);
        let has_id = id.is_some();
        let id: Option<RequestId> = id.and_then(|id| serde_json::from_str(id).ok());
        let error = ErrorData::invalid_request(reason, None);
        match (id, method) {
            (Some(id), None) => return Some(JsonRpcMessage::error(error, Some(id))),
            (None, Some(_)) if !has_id => {}
            // Text that is not JSON gets no answer, since that might be echoed back without end.
            (None, None) if !text.trim_start().starts_with(['{', '[']) => {}
            (id, _) => {
                self.refusal = Some(self.writer.send(JsonRpcMessage::error(error, id)).boxed())
            }
        }
        None
    }
}

impl<R, W> Transport<RoleServer> for ClientPipes<R, W>
where
    R: AsyncRead + Send + Unpin,
    W: AsyncWrite + Send + Unpin + 'static,
{
    type Error = io::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        let share = self.unanswered.answer(&message);
        self.writer.send(message).inspect(|_| drop(share))
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        loop {
            if let Some(refusal) = &mut self.refusal {
                _ = refusal.await;
                self.refusal = None;
            }
            let line = match self.batch.next() {
                Some(text) => Some(Line::Whole(text)),
                None => self.lines.next(|bytes| bytes <= MAX_MESSAGE_BYTES).await,
            };
            let Some(line) = line else {
                self.ended.cancel();
                return None;
            };
            if let Some(message) = self.admit(line) {
                return Some(message);
            }
        }
    }

    async fn close(&mut self) -> io::Result<()> {
        // An error that is being written may hold the writer's lock.
        self.refusal = None;
        self.writer.close().await
    }
}
