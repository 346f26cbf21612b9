//! Bounds the requests that a peer has open. rmcp starts a task for each, and queues every reply.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::{Arc, Mutex, MutexGuard};

use rmcp::model::{JsonRpcMessage, RequestId};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

pub(crate) struct Unanswered {
    room: Arc<Semaphore>,
    shares: Mutex<HashMap<RequestId, OwnedSemaphorePermit>>,
}

impl Unanswered {
    pub fn new(room: usize) -> Self {
        Self { room: Arc::new(Semaphore::new(room)), shares: Mutex::default() }
    }

    fn shares(&self) -> MutexGuard<'_, HashMap<RequestId, OwnedSemaphorePermit>> {
        self.shares.lock().expect("nothing panics under this lock")
    }

    /// Takes a share of the room for a request, unless there is too little or its id is in use.
    pub fn admit(&self, id: &RequestId, share: u32) -> bool {
        match (
            self.shares().entry(id.clone()),
            Arc::clone(&self.room).try_acquire_many_owned(share),
        ) {
            (Entry::Vacant(entry), Ok(share)) => {
                entry.insert(share);
                true
            }
            _ => false,
        }
    }

    pub fn contains(&self, id: &RequestId) -> bool {
        self.shares().contains_key(id)
    }

    /// The request's share, which is free again once it is dropped.
    pub fn take(&self, id: &RequestId) -> Option<OwnedSemaphorePermit> {
        self.shares().remove(id)
    }

    /// The share of the request that `message` answers, to hold until that is written.
    pub fn answer<A, B, C>(
        &self,
        message: &JsonRpcMessage<A, B, C>,
    ) -> Option<OwnedSemaphorePermit> {
        match message {
            JsonRpcMessage::Response(response) => self.take(&response.id),
            JsonRpcMessage::Error(error) => self.take(error.id.as_ref()?),
            _ => None,
        }
    }
}
