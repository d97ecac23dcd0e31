//! `algal.foundry.v1` and `algal.search.v1`: their parts, how each figure follows from the runs, and the ranking.

use std::cmp::Ordering;

use algal::{Digest, Error, ErrorCode, Manifest, Outcome, Result, Run, Value, value};
use serde::{Deserialize, Serialize};

use super::closed::{Members, require};
use super::interface;
use super::scorer::Scorer;

pub(super) const MAX_CANDIDATES: usize = 32;
pub(super) const MAX_CASES: usize = 256;
pub(super) const MAX_GENERATIONS: usize = 8;
/// A provider may claim any number of tokens, and JSON keeps no larger count exact.
const MAX_COUNT: u64 = (1 << 53) - 1;

/// Which of the two activities a config or a report is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// One selection.
    Foundry,
    /// A selection for each generation, and a last one.
    Search,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Report {
    pub(super) contract: String,
    pub(super) candidates: Vec<Candidate>,
    pub(super) promoted: Digest,
    pub(super) holdout: Holdout,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) scorer: Option<Scorer>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) lineage: Option<Lineage>,
    /// Only the reference writes one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) budget: Option<Members>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub(super) struct SearchReport {
    pub(super) contract: String,
    pub(super) generator_digest: Digest,
    pub(super) generations: Vec<Generation>,
    /// A [`Report`] with its digest.
    pub(super) result: Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) budget: Option<Members>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub(super) struct Generation {
    pub(super) generation: usize,
    pub(super) generator_digest: Digest,
    pub(super) receipt_digest: Digest,
    pub(super) proposed: Vec<Digest>,
    pub(super) candidates: Vec<Candidate>,
    pub(super) promoted: Digest,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub(super) struct Lineage {
    pub(super) generator_digest: Digest,
    pub(super) receipt_digest: Digest,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub(super) struct Candidate {
    pub(super) manifest_digest: Digest,
    manifest_key: String,
    train: Score,
    validation: Score,
    work: Work,
    usage: Usage,
    pub(super) cases: Vec<Trial>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Holdout {
    passed: u64,
    total: u64,
    pub(super) cases: Vec<Trial>,
}

/// One candidate on one case.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub(super) struct Trial {
    pub(super) id: String,
    pub(super) split: Split,
    passed: bool,
    outcome: Ending,
    pub(super) args: Members,
    outputs: Members,
    pub(super) expect: Members,
    pub(super) receipt_digest: Digest,
    work: Work,
    usage: Usage,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Split {
    Train,
    Validation,
    Holdout,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Ending {
    Complete,
    Failed,
    Stuck,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Score {
    passed: u64,
    total: u64,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct Work {
    steps: u64,
    agent_calls: u64,
    units: u64,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct Usage {
    tokens_in: u64,
    tokens_out: u64,
}

impl Kind {
    pub(super) fn contract(self) -> &'static str {
        match self {
            Kind::Foundry => "algal.foundry.v1",
            Kind::Search => "algal.search.v1",
        }
    }
}

impl Trial {
    /// `args` go by the names of the interface.
    pub(super) fn of(
        (id, split): (&str, Split),
        args: &Members,
        expect: &Members,
        run: &Run,
        scorer: Option<&Scorer>,
    ) -> Result<Trial> {
        let (receipt, outputs) = (run.receipt(), interface::outputs(run));
        let outcome = match run.outcome() {
            Outcome::Complete => Ending::Complete,
            Outcome::Failed => Ending::Failed,
            Outcome::Stuck => Ending::Stuck,
            Outcome::Suspended => {
                let message =
                    format!("the run {} is suspended, and a report has no place for that", receipt.address());
                return Err(Error::new(ErrorCode::EffectSuspended, message));
            }
        };
        let passed = outcome == Ending::Complete
            && scorer.map_or(Ok(outputs == *expect), |scorer| scorer.accepts(args, expect, &outputs))?;
        let (work, used) = (receipt.work, || receipt.effects.iter().filter_map(|it| it.usage.as_ref()));
        Ok(Trial {
            id: id.into(),
            split,
            passed,
            outcome,
            args: args.clone(),
            outputs,
            expect: expect.clone(),
            receipt_digest: receipt.address(),
            work: Work { steps: work.steps, agent_calls: work.agent_calls, units: work.units },
            usage: Usage {
                tokens_in: sum(used().filter_map(|it| it.tokens_in)),
                tokens_out: sum(used().filter_map(|it| it.tokens_out)),
            },
        })
    }
}

impl Candidate {
    pub(super) fn of(manifest: &Manifest, cases: Vec<Trial>) -> Candidate {
        let total = |count: fn(&Trial) -> u64| sum(cases.iter().map(count));
        Candidate {
            manifest_digest: manifest.digest(),
            manifest_key: manifest.key().to_string(),
            train: Score::of(&cases, Split::Train),
            validation: Score::of(&cases, Split::Validation),
            work: Work {
                steps: total(|it| it.work.steps),
                agent_calls: total(|it| it.work.agent_calls),
                units: total(|it| it.work.units),
            },
            usage: Usage {
                tokens_in: total(|it| it.usage.tokens_in),
                tokens_out: total(|it| it.usage.tokens_out),
            },
            cases,
        }
    }

    /// All but its cases.
    pub(super) fn figures(&self) -> Value {
        let Candidate { manifest_digest, manifest_key, train, validation, work, usage, cases: _ } = self;
        algal::report::document(&serde_json::json!({
            "manifestDigest": manifest_digest,
            "manifestKey": manifest_key,
            "train": train,
            "validation": validation,
            "work": work,
            "usage": usage,
        }))
    }

    /// The better is the lesser.
    fn rank(&self, other: &Candidate) -> Ordering {
        (other.validation.compare(self.validation))
            .then(other.train.compare(self.train))
            .then(self.work.agent_calls.cmp(&other.work.agent_calls))
            .then(self.work.units.cmp(&other.work.units))
            .then_with(|| self.manifest_digest.to_string().cmp(&other.manifest_digest.to_string()))
    }
}

/// # Panics
///
/// With no candidate, which neither a config nor a report that was read allows.
pub(super) fn winner(candidates: &[Candidate]) -> &Candidate {
    candidates.iter().min_by(|a, b| a.rank(b)).expect("there is a candidate")
}

/// What the generator is told after these generations.
pub(super) fn feedback(earlier: &[Generation]) -> Value {
    earlier.last().map_or(Value::Null, |last| {
        let candidates: Value = last.candidates.iter().map(Candidate::figures).collect();
        value!({ "generation": earlier.len(), "promoted": last.promoted, "candidates": candidates })
    })
}

impl Holdout {
    pub(super) fn of(cases: Vec<Trial>) -> Holdout {
        let Score { passed, total } = Score::of(&cases, Split::Holdout);
        Holdout { passed, total, cases }
    }

    pub(super) fn score(&self) -> Score {
        Score { passed: self.passed, total: self.total }
    }
}

impl Score {
    fn of(cases: &[Trial], split: Split) -> Score {
        let own = || cases.iter().filter(|case| case.split == split);
        Score { passed: own().filter(|case| case.passed).count() as u64, total: own().count() as u64 }
    }

    fn compare(self, other: Score) -> Ordering {
        let cross = |a: Score, b: Score| u128::from(a.passed) * u128::from(b.total);
        cross(self, other).cmp(&cross(other, self))
    }

    fn check(self, place: &str) -> Result<()> {
        let is_sound = self.total >= self.passed.max(1);
        require(is_sound, format_args!("{place}: `total` must be at least 1, and `passed` at most that"))
    }
}

impl Report {
    /// What a reader requires beyond the types.
    pub(super) fn check(&self) -> Result<()> {
        check_candidates("candidates", &self.candidates)?;
        self.holdout.score().check("holdout")?;
        check_length("holdout.cases", &self.holdout.cases, MAX_CASES)?;
        let is_whole = self.holdout.cases.len() as u64 == self.holdout.total;
        require(is_whole, "holdout.cases: expected as many as `total` says")?;
        self.scorer.iter().try_for_each(Scorer::check)
    }
}

impl SearchReport {
    /// The same, but for its `result`.
    pub(super) fn check(&self) -> Result<()> {
        check_length("generations", &self.generations, MAX_GENERATIONS)?;
        self.generations.iter().enumerate().try_for_each(|(at, it)| {
            require(it.generation == at, format_args!("generations[{at}].generation: expected {at}"))?;
            check_length(&format!("generations[{at}].proposed"), &it.proposed, MAX_CANDIDATES)?;
            check_candidates(&format!("generations[{at}].candidates"), &it.candidates)
        })
    }
}

fn check_candidates(place: &str, candidates: &[Candidate]) -> Result<()> {
    check_length(place, candidates, MAX_CANDIDATES)?;
    candidates.iter().enumerate().try_for_each(|(at, it)| {
        check_length(&format!("{place}[{at}].cases"), &it.cases, MAX_CASES)?;
        it.train.check(&format!("{place}[{at}].train"))?;
        it.validation.check(&format!("{place}[{at}].validation"))
    })
}

fn check_length<T>(place: &str, items: &[T], most: usize) -> Result<()> {
    require((1..=most).contains(&items.len()), format_args!("{place}: expected 1 to {most} items"))
}

fn sum(counts: impl Iterator<Item = u64>) -> u64 {
    counts.fold(0, u64::saturating_add).min(MAX_COUNT)
}
