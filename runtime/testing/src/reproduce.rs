//! From a receipt to a test that makes the same run.

use std::collections::VecDeque;
use std::{fmt, iter, mem};

use algal_analysis::Questions;
use algal_compiler::{Compiler, Diagnostic, Dialect, Response};
use algal_contract::manifest::CellKind;
use algal_contract::receipt::{Effect, Outcome};
use algal_contract::{Error, ErrorCode, Receipt, Text, Value};
use algal_runtime::{MemoryStore, Reply};

use crate::draft::{Argument, Draft, string};
use crate::stage::{Cast, Question, Stage};
use crate::{Fault, Subject, wire};

/// Why no test reproduces a receipt.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Irreproducible {
    /// The receipt has been changed, or is no run of this program.
    Foreign(Error),
    /// The language of tests cannot say what happened, for this reason.
    Inexpressible(String),
}

impl fmt::Display for Irreproducible {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Irreproducible::Foreign(error) => formatter.write_str(&error.message),
            Irreproducible::Inexpressible(reason) => {
                write!(formatter, "no test can reproduce this run: {reason}")
            }
        }
    }
}

impl std::error::Error for Irreproducible {}

type Result<T> = std::result::Result<T, Irreproducible>;

fn inexpressible<T>(reason: impl Into<String>) -> Result<T> {
    Err(Irreproducible::Inexpressible(reason.into()))
}

/// Answers from a receipt, and notes what a test would have to say to answer alike.
#[derive(Default)]
struct Transcript {
    recorded: VecDeque<Effect>,
    /// The answers for each name, in the order in which the names first asked.
    queues: Vec<(Text, Vec<Response>)>,
    /// The cell that asked last, and how many attempts it has made.
    asking: (Text, u64),
    /// The first recorded error that `fail` does not give.
    other_error: Option<(Text, ErrorCode)>,
    has_strayed: bool,
}

impl Cast for Transcript {
    fn reply(&mut self, Question { asker, path, digest, .. }: Question) -> Reply {
        let Some(effect) = self.recorded.pop_front().filter(|effect| effect.request_digest == digest) else {
            self.has_strayed = true;
            return Reply::error(ErrorCode::EffectUnbound, "not recorded").without_retry();
        };
        let made = if self.asking.0 == path { self.asking.1 + 1 } else { 1 };
        self.asking = (path, made);
        let (response, times) = match &effect.result {
            Ok(response) => (Response::Value(wire::constant(&asker.asking, response)), 1),
            Err(error) => {
                if error.code != ErrorCode::EffectFailed {
                    self.other_error.get_or_insert((asker.name.clone(), error.code));
                }
                // A `fail` is always retried, so it must also use up the attempts that this error forbade.
                (Response::Fail, if effect.retryable { 1 } else { 1 + asker.attempts.saturating_sub(made) })
            }
        };
        let responses = iter::repeat_n(response, times as usize);
        match self.queues.iter_mut().find(|(name, _)| *name == asker.name) {
            Some((_, queue)) => queue.extend(responses),
            None => self.queues.push((asker.name, responses.collect())),
        }
        let reply = Reply::from(effect.result);
        if effect.retryable { reply } else { reply.without_retry() }
    }
}

impl Subject<'_> {
    /// The text of a test that gives the program the arguments and answers of `receipt`, and expects its
    /// ending. It has been run: appended to the file, it passes.
    ///
    /// # Errors
    ///
    /// If the receipt is not of this program, or no test can make that run.
    pub fn reproduce(self, receipt: &Receipt) -> Result<String> {
        self.compiler.diagnose(self.entry, receipt).map_err(Irreproducible::Foreign)?;
        if receipt.outcome == Outcome::Suspended {
            return inexpressible("it is still waiting, and a test runs to the end; resume it first");
        }
        let arguments = self.recorded_arguments(receipt)?;
        let Transcript { queues, other_error, .. } = self.transcript(receipt)?;
        let mut draft =
            Draft { title: self.title(receipt), arguments, queues, comment: None, conditions: Vec::new() };
        self.expect_ending(receipt, &mut draft);
        self.loosen_arguments(&mut draft);
        let text = draft.text();
        match (self.rehearse(&text)?.first(), other_error) {
            (None, _) => Ok(text),
            (Some(_), Some((name, code))) => inexpressible(format!(
                "`{name}` failed with {code}, and the run ends differently when that is EFFECT_FAILED, which `fail` gives"
            )),
            (Some(Fault::NotRun(error)), _) => inexpressible(&error.message),
            (Some(_), _) => inexpressible(
                "with the same arguments and answers a test ends differently, so the ending depends on something \
                 that a test cannot set, such as the text of an error, a capability handle or a tool's price",
            ),
        }
    }

    fn recorded_arguments(self, receipt: &Receipt) -> Result<Vec<Argument>> {
        let mut arguments = Vec::new();
        for parameter in &self.program.parameters {
            let Some(value) = receipt.args.get("input").and_then(|ports| ports.get(&parameter.port)) else {
                if self.is_optional(&parameter.port) {
                    continue;
                }
                return inexpressible(format!(
                    "it had no value for `{}`, and a test must give one",
                    parameter.name
                ));
            };
            if parameter.capability.is_none() {
                arguments.push(Argument {
                    name: parameter.name.clone(),
                    value: value.clone(),
                    is_unchecked: false,
                });
            }
        }
        Ok(arguments)
    }

    fn is_optional(self, port: &str) -> bool {
        self.program.manifest.cells().iter().any(|cell| {
            matches!(&cell.kind, CellKind::Input { outputs } if outputs.get(port).is_some_and(|it| it.optional))
        })
    }

    /// A receipt does not say who asked for each answer once its event log is full, so the run is made again.
    fn transcript(self, receipt: &Receipt) -> Result<Transcript> {
        let recorded = receipt.effects.iter().cloned().collect();
        let (stage, runtime) = Stage::new(self, Transcript { recorded, ..Transcript::default() });
        runtime
            .run(&self.program.manifest, &Value::from(&receipt.args), &mut MemoryStore::new())
            .map_err(Irreproducible::Foreign)?;
        let transcript = mem::take(&mut stage.lock().cast);
        if transcript.has_strayed || !transcript.recorded.is_empty() {
            return inexpressible(
                "on replay the program does not ask for the answers that the receipt holds",
            );
        }
        Ok(transcript)
    }

    fn title(self, receipt: &Receipt) -> String {
        let digest = receipt.digest.to_string();
        let base = format!("recorded run {}", &digest.trim_start_matches("sha256:")[..8]);
        let taken = self.compiler.tests(self.entry);
        let mut titles = iter::once(base.clone()).chain((2..).map(|number| format!("{base} ({number})")));
        titles.find(|title| taken.iter().all(|test| test.title != *title)).unwrap_or(base.clone())
    }

    fn expect_ending(self, receipt: &Receipt, draft: &mut Draft) {
        let Some(failure) = &receipt.failure else {
            return draft.conditions.push(("result", self.result(receipt).cloned().unwrap_or_default()));
        };
        let Error { code, message, .. } = &failure.error;
        draft.conditions.push(("outcome", receipt.outcome.as_str().into()));
        let is_reported =
            receipt.effects.last().is_some_and(|last| last.result.as_ref() == Err(&failure.error));
        if is_reported && *code != ErrorCode::EffectFailed {
            draft.comment = Some(format!("`fail` stands for the recorded {code}: {}", string(message)));
        }
        let code = if is_reported { ErrorCode::EffectFailed } else { *code };
        draft.conditions.push(("failure.code", code.as_str().into()));
        draft.conditions.extend(failure.path.iter().map(|path| ("failure.path", path.into())));
    }

    /// The compiler refuses a literal that does not suit its parameter, even for a field too many, which a run
    /// may accept. Selected from a record by a string, the same value is `json` and left to the run.
    fn loosen_arguments(self, draft: &mut Draft) {
        let errors = |draft: &Draft| {
            let (compiler, errors) = self.with_test(&draft.text());
            // A null in an optional field is no error, but would be left out.
            let given = compiler.tests(self.entry).pop().map(|test| test.arguments).unwrap_or_default();
            errors.len() + draft.arguments.iter().filter(|it| given.get(&it.name) != Some(&it.value)).count()
        };
        let mut left = errors(draft);
        for index in 0..draft.arguments.len() {
            if left > 0 {
                draft.arguments[index].is_unchecked = true;
                let now = errors(draft);
                draft.arguments[index].is_unchecked = now < left;
                left = left.min(now);
            }
        }
    }

    /// A compiler that sees `test` at the end of the file, and the errors that it finds.
    fn with_test(self, test: &str) -> (Compiler, Vec<Diagnostic>) {
        let sources = self.program.files.iter().filter_map(|key| {
            let text = self.compiler.text(key)?;
            Some((key.clone(), if key == self.entry { format!("{text}{test}") } else { text.to_string() }))
        });
        let compiler = Compiler::new(sources.collect::<Vec<_>>());
        let mut diagnostics = compiler.compile(self.entry, Dialect::Extended).diagnostics;
        diagnostics.retain(Diagnostic::is_error);
        (compiler, diagnostics)
    }

    fn rehearse(self, test: &str) -> Result<Vec<Fault>> {
        let (compiler, errors) = self.with_test(test);
        match (errors.first(), compiler.tests(self.entry).last()) {
            (None, Some(test)) => Ok(Subject { compiler: &compiler, ..self }.run(test).faults),
            (error, _) => inexpressible(format!(
                "its values do not fit in source: {}",
                error.map_or("the test cannot be read", |error| &error.message)
            )),
        }
    }
}
