//! `agent`, `classifier` and `gate` cells: the tool loop, and what counts as an answer.

use std::sync::Arc;

use algal_contract::expr::Language;
use algal_contract::manifest::{AgentCell, Labels, Output, limits};
use algal_contract::names::utf16_len;
use algal_contract::receipt::CellRecord;
use algal_contract::schema::Schema;
use algal_contract::{Error, ErrorCode, Reason, Text, Value};

use super::ask::{Purpose, Query};
use super::compact::{elided, with_log};
use super::tool::Wish;
use super::{Activation, produced};
use crate::schedule::{Run, Step, fail};

/// An output contract whose labels are known.
enum Expected<'a> {
    Text,
    Json(&'a Schema),
    Choice(Arc<[Text]>, Option<&'a Text>),
}

enum Move<'a> {
    Call(Wish<'a>),
    Answer(Value),
}

impl Run<'_> {
    pub(super) fn agent(&mut self, at: &Activation, agent: &AgentCell) -> Step<CellRecord> {
        let (expected, output) = self.contract(at, agent)?;
        let first_context = at.context(&agent.view);
        let mut log = Vec::new();
        for turn in 0..agent.max_turns() {
            let context = if turn == 0 { first_context.clone() } else { first_context.with("turn", turn) };
            let context = match &agent.compact {
                Some(compact) if compact.elide => {
                    elided(&context, &log, compact, self.max_context_bytes(&agent.dispatch))
                }
                Some(compact) => {
                    log = self.triage(at, agent, compact, log, turn)?;
                    with_log(&context, &log)
                }
                None => with_log(&context, &log),
            };
            let query = Query {
                purpose: if agent.tools.is_empty() { Purpose::Answer } else { Purpose::Turn }(
                    agent.role.into(),
                ),
                prompt: Value::from(&agent.prompt),
                context,
                output: output.clone(),
                route: at.declared(&["route"]),
                details: None,
            };
            let read = |response: &Value| match Wish::read(at, response) {
                Some(wish) => Ok(Move::Call(wish)),
                None => expected.bind(at.id(), response).map(Move::Answer),
            };
            match self.ask(at, &agent.dispatch, query, read)? {
                (Move::Call(wish), _) => log.push(self.grant(at, wish, turn, agent.dispatch.budget)?),
                (Move::Answer(answer), digest) => {
                    let tool_calls = (!log.is_empty()).then(|| log.into());
                    return Ok(CellRecord {
                        effect_digest: Some(digest),
                        tool_calls,
                        ..shadowed(agent, answer)
                    });
                }
            }
        }
        let message =
            format!("cell \"{}\" produced no final output within maxTurns {}", at.id(), agent.max_turns());
        fail(ErrorCode::BudgetExhausted, message)
    }

    /// What the answer must be, and how a request says so.
    fn contract<'c>(&mut self, at: &Activation, agent: &'c AgentCell) -> Step<(Expected<'c>, Value)> {
        let declared =
            at.declared(&["output"]).and_then(|output| output.as_map().cloned()).unwrap_or_default();
        let expected = match &agent.output {
            Output::Text => Expected::Text,
            Output::Json(schema) => Expected::Json(schema),
            Output::Choice { labels: Labels::Fixed(labels), on_miss } => {
                Expected::Choice(labels.clone(), on_miss.as_ref())
            }
            Output::Choice { labels: Labels::Computed(program), on_miss } => {
                let result = self
                    .evaluate(program, &at.inputs)
                    .map_err(|cause| Error::of_expression("labelsExpr", &cause))?;
                let labels = read_labels(
                    &result,
                    program.language(),
                    [("onMiss", on_miss), ("shadow.take", &agent.shadow)],
                )
                .or_else(|fault| fail(ErrorCode::ExprFailed, format!("cell \"{}\" {fault}", at.id())))?;
                let resolved = declared.without("labelsExpr").with("labels", result);
                return Ok((Expected::Choice(labels.into(), on_miss.as_ref()), resolved.into()));
            }
        };
        Ok((expected, declared.into()))
    }
}

impl Expected<'_> {
    fn bind(&self, id: &str, response: &Value) -> Result<Value, String> {
        match (self, response.as_text()) {
            (Expected::Text, Some(_)) => Ok(response.clone()),
            (Expected::Text, None) => Err(format!("cell \"{id}\": expected text output")),
            (Expected::Json(schema), _) => schema.check(response).map(|()| response.clone()),
            (Expected::Choice(labels, _), Some(label)) if labels.contains(label) => Ok(response.clone()),
            (Expected::Choice(_, Some(fallback)), _) => Ok(Value::from(*fallback)),
            (Expected::Choice(_, None), _) => {
                Err(Reason::AnswerNotALabel { cell: id, answer: &response.to_string() }.to_string())
            }
        }
    }
}

/// Computed labels, which must include each label that the cell names elsewhere.
fn read_labels(
    result: &Value,
    language: Language,
    named: [(&str, &Option<Text>); 2],
) -> Result<Vec<Text>, String> {
    let (most, longest) = match language {
        Language::Shared => (limits::LABELS, limits::ID_UNITS),
        Language::Extended => (limits::EXTENDED_LABELS, limits::CRITERION_UNITS),
    };
    let items = result.as_list().ok_or("labelsExpr result must be an array")?;
    let label = |(index, item): (usize, &Value)| {
        let text = item.as_text().filter(|text| utf16_len(text) <= longest).cloned();
        text.ok_or_else(|| {
            format!("labelsExpr result[{index}] must be a string of at most {longest} characters")
        })
    };
    let labels = items.iter().enumerate().map(label).collect::<Result<Vec<_>, _>>()?;
    if !(1..=most).contains(&labels.len()) {
        return Err(format!("labelsExpr result must have 1..{most} entries"));
    }
    if labels.iter().enumerate().any(|(index, label)| labels[..index].contains(label)) {
        return Err("labelsExpr result must be unique".into());
    }
    for (field, label) in named {
        if let Some(label) = label.as_ref().filter(|label| !labels.contains(label)) {
            return Err(format!("{field} \"{label}\" is not in the resolved labels"));
        }
    }
    Ok(labels)
}

fn shadowed(agent: &AgentCell, answer: Value) -> CellRecord {
    match agent.shadow.as_ref().map(Value::from) {
        Some(taken) if taken != answer => CellRecord { shadow_out: Some(answer), ..produced("out", taken) },
        _ => produced("out", answer),
    }
}
