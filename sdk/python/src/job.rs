//! A job, a call that it makes, and the run that it gives.

use std::sync::OnceLock;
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
    /// Set by whichever comes first, on any thread: its function is called, or it is declined.
    has_begun: OnceLock<bool>,
}

impl From<algal_bridge::Call> for Call {
    fn from(call: algal_bridge::Call) -> Call {
        Call { call, has_begun: OnceLock::new() }
    }
}

#[pymethods]
impl Call {
    #[getter]
    fn id(&self) -> u64 {
        self.call.id()
    }

    fn details<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        object(py, self.call.details())
    }

    /// Whether its function may be called, which is to follow at once.
    fn begin(&self) -> bool {
        *self.has_begun.get_or_init(|| true)
    }

    /// Answers that it was never made. False if it is too late for that.
    fn decline(&self) -> bool {
        let is_declined = !self.has_begun.get_or_init(|| false);
        if is_declined {
            self.call.answer(Answer::NotBegun);
        }
        is_declined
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
        self.decline();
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
