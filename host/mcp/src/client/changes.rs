//! Subscribes to changes of a server's tools. From protocol 2026-07-28, only subscribers are told
//! of them.

use std::sync::Arc;
use std::time::Duration;

use fuelcell::CancellationToken;
use rmcp::model::SubscriptionFilter;
use rmcp::{Peer, RoleClient};
use tokio::time::{Instant, sleep, timeout};

use super::wire::{Flag, Wire};

/// How long the first list waits for the subscription. One that comes later costs another list.
const PATIENCE: Duration = Duration::from_secs(1);
const FIRST_BACKOFF: Duration = Duration::from_millis(100);
const MAX_BACKOFF: Duration = Duration::from_secs(60);

/// Sets `is_stale` at each change, and wherever one may have been missed, until `ended`.
pub(super) async fn subscribe(
    peer: Peer<RoleClient>,
    wire: Arc<Wire>,
    is_stale: Arc<Flag>,
    ended: CancellationToken,
) {
    let tried = CancellationToken::new();
    wire.misses_changes.set(true);
    tokio::spawn(ended.run_until_cancelled_owned(follow(peer, wire, is_stale, tried.clone())));
    _ = timeout(PATIENCE, tried.cancelled()).await;
}

async fn follow(
    peer: Peer<RoleClient>,
    wire: Arc<Wire>,
    is_stale: Arc<Flag>,
    tried: CancellationToken,
) {
    let mut filter = SubscriptionFilter::new();
    filter.tools_list_changed = Some(true);
    let mut backoff = FIRST_BACKOFF;
    while !peer.is_transport_closed() && !wire.is_lost.get() {
        let began = Instant::now();
        if let Ok(mut changes) = peer.listen(filter.clone()).await {
            wire.misses_changes.set(false);
            is_stale.set(true);
            tried.cancel();
            while let Ok(Some(_)) = changes.next().await {
                is_stale.set(true);
            }
            wire.misses_changes.set(true);
            is_stale.set(true);
        }
        tried.cancel();
        if began.elapsed() > backoff {
            backoff = FIRST_BACKOFF;
        }
        sleep(backoff).await;
        backoff = MAX_BACKOFF.min(backoff * 2);
    }
}
