//! What the page says of the run as a whole: `Run` in `data.d.ts`.

use algal_analysis::{Questions, Values};
use algal_contract::receipt::{CellRecord, Outcome};
use algal_contract::{Map, Receipt, Text, Value, value};

use super::{Remarks, Replay, attempts, questions, turns};
use crate::causes::Causes;
use crate::subject::Subject;

/// `depth` is how deep its child runs went, where that is known.
pub(super) fn of(subject: &Subject, receipt: &Receipt, depth: Option<usize>, remarks: &Remarks) -> Value {
    let (work, budgets, causes) = (receipt.work, subject.manifest.budgets(), subject.causes());
    let budget =
        |name: &str, used: u64, declared: u64| value!({ "name": name, "used": used, "declared": declared });
    let used = [
        Some(budget("model calls", work.agent_calls, budgets.max_agent_calls)),
        Some(budget("steps", work.steps, budgets.max_steps)),
        Some(budget("work units", work.units, budgets.max_work)),
        depth.map(|depth| budget("depth", depth as u64, budgets.max_depth as u64)),
    ];
    let events = receipt.events.iter().map(|event| {
        Value::of_present([
            ("kind", Some(event.kind.as_str().into())),
            ("path", event.path.as_ref().map(Value::from)),
        ])
    });
    let replay = remarks.replay.as_ref().map(|replay| match replay {
        Replay::Same => value!({ "verdict": "same", "reasons": [] }),
        Replay::Different(mismatches) => value!({ "verdict": "different", "reasons": mismatches.clone() }),
        Replay::Impossible(reason) => value!({ "verdict": "impossible", "reasons": [reason] }),
    });
    let cells = receipt.cells.iter().map(|(path, record)| (path.clone(), cell(path, record, causes)));
    let turns = subject
        .source
        .iter()
        .flat_map(|source| algal_analysis::turns(source.compiler, source.entry, receipt));
    Value::of_present([
        ("digest", Some(receipt.digest.into())),
        ("outcome", Some(receipt.outcome.as_str().into())),
        ("ending", ending(subject, receipt)),
        ("budgets", Some(used.into_iter().flatten().collect())),
        ("events", Some(events.collect())),
        ("attempts", Some(attempts::of(subject, receipt, &remarks.costs))),
        ("cells", Some(cells.collect::<Map>().into())),
        ("turns", Some(turns.map(|turn| turns::of(&turn, causes)).collect())),
        ("innerQuestions", subject.source.is_none().then(|| inner_questions(subject, receipt))),
        ("replay", replay),
        ("spent", remarks.spent.as_ref().map(Value::from)),
    ])
}

/// Why the run gave no result, and where.
fn ending(subject: &Subject, receipt: &Receipt) -> Option<Value> {
    let diagnosis = subject.source.and_then(|source| source.compiler.diagnose(source.entry, receipt).ok());
    let (sentence, path) = match (&receipt.failure, diagnosis.and_then(|diagnosis| diagnosis.ending)) {
        (Some(failure), _) => {
            let sentence =
                subject.causes().sentence(failure.path.as_deref().unwrap_or_default(), &failure.error);
            (sentence, failure.path.clone())
        }
        (None, Some(issue)) => (issue.cause.headline.to_text(Values::Shown), issue.path),
        (None, None) if receipt.outcome == Outcome::Suspended => ("the run is waiting".into(), None),
        (None, None) => return None,
    };
    Some(Value::of_present([("sentence", Some(sentence.into())), ("path", path.map(Value::from))]))
}

/// Without source no child run is drawn, so what was asked in one has no step to be shown with.
fn inner_questions(subject: &Subject, receipt: &Receipt) -> Value {
    let asked = |path: &Text| Some((path.clone(), questions::of(subject.cell(subject.manifest, path)?)?));
    receipt.cells.keys().filter(|path| path.contains('/')).filter_map(asked).collect::<Map>().into()
}

fn cell(path: &str, record: &CellRecord, causes: &Causes) -> Value {
    Value::of_present([
        ("status", Some(record.status.as_str().into())),
        ("outputs", record.outputs.as_ref().map(Value::from)),
        ("failure", record.failure.as_ref().map(|failure| failure.to_value())),
        ("cause", record.failure.as_ref().map(|failure| causes.sentence(path, failure).into())),
    ])
}
