//! Times as the store keeps them, and waiting for another process.

use std::time::{Duration, SystemTime};

/// Milliseconds since the Unix epoch.
pub(crate) fn now() -> i64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, millis)
}

/// The time that is `duration` from now.
pub(crate) fn after(duration: Duration) -> i64 {
    now().saturating_add(millis(duration))
}

pub(crate) fn millis(duration: Duration) -> i64 {
    duration.as_millis().try_into().unwrap_or(i64::MAX)
}

/// A time of the store or of a journal, in UTC and in the form of RFC 3339.
pub fn timestamp(millis: u64) -> String {
    humantime::format_rfc3339_seconds(SystemTime::UNIX_EPOCH + Duration::from_millis(millis))
        .to_string()
}

/// Waits a little longer each time, for what another process is to do.
pub(crate) struct Backoff(Duration);

impl Backoff {
    pub fn new() -> Self {
        Self(Duration::from_millis(1))
    }

    pub async fn wait(&mut self) {
        tokio::time::sleep(self.0).await;
        self.0 = (self.0 * 3 / 2).min(Duration::from_millis(250));
    }
}
