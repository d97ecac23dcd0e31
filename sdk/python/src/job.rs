//! A job, a call that it makes, and the run that it gives.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use algal::Value;
use algal_bridge::Answer;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::values::{object, raising, value};

const LONGEST_WAIT_SECONDS: f64 = 86_400.0;

#[pyclass(frozen, module = "algal._native")]
pub(crate) struct Job(pub(crate) algal_bridge::Job);

#[pymethods]
impl Job {
    fn cancel(&self) {
        self.0.cancel();
    }

    fn is_cancelled(&self) -> bool {
        self.0.is_cancelled()
    }
}

/// Nobody is left to hear how it ends.
impl Drop for Job {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

#[pyclass(frozen, module = "algal._native")]
pub(crate) struct Call {
    call: algal_bridge::Call,
    has_begun: AtomicBool,
}

impl From<algal_bridge::Call> for Call {
    fn from(call: algal_bridge::Call) -> Call {
        Call { call, has_begun: AtomicBool::new(false) }
    }
}

#[pymethods]
impl Call {
    #[getter]
    fn id(&self) -> u64 {
        self.call.id()
    }

    fn begin<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        self.has_begun.store(true, Ordering::Relaxed);
        object(py, self.call.details())
    }

    fn decline(&self) {
        self.call.answer(Answer::NotBegun);
    }

    /// For when Python was interrupted with this call in hand.
    fn abandon(&self, kind: String) {
        if self.has_begun.load(Ordering::Relaxed) { self.raised(kind) } else { self.decline() }
    }

    fn returned(&self, answer: &Bound<PyAny>, usage: &Bound<PyAny>) -> PyResult<()> {
        self.call
            .answer(Answer::Value { value: value(answer, "the answer")?, usage: value(usage, "the usage")? });
        Ok(())
    }

    fn failed(&self, message: String) {
        self.call.answer(Answer::Failed(message));
    }

    fn unavailable(&self, message: String, seconds: f64) {
        let wait = Duration::try_from_secs_f64(seconds.clamp(0.0, LONGEST_WAIT_SECONDS)).unwrap_or_default();
        self.call.answer(Answer::Unavailable(message, wait));
    }

    fn raised(&self, kind: String) {
        self.call.answer(Answer::Raised(kind));
    }

    fn text(&self, text: &str) {
        self.call.text(text);
    }

    fn image<'py>(&self, py: Python<'py>, digest: &str) -> PyResult<Option<Bound<'py, PyBytes>>> {
        Ok(raising(py, py.detach(|| self.call.image(digest)))?.map(|bytes| PyBytes::new(py, &bytes)))
    }
}

/// A write that Python never looked at is known not to have been made.
impl Drop for Call {
    fn drop(&mut self) {
        if !*self.has_begun.get_mut() {
            self.decline();
        }
    }
}

#[pyclass(frozen, module = "algal._native")]
pub(crate) struct Finished(pub(crate) Box<algal_bridge::Finished>);

#[pymethods]
impl Finished {
    /// Whether it gave a result, and that. Most callers need no more.
    fn result<'py>(&self, py: Python<'py>) -> PyResult<(bool, Bound<'py, PyAny>)> {
        let summary = self.0.summary();
        let is_complete = summary.get("outcome").and_then(Value::as_str) == Some("complete")
            && summary.get("failure").is_none();
        Ok((is_complete, object(py, summary.get("result").unwrap_or(&Value::Null))?))
    }

    fn summary<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        object(py, self.0.summary())
    }

    fn receipt<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        object(py, &self.0.receipt())
    }
}
