//! The snapshot and the program that most of these commands take.

use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};

use algal::memory::limits::{Limit, PROGRAM_BYTES, SNAPSHOT_BYTES};
use algal::memory::{self, Document, Fault, Input, Query};
use algal_contract::{Error, ErrorCode, Value};

use super::document;
use crate::exit::{Result, usage};
use crate::terminal::{self, mask_line};

#[derive(clap::Args)]
pub(super) struct Inputs {
    /// The facts, as algal.memory.v1; - is standard input
    pub(super) snapshot: PathBuf,
    /// The rules and the query: a .dl file, or algal.query.v1
    pub(super) program: PathBuf,
}

impl Inputs {
    /// The result. If it is empty, and a `.dl` file reads a relation that nothing gives, that may be a slip.
    pub(super) fn query(&self) -> Result<Value> {
        self.ask(|snapshot, query| {
            let result = memory::query(snapshot, query)?;
            let is_empty = result.get("rows").and_then(Value::as_list).is_some_and(|rows| rows.is_empty());
            let facts = || snapshot.get("facts").and_then(Value::as_list).into_iter().flatten();
            let is_given = |it: &Input| {
                it.is_derived
                    || facts().any(|fact| fact.get("relation").and_then(Value::as_text) == Some(&it.relation))
            };
            if is_empty && Query::is_source(&self.program) {
                for input in query.inputs().iter().filter(|input| !is_given(input)) {
                    terminal::warn(format_args!(
                        "no fact and no rule gives `{}`",
                        input.relation.replace('-', "_")
                    ));
                }
            }
            Ok(result)
        })
    }

    /// Reads both, and puts a question to them.
    pub(super) fn ask<T>(&self, question: impl FnOnce(&Value, &Query) -> algal::Result<T>) -> Result<T> {
        if Query::is_source(&self.snapshot) {
            return Err(usage(format_args!(
                "{} holds rules; the snapshot comes first",
                self.snapshot.display()
            ))
            .into());
        }
        // The process is about to end, and freeing each fact would be a twentieth of its time.
        let snapshot = ManuallyDrop::new(document::read(&self.snapshot, SNAPSHOT_BYTES)?);
        let program = self.read_program()?;
        let answer = Query::from_value(program.clone()).and_then(|query| question(&snapshot, &query));
        // With both in view, the first fault may be another than the program's own.
        Ok(answer.map_err(|error| match memory::validate(&snapshot, &program) {
            Err(fault) if fault.document == Document::Snapshot => point_out(fault, &self.snapshot),
            Err(fault) => point_out(fault, &self.program),
            Ok(()) => self.name_limit(error, &program),
        })?)
    }

    fn read_program(&self) -> Result<Value> {
        if !Query::is_source(&self.program) {
            return Ok(document::read(&self.program, PROGRAM_BYTES)?);
        }
        let text = String::from_utf8(document::bytes(&self.program, PROGRAM_BYTES)?);
        let text = text.map_err(|_| {
            document::about(&self.program)(Error::new(ErrorCode::ParseFailed, "is not UTF-8 text"))
        })?;
        Ok(Query::parse(&self.program.to_string_lossy(), &text)?.to_value())
    }

    fn name_limit(&self, error: Error, program: &Value) -> Error {
        if let Some(limit) = Limit::passed_in(&error) {
            let own = program.get("limits").and_then(|limits| limits.get(limit.key())).cloned();
            let (path, most) = (self.program.display(), own.unwrap_or(limit.ceiling().into()));
            terminal::note(mask_line(&format!("{path}: the query passes {}, which is {most}", limit.key())));
        }
        error
    }
}

/// The format fixes the error's words, so the file, the place and the cause go on a line before it.
fn point_out(fault: Fault, path: &Path) -> Error {
    terminal::note(mask_line(&document::about(path)(fault.located()).message));
    fault.error
}
