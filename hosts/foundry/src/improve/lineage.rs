//! `algal.improve.v1`: where each candidate came from, and the choices that follow from that alone.

use std::collections::BTreeMap;

use algal::{Digest, Error, ErrorCode, Program, Result, Spending, Value, value};
use serde::{Deserialize, Serialize};
use similar::TextDiff;

use super::splits::Splits;
use crate::eval::{Case, Entrant, Report, Share, Subject, TRAIN, Trial, VALIDATION, offered};
use crate::sealed;

/// The name of the format.
pub const CONTRACT: &str = "algal.improve.v1";

/// The parameters that a proposer may have.
pub const PROPOSER_INPUTS: [&str; 5] = ["source", "failures", "rejected", "problems", "round"];
/// Of a value that a proposer is shown.
const MOST_BYTES: usize = 4_000;

/// What came of a search.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Lineage {
    contract: String,
    /// Each with its split.
    pub cases: Vec<Case>,
    /// What scored them, unless a result had to equal `expect`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scorer: Option<Subject>,
    /// What wrote the candidates.
    pub proposer: Subject,
    /// Those that were run, the original first.
    pub candidates: Vec<Member>,
    /// Each proposal.
    pub rounds: Vec<Round>,
    /// Why there were no more.
    pub stop: Stop,
    /// The best candidate on the validation cases, by its place.
    pub winner: usize,
    /// The original and the winner on the holdout. There is none if they are the same, or the budget did not reach.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub holdout: Option<Report>,
    /// Whether the winner scored higher there.
    pub improved: bool,
}

/// A program that was admitted.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Member {
    /// Its source.
    #[serde(flatten)]
    pub subject: Subject,
    /// Its scores on all training and all validation cases. It has none if it was discarded.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub train: Option<Share>,
    /// See `train`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub validation: Option<Share>,
    /// Its trials, by the case's id.
    pub runs: BTreeMap<String, Trial>,
}

/// One proposal.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Round {
    /// The candidate whose source was rewritten.
    pub parent: usize,
    /// The training cases that the proposer saw.
    pub shown: Vec<String>,
    /// The proposer's run.
    pub receipt: Digest,
    /// What became of its proposal.
    pub verdict: Verdict,
    /// Why it was not kept.
    pub problems: Vec<String>,
    /// The candidate that it became, unless it was rejected.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub candidate: Option<usize>,
}

/// What became of a proposal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// It was never run.
    Rejected,
    /// It was no better than its parent on the cases that were shown, or the budget ended before it was measured.
    Discarded,
    /// It was run on all training and validation cases.
    Measured,
}

/// Why a search ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Stop {
    /// It had made the most proposals.
    Rounds,
    /// What was left is for the holdout.
    Budget,
    /// No candidate that is kept fails a training case.
    Solved,
}

impl Member {
    pub(super) fn new(subject: Subject, runs: impl IntoIterator<Item = Trial>, splits: &Splits) -> Member {
        let runs: BTreeMap<_, _> = runs.into_iter().map(|trial| (trial.case.clone(), trial)).collect();
        let share = |split| {
            splits.of(split).map(|case| runs.get(&case.id)).collect::<Option<Vec<_>>>().map(Share::of)
        };
        let (train, validation) = share(TRAIN).zip(share(VALIDATION)).unzip();
        Member { subject, train, validation, runs }
    }

    /// The text of its entry file.
    pub fn source(&self) -> &str {
        self.subject.sources.first().map_or("", |file| &file.text)
    }
}

impl Lineage {
    pub(super) fn new(
        splits: &Splits,
        scorer: Option<Subject>,
        proposer: &Entrant,
        original: &Entrant,
        runs: Vec<Trial>,
    ) -> Lineage {
        Lineage {
            contract: CONTRACT.into(),
            cases: splits.cases.clone(),
            scorer,
            proposer: proposer.subject.clone(),
            candidates: vec![Member::new(original.subject.clone(), runs, splits)],
            rounds: Vec::new(),
            stop: Stop::Rounds,
            winner: 0,
            holdout: None,
            improved: false,
        }
    }

    /// As it is saved: with its digest.
    pub fn document(&self) -> Value {
        sealed::seal(self)
    }

    /// From the original's source to the winner's, if that is an improvement.
    pub fn diff(&self) -> Option<String> {
        let [old, new] = [0, self.winner].map(|at| &self.candidates[at]);
        let (diff, path) = (TextDiff::from_lines(old.source(), new.source()), &old.subject.program);
        self.improved.then(|| diff.unified_diff().header(path, path).to_string())
    }

    /// The candidates that are best on some case, each with the number of such cases. One that another equals or beats
    /// on every case is left out.
    pub fn kept(&self) -> Vec<(usize, usize)> {
        let measured = self.candidates.iter().enumerate().filter(|(_, it)| it.validation.is_some());
        let scores: Vec<(usize, Vec<f64>)> =
            measured.map(|(at, it)| (at, it.runs.values().map(|it| it.score).collect())).collect();
        let covers = |a: &[f64], b: &[f64]| a.iter().zip(b).all(|(a, b)| a >= b);
        let is_beaten = |(at, own): &(usize, Vec<f64>)| {
            scores.iter().any(|(other, its)| covers(its, own) && (other < at || !covers(own, its)))
        };
        let wins = |own: &[f64]| {
            (0..own.len())
                .filter(|case| scores.iter().all(|(_, its)| its.get(*case) <= own.get(*case)))
                .count()
        };
        scores
            .iter()
            .filter(|it| !is_beaten(it))
            .map(|(at, own)| (*at, wins(own)))
            .filter(|(_, wins)| *wins > 0)
            .collect()
    }

    /// Names the winner: by its validation score, then its training score, then by coming first.
    pub(super) fn conclude(&mut self) {
        let key = |it: &Member| {
            it.validation.zip(it.train).map(|(validation, train)| (validation.score, train.score))
        };
        let candidates = &self.candidates;
        self.winner = (0..candidates.len())
            .fold(0, |best, at| if key(&candidates[at]) > key(&candidates[best]) { at } else { best });
        self.improved =
            self.holdout.as_ref().and_then(|it| it.comparisons.first()).is_some_and(|it| it.difference > 0.0);
    }

    /// What to set aside for the holdout: for each case, twice what the original's dearest case took, and half as much
    /// money again, since a winner's prompts are usually longer.
    pub(super) fn holdout_estimate(&self, splits: &Splits) -> Spending {
        let each = self.candidates[0].runs.values().map(|trial| {
            let mut spent = trial.spent;
            spent += trial.scorer_spent.unwrap_or_default();
            spent
        });
        let (calls, money) =
            each.fold((0, None), |(calls, money), it| (it.calls.max(calls), it.money.max(money)));
        let cases = splits.holdout().len();
        let money = money.map(|money| std::iter::repeat_n(money, 3 * cases).sum());
        Spending { calls: calls * 2 * cases as u64, money, ..Spending::default() }
    }

    /// What the proposer is given in the round after these `earlier` ones. `last` is what it proposed in the last.
    pub(super) fn brief(
        &self,
        proposer: &Program,
        earlier: &[Round],
        parent: usize,
        shown: &[&Case],
        last: &str,
    ) -> Value {
        let member = &self.candidates[parent];
        let failure = |case: &&Case| {
            let trial = member.runs.get(&case.id)?;
            let failure = trial.failure.as_ref().or(trial.scorer_failure.as_ref()).map(|it| &it.message);
            let feedback = trial.feedback.as_ref().or(failure).map_or("", String::as_str);
            let [args, expect, result, feedback] =
                [&case.args, &case.expect, &trial.result.clone().unwrap_or_default(), &feedback.into()]
                    .map(clipped);
            Some(
                value!({ "args": args, "expect": expect, "result": result, "score": algal::to_value(&trial.score).ok()?, "feedback": feedback }),
            )
        };
        let turned_down =
            earlier.last().filter(|round| round.parent == parent && round.verdict != Verdict::Measured);
        let values = [
            member.source().into(),
            shown.iter().filter_map(failure).collect(),
            turned_down.map_or("", |_| last).into(),
            turned_down.into_iter().flat_map(|round| &round.problems).collect(),
            (earlier.len() + 1).into(),
        ];
        let mut names = PROPOSER_INPUTS.into_iter();
        offered(proposer, values.map(|value: Value| (names.next().unwrap_or_default(), value)))
    }
}

fn clipped(value: &Value) -> Value {
    if value.size() <= MOST_BYTES {
        return value.clone();
    }
    let text = value.as_str().map_or_else(|| value.canonical(), String::from);
    format!("{}… (cut short)", &text[..text.floor_char_boundary(MOST_BYTES)]).into()
}

pub(super) fn check_proposer(proposer: &Program) -> Result<()> {
    let parameters = proposer.parameters();
    let stranger =
        parameters.iter().find(|it| !it.port.optional && !PROPOSER_INPUTS.contains(&it.name.as_str()));
    stranger.map_or(Ok(()), |stranger| {
        let (path, offers) = (proposer.path().display(), PROPOSER_INPUTS.join("`, `"));
        Err(Error::new(
            ErrorCode::InterfaceMismatch,
            format!("{path}: a proposer is given `{offers}`, and no `{}`", stranger.name),
        ))
    })
}
