//! Advice for a run that lacks an executor, a credential, a tool or a scripted answer.

use std::collections::BTreeSet;
use std::path::Path;

use algal_analysis::handled_failures;
use algal_contract::{Error, ErrorCode, Receipt, Result};
use algal_runtime::{Lack, Need};

use crate::program::Program;
use crate::report::spot;
use crate::terminal::mask_line;

const MAX_HINTS: usize = 10;

/// Refuses a run for all that it lacks, each at its place. `names` are those of the executors and routes.
pub(super) fn check(lacks: &[Lack], program: &Program, names: &[String]) -> Result<()> {
    if lacks.is_empty() {
        return Ok(());
    }
    let sentence = |lack: &Lack| {
        let subject = match spot::locate(program, &lack.path) {
            Some((findings, location, _)) => format!("{}: this", findings.place(&location)),
            None => format!("{}: cell `{}`", program.path.display(), lack.path),
        };
        let advice = advice(lack, names).map(|advice| format!("; {advice}")).unwrap_or_default();
        format!("{subject} {}{advice}", lack.complaint())
    };
    let sentences: Vec<String> = lacks.iter().take(MAX_HINTS).map(sentence).collect();
    Err(Error::new(ErrorCode::EffectUnbound, sentences.join(". ") + ". Nothing was run"))
}

fn advice(lack: &Lack, names: &[String]) -> Option<String> {
    let id = cell_id(&lack.path);
    Some(match lack.need {
        _ if lack.fault.is_some() => return None,
        Need::Tool(_) => "add it to algal.toml, or name a registry that has it with --tools FILE".into(),
        Need::Approval => {
            "run at a terminal to give it, or use `algal process start`, which waits for it".into()
        }
        Need::Model | Need::Route(_) if names.is_empty() => format!(
            "name one in algal.toml or with --base-url and --model, or script the answer under `{id}` with --responses FILE"
        ),
        Need::Model | Need::Route(_) => {
            format!(
                "the executors are `{}`, and `[routes]` in algal.toml maps a route to one",
                names.join("`, `")
            )
        }
    })
}

/// One for each cell that `script` had no answer for, whether that ended the run or a `try` caught it.
pub(super) fn hints(receipt: &Receipt, script: Option<&Path>) -> Vec<String> {
    let Some(script) = script else { return Vec::new() };
    let is_unscripted = |error: &Error| {
        error.code == ErrorCode::EffectUnbound
            && receipt
                .effects
                .iter()
                .any(|it| it.executor == "scripted" && it.result.as_ref().err() == Some(error))
    };
    let fatal = receipt.failure.iter().filter_map(|failure| Some((failure.path.as_ref()?, &failure.error)));
    let failures = fatal.chain(handled_failures(receipt)).filter(|(_, error)| is_unscripted(error));
    // The items of an `each` share their cells, and so their hints.
    let mut seen = BTreeSet::new();
    let ids = failures.map(|(path, _)| cell_id(path)).filter(|id| seen.insert(*id));
    let hint = |id| {
        format!(
            "hint: cell `{id}` has no scripted answer; add an answer under \"{id}\" in {}",
            script.display()
        )
    };
    ids.take(MAX_HINTS).map(|id| mask_line(&hint(id))).collect()
}

fn cell_id(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, id)| id)
}
