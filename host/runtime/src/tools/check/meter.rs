//! Counts the work of a check, and stops it.

use std::sync::Weak;

/// What is left of a check's allowance. A step is some tens of nanoseconds of work.
pub struct Meter {
    pub(super) effort: Effort,
    steps: usize,
    depth: usize,
    /// The other end is held by whoever waits for the verdict. The check stops once it is dropped.
    wanted: Option<Weak<()>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effort {
    /// The check of all the literal arguments of a script before it runs. It tries no pattern, and
    /// no large schema.
    BeforeRun,
    /// A check that is short enough for an executor's thread. If it stops, a thorough check follows.
    Quick,
    Thorough,
}

/// Why a check gave no verdict.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CheckFailure {
    TooLong,
    TooDeep,
}

/// How much text one step reads.
pub(super) const BYTES_PER_STEP: usize = 32;
/// The largest schema, by `compile::measure`, that is compiled on an executor's thread.
const MAX_QUICK_SCHEMA: usize = 64 << 10;

impl Meter {
    pub fn before_run() -> Self {
        Self { effort: Effort::BeforeRun, steps: 200_000, depth: 64, wanted: None }
    }

    pub fn quick() -> Self {
        Self { effort: Effort::Quick, steps: 20_000, depth: 64, wanted: None }
    }

    /// The meter for `bytes` of text. It stops as soon as `wanted` is gone.
    pub fn thorough(bytes: usize, wanted: Weak<()>) -> Self {
        let steps = bytes.saturating_mul(16).saturating_add(10_000_000);
        Self { effort: Effort::Thorough, steps, depth: 1024, wanted: Some(wanted) }
    }

    /// The stack that a check needs in a debug build: for the deepest walk, and under it for the
    /// libraries' own recursion.
    pub(super) fn stack_bytes(&self) -> usize {
        if self.effort == Effort::Thorough { 16 << 20 } else { 1 << 20 }
    }

    pub(super) fn steps_left(&self) -> usize {
        self.steps
    }

    #[inline]
    pub fn spend(&mut self, steps: usize) -> Result<(), CheckFailure> {
        let is_wanted = self.wanted.as_ref().is_none_or(|it| it.strong_count() > 0);
        self.steps =
            self.steps.checked_sub(steps).filter(|_| is_wanted).ok_or(CheckFailure::TooLong)?;
        Ok(())
    }

    #[inline]
    pub(super) fn read(&mut self, text: &str) -> Result<(), CheckFailure> {
        self.spend(1 + text.len() / BYTES_PER_STEP)
    }

    /// Fails unless the check has a thread of its own. Call it before work that may be long and
    /// cannot be counted as it goes.
    pub(super) fn need_thread(&self) -> Result<(), CheckFailure> {
        if self.effort == Effort::Thorough { Ok(()) } else { Err(CheckFailure::TooLong) }
    }

    pub(super) fn admit_schema(
        &mut self,
        size: usize,
        is_compiled: bool,
    ) -> Result<(), CheckFailure> {
        if size > MAX_QUICK_SCHEMA {
            self.need_thread()?;
        }
        self.spend(if is_compiled { 0 } else { size / 4 })
    }

    /// Takes one level of recursion, which [`ascend`](Self::ascend) gives back.
    pub(super) fn descend(&mut self) -> Result<(), CheckFailure> {
        self.spend(1)?;
        self.depth = self.depth.checked_sub(1).ok_or(CheckFailure::TooDeep)?;
        Ok(())
    }

    pub(super) fn ascend(&mut self) {
        self.depth += 1;
    }

    /// Passes a failure on if a thorough check would follow. In the last check, a failure gives
    /// `None`.
    pub(super) fn unless_final<T>(
        &self,
        result: Result<T, CheckFailure>,
    ) -> Result<Option<T>, CheckFailure> {
        if self.effort == Effort::Quick { result.map(Some) } else { Ok(result.ok()) }
    }
}
