//! `decide` cells, and the answer contract that compaction and reranking share with them.

use algal_contract::manifest::{DecideCell, QuestionKind};
use algal_contract::receipt::CellRecord;
use algal_contract::{Map, Text, Value, value};

use super::ask::{Purpose, Query};
use super::{Activation, produced};
use crate::EffectKind;
use crate::schedule::{Run, Step};

impl Run<'_> {
    pub(super) fn decide(&mut self, at: &Activation, decide: &DecideCell) -> Step<CellRecord> {
        let answers = Answers::to(decide.questions.iter().map(|question| (&question.name, question.kind)));
        let query = Query {
            purpose: Purpose::Answer(EffectKind::Decide),
            prompt: decide.prompt.clone().unwrap_or_default().into(),
            context: at.context(&decide.view).into(),
            output: answers.contract(),
            route: at.declared(&["route"]),
            details: at.declared(&["questions"]),
        };
        let (response, digest) = self.ask(at, &decide.dispatch, query, |response| answers.bind(response))?;
        Ok(CellRecord { effect_digest: Some(digest), ..produced("out", response) })
    }
}

/// The schema of the response to a set of questions.
pub(super) struct Answers(Value);

impl Answers {
    /// The order of the questions enters the request's digest.
    pub(super) fn to<'a>(questions: impl Iterator<Item = (&'a Text, QuestionKind)> + Clone) -> Answers {
        let required: Value = questions.clone().map(|(name, _)| name).collect();
        let properties: Map = questions.map(|(name, kind)| (name.clone(), answer_schema(kind))).collect();
        let answers = value!({ "properties": properties, "required": required, "type": "object" });
        Answers(value!({ "properties": { "answers": answers }, "required": ["answers"], "type": "object" }))
    }

    pub(super) fn contract(&self) -> Value {
        value!({ "kind": "json", "schema": &self.0 })
    }

    pub(super) fn bind(&self, response: &Value) -> Result<Value, String> {
        check_shape(&self.0, response).map(|()| response.clone())
    }
}

/// The answer to a `noul` question, in a response that has been bound.
pub(super) fn noul(response: &Value, name: &str) -> f64 {
    let answer = ["answers", name, "noul"].iter().try_fold(response, |part, key| part.get(key));
    answer.and_then(Value::as_number).unwrap_or_default()
}

fn answer_schema(kind: QuestionKind) -> Value {
    let fields: &[(&str, &str)] = match kind {
        QuestionKind::Noul => &[("noul", "number")],
        QuestionKind::Choice => {
            &[("choice", "string"), ("confidence", "number"), ("probabilities", "object")]
        }
        QuestionKind::Score => &[("score", "number"), ("confidence", "number"), ("probabilities", "object")],
    };
    let required: Value = fields.iter().map(|&(name, _)| name).collect();
    let properties =
        fields.iter().chain(&[("type", "string")]).map(|&(name, ty)| (name, value!({ "type": ty })));
    value!({ "properties": properties.collect::<Map>(), "required": required, "type": "object" })
}

/// Checks a response against a schema that the runtime wrote. The messages are those of a version 1 schema,
/// but these nest deeper than a manifest may declare one.
pub(super) fn check_shape(schema: &Value, value: &Value) -> Result<(), String> {
    let expected = schema.get("type").and_then(Value::as_str).unwrap_or_default();
    if !matches!(
        (expected, value),
        ("object", Value::Map(_))
            | ("array", Value::List(_))
            | ("string", Value::Text(_))
            | ("number", Value::Number(_))
    ) {
        return Err(format!("expected {expected}"));
    }
    let required = schema.get("required").and_then(Value::as_list).into_iter().flatten();
    if required.filter_map(Value::as_str).any(|name| value.get(name).is_none()) {
        return Err("missing required field".into());
    }
    let mut properties: Vec<_> =
        schema.get("properties").and_then(Value::as_map).into_iter().flat_map(Map::iter).collect();
    properties.sort_by_key(|(name, _)| name.as_bytes());
    properties
        .iter()
        .try_for_each(|(name, schema)| value.get(name).map_or(Ok(()), |member| check_shape(schema, member)))
}
