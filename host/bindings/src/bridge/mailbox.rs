//! The messages that wait for a host, and the jobs that wait for its answers.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tokio::sync::oneshot;

use super::{Answer, JobMessage, Message};

pub(super) struct Mailbox {
    contents: Mutex<Contents>,
    notify: Box<dyn Fn() + Send + Sync>,
}

#[derive(Default)]
struct Contents {
    messages: Vec<JobMessage>,
    /// Whether the host will take the messages without being notified again.
    is_expected: bool,
    last_ticket: u32,
    waiting: BTreeMap<u32, oneshot::Sender<Answer>>,
}

impl Mailbox {
    pub fn new(notify: impl Fn() + Send + Sync + 'static) -> Self {
        Self { contents: Mutex::default(), notify: Box::new(notify) }
    }

    fn contents(&self) -> MutexGuard<'_, Contents> {
        self.contents.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Holds back notifications until the next [`take`](Self::take).
    pub fn expect_host(&self) {
        self.contents().is_expected = true;
    }

    pub fn take(&self) -> Vec<JobMessage> {
        let mut contents = self.contents();
        contents.is_expected = false;
        std::mem::take(&mut contents.messages)
    }

    pub fn answer(&self, ticket: u32, answer: Answer) {
        let waiting = self.contents().waiting.remove(&ticket);
        _ = waiting.map(|job| job.send(answer));
    }
}

/// What one job uses to send messages to its host.
#[derive(Clone)]
pub struct Host {
    pub(super) mailbox: Arc<Mailbox>,
    pub(super) job: u32,
}

impl Host {
    pub fn tell(&self, message: Message) {
        let mut contents = self.mailbox.contents();
        contents.messages.push((self.job, message));
        let is_expected = std::mem::replace(&mut contents.is_expected, true);
        drop(contents);
        if !is_expected {
            (self.mailbox.notify)();
        }
    }

    /// Sends the message that `message` makes of a new ticket, and waits for its answer.
    pub async fn ask(&self, message: impl FnOnce(u32) -> Message) -> Answer {
        let (sender, answer) = oneshot::channel();
        let ticket = {
            let mut contents = self.mailbox.contents();
            let number = contents.last_ticket.wrapping_add(1);
            contents.last_ticket = number;
            contents.waiting.insert(number, sender);
            Ticket { host: self, number }
        };
        self.tell(message(ticket.number));
        let answer = answer.await;
        // The mailbox has let go of the sender, so there is nothing to abandon.
        std::mem::forget(ticket);
        answer.unwrap_or_else(|_| Answer::Hidden("the host has gone".into()))
    }
}

/// A question that waits for its answer. Dropping it tells the host to abandon the question.
struct Ticket<'a> {
    host: &'a Host,
    number: u32,
}

impl Drop for Ticket<'_> {
    fn drop(&mut self) {
        let unanswered = self.host.mailbox.contents().waiting.remove(&self.number);
        if unanswered.is_some() {
            self.host.tell(Message::Abandon { ticket: self.number });
        }
    }
}
