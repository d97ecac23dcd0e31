//! `algal lock`: pins what a source project compiles to, and tells when it no longer does.

use std::path::{Path, PathBuf};

use algal::Program;
use algal::lock::{Cases, Lock, Verdict};
use algal::report::document;
use algal_contract::{Digest, Value};

use crate::destination::Destination;
use crate::exit::{Exit, Result, usage};
use crate::files;
use crate::program::ProgramArgs;
use crate::report::columns::{Column, paragraphs, short, table};
use crate::terminal::{self, Format, count, mask_line};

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
        let program = self.program.load_source()?;
        match &self.verify {
            Some(path) => self.verify(path, &program),
            None => self.write(&program),
        }
    }

    fn write(&self, program: &Program) -> Result {
        let mut lock = Lock::of(program)?;
        if self.destination.format == Format::Text {
            return Err(usage("a lock is always JSON; --format text goes with --verify").into());
        }
        if let Some(path) = &self.versions {
            files::read(path, files::SMALL, |labels| lock.pin_versions(&labels))?;
        }
        if let Some(path) = &self.evaluation {
            files::read(path, files::SMALL, |cases| lock.pin_cases(&cases, program))?
                .iter()
                .for_each(terminal::warn);
        }
        self.destination.out.iter().for_each(|earlier| lock.inherit(earlier));
        self.destination.send(&lock, String::new, &self.inputs(&lock, program))?;
        Ok(Exit::Success)
    }

    fn verify(&self, path: &Path, program: &Program) -> Result {
        let lock = Lock::read(path)?;
        if self.evaluate && !lock.has_cases() {
            return Err(
                usage(format_args!("{} pins no cases; make it with --evaluation", path.display())).into()
            );
        }
        let verdict = lock.verify(program, self.evaluate)?;
        self.destination.send(&verdict, || text(&verdict), &self.inputs(&lock, program))?;
        Ok(Exit::answer(verdict.ok))
    }

    fn inputs(&self, lock: &Lock, program: &Program) -> Vec<PathBuf> {
        let named = [&self.evaluation, &self.versions, &self.verify].into_iter().flatten().cloned();
        program.files().into_iter().chain(lock.files(program)).chain(named).collect()
    }
}

fn text(Verdict { entry, drift, differences, evaluation, .. }: &Verdict) -> String {
    let (entry, shown) = (mask_line(entry), drift.len());
    let mut heading = match *differences {
        0 => format!("{entry} matches its lock\n"),
        all if all == shown => format!("{entry} has drifted from its lock: {}\n", count(all, "difference")),
        all => format!("{entry} has drifted from its lock: {all} differences, the first {shown} shown\n"),
    };
    heading += &match *evaluation {
        Some(Cases { cases, replayed: false, .. }) => {
            format!("{} not run; add --evaluate\n", count(cases, "case"))
        }
        Some(Cases { cases, drifted: false, .. }) => {
            format!("{} gave the pinned results\n", count(cases, "case"))
        }
        _ => String::new(),
    };
    let rows = table(&[
        Column::text("kind", drift.iter().map(|drift| brief(&document(&drift.kind)))),
        Column::text("subject", drift.iter().map(|drift| brief(&Value::from(&drift.subject)))),
        Column::text("locked", drift.iter().map(|drift| brief(&drift.expected))),
        Column::text("now", drift.iter().map(|drift| brief(&drift.actual))),
    ]);
    paragraphs([heading, rows])
}

fn brief(value: &Value) -> String {
    match value.as_str() {
        Some(text) => Digest::parse(text).map_or_else(|| text.to_owned(), short),
        None if value.is_null() => "-".to_owned(),
        None => value.canonical(),
    }
}
