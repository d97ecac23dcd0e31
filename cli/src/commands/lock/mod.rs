//! `algal lock`: pins what a source project compiles to, and tells when it no longer does.

mod drift;
mod evaluation;
mod file;
mod relative;
mod verdict;

use std::path::{Path, PathBuf};

use algal_contract::Digest;
use algal_fmt::LineEnd;

use super::dependencies::project::Project;
use crate::destination::Destination;
use crate::exit::{Exit, Result, usage};
use crate::files;
use crate::program::{Program, ProgramArgs};
use crate::terminal::Format;
use drift::Drifts;
use evaluation::Evaluator;
use file::{CasePin, Lock, Pin};
use verdict::Verdict;

#[derive(clap::Args)]
#[command(mut_arg("program", |program| program.help("The project's entry, a .algal file")))]
#[command(mut_arg("format", |format| format.help("How to write the report of --verify")))]
pub(crate) struct Args {
    #[command(flatten)]
    program: ProgramArgs,
    /// Run these cases and pin their results: a JSON list of {name, args, responses?, outcome?}
    #[arg(long, value_name = "FILE", conflicts_with_all = ["verify", "evaluate"])]
    evaluation: Option<PathBuf>,
    /// Pin these labels: a JSON map from label to manifest digest
    #[arg(long, value_name = "FILE", conflicts_with_all = ["verify", "evaluate"])]
    versions: Option<PathBuf>,
    /// Compare the project with this lock instead of making one
    #[arg(long, value_name = "LOCK")]
    verify: Option<PathBuf>,
    /// With --verify, also run the pinned cases
    #[arg(long, requires = "verify")]
    evaluate: bool,
    #[command(flatten)]
    destination: Destination,
}

impl Args {
    pub(crate) fn run(self) -> Result {
        let program = self.program.load()?;
        let project = Project::of(&program)?;
        let evaluator = Evaluator { program: &program, root: project.root };
        match &self.verify {
            Some(path) => self.verify(path, Lock::of(&project), &evaluator),
            None => self.write(Lock::of(&project), &evaluator),
        }
    }

    fn write(&self, mut lock: Lock, evaluator: &Evaluator) -> Result {
        if self.destination.format == Format::Text {
            return Err(usage("a lock is always JSON; --format text goes with --verify").into());
        }
        if let Some(path) = &self.versions {
            lock.versions = Some(files::read(path, files::SMALL, |labels| file::versions(&labels, &lock))?);
        }
        if let Some(path) = &self.evaluation {
            lock.evaluation =
                Some(files::read(path, files::SMALL, |cases| evaluator.pin(&file::cases(&cases)?))?);
        }
        lock.registries = self.destination.out.as_deref().and_then(file::registries);
        let document = lock.to_value()?;
        self.destination.send(|| document, String::new, &self.inputs(&lock, evaluator))?;
        Ok(Exit::Success)
    }

    fn verify(&self, path: &Path, mut now: Lock, evaluator: &Evaluator) -> Result {
        let (locked, lock_digest) =
            files::read(path, files::SMALL, |lock| Ok((Lock::parse(&lock)?, lock.digest())))?;
        overlook_line_ends(&mut now, &locked, evaluator.program);
        let mut drifts = Drifts::between(&locked, &now);
        if self.evaluate {
            let no_cases =
                || usage(format_args!("{} pins no cases; make it with --evaluation", path.display()));
            evaluator.compare(locked.evaluation.as_ref().ok_or_else(no_cases)?, &mut drifts)?;
        }
        let verdict = Verdict {
            entry: &now.entry,
            lock_digest,
            root: now.root.0,
            drifts: drifts.0,
            cases: locked.evaluation.as_ref().map(|evaluation| evaluation.cases.len()),
            evaluated: self.evaluate,
        };
        self.destination.send(
            || verdict.to_value(),
            || verdict.to_text(),
            &self.inputs(&locked, evaluator),
        )?;
        Ok(Exit::answer(verdict.drifts.is_empty()))
    }

    fn inputs(&self, lock: &Lock, evaluator: &Evaluator) -> Vec<PathBuf> {
        let pinned = lock.evaluation.iter().flat_map(|evaluation| &evaluation.cases).flat_map(CasePin::files);
        let pinned = pinned.filter_map(|file| file.path.under(evaluator.root).ok());
        let named = [&self.evaluation, &self.versions, &self.verify].into_iter().flatten().cloned();
        evaluator.program.files().into_iter().chain(pinned).chain(named).collect()
    }
}

/// A checkout chooses the line ends, so a file that differs in nothing else takes the digest that was locked.
fn overlook_line_ends(now: &mut Lock, locked: &Lock, program: &Program) {
    for unit in &mut now.units {
        let pinned = locked.units.iter().find(|pinned| pinned.source == unit.source);
        let text = program.compiled().and_then(|(findings, _)| findings.text(&unit.source));
        let Some((pinned, text)) = pinned.zip(text) else { continue };
        let digests =
            [LineEnd::Lf, LineEnd::CrLf].map(|end| Pin(Digest::of_bytes(end.apply(&text).as_bytes())));
        if digests.contains(&pinned.source_digest) {
            unit.source_digest = pinned.source_digest;
        }
    }
}
