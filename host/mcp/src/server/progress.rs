//! Progress notifications.

use std::time::Duration;

use fuelcell::{Event, Report, Run};
use rmcp::model::ProgressNotificationParam;
use tokio::time::{Instant, timeout, timeout_at};

use super::{Context, quoted};

/// Clients give up on a request that stays silent, as one with a slow tool would.
const HEARTBEAT: Duration = Duration::from_secs(2);

/// Tells a client that asked for it what a run is doing.
pub(super) struct Progress<'a> {
    context: &'a Context,
    /// The protocol wants a figure that grows with each notification.
    sent: u32,
}

impl<'a> Progress<'a> {
    pub fn new(context: &'a Context) -> Self {
        Self { context, sent: 0 }
    }

    pub async fn follow(&mut self, mut run: Run) -> Report {
        if self.context.meta.get_progress_token().is_none() {
            return run.await;
        }
        let mut events = run.events();
        let tell = async {
            let mut told = Instant::now();
            loop {
                let message = match timeout_at(told + HEARTBEAT, events.next()).await {
                    Ok(Some(Event::CallStarted(call))) => {
                        format!("calling {}", quoted(&call.tool))
                    }
                    Ok(Some(_)) => continue,
                    Ok(None) => break,
                    Err(_) => "running".into(),
                };
                told = Instant::now();
                self.tell(message).await;
            }
        };
        tokio::join!(run.into_future(), tell).0
    }

    /// A person can take longer over a question than a client waits for a silent request.
    pub async fn await_person<T>(&mut self, answer: impl Future<Output = T>) -> T {
        let mut answer = std::pin::pin!(answer);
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
