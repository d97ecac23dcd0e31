//! Advice for a run in which nothing could answer a model request.

use std::collections::BTreeSet;

use algal_compiler::handled_failures;
use algal_contract::admit::Graph;
use algal_contract::manifest::{Cell, CellKind, ChildMode};
use algal_contract::{Error, ErrorCode, Receipt};

use super::ExecutorFlags;
use crate::terminal::mask_line;

const MAX_HINTS: usize = 10;

/// The cells that got no answer, whether that ended the run or a `try` caught it.
pub(super) fn paths(receipt: &Receipt) -> Vec<&str> {
    // An executor that lacks its credential fails with the same code, and has said so itself.
    let is_unanswered = |error: &Error| {
        error.code == ErrorCode::EffectUnbound
            && receipt.effects.iter().any(|effect| {
                ["unbound", "scripted"].contains(&effect.executor.as_str())
                    && effect.result.as_ref().err() == Some(error)
            })
    };
    let fatal = receipt.failure.iter().filter_map(|failure| Some((failure.path.as_ref()?, &failure.error)));
    let failures = fatal.chain(handled_failures(receipt));
    failures.filter(|(_, error)| is_unanswered(error)).map(|(path, _)| path.as_str()).collect()
}

/// The items of an `each` share their cells, and so their hints.
pub(super) fn hints(
    graph: &Graph,
    paths: &[&str],
    executors: &ExecutorFlags,
    names: &[String],
) -> Vec<String> {
    let mut seen = BTreeSet::new();
    let hints = paths.iter().filter_map(|path| hint(graph, path, executors, names));
    hints.filter(|hint| seen.insert(hint.clone())).take(MAX_HINTS).collect()
}

fn hint(graph: &Graph, path: &str, executors: &ExecutorFlags, names: &[String]) -> Option<String> {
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
