//! Plain runs.

use std::mem;
use std::sync::{Arc, Mutex};

use algal::{Arguments, Cancel, Prepared, Value};

use crate::failure::Result;
use crate::finished::Finished;
use crate::job::{Job, Message, Output};
use crate::program::{Program, read_receipt};
use crate::project::Context;
use crate::threads::locked;

impl Program {
    /// Starts a run on an object of arguments, by their names in the source. It gives an [`Output::Run`].
    pub fn run(
        &self,
        arguments: &Value,
        settings: &Value,
        callback: impl Fn(Message) + Send + 'static,
    ) -> Result<Job> {
        let (this, arguments) = (self.clone(), self.arguments(arguments)?);
        self.project()
            .start(settings, callback, move |context| this.run_in(&context, arguments).map(Output::Run))
    }

    /// Whether it suits [`run_here`](Self::run_here): it calls none of the language's functions, and no tool, for which
    /// a cancellation might have to wait.
    pub fn can_run_here(&self) -> bool {
        let program = &self.0.program;
        program.has_source() && program.tools().is_empty() && !self.project().has_functions()
    }

    /// A run with no settings on this very thread, which spares two switches between threads. It also gives the
    /// [notices](Message::Notice).
    pub fn run_here(&self, arguments: &Value, cancel: Cancel) -> (Result<Box<Finished>>, Vec<String>) {
        let notices = Arc::<Mutex<Vec<String>>>::default();
        let noted = notices.clone();
        let note = move |message| {
            if let Message::Notice(text) = message {
                locked(&noted).push(text);
            }
        };
        let ended = self.project().context(&Value::Null, note, cancel).and_then(|context| {
            context.carry_out(|context| self.run_in(&context, self.arguments(arguments)?))
        });
        (ended, mem::take(&mut locked(&notices)))
    }

    fn run_in(&self, context: &Context, arguments: Arguments) -> Result<Box<Finished>> {
        let run = match self.prepared(context)? {
            Some(prepared) => prepared.run(arguments, &context.options)?,
            None => context.host.run(&self.0.program, arguments, &context.options)?,
        };
        Ok(Finished::of(run, &context.options))
    }

    /// Continues the suspended run that a receipt records. It gives an [`Output::Run`].
    pub fn resume(
        &self,
        receipt: &Value,
        settings: &Value,
        callback: impl Fn(Message) + Send + 'static,
    ) -> Result<Job> {
        let (this, checkpoint) = (self.clone(), read_receipt(receipt)?);
        self.project().start(settings, callback, move |context| {
            let run = context.host.resume(&this.0.program, &checkpoint, &context.options)?;
            Ok(Output::Run(Finished::of(run, &context.options)))
        })
    }

    /// `None` if each run must be connected anew: to its own caller, to the start of a script, or to a server that may
    /// have ended. A limit or the cache needs a check of its own.
    fn prepared(
        &self,
        Context { live, has_functions, options, .. }: &Context,
    ) -> Result<Option<Arc<Prepared>>> {
        let project = live.host.options();
        let is_special = options.allowance.is_some() || options.cache;
        if *has_functions || is_special || project.overrides.responses.is_some() || !project.mcp.is_empty() {
            return Ok(None);
        }
        if let Some(known) = locked(&live.prepared).get(&self.0.address()) {
            return Ok(Some(known.clone()));
        }
        let made = Arc::new(live.host.prepare(&self.0.program)?);
        locked(&live.prepared).insert(self.0.address(), made.clone());
        Ok(Some(made))
    }
}
