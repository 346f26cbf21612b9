//! Progress notifications.

use std::pin::pin;
use std::time::Duration;

use fuelcell::{Event, Events, Pending, RunHandle};
use rmcp::model::ProgressNotificationParam;
use tokio::time::{Instant, sleep_until, timeout};

use super::{Context, quoted};

/// How often progress is sent when nothing happens, since clients give up on a request that stays
/// silent.
const HEARTBEAT: Duration = Duration::from_secs(2);

/// Tells a client that asked for it what a run is doing.
pub(super) struct Progress<'a> {
    context: &'a Context,
    /// How many notifications have been sent. The protocol wants a figure that grows with each.
    sent: u32,
}

impl<'a> Progress<'a> {
    pub fn new(context: &'a Context) -> Self {
        Self { context, sent: 0 }
    }

    /// Waits as [`RunHandle::pending`] does, unless the client cancels its request.
    pub async fn follow(&mut self, run: &RunHandle, events: &mut Events) -> Option<Vec<Pending>> {
        let (mut pending, mut told) = (pin!(run.pending()), Instant::now());
        loop {
            let message = tokio::select! {
                biased;
                () = self.context.ct.cancelled() => return None,
                Some(event) = events.next() => match event {
                    Event::CallStarted(call) => format!("calling {}", quoted(&call.tool)),
                    _ => continue,
                },
                pending = &mut pending => return Some(pending),
                () = sleep_until(told + HEARTBEAT) => "running".into(),
            };
            told = Instant::now();
            self.tell(message).await;
        }
    }

    /// Waits for `answer` and sends progress meanwhile, since a person can take longer than a
    /// client waits for a silent request.
    pub async fn await_person<T>(&mut self, answer: impl Future<Output = T>) -> T {
        let mut answer = pin!(answer);
        loop {
            match timeout(HEARTBEAT, &mut answer).await {
                Ok(answer) => return answer,
                Err(_) => self.tell("waiting for approval".into()).await,
            }
        }
    }

    async fn tell(&mut self, message: String) {
        let Some(token) = self.context.meta.get_progress_token() else { return };
        self.sent += 1;
        let progress = ProgressNotificationParam::new(token, self.sent.into());
        _ = self.context.peer.notify_progress(progress.with_message(message)).await;
    }
}
