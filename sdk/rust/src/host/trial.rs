//! Hosts for trying programs out: with no live write, or with one model for every request.

use algal_contract::admit::{ToolEffect, ToolSignature};
use algal_contract::{Error, ErrorCode, Map, Result, Text};
use algal_process::BuiltIn;
use algal_runtime::Runtime;
use std::sync::Arc;

use super::Host;
use super::registry::{Entry, Exec, Registry};
use super::stand_in::{Approver, StandIn};
use crate::program::Program;

#[derive(Clone, Default)]
pub(super) struct Trial {
    is_dry: bool,
    model: Option<String>,
}

impl Host {
    /// The same host, unable to change the world. A write tool that is not scripted answers with a blank value of its
    /// type, and need not be set up. So does a sleep. Each approval is given, unless the answers are scripted.
    #[must_use]
    pub fn without_writes(&self) -> Host {
        let trial = Trial { is_dry: true, ..self.trial.clone() };
        Host { trial, attendants: Default::default(), ..self.clone() }
    }

    /// The same host, which sends every model request to the executor or route `name`.
    #[must_use]
    pub fn with_sole_model(&self, name: &str) -> Host {
        Host { trial: Trial { model: Some(name.into()), ..self.trial.clone() }, ..self.clone() }
    }

    pub(super) fn disarm(&self, registry: &mut Registry, program: &Program) {
        if !self.trial.is_dry {
            return;
        }
        let declared = || program.tools().iter().map(|tool| (tool.name.clone(), tool.signature.clone()));
        let built_in = [BuiltIn::Send, BuiltIn::Receive, BuiltIn::Sleep];
        let built_in = built_in.map(|tool| (Text::from(tool.name()), tool.signature()));
        let configured = registry.iter().map(|(name, entry)| (name.clone(), entry.signature.clone()));
        // The later of two signatures is the host's.
        let all: crate::Signatures = declared().chain(built_in).chain(configured).collect();
        let acts = |(name, signature): &(Text, ToolSignature)| {
            signature.effect == ToolEffect::Write || name == BuiltIn::Sleep.name()
        };
        for (name, signature) in all.into_iter().filter(acts) {
            if registry.get(&name).is_some_and(|entry| matches!(entry.exec, Exec::Scripted(_))) {
                continue;
            }
            // The source may ask more of an answer than the host does.
            let asked = declared().find(|(own, _)| *own == name).map_or(signature.clone(), |(_, it)| it);
            let exec = Exec::Given(Arc::new(StandIn::giving(&asked.outputs)));
            registry.insert(name, Entry { signature, exec, folder: Default::default(), written: Map::new() });
        }
    }

    /// `models` are the names that the runtime has.
    pub(super) fn narrow(&self, mut runtime: Runtime, models: &[String]) -> Result<Runtime> {
        if let Some(name) = &self.trial.model {
            let known = match models {
                [] => "there is none".into(),
                models => format!("there is `{}`", models.join("`, `")),
            };
            let unknown =
                Error::new(ErrorCode::EffectUnbound, format!("no executor is called `{name}`; {known}"));
            let model = runtime.model(name).ok_or(unknown)?;
            runtime = runtime.with_sole_executor(model);
        }
        let approves = self.trial.is_dry && self.overrides().responses.is_none();
        Ok(if approves { runtime.with_sole_executor(Approver) } else { runtime })
    }
}
