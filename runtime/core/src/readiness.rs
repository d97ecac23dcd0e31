//! Finding, before the first effect, what a run would need and its host lacks.

use std::collections::BTreeSet;
use std::sync::Arc;

use algal_contract::admit::{Callee, Graph, Node};
use algal_contract::manifest::{Cell, CellKind, ChildMode, Route};
use algal_contract::receipt::{Outcome, Status};
use algal_contract::{Error, ErrorCode, Receipt, Text};

use crate::effect::Names;
use crate::{EffectKind, Executor, Runtime};

/// A mistake in the set-up, and a cell that would meet it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Lack {
    /// The cell, in the first item or round.
    pub path: Text,
    /// What it needs.
    pub need: Need,
    /// What is wrong with the executor or tool. `None` if there is none.
    pub fault: Option<Error>,
}

/// What a cell needs of its host.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Need {
    /// The executor for requests that have no route.
    Model,
    /// Someone to answer an approval that has no route.
    Approval,
    /// The executor of this route.
    Route(Text),
    /// This tool.
    Tool(Text),
}

impl Lack {
    /// The error with which the run is refused.
    pub fn error(&self) -> Error {
        Error::new(ErrorCode::EffectUnbound, format!("cell \"{}\" {}", self.path, self.complaint()))
    }

    /// What is wrong, without its subject: `needs a model, and …`.
    pub fn complaint(&self) -> String {
        let (needed, absent) = match &self.need {
            Need::Model => ("a model".into(), "there is no executor for it"),
            Need::Approval => ("an approval".into(), "there is nobody to ask"),
            Need::Route(name) => (format!("the route `{name}`"), "no executor serves it"),
            Need::Tool(name) => (format!("the tool `{name}`"), "the host has only its signature"),
        };
        format!("needs {needed}, and {}", self.fault.as_ref().map_or(absent, |fault| &fault.message))
    }
}

impl Runtime {
    /// What a run of `graph` could need and would not find, on any branch. With a `checkpoint`, only the cells that
    /// are still to run count. A run that lacks anything is refused.
    pub fn lacks(&self, graph: &Graph, checkpoint: Option<&Receipt>) -> Vec<Lack> {
        if checkpoint.is_some_and(|checkpoint| checkpoint.outcome != Outcome::Suspended) {
            return Vec::new();
        }
        // An earlier run or the cache may have every answer, and where nothing is written, finding out does no harm.
        let has_answers = !self.earlier_answers.is_empty() || self.cache.is_some();
        let may_be_answered = has_answers && !self.services.can_write(graph);
        let mut search = Search { runtime: self, may_be_answered, seen: BTreeSet::new(), found: Vec::new() };
        search.graph(graph, "", checkpoint);
        search.found
    }

    /// Whether a run of `graph` could send a request to the executor with this id.
    pub fn may_ask(&self, graph: &Graph, id: &str) -> bool {
        let is_for_it = |(kind, route): (EffectKind, Option<&Route>)| {
            self.services.executor_for(kind, names_in(route)).is_some_and(|executor| executor.id() == id)
        };
        graph.any_cell(&|cell, _| requests(cell).into_iter().flatten().any(is_for_it))
    }
}

struct Search<'a> {
    runtime: &'a Runtime,
    may_be_answered: bool,
    seen: BTreeSet<(Need, &'static str)>,
    found: Vec<Lack>,
}

impl Search<'_> {
    fn graph(&mut self, graph: &Graph, prefix: &str, checkpoint: Option<&Receipt>) {
        for &index in graph.order() {
            let (cell, node) = (&graph.manifest().cells()[index], &graph.nodes()[index]);
            let path = || format!("{prefix}{}", cell.id);
            let record = checkpoint.and_then(|checkpoint| checkpoint.cells.get(path().as_str()));
            if record.is_some_and(|record| record.status != Status::Suspended) {
                continue;
            }
            self.cell(cell, node, &path);
            if let (CellKind::Child(embedded), Some(child)) = (&cell.kind, &node.child) {
                // What one item or round has done, the next may do again.
                let (below, checkpoint) = match embedded.mode {
                    ChildMode::Once => ("/", checkpoint),
                    ChildMode::Each(_) => ("/i0/", None),
                    ChildMode::Repeat(_) => ("/r0/", None),
                };
                self.graph(&child.graph, &(path() + below), checkpoint);
            }
        }
    }

    fn cell(&mut self, cell: &Cell, node: &Node, path: &dyn Fn() -> String) {
        let services = &self.runtime.services;
        for (kind, route) in requests(cell).into_iter().flatten() {
            let names = names_in(route);
            let need = match names.into_iter().flatten().find(|name| !name.is_empty()) {
                Some(name) => Need::Route(name.into()),
                None if kind == EffectKind::Gate => Need::Approval,
                None => Need::Model,
            };
            if kind == EffectKind::Gate || !self.may_be_answered {
                let check = |it: &Arc<dyn Executor>| it.check().and_then(|()| services.meter.check(it, kind));
                self.need(need, kind.as_str(), path, || services.executor_for(kind, names).map(check));
            } else if let Some(executor) = services.executor_for(kind, names) {
                // Finding this out later would come after other models had been paid.
                self.need(need, kind.as_str(), path, || Some(services.meter.check(executor, kind)));
            }
        }
        for (name, _) in node.callees.iter().filter(|(_, callee)| matches!(callee, Callee::Tool(_))) {
            self.need(Need::Tool(name.clone()), "tool", path, || Some(services.tools.get(name)?.check()));
        }
    }

    fn need(
        &mut self,
        need: Need,
        kind: &'static str,
        path: &dyn Fn() -> String,
        check: impl FnOnce() -> Option<Result<(), Error>>,
    ) {
        let is_new =
            self.found.iter().all(|lack| lack.need != need) && self.seen.insert((need.clone(), kind));
        if !is_new {
            return;
        }
        let fault = match check() {
            Some(Ok(())) => return,
            found => found.and_then(Result::err),
        };
        self.found.push(Lack { path: path().into(), need, fault });
    }
}

fn names_in(route: Option<&Route>) -> Names<'_> {
    route.map_or([None, None], |it| [it.provider.as_deref(), it.preset.as_deref()])
}

/// The kind and route of a cell's own request, and of the one that tidies its log or orders its hits.
fn requests(cell: &Cell) -> [Option<(EffectKind, Option<&Route>)>; 2] {
    match &cell.kind {
        CellKind::Agent(agent) => {
            let route = agent.dispatch.route.as_ref();
            let compact = agent.compact.as_ref().filter(|compact| !compact.elide);
            [
                Some((agent.role.into(), route)),
                compact.map(|it| (EffectKind::Decide, it.route.as_ref().or(route))),
            ]
        }
        CellKind::Decide(decide) => [Some((EffectKind::Decide, decide.dispatch.route.as_ref())), None],
        CellKind::Recall(recall) => [
            Some((EffectKind::Recall, recall.dispatch.route.as_ref())),
            recall.rerank.as_ref().map(|rerank| (EffectKind::Decide, Some(&rerank.route))),
        ],
        _ => [None, None],
    }
}
