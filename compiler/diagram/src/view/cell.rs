//! What a manifest alone tells about a cell.

use algal_contract::manifest::{Cell, CellKind, ChildMode, Dispatch, Labels, Output, Role};
use algal_contract::{Text, Value};

use super::{Category, Node};
use crate::text::counted;

/// Enough of a digest to tell it from others.
const DIGEST_START: usize = "sha256:".len() + 12;

pub(super) fn node(cell: &Cell) -> Node {
    let kind = cell.kind.name();
    let head = match &cell.kind {
        CellKind::Fn { name } | CellKind::Tool { name, .. } => format!("{kind} {name}"),
        CellKind::Slot(slot) => format!("{} slot {}", slot.mode.name(), slot.name),
        _ => kind.to_owned(),
    };
    Node {
        id: cell.id.clone(),
        kind,
        category: category(&cell.kind),
        head,
        label: cell.id.to_string(),
        details: details(&cell.kind),
        calls: calls(&cell.kind).map(|calls| calls as u64),
        main_cell: cell.id.clone(),
        cells: vec![cell.id.clone()],
        ..Node::default()
    }
}

fn category(kind: &CellKind) -> Category {
    match kind {
        CellKind::Input { .. } => Category::Input,
        CellKind::Const { .. } | CellKind::Fn { .. } | CellKind::Expr(_) => Category::Pure,
        CellKind::Agent(agent) if agent.role == Role::Gate => Category::Effect,
        CellKind::Agent(_) | CellKind::Decide(_) => Category::Model,
        CellKind::Recall(_) => Category::Effect,
        CellKind::Tool { .. } => Category::Tool,
        CellKind::Child(_) | CellKind::Spawn => Category::Composition,
        CellKind::Store | CellKind::Load | CellKind::Slot(_) => Category::State,
    }
}

/// Only for a cell that asks one thing: compaction, reranking and children have no plain figure.
fn calls(kind: &CellKind) -> Option<usize> {
    match kind {
        CellKind::Agent(agent) if agent.compact.is_none() => {
            Some(agent.dispatch.attempts() * agent.max_turns())
        }
        CellKind::Decide(decide) => Some(decide.dispatch.attempts()),
        _ => None,
    }
}

fn details(kind: &CellKind) -> Vec<String> {
    let quoted = |text: &Text| format!("\"{text}\"");
    match kind {
        CellKind::Input { outputs } => outputs.iter().map(|(name, port)| format!("{name}: {port}")).collect(),
        CellKind::Const { values, .. } => {
            values.iter().map(|(name, value)| format!("{name} = {}", value.canonical())).collect()
        }
        CellKind::Expr(expr) => vec![expr.expr.program().canonical()],
        CellKind::Agent(agent) => {
            let tools = (!agent.tools.is_empty()).then(|| format!("tools: {}", agent.tools.join(", ")));
            let choices = match &agent.output {
                Output::Choice { labels: Labels::Fixed(labels), .. } => {
                    Some(choices(labels.iter().map(Text::as_str)))
                }
                _ => None,
            };
            [Some(quoted(&agent.prompt)), choices, tools, route(&agent.dispatch)]
                .into_iter()
                .flatten()
                .collect()
        }
        CellKind::Decide(decide) => {
            let questions = decide.questions.iter().flat_map(|question| {
                let labels = match &question.criteria {
                    Some(Value::Map(labels)) => choices(labels.keys().map(Text::as_str)),
                    Some(Value::List(levels)) => choices(levels.iter().filter_map(Value::as_str)),
                    _ => choices(["yes", "no"].into_iter()),
                };
                [quoted(&question.instructions), labels]
            });
            decide.prompt.iter().map(quoted).chain(questions).chain(route(&decide.dispatch)).collect()
        }
        CellKind::Recall(recall) => [format!("query {}", recall.query.program().canonical())]
            .into_iter()
            .chain(route(&recall.dispatch))
            .collect(),
        CellKind::Child(child) => {
            let limit = match &child.mode {
                ChildMode::Once => None,
                ChildMode::Repeat(repeat) => {
                    Some(format!("at most {}", counted(repeat.max_rounds as u64, "round")))
                }
                ChildMode::Each(each) => Some(format!("over {}, at most {}", each.over, each.max_items)),
            };
            let digest = format!("{}…", child.manifest.chars().take(DIGEST_START).collect::<String>());
            limit.into_iter().chain([digest]).collect()
        }
        _ => Vec::new(),
    }
}

fn choices<'a>(labels: impl Iterator<Item = &'a str>) -> String {
    format!("choices: {}", labels.collect::<Vec<_>>().join(", "))
}

fn route(dispatch: &Dispatch) -> Option<String> {
    let route = dispatch.route.as_ref()?;
    let names = [&route.provider, &route.model, &route.preset].into_iter().flatten();
    Some(format!("route {}", names.map(Text::as_str).collect::<Vec<_>>().join(" / ")))
}
