//! Says what an `agent` or a `generate` asks, and what each cell of its loop is for.

use algal_compiler::bounds::Meter;
use algal_compiler::hir::{Dialogue, Effect, ExprKind, Offer};
use algal_compiler::lower::{self, Body, Cell, Role, Target};
use algal_contract::dialogue::TOOLS;

use super::Construct;
use super::caption::Captioner;

impl Captioner<'_> {
    /// The most model calls that one choice of this cell's tool makes.
    pub(super) fn chosen_calls(&self, cell: &Cell) -> u64 {
        match &cell.body {
            Body::Child { target: Target::Generated(plan), .. } => {
                Meter::new(self.db, self.file).plan(plan).most.agent_calls
            }
            Body::Model { attempts, .. } => *attempts,
            Body::Input(_)
            | Body::Expr { .. }
            | Body::Child { .. }
            | Body::Tool { .. }
            | Body::Constant(_)
            | Body::Query => 0,
        }
    }

    /// What the whole request says beside its instruction and context. A picture may cut the conditions.
    pub(super) fn clauses(&self, dialogue: &Dialogue, attempts: u64) -> Vec<String> {
        let history =
            dialogue.history.iter().map(|(messages, _)| format!("history {}", self.code(*messages)));
        history.chain(limit(dialogue, attempts)).chain(self.conditions(dialogue)).collect()
    }

    fn conditions(&self, dialogue: &Dialogue) -> Vec<String> {
        let written = dialogue.conditions.iter().filter_map(|ensure| {
            let ExprKind::Assert { condition, .. } = self.module[*ensure].kind else { return None };
            Some(format!("ensure {}", self.code(condition)))
        });
        written.collect()
    }

    /// The details of a cell that serves the request, and does not ask the model.
    pub(super) fn helper_details(&self, cell: &Cell, effect: &Effect) -> Vec<String> {
        let Effect::Generate { dialogue, dispatch, output, .. } = effect else { return Vec::new() };
        let tools =
            || effect.offers().iter().enumerate().map(|(index, offer)| self.offered(cell, index, offer));
        let is = |role| cell.mark.role == role;
        if is(Role::Turns) {
            let limit = limit(dialogue, dispatch.attempts).map(|limit| format!("{limit}, all but the last"));
            limit.into_iter().chain(tools()).chain(self.conditions(dialogue)).collect()
        } else if is(Role::TurnCheck) || is(Role::AnswerCheck) {
            self.conditions(dialogue)
        } else if is(Role::EffectInput) && cell.mark.title.ends_with(TOOLS) {
            tools().collect()
        } else if is(Role::EffectInput) {
            vec![output.as_ref().map_or("text".into(), |output| self.words(output.loc))]
        } else if is(Role::Approve) {
            vec!["a person sees the exact arguments".into()]
        } else {
            Vec::new()
        }
    }

    fn offered(&self, cell: &Cell, index: usize, offer: &Offer) -> String {
        let attendance = self.attendance(cell, index, offer).map(|words| format!(": {words}"));
        format!("tool {}{}", offer.callee.name.text, attendance.unwrap_or_default())
    }

    fn attendance(&self, cell: &Cell, index: usize, offer: &Offer) -> Option<&'static str> {
        let is_asked = lower::lower(self.db, self.file).plan.all_cells().any(|other| {
            (other.mark.role, other.mark.offer, other.mark.place.expr())
                == (Role::Approve, Some(index), cell.mark.place.expr())
        });
        if is_asked { Some("waits for a person") } else { offer.is_unattended.then_some("unattended") }
    }

    /// The construct, the head and the details of the step for an agent's tool, or for its approval.
    pub(super) fn chosen(&self, cell: &Cell) -> Option<(Construct, String, Vec<String>)> {
        let (index, effect) = (cell.mark.offer?, cell.effect(self.module)?);
        let offer = effect.offers().get(index)?;
        if cell.mark.role == Role::Approve {
            let head = format!("approve {}", offer.callee.name.text);
            return Some((Construct::Approve, head, self.helper_details(cell, effect)));
        }
        let (construct, head) = self.called(&offer.callee, "call");
        Some((construct, head, self.attendance(cell, index, offer).into_iter().map(String::from).collect()))
    }
}

fn limit(dialogue: &Dialogue, attempts: u64) -> Option<String> {
    match &dialogue.agent {
        Some(agent) => Some(format!("max_turns {}", agent.max_turns)),
        None => (!dialogue.conditions.is_empty()).then(|| format!("max_attempts {attempts}")),
    }
}
