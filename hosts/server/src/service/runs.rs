//! Plain runs, and the receipts that they leave.

use algal::store::{KeptRun, Store};
use algal::{
    Arguments, Cancel, Digest, Listener, Prepared, Program, Receipt, Run, RunOptions, Value, client,
};

use super::paging::{Row, page};
use super::{Search, Service};
use crate::catalog::Served;
use crate::refusal::{Refusal, Result};

/// Stops a run when its caller has gone.
#[derive(Default)]
pub(crate) struct CancelOnDrop(pub(crate) Cancel);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

/// A run that nothing stands in the way of.
pub(crate) struct Ready(Prepared, Arguments);

impl Service {
    pub(crate) fn ready(&self, served: &Served, given: &Value) -> Result<Ready> {
        if served.conduct.waits {
            let name = &served.signature.name;
            return Err(Refusal::conflict(format!(
                "`{name}` can wait for a person, a message or a timer; start it at /v1/programs/{name}/processes"
            )));
        }
        let arguments = self.arguments(served, given)?;
        Ok(Ready(self.host.prepare(&served.program)?, arguments))
    }

    /// Its receipt is kept however it ends, since it may tell of a write.
    pub(crate) fn run(
        &self,
        Ready(prepared, arguments): Ready,
        cancel: Cancel,
        on_event: Option<Listener>,
    ) -> Result<Value> {
        let whole_answers = on_event.is_none();
        let options = RunOptions { cancel: Some(cancel), on_event, whole_answers, ..self.options.clone() };
        let run = prepared.run(arguments, &options)?;
        // An error in place of the result would have the caller pay for it, or write it, again.
        Ok(match self.host.keep(&run) {
            Ok(id) => described(&run, "id", id.into()),
            Err(error) => described(&run, "unkept", error.message.into()),
        })
    }

    pub(crate) fn runs(&self, search: &Search) -> Result<Value> {
        search.check_has_only(&["q", "status"])?;
        let (store, limit) = (self.host.store()?, search.limit()?);
        let outcome = search.status(&["complete", "failed", "stuck", "suspended"])?;
        let before = search.after(|it| it.parse().ok())?;
        let found = store.kept_runs(search.q.trim(), outcome, before, limit as usize + 1)?;
        let row = |KeptRun { position, address }| {
            let item = store.receipt(address).transpose()?.map(|it| client::kept_run(address, &it));
            Some(Row { name: address.to_string(), place: position.to_string(), item })
        };
        Ok(page("runs", limit, found.into_iter().filter_map(row)))
    }

    pub(crate) fn kept_run(&self, id: &str) -> Result<Value> {
        let (program, receipt) = self.recorded(id)?;
        Ok(described(&Run::new(&program, receipt)?, "id", id.into()))
    }

    /// With source, if a program that is served still compiles to what was run.
    pub(crate) fn recorded(&self, id: &str) -> Result<(Program, Receipt)> {
        let store = self.host.store()?;
        let found = Digest::parse(id).map(|address| store.receipt(address)).transpose()?.flatten();
        let receipt =
            found.ok_or_else(|| Refusal::missing(format!("there is no run `{id}` in this store")))?;
        let served = self.catalog.with_digest(receipt.manifest_digest).cloned();
        Ok((served.map_or_else(|| Program::stored(&receipt, &store), Ok)?, receipt))
    }
}

fn described(run: &Run, key: &str, member: Value) -> Value {
    let members = client::run(run).as_map().cloned().unwrap_or_default();
    members
        .with("program", run.program().name())
        .with(key, member)
        .with("receipt", run.receipt().to_value())
        .into()
}
