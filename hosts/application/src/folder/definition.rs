//! `application.toml`, as it is written.

use std::collections::BTreeMap;
use std::fmt;

use algal::options::Mistake;
use algal::{Code, Diagnostic, Location, TextRange, Value};
use serde::{Deserialize, Deserializer, Serialize};

/// The file that makes a folder an application.
pub const FILE_NAME: &str = "application.toml";

pub(crate) type Table<T> = BTreeMap<String, T>;

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Definition {
    pub(crate) name: String,
    pub(crate) memory: Memory,
    #[serde(default)]
    pub(crate) scopes: Table<Scope>,
    #[serde(default)]
    pub(crate) probes: Table<Probe>,
    #[serde(default)]
    pub(crate) goals: Table<Entry>,
    #[serde(default)]
    pub(crate) procedures: Table<Entry>,
    #[serde(default)]
    pub(crate) views: Table<File>,
    #[serde(default)]
    policies: Policies,
    #[serde(default)]
    pub(crate) evaluation: Evaluation,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Memory {
    #[serde(default = "number::<1>")]
    pub(crate) version: u64,
    /// The columns of each.
    pub(crate) relations: Table<Vec<String>>,
    pub(crate) migration: Option<File>,
}

/// Something whose version an observation can depend on.
#[derive(Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Scope {
    #[serde(default)]
    pub(crate) files: Vec<String>,
    pub(crate) program: Option<File>,
    #[serde(default)]
    pub(crate) args: Table<Value>,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Probe {
    pub(crate) program: File,
    pub(crate) decoder: Option<File>,
    #[serde(default)]
    pub(crate) args: Table<Value>,
    pub(crate) scopes: Vec<String>,
    #[serde(default = "number::<3>")]
    pub(crate) max_attempts: u64,
}

/// A goal or a procedure.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Entry {
    pub(crate) when: File,
    pub(crate) unless: Option<File>,
    #[serde(default)]
    pub(crate) probes: Vec<String>,
    pub(crate) program: Option<File>,
    pub(crate) decoder: Option<File>,
    #[serde(default)]
    pub(crate) args: Table<Value>,
    #[serde(default)]
    pub(crate) scopes: Vec<String>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Policies {
    investigator: Option<File>,
    planner: Option<File>,
    proposer: Option<File>,
    scorer: Option<File>,
}

#[derive(Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Evaluation {
    pub(crate) holdout_score: f64,
    /// By the name of what they try.
    pub(crate) cases: Table<File>,
}

/// A path below the folder.
#[derive(Clone, PartialEq)]
pub(crate) struct File(String);

/// A decision that the kernel leaves to a program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Policy {
    /// Which probes to run.
    Investigator,
    /// Which procedures to run.
    Planner,
    /// How to rewrite a program.
    Proposer,
    /// How good a result is.
    Scorer,
}

impl Definition {
    pub(crate) fn parse(text: &str) -> Result<Definition, Vec<Diagnostic>> {
        algal::options::read_toml(text).map_err(|(range, message)| vec![diagnostic(range, message)])
    }

    /// Its goals and then its procedures, each with its table's name.
    pub(crate) fn entries(&self) -> impl Iterator<Item = (&'static str, &str, &Entry)> {
        let goals = self.goals.iter().map(|(name, entry)| ("goals", &**name, entry));
        goals.chain(self.procedures.iter().map(|(name, entry)| ("procedures", &**name, entry)))
    }

    pub(crate) fn entry(&self, name: &str) -> Option<&Entry> {
        self.goals.get(name).or(self.procedures.get(name))
    }

    pub(crate) fn policy(&self, policy: Policy) -> &str {
        let Policies { investigator, planner, proposer, scorer } = &self.policies;
        match policy {
            Policy::Investigator => investigator.as_deref().unwrap_or("std/application/investigate.algal"),
            Policy::Planner => planner.as_deref().unwrap_or("std/application/plan.algal"),
            Policy::Proposer => proposer.as_deref().unwrap_or("std/application/amend.algal"),
            Policy::Scorer => scorer.as_deref().unwrap_or("std/application/exact.algal"),
        }
    }

    /// The file of the probe, goal, procedure or policy of this name.
    pub(crate) fn program(&self, name: &str) -> Option<&str> {
        let own = self
            .probes
            .get(name)
            .map(|it| &*it.program)
            .or(self.entry(name).and_then(|it| it.program.as_deref()));
        own.or(Policy::named(name).map(|policy| self.policy(policy)))
    }

    /// The names for which there is such a file.
    pub(crate) fn actors(&self) -> impl Iterator<Item = &str> {
        let entries = self.entries().filter(|(.., it)| it.program.is_some()).map(|(_, name, _)| name);
        self.probes.keys().map(String::as_str).chain(entries).chain(Policy::ALL.map(Policy::as_str))
    }

    /// The program that turns the result of this probe, goal or procedure into facts, if that is another.
    pub(crate) fn decoder(&self, name: &str) -> Option<&str> {
        self.probes.get(name).map(|it| &it.decoder).or(self.entry(name).map(|it| &it.decoder))?.as_deref()
    }
}

impl Entry {
    pub(crate) fn queries(&self) -> impl Iterator<Item = &str> {
        [&*self.when].into_iter().chain(self.unless.as_deref())
    }
}

impl Policy {
    pub(crate) const ALL: [Policy; 4] =
        [Policy::Investigator, Policy::Planner, Policy::Proposer, Policy::Scorer];

    /// Its key under `[policies]`.
    pub fn as_str(self) -> &'static str {
        match self {
            Policy::Investigator => "investigator",
            Policy::Planner => "planner",
            Policy::Proposer => "proposer",
            Policy::Scorer => "scorer",
        }
    }

    pub(crate) fn named(name: &str) -> Option<Policy> {
        Policy::ALL.into_iter().find(|policy| policy.as_str() == name)
    }
}

impl Default for Evaluation {
    fn default() -> Evaluation {
        Evaluation { holdout_score: 1.0, cases: Table::new() }
    }
}

impl<'de> Deserialize<'de> for File {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<File, D::Error> {
        let path = String::deserialize(deserializer)?.replace('\\', "/");
        let parts = Vec::from_iter(path.split('/').filter(|part| *part != "."));
        if parts.is_empty() || parts.iter().any(|part| ["", ".."].contains(part) || part.contains(':')) {
            return Err(serde::de::Error::custom(
                "the path of a file in the application's folder, or below it",
            ));
        }
        Ok(File(parts.join("/")))
    }
}

impl std::ops::Deref for File {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for File {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

/// Whether a file called `application.toml` is meant for ALGAL, however broken it is. Other tools use that name too.
pub fn is_definition(text: &str) -> bool {
    [".algal\"", ".algal'", "[memory.relations]"].iter().any(|mark| text.contains(mark))
}

/// `text` is the file's.
pub(super) fn place(mistake: Mistake, text: &str) -> Diagnostic {
    diagnostic(mistake.range(text).unwrap_or(0..0), mistake.message)
}

pub(super) fn diagnostic(range: std::ops::Range<usize>, message: String) -> Diagnostic {
    let range = TextRange::new((range.start as u32).into(), (range.end as u32).into());
    Diagnostic::error(Code::InvalidApplication, Location { source: FILE_NAME.into(), range }, message)
}

fn number<const N: u64>() -> u64 {
    N
}
