//! Why a test failed, in words.

use algal_analysis::{Asker, Questions, Values};
use algal_compiler::{Answer, Compiler, Location, Operand, Span, Test, Unmet};
use algal_contract::{Text, Value};
use algal_testing::{Fault, Verdict};
use serde::Serialize;

use crate::findings::Findings;
use crate::words::count;

/// How much of a value or of a line of source is shown. JSON has all of it.
const SHOWN_CHARACTERS: usize = 400;

/// One reason for a test to fail. It displays as its place and its message.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Complaint {
    /// `expect`, `unanswered`, `unused-answer`, `run-failed` or `not-run`.
    pub kind: &'static str,
    /// What is wrong, in a sentence.
    pub message: String,
    /// The file, from the working directory.
    pub source: String,
    /// The place in it.
    pub span: Span,
    /// More about it for a person, with long values cut short.
    #[serde(skip)]
    pub lines: Vec<String>,
    /// The same for a program, in full.
    #[serde(flatten)]
    pub details: Details,
    /// `algal.source-diagnostics.v1` for a run that failed. Only a test's last complaint has it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub diagnosis: Option<Value>,
}

/// What a complaint is about.
#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum Details {
    /// An `expect` that does not hold.
    Expectation {
        /// Its source.
        text: String,
        /// What it read.
        operands: Vec<Reading>,
    },
    /// An effect or a tool that asked, and got no answer.
    Unanswered {
        /// Its name.
        target: Text,
        /// What it was given.
        inputs: Value,
    },
    /// Answers that nothing asked for.
    Unused {
        /// The name that they are for.
        target: Text,
    },
    /// The whole test.
    Test {},
}

/// A part of an expectation, and its value.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Reading {
    /// Its source.
    pub text: String,
    /// What that came to.
    pub value: Value,
}

impl std::fmt::Display for Complaint {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            formatter,
            "{}:{}:{}: {}",
            self.source, self.span.start.line, self.span.start.column, self.message
        )
    }
}

pub(super) fn complaints(
    findings: &Findings,
    compiler: &Compiler,
    test: &Test,
    verdict: &Verdict,
) -> Vec<Complaint> {
    let writer = Writer { findings };
    let of_test =
        |kind, message| writer.complaint(kind, &test.location, message, Vec::new(), Details::Test {});
    let complaint = |fault: &Fault| match fault {
        Fault::Unmet(unmet) => writer.unmet(unmet),
        Fault::Unanswered { asker, given, inputs } => writer.unanswered(asker, *given, inputs),
        Fault::Unused { first, unused, used } => writer.unused(first, *unused, *used),
        Fault::RunFailed => of_test("run-failed", "the run failed, and no `expect` reads `outcome`".into()),
        Fault::NotRun(error) => of_test("not-run", format!("the test could not run: {}", error.message)),
    };
    let mut complaints: Vec<Complaint> = verdict.faults.iter().map(complaint).collect();
    // A missing answer fails the run too, but then the diagnosis would only say so again.
    let is_explained = matches!(verdict.faults[..], [Fault::Unanswered { .. }]);
    if let Some(last) = complaints.last_mut().filter(|_| !is_explained)
        && let Some(receipt) = verdict.receipt.as_ref().filter(|receipt| receipt.failure.is_some())
        && let Ok(diagnosis) = compiler.diagnose(&findings.entry, receipt)
    {
        last.diagnosis = Some(diagnosis.to_value(compiler, Values::Shown));
    }
    complaints
}

struct Writer<'a> {
    findings: &'a Findings,
}

impl Writer<'_> {
    fn complaint(
        &self,
        kind: &'static str,
        at: &Location,
        message: String,
        lines: Vec<String>,
        details: Details,
    ) -> Complaint {
        let (source, span) = (self.findings.path(&at.source), self.findings.span(at));
        Complaint { kind, message, source, span, lines, details, diagnosis: None }
    }

    fn source(&self, at: &Location) -> String {
        self.findings.text(&at.source).map(|text| text[at.range].to_owned()).unwrap_or_default()
    }

    /// The source on one line.
    fn quote(&self, at: &Location) -> String {
        clip(&self.source(at).lines().map(str::trim).collect::<Vec<_>>().join(" "))
    }

    fn unmet(&self, unmet: &Unmet) -> Complaint {
        let message = match &unmet.error {
            Some(reason) => format!("this expectation cannot be judged: {reason}"),
            None => "this expectation is false".to_owned(),
        };
        let mut lines = vec![format!("expect {}", self.quote(&unmet.location))];
        match &unmet.operands[..] {
            [left, right] if unmet.is_comparison => lines.extend(sides(&left.value, &right.value)),
            operands => {
                for Operand { location, value, .. } in operands {
                    let line = format!("  {} is {}", self.quote(location), shown(value));
                    lines.extend((!lines.contains(&line)).then_some(line));
                }
            }
        }
        let reading = |it: &Operand| Reading { text: self.source(&it.location), value: it.value.clone() };
        let (text, operands) = (self.source(&unmet.location), unmet.operands.iter().map(reading).collect());
        self.complaint("expect", &unmet.location, message, lines, Details::Expectation { text, operands })
    }

    fn unanswered(&self, asker: &Asker, given: usize, inputs: &Value) -> Complaint {
        let name = &asker.name;
        let (message, help) = match given {
            0 => (format!("`{name}` has no answer"), format!("add `answer {name} with …` to the test")),
            _ => (
                format!("`{name}` asks again after its {}", count(given, "answer")),
                "give one answer for each attempt, and one more after each `wait`".to_owned(),
            ),
        };
        let lines = vec![
            self.quote(&asker.location),
            format!("  given: {}", shown(inputs)),
            format!("  help: {help}"),
        ];
        let details = Details::Unanswered { target: name.clone(), inputs: inputs.clone() };
        self.complaint("unanswered", &asker.location, message, lines, details)
    }

    fn unused(&self, first: &Answer, unused: usize, used: usize) -> Complaint {
        let asked = match used {
            0 => "never asked".to_owned(),
            1 => "asked only once".to_owned(),
            _ => format!("asked only {used} times"),
        };
        let verb = if unused == 1 { "is" } else { "are" };
        let message = format!("`{}` {asked}, so {} {verb} unused", first.target, count(unused, "answer"));
        let lines = vec![format!("first unused: {}", self.quote(&first.location))];
        self.complaint(
            "unused-answer",
            &first.location,
            message,
            lines,
            Details::Unused { target: first.target.clone() },
        )
    }
}

fn sides(left: &Value, right: &Value) -> Vec<String> {
    let mut lines = vec![format!("   left: {}", shown(left)), format!("  right: {}", shown(right))];
    let (path, left, right) = first_difference(String::new(), Some(left), Some(right));
    if !path.is_empty() {
        let side = |part: Option<&Value>| part.map_or("nothing".to_owned(), shown);
        lines.push(format!("  first difference, at {path}: {} against {}", side(left), side(right)));
    }
    lines
}

type Side<'a> = Option<&'a Value>;

/// The way to the innermost part at which two values first differ, and that part of each.
fn first_difference<'a>(path: String, left: Side<'a>, right: Side<'a>) -> (String, Side<'a>, Side<'a>) {
    let step = match (left, right) {
        (Some(Value::List(a)), Some(Value::List(b))) => (0..a.len().max(b.len()))
            .find(|index| a.get(*index) != b.get(*index))
            .map(|index| (format!("[{index}]"), a.get(index), b.get(index))),
        (Some(Value::Map(a)), Some(Value::Map(b))) => (a.keys().chain(b.keys()))
            .find(|key| a.get(key) != b.get(key))
            .map(|key| (format!(".{key}"), a.get(key), b.get(key))),
        _ => None,
    };
    match step {
        Some((step, left, right)) => first_difference(path + &step, left, right),
        None => (path, left, right),
    }
}

fn shown(value: &Value) -> String {
    clip(&value.canonical())
}

fn clip(text: &str) -> String {
    match text.char_indices().nth(SHOWN_CHARACTERS) {
        Some((end, _)) => {
            format!("{}… ({} more)", &text[..end], count(text[end..].chars().count(), "character"))
        }
        None => text.to_owned(),
    }
}
