//! A runtime in which every model, person and tool is played by one [`Cast`].

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use algal_analysis::{Asker, Questions};
use algal_compiler::Compiler;
use algal_contract::{Digest, ErrorCode, Map, Text, Value};
use algal_runtime::{EffectKind, Executor, Reply, Request, Runtime, Tool, ToolCall};

use crate::{Subject, wire};

/// One attempt, in the terms of the source.
pub(crate) struct Question {
    pub(crate) asker: Asker,
    /// As `calls` lists them.
    pub(crate) inputs: Value,
    pub(crate) path: Text,
    pub(crate) digest: Digest,
}

pub(crate) trait Cast: Send + 'static {
    fn reply(&mut self, question: Question) -> Reply;
}

pub(crate) struct Stage<C>(Arc<Mutex<Backstage<C>>>);

pub(crate) struct Backstage<C> {
    compiler: Compiler,
    entry: Text,
    pub(crate) cast: C,
}

impl<C: Cast> Stage<C> {
    pub(crate) fn new(subject: Subject, cast: C) -> (Stage<C>, Runtime) {
        let backstage = Backstage { compiler: subject.compiler.clone(), entry: subject.entry.into(), cast };
        let shared = Arc::new(Mutex::new(backstage));
        let stage = || Stage(Arc::clone(&shared));
        let mut runtime = Runtime::new().with_executor(stage());
        for module in &subject.program.modules {
            runtime = runtime.with_module(module.clone());
        }
        for tool in &subject.program.tools {
            runtime = runtime.with_tool(&tool.name, tool.signature.clone(), stage());
        }
        (stage(), runtime)
    }

    pub(crate) fn lock(&self) -> MutexGuard<'_, Backstage<C>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn ask(&self, path: &Text, digest: Digest, ports: &Map) -> Reply {
        let mut backstage = self.lock();
        let Some(asker) = backstage.compiler.asker(&backstage.entry, path) else {
            return Reply::error(ErrorCode::Internal, format!("the source has no effect at {path}"));
        };
        let inputs = wire::inputs(&asker.asking, ports);
        backstage.cast.reply(Question { asker, inputs, path: path.clone(), digest })
    }
}

impl<C: Cast> Executor for Stage<C> {
    fn id(&self) -> &str {
        "scripted"
    }

    fn execute(&self, request: &Request) -> Reply {
        let inputs = request.document.get("context").and_then(|context| context.get("inputs")?.as_map());
        self.ask(&request.path, request.digest, &inputs.cloned().unwrap_or_default())
    }

    fn serves(&self, _: EffectKind) -> bool {
        true
    }

    fn is_script(&self) -> bool {
        true
    }
}

impl<C: Cast> Tool for Stage<C> {
    fn call(&self, call: &ToolCall) -> Reply {
        self.ask(&call.path, call.digest, &call.inputs)
    }

    fn is_script(&self) -> bool {
        true
    }
}
