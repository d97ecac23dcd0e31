//! The little that is kept of a program that compiled.

use std::path::Path;

use algal::Money;
use algal::report::ByMeasure;
use algal_compiler::{Bounds, Program};
use algal_contract::{Digest, Manifest};
use algal_project::Entry;
use serde::Serialize;

use crate::extensions::{self, Extensions};
use crate::report::Style;
use crate::terminal::{count, mask_line};

#[derive(Clone, PartialEq, Serialize)]
pub(super) struct Checked {
    #[serde(rename = "source")]
    path: String,
    /// Only JSON shows it, and hashing every program would slow the other reports.
    digest: Option<Digest>,
    #[serde(skip_serializing_if = "Extensions::is_empty")]
    extensions: Extensions,
    #[serde(flatten)]
    form: Form,
}

#[derive(Clone, PartialEq, Serialize)]
#[serde(untagged)]
enum Form {
    Source {
        #[serde(skip)]
        files: usize,
        #[serde(serialize_with = "by_measure")]
        bounds: Bounds,
        #[serde(rename = "maxCost", skip_serializing_if = "Option::is_none")]
        cost: Option<Money>,
    },
    Manifest {
        #[serde(skip)]
        cells: usize,
    },
}

fn by_measure<S: serde::Serializer>(bounds: &Bounds, serializer: S) -> Result<S::Ok, S::Error> {
    ByMeasure::from(*bounds).serialize(serializer)
}

impl Checked {
    pub(super) fn of_source(entry: &Entry, program: &Program, cost: Option<Money>, style: Style) -> Checked {
        let form = Form::Source { files: program.files.len(), bounds: program.bounds, cost };
        let digest = (style == Style::Json).then(|| program.manifest.digest());
        // What a file of rules needs as a program is said of the source that imports it.
        let extensions = match algal_compiler::is_rules(&entry.key) {
            true => Extensions::default(),
            false => extensions::of_manifests(&program.manifest, &program.modules),
        };
        Checked { path: entry.path().display().to_string(), digest, extensions, form }
    }

    pub(super) fn of_manifest(path: &Path, manifest: &Manifest, extensions: Extensions) -> Checked {
        let form = Form::Manifest { cells: manifest.cells().len() };
        Checked { path: path.display().to_string(), digest: Some(manifest.digest()), extensions, form }
    }

    pub(super) fn bounds(&self) -> Option<(Bounds, Option<Money>)> {
        match self.form {
            Form::Source { bounds, cost, .. } => Some((bounds, cost)),
            Form::Manifest { .. } => None,
        }
    }
}

/// One line, however many programs it is about.
pub(super) fn note_extensions(programs: &[Checked]) {
    let extended: Vec<_> = programs.iter().filter(|program| !program.extensions.is_empty()).collect();
    let used = extended.iter().flat_map(|program| program.extensions.iter().copied()).collect();
    match extended[..] {
        [] => {}
        [only] => extensions::note(&only.path, &used),
        [first, ref others @ ..] => {
            extensions::note(
                format_args!("{} and {}", first.path, count(others.len(), "other program")),
                &used,
            );
        }
    }
}

/// The line that ends a check that passed.
pub(super) fn verdict(programs: &[Checked], without_program: usize) -> String {
    let ([Checked { path, form, .. }], 0) = (programs, without_program) else {
        let declarations = format!("{} of declarations", count(without_program, "file"));
        return match (programs.len(), without_program) {
            (all, 0) => format!("{}: ok", count(all, "program")),
            (0, _) => format!("{declarations}: ok"),
            (some, _) => format!("{} and {declarations}: ok", count(some, "program")),
        };
    };
    let facts = match form {
        Form::Source { files, bounds, cost } => {
            let calls = count(bounds.agent_calls, "model call");
            let cost = cost
                .filter(|_| bounds.agent_calls > 0)
                .map(|cost| format!(" and {cost}"))
                .unwrap_or_default();
            format!("{}, at most {calls}{cost}, depth {}", count(files, "file"), bounds.depth)
        }
        Form::Manifest { cells } => count(cells, "cell"),
    };
    mask_line(&format!("{path}: ok ({facts})"))
}
