//! Projects and programs. A method that starts a job ends with its settings, an inbox, and the job's tag there.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use algal::{Cancel, Value};
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::inbox::{Inbox, LOOK_FOR_SIGNALS};
use crate::job::{Finished, Job};
use crate::values::{object, raising, value};

type Any<'py> = Bound<'py, PyAny>;

#[pyclass(frozen, weakref, module = "algal._native")]
pub(crate) struct Project(algal_bridge::Project);

#[pymethods]
impl Project {
    #[new]
    fn new(py: Python, folder: PathBuf, settings: &Any) -> PyResult<Project> {
        raising(py, algal_bridge::Project::open(&folder, &options(settings)?)).map(Project)
    }

    fn load(&self, py: Python, path: PathBuf, signature: Option<&str>) -> PyResult<Program> {
        raising(py, py.detach(|| self.0.load(&path, signature))).map(Program)
    }

    fn image<'py>(&self, py: Python<'py>, bytes: &[u8]) -> PyResult<Any<'py>> {
        object(py, &raising(py, py.detach(|| self.0.image(bytes)))?)
    }

    fn image_bytes<'py>(&self, py: Python<'py>, image: &Any) -> PyResult<Option<Bound<'py, PyBytes>>> {
        let image = value(image, "the image")?;
        Ok(raising(py, py.detach(|| self.0.image_bytes(&image)))?.map(|bytes| PyBytes::new(py, &bytes)))
    }

    fn before_fork(&self) {
        self.0.before_fork();
    }

    fn processes(&self, order: &Any, settings: &Any, inbox: &Inbox, tag: u64) -> PyResult<Job> {
        let started = self.0.processes(&value(order, "arguments")?, &options(settings)?, inbox.slot(tag));
        raising(order.py(), started).map(Job)
    }
}

#[pyclass(frozen, module = "algal._native")]
pub(crate) struct Program(algal_bridge::Program);

#[pymethods]
impl Program {
    fn describe<'py>(&self, py: Python<'py>) -> PyResult<Any<'py>> {
        object(py, &py.detach(|| self.0.describe()))
    }

    fn verify<'py>(&self, py: Python<'py>, receipt: &Any) -> PyResult<Any<'py>> {
        let receipt = value(receipt, "receipt")?;
        object(py, &raising(py, py.detach(|| self.0.verify(&receipt)))?)
    }

    fn run(&self, arguments: &Any, settings: &Any, inbox: &Inbox, tag: u64) -> PyResult<Job> {
        let started = self.0.run(&value(arguments, "arguments")?, &options(settings)?, inbox.slot(tag));
        raising(arguments.py(), started).map(Job)
    }

    fn can_run_here(&self) -> bool {
        self.0.can_run_here()
    }

    /// `log` is given any notices. What a signal's handler raises cancels the run, and is raised here.
    fn run_here(&self, py: Python, arguments: &Any, log: &Any) -> PyResult<Finished> {
        let (arguments, interruption) = (value(arguments, "arguments")?, Arc::new(Mutex::new(None)));
        let heard = interruption.clone();
        let cancel = Cancel::polling(LOOK_FOR_SIGNALS, move || {
            let Some(Err(raised)) = Python::try_attach(|py| py.check_signals()) else { return false };
            heard.lock().unwrap_or_else(PoisonError::into_inner).replace(raised);
            true
        });
        let (ended, notices) = py.detach(|| self.0.run_here(&arguments, cancel));
        if let Some(raised) = interruption.lock().unwrap_or_else(PoisonError::into_inner).take() {
            return Err(raised);
        }
        if !notices.is_empty() {
            log.call1((notices,))?;
        }
        raising(py, ended).map(Finished)
    }

    fn resume(&self, receipt: &Any, settings: &Any, inbox: &Inbox, tag: u64) -> PyResult<Job> {
        let started = self.0.resume(&value(receipt, "receipt")?, &options(settings)?, inbox.slot(tag));
        raising(receipt.py(), started).map(Job)
    }

    fn start(&self, name: &str, arguments: &Any, settings: &Any, inbox: &Inbox, tag: u64) -> PyResult<Job> {
        let started =
            self.0.start(name, &value(arguments, "arguments")?, &options(settings)?, inbox.slot(tag));
        raising(arguments.py(), started).map(Job)
    }

    fn batch(&self, rows: &Any, plan: &Any, settings: &Any, inbox: &Inbox, tag: u64) -> PyResult<Job> {
        let started =
            self.0.batch(&value(rows, "rows")?, &options(plan)?, &options(settings)?, inbox.slot(tag));
        raising(rows.py(), started).map(Job)
    }
}

#[pyfunction]
pub(crate) fn verify_evidence<'py>(py: Python<'py>, evidence: &Any) -> PyResult<Any<'py>> {
    let evidence = value(evidence, "evidence")?;
    object(py, &raising(py, py.detach(|| algal_bridge::verify_evidence(&evidence)))?)
}

fn options(settings: &Any) -> PyResult<Value> {
    value(settings, "options")
}
