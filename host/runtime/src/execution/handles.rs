//! The run's side of its handles.

use std::task::{Context, Poll, ready};
use std::time::Duration;

use tokio::sync::{mpsc, oneshot};
use tokio::time::Instant;

use crate::{Pending, Report, Ruling, RunError};

/// Tells whoever sent some rulings whether the run has taken them.
pub(super) type Confirmation = oneshot::Sender<Result<(), Box<RunError>>>;

pub(crate) enum Command {
    Rule(Vec<Ruling>, Confirmation),
    Pending(oneshot::Sender<Vec<Pending>>),
    Report(oneshot::Sender<Report>),
    Pause,
}

/// The commands of a run's handles, and the replies that they wait for. The default is a run with
/// no handle.
#[derive(Default)]
pub(crate) struct Handles {
    commands: Option<mpsc::UnboundedReceiver<Command>>,
    wants_pause: bool,
    /// The handles that wait until the run can do nothing more without a ruling.
    for_pending: Vec<oneshot::Sender<Vec<Pending>>>,
    for_report: Vec<oneshot::Sender<Report>>,
    /// The senders of rulings that are taken and not yet stored.
    unconfirmed: Vec<Confirmation>,
    idle_since: Option<Instant>,
}

impl Handles {
    pub fn new() -> (mpsc::UnboundedSender<Command>, Self) {
        let (sender, commands) = mpsc::unbounded_channel();
        (sender, Self { commands: Some(commands), ..Self::default() })
    }

    pub(super) fn wants_pause(&self) -> bool {
        self.wants_pause
    }

    /// Whether a ruling may still come.
    pub(super) fn may_rule(&self) -> bool {
        self.commands.is_some() && !self.wants_pause
    }

    /// Takes the next command. Rulings are returned to the caller, and any other command is
    /// recorded here.
    pub(super) fn poll(
        &mut self,
        cx: &mut Context<'_>,
    ) -> Poll<Option<(Vec<Ruling>, Confirmation)>> {
        fn enlist<T>(waiting: &mut Vec<oneshot::Sender<T>>, sender: oneshot::Sender<T>) {
            waiting.retain(|earlier| !earlier.is_closed());
            waiting.push(sender);
        }
        let Some(commands) = &mut self.commands else { return Poll::Pending };
        match ready!(commands.poll_recv(cx)) {
            Some(Command::Rule(rulings, sender)) => return Poll::Ready(Some((rulings, sender))),
            Some(Command::Pending(sender)) => enlist(&mut self.for_pending, sender),
            Some(Command::Report(sender)) => enlist(&mut self.for_report, sender),
            Some(Command::Pause) => self.wants_pause = true,
            None => self.commands = None,
        }
        Poll::Ready(None)
    }

    /// Answers the handles that asked for the pending calls or the report. Some may have stopped
    /// waiting.
    pub(super) fn answer(
        &mut self,
        pending: impl Fn() -> Vec<Pending>,
        mut report: impl FnMut() -> Report,
    ) {
        self.for_pending.drain(..).for_each(|sender| _ = sender.send(pending()));
        self.for_report.drain(..).for_each(|sender| _ = sender.send(report()));
    }

    /// The moment when the run will have been idle for `patience`, unless that is too far away to
    /// represent.
    pub(super) fn idle_deadline(&mut self, patience: Duration) -> Option<Instant> {
        self.idle_since.get_or_insert_with(Instant::now).checked_add(patience)
    }

    /// Keeps the sender of some rulings, to be told once the journal has stored them.
    pub(super) fn confirm_when_stored(&mut self, sender: Confirmation) {
        self.idle_since = None;
        self.unconfirmed.push(sender);
    }

    pub(super) fn confirm_rulings(&mut self, stored: Result<(), Box<RunError>>) {
        self.unconfirmed.drain(..).for_each(|sender| _ = sender.send(stored.clone()));
    }
}
