use std::time::Duration;

use fuelcell::{Event, Json, Report, Run};
use rmcp::model::ProgressNotificationParam;
use tokio::time::{Instant, timeout_at};

use super::Context;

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
        let Some(token) = self.context.meta.get_progress_token() else { return run.await };
        let mut events = run.events();
        let tell = async {
            let mut told = Instant::now();
            loop {
                let message = match timeout_at(told + HEARTBEAT, events.next()).await {
                    Ok(Some(Event::CallStarted(call))) => {
                        format!("calling {}", Json::new(&*call.tool).expect("it is text").visible())
                    }
                    Ok(Some(_)) => continue,
                    Ok(None) => break,
                    Err(_) => "running".into(),
                };
                (self.sent, told) = (self.sent + 1, Instant::now());
                let progress = ProgressNotificationParam::new(token.clone(), self.sent.into());
                _ = self.context.peer.notify_progress(progress.with_message(message)).await;
            }
        };
        tokio::join!(run.into_future(), tell).0
    }
}
