//! The little that is kept of a program that compiled.

use std::path::Path;

use algal_compiler::{Bounds, Measure, Program};
use algal_contract::{Digest, Manifest, Value};
use algal_project::Entry;

use crate::report::Style;
use crate::terminal::{count, mask_line};

/// What JSON calls each of [`Measure::ALL`].
pub(super) const BOUND_NAMES: [&str; 4] = ["maxAgentCalls", "requiredDepth", "maxSteps", "maxWork"];

#[derive(Clone, PartialEq)]
pub(super) struct Checked {
    path: String,
    /// Only JSON shows it, and hashing every program would slow the other reports.
    digest: Option<Digest>,
    form: Form,
}

#[derive(Clone, PartialEq)]
enum Form {
    Source { files: usize, bounds: Bounds },
    Manifest { cells: usize },
}

impl Checked {
    pub(super) fn of_source(entry: &Entry, program: &Program, style: Style) -> Checked {
        let form = Form::Source { files: program.files.len(), bounds: program.bounds };
        let digest = (style == Style::Json).then(|| program.manifest.digest());
        Checked { path: entry.path().display().to_string(), digest, form }
    }

    pub(super) fn of_manifest(path: &Path, manifest: &Manifest) -> Checked {
        let form = Form::Manifest { cells: manifest.cells().len() };
        Checked { path: path.display().to_string(), digest: Some(manifest.digest()), form }
    }

    pub(super) fn bounds(&self) -> Option<Bounds> {
        match self.form {
            Form::Source { bounds, .. } => Some(bounds),
            Form::Manifest { .. } => None,
        }
    }

    pub(super) fn to_value(&self) -> Value {
        let named = |bounds: Bounds| {
            Value::of_present::<4>(std::array::from_fn(|at| {
                (BOUND_NAMES[at], Some(bounds.get(Measure::ALL[at]).into()))
            }))
        };
        Value::of_present([
            ("source", Some((&self.path).into())),
            ("digest", self.digest.map(Into::into)),
            ("bounds", self.bounds().map(named)),
        ])
    }
}

/// The line that ends a check that passed.
pub(super) fn verdict(programs: &[Checked]) -> String {
    let [Checked { path, form, .. }] = programs else {
        return format!("{}: ok", count(programs.len(), "program"));
    };
    let facts = match form {
        Form::Source { files, bounds } => {
            let calls = count(bounds.agent_calls, "model call");
            format!("{}, at most {calls}, depth {}", count(files, "file"), bounds.depth)
        }
        Form::Manifest { cells } => count(cells, "cell"),
    };
    mask_line(&format!("{path}: ok ({facts})"))
}
