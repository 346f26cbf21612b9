//! The two times of a run: the deadline, and the clock that the script reads.

use std::time::Duration;

use tokio::time::Instant;

use crate::limits::millis;

/// The deadline and the script's clock, which both stand still while a ruling is awaited. The script's
/// clock also leaves out computing, so a timer set after a long computation gets its whole delay.
pub(super) struct Clock {
    timeout: Duration,
    /// The time of the last [`tick`](Self::tick), which every other method takes for the present.
    now: Instant,
    /// The time that was spent before the clock last resumed, and the moment when it did.
    spent_before: Duration,
    began: Instant,
    /// The script's clock read `base` at `origin`.
    base: u64,
    origin: Instant,
    /// While the clock is frozen, the time spent and the clock's reading when it froze.
    frozen: Option<(Duration, u64)>,
    deadline: Instant,
}

impl Clock {
    pub fn new(timeout: Duration, began: Instant) -> Self {
        let (spent_before, deadline) = (Duration::ZERO, began + timeout);
        Self {
            timeout,
            now: began,
            spent_before,
            began,
            base: 0,
            origin: began,
            frozen: None,
            deadline,
        }
    }

    /// Reads the system's clock, which is too slow to do for each record. The run loop calls this
    /// after all that can take time: a step, a judgement and a wait.
    pub fn tick(&mut self) -> Instant {
        self.now = Instant::now();
        self.now
    }

    pub fn now(&self) -> Instant {
        self.now
    }

    /// Resumes the clock at `reading`, with `spent` of the timeout used up.
    pub fn resume(&mut self, reading: u64, spent: Duration) {
        let now = Instant::now();
        let deadline = now + self.timeout.saturating_sub(spent);
        *self =
            Self { spent_before: spent, base: reading, deadline, ..Self::new(self.timeout, now) };
    }

    /// Starts the script's clock, once the run has its instance.
    pub fn start(&mut self) {
        self.origin = self.now;
    }

    /// Counts the time since the last tick as computing. That counts against the timeout even under
    /// a frozen clock, so that the whole run can be replayed within one.
    pub fn count_computing(&mut self) {
        let began = self.now;
        let computing = self.tick() - began;
        self.origin += computing;
        if let Some((spent, _)) = &mut self.frozen {
            *spent += computing;
        }
    }

    /// The deadline of a step that begins now.
    pub fn step_deadline(&self) -> Instant {
        self.frozen
            .map_or(self.deadline, |(spent, _)| self.now + self.timeout.saturating_sub(spent))
    }

    /// Whether computing under a frozen clock has used up the timeout.
    pub fn is_spent(&self) -> bool {
        self.frozen.is_some_and(|(spent, _)| spent > self.timeout)
    }

    pub fn set_frozen(&mut self, is_frozen: bool) {
        match self.frozen {
            None if is_frozen => {
                self.frozen = Some((self.spent(), self.reading()));
                self.renew();
            }
            Some((spent, reading)) if !is_frozen => self.resume(reading, spent),
            _ => {}
        }
    }

    /// Gives the calls in flight under a frozen clock one more timeout, so that a hung call cannot
    /// hold the run for ever.
    pub fn renew(&mut self) {
        if self.is_frozen() {
            self.deadline = self.now + self.timeout;
        }
    }

    pub fn is_frozen(&self) -> bool {
        self.frozen.is_some()
    }

    pub fn deadline(&self) -> Instant {
        self.deadline
    }

    pub fn spent(&self) -> Duration {
        self.frozen.map_or_else(|| self.spent_before + (self.now - self.began), |(spent, _)| spent)
    }

    pub fn reading(&self) -> u64 {
        self.frozen.map_or_else(
            || self.base.saturating_add(millis(self.now - self.origin)),
            |(_, reading)| reading,
        )
    }

    /// When the clock will read `reading`, unless that is after the deadline.
    pub fn when(&self, reading: u64) -> Option<Instant> {
        let at =
            self.origin.checked_add(Duration::from_millis(reading.saturating_sub(self.base)))?;
        (at <= self.deadline).then_some(at)
    }
}
