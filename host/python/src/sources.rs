//! The objects that give a bridge its work.

use fuelcell_bindings as bindings;
use pyo3::prelude::*;

use crate::detached;

#[pyclass(frozen, module = "fuelcell._native")]
pub struct Sandbox(bindings::Sandbox);

#[pymethods]
impl Sandbox {
    #[new]
    fn new(py: Python, options: &str) -> PyResult<Self> {
        detached(py, || bindings::Sandbox::new(options)).map(Self)
    }
}

#[pyclass(frozen, module = "fuelcell._native")]
pub struct Agent(bindings::Agent);

#[pymethods]
impl Agent {
    #[new]
    fn new(py: Python, sandbox: &Sandbox, options: &str) -> PyResult<Self> {
        detached(py, || bindings::Agent::new(&sandbox.0, options)).map(Self)
    }

    fn state(&self, py: Python) -> PyResult<String> {
        detached(py, || self.0.state())
    }

    fn merge(&self, py: Python, state: &str, changes: &str) -> PyResult<String> {
        detached(py, || self.0.merge(state, changes))
    }
}

#[pyclass(frozen, module = "fuelcell._native")]
pub struct LiveRun(pub bindings::LiveRun);

#[pymethods]
impl LiveRun {
    fn id(&self) -> &str {
        self.0.id()
    }

    fn cancel(&self) {
        self.0.cancel();
    }
}

#[derive(FromPyObject)]
pub enum Source {
    Sandbox(Py<Sandbox>),
    Agent(Py<Agent>),
    LiveRun(Py<LiveRun>),
}

impl Source {
    pub fn work(&self, operation: &str) -> bindings::Result<bindings::Work> {
        match self {
            Self::Sandbox(sandbox) => sandbox.get().0.work(operation),
            Self::Agent(agent) => agent.get().0.work(operation),
            Self::LiveRun(run) => run.get().0.work(operation),
        }
    }
}
