//! A run's events: from its handle while it is here, and otherwise from replays of its journal.

use std::sync::Arc;
use std::time::Instant;

use fuelcell::{Event, NumberedEvent, RunError};
use futures_util::{FutureExt, StreamExt};
use serde_json::json;
use tokio::sync::mpsc;

use super::{Live, Place, Runs};
use crate::error::warn_on_error;
use crate::store::Backoff;
use crate::{Result, Summary};

/// A replay costs what the script has computed, so a listener rests this many times as long.
const REST_PER_REPLAY: u32 = 10;

impl Runs {
    /// The events from the number `from` on, up to the last one unless the server or the store stops.
    pub(crate) fn follow(&self, id: &str, from: u64) -> mpsc::Receiver<NumberedEvent> {
        let (runs, id, (to, events)) = (self.clone(), id.to_owned(), mpsc::channel(16));
        tokio::spawn(async move {
            warn_on_error("events could not be read", runs.send_events(&id, from, to).await)
        });
        events
    }

    async fn send_events(
        &self,
        id: &str,
        mut next: u64,
        to: mpsc::Sender<NumberedEvent>,
    ) -> Result<()> {
        let (mut records, mut backoff) = (0, Backoff::new());
        while !to.is_closed() && !self.0.stopping.is_cancelled() {
            match self.find(id).await? {
                Place::Here(live) => {
                    let (mut events, outbox) = (live.handle.events(next), Arc::clone(&live.outbox));
                    // The reference is dropped, so that a listener does not keep a parked run in
                    // this process.
                    drop(live);
                    while let Some(event) = events.next().await {
                        // A listener must hear of nothing that a crash could still undo.
                        if outbox.flush().await.is_err() {
                            break;
                        }
                        let event = corrected(event, outbox.flags().failure.as_deref());
                        let is_last = matches!(event.event, Event::Ended(_));
                        next = event.number + 1;
                        if to.send(event).await.is_err() || is_last {
                            return Ok(());
                        }
                    }
                }
                Place::Stored(run) if run.status.has_ended() || run.origin.records != records => {
                    let (has_ended, began) = (run.status.has_ended(), Instant::now());
                    (records, backoff) = (run.origin.records, Backoff::new());
                    let events = self.replay_events(*run, next).await?;
                    let cost = began.elapsed();
                    for event in events {
                        next = event.number + 1;
                        _ = to.send(event).await;
                    }
                    if has_ended {
                        break;
                    }
                    tokio::time::sleep(cost * REST_PER_REPLAY).await;
                }
                Place::Stored(_) => {}
            }
            backoff.wait().await;
        }
        Ok(())
    }

    /// The events so far, from the number `from` on. `live` is the run, if it is known to be here.
    pub(crate) async fn past_events(
        &self,
        id: &str,
        live: Option<&Live>,
        from: u64,
    ) -> Result<Vec<NumberedEvent>> {
        let Some(live) = live else {
            return self.replay_events(self.0.store.summary(id).await?, from).await;
        };
        let (mut events, failure) = (live.handle.events(from), live.outbox.flags().failure.clone());
        let ready = || tokio::task::unconstrained(events.next()).now_or_never().flatten();
        Ok(std::iter::from_fn(ready).map(|event| corrected(event, failure.as_deref())).collect())
    }

    async fn replay_events(&self, run: Summary, from: u64) -> Result<Vec<NumberedEvent>> {
        let record = self.0.store.record(run).await?;
        let (has_verdict, failure) = (record.journal.has_ended(), record.summary.origin.failure);
        let _turn = self.0.replays.acquire().await;
        let events = self.0.setup.sandbox.replay(record.journal).start().events(0);
        let mut events: Vec<_> =
            events.map(|event| corrected(event, failure.as_ref())).collect().await;
        if let Some(error) = failure.filter(|_| !has_verdict) {
            let (number, id) = (events.len(), record.summary.run_id);
            let ended = json!({"type": "ended", "success": false, "code": error.code, "number": number, "runId": id});
            events.push(serde_json::from_str(&ended.to_string())?);
        }
        events.retain(|event| event.number >= from);
        Ok(events)
    }
}

/// Makes the last event report the `failure` that took the place of the journal's verdict.
fn corrected(mut numbered: NumberedEvent, failure: Option<&RunError>) -> NumberedEvent {
    if let (Event::Ended(ending), Some(error)) = (&mut numbered.event, failure) {
        (ending.success, ending.code) = (false, Some(error.code));
    }
    numbered
}
