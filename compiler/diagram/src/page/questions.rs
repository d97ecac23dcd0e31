//! What a decision or an approval asks, and what may be answered. The manifest has both, so no source is needed.

use algal_contract::manifest::{Cell, CellKind, Labels, Output, Question, QuestionKind, Role};
use algal_contract::{Text, Value, value};

/// Each whole question of the cell, if it asks any. A picture has room only for the start.
pub(super) fn of(cell: &Cell) -> Option<Value> {
    match &cell.kind {
        CellKind::Agent(agent) if agent.role != Role::Agent => {
            let choices = match &agent.output {
                Output::Choice { labels: Labels::Fixed(labels), .. } => labels.iter().map(bare).collect(),
                _ => Vec::new(),
            };
            Some([asked(&agent.prompt, choices)].into_iter().collect())
        }
        CellKind::Decide(decide) => {
            let lead = decide.prompt.iter().filter(|it| !it.is_empty()).map(|it| asked(it, Vec::new()));
            Some(lead.chain(decide.questions.iter().map(|it| asked(&it.instructions, choices(it)))).collect())
        }
        _ => None,
    }
}

fn asked(text: &Text, choices: Vec<Value>) -> Value {
    value!({ "text": text, "choices": choices })
}

fn bare(label: impl Into<Value>) -> Value {
    value!({ "label": label.into() })
}

fn choices(question: &Question) -> Vec<Value> {
    let described = |(label, meaning): (&Text, &Value)| {
        Value::of_present([("label", Some(label.into())), ("meaning", meaning.as_text().map(Value::from))])
    };
    match &question.criteria {
        Some(Value::Map(labels)) => labels.iter().map(described).collect(),
        Some(Value::List(levels)) => levels.iter().cloned().map(bare).collect(),
        _ if question.kind == QuestionKind::Noul => vec![bare("yes"), bare("no")],
        _ => Vec::new(),
    }
}
