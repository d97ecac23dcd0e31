//! Scripted answers, keyed by the names that a test has for effects, or as the runtime keys them.

use std::collections::BTreeSet;
use std::sync::Arc;

use algal_analysis::{Asker, Questions};
use algal_contract::admit::Graph;
use algal_contract::manifest::{CellKind, ChildMode};
use algal_contract::receipt::EventKind;
use algal_contract::{Digest, ErrorCode, Map, Reason, Receipt, Result, Text, Value};
use algal_runtime::{EffectKind, Executor, Reply, Request, Runtime, ScriptedExecutor, Tool, ToolCall};

use crate::program::{Program, Signatures};
use crate::run::cell_id;
use crate::words::unknown;

/// A request is answered from its digest, else from its cell's id, else from its name in the source. A tool has only
/// its name.
pub(crate) struct Script {
    program: Program,
    /// The whole script, by which receipts and caches know it.
    whole: ScriptedExecutor,
    /// Without the names.
    plain: ScriptedExecutor,
    named: ScriptedExecutor,
    /// Without any, the source need not be consulted.
    has_names: bool,
    /// The host's names for the tools that it answers.
    tools: BTreeSet<Text>,
    /// A sentence for each key that answers nothing.
    pub(crate) strays: Vec<String>,
}

/// A cell that asks a model, a person or a tool.
struct Site {
    id: Text,
    asker: Asker,
    /// The host's name for the tool that it calls.
    tool: Option<Text>,
}

impl Script {
    /// # Errors
    ///
    /// If `responses` is no object.
    pub(crate) fn new(responses: &Value, program: &Program) -> Result<Script> {
        let whole = ScriptedExecutor::new(responses)?;
        let all = responses.as_map().cloned().unwrap_or_default();
        let is_plain = |key: &Text| {
            let mut manifests = program.modules.iter().chain([&program.manifest]);
            Digest::parse(key).is_some()
                || manifests.any(|it| it.position(key).is_some_and(|at| asks(&it.cells()[at].kind)))
        };
        let sites = if all.keys().all(is_plain) { None } else { program.sites() };
        let each_site = || sites.iter().flatten();
        // `result` can be both. It is an id for as long as the cell of that id has no answer under its own name.
        let is_name = |key: &Text| {
            let needs_it =
                |it: &Site| it.id == *key && it.tool.is_none() && !all.contains_key(&it.asker.name);
            each_site().any(|it| it.asker.name == *key) && !each_site().any(needs_it)
        };
        let entries = all.iter().map(|(key, answer)| (key.clone(), answer.clone()));
        let (named, plain): (Vec<_>, Vec<_>) = entries.partition(|(key, _)| is_name(key));
        let named = Map::from_iter(named);
        let answered = each_site().filter(|it| named.contains_key(&it.asker.name));
        let stray = |key: &Text| {
            let names = BTreeSet::from_iter(each_site().map(|it| it.asker.name.as_str()));
            sites.is_some().then(|| unknown("effect", key, names.into_iter()))
        };
        Ok(Script {
            program: program.clone(),
            whole,
            strays: plain.iter().map(|(key, _)| key).filter(|key| !is_plain(key)).filter_map(stray).collect(),
            plain: ScriptedExecutor::new(&Map::from_iter(plain).into())?,
            tools: answered.filter_map(|it| it.tool.clone()).collect(),
            has_names: !named.is_empty(),
            named: ScriptedExecutor::new(&named.into())?,
        })
    }

    /// Has each name's queue go on from where this run has left it.
    pub(crate) fn after(self, checkpoint: Option<&Receipt>) -> Script {
        let Some(checkpoint) = checkpoint else { return self };
        let asked = checkpoint.events.iter().filter(|event| event.kind == EventKind::Effect);
        for (event, effect) in asked.zip(&checkpoint.effects) {
            let is_own = effect.executor == self.id() || effect.tool().is_some_and(|tool| self.plays(tool));
            let path = event.path.as_ref().filter(|_| is_own && effect.result.is_ok());
            if let Some(asker) = path.and_then(|path| self.by_name(path, effect.request_digest)) {
                self.next(&asker.name);
            }
        }
        self
    }

    /// Has it take from the queues of the same file's script for another program.
    pub(crate) fn going_on_from(self, other: &Script) -> Script {
        let named = self.named.going_on_from(&other.named);
        Script { plain: self.plain.going_on_from(&other.plain), named, ..self }
    }

    /// Whether it stands in for the host's tool of this name. It then does so under every name that the tool has in
    /// the source, so that nobody who believes a tool to be scripted calls the real one.
    pub(crate) fn plays(&self, tool: &str) -> bool {
        self.tools.contains(tool)
    }

    /// Has it answer the calls of each tool that it plays.
    pub(crate) fn play_tools(self: &Arc<Script>, runtime: Runtime, signatures: &Signatures) -> Runtime {
        signatures.iter().filter(|(name, _)| self.plays(name)).fold(runtime, |runtime, (name, signature)| {
            runtime.with_tool(name, signature.clone(), PlayedTool(self.clone()))
        })
    }

    /// What asks, if it is answered under its name.
    fn by_name(&self, path: &str, request: Digest) -> Option<Asker> {
        if !self.has_names || self.plain.has(cell_id(path)) || self.plain.has(&request.to_string()) {
            return None;
        }
        self.program.asker(path).filter(|asker| self.named.has(&asker.name))
    }

    fn next(&self, name: &Text) -> Option<&Value> {
        self.named.take(name)
    }
}

impl Executor for Script {
    fn id(&self) -> &str {
        self.whole.id()
    }

    fn execute(&self, request: &Request) -> Reply {
        let Some(asker) = self.by_name(&request.path, request.digest) else {
            return self.plain.execute(request);
        };
        match self.next(&asker.name) {
            Some(whole) if request.kind == EffectKind::Decide && whole.get("answers").is_some() => {
                Reply::answer(whole)
            }
            Some(constant) => Reply::answer(algal_testing::response(&asker.asking, constant)),
            None => Err(Reason::AnswerNotScripted { cell: &request.cell_id, request: request.digest }.into())
                .into(),
        }
    }

    fn identity(&self) -> Option<Digest> {
        self.whole.identity()
    }

    fn serves(&self, _: EffectKind) -> bool {
        true
    }

    fn is_script(&self) -> bool {
        true
    }
}

struct PlayedTool(Arc<Script>);

impl Tool for PlayedTool {
    fn call(&self, call: &ToolCall) -> Reply {
        let asker = self.0.program.asker(&call.path);
        let answer = |it: &Asker| Some(algal_testing::response(&it.asking, self.0.next(&it.name)?));
        asker.as_ref().and_then(answer).map(Reply::answer).unwrap_or_else(|| {
            let name = asker.as_ref().map_or(&call.tool, |it| &it.name);
            Reply::error(ErrorCode::ToolFailed, format!("the script has no answer for this call of `{name}`"))
        })
    }

    fn identity(&self) -> Option<Digest> {
        self.0.identity()
    }

    fn is_script(&self) -> bool {
        true
    }
}

impl Program {
    /// The key under which a script answers the cell at `path`: its name in the source, or else its id.
    pub(crate) fn script_key(&self, path: &str) -> String {
        let is_free =
            |name: &Text| !self.sites().iter().flatten().any(|it| it.id == *name && it.asker.name != *name);
        self.asker(path)
            .map(|it| it.name)
            .filter(is_free)
            .map_or(cell_id(path).into(), |name| name.to_string())
    }

    fn asker(&self, path: &str) -> Option<Asker> {
        let (files, compiler) = self.compiled()?;
        compiler.asker(&files.entry, path)
    }

    /// `None` without source.
    fn sites(&self) -> Option<Vec<Site>> {
        let ((files, compiler), mut paths) = (self.compiled()?, Vec::new());
        asking_paths(&*self.admit_alone().ok()?, "", &mut paths);
        let site = |(path, tool): (String, Option<Text>)| {
            Some(Site { id: cell_id(&path).into(), asker: compiler.asker(&files.entry, &path)?, tool })
        };
        Some(paths.into_iter().filter_map(site).collect())
    }
}

fn asks(kind: &CellKind) -> bool {
    matches!(kind, CellKind::Agent(_) | CellKind::Decide(_) | CellKind::Recall(_))
}

/// Each with the tool that it calls, if any. The first item or round stands for all.
fn asking_paths(graph: &Graph, prefix: &str, paths: &mut Vec<(String, Option<Text>)>) {
    for (cell, node) in graph.cells() {
        let path = format!("{prefix}{}", cell.id);
        if let (CellKind::Child(embedded), Some(child)) = (&cell.kind, &node.child) {
            let below = match embedded.mode {
                ChildMode::Once => "/",
                ChildMode::Each(_) => "/i0/",
                ChildMode::Repeat(_) => "/r0/",
            };
            asking_paths(&child.graph, &(path + below), paths);
        } else if let CellKind::Tool { name, .. } = &cell.kind {
            paths.push((path, Some(name.clone())));
        } else if asks(&cell.kind) {
            paths.push((path, None));
        }
    }
}
