//! Why a test failed, in words.

use algal_analysis::{Asker, Questions, Values};
use algal_compiler::{Answer, Location, Operand, Test, Unmet};
use algal_contract::{Map, Value, value};
use algal_testing::{Fault, Subject, Verdict};

use crate::report::Findings;
use crate::report::diagnosis::Drawing;
use crate::terminal::{count, mask_line};

/// How much of a value or of a line of source is shown. JSON has all of it.
const SHOWN_CHARACTERS: usize = 400;

/// One reason, ready for every format.
pub(super) struct Complaint {
    pub(super) kind: &'static str,
    pub(super) message: String,
    /// Several lines, with colour codes.
    pub(super) text: String,
    pub(super) document: Value,
}

pub(super) fn complaints(
    findings: &Findings,
    subject: Subject,
    test: &Test,
    verdict: &Verdict,
) -> Vec<Complaint> {
    let writer = Writer { findings };
    let mut complaints: Vec<Complaint> = Vec::new();
    for fault in &verdict.faults {
        complaints.push(match fault {
            Fault::Unmet(unmet) => writer.unmet(unmet),
            Fault::Unanswered { asker, given, inputs } => writer.unanswered(asker, *given, inputs),
            Fault::Unused { first, unused, used } => writer.unused(first, *unused, *used),
            Fault::RunFailed => {
                let message = "the run failed, and no `expect` reads `outcome`".to_owned();
                writer.complaint("run-failed", &test.location, message, Vec::new(), Map::new())
            }
            Fault::NotRun(error) => {
                let message = format!("the test could not run: {}", error.message);
                writer.complaint("not-run", &test.location, message, Vec::new(), Map::new())
            }
            other => writer.complaint("failed", &test.location, format!("{other:?}"), Vec::new(), Map::new()),
        });
    }
    // A missing answer fails the run too, but then the diagnosis would only say so again.
    let is_explained = matches!(verdict.faults[..], [Fault::Unanswered { .. }]);
    if let Some(last) = complaints.last_mut().filter(|_| !is_explained)
        && let Some(receipt) = verdict.receipt.as_ref().filter(|receipt| receipt.failure.is_some())
        && let Ok(diagnosis) = subject.compiler.diagnose(subject.entry, receipt)
    {
        last.text += &format!("\n{}", Drawing { findings, values: Values::Shown }.styled(&diagnosis));
        let document = diagnosis.to_value(subject.compiler, Values::Shown);
        last.document =
            last.document.as_map().map_or(Value::Null, |it| it.with("diagnosis", document).into());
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
        extra: Map,
    ) -> Complaint {
        let heading = format!("{}: {message}", self.findings.place(at));
        let lines = lines.iter().map(|line| format!("    {}\n", mask_line(line)));
        let document = extra
            .with("kind", kind)
            .with("message", &message)
            .with("source", self.findings.path(&at.source))
            .with("span", self.findings.span(at).to_value());
        let text = format!("  {}\n{}", mask_line(&heading), lines.collect::<String>());
        Complaint { kind, message, text, document: document.into() }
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
        let operands =
            unmet.operands.iter().map(|it| value!({ "text": self.source(&it.location), "value": &it.value }));
        let extra = Map::new()
            .with("text", self.source(&unmet.location))
            .with("operands", operands.collect::<Value>());
        self.complaint("expect", &unmet.location, message, lines, extra)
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
        let extra = Map::new().with("target", name).with("inputs", inputs);
        self.complaint("unanswered", &asker.location, message, lines, extra)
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
            Map::new().with("target", &first.target),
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
