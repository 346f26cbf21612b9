//! Runs futures on the host's thread while that is quick, and on the runtime's threads otherwise.
//!
//! A hop between threads costs more than a short run, or than a tool call.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::time::{Duration, Instant};

use async_task::{Runnable, Task};
use fuelcell::{Run, RunHandle};
use tokio::runtime::Handle;

use crate::fork;

thread_local! {
    /// The futures that have been woken on this thread, while it is in [`run_here`].
    static WOKEN: RefCell<Option<VecDeque<Runnable>>> = const { RefCell::new(None) };
}

/// Starts `future`. Dropping the task drops it.
pub fn spawn(runtime: &Handle, future: impl Future<Output = ()> + Send + 'static) -> Task<()> {
    let runtime = runtime.clone();
    let schedule = move |runnable: Runnable| {
        let mut runnable = Some(runnable);
        // A thread that is ending has no queue any more.
        _ = WOKEN.try_with(|woken| {
            woken.borrow_mut().iter_mut().for_each(|queue| queue.extend(runnable.take()));
        });
        if let Some(runnable) = runnable {
            runtime.spawn(async {
                fork::worker_goes_on();
                runnable.run()
            });
        }
    };
    let (runnable, task) = async_task::spawn(future, schedule);
    runnable.schedule();
    task
}

/// Starts a live run as a task of this executor, so that its calls need no hop between threads either.
pub fn start(run: Run) -> RunHandle {
    run.start_with(|task| spawn(&Handle::current(), task).detach())
}

/// Calls `wake`, and polls the futures that it wakes until they wait. Those that are still busy
/// after `allowance` move to the runtime. Gives the time that this took.
pub fn run_here(runtime: &Handle, allowance: Duration, wake: impl FnOnce()) -> Duration {
    let _context = runtime.enter();
    let began = Instant::now();
    WOKEN.set(Some(VecDeque::new()));
    wake();
    while began.elapsed() < allowance
        && let Some(runnable) = WOKEN.with_borrow_mut(|woken| woken.as_mut()?.pop_front())
    {
        runnable.run();
    }
    WOKEN.take().into_iter().flatten().for_each(Runnable::schedule);
    began.elapsed()
}
