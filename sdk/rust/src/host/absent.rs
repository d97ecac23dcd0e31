//! What keeps the place of a model or tool that a process cannot remember, so that its calls go to nobody else.

use std::sync::Arc;

use algal_contract::Result;
use algal_runtime::durable::NOBODY;
use algal_runtime::{EffectKind, Executor, Reply, Request, Tool, ToolCall};

use super::executors::is_model;
use super::{Host, implied};
use crate::program::{Program, Supplied};

pub(super) struct Absent {
    reason: String,
}

impl Absent {
    /// `advice` says how to give the override again.
    pub(super) fn for_override(advice: &str) -> Arc<Absent> {
        let reason = format!(
            "the model that the process was given may hold a secret, so it was not remembered; {advice}"
        );
        Arc::new(Absent { reason })
    }

    pub(super) fn for_function(name: &str) -> Arc<Absent> {
        let reason = format!(
            "`{name}` is a function of the application that started the process; continue it from there, or have that serve the store"
        );
        Arc::new(Absent { reason })
    }
}

impl Host {
    /// Its functions that a host without them would replace unasked.
    pub(crate) fn supplied(&self, program: &Program) -> Result<Supplied> {
        let project = self.project(program)?;
        let options = project.options();
        let has_others = !options.executors.is_empty() || self.overrides().executors.is_some();
        let models =
            self.shared.added.executors.iter().filter(|(_, executor)| has_others && is_model(executor));
        let is_configured =
            |name: &String| options.tools.contains_key(name) || implied::table(options, name, true).is_some();
        Ok(Supplied {
            models: models.map(|(name, _)| name.clone()).collect(),
            tools: self
                .shared
                .added
                .tools
                .iter()
                .map(|tool| tool.name.clone())
                .filter(is_configured)
                .collect(),
        })
    }
}

impl Executor for Absent {
    fn id(&self) -> &str {
        NOBODY
    }

    fn execute(&self, _: &Request) -> Reply {
        Reply::suspend(self.reason.clone())
    }

    fn serves(&self, kind: EffectKind) -> bool {
        kind != EffectKind::Gate
    }

    fn is_script(&self) -> bool {
        true
    }
}

impl Tool for Absent {
    fn call(&self, _: &ToolCall) -> Reply {
        Reply::suspend(self.reason.clone())
    }

    fn is_script(&self) -> bool {
        true
    }
}
