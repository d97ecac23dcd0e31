//! The pages that the commands write, which the workbench shows too.

use algal::process::Process;
use algal::{Program, Receipt, Result};

/// Writes each page as HTML that loads nothing.
pub trait Pages: Send + Sync {
    /// The colours of the reports, as a style sheet of CSS variables. The workbench takes them as its own.
    fn palette(&self) -> &'static str;

    /// Steps through a run.
    fn run(&self, program: &Program, receipt: &Receipt) -> Result<String>;

    /// Steps through a process's latest run.
    fn process(&self, process: &Process) -> Result<String>;

    /// Those that the project has just now.
    fn documents(&self, shelf: Shelf) -> Result<Vec<Document>>;

    /// One of those.
    fn document(&self, shelf: Shelf, document: &Document) -> Result<String>;
}

/// A kind of [`Document`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shelf {
    /// The reports of evaluations.
    Evaluations,
    /// The folders of applications.
    Applications,
}

/// Something in the project's folder that has a page.
#[derive(Clone, Debug)]
pub struct Document {
    /// Its path from that folder.
    pub id: String,
    /// What a list calls it.
    pub title: String,
}
