//! The diagnostics of many compilations, each problem once.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use algal::Findings;
use algal::report::{Finding, document};
use algal_compiler::{Code, Diagnostic, Location, Severity};
use algal_contract::{Value, value};

use super::{github, sarif, text};
use crate::exit::Result;
use crate::terminal::{self, Format};

/// How `algalc` writes a report.
#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Style {
    Text,
    Json,
    Github,
    Sarif,
    Junit,
}

impl Style {
    /// The same, if it is one that every command has.
    pub(crate) fn format(self) -> Option<Format> {
        match self {
            Style::Text => Some(Format::Text),
            Style::Json => Some(Format::Json),
            Style::Github | Style::Sarif | Style::Junit => None,
        }
    }
}

/// Takes findings from any thread, in any order, and keeps only what will be printed.
pub(crate) struct Collector {
    style: Style,
    problems: Mutex<BTreeMap<Identity, Problem>>,
}

/// A file's path, and the start and end of a range in it.
type Place = (String, u32, u32);

/// What two reports of one problem have in common.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Identity {
    places: Vec<Place>,
    code: Code,
    message: String,
}

/// Of two reports the lower is kept: the graver, then the one behind fewer imports, then by entry.
type Rank = (Severity, usize, String);

struct Problem {
    place: Place,
    /// Where it came in its compilation, which orders problems at one place.
    order: usize,
    code: Code,
    rank: Rank,
    /// Text or JSON, as the style has it.
    rendered: Value,
}

/// Distinct problems, sorted by file and position.
pub(crate) struct Problems {
    style: Style,
    sorted: Vec<Problem>,
}

impl Collector {
    pub(crate) fn new(style: Style) -> Collector {
        Collector { style, problems: Mutex::default() }
    }

    pub(crate) fn add(&self, findings: &Findings) {
        for (order, diagnostic) in findings.diagnostics.iter().enumerate() {
            let identity = identity(findings, diagnostic);
            let rank = (diagnostic.severity, diagnostic.imports.len(), findings.path(&findings.entry));
            let mut problems = self.problems.lock().unwrap_or_else(PoisonError::into_inner);
            if problems.get(&identity).is_none_or(|known| rank < known.rank) {
                let (place, rendered) =
                    (place(findings, &diagnostic.location), self.render(findings, diagnostic));
                problems.insert(identity, Problem { place, order, code: diagnostic.code, rank, rendered });
            }
        }
    }

    pub(crate) fn finish(self) -> Problems {
        let problems = self.problems.into_inner().unwrap_or_else(PoisonError::into_inner);
        let mut sorted: Vec<_> = problems.into_values().collect();
        sorted.sort_by(|a, b| (&a.place, a.order).cmp(&(&b.place, b.order)));
        Problems { style: self.style, sorted }
    }

    fn render(&self, findings: &Findings, diagnostic: &Diagnostic) -> Value {
        match self.style {
            Style::Text | Style::Junit => text::diagnostic(findings, diagnostic).into(),
            Style::Json => document(&Finding::of(diagnostic, findings)),
            Style::Github => github::annotation(findings, diagnostic).into(),
            Style::Sarif => sarif::result(findings, diagnostic),
        }
    }
}

impl Problems {
    pub(crate) fn count(&self, severity: Severity) -> usize {
        self.sorted.iter().filter(|problem| problem.rank.0 == severity).count()
    }

    /// The problems, as the style has them.
    pub(crate) fn rendered(&self) -> Value {
        self.sorted.iter().map(|problem| &problem.rendered).collect()
    }

    /// Prints the report. Only JSON lists the programs.
    pub(crate) fn print(&self, programs: impl FnOnce() -> Value) -> Result<()> {
        let rendered = self.sorted.iter().map(|problem| &problem.rendered);
        let lines = || rendered.clone().filter_map(Value::as_str).collect::<String>();
        let tally = text::tally(self.count(Severity::Error), self.count(Severity::Warning));
        match self.style {
            Style::Text | Style::Junit => terminal::eprint_styled(&(lines() + &tally)),
            Style::Github if self.sorted.is_empty() => {}
            Style::Github => {
                terminal::print_text(&lines())?;
                terminal::note(tally);
            }
            Style::Json => {
                terminal::print_json(
                    &value!({ "diagnostics": rendered.collect::<Value>(), "programs": programs() }),
                )?;
            }
            Style::Sarif => {
                let codes = self.sorted.iter().map(|problem| problem.code).collect();
                terminal::print_json(&sarif::log(codes, rendered.collect()))?;
            }
        }
        Ok(())
    }
}

fn identity(findings: &Findings, diagnostic: &Diagnostic) -> Identity {
    let code = diagnostic.code;
    let mut places = vec![place(findings, &diagnostic.location)];
    if code == Code::ImportCycle {
        // Each file of a ring finds it at another import, and labels the rest.
        places.extend(diagnostic.labels.iter().map(|label| place(findings, &label.location)));
        places.sort();
    }
    // These messages hold keys, which depend on the entry's root.
    let names_files = matches!(code, Code::ImportCycle | Code::UnreadableFile);
    Identity { places, code, message: if names_files { String::new() } else { diagnostic.message.clone() } }
}

fn place(findings: &Findings, Location { source, range }: &Location) -> Place {
    (findings.path(source), range.start().into(), range.end().into())
}
