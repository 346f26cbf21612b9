//! The native half of the Python package: `fuelcell_bindings` as Python objects, and JSON for them.
//!
//! `fuelcell/_native.pyi` describes each item. The GIL is released for all but converting values.

mod bridge;
mod json;
mod notifier;
mod sources;

use std::ffi::OsString;
use std::panic::{AssertUnwindSafe, catch_unwind};

use fuelcell_bindings::fork;
use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;

#[pymodule(name = "_native")]
mod native {
    #[pymodule_export]
    use super::{
        after_fork_in_child, after_fork_in_parent, before_fork,
        bridge::Bridge,
        check, command,
        json::{Encoded, encode},
        sources::{Agent, LiveRun, Sandbox},
        transform,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}

#[pyfunction]
fn check(py: Python, options: &str, script: &str) -> PyResult<String> {
    detached(py, || fuelcell_bindings::check(options, script))
}

#[pyfunction]
fn transform(py: Python, options: &str, script: &str) -> PyResult<String> {
    detached(py, || fuelcell_bindings::transform(options, script))
}

#[pyfunction]
fn command(py: Python, arguments: Vec<OsString>) -> u8 {
    py.detach(|| fuelcell_bindings::command(arguments))
}

#[pyfunction]
fn before_fork() {
    fork::prepare();
}

#[pyfunction]
fn after_fork_in_parent() {
    fork::finish_in_parent();
}

#[pyfunction]
fn after_fork_in_child() {
    fork::finish_in_child();
}

/// Does `work` without the GIL. pyo3 would raise a panic as something that `except Exception` misses.
fn detached<T: Send>(
    py: Python,
    work: impl FnOnce() -> fuelcell_bindings::Result<T> + Send,
) -> PyResult<T> {
    py.detach(|| match fork::exclude(|| catch_unwind(AssertUnwindSafe(work))) {
        Ok(outcome) => outcome.map_err(|error| PyValueError::new_err(error.to_string())),
        Err(_) => Err(PyRuntimeError::new_err("fuelcell failed; please report this")),
    })
}
