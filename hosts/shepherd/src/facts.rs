//! The facts that a poll reports, and the packet that the program makes of them. `program/` says what each field holds.
#![expect(missing_docs, reason = "the program's records describe the fields")]

use algal::{Result, Value, to_value};
use serde::{Deserialize, Serialize};

#[derive(Default, Serialize)]
pub(crate) struct Evidence {
    pub(crate) before: Option<Pull>,
    pub(crate) after: Option<Pull>,
    pub(crate) checks: Vec<Group>,
    pub(crate) older_checks: Vec<Group>,
    pub(crate) reviews: Vec<Review>,
    pub(crate) review_decision: Option<String>,
    pub(crate) unresolved_threads: usize,
    pub(crate) rules: Rules,
    pub(crate) gaps: Vec<Gap>,
}

#[derive(Serialize)]
pub(crate) struct Pull {
    pub(crate) revision: Revision,
    pub(crate) title: String,
    pub(crate) url: String,
    pub(crate) state: String,
    pub(crate) draft: bool,
    pub(crate) mergeable: Option<bool>,
    pub(crate) merge_state: String,
    #[serde(skip)]
    pub(crate) base_branch: String,
}

/// The commits that evidence is about.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Revision {
    pub head: String,
    pub base: String,
    pub merge: Option<String>,
}

/// The latest run of a check, or a legacy status.
#[derive(Debug, Serialize, Deserialize)]
pub struct Check {
    pub name: String,
    pub on: String,
    pub app: Option<u64>,
    pub state: String,
    pub url: Option<String>,
}

#[derive(Serialize)]
pub(crate) struct Group {
    pub(crate) on: String,
    pub(crate) app: Option<u64>,
    pub(crate) state: String,
    pub(crate) names: Vec<String>,
    pub(crate) logs: Vec<Option<String>>,
}

#[derive(Serialize)]
pub(crate) struct Review {
    pub(crate) by: String,
    pub(crate) state: String,
    pub(crate) commit: Option<String>,
}

#[derive(Default, Serialize)]
pub(crate) struct Rules {
    pub(crate) checks: Vec<Required>,
    pub(crate) approvals: u32,
    pub(crate) dismisses_stale: bool,
    pub(crate) kinds: Vec<String>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub(crate) struct Required {
    pub(crate) name: String,
    pub(crate) app: Option<u64>,
}

#[derive(Serialize)]
pub(crate) struct Gap {
    pub(crate) source: &'static str,
    pub(crate) kind: GapKind,
    pub(crate) message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum GapKind {
    Forbidden,
    LoggedOut,
    TooLarge,
    RateLimited,
    Unavailable,
    Incomplete,
}

/// The verdict of the latest poll. A changed program may leave out all but `action`.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Packet {
    pub action: String,
    pub reasons: Vec<Reason>,
    pub title: Option<String>,
    pub url: Option<String>,
    pub revision: Option<Revision>,
    pub failing: Vec<Check>,
    pub optional_failing: Vec<Check>,
    pub passing: u32,
    pub polls: u32,
}

/// Why a pull request is not ready.
#[derive(Debug, Deserialize)]
pub struct Reason {
    pub action: String,
    pub message: String,
}

impl Evidence {
    pub(crate) fn to_value(&self) -> Result<Value> {
        to_value(self).map(|all| all.without_nulls())
    }
}
