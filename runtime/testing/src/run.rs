//! Running one test, and the rules by which it fails.

use std::collections::BTreeMap;
use std::mem;

use algal_compiler::{Answer, Observation, Response, Test};
use algal_contract::receipt::Outcome;
use algal_contract::{Error, ErrorCode, Map, Receipt, Result, Text, Value, value};
use algal_runtime::{MemoryStore, Reply, Runtime};

use crate::stage::{Cast, Question, Stage};
use crate::{Fault, Subject, Verdict, wire};

/// A test's answers, and what became of them.
#[derive(Default)]
struct Script {
    queues: BTreeMap<Text, Queue>,
    calls: BTreeMap<Text, Vec<Value>>,
    /// The first only: whatever the run asks after it may be down to it.
    unanswered: Option<Fault>,
}

#[derive(Default)]
struct Queue {
    answers: Vec<Answer>,
    used: usize,
}

impl Cast for Script {
    fn reply(&mut self, Question { asker, inputs, .. }: Question) -> Reply {
        let queue = self.queues.entry(asker.name.clone()).or_default();
        let Some(answer) = queue.answers.get(queue.used) else {
            let message = format!("the test has no answer for `{}`", asker.name);
            self.unanswered.get_or_insert(Fault::Unanswered { asker, given: queue.used, inputs });
            return Reply::error(ErrorCode::EffectUnbound, message).without_retry();
        };
        queue.used += 1;
        let reply = match &answer.response {
            Response::Wait => return Reply::suspend("the test answered `wait`"),
            Response::Fail => Reply::error(ErrorCode::EffectFailed, "the test answered `fail`"),
            Response::Value(constant) => Reply::answer(wire::response(&asker.asking, constant)),
        };
        self.calls.entry(asker.name).or_default().push(inputs);
        reply
    }
}

impl Subject<'_> {
    /// Runs one of the file's own [`tests`](algal_compiler::Compiler::tests).
    pub fn run(self, test: &Test) -> Verdict {
        if !test.runs_program {
            return Verdict::of_functions(test);
        }
        let mut script = Script::default();
        for answer in &test.answers {
            script.queues.entry(answer.target.clone()).or_default().answers.push(answer.clone());
        }
        let (stage, runtime) = Stage::new(self, script);
        match self.run_to_the_end(&runtime, &self.arguments(&test.arguments)) {
            Ok(receipt) => {
                let faults = self.faults(test, &receipt, mem::take(&mut stage.lock().cast));
                Verdict { receipt: Some(receipt), faults }
            }
            Err(error) => Verdict { receipt: None, faults: vec![Fault::NotRun(error)] },
        }
    }

    fn arguments(self, written: &Map) -> Value {
        let ports = self.program.parameters.iter().filter_map(|parameter| {
            let value = match &parameter.capability {
                Some(class) => format!("cap:{class}:{}", Value::from(&parameter.name).digest()).into(),
                None => written.get(&parameter.name)?.clone(),
            };
            Some((parameter.port.clone(), value))
        });
        let ports: Map = ports.collect();
        if ports.is_empty() { value!({}) } else { value!({ "input": ports }) }
    }

    /// Each suspension uses up a `wait`, so this ends.
    fn run_to_the_end(self, runtime: &Runtime, arguments: &Value) -> Result<Receipt> {
        let (manifest, mut store) = (&self.program.manifest, MemoryStore::new());
        let mut receipt = runtime.run(manifest, arguments, &mut store)?;
        while receipt.outcome == Outcome::Suspended {
            // A resume verifies the receipt that it starts from.
            receipt = runtime.resume(&receipt, manifest, &mut store)?;
        }
        let verification = runtime.verify(&receipt, manifest, &store)?;
        if !verification.is_ok() {
            let message = format!("the receipt does not verify: {}", verification.mismatches.join("; "));
            return Err(Error::new(ErrorCode::ReceiptMismatch, message));
        }
        Ok(receipt)
    }

    fn faults(self, test: &Test, receipt: &Receipt, script: Script) -> Vec<Fault> {
        if let Some(unanswered) = script.unanswered {
            return vec![unanswered];
        }
        if receipt.outcome != Outcome::Complete && !test.expectations.iter().any(|it| it.reads_outcome) {
            return vec![Fault::RunFailed];
        }
        let failure = receipt.failure.as_ref().map(|failure| {
            let path = failure.path.as_ref().map_or(Value::Null, Value::from);
            value!({ "code": failure.error.code.as_str(), "message": &failure.error.message, "path": path })
        });
        let run = Observation {
            result: self.result(receipt).cloned().unwrap_or_default(),
            outcome: receipt.outcome,
            failure: failure.unwrap_or_default(),
            calls: script.calls,
        };
        let unmet = test.expectations.iter().filter_map(|it| it.unmet(&run)).map(Fault::Unmet);
        let unused = script.queues.into_values().filter_map(|Queue { answers, used }| {
            Some(Fault::Unused { first: answers.get(used)?.clone(), unused: answers.len() - used, used })
        });
        unmet.chain(unused).collect()
    }

    /// The result of a run that is complete.
    pub(crate) fn result(self, receipt: &Receipt) -> Option<&Value> {
        let (_, end) =
            self.program.manifest.interface()?.outputs.iter().find(|(name, _)| *name == "result")?;
        receipt.output(&end.cell, &end.port).filter(|_| receipt.outcome == Outcome::Complete)
    }
}
