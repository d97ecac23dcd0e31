//! `algalc check`. Here errors in source are the answer; for `algal check` they are a failure to give one.

use algal_contract::{Value, value};
use algal_runtime::MemoryStore;

use crate::exit::{Exit, Failure, Result};
use crate::host::HostFlags;
use crate::program::{Program, ProgramArgs, Source, StrictFlag};
use crate::report::json::object;
use crate::report::{self, Findings};
use crate::terminal::{self, Format, count, mask_line};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    program: ProgramArgs,
    #[command(flatten)]
    strict: StrictFlag,
}

impl Args {
    pub(crate) fn run(self, format: Format) -> Result {
        match self.program.load_as(self.strict.dialect()) {
            Ok(mut program) => {
                HostFlags::default().check(&mut program, &MemoryStore::new())?;
                print(program.source.as_ref().map(|source| &source.warnings), Some(&program), format)
            }
            Err(Failure::Source(findings)) if findings.entry_was_found() => {
                print(Some(&findings), None, format)
            }
            Err(failure) => Err(failure),
        }
    }
}

fn print(findings: Option<&Findings>, program: Option<&Program>, format: Format) -> Result {
    match format {
        Format::Text => {
            findings.into_iter().for_each(report::text::diagnostics);
            program
                .into_iter()
                .try_for_each(|program| terminal::print_text(&mask_line(&verdict(program))))?;
        }
        Format::Json => {
            let diagnostics =
                findings.map(|findings| report::json::diagnostics(findings, &|key| findings.path(key)));
            let programs: Value = program.into_iter().map(describe).collect();
            terminal::print_json(
                &value!({ "diagnostics": diagnostics.unwrap_or(value!([])), "programs": programs }),
            )?;
        }
    }
    Ok(Exit::answer(program.is_some()))
}

fn verdict(program: &Program) -> String {
    let facts = match &program.source {
        Some(Source { compiled, .. }) => {
            let (files, calls) =
                (count(compiled.files.len(), "file"), count(compiled.bounds.agent_calls, "model call"));
            format!("{files}, at most {calls}, depth {}", compiled.bounds.depth)
        }
        None => count(program.manifest.cells().len(), "cell"),
    };
    format!("{}: ok ({facts})", program.path.display())
}

fn describe(program: &Program) -> Value {
    let bounds = program.source.as_ref().map(|source| &source.compiled.bounds);
    object([
        ("source", Some(program.path.display().to_string().into())),
        ("digest", Some(program.manifest.digest().into())),
        (
            "bounds",
            bounds
                .map(|bounds| value!({ "maxAgentCalls": bounds.agent_calls, "requiredDepth": bounds.depth })),
        ),
    ])
}
