//! Tools that only a program with a grant can call.

use std::sync::Arc;

use algal_contract::Value;
use algal_options::Effect;
use algal_runtime::{Reply, Tool, ToolCall};

use super::registry::GivenTool;
use crate::program::Program;

pub(super) type Answer = Arc<dyn Fn(&Value, &ToolCall) -> Reply + Send + Sync>;

#[derive(Clone)]
pub(super) struct GrantedTool {
    pub(super) grant: String,
    pub(super) name: String,
    pub(super) effect: Effect,
    pub(super) answer: Answer,
}

impl GrantedTool {
    /// The tool as this program has it, if it does.
    pub(super) fn given_to(&self, program: &Program) -> Option<GivenTool> {
        let grant = program.grant.as_ref().filter(|grant| grant.name == self.grant)?;
        let tool = Arc::new(WithSettings(self.answer.clone(), grant.settings.clone()));
        Some(GivenTool { name: self.name.clone(), declaration: self.effect.into(), tool })
    }
}

struct WithSettings(Answer, Value);

impl Tool for WithSettings {
    fn call(&self, call: &ToolCall) -> Reply {
        (self.0)(&self.1, call)
    }
}
