//! Admitting the result of an intent's process.

use algal::{Error, ErrorCode, IntoArguments, Prices, Result, Run, Value, files};
use algal_foundry::eval::with_tools;

use super::{Draft, options};
use crate::belief::chosen;
use crate::folder::{Edition, Facts, Policy};
use crate::kernel::{Kernel, refuse};
use crate::stored::{Consequence, Intent, Kind, Origin, Proof, Record, Setting, failure_slot};

/// What a process's run comes to.
pub(crate) enum Outcome {
    Facts(Facts),
    Choice(Vec<String>),
    Nothing(String),
}

/// By the intent's own revision. `run` is `None` if its process was abandoned.
pub(crate) fn outcome(kernel: &Kernel, intent: &Intent, run: Option<&Run>) -> Result<Outcome> {
    let edition = kernel.edition(intent.revision)?;
    let result = match run.map(Run::output::<Value>) {
        Some(Ok(result)) => result,
        Some(Err(error)) => return Ok(Outcome::Nothing(error.message)),
        None => return Ok(Outcome::Nothing(format!("the process `{}` was abandoned", intent.process))),
    };
    let found = match Policy::named(&intent.name) {
        Some(_) => chosen(&result, options(&kernel.value(intent.arguments)?)).map(Outcome::Choice),
        None => decode(kernel, &edition, intent, result).map(Outcome::Facts),
    };
    Ok(found.unwrap_or_else(Outcome::Nothing))
}

fn decode(kernel: &Kernel, edition: &Edition, intent: &Intent, output: Value) -> Result<Facts, String> {
    let Some(giver) = edition.giver(&intent.name) else { return Ok(Facts::new()) };
    let row = intent.premise.as_ref().map_or(algal::value!({}), |premise| premise.row.clone());
    let given = match edition.definition.decoder(&intent.name) {
        Some(_) => kernel.compute(giver, &giver.arguments([("output", output), ("row", row)]))?,
        None => output,
    };
    let about = |why| format!("{}: {why}", giver.program.path().display());
    let facts = edition.schema.admit(&given).map_err(about)?;
    match facts.keys().find(|relation| !edition.gives(&intent.name).contains(relation)) {
        Some(relation) => Err(about(format!("it gives `{relation}`, which the type of its result lacks"))),
        None => Ok(facts),
    }
}

impl Draft<'_, '_> {
    pub(super) fn publish(
        &mut self,
        process: &str,
        proof: Option<Proof>,
        failure: Option<String>,
    ) -> Result<()> {
        let Some(at) = self.state.intents.iter().position(|intent| intent.process == process) else {
            return refuse(format!("no intent has the process `{process}`"));
        };
        let intent = self.state.intents.remove(at);
        let replayed =
            proof.map(|proof| self.replay(&intent, proof)).transpose().map_err(files::about(process))?;
        let (policy, costs) = (Policy::named(&intent.name), &mut self.state.costs);
        let cost = match (&intent.premise, policy) {
            (Some(_), _) => &mut costs.action,
            (None, Some(_)) => &mut costs.deliberation,
            (None, None) => &mut costs.acquisition,
        };
        replayed.iter().for_each(|(run, prices)| cost.add(run.receipt(), prices.paid_in(run.receipt())));
        if intent.revision != self.state.revision {
            self.note(Consequence::Outlived { name: intent.name.clone(), revision: intent.revision });
        }
        let receipt = proof.map(|proof| proof.receipt);
        match (outcome(self.kernel, &intent, replayed.as_ref().map(|(run, _)| run))?, failure, policy) {
            (Outcome::Choice(ids), None, Some(policy)) => self.heed(&intent, policy, Ok(ids)),
            (Outcome::Nothing(_), Some(why), Some(policy)) => self.heed(&intent, policy, Err(why)),
            (Outcome::Facts(facts), None, None) => self.record(intent, receipt, Ok(facts)),
            (Outcome::Nothing(_), Some(why), None) => self.record(intent, receipt, Err(why)),
            _ => refuse(format!("the run of `{process}` did not end as the change says")),
        }
    }

    /// The run, if it is one of the intent's own program on its own arguments, has ended, and replays.
    fn replay(&self, intent: &Intent, proof: Proof) -> Result<(Run, Prices)> {
        let (receipt, Setting { tools, prices }) =
            (self.kernel.receipt(proof.receipt)?, self.kernel.get(proof.setting)?);
        let edition = self.kernel.edition(intent.revision)?;
        let program =
            edition.actor(&intent.name).expect("an intent names a program of its revision").program.clone();
        let program = with_tools(program, &tools)?;
        let mismatch = |why: &str| Err(Error::new(ErrorCode::ReceiptMismatch, format!("its receipt {why}")));
        if receipt.args != *self.kernel.value(intent.arguments)?.into_arguments(&program)?.as_map() {
            return mismatch("has other arguments");
        }
        if receipt.outcome == algal::Outcome::Suspended {
            return mismatch("is of a run that has not ended");
        }
        match &self.kernel.bare.verify(&program, &receipt)? {
            found if found.is_ok() => Ok((Run::new(&program, receipt)?, prices)),
            found => mismatch(&format!("does not replay: {}", found.mismatches.join("; "))),
        }
    }

    fn record(
        &mut self,
        intent: Intent,
        receipt: Option<algal::Digest>,
        facts: Result<Facts, String>,
    ) -> Result<()> {
        let (own, name, is_probe) =
            (self.kernel.edition(intent.revision)?, intent.name.clone(), intent.premise.is_none());
        let kind = match &facts {
            Err(_) => Kind::Failure,
            Ok(_) if own.observes(&name) => Kind::Observation,
            Ok(_) => Kind::Hypothesis,
        };
        let beliefs = self.beliefs()?;
        let last = if is_probe {
            beliefs.failure(&name)
        } else {
            beliefs.held.get(&intent.slot()).map(|it| &it.record)
        };
        let before = last.map_or(0, |last| last.attempts);
        let slot = if is_probe && kind == Kind::Failure { failure_slot(&name) } else { intent.slot() };
        let (is_overtaken, is_late) = (intent.is_overtaken, intent.revision != self.state.revision);
        let record = Record {
            kind,
            origin: Some(Origin { intent, receipt, method: own.method(&name) }),
            schema: own.schema.digest,
            reason: facts.as_ref().err().cloned(),
            facts: facts.unwrap_or_default(),
            attempts: if kind == Kind::Failure || (is_overtaken && !is_probe) { before + 1 } else { 0 },
            replaces: None,
        };
        // A procedure's record is kept whatever has changed, since it is what stops a second run.
        if is_probe
            && (own.method(&name), own.schema.digest)
                != (self.edition.method(&name), self.edition.schema.digest)
        {
            let record = self.kernel.put(&record)?;
            self.note(Consequence::SetAside { name, record });
            return Ok(());
        }
        if is_probe && kind != Kind::Failure {
            self.memory.records.remove(&failure_slot(&name));
        }
        if is_late && !is_probe {
            self.memory.unconfirmed.insert(slot.clone());
        }
        let record = self.brought_forward(&own, record)?;
        self.keep(slot, &record)
    }
}
