//! The native half of the Python package, `algal._native`. `algal/_native.pyi` has its types.
//!
//! No thread of ours ever enters the interpreter: each leaves its messages in an inbox, and Python fetches them. So
//! nothing can go wrong when the interpreter exits while a job is under way.

mod inbox;
mod job;
mod project;
mod values;

use pyo3::prelude::*;

#[pymodule]
fn _native(module: &Bound<PyModule>) -> PyResult<()> {
    module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
    module.add_class::<inbox::Inbox>()?;
    module.add_class::<job::Call>()?;
    module.add_class::<job::Finished>()?;
    module.add_class::<job::Job>()?;
    module.add_class::<project::Program>()?;
    module.add_class::<project::Project>()?;
    module.add_function(wrap_pyfunction!(project::verify_evidence, module)?)
}
