//! Durable processes.

use algal::client::Fate;
use algal::process::{
    Attributed, Decision, Evidence, Process, ProcessError, ProcessOptions, Processes, Settlement,
};
use algal::{RunOptions, Value, client, value};
use serde::Deserialize;

use crate::failure::{Failure, Result};
use crate::job::{Job, Message, Output};
use crate::program::Program;
use crate::project::{Context, Project};
use crate::settings::{self, digest};

const DEFAULT_WORKERS: usize = 4;

#[derive(Deserialize)]
#[serde(tag = "do", rename_all = "camelCase", deny_unknown_fields)]
enum Order {
    Inspect {
        name: String,
    },
    List {
        after: Option<String>,
        limit: Option<usize>,
        all: Option<bool>,
    },
    Pending {
        after: Option<String>,
        limit: Option<usize>,
    },
    Approve {
        name: String,
        proposal: String,
        by: Option<String>,
        note: Option<String>,
    },
    Deny {
        name: String,
        proposal: String,
        by: Option<String>,
        note: Option<String>,
    },
    Settle {
        name: String,
        outcome: Fate,
        result: Option<Value>,
        key: Option<String>,
        by: Option<String>,
        note: Option<String>,
    },
    Advance {
        name: String,
    },
    Abandon {
        name: String,
    },
    Receipt {
        name: String,
    },
    Evidence {
        name: String,
    },
    Serve {},
}

impl Program {
    /// Makes a process, and runs it until it ends or waits. It gives that of `algal::client::process`.
    pub fn start(
        &self,
        name: &str,
        arguments: &Value,
        settings: &Value,
        callback: impl Fn(Message) + Send + 'static,
    ) -> Result<Job> {
        let (name, program, arguments) =
            (name.to_owned(), self.0.program.clone(), self.arguments(arguments)?);
        self.project().start(settings, callback, move |context| {
            moved(context.processes(context.options.clone()).start(&name, &program, arguments))
                .map(Output::Value)
        })
    }
}

impl Project {
    /// Does something with its processes. A process and a question are those of `algal::client`.
    ///
    /// | `do` | Other members of `order` | Gives |
    /// | --- | --- | --- |
    /// | `inspect` | `name` | the process |
    /// | `list` | `after?`, `limit?`, `all?` | the standing of each, by name; of the abandoned too, with `all` |
    /// | `pending` | `after?`, `limit?` | each question that waits for a person |
    /// | `approve`, `deny` | `name`, `proposal`, `by?`, `note?` | the process, once it has ended or waits again |
    /// | `settle` | `name`, `outcome` (`done`, `not-done` or `failed`), `result?`, `key?`, `by?`, `note?` | the same |
    /// | `advance` | `name` | the same, having gone as far as it can with nobody's help |
    /// | `abandon` | `name` | null |
    /// | `receipt` | `name` | its latest receipt, or null |
    /// | `evidence` | `name` | all of it as one document |
    /// | `serve` | | null, once it is cancelled. Until then it is a worker |
    pub fn processes(
        &self,
        order: &Value,
        settings: &Value,
        callback: impl Fn(Message) + Send + 'static,
    ) -> Result<Job> {
        let order = settings::parse(order)?;
        self.start(settings, callback, move |context| context.obey(order).map(Output::Value))
    }
}

/// Checks a process's evidence with no store, and gives `{ok, digest, status, generations, receipts, evidenceDigest}`.
pub fn verify_evidence(evidence: &Value) -> Result<Value> {
    Ok(Evidence::verify(evidence)?.report())
}

impl Context {
    fn processes(&self, run: RunOptions) -> Processes {
        let (max_cost, max_calls) = (self.settings.max_cost, self.settings.max_calls);
        self.host.processes().with(ProcessOptions { run, max_cost, max_calls, ..ProcessOptions::default() })
    }

    fn obey(&self, order: Order) -> Result<Value> {
        let processes = self.processes(self.options.clone());
        let decide = |name: &str, proposal: &str, decision| {
            moved(processes.decide(name, digest("the proposal", proposal)?, decision).map(|it| it.process))
        };
        match order {
            Order::Inspect { name } => Ok(client::process(&processes.open(&name)?)?),
            Order::List { after, limit, all } => {
                let heads = processes.list(all.unwrap_or(false), after.as_deref().unwrap_or_default())?;
                Ok(self.page(
                    heads.map(|head| Ok(client::standing(&processes.open(&head?.record.name)?))),
                    limit,
                ))
            }
            Order::Pending { after, limit } => {
                let waiting = processes.pending_after(after.as_deref().unwrap_or_default())?;
                Ok(self.page(
                    waiting.map(|it| it.map(|(process, question)| client::question(&process, &question))),
                    limit,
                ))
            }
            Order::Approve { name, proposal, by, note } => {
                decide(&name, &proposal, Attributed { what: Decision::Approve, by, note })
            }
            Order::Deny { name, proposal, by, note } => {
                decide(&name, &proposal, Attributed { what: Decision::Deny, by, note })
            }
            Order::Settle { name, outcome, result, key, by, note } => {
                let key = key.map(|key| digest("the key", &key)).transpose()?;
                let what = settlement(outcome, result)?;
                moved(processes.settle(&name, key, Attributed { what, by, note }))
            }
            Order::Advance { name } => moved(processes.carry_on(processes.open(&name)?)),
            Order::Abandon { name } => Ok(processes.abandon(&name).map(|_| Value::Null)?),
            Order::Receipt { name } => {
                Ok(processes.open(&name)?.receipt()?.map(|it| it.to_value()).unwrap_or_default())
            }
            Order::Evidence { name } => Ok(processes.open(&name)?.export()?),
            Order::Serve {} => self.serve().map(|()| Value::Null),
        }
    }

    /// A damaged process hides no other.
    fn page(&self, items: impl Iterator<Item = Result<Value, ProcessError>>, limit: Option<usize>) -> Value {
        items
            .filter_map(|item| item.inspect_err(|fault| self.report(fault)).ok())
            .take(limit.unwrap_or(usize::MAX))
            .collect()
    }

    fn serve(&self) -> Result<()> {
        // The calls under way finish when a worker stops.
        let run =
            RunOptions { jobs: 1, cancel: None, on_event: None, whole_answers: true, ..self.options.clone() };
        let hear = |moved: Result<Process, ProcessError>| match moved {
            Ok(process) if self.settings.events && !process.was_idle() => {
                let process = client::process(&process).unwrap_or_else(|_| client::standing(&process));
                self.outbox.send(Message::Event(value!({ "event": "process", "process": process })));
            }
            Ok(_) => {}
            Err(fault) => self.report(&fault),
        };
        let stop = self.options.cancel.clone().unwrap_or_default();
        Ok(self.processes(run).serve(self.settings.jobs.unwrap_or(DEFAULT_WORKERS), &stop, hear)?)
    }

    fn report(&self, ProcessError { name, error, .. }: &ProcessError) {
        let subject = if name.is_empty() { String::new() } else { format!("the process `{name}`: ") };
        self.outbox.send(Message::Notice(subject + &error.message));
    }
}

fn moved(moved: Result<Process, ProcessError>) -> Result<Value> {
    Ok(client::process(&moved?)?)
}

fn settlement(outcome: Fate, result: Option<Value>) -> Result<Settlement> {
    outcome.settlement(result).ok_or_else(|| {
        Failure::argument(match outcome {
            Fate::Done => "a call that is done needs its result",
            Fate::NotDone | Fate::Failed => "only a call that is done has a result",
        })
    })
}
