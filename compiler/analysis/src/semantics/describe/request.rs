//! The first request of an effect, as lowering and the runtime would make it.

use algal_compiler::hir::{Dialogue, Effect, ExprId, ExprKind, Offer, answer_type};
use algal_compiler::types::Declared;
use algal_compiler::{interface, lower};
use algal_contract::dialogue::{ANSWER, ANSWER_PROMPT, HISTORY, STEPS, TOOLS, TURN_PROMPT};
use algal_contract::guide::GENERATE_PROMPT;
use algal_contract::{Map, Value, value};

use super::Reader;

impl Reader<'_> {
    #[expect(clippy::wildcard_enum_match_arm, reason = "`sight` decides which effects ask anyone")]
    pub(super) fn request(&self, effect: &Effect, context: ExprId) -> Option<Value> {
        let context = match &self.module[context].kind {
            ExprKind::Record(entries) => entries
                .iter()
                .map(|it| (it.name.text.clone(), self.stand_in(it.value)))
                .collect::<Map>()
                .into(),
            _ => self.stand_in(context),
        };
        match effect {
            Effect::Generate { instruction, output, dialogue, dispatch, .. } => {
                let answer = answer_type(output.as_ref());
                let inputs = vec![("instruction", self.stand_in(*instruction)), ("context", context)];
                Some(self.generation(inputs, answer, dialogue, dialogue.rounds(dispatch) > 0))
            }
            Effect::Decide { question, form, .. } => Some(
                value!({ "questions": lower::questions(question, form), "context": { "inputs": { "context": context } } }),
            ),
            _ => None,
        }
    }

    fn generation(
        &self,
        mut inputs: Vec<(&'static str, Value)>,
        answer: &Declared,
        dialogue: &Dialogue,
        has_rounds: bool,
    ) -> Value {
        let tool = |Offer { callee, .. }: &Offer| {
            let parameters = interface::arguments(self.db, self.file, callee).schema().document;
            value!({ "name": &callee.name.text, "parameters": parameters })
        };
        let history = |(turns, _): &(ExprId, _)| value!({ "turns": self.stand_in(*turns), "omitted": 0 });
        let may_call = has_rounds && dialogue.agent.is_some();
        inputs.extend(dialogue.agent.as_ref().map(|agent| (TOOLS, agent.offers.iter().map(tool).collect())));
        inputs.extend(may_call.then(|| (ANSWER, answer.schema().document)));
        inputs.extend(dialogue.history.as_ref().map(|turns| (HISTORY, history(turns))));
        inputs.extend(has_rounds.then(|| (STEPS, value!([]))));
        let prompt = if inputs.len() > 2 { ANSWER_PROMPT } else { GENERATE_PROMPT };
        let (prompt, output) = match dialogue.labels {
            _ if may_call => (TURN_PROMPT, lower::declared_output(&Declared::Json)),
            Some(labels) => (prompt, value!({ "kind": "choice", "labels": [self.stand_in(labels)] })),
            None => (prompt, lower::declared_output(answer)),
        };
        value!({ "prompt": prompt, "context": { "inputs": Map::from_iter(inputs) }, "output": output })
    }

    #[expect(clippy::wildcard_enum_match_arm, reason = "only literals are known before a run")]
    fn stand_in(&self, expr: ExprId) -> Value {
        match &self.module[expr].kind {
            ExprKind::Literal(value) => value.clone(),
            ExprKind::Interpolation(parts) => {
                let parts = parts.iter().map(|part| self.stand_in(*part));
                parts
                    .map(|part| part.as_str().map_or_else(|| part.canonical(), String::from))
                    .collect::<String>()
                    .into()
            }
            _ if let Some(known) = self.checked[expr].known_text() => known.into(),
            _ => format!("{{{}}}", self.quoted(expr)).into(),
        }
    }
}
