//! What a run would ask first, found without calling anything.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use algal_contract::{Result, Text};
use algal_runtime::{Activity, EffectKind, Executor, Overlay, Reply, Request, Tool, ToolCall};

use super::Host;
use super::project::locked;
use crate::program::{IntoArguments, Program};
use crate::prompt::Prompt;
use crate::run::Run;

/// The most that a run can have under way.
const JOBS: usize = 64;

/// How far a run gets with no model and no tool.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Preview {
    /// The model requests that wait for no answer, in the order of the run.
    pub requests: Vec<Prompt>,
    /// The run, suspended at its first call if it makes one.
    pub run: Run,
}

impl Host {
    /// Runs a program up to its first calls, and makes none of them. It writes nothing.
    pub fn preview(&self, program: &Program, arguments: impl IntoArguments) -> Result<Preview> {
        program.check_runnable()?;
        let arguments = arguments.into_arguments(program)?;
        let (graph, _) = self.admit(program)?;
        let (listener, unused) = (Arc::new(Listener::default()), Arc::new(Mutex::new(Vec::new())));
        let declared = program.tools().iter().map(|tool| (tool.name.clone(), tool.signature.clone()));
        let tools: BTreeMap<_, _> = declared.chain(self.tool_signatures(program)?).collect();
        let runtime = tools.into_iter().fold(self.with_modules(program)?, |runtime, (name, signature)| {
            runtime.with_tool(&name, signature, Held)
        });
        let runtime = program.guide(runtime).with_executor(listener.clone()).with_jobs(JOBS).with_observer({
            let unused = unused.clone();
            move |activity| {
                if let Activity::Unused { path, .. } = activity {
                    locked(&unused).push(Text::from(path));
                }
            }
        });
        let base = self.any_store();
        let mut store = Overlay::new(&*base);
        program.put_values(&mut store)?;
        let receipt = runtime.run(graph.manifest(), &arguments.as_map().into(), &mut store)?;
        let (mut heard, unused) = (locked(&listener.0), locked(&unused));
        let requests =
            receipt.waiting_at().into_iter().chain(&*unused).filter_map(|path| heard.remove(path)).collect();
        Ok(Preview { requests, run: Run::new(program, receipt)? })
    }
}

/// Notes each model request, and answers none.
#[derive(Default)]
struct Listener(Mutex<BTreeMap<Text, Prompt>>);

impl Executor for Listener {
    fn id(&self) -> &str {
        "preview"
    }

    fn execute(&self, request: &Request) -> Reply {
        if request.kind.is_for_model() {
            locked(&self.0).insert(request.path.clone(), Prompt::of(request));
        }
        Reply::suspend("nothing is sent")
    }

    fn serves(&self, _: EffectKind) -> bool {
        true
    }

    fn is_concurrent(&self) -> bool {
        true
    }

    /// It stands in for every route.
    fn is_script(&self) -> bool {
        true
    }
}

/// Takes the place of every tool.
struct Held;

impl Tool for Held {
    fn call(&self, _: &ToolCall) -> Reply {
        Reply::suspend("nothing is called")
    }

    fn is_script(&self) -> bool {
        true
    }
}
