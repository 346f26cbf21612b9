//! What a journal's records say of a run, without running its script.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;

use super::announce::ruling_in;
use super::calls::{Calls, Stage};
use crate::journal::{End, Record, Start, Verdict};
use crate::{CallRecord, Journal, Pending, Report, Ruled, RunError, Writes};

/// The calls, rulings and verdict in a journal. It needs no sandbox, and can follow a journal as
/// that grows, for a store that lists its runs.
///
/// ```
/// use fuelcell::{Account, Sandbox};
///
/// let sandbox = Sandbox::builder().tool("mail:send", || async { Ok("sent") }).ask("mail:*").build()?;
/// let journal = sandbox.run("await tools.mail.send()").blocking().journal.unwrap();
///
/// let account = Account::of(&journal);
/// assert!(account.is_waiting());
/// assert_eq!(&*account.pending()[0].tool, "mail:send");
/// # Ok::<(), fuelcell::BuildError>(())
/// ```
pub struct Account {
    start: Arc<Start>,
    end: Option<Arc<End>>,
    calls: Calls,
    /// The calls that are neither done nor pending.
    moving: BTreeSet<u32>,
    rulings: Vec<Ruled>,
    is_parked: bool,
    read: usize,
}

impl Account {
    /// Reads all of `journal`.
    pub fn of(journal: &Journal) -> Self {
        let (end, calls, moving, rulings) = Default::default();
        let start = Arc::clone(journal.start());
        let mut account = Self { start, end, calls, moving, rulings, is_parked: false, read: 0 };
        account.catch_up(journal);
        account
    }

    /// Reads the records that the same run's journal has gained.
    pub fn catch_up(&mut self, journal: &Journal) {
        for record in journal.records().iter().skip(self.read) {
            self.read += 1;
            self.is_parked = matches!(record, Record::Pause { .. });
            match record {
                Record::Call { tool, args, .. } => {
                    self.calls.request(Arc::clone(tool), args.clone());
                    self.moving.extend(self.calls.next_unrecorded().map(|call| call.id));
                }
                _ if !self.calls.apply(record) => continue,
                Record::Begin { id, .. } | Record::Approve { id, .. } => {
                    _ = self.moving.insert(*id)
                }
                Record::Hold { id, .. } | Record::Reply { id, .. } => _ = self.moving.remove(id),
                Record::Pause { .. } => self.interrupt(),
                Record::End(end) => self.end = Some(Arc::clone(end)),
                _ => {}
            }
            self.rulings.extend(ruling_in(record));
        }
    }

    /// Assumes that the run's process is gone, so that the calls which were with their tools are in
    /// doubt.
    pub fn interrupt(&mut self) {
        self.moving.retain(|&id| self.calls.stage(id) != Some(Stage::Running));
        self.calls.doubt_running();
    }

    /// Every call that the script has asked for.
    pub fn calls(&self) -> &[CallRecord] {
        self.calls.records()
    }

    /// The calls that are on their way to their tools, or with them.
    pub fn moving(&self) -> impl ExactSizeIterator<Item = &CallRecord> {
        self.moving.iter().map(|&id| self.calls.get(id))
    }

    /// The calls that wait for a ruling.
    pub fn pending(&self) -> Vec<Pending> {
        if self.end.is_some() { Vec::new() } else { self.calls.pending() }
    }

    /// Every ruling, in the order in which the run took them.
    pub fn rulings(&self) -> &[Ruled] {
        &self.rulings
    }

    /// Whether the run needs a ruling, and has no call under way.
    pub fn is_waiting(&self) -> bool {
        self.end.is_none() && self.calls.has_held() && (self.is_parked || self.moving.is_empty())
    }

    /// Whether the run has given up its instance, and has not been resumed since.
    pub fn is_parked(&self) -> bool {
        self.is_parked
    }

    /// Once the run has ended, what it stored or why it failed.
    pub fn verdict(&self) -> Option<Result<Writes, &RunError>> {
        let end = self.end.as_ref()?;
        Some(match &end.verdict {
            Verdict::Error(error) => Err(error),
            Verdict::Value(_) => {
                Ok(Writes { stored: end.stored.clone(), deleted: end.deleted.clone() })
            }
        })
    }

    /// The report so far. Only a [replay](crate::Sandbox::replay) gives the console's lines, and
    /// the cost of a run that has not ended.
    pub fn report(&self) -> Report {
        let (calls, run_id) = (self.calls().to_vec(), Arc::clone(&self.start.run_id));
        let report = Report { calls, run_id, pending: self.pending(), ..Report::default() };
        match &self.end {
            Some(end) => {
                end.complete(Report { console: end.console.clone(), ..report }, &self.start)
            }
            None => Report {
                warnings: [&self.start.warnings, self.calls.warnings()].concat(),
                ..report
            },
        }
    }
}

impl fmt::Debug for Account {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Account").field(&self.start.run_id).finish()
    }
}
