//! One try at one job, and what is heard of the services meanwhile.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use algal::{Activity, Error, Event, Obstacle, RunOptions};

use super::{Crew, Halt, locked};

/// One try at one job.
pub(crate) struct Turn {
    pub(crate) options: RunOptions,
    heard: Arc<Mutex<Heard>>,
}

/// How it went.
pub(crate) enum Tried {
    Done,
    /// It [was stopped](Turn::was_stopped).
    Stopped(Past),
}

/// What earlier work has shown of a job.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Past {
    Nothing,
    /// It was stopped then too, so its being stopped now says little of the service.
    Stopped,
    /// Someone has asked to have it tried again, and expects that it may fail.
    Retried,
}

impl From<bool> for Tried {
    fn from(is_done: bool) -> Tried {
        if is_done { Tried::Done } else { Tried::Stopped(Past::Nothing) }
    }
}

#[derive(Default)]
pub(super) struct Heard {
    /// The services that gave a live answer.
    pub(super) answered: BTreeSet<String>,
    /// Those whose answer came from the cache.
    pub(super) reused: BTreeSet<String>,
    pub(super) obstacle: Option<(String, Obstacle, Error)>,
}

impl Turn {
    pub(super) fn new(crew: &Crew, suspends_at: fn(Obstacle) -> bool) -> Turn {
        let (heard, outer) = (Arc::<Mutex<Heard>>::default(), crew.options.on_event.clone());
        let notes = heard.clone();
        let hear = move |event: Event| {
            match event {
                Event::Call(Activity::Finished { effect, .. }) if effect.result.is_ok() => {
                    locked(&notes).answered.insert(effect.executor.to_string());
                }
                Event::Call(Activity::Reused { effect, .. }) => {
                    _ = locked(&notes).reused.insert(effect.executor.to_string())
                }
                Event::Call(Activity::Obstructed { executor, obstacle, error, .. }) => {
                    locked(&notes).obstacle = Some((executor.into(), obstacle, error.clone()));
                }
                _ => {}
            }
            outer.iter().for_each(|listener| listener(event));
        };
        let options = RunOptions {
            on_event: Some(Arc::new(hear)),
            whole_answers: true,
            suspends_at: Some(suspends_at),
            ..crew.options.clone()
        };
        Turn { options, heard }
    }

    pub(super) fn take_heard(&self) -> Heard {
        std::mem::take(&mut locked(&self.heard))
    }

    /// Whether a run that is suspended was stopped from outside, and is not waiting by its own wish.
    pub(crate) fn was_stopped(&self) -> bool {
        locked(&self.heard).obstacle.is_some() || self.halt().is_some()
    }

    pub(super) fn halt(&self) -> Option<Halt> {
        let RunOptions { allowance, cancel, .. } = &self.options;
        let cancelled = cancel.as_ref().filter(|it| it.is_cancelled()).map(|_| Halt::Cancelled);
        cancelled.or(allowance.as_ref().filter(|it| it.is_exhausted()).map(|_| Halt::Budget))
    }
}
