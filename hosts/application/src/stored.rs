//! All that an application keeps. Each object is immutable, names its format, and has no other members than these.

use std::collections::{BTreeMap, BTreeSet};

use algal::{Digest, Prices, Receipt, Spending, Value};
use algal_foundry::eval::Case;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::folder::{Facts, Policy};

/// An object whose member `contract` names its format.
pub(crate) trait Format: Serialize + DeserializeOwned {
    const CONTRACT: &str;
}

macro_rules! formats {
    ($($object:ty = $contract:literal,)*) => {
        $(impl Format for $object { const CONTRACT: &str = $contract; })*
    };
}

formats! {
    State = "algal.app-state.v1",
    Revision = "algal.app-revision.v1",
    Memory = "algal.app-memory.v1",
    Record = "algal.app-record.v1",
    Setting = "algal.app-setting.v1",
    Evaluation = "algal.app-evaluation.v1",
}

/// The version of each scope, by its name.
pub type Versions = BTreeMap<String, Digest>;

/// What a head selects.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct State {
    /// Counted from 0.
    pub sequence: u64,
    /// The state before.
    pub previous: Option<Digest>,
    /// What led from there to here. All else follows from those two.
    pub change: Change,
    /// What the change did.
    pub consequences: Vec<Consequence>,
    /// The active [`Revision`].
    pub revision: Digest,
    /// The [`Memory`].
    pub memory: Digest,
    /// That of each goal and procedure.
    pub statuses: BTreeMap<String, Status>,
    /// The work that has been decided on, and whose result is not in yet.
    pub intents: Vec<Intent>,
    /// What each policy that runs as a process has turned down, so that it is not asked the same again.
    pub declined: BTreeMap<Policy, Declined>,
    /// The revisions that a rollback goes back to, the last first.
    pub earlier: Vec<Digest>,
    /// The alternatives that each candidate is compared with, the newest first.
    pub retained: Vec<Digest>,
    /// The memories on which each candidate is tried, the newest first.
    pub snapshots: Vec<Digest>,
    /// The latest [`Evaluation`].
    pub evaluation: Option<Digest>,
    /// What all its history has used.
    pub costs: Costs,
}

/// What was asked for, and what was gathered from the world for it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Change {
    /// The operation key.
    pub key: String,
    /// When, by the writer's clock.
    pub at: String,
    /// What happened.
    pub event: Event,
    /// The scopes as they were then.
    pub versions: Versions,
    /// The intents whose processes were known not to have begun, and which could thus be dropped.
    pub unstarted: Vec<String>,
}

/// Why there is a new state.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "camelCase", deny_unknown_fields)]
pub enum Event {
    /// The application began.
    Start {
        /// Its first.
        revision: Digest,
    },
    /// It looked at its scopes.
    Sense {},
    /// Someone asked for probes to be run.
    Request {
        /// Their names.
        probes: Vec<String>,
    },
    /// An intent's process ended.
    Publish {
        /// Its name.
        process: String,
        /// Its run, unless it was abandoned.
        run: Option<Proof>,
        /// Why it gave nothing, if so. A replay checks that there was a reason, and not its wording.
        failure: Option<String>,
    },
    /// Someone offered a hypothesis.
    Suppose {
        /// By relation.
        facts: Value,
    },
    /// Someone withdrew a record.
    Withdraw {
        /// Which.
        record: Digest,
        /// Why.
        reason: String,
    },
    /// Someone had the failures of a probe, a procedure or a policy forgotten.
    Retry {
        /// Its name.
        name: String,
    },
    /// A candidate was evaluated.
    Propose {
        /// The [`Evaluation`].
        evaluation: Digest,
    },
    /// A revision that the change before accepted became the active one.
    Activate {
        /// Which.
        revision: Digest,
    },
    /// The revision before became the active one again.
    Rollback {},
}

/// A run, with what its replay needs.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Proof {
    /// Its address.
    pub receipt: Digest,
    /// The tools and prices that it had.
    pub setting: Digest,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Setting {
    pub(crate) tools: BTreeMap<String, Value>,
    pub(crate) prices: Prices,
}

/// One thing that a change did.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "camelCase", deny_unknown_fields)]
#[expect(missing_docs, reason = "each variant says what its members are")]
pub enum Consequence {
    /// A scope has another version.
    Moved { scope: String },
    /// The process of an intent had been started under this revision, which is no longer the active one.
    Outlived { name: String, revision: Digest },
    /// A record entered the memory.
    Kept { name: String, record: Digest, what: Kind },
    /// A record did not, since the active revision observes in another way. Only the history has it.
    SetAside { name: String, record: Digest },
    /// A record left the memory. The history still has it.
    Retired { name: String, record: Digest },
    /// A goal or a procedure has another status.
    Became { name: String, status: Status },
    /// Work was decided on.
    Intended { name: String, row: Option<Value>, process: String },
    /// Work that had not begun is no longer wanted.
    Dropped { name: String, process: String },
}

/// How a goal or a procedure stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// Current observations prove a row, and nothing opposes it.
    Supported,
    /// They prove only its opposing query.
    Opposed,
    /// They prove both, for every row.
    Conflicted,
    /// They prove neither, or what could oppose it has not been observed yet.
    Unknown,
    /// It rests on something whose scope has moved.
    Stale,
    /// A query passed a limit.
    Exhausted,
    /// A query could not be run, or a probe that it needs has used up its attempts.
    Failed,
}

/// One run that has been decided on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Intent {
    /// The name of its process, which follows from the change that decided on it.
    pub process: String,
    /// That of its probe, goal, procedure or policy.
    pub name: String,
    /// The revision whose program it runs.
    pub revision: Digest,
    /// The value that holds its arguments by name.
    pub arguments: Digest,
    /// The versions that it was decided under.
    pub scope: Versions,
    /// Whether one of those has since been seen to move, so that nobody knows which version its process sees.
    pub is_overtaken: bool,
    /// For a goal or a procedure, why it applies.
    pub premise: Option<Premise>,
}

/// A row that a query proved.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Premise {
    /// By the names of the query's variables.
    pub row: Value,
    /// The key of its proof.
    pub proof: Digest,
    /// The memory in which it was proved.
    pub memory: Digest,
}

/// The options that a policy was offered and did not choose.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Declined {
    /// The digest of its program and its other arguments.
    pub context: Digest,
    /// The digest of each.
    pub options: Vec<Digest>,
    /// Why it chose none, if its run failed.
    pub failure: Option<String>,
}

/// By what it was used for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Costs {
    /// Probes.
    pub acquisition: Cost,
    /// The programs of goals and procedures.
    pub action: Cost,
    /// The policies that run as processes.
    pub deliberation: Cost,
    /// Proposing, trying and scoring candidates.
    pub evaluation: Cost,
}

/// What some runs used.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Cost {
    /// How many there were.
    pub runs: u64,
    /// Their calls of tools.
    pub tool_calls: u64,
    /// Their work units.
    pub work: u64,
    /// Their model calls.
    pub models: Spending,
}

impl Cost {
    pub(crate) fn add(&mut self, receipt: &Receipt, models: Spending) {
        self.runs += 1;
        self.tool_calls +=
            receipt.effects.iter().filter(|it| it.executor.starts_with("tool:")).count() as u64;
        self.work += receipt.work.units;
        self.models += models;
    }
}

/// The files of an application at one time.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Revision {
    /// The text of each that its definition leads to, by path.
    pub files: BTreeMap<String, String>,
    /// The value that holds the cases of each program that has any.
    pub cases: BTreeMap<String, Digest>,
}

/// What an application holds now. What it once held is in the memories before.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Memory {
    /// The scopes as they were last seen.
    pub versions: Versions,
    /// The latest [`Record`] of each probe, of each row of a procedure, and of each hypothesis that a person offered.
    pub records: BTreeMap<String, Digest>,
    /// The results of procedures whose rows the active revision has not yet been seen to prove. That it lacks such a row
    /// may be its own doing, and so is no sign that the row has gone.
    pub unconfirmed: BTreeSet<String>,
}

/// What one run, or one person, has added to the memory.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Record {
    /// What weight it has.
    pub kind: Kind,
    /// The run that it comes from. A person's hypothesis has none.
    pub origin: Option<Origin>,
    /// The digest of the relations that its facts fit.
    pub schema: Digest,
    /// By relation.
    pub facts: Facts,
    /// For a withdrawal or a failure.
    pub reason: Option<String>,
    /// How many runs in a row have failed or, for a procedure, been overtaken by its scope.
    pub attempts: u64,
    /// The record that it withdraws, or was migrated from.
    pub replaces: Option<Digest>,
}

/// The kinds of record.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// From a program that cannot ask a model. Only these are premises.
    Observation,
    /// From a program that can, or from a person.
    Hypothesis,
    /// Someone has said that the record before was wrong.
    Withdrawal,
    /// The run gave nothing.
    Failure,
}

/// The run that a record comes from.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Origin {
    /// What was decided on.
    pub intent: Intent,
    /// Its address, unless the process was abandoned.
    pub receipt: Option<Digest>,
    /// For a probe, what stands for its program and its decoder.
    pub method: Option<Digest>,
}

/// A candidate against the incumbent and the retained alternatives.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Evaluation {
    /// The state that it was made from. Only the next can activate on it.
    pub parent: Digest,
    /// The revision that was active there.
    pub incumbent: Digest,
    /// Its score on the validation cases, if any were run.
    pub incumbent_score: Option<f64>,
    /// The candidate, and then each alternative.
    pub verdicts: Vec<Verdict>,
    /// Each `algal.eval.v1` report that they rest on.
    pub reports: Vec<Digest>,
    /// The `algal.improve.v1` search that wrote the candidate, if one did.
    pub search: Option<Digest>,
}

/// What an evaluation found of one revision.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Verdict {
    /// Which.
    pub revision: Digest,
    /// Its score on the validation cases, if it was run.
    pub validation: Option<f64>,
    /// Its lowest on the held-out cases of a program that it changes, if it got so far.
    pub holdout: Option<f64>,
    /// Why it cannot be activated. A replay checks whether there is any reason, and not the wording.
    pub problems: Vec<String>,
    /// The files that it changes, and that no case tries.
    pub unmeasured: Vec<String>,
}

/// The cases of one program, as a revision holds them.
pub(crate) type CaseList = Vec<Case>;

impl Status {
    /// The word that reports use.
    pub fn as_str(self) -> &'static str {
        match self {
            Status::Supported => "supported",
            Status::Opposed => "opposed",
            Status::Conflicted => "conflicted",
            Status::Unknown => "unknown",
            Status::Stale => "stale",
            Status::Exhausted => "exhausted",
            Status::Failed => "failed",
        }
    }
}

impl Kind {
    /// The word that reports use.
    pub fn as_str(self) -> &'static str {
        match self {
            Kind::Observation => "observation",
            Kind::Hypothesis => "hypothesis",
            Kind::Withdrawal => "withdrawal",
            Kind::Failure => "failure",
        }
    }
}

impl Record {
    /// That of its probe, goal or procedure.
    pub fn name(&self) -> &str {
        self.origin.as_ref().map_or("(a person)", |origin| &origin.intent.name)
    }

    /// The row that its procedure ran on.
    pub fn row(&self) -> Option<&Value> {
        Some(&self.origin.as_ref()?.intent.premise.as_ref()?.row)
    }
}

impl Intent {
    /// Where the memory keeps its result.
    pub(crate) fn slot(&self) -> String {
        slot(&self.name, self.premise.as_ref().map(|premise| &premise.row))
    }
}

pub(crate) fn slot(name: &str, row: Option<&Value>) -> String {
    row.map_or(name.into(), |row| format!("{name}:{:.16}", row.digest().hex()))
}

/// A probe's failure stands beside its last observation, which is still worth showing.
pub(crate) fn failure_slot(probe: &str) -> String {
    format!("{probe}:failure")
}
