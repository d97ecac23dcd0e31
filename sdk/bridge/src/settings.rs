//! What a caller can set, for a project and for a job.

use std::path::PathBuf;

use algal::{Allowance, Digest, Effect, Map, Money, Price, RunOptions, Value, options};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::failure::{Failure, Result};

const MOST_JOBS: usize = 64;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub(crate) struct ProjectSettings {
    pub(crate) store: Option<PathBuf>,
    pub(crate) store_in_memory: bool,
    pub(crate) responses: Option<PathBuf>,
    pub(crate) model: Option<options::Executor>,
    pub(crate) tools: Vec<ToolSettings>,
    pub(crate) executors: Vec<ExecutorSettings>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ToolSettings {
    pub(crate) name: String,
    pub(crate) effect: Option<Effect>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ExecutorSettings {
    pub(crate) name: String,
    pub(crate) price: Option<Price>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub(crate) struct JobSettings {
    pub(crate) events: bool,
    pub(crate) jobs: Option<usize>,
    cache: bool,
    pub(crate) max_cost: Option<Money>,
    pub(crate) max_calls: Option<u64>,
    resend: bool,
}

impl JobSettings {
    pub(crate) fn read(given: &Value) -> Result<JobSettings> {
        let settings: JobSettings = read(given)?;
        match settings.jobs {
            None | Some(1..=MOST_JOBS) => Ok(settings),
            Some(_) => Err(Failure::argument(format!("jobs must be from 1 to {MOST_JOBS}"))),
        }
    }

    pub(crate) fn run_options(&self) -> RunOptions {
        let is_limited = self.max_cost.is_some() || self.max_calls.is_some();
        RunOptions {
            jobs: self.jobs.unwrap_or(1),
            cache: self.cache,
            resend: self.resend,
            whole_answers: !self.events,
            allowance: is_limited.then(|| Allowance::new(self.max_cost, self.max_calls)),
            ..RunOptions::default()
        }
    }
}

/// Null stands for no settings, and a member that is null for one that is not set.
pub(crate) fn read<T: Default + DeserializeOwned>(given: &Value) -> Result<T> {
    let present: Map = match given {
        Value::Null => return Ok(T::default()),
        Value::Map(members) => {
            members.iter().filter(|(_, it)| !it.is_null()).map(|(key, it)| (key.clone(), it)).collect()
        }
        _ => return Err(Failure::argument("the settings must be an object")),
    };
    parse(&present.into())
}

pub(crate) fn parse<T: DeserializeOwned>(given: &Value) -> Result<T> {
    algal::from_value(given).map_err(|error| Failure::new("argument", error))
}

pub(crate) fn digest(what: &str, text: &str) -> Result<Digest> {
    Digest::parse(text)
        .ok_or_else(|| Failure::argument(format!("{what} must be `sha256:` and 64 hex digits")))
}
