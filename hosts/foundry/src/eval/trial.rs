//! One program on one case, and its score.

use algal::{Digest, Error, ErrorCode, Prices, Result, Run, Spending, Value};
use serde::{Deserialize, Serialize};

use super::Case;
use crate::result::{self, Failure};

/// One run, and its score.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Trial {
    /// The case's id.
    pub case: String,
    /// Its address in the store.
    pub receipt: Digest,
    /// What the run gave, if anything.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub result: Option<Value>,
    /// Or why not.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failure: Option<Failure>,
    /// From 0 to 1. It has passed with 1.
    pub score: f64,
    /// What the scorer says of it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub feedback: Option<String>,
    /// The address of the scorer's run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scorer_receipt: Option<Digest>,
    /// If that failed, the score is 0.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scorer_failure: Option<Failure>,
    /// What the run's answers cost, whether they were paid for now or before.
    pub spent: Spending,
    /// The same for the scorer's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scorer_spent: Option<Spending>,
    /// How long it took, unless it reused an answer or was interrupted. No replay can check this.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seconds: Option<f64>,
}

impl Trial {
    /// All but its time. `scoring` is the scorer's run on the result, if there is a scorer and a result.
    pub(super) fn of(
        case: &Case,
        (run, prices): (&Run, &Prices),
        scoring: Option<(&Run, &Prices)>,
    ) -> Result<Trial> {
        let (result, verdict) = (result::of(run), scoring.map(|(run, _)| result::of(run)));
        let (score, feedback) = match &verdict {
            Some(Ok(verdict)) => read_verdict(verdict).ok_or_else(|| {
                let message = format!(
                    "case `{}`: the scorer gave {:.200}, and must give a boolean, a number from 0 to 1, or {{score, feedback}}",
                    case.id,
                    verdict.canonical()
                );
                Error::new(ErrorCode::ScorerInvalid, message)
            })?,
            Some(Err(_)) => (0.0, None),
            None => (f64::from(result.as_ref().is_ok_and(|it| it.without_nulls() == case.expect.without_nulls())), None),
        };
        Ok(Trial {
            case: case.id.clone(),
            receipt: run.receipt().address(),
            failure: result.as_ref().err().cloned(),
            result: result.ok(),
            score,
            feedback,
            scorer_receipt: scoring.map(|(run, _)| run.receipt().address()),
            scorer_failure: verdict.and_then(Result::err),
            spent: prices.of(run.receipt()),
            scorer_spent: scoring.map(|(run, prices)| prices.of(run.receipt())),
            seconds: None,
        })
    }

    /// Whether it has the full score.
    pub fn has_passed(&self) -> bool {
        self.score == 1.0
    }
}

fn read_verdict(verdict: &Value) -> Option<(f64, Option<String>)> {
    let score = verdict.get("score").unwrap_or(verdict);
    let score = score.as_bool().map(f64::from).or(score.as_number()).filter(|it| (0.0..=1.0).contains(it))?;
    let feedback = verdict.get("feedback").and_then(Value::as_str).filter(|it| !it.is_empty());
    Some((score, feedback.map(String::from)))
}
