//! `algal.eval.v1`.

use std::collections::BTreeMap;

use algal::{Digest, Error, ErrorCode, Host, Prices, Program, Result, Spending, ToolSignature, Value};
use serde::{Deserialize, Serialize};

use super::{Case, Trial};
use crate::stored;

/// The name of the format.
pub const CONTRACT: &str = "algal.eval.v1";

/// What came of an evaluation.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Report {
    pub(super) contract: String,
    /// What every candidate was tried on.
    pub cases: Vec<Case>,
    /// What scored them, unless a result had to equal `expect`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scorer: Option<Subject>,
    /// In the order given.
    pub candidates: Vec<Candidate>,
    /// Each later candidate against the first.
    pub comparisons: Vec<Comparison>,
}

/// A program that was run, with all that a replay and a price need.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Subject {
    /// Its file.
    pub program: String,
    /// The executor that took all its model requests, if one was named.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub executor: Option<String>,
    /// Its digest.
    pub manifest_digest: Digest,
    /// Its source, the entry first. With none, its manifest is in the store.
    pub sources: Vec<SourceFile>,
    /// The signature of each tool that it can call.
    pub tools: BTreeMap<String, Value>,
    /// Those of its executors.
    pub prices: Prices,
}

/// One file of a program.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SourceFile {
    /// Below the source root.
    pub path: String,
    /// As it was compiled.
    pub text: String,
}

/// One program, with one executor, on all the cases.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Candidate {
    /// What was run.
    #[serde(flatten)]
    pub subject: Subject,
    /// Its score.
    #[serde(flatten)]
    pub share: Share,
    /// Where its score on all such cases lies, with 95% confidence.
    pub interval: [f64; 2],
    /// How many runs gave no result.
    pub failed: u64,
    /// Its score on each split.
    pub splits: BTreeMap<String, Share>,
    /// For a result that is a label, or for each field of it that is.
    pub confusion: Vec<Confusion>,
    /// What its answers cost, whether they were paid for now or before.
    pub spent: Spending,
    /// What scoring them cost.
    pub scorer_spent: Spending,
    /// Of the runs that were timed, if any was.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub time: Option<Timing>,
    /// One for each case.
    pub runs: Vec<Trial>,
}

/// A score on some cases.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Share {
    /// How many have the full score.
    pub passed: u64,
    /// How many there are.
    pub total: u64,
    /// The mean.
    pub score: f64,
}

/// How long runs took.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Timing {
    /// How many were timed.
    pub runs: u64,
    /// Half took no longer.
    pub median_seconds: f64,
    /// The longest.
    pub most_seconds: f64,
}

/// Which labels were given for which.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Confusion {
    /// The field that holds the label, unless the result is one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub field: Option<String>,
    /// Those that were expected or given.
    pub labels: Vec<String>,
    /// A row for each expected label: how often each label was given, and last how often none was.
    pub counts: Vec<Vec<u64>>,
}

/// A candidate against the first, case by case.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Comparison {
    /// Its place among the candidates, from 0.
    pub candidate: usize,
    /// Its score less the first's.
    pub difference: f64,
    /// Where that lies on all such cases, with about 95% confidence.
    pub interval: [f64; 2],
    /// How often two equally good candidates would differ by as much.
    pub p: f64,
    /// Whether that is one time in twenty or more.
    pub chance_explains: bool,
    /// The cases on which it scores higher.
    pub gained: Vec<String>,
    /// And lower.
    pub lost: Vec<String>,
}

impl Subject {
    pub(crate) fn of(host: &Host, program: &Program, executor: Option<&str>) -> Result<Subject> {
        Ok(Subject {
            program: program.path().display().to_string(),
            executor: executor.map(String::from),
            manifest_digest: program.digest(),
            sources: program.sources().into_iter().map(|(path, text)| SourceFile { path, text }).collect(),
            tools: record_tools(host, program)?,
            prices: host.prices(program)?,
        })
    }

    /// The program again, from its source or the store.
    pub fn load(&self, host: &Host) -> Result<Program> {
        let digest = self.manifest_digest;
        let program = match self.sources.first() {
            Some(entry) => {
                let files: Vec<_> =
                    self.sources.iter().map(|it| (it.path.clone(), it.text.clone())).collect();
                host.compile(&entry.path, files)?
            }
            None => stored::program(host, digest)?,
        };
        if program.digest() != digest {
            return Err(Error::new(
                ErrorCode::DigestMismatch,
                format!("its source compiles to {}, not to {digest}", program.digest()),
            ));
        }
        with_tools(program, &self.tools)
    }

    /// What people call it.
    pub fn name(&self) -> String {
        self.executor.iter().fold(self.program.clone(), |program, executor| format!("{program} @ {executor}"))
    }
}

/// The signature of each tool that the program can call on this host, as a replay will need it.
pub fn record_tools(host: &Host, program: &Program) -> Result<BTreeMap<String, Value>> {
    let tools = host.tool_signatures(program)?.into_iter();
    let tools =
        tools.filter(|(name, _)| !program.has_source() || program.tools().iter().any(|it| it.name == *name));
    Ok(tools.map(|(name, signature)| (name.to_string(), signature.to_value())).collect())
}

/// The program, able to verify with the tools that [`record_tools`] gave.
pub fn with_tools(program: Program, tools: &BTreeMap<String, Value>) -> Result<Program> {
    let tools = tools.iter().map(|(name, it)| Ok((name.into(), ToolSignature::parse(it, name)?)));
    Ok(program.with_recorded_tools(tools.collect::<Result<_>>()?))
}
