//! The cells that send requests, and the fields they share.

use super::{Field, Object, names, port, program, question};
use crate::manifest::{
    AgentCell, CellBudget, CellKind, Compact, DecideCell, Dispatch, Labels, Output, RecallCell, Rerank, Role,
    Route, View, ViewCell, limits,
};
use crate::schema::EXTENDED_VERSION;
use crate::{Result, Text, Value};

const AGENT_BUDGET: &[&str] = &["maxContextBytes", "maxOutputBytes", "maxTurns", "maxEffectMs"];
const ONE_TURN_BUDGET: &[&str] = &["maxContextBytes", "maxOutputBytes", "maxEffectMs"];

pub(super) fn agent(cell: &Object<'_>, role: Role) -> Result<CellKind> {
    cell.allow(&[
        "id", "kind", "inputs", "prompt", "view", "output", "route", "budget", "tools", "compact", "retry",
        "shadow",
    ])?;
    let inputs = port::declared_inputs(cell)?;
    let prompt = cell.required("prompt")?.text(limits::PROMPT_UNITS)?;
    let view = cell.read("view", view)?.unwrap_or_default();
    let output = port::output(cell.required("output")?, &inputs)?;
    let route = cell.read("route", route)?;
    let budget = cell.read("budget", |field| budget(field, AGENT_BUDGET))?;
    let tools = cell.read("tools", tools)?.unwrap_or_default();
    let compact = cell.read("compact", compact)?;
    let dispatch = Dispatch { route, budget, retry: cell.read("retry", retry)? };

    check_role(cell, role)?;
    let shadow = match (role, &output) {
        (Role::Agent, _) => None,
        (_, Output::Choice { labels, .. }) => cell.read("shadow", |field| shadow(field, labels))?,
        _ => return cell.fail(format_args!(r#": {} output must be {{kind:"choice"}}"#, role.name())),
    };
    let agent = AgentCell { role, inputs, prompt, view, output, dispatch, tools, compact, shadow };
    Ok(CellKind::Agent(Box::new(agent)))
}

/// Refuses the keys that make no sense in this role.
fn check_role(cell: &Object<'_>, role: Role) -> Result<()> {
    if cell.has("compact") && role != Role::Agent {
        cell.fail(": compact is agent-only — only tool-bearing cells accumulate a log")
    } else if cell.has("compact") && !cell.has("tools") {
        cell.fail(": compact needs tools — no tool log ever accumulates")
    } else if role == Role::Gate && (cell.has("tools") || cell.has("shadow")) {
        cell.fail(": gate cells take no tools or shadow — a gate is an approval point, not a worker")
    } else {
        Ok(())
    }
}

fn tools(field: Field<'_>) -> Result<Vec<Text>> {
    field.distinct(limits::TOOLS, |tool| tool.label(), |tool| tool)
}

fn shadow(field: Field<'_>, labels: &Labels) -> Result<Text> {
    let take = field.closed(&["take"])?.required("take")?.label()?;
    if labels.exclude(&take) { field.fail(".take must be a declared label") } else { Ok(take) }
}

fn compact(field: Field<'_>) -> Result<Compact> {
    let compact = field.closed(&["maxLogBytes", "mode", "keepRecent", "route"])?;
    let check_mode = |mode: Field<'_>| match mode.value.as_str() {
        Some("elide") if compact.has("route") => compact.fail(".route is not used by elide mode"),
        Some("elide") => Ok(()),
        _ => mode.fail(" must be elide"),
    };
    Ok(Compact {
        max_log_bytes: compact.required("maxLogBytes")?.integer(limits::MAX_BYTES)?,
        elide: compact.read("mode", check_mode)?.is_some(),
        keep_recent: compact.read("keepRecent", |field| field.integer(limits::KEEP_RECENT))?,
        route: compact.read("route", route)?,
    })
}

pub(super) fn decide(cell: &Object<'_>) -> Result<CellKind> {
    const KEYS: &[&str] =
        &["schemaVersion", "id", "kind", "inputs", "prompt", "questions", "view", "route", "budget", "retry"];
    // With any other value the key is unknown, as it is to the reference.
    let is_extended = cell.map.get("schemaVersion").and_then(Value::as_u64) == Some(EXTENDED_VERSION.into());
    let (keys, max_criteria) =
        if is_extended { (KEYS, limits::EXTENDED_LABELS) } else { (&KEYS[1..], limits::CRITERIA) };
    cell.allow(keys)?;
    Ok(CellKind::Decide(Box::new(DecideCell {
        inputs: port::declared_inputs(cell)?,
        prompt: cell.read("prompt", |field| field.text(limits::PROMPT_UNITS))?,
        questions: question::questions(cell.required("questions")?, max_criteria)?,
        is_extended,
        view: cell.read("view", view)?.unwrap_or_default(),
        dispatch: one_turn(cell, cell.read("route", route)?)?,
    })))
}

pub(super) fn recall(cell: &Object<'_>) -> Result<CellKind> {
    cell.allow(&["id", "kind", "inputs", "query", "k", "embedder", "route", "rerank", "budget", "retry"])?;
    let inputs = port::declared_inputs(cell)?;
    let query = program(cell.required("query")?, &names(&inputs))?;
    let k = cell.read("k", |field| field.integer(limits::RECALL_K))?;
    let embedder = cell.read("embedder", embedder)?;
    let route = cell.read("route", route)?;
    let rerank = cell.read("rerank", |field| rerank(field, k.unwrap_or(RecallCell::DEFAULT_K)))?;
    let dispatch = one_turn(cell, route)?;
    Ok(CellKind::Recall(Box::new(RecallCell { inputs, query, k, embedder, rerank, dispatch })))
}

fn embedder(field: Field<'_>) -> Result<Text> {
    let name = field.label()?;
    let names_model = name.strip_prefix("gateway:").is_some_and(|model| !model.is_empty());
    if name == "local" || name == "gateway" || names_model {
        return Ok(name);
    }
    field.fail(format_args!(r#": unknown embedder "{name}" (want local, gateway, or gateway:<model>)"#))
}

fn rerank(field: Field<'_>, k: usize) -> Result<Rerank> {
    let rerank = field.closed(&["route", "take"])?;
    let route = route(rerank.required("route")?)?;
    if route.provider.is_none() && route.preset.is_none() {
        return rerank.fail(".route requires provider or preset");
    }
    Ok(Rerank { route, take: rerank.read("take", |field| field.integer(1..=k))? })
}

/// The rest of the dispatch of a cell that has no tool loop.
fn one_turn(cell: &Object<'_>, route: Option<Route>) -> Result<Dispatch> {
    let budget = cell.read("budget", |field| budget(field, ONE_TURN_BUDGET))?;
    Ok(Dispatch { route, budget, retry: cell.read("retry", retry)? })
}

fn route(field: Field<'_>) -> Result<Route> {
    let route = field.closed(&["provider", "model", "preset"])?;
    Ok(Route {
        provider: route.read("provider", Field::label)?,
        model: route.read("model", Field::label)?,
        preset: route.read("preset", Field::label)?,
    })
}

pub(super) fn budget(field: Field<'_>, keys: &[&str]) -> Result<CellBudget> {
    let budget = field.closed(keys)?;
    Ok(CellBudget {
        max_context_bytes: budget.read("maxContextBytes", |field| field.integer(limits::MAX_BYTES))?,
        max_output_bytes: budget.read("maxOutputBytes", |field| field.integer(limits::MAX_BYTES))?,
        max_turns: budget.read("maxTurns", |field| field.integer(limits::MAX_TURNS))?,
        max_effect_ms: budget.read("maxEffectMs", |field| field.integer(limits::MAX_EFFECT_MS))?,
    })
}

fn retry(field: Field<'_>) -> Result<usize> {
    field.closed(&["attempts"])?.required("attempts")?.integer(limits::ATTEMPTS)
}

fn view(field: Field<'_>) -> Result<View> {
    let view = field.closed(&["inputs", "cells", "graph", "note"])?;
    let listed_inputs = view.optional("inputs").filter(|field| field.value.as_str() != Some("*"));
    let cells = |field: Field<'_>| field.distinct(limits::VIEW_CELLS, view_cell, |entry| &entry.cell);
    Ok(View {
        inputs: listed_inputs.map(|field| field.items(|name| name.id())).transpose()?,
        cells: view.read("cells", cells)?.unwrap_or_default(),
        graph: view.flag("graph")?,
        note: view.read("note", |field| field.text(limits::NOTE_UNITS))?,
    })
}

fn view_cell(field: Field<'_>) -> Result<ViewCell> {
    if field.value.as_str().is_some() {
        return Ok(ViewCell { cell: field.id()?, ports: None });
    }
    let entry = field.closed(&["cell", "ports"])?;
    Ok(ViewCell {
        cell: entry.required("cell")?.id()?,
        ports: entry.read("ports", |field| field.distinct(limits::PORTS, |port| port.id(), |port| port))?,
    })
}
