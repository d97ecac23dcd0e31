//! Dispatching intents as processes, and publishing what they come to.

use std::time::Duration;

use algal::process::{Process, ProcessOptions, Processes};
use algal::store::Shelf;
use algal::{Error, ErrorCode, Result, Value, files, value};

use super::{Application, Changed, Operation};
use crate::account::Progress;
use crate::kernel::Head;
use crate::stored::{Event, Intent, Proof, Setting};
use crate::transition::{Outcome, outcome};

/// How long a step waits for another to end.
const PATIENCE: Duration = Duration::from_secs(600);

impl Application {
    /// Makes one change, if any is due. It looks at the scopes first, so no work begins on a premise that has gone stale.
    /// If they have not moved, it runs the intents in turn until one ends, and publishes that.
    pub fn step(&self, operation: &Operation) -> Result<Option<Changed>> {
        self.step_on(operation, value!({ "step": null }), |_| true)
    }

    /// Runs these probes now, or else all, whether or not they are current. It gives each change that this makes.
    pub fn observe(&self, operation: &Operation, probes: &[String]) -> Result<Vec<Changed>> {
        let request = value!({ "observe": probes.iter().map(String::as_str).collect::<Value>() });
        let asked = self.change(operation, request.clone(), |head| {
            let all = || {
                Ok::<_, Error>(
                    self.kernel.edition(head.state.revision)?.definition.probes.keys().cloned().collect(),
                )
            };
            Ok(Event::Request { probes: if probes.is_empty() { all()? } else { probes.into() } })
        })?;
        let Event::Request { probes } = &asked.moment.event else {
            unreachable!("the key is bound to its request")
        };
        let intents = self.kernel.head(asked.moment.head)?.state.intents;
        let own = Vec::from_iter(intents.into_iter().filter(|intent| probes.contains(&intent.name)));
        let is_own = |intent: &Intent| own.contains(intent);
        let mut changes = vec![asked.clone()];
        while let Some(changed) =
            self.step_on(&operation.later(changes.len() as u64), request.clone(), is_own)?
        {
            changes.push(changed);
        }
        Ok(changes)
    }

    fn step_on(
        &self,
        operation: &Operation,
        request: Value,
        is_chosen: impl Fn(&Intent) -> bool,
    ) -> Result<Option<Changed>> {
        // With no turn taken, a mistaken folder would get a store.
        self.head()?;
        // While a step has the turn nobody else starts a process, so one that does not exist can safely be dropped.
        let busy = || Error::new(ErrorCode::IoFailed, "another step has been under way for ten minutes");
        let _turn = self.chain.turn(PATIENCE)?.ok_or_else(busy)?;
        let is_observing = request.get("observe").is_some();
        self.advance(operation, request, |head| {
            let mut intents = Vec::from_iter(head.state.intents.iter().filter(|intent| is_chosen(intent)));
            if is_observing && intents.is_empty() {
                return Ok(None);
            }
            let unstarted = || self.unstarted(head);
            let sensed = self.draft(operation, Some(head), Event::Sense {}, unstarted()?)?;
            let has_news = !sensed.state.consequences.is_empty();
            // Never twice in a row while there is other work, or a scope that always moves would starve that.
            if has_news && head.state.change.event != (Event::Sense {}) {
                return Ok(Some(sensed));
            }
            intents.retain(|intent| sensed.state.intents.contains(intent));
            self.kernel.take_made();
            // One that cannot be started must not hold up the others.
            let mut obstacle = None;
            for intent in intents {
                match self.dispatch(intent).map_err(files::about(format_args!("`{}`", intent.name))) {
                    Ok(process) if process.has_ended() => {
                        let event = self.publication(intent, &process)?;
                        return self.draft(operation, Some(head), event, unstarted()?).map(Some);
                    }
                    Ok(_waiting) => {}
                    Err(error) => _ = obstacle.get_or_insert(error),
                }
            }
            match obstacle {
                _ if has_news => self.draft(operation, Some(head), Event::Sense {}, unstarted()?).map(Some),
                obstacle => obstacle.map_or(Ok(None), Err),
            }
        })
    }

    fn dispatch(&self, intent: &Intent) -> Result<Process> {
        let edition = self.kernel.edition(intent.revision)?;
        let moved = match self.process(intent)? {
            Some(process) => self.processes().carry_on(process),
            None => {
                let compiled =
                    edition.actor(&intent.name).expect("an intent names a program of its revision");
                self.processes().start(
                    &intent.process,
                    &self.housed(compiled)?,
                    self.kernel.value(intent.arguments)?,
                )
            }
        };
        // A dispatch that has left its process uncertain is that intent's trouble alone.
        moved.or_else(|stopped| stopped.process.map(|process| *process).ok_or(stopped.error))
    }

    fn publication(&self, intent: &Intent, process: &Process) -> Result<Event> {
        let run = process.run()?.filter(|run| run.outcome() != algal::Outcome::Suspended);
        let (host, program) = (process.host(), process.program());
        let prove = |run: &algal::Run| {
            let tools = host.tool_signatures(program)?.into_iter();
            let tools = tools.filter(|(name, _)| program.tools().iter().any(|it| it.name == *name));
            let tools = tools.map(|(name, signature)| (name.into(), signature.to_value())).collect();
            let setting = self.kernel.put(&Setting { tools, prices: host.prices(program)? })?;
            Ok::<_, Error>(Proof {
                receipt: self.kernel.keep(Shelf::Runs, run.receipt().to_value())?,
                setting,
            })
        };
        let failure = match outcome(&self.kernel, intent, run.as_ref())? {
            Outcome::Nothing(why) => Some(format!("{why:.2000}")),
            Outcome::Facts(_) | Outcome::Choice(_) => None,
        };
        Ok(Event::Publish {
            process: intent.process.clone(),
            run: run.as_ref().map(prove).transpose()?,
            failure,
        })
    }

    fn unstarted(&self, head: &Head) -> Result<Vec<String>> {
        let name = |intent: &Intent| Ok(self.process(intent)?.is_none().then(|| intent.process.clone()));
        head.state.intents.iter().map(name).filter_map(Result::transpose).collect()
    }

    /// An intent's process, once it has begun.
    pub fn process(&self, intent: &Intent) -> Result<Option<Process>> {
        match self.processes().open(&intent.process) {
            Err(error) if error.code == ErrorCode::StoreMiss => Ok(None),
            found => found.map(Some),
        }
    }

    pub(super) fn progress(&self, intent: &Intent) -> Result<Progress> {
        Ok(match self.process(intent)? {
            None => Progress::Due,
            Some(process) if process.has_ended() => Progress::Ended,
            Some(process) if process.is_running() => Progress::Running,
            Some(process) if process.needs_settling() => Progress::Uncertain,
            Some(process) if process.question()?.is_some() => Progress::Asking,
            Some(process) if process.status() == algal::process::Status::SUSPENDED => Progress::Waiting,
            Some(_) => Progress::Due,
        })
    }

    fn processes(&self) -> Processes {
        self.host.processes().with(ProcessOptions { run: self.options.clone(), ..Default::default() })
    }
}
