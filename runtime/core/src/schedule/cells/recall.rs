//! `recall` cells: a search, and perhaps a second request that orders its hits.

use std::cmp::Ordering;

use algal_contract::manifest::{QuestionKind, RecallCell};
use algal_contract::names::utf16_len;
use algal_contract::receipt::CellRecord;
use algal_contract::{Digest, Error, ErrorCode, List, Map, Text, Value, value};

use super::ask::{Purpose, Query};
use super::decide::{Answers, check_shape, noul};
use super::{Activation, committed};
use crate::EffectKind;
use crate::schedule::{Run, Step, fail};

const MAX_QUERY_BYTES: usize = 4_096;
const MAX_SOURCE_UNITS: usize = 512;
const MAX_TEXT_BYTES: usize = 2_048;
const MAX_SEQ: u64 = 65_535;
const HIT_KEYS: [&str; 6] = ["id", "source", "seq", "score", "text", "ref"];

impl Run<'_> {
    pub(super) fn recall(&mut self, at: &Activation, recall: &RecallCell) -> Step<CellRecord> {
        let text = self.query_text(at, recall)?;
        let k = recall.k.unwrap_or(RecallCell::DEFAULT_K);
        let embedder = recall.embedder.as_deref().unwrap_or(RecallCell::DEFAULT_EMBEDDER);
        let schema =
            value!({ "properties": { "hits": { "type": "array" } }, "required": ["hits"], "type": "object" });
        let query = Query {
            purpose: Purpose::Answer(EffectKind::Recall),
            prompt: "".into(),
            context: value!({ "inputs": &at.inputs }),
            output: value!({ "kind": "json", "schema": &schema }),
            route: at.declared(&["route"]),
            details: Some(value!({ "embedder": embedder, "k": k, "query": &text })),
        };
        let bind = |response: &Value| check_shape(&schema, response).and_then(|()| read_hits(response, k));
        let (mut hits, mut digest) = self.ask(at, &recall.dispatch, query, bind)?;
        if let Some(rerank) = recall.rerank.as_ref().filter(|_| hits.len() >= 2) {
            (hits, digest) = self.rerank(at, recall, &text, &hits, rerank.take.unwrap_or(k))?;
        }
        let first_ref = hits.first().and_then(|hit| hit.get("ref")).cloned();
        let outputs = Map::of_present([("out", Some(value!({ "hits": hits }))), ("ref", first_ref)]);
        Ok(CellRecord { effect_digest: Some(digest), ..committed(outputs) })
    }

    fn query_text(&mut self, at: &Activation, recall: &RecallCell) -> Step<Text> {
        let query = self.evaluate(&recall.query, &at.inputs);
        let (code, fault) = match query.map_err(|cause| Error::of_expression("recall query", &cause))? {
            Value::Text(text) if text.is_empty() => (ErrorCode::ExprFailed, "must not be empty".into()),
            Value::Text(text) if text.len() <= MAX_QUERY_BYTES => return Ok(text),
            Value::Text(_) => {
                (ErrorCode::BudgetExhausted, format!("exceeds maxRecallQueryBytes {MAX_QUERY_BYTES}"))
            }
            _ => (ErrorCode::ExprFailed, "must evaluate to text".into()),
        };
        fail(code, format!("recall cell \"{}\" query {fault}", at.id()))
    }

    fn rerank(
        &mut self,
        at: &Activation,
        recall: &RecallCell,
        text: &Text,
        hits: &List,
        take: usize,
    ) -> Step<(List, Digest)> {
        let names: Vec<Text> = (0..hits.len()).map(|index| format!("hit_{index}").into()).collect();
        let answers = Answers::to(names.iter().map(|name| (name, QuestionKind::Noul)));
        let prompt = format!(
            "Semantic rerank for recall cell \"{}\". Score every hit's direct relevance to the query; \
             do not summarize or rewrite the source text.",
            at.id()
        );
        let query = Query {
            purpose: Purpose::Rerank,
            prompt: prompt.into(),
            context: value!({ "hits": hits.clone(), "query": text }),
            output: answers.contract(),
            route: at.declared(&["rerank", "route"]),
            details: Some(Value::Map(names.iter().cloned().zip((0..).map(relevance_question)).collect())),
        };
        let (response, digest) = self.ask(at, &recall.dispatch, query, |response| answers.bind(response))?;
        let mut scored: Vec<_> = names.iter().map(|name| noul(&response, name)).zip(hits).collect();
        // Not `total_cmp`: 0 and -0 are one value, and must tie.
        scored.sort_by(|a, b| b.0.partial_cmp(&a.0).unwrap_or(Ordering::Equal));
        Ok((scored.into_iter().take(take).map(|(_, hit)| hit).collect(), digest))
    }
}

fn relevance_question(index: usize) -> Value {
    value!({
        "criteria": {
            "false": "The hit does not help answer context.query.",
            "true": "The hit directly helps answer context.query.",
        },
        "instructions": format!("Is context.hits[{index}] directly relevant to context.query?"),
        "type": "noul",
    })
}

fn read_hits(response: &Value, k: usize) -> Result<List, String> {
    let only_member =
        response.as_map().filter(|members| members.len() == 1).and_then(|members| members.get("hits"));
    let hits = only_member.and_then(Value::as_list).ok_or("recall output must contain only a hits array")?;
    if hits.len() > k {
        return Err(format!("recall output returned {} hits over k {k}", hits.len()));
    }
    for (index, hit) in hits.iter().enumerate() {
        let fault = match hit.as_map() {
            None => "must be an object",
            Some(hit) if hit.keys().any(|key| !HIT_KEYS.contains(&key.as_str())) => "has an unknown key",
            Some(hit) if !is_valid(hit) => "is invalid",
            Some(_) => continue,
        };
        return Err(format!("recall output hits[{index}] {fault}"));
    }
    Ok(hits.clone())
}

fn is_valid(hit: &Map) -> bool {
    let text = |key| hit.get(key).and_then(Value::as_str);
    let source_digest = || {
        let named = text("source")?.strip_prefix("value:")?;
        Digest::parse(named).or_else(|| Digest::from_hex(named))
    };
    text("id").and_then(Digest::parse).is_some()
        && text("source").is_some_and(|source| utf16_len(source) <= MAX_SOURCE_UNITS)
        && hit.get("seq").and_then(Value::as_u64).is_some_and(|seq| seq <= MAX_SEQ)
        && hit.get("score").and_then(Value::as_number).is_some()
        && text("text").is_some_and(|text| text.len() <= MAX_TEXT_BYTES)
        && hit
            .get("ref")
            .is_none_or(|token| source_digest().is_some_and(|digest| *token == Value::from(digest)))
}
