//! Steps: choosing the one change that is due, and making a series of them.

use std::time::Duration;

use algal::store::Lease;
use algal::{Digest, Error, ErrorCode, Result, Value, files, value};

use super::{Application, Changed, Operation};
use crate::account::{Moment, Progress};
use crate::kernel::Head;
use crate::stored::{Consequence, Event, Intent, State};

/// How long a step waits for another to end.
const PATIENCE: Duration = Duration::from_secs(600);
/// So many changes in a row that only begin the same work anew show that it will never end.
const MOST_FALSE_STARTS: usize = 8;

/// The changes that one operation made.
#[derive(Clone, Debug, Default)]
pub struct Series {
    /// In order.
    pub changes: Vec<Changed>,
    /// The scope that stopped it by moving again and again, if one did.
    pub restless: Option<String>,
}

impl Application {
    /// Makes one change, if any is due. It looks at the scopes first, so no work begins on a premise that has gone stale.
    /// If they have not moved, it runs the intents in turn until one ends, and publishes that.
    pub fn step(&self, operation: &Operation) -> Result<Option<Changed>> {
        let _turn = self.turn()?;
        self.advance(operation, step_request(), |head| self.next(operation, head, |_| true))
    }

    /// Steps until nothing is due, or `most` changes have been made. Under a key that has been used, it gives the changes
    /// that were made then, and goes on only if they were cut short and nothing has happened since.
    pub fn run(&self, operation: &Operation, most: usize, mut hear: impl FnMut(&Changed)) -> Result<Series> {
        let mut series = Series::default();
        while series.changes.len() < most && series.restless.is_none() {
            let later = operation.later(series.changes.len());
            let changed = match series.changes.last() {
                None => self.step(operation)?,
                Some(last) if last.is_repeat && !self.has_work_due(last.moment.head)? => {
                    self.advance(&later, step_request(), |_| Ok(None))?
                }
                Some(_) => self.step(&later)?,
            };
            let Some(changed) = changed.inspect(&mut hear) else { break };
            series.add(changed);
        }
        Ok(series)
    }

    /// Whether this state is the head, and has an intent that waits for nobody.
    pub fn has_work_due(&self, state: Digest) -> Result<bool> {
        let Head { digest, state: State { intents, .. } } = self.head()?;
        let all = intents.iter().map(|intent| self.progress(intent)).collect::<Result<Vec<_>>>()?;
        Ok(digest == state && all.iter().any(|it| matches!(it, Progress::Due | Progress::Ended)))
    }

    /// Runs these probes now, or else all, whether or not they are current.
    pub fn observe(&self, operation: &Operation, probes: &[String]) -> Result<Series> {
        let (_turn, mut series) = (self.turn()?, Series::default());
        let request = value!({ "observe": probes.iter().map(String::as_str).collect::<Value>() });
        let asked = self.advance(operation, request.clone(), |head| {
            let all = self.kernel.edition(head.state.revision)?.definition.probes.keys().cloned().collect();
            let event = Event::Request { probes: if probes.is_empty() { all } else { probes.into() } };
            self.draft(operation, Some(head), event, self.unstarted(head)?).map(Some)
        })?;
        asked.into_iter().for_each(|asked| series.add(asked));
        while series.restless.is_none() {
            let (later, due) = (operation.later(series.changes.len()), series.unobserved());
            let is_due = |intent: &Intent| due.contains(&intent.name);
            let next = |head: &Head| {
                if head.state.intents.iter().any(is_due) { self.next(&later, head, is_due) } else { Ok(None) }
            };
            let Some(changed) = self.advance(&later, request.clone(), next)? else { break };
            series.add(changed);
        }
        Ok(series)
    }

    /// Whoever has it is the only one to start a process, so an intent whose process does not exist can safely be dropped.
    fn turn(&self) -> Result<Lease> {
        // Taking it would give a mistaken folder a store.
        self.head()?;
        let busy = || Error::new(ErrorCode::IoFailed, "another step has been under way for ten minutes");
        self.chain.turn(PATIENCE)?.ok_or_else(busy)
    }

    /// The state that a step leads to, if it has anything to do.
    fn next(
        &self,
        operation: &Operation,
        head: &Head,
        is_chosen: impl Fn(&Intent) -> bool,
    ) -> Result<Option<Head>> {
        let draft = |event| {
            self.kernel.take_made();
            self.draft(operation, Some(head), event, self.unstarted(head)?)
        };
        let has_news = |sensed: &Head| !sensed.state.consequences.is_empty();
        let (mut sensed, mut is_fresh) = (draft(Event::Sense {})?, true);
        // Never twice in a row while there is other work, or a scope that always moves would starve that.
        if has_news(&sensed) && head.state.change.event != (Event::Sense {}) {
            return Ok(Some(sensed));
        }
        // One that cannot be started must not hold up the others.
        let mut obstacle = None;
        for intent in head.state.intents.iter().filter(|intent| is_chosen(intent)) {
            let process = self.process(intent)?;
            // The one before may have taken long, or changed the world itself.
            if process.is_none() && !is_fresh {
                sensed = draft(Event::Sense {})?;
                if self.chain.head()? != Some(head.digest) {
                    return Ok(Some(sensed));
                }
            }
            if sensed.state.intents.iter().all(|kept| kept.process != intent.process) {
                continue;
            }
            is_fresh = false;
            match self.dispatch(intent, process).map_err(files::about(format_args!("`{}`", intent.name))) {
                Ok(process) if process.has_ended() => {
                    self.kernel.take_made();
                    let event = self.publication(intent, &process)?;
                    return self.draft(operation, Some(head), event, self.unstarted(head)?).map(Some);
                }
                Ok(_waiting) => {}
                Err(error) => _ = obstacle.get_or_insert(error),
            }
        }
        // What has begun since the last look can no longer be dropped.
        let sensed = if is_fresh { sensed } else { draft(Event::Sense {})? };
        if has_news(&sensed) { Ok(Some(sensed)) } else { obstacle.map_or(Ok(None), Err) }
    }
}

impl Series {
    fn add(&mut self, changed: Changed) {
        self.changes.push(changed);
        let last = self.changes.rchunks_exact(MOST_FALSE_STARTS).next().unwrap_or_default();
        let scopes = Option::<Vec<_>>::from_iter(last.iter().map(|changed| false_start(&changed.moment)));
        self.restless = scopes.and_then(|mut scopes| scopes.pop()).cloned();
    }

    /// The probes that it asked for, and that it has not seen run.
    fn unobserved(&self) -> Vec<String> {
        let Some(Event::Request { probes }) = self.changes.first().map(|first| &first.moment.event) else {
            return Vec::new();
        };
        let consequences = || self.changes.iter().flat_map(|changed| &changed.moment.consequences);
        let has_run = |probe: &String| {
            consequences().any(|it| matches!(it, Consequence::Kept { name, .. } if name == probe))
        };
        probes.iter().filter(|probe| !has_run(probe)).cloned().collect()
    }

    /// Whether every probe that it asked for has run, and none has failed.
    pub fn has_observed(&self) -> bool {
        let has_failed = |it: &Changed| matches!(it.moment.event, Event::Publish { failure: Some(_), .. });
        self.unobserved().is_empty() && !self.changes.iter().any(has_failed)
    }
}

fn step_request() -> Value {
    value!({ "step": null })
}

/// The scope that has moved, if all that a change did was to decide on the same work again.
fn false_start(Moment { consequences, .. }: &Moment) -> Option<&String> {
    let is_intended = |own: &String| {
        consequences.iter().any(|it| matches!(it, Consequence::Intended { name, .. } if name == own))
    };
    let has_got_on =
        consequences.iter().any(|it| matches!(it, Consequence::Kept { name, .. } if !is_intended(name)));
    consequences.iter().filter(|_| !has_got_on).find_map(|it| match it {
        Consequence::Moved { scope } => Some(scope),
        _ => None,
    })
}
