//! Runs a program over data, measures it, and searches for a better one. It also reads rows as facts.
//!
//! It is built on the crate `algal` alone, and knows nothing of flags or terminals. It serves the commands, and may
//! change in any release; the reports that it writes may not.

pub mod batch;
mod bulk;
mod cells;
mod crew;
pub mod eval;
pub mod facts;
pub mod improve;
pub mod reference;
mod result;
mod room;
mod sealed;
mod stored;
mod table;

pub use bulk::Bulk;
pub use crew::{Crew, Halt, Progress, Watcher};
pub use result::Failure;
pub use room::Room;
pub use sealed::{Checked, check_size};

use std::path::Path;

use algal::{Host, Result, Value, files};

/// Checks the report of an evaluation or of an improvement. It needs the host's store, and calls nothing.
///
/// # Errors
///
/// If the file is no such report.
pub fn verify(host: &Host, report: &Path) -> Result<Checked> {
    let document = sealed::read(report)?;
    let checked = match document.get("contract").and_then(Value::as_str) {
        Some(improve::CONTRACT) => improve::verify(host, &document),
        _ => eval::verify(host, &document),
    };
    checked.map_err(files::about(report.display()))
}
