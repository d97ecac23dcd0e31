//! Advice for a run that failed because nothing could answer a model request.

use algal_contract::admit::Graph;
use algal_contract::manifest::{Cell, CellKind, ChildMode};
use algal_contract::{ErrorCode, Receipt};

use super::ExecutorFlags;
use crate::terminal::mask_line;

/// The cell that got no answer, if that is what ended the run.
pub(super) fn path(receipt: &Receipt) -> Option<&str> {
    // An executor that lacks its credential fails with the same code, and has said so itself.
    let is_unanswered = receipt
        .effects
        .last()
        .is_some_and(|effect| ["unbound", "scripted"].contains(&effect.executor.as_str()));
    receipt
        .failure
        .as_ref()
        .filter(|failure| failure.error.code == ErrorCode::EffectUnbound && is_unanswered)?
        .path
        .as_deref()
}

pub(super) fn hint(graph: &Graph, path: &str, executors: &ExecutorFlags, names: &[String]) -> Option<String> {
    let cell = cell_at(graph, path)?;
    let dispatch = match &cell.kind {
        CellKind::Agent(agent) => &agent.dispatch,
        CellKind::Decide(decide) => &decide.dispatch,
        CellKind::Recall(recall) => &recall.dispatch,
        _ => return None,
    };
    let route = dispatch.route.as_ref().and_then(|route| route.provider.as_ref().or(route.preset.as_ref()));
    let wanted = route
        .map_or(if cell.kind.name() == "gate" { "an approval" } else { "a model" }.to_owned(), |route| {
            format!("the route `{route}`")
        });
    let id = &cell.id;
    Some(mask_line(&match &executors.responses {
        None if route.is_none() && cell.kind.name() == "gate" => format!(
            "hint: cell `{id}` needs {wanted}; run at a terminal to give it, or use `algal process start`, which waits for it"
        ),
        None if names.is_empty() => format!(
            "hint: cell `{id}` needs {wanted} and there is no executor; name one in algal.toml or with --base-url and \
             --model, or script its answer with --responses FILE"
        ),
        None => format!(
            "hint: cell `{id}` needs {wanted}, which is not among the executors that serve it (`{}`); \
             `[routes]` in algal.toml maps a route to an executor",
            names.join("`, `")
        ),
        Some(script) => format!(
            "hint: cell `{id}` needs {wanted} and the only executor is `scripted`; add an answer under \"{id}\" in {}",
            script.display()
        ),
    }))
}

fn cell_at<'a>(mut graph: &'a Graph, path: &str) -> Option<&'a Cell> {
    let mut segments = path.split('/').peekable();
    loop {
        let id = segments.next()?;
        let (cell, node) = graph.cells().find(|(cell, _)| cell.id == id)?;
        if segments.peek().is_none() {
            return Some(cell);
        }
        if matches!(&cell.kind, CellKind::Child(child) if !matches!(child.mode, ChildMode::Once)) {
            let _round_or_item = segments.next();
        }
        graph = &node.child.as_ref()?.graph;
    }
}
