//! The cells that send requests to an executor, and the fields they share.

use std::sync::Arc;

use super::{CellBudget, Expression, Port, PortType, Ports};
use crate::schema::Schema;
use crate::{Text, Value};

/// The fields of an `agent`, `classifier` or `gate` cell.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct AgentCell {
    /// Which of the three kinds it is.
    pub role: Role,
    /// The declared input ports.
    pub inputs: Ports,
    /// What the model is asked to do.
    pub prompt: Text,
    /// What the model sees.
    pub view: View,
    /// What the answer must be. Always a choice, except on an `agent`.
    pub output: Output,
    /// How requests are sent.
    pub dispatch: Dispatch,
    /// The functions and tools that the model may call.
    pub tools: Vec<Text>,
    /// How a long tool log is shortened.
    pub compact: Option<Compact>,
    /// `shadow.take`: the label that a classifier outputs whatever the model says.
    pub shadow: Option<Text>,
}

impl AgentCell {
    /// The turns that the cell may take, with the default filled in.
    pub fn max_turns(&self) -> usize {
        self.dispatch.limits().max_turns.unwrap_or(if self.tools.is_empty() { 1 } else { 8 })
    }
}

/// The three kinds of cell that [`AgentCell`] describes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Gives any kind of answer.
    Agent,
    /// Picks a label.
    Classifier,
    /// Picks a label, as an approval.
    Gate,
}

impl Role {
    /// The cell's kind as manifests spell it.
    pub fn name(self) -> &'static str {
        match self {
            Role::Agent => "agent",
            Role::Classifier => "classifier",
            Role::Gate => "gate",
        }
    }
}

/// The fields of a `decide` cell.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DecideCell {
    /// The declared input ports.
    pub inputs: Ports,
    /// What introduces the questions.
    pub prompt: Option<Text>,
    /// The questions in written order, which enters the request's digest.
    pub questions: Vec<Question>,
    /// Whether it has `"schemaVersion": 100`, which allows a question more criteria.
    pub is_extended: bool,
    /// What the model sees.
    pub view: View,
    /// How requests are sent.
    pub dispatch: Dispatch,
}

/// One question of a `decide` cell.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Question {
    /// The key of the question and of its answer.
    pub name: Text,
    /// The form of the answer.
    pub kind: QuestionKind,
    /// What is asked.
    pub instructions: Text,
    /// A map of descriptions, or for a score a list. Only a `noul` can lack them.
    pub criteria: Option<Value>,
}

/// The form of an answer to a [`Question`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum QuestionKind {
    /// The probability that the answer is yes.
    Noul,
    /// One of the criteria.
    Choice,
    /// A position along the criteria.
    Score,
}

impl QuestionKind {
    /// The question's `type` as manifests spell it.
    pub fn name(self) -> &'static str {
        match self {
            QuestionKind::Noul => "noul",
            QuestionKind::Choice => "choice",
            QuestionKind::Score => "score",
        }
    }
}

/// The fields of a `recall` cell.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RecallCell {
    /// The declared input ports.
    pub inputs: Ports,
    /// The program that gives the query.
    pub query: Expression,
    /// The most hits, if not [`RecallCell::DEFAULT_K`].
    pub k: Option<usize>,
    /// The embedder, if not [`RecallCell::DEFAULT_EMBEDDER`].
    pub embedder: Option<Text>,
    /// A second request that orders the hits.
    pub rerank: Option<Rerank>,
    /// How requests are sent.
    pub dispatch: Dispatch,
}

impl RecallCell {
    /// What an absent `k` means.
    pub const DEFAULT_K: usize = 8;
    /// What an absent `embedder` means.
    pub const DEFAULT_EMBEDDER: &str = "local";
}

/// How a `recall` cell orders its hits.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Rerank {
    /// Who scores them. It has a provider or a preset.
    pub route: Route,
    /// How many are kept.
    pub take: Option<usize>,
}

/// Where a cell's requests go, within what limits, and how often.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Dispatch {
    /// Which executor is wanted.
    pub route: Option<Route>,
    /// The cell's own limits as written.
    pub budget: Option<CellBudget>,
    /// `retry.attempts` as written.
    pub retry: Option<usize>,
}

impl Dispatch {
    /// The cell's own limits, all unset if it has no budget.
    pub fn limits(&self) -> CellBudget {
        self.budget.unwrap_or_default()
    }

    /// The attempts that one request gets in all.
    pub fn attempts(&self) -> usize {
        self.retry.unwrap_or(1)
    }
}

/// Which executor a request is meant for.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Route {
    /// The provider's name.
    pub provider: Option<Text>,
    /// The model's name, which plays no part in choosing an executor.
    pub model: Option<Text>,
    /// The preset's name.
    pub preset: Option<Text>,
}

/// How an agent's tool log is shortened.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Compact {
    /// The size above which it is.
    pub max_log_bytes: usize,
    /// Whether outputs are replaced by stubs, rather than triaged by a model.
    pub elide: bool,
    /// How many of the last entries are pinned; none if absent.
    pub keep_recent: Option<usize>,
    /// Who triages, if not the cell's own executor.
    pub route: Option<Route>,
}

/// What a model is shown.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct View {
    /// The inputs shown, or `None` for all of them (`"*"`).
    pub inputs: Option<Vec<Text>>,
    /// The ancestors whose records are shown.
    pub cells: Vec<ViewCell>,
    /// Whether the edges among those cells are shown.
    pub graph: bool,
    /// A note for the model.
    pub note: Option<Text>,
}

/// An ancestor in a [`View`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ViewCell {
    /// Its id.
    pub cell: Text,
    /// The outputs shown, or `None` for all of them.
    pub ports: Option<Vec<Text>>,
}

/// What the port `out` must hold.
#[derive(Clone, Debug)]
pub enum Output {
    /// Any string.
    Text,
    /// A value that the schema accepts.
    Json(Schema),
    /// One label.
    Choice {
        /// The labels to choose from.
        labels: Labels,
        /// The label that stands for any other answer.
        on_miss: Option<Text>,
    },
}

/// The labels of a choice.
#[derive(Clone, Debug)]
pub enum Labels {
    /// Listed in the manifest.
    Fixed(Arc<[Text]>),
    /// Given by this program over the cell's inputs.
    Computed(Expression),
}

impl Labels {
    /// Whether `label` is known, before any run, not to be among these.
    pub(super) fn exclude(&self, label: &Text) -> bool {
        matches!(self, Labels::Fixed(labels) if !labels.contains(label))
    }
}

impl Output {
    /// The type of the port `out`.
    pub fn port(&self) -> Port {
        Port::new(match self {
            Output::Text => PortType::Text,
            Output::Json(schema) => PortType::Json(Some(schema.clone())),
            Output::Choice { labels: Labels::Fixed(labels), .. } => PortType::Choice(Some(labels.clone())),
            Output::Choice { labels: Labels::Computed(_), .. } => PortType::Choice(None),
        })
    }
}
