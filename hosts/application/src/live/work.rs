//! Dispatching intents as processes, and publishing what they come to.

use algal::options::FILE_NAME;
use algal::process::{Process, ProcessOptions, Processes};
use algal::store::Shelf;
use algal::{Error, ErrorCode, Result};
use algal_foundry::eval::record_tools;

use super::Application;
use crate::account::Progress;
use crate::kernel::Head;
use crate::stored::{Event, Intent, Proof, Setting};
use crate::transition::{Outcome, outcome};

impl Application {
    /// Starts an intent's process or, if it has one, moves that on.
    pub(super) fn dispatch(&self, intent: &Intent, process: Option<Process>) -> Result<Process> {
        let edition = self.kernel.edition(intent.revision)?;
        let moved = match process {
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

    pub(super) fn publication(&self, intent: &Intent, process: &Process) -> Result<Event> {
        let run = process.run()?.filter(|run| run.outcome() != algal::Outcome::Suspended);
        let (host, program) = (process.host(), process.program());
        let prove = |run: &algal::Run| {
            let tools = record_tools(host, program)?;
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

    pub(super) fn unstarted(&self, head: &Head) -> Result<Vec<String>> {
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
        // They go where the folder goes, even in a copy.
        let folder = dunce::canonicalize(&self.folder).unwrap_or_default();
        let project = folder.ancestors().find(|it| it.join(FILE_NAME).is_file()).map(Into::into);
        self.host.processes().with(ProcessOptions {
            run: self.options.clone(),
            project,
            ..Default::default()
        })
    }
}
