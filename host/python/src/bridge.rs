//! A bridge, with its messages as tuples.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use fuelcell_bindings::{self as bindings, Answer, CallInfo, JobMessage, Message};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;

use crate::detached;
use crate::json::Encoded;
use crate::notifier::Notifier;
use crate::sources::{LiveRun, Source};

/// A list of messages, each as its job, its kind, its ticket or 0, and the rest of it.
type Messages<'py> = PyResult<Vec<(u32, &'static str, u32, Bound<'py, PyAny>)>>;

#[pyclass(frozen, module = "fuelcell._native")]
pub struct Bridge {
    /// The bridge, which is absent only while this is dropped.
    inner: Option<Mutex<bindings::Bridge>>,
    notifier: Arc<Notifier>,
    process: u32,
}

#[pymethods]
impl Bridge {
    #[new]
    fn new(py: Python) -> PyResult<Self> {
        let notifier = Arc::new(Notifier::default());
        let shared = Arc::clone(&notifier);
        let inner = detached(py, || bindings::Bridge::new(move || shared.notify()))?;
        Ok(Self { inner: Some(inner.into()), notifier, process: std::process::id() })
    }

    fn begin<'py>(
        &self,
        py: Python<'py>,
        job: u32,
        source: Source,
        operation: &str,
    ) -> Messages<'py> {
        self.advance(py, |bridge| Ok(bridge.begin(job, source.work(operation)?)))
    }

    fn answer<'py>(
        &self,
        py: Python<'py>,
        ticket: u32,
        answer: Bound<'py, PyAny>,
    ) -> Messages<'py> {
        let answer = match answer.cast_exact::<Encoded>() {
            Ok(value) => Answer::Value(value.get().0.clone()),
            Err(_) => answer.extract().map(|(kind, text): (String, _)| Answer::new(&kind, text))?,
        };
        self.advance(py, |bridge| Ok(bridge.answer(ticket, answer)))
    }

    fn cancel<'py>(&self, py: Python<'py>, job: u32) -> Messages<'py> {
        self.advance(py, |bridge| Ok(bridge.cancel(job)))
    }

    fn discard<'py>(&self, py: Python<'py>, job: u32) -> Messages<'py> {
        self.advance(py, |bridge| Ok(bridge.discard(job)))
    }

    fn take<'py>(&self, py: Python<'py>) -> Messages<'py> {
        self.notifier.clear();
        self.advance(py, |bridge| Ok(bridge.take()))
    }

    fn notify(&self) {
        self.notifier.notify();
    }

    fn wait(&self, py: Python, milliseconds: u64) -> bool {
        py.detach(|| self.notifier.wait(Duration::from_millis(milliseconds)))
    }

    #[cfg(unix)]
    fn fileno(&self) -> std::io::Result<i32> {
        self.notifier.descriptor()
    }
}

impl Bridge {
    fn advance<'py>(
        &self,
        py: Python<'py>,
        step: impl FnOnce(&mut bindings::Bridge) -> bindings::Result<Vec<JobMessage>> + Send,
    ) -> Messages<'py> {
        let inner = self.inner.as_ref().expect("it has not been dropped");
        let messages =
            detached(py, || step(&mut inner.lock().unwrap_or_else(PoisonError::into_inner)))?;
        let convert = |(job, message)| {
            let (kind, ticket, rest) = parts(py, message);
            Ok((job, kind, ticket, rest?))
        };
        messages.into_iter().map(convert).collect()
    }
}

/// A forked child forgets its parent's jobs, since to stop them would take the parent's threads.
impl Drop for Bridge {
    fn drop(&mut self) {
        std::mem::forget(self.inner.take_if(|_| self.process != std::process::id()));
    }
}

fn parts(py: Python<'_>, message: Message) -> (&'static str, u32, PyResult<Bound<'_, PyAny>>) {
    fn fields(call: &CallInfo) -> (u32, &str, &str, &str) {
        (call.id, &call.tool, call.args.text(), &call.key)
    }
    match message {
        Message::Call { ticket, handler, call } => {
            ("call", ticket, (fields(&call), handler).into_bound_py_any(py))
        }
        Message::Judge { ticket, call, history } => {
            ("judge", ticket, (fields(&call), history).into_bound_py_any(py))
        }
        Message::Append { ticket, run_id, index, lines } => {
            ("append", ticket, (run_id, index, lines).into_bound_py_any(py))
        }
        Message::Ask { ticket, pending } => ("ask", ticket, pending.into_bound_py_any(py)),
        Message::Abandon { ticket } => ("abandon", ticket, Ok(py.None().into_bound(py))),
        Message::Event(event) => ("event", 0, event.into_bound_py_any(py)),
        Message::Started(run) => ("started", 0, LiveRun(run).into_bound_py_any(py)),
        Message::Done(outcome) => ("done", 0, outcome.into_bound_py_any(py)),
        Message::Failed(reason) => ("failed", 0, reason.into_bound_py_any(py)),
    }
}
