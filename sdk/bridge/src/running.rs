//! Plain runs.

use std::sync::Arc;

use algal::{Prepared, Value};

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
        self.project().start(settings, callback, move |context| {
            let run = match this.prepared(&context)? {
                Some(prepared) => prepared.run(arguments, &context.options)?,
                None => context.host.run(&this.0.program, arguments, &context.options)?,
            };
            Ok(Output::Run(Finished::of(run, &context.options)))
        })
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
