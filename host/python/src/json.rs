//! Writes Python values as JSON, and says where one has no JSON form.
//!
//! The usual writers turn a NaN into `null`, a set into a list or a number key into text, and name
//! no path when they fail.

use fuelcell_bindings::Json;
use pyo3::exceptions::{PyException, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyFloat, PyInt, PyList, PyString, PyTuple};
use serde_json::value::RawValue;

/// JSON text that stays in Rust, and so reaches a run with no copy and no second check.
#[pyclass(frozen, module = "fuelcell._native")]
pub struct Encoded(pub Json);

#[pymethods]
impl Encoded {
    fn __str__(&self) -> &str {
        self.0.text()
    }
}

/// Writes `value` as JSON. `plain` gives something simpler for any value that is not built in, or
/// raises.
#[pyfunction]
pub fn encode<'py>(
    value: &Bound<'py, PyAny>,
    name: &str,
    max_depth: usize,
    plain: Bound<'py, PyAny>,
) -> PyResult<Encoded> {
    let (text, ancestors, members) = Default::default();
    let mut writer = Writer { text, ancestors, members, max_depth, plain };
    writer.value(value).map_err(|failure| failure.at(value.py(), name))?;
    let text = String::from_utf8(writer.text).expect("only text was written");
    #[expect(unsafe_code, reason = "skips a check")]
    // SAFETY: The writer has written one whole value, with no spaces.
    let json = unsafe { RawValue::from_string_unchecked(text) };
    Ok(Encoded(json.into()))
}

struct Writer<'py> {
    text: Vec<u8>,
    /// The values that are being written, from the outside in.
    ancestors: Vec<*mut pyo3::ffi::PyObject>,
    /// The members of the open dictionaries that are still to be written, the next one last. They
    /// are copied out first, as `plain` runs Python code, which may change a dictionary under its
    /// iterator.
    members: Vec<(Bound<'py, PyAny>, Bound<'py, PyAny>)>,
    max_depth: usize,
    plain: Bound<'py, PyAny>,
}

impl<'py> Writer<'py> {
    fn value(&mut self, value: &Bound<'py, PyAny>) -> Result<(), Failure> {
        if let Ok(text) = value.cast_exact::<PyString>() {
            self.string(text)
        } else if value.is_exact_instance_of::<PyInt>() {
            self.integer(value)
        } else if let Ok(truth) = value.cast_exact::<PyBool>() {
            self.raw(if truth.is_true() { "true" } else { "false" })
        } else if value.is_none() {
            self.raw("null")
        } else if let Ok(number) = value.cast_exact::<PyFloat>() {
            match number.value() {
                finite if finite.is_finite() => {
                    written(serde_json::to_writer(&mut self.text, &finite))
                }
                _ => Err(Failure::new(format!("{number} has no JSON form"))),
            }
        } else if self.ancestors.contains(&value.as_ptr()) {
            Err(Failure::new("it contains itself".into()))
        } else if self.ancestors.len() == self.max_depth {
            Err(Failure::new("it is nested too deeply".into()))
        } else {
            self.ancestors.push(value.as_ptr());
            self.compound(value)?;
            self.ancestors.pop();
            Ok(())
        }
    }

    fn compound(&mut self, value: &Bound<'py, PyAny>) -> Result<(), Failure> {
        if let Ok(members) = value.cast_exact::<PyDict>() {
            self.object(members)
        } else if let Ok(items) = value.cast_exact::<PyList>() {
            self.array(items.iter())
        } else if let Ok(items) = value.cast_exact::<PyTuple>() {
            self.array(items.iter())
        } else {
            let plain = self.plain.call1((value,))?;
            if plain.is_exact_instance_of::<PyDict>() || plain.is_exact_instance_of::<PyList>() {
                self.compound(&plain)
            } else {
                self.value(&plain)
            }
        }
    }

    fn object(&mut self, members: &Bound<'py, PyDict>) -> Result<(), Failure> {
        let outer = self.members.len();
        self.members.extend(members);
        self.members[outer..].reverse();
        self.text.push(b'{');
        for index in 0..self.members.len() - outer {
            let (key, member) = self.members.pop().expect("inner objects take only their own");
            let Ok(key) = key.cast_exact::<PyString>().or_else(|_| key.cast()) else {
                return Err(Failure::new(format!("its key {} is no str", key.repr()?)));
            };
            self.separate(index);
            self.string(key).map_err(|failure| failure.under_key(key))?;
            self.text.push(b':');
            self.value(&member).map_err(|failure| failure.under_key(key))?;
        }
        self.raw("}")
    }

    fn array(&mut self, items: impl Iterator<Item = Bound<'py, PyAny>>) -> Result<(), Failure> {
        self.text.push(b'[');
        for (index, item) in items.enumerate() {
            self.separate(index);
            self.value(&item).map_err(|failure| failure.under(format!("[{index}]")))?;
        }
        self.raw("]")
    }

    fn string(&mut self, text: &Bound<'py, PyString>) -> Result<(), Failure> {
        let text = text.to_str().map_err(|_| Failure::new("it has a lone surrogate".into()))?;
        written(serde_json::to_writer(&mut self.text, text))
    }

    fn integer(&mut self, number: &Bound<'py, PyAny>) -> Result<(), Failure> {
        if let Ok(small) = number.extract::<i64>() {
            return written(serde_json::to_writer(&mut self.text, &small));
        }
        // `str` refuses an int of more than 4,300 digits, and not a Decimal.
        let exact = number.py().import("decimal")?.call_method1("Decimal", (number,))?;
        let digits = exact.str()?.to_str()?.parse::<Json>();
        self.raw(digits.map_err(|error| Failure::new(error.to_string()))?.text())
    }

    fn separate(&mut self, index: usize) {
        if index > 0 {
            self.text.push(b',');
        }
    }

    fn raw(&mut self, text: &str) -> Result<(), Failure> {
        self.text.extend_from_slice(text.as_bytes());
        Ok(())
    }
}

fn written(outcome: serde_json::Result<()>) -> Result<(), Failure> {
    outcome.map_err(|error| Failure::new(error.to_string()))
}

/// An exception, and the path to its value. It is boxed to keep the `Result` of every write small.
struct Failure(Box<(PyErr, Vec<String>)>);

impl Failure {
    /// The most steps of a path that are shown.
    const MAX_STEPS: usize = 12;

    fn new(reason: String) -> Self {
        PyValueError::new_err(reason).into()
    }

    fn under(mut self, step: String) -> Self {
        self.0.1.push(step);
        self
    }

    fn under_key(self, key: &Bound<PyString>) -> Self {
        let key = key.to_string_lossy();
        let is_word = !key.is_empty() && key.chars().all(|it| it.is_alphanumeric() || it == '_');
        self.under(if is_word { format!(".{key}") } else { format!("[{key:?}]") })
    }

    fn at(self, py: Python, name: &str) -> PyErr {
        let (error, steps) = *self.0;
        if !error.is_instance_of::<PyException>(py) {
            return error;
        }
        let path: String = steps.iter().rev().take(Self::MAX_STEPS).map(String::as_str).collect();
        let path = format!("{name}{path}{}", if steps.len() > Self::MAX_STEPS { "…" } else { "" });
        PyValueError::new_err(format!("{}: {}", path.trim_start_matches('.'), error.value(py)))
    }
}

impl From<PyErr> for Failure {
    fn from(error: PyErr) -> Self {
        Self(Box::new((error, Vec::new())))
    }
}
