//! What one state holds and implies, as data for people and programs.

mod explanation;
mod history;

use std::collections::BTreeMap;

use algal::{Digest, Result, Text, Value};
use serde::Serialize;

pub(crate) use self::explanation::explain;
pub use self::explanation::{Explanation, Grounds, Missing};
pub use self::history::Moment;
pub(crate) use self::history::history;
use crate::belief::Beliefs;
pub use crate::belief::{Finding, Held, Outlook, Sight, Standing};
use crate::folder::{Edition, Policy};
use crate::kernel::{Head, Kernel};
use crate::stored::{Costs, Evaluation, Intent, Versions};
use crate::transition::{is_wanted, trouble};

/// One state, with all that follows from it.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Account {
    /// The name of the application.
    pub application: String,
    /// The state's digest.
    pub head: Digest,
    /// Its number, from 0.
    pub sequence: u64,
    /// When it was made, and the scopes were last seen to move.
    pub at: String,
    /// The active revision.
    pub revision: Digest,
    /// The memory.
    pub memory: Digest,
    /// The version of each scope.
    pub scopes: Versions,
    /// By name.
    pub goals: Vec<Standing>,
    /// By name.
    pub procedures: Vec<Standing>,
    /// By name.
    pub probes: Vec<Outlook>,
    /// All that the memory holds.
    pub records: Vec<Held>,
    /// What has been decided on, in the order in which it is run.
    pub work: Vec<Work>,
    /// For each policy that fails or has no room, why.
    pub troubles: BTreeMap<Policy, String>,
    /// The result of each view, or why it has none.
    pub views: BTreeMap<String, View>,
    /// What each probe, procedure and policy may do.
    pub capabilities: BTreeMap<String, Capability>,
    /// The revisions that a rollback goes back to, the last first.
    pub earlier: Vec<Digest>,
    /// The alternatives that a candidate is compared with.
    pub retained: Vec<Digest>,
    /// The latest.
    pub evaluation: Option<Evaluation>,
    /// What all its history has used.
    pub costs: Costs,
}

/// An intent, and how far it has come.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Work {
    /// What was decided on.
    #[serde(flatten)]
    pub intent: Intent,
    /// Whether its revision is the active one, and its premise and scope still hold. If not, it is dropped unless it has
    /// begun.
    pub is_wanted: bool,
    /// As of now, whichever state this is.
    pub progress: Progress,
}

/// How an intent's process stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Progress {
    /// The next step runs it.
    Due,
    /// Someone is running it.
    Running,
    /// It waits for a person's approval.
    Asking,
    /// It waits for a timer, a message or a service.
    Waiting,
    /// A write of its may or may not have happened, and someone must settle that.
    Uncertain,
    /// The next step publishes its result.
    Ended,
}

/// What a view gave.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum View {
    /// Its result.
    Result(Value),
    /// Or why it has none.
    Failure(String),
}

/// The most that one run of a program can do.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Capability {
    /// Its file.
    pub program: String,
    /// Its model calls and approvals.
    pub agent_calls: u64,
    /// The tools that it can call.
    pub tools: Vec<Text>,
    /// Whether any of them writes.
    pub writes: bool,
}

pub(crate) fn of(kernel: &Kernel, Head { digest, state }: &Head) -> Result<Account> {
    let edition = kernel.edition(state.revision)?;
    let beliefs = Beliefs::of(kernel, &edition, &kernel.get(state.memory)?)?;
    let standings = beliefs.standings();
    let work = |intent: &Intent| Work {
        intent: intent.clone(),
        is_wanted: is_wanted(intent, &beliefs, &standings, state),
        progress: Progress::Due,
    };
    let view = |path: &str| {
        let (compiled, names) = (edition.program(path), state.intents.iter().map(|it| it.name.as_str()));
        let more = vec![("work", names.collect()), ("costs", algal::report::document(&state.costs))];
        kernel
            .compute(compiled, &beliefs.shown_to(compiled, &standings, more))
            .map_or_else(View::Failure, View::Result)
    };
    let troubled = |policy| Some((policy, trouble(kernel, policy, &beliefs, &standings, state)?));
    let (goals, procedures) = standings.iter().cloned().partition(|standing| standing.is_goal);
    Ok(Account {
        application: edition.definition.name.clone(),
        head: *digest,
        sequence: state.sequence,
        at: state.change.at.clone(),
        revision: state.revision,
        memory: state.memory,
        scopes: beliefs.versions.clone(),
        goals,
        procedures,
        probes: beliefs.outlooks(),
        records: beliefs.held.values().cloned().collect(),
        work: state.intents.iter().map(work).collect(),
        troubles: [Policy::Investigator, Policy::Planner].into_iter().filter_map(troubled).collect(),
        views: edition.definition.views.iter().map(|(name, path)| (name.clone(), view(path))).collect(),
        capabilities: capabilities(&edition),
        earlier: state.earlier.clone(),
        retained: state.retained.clone(),
        evaluation: state.evaluation.map(|it| kernel.get(it)).transpose()?,
        costs: state.costs,
    })
}

fn capabilities(edition: &Edition) -> BTreeMap<String, Capability> {
    let of = |name: &str| {
        let (path, reach) = (edition.definition.program(name)?, &edition.actor(name)?.reach);
        let (tools, writes) = (reach.tools.keys().cloned().collect(), reach.write_tool().is_some());
        Some((
            name.into(),
            Capability { program: path.into(), agent_calls: reach.agent_calls, tools, writes },
        ))
    };
    edition.definition.actors().filter_map(of).collect()
}

impl Progress {
    /// The word that reports use.
    pub fn as_str(self) -> &'static str {
        match self {
            Progress::Due => "due",
            Progress::Running => "running",
            Progress::Asking => "asking",
            Progress::Waiting => "waiting",
            Progress::Uncertain => "uncertain",
            Progress::Ended => "ended",
        }
    }
}
