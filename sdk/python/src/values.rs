//! Between Python's values and ALGAL's, and failures as exceptions.

use algal::contract::json;
use algal::{Map, Text, Value};
use algal_bridge::Failure;
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyFloat, PyInt, PyList, PyString, PyTuple};

/// Deeper than any receipt or evidence.
const MOST_LEVELS: usize = 128;
/// Lists that share their items can stand for more than any memory holds.
const MOST_VALUES: usize = 1 << 23;
/// Every whole number up to this is a double.
const SAFE: u64 = 1 << 53;
/// From here on, JSON writes a number with an exponent.
const LEAST_WITH_EXPONENT: f64 = 1e21;

/// `name` is what an error calls the object.
pub(crate) fn value(object: &Bound<PyAny>, name: &str) -> PyResult<Value> {
    Reader { within: Vec::new(), count: 0 }.read(object).map_err(|fault| match fault {
        Fault::Python(error) => error,
        Fault::Refused(reason, steps) => {
            let place: String = steps.into_iter().rev().take(12).collect();
            exception(object.py(), &Failure::argument(format!("{name}{place} {reason}")))
        }
    })
}

enum Fault {
    Python(PyErr),
    /// With the steps to the place, innermost first.
    Refused(String, Vec<String>),
}

impl From<PyErr> for Fault {
    fn from(error: PyErr) -> Fault {
        Fault::Python(error)
    }
}

impl Fault {
    fn at(mut self, step: impl FnOnce() -> String) -> Fault {
        if let Fault::Refused(_, steps) = &mut self {
            steps.push(step());
        }
        self
    }
}

fn refuse<T>(reason: impl Into<String>) -> Result<T, Fault> {
    Err(Fault::Refused(reason.into(), Vec::new()))
}

struct Reader {
    /// The addresses of the containers around the value that is being read.
    within: Vec<usize>,
    count: usize,
}

impl Reader {
    fn read(&mut self, object: &Bound<PyAny>) -> Result<Value, Fault> {
        self.count += 1;
        if self.count > MOST_VALUES {
            return refuse(format!("is past the limit of {MOST_VALUES} values"));
        }
        if let Ok(string) = object.cast::<PyString>() {
            return text(string).map(Value::Text);
        }
        if object.is_none() {
            return Ok(Value::Null);
        }
        if let Ok(truth) = object.cast::<PyBool>() {
            return Ok(truth.is_true().into());
        }
        if let Ok(whole) = object.cast::<PyInt>() {
            return integer(whole);
        }
        if let Ok(number) = object.cast::<PyFloat>().map(|it| it.value()) {
            return if number.is_finite() {
                Ok(number.into())
            } else {
                refuse(format!("is {number}, which JSON has no form for"))
            };
        }
        let address = object.as_ptr().addr();
        if self.within.contains(&address) {
            return refuse("holds itself");
        }
        if self.within.len() >= MOST_LEVELS {
            return refuse(format!("nests deeper than {MOST_LEVELS} levels"));
        }
        self.within.push(address);
        let read = self.container(object)?;
        self.within.pop();
        Ok(read)
    }

    fn container(&mut self, object: &Bound<PyAny>) -> Result<Value, Fault> {
        if let Ok(dict) = object.cast::<PyDict>() {
            // Reading a member may run Python code that changes the original.
            let members = dict.copy()?.iter().map(|(key, member)| {
                let Ok(key) = key.cast::<PyString>() else {
                    return refuse(format!(
                        "has a key of type {}, and keys must be text",
                        key.get_type().name()?
                    ));
                };
                let key = text(key)?;
                let member = self.read(&member).map_err(|fault| fault.at(|| format!("[{key:?}]")))?;
                Ok((key, member))
            });
            return members.collect::<Result<Map, _>>().map(Value::Map);
        }
        let is_sequence = object.is_instance_of::<PyList>()
            || (object.is_instance_of::<PyTuple>() && !object.hasattr("_asdict")?);
        if is_sequence {
            let items = object.try_iter()?.enumerate();
            return items
                .map(|(index, item)| self.read(&item?).map_err(|fault| fault.at(|| format!("[{index}]"))))
                .collect();
        }
        let plain = object.py().import("algal._values")?.call_method1("plain", (object,))?;
        if plain.is(object) {
            return refuse(format!("is of type {}, which JSON has no form for", object.get_type().name()?));
        }
        self.read(&plain)
    }
}

fn text(string: &Bound<PyString>) -> Result<Text, Fault> {
    string.to_str().map(Text::from).or_else(|_| refuse("has a lone surrogate, which is not Unicode text"))
}

fn integer(whole: &Bound<PyInt>) -> Result<Value, Fault> {
    if let Some(small) = whole.extract::<i64>().ok().filter(|it| it.unsigned_abs() <= SAFE) {
        return Ok(Value::Number(small as f64));
    }
    match whole.extract::<i128>() {
        Ok(large) if !json::is_rounded(&large.to_string()) => Ok(Value::Number(large as f64)),
        _ => refuse("is an integer that a double cannot hold; give it as text to keep its digits"),
    }
}

/// What `json.loads` would make of the value's text.
pub(crate) fn object<'py>(py: Python<'py>, value: &Value) -> PyResult<Bound<'py, PyAny>> {
    match value {
        Value::Null => Ok(py.None().into_bound(py)),
        Value::Bool(truth) => truth.into_bound_py_any(py),
        Value::Number(number) if number.fract() != 0.0 || number.abs() >= LEAST_WITH_EXPONENT => {
            number.into_bound_py_any(py)
        }
        Value::Number(number) if number.abs() <= SAFE as f64 => (*number as i64).into_bound_py_any(py),
        Value::Number(_) => py.get_type::<PyInt>().call1((value.canonical(),)),
        Value::Text(text) => text.as_str().into_bound_py_any(py),
        Value::List(items) => {
            let items = items.iter().map(|item| object(py, item)).collect::<PyResult<Vec<_>>>()?;
            Ok(PyList::new(py, items)?.into_any())
        }
        Value::Map(members) => {
            let dict = PyDict::new(py);
            members
                .iter_written()
                .try_for_each(|(key, member)| dict.set_item(key.as_str(), object(py, member)?))?;
            Ok(dict.into_any())
        }
    }
}

pub(crate) fn exception(py: Python, failure: &Failure) -> PyErr {
    let make = || py.import("algal._errors")?.call_method1("of_failure", (object(py, &failure.to_value())?,));
    make().map_or_else(|error| error, PyErr::from_value)
}

pub(crate) fn raising<T>(py: Python, result: algal_bridge::Result<T>) -> PyResult<T> {
    result.map_err(|failure| exception(py, &failure))
}
