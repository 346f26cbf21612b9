//! Runs futures on the host's thread while that is quick, and on the runtime's threads otherwise.
//!
//! A hop between threads costs more than a short run, or than a tool call.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::time::{Duration, Instant};

use async_task::{Runnable, Task};
use fuelcell::{Run, RunHandle};
use tokio::runtime::Handle;

use crate::fork;

thread_local! {
    /// Whether this thread is inside [`run_here`].
    static IS_HERE: Cell<bool> = const { Cell::new(false) };
    /// The futures that have been woken on this thread during [`run_here`].
    static WOKEN: RefCell<VecDeque<Runnable>> = const { RefCell::new(VecDeque::new()) };
}

/// Starts `future`. Dropping the task drops it.
pub fn spawn(runtime: &Handle, future: impl Future<Output = ()> + Send + 'static) -> Task<()> {
    let runtime = runtime.clone();
    let schedule = move |runnable: Runnable| {
        if IS_HERE.get() {
            WOKEN.with_borrow_mut(|woken| woken.push_back(runnable));
        } else {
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
    let next = || WOKEN.with_borrow_mut(VecDeque::pop_front);
    let mut spent = Duration::ZERO;
    IS_HERE.set(true);
    wake();
    while spent < allowance
        && let Some(runnable) = next()
    {
        runnable.run();
        spent = began.elapsed();
    }
    IS_HERE.set(false);
    std::iter::from_fn(next).for_each(Runnable::schedule);
    spent
}
