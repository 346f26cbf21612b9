//! Writes the jobs' reports in the order of their requests.

use std::collections::BTreeMap;
use std::io::{self, BufWriter, IsTerminal, Stdout, Write};
use std::num::NonZeroUsize;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use indicatif::{ProgressBar, ProgressStyle};

use crate::terminal::escape_controls;

/// How far the other jobs may get ahead of a slow run, which bounds the reports held in memory.
const LEAD_PER_JOB: usize = 256;

pub struct Reports {
    queue: Mutex<Queue>,
    has_room: Condvar,
    max_lead: usize,
    is_terminal: bool,
    progress: Option<ProgressBar>,
}

struct Queue {
    out: BufWriter<Stdout>,
    next: usize,
    early: BTreeMap<usize, String>,
    waiting_jobs: usize,
}

impl Reports {
    pub fn new(jobs: NonZeroUsize) -> Self {
        let is_terminal = io::stdout().is_terminal();
        let progress = (io::stderr().is_terminal() && !is_terminal).then(|| {
            let style = ProgressStyle::with_template("{human_pos} done in {elapsed}");
            ProgressBar::no_length().with_style(style.expect("the template is well formed"))
        });
        let queue = Queue {
            out: BufWriter::new(io::stdout()),
            next: 0,
            early: BTreeMap::new(),
            waiting_jobs: 0,
        };
        let max_lead = jobs.get().saturating_mul(LEAD_PER_JOB);
        Self { queue: Mutex::new(queue), has_room: Condvar::new(), max_lead, is_terminal, progress }
    }

    fn queue(&self) -> MutexGuard<'_, Queue> {
        self.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn wait_for_room(&self, index: usize) {
        let mut queue = self.queue();
        while index - queue.next > self.max_lead {
            queue.waiting_jobs += 1;
            queue = self.has_room.wait(queue).unwrap_or_else(PoisonError::into_inner);
            queue.waiting_jobs -= 1;
        }
    }

    pub fn write(&self, index: usize, report: String) -> io::Result<()> {
        let queue = &mut *self.queue();
        queue.early.insert(
            index,
            if self.is_terminal { escape_controls(&report).into_owned() } else { report },
        );
        while let Some(report) = queue.early.remove(&queue.next) {
            writeln!(queue.out, "{report}")?;
            queue.next += 1;
        }
        if queue.waiting_jobs > 0 {
            self.has_room.notify_all();
        }
        self.progress.iter().for_each(|progress| progress.inc(1));
        Ok(())
    }

    pub fn flush(&self) -> io::Result<()> {
        self.queue().out.flush()
    }

    pub fn finish(&self) -> io::Result<()> {
        self.progress.iter().for_each(ProgressBar::finish_and_clear);
        self.flush()
    }
}
