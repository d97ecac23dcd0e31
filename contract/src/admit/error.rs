//! Why a manifest was refused, and where.

use std::fmt;

use crate::manifest::Manifest;
use crate::{Error, ErrorCode, Text};

/// A refusal. `?` turns it into the plain [`Error`] that a receipt records.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct AdmitError {
    /// The code and message.
    pub error: Error,
    /// The way from the root to the fault, which is last. Each earlier place is the cell that embeds the
    /// next one's manifest. Never empty.
    pub trail: Vec<Place>,
}

/// A part of a particular manifest.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    /// The manifest.
    pub manifest: Manifest,
    /// The part.
    pub site: Site,
}

/// A part of a manifest.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Site {
    /// All of it: the manifest with which an expansion passed its limit.
    Whole,
    /// The cell with this index.
    Cell(usize),
    /// The edge with this index.
    Edge(usize),
    /// The interface input with this name.
    Input(Text),
    /// The interface output with this name.
    Output(Text),
}

impl Place {
    /// The id of the cell to blame: for an edge its consumer, for an interface port its target.
    pub fn cell_id(&self) -> Option<&Text> {
        let (side, name) = match &self.site {
            Site::Whole => return None,
            Site::Cell(index) => return Some(&self.manifest.cells().get(*index)?.id),
            Site::Edge(index) => return Some(&self.manifest.edges().get(*index)?.to.cell),
            Site::Input(name) => (&self.manifest.interface()?.inputs, name),
            Site::Output(name) => (&self.manifest.interface()?.outputs, name),
        };
        side.iter().find(|(declared, _)| declared == name).map(|(_, target)| &target.cell)
    }
}

impl AdmitError {
    pub(super) fn new(error: Error, manifest: &Manifest, site: Site) -> AdmitError {
        AdmitError { error, trail: vec![Place { manifest: manifest.clone(), site }] }
    }

    /// The same fault, seen from the cell that embeds its manifest.
    pub(super) fn below(mut self, parent: &Manifest, cell: usize) -> AdmitError {
        self.trail.insert(0, Place { manifest: parent.clone(), site: Site::Cell(cell) });
        self
    }
}

impl From<AdmitError> for Error {
    fn from(refusal: AdmitError) -> Error {
        refusal.error
    }
}

impl fmt::Display for AdmitError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.error.fmt(formatter)
    }
}

impl std::error::Error for AdmitError {}

/// A failed result with this code and message.
pub(super) fn refuse<T>(code: ErrorCode, message: impl Into<String>) -> Result<T, Error> {
    Err(Error::new(code, message))
}
