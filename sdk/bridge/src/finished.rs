//! What a plain run gives.

use algal::{Cancel, Outcome, Run, RunOptions, Value, client};

/// A run that has ended or is suspended.
pub struct Finished {
    summary: Value,
    run: Run,
}

impl Finished {
    pub(crate) fn of(run: Run, options: &RunOptions) -> Box<Finished> {
        let (mut summary, receipt) = (client::run(&run), run.receipt());
        let is_cancelled =
            run.outcome() == Outcome::Suspended && options.cancel.as_ref().is_some_and(Cancel::is_cancelled);
        for (flag, is_set) in
            [("cancelled", is_cancelled), ("uncertain", receipt.uncertain_write().is_some())]
        {
            if let Some(members) = summary.as_map().filter(|_| is_set) {
                summary = members.with(flag, true).into();
            }
        }
        Box::new(Finished { summary, run })
    }

    /// That of `algal::client::run`, with `cancelled` if that suspended it, and `uncertain` if it failed at a write that
    /// may have been made.
    pub fn summary(&self) -> &Value {
        &self.summary
    }

    /// It is made only when it is asked for.
    pub fn receipt(&self) -> Value {
        self.run.receipt().to_value()
    }
}
