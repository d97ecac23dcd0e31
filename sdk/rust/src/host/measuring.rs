//! Giving one run its own count of what it spends, and its span.

use algal_providers::Secrets;
use algal_runtime::{Allowance, Runtime, Spending};

use super::Host;
use crate::program::Program;
use crate::traces::Ended;

impl Host {
    /// Has `run` use the runtime, within a span if the host has traces, and gives what it spent.
    pub(super) fn measured<T: Ended>(
        &self,
        program: &Program,
        runtime: Runtime,
        run: impl FnOnce(Runtime) -> T,
    ) -> (T, Spending) {
        let secrets = || {
            let project = self.project(program).unwrap_or_else(|_| self.shared.own.clone());
            Secrets::in_variables(&self.credential_variables(&project, program))
        };
        let trace =
            self.shared.added.traces.as_ref().and_then(|traces| traces.0.begin(&program.manifest, &secrets));
        let tally = Allowance::default();
        let ran = run(match trace.clone() {
            Some(trace) => {
                runtime.with_tally(tally.clone()).and_observer(move |activity| trace.hear(activity))
            }
            None => runtime.with_tally(tally.clone()),
        });
        trace.inspect(|trace| trace.end(ran.ending(), tally.spent()));
        (ran, tally.spent())
    }
}
