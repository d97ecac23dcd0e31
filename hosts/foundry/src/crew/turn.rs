//! One try at one job, and what is heard of the services meanwhile.

use std::collections::BTreeSet;
use std::sync::atomic::Ordering::Relaxed;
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
    /// It [was stopped](Turn::was_stopped). `is_news` unless that happened in earlier work too, and says nothing of
    /// the service.
    Stopped {
        is_news: bool,
    },
}

impl From<bool> for Tried {
    fn from(is_done: bool) -> Tried {
        if is_done { Tried::Done } else { Tried::Stopped { is_news: true } }
    }
}

#[derive(Default)]
pub(super) struct Heard {
    /// The services that gave a live answer.
    pub(super) answered: BTreeSet<String>,
    pub(super) obstacle: Option<(String, Obstacle, Error)>,
}

impl Turn {
    pub(super) fn new(crew: &Crew, suspends_at: fn(Obstacle) -> bool) -> Turn {
        let (heard, outer) = (Arc::<Mutex<Heard>>::default(), crew.options.on_event.clone());
        let (notes, has_had_answers) = (heard.clone(), crew.has_had_answers.clone());
        let hear = move |event: Event| {
            match event {
                Event::Call(Activity::Finished { effect, .. }) if effect.result.is_ok() => {
                    locked(&notes).answered.insert(effect.executor.to_string());
                    has_had_answers.store(true, Relaxed);
                }
                Event::Call(Activity::Reused { .. }) => has_had_answers.store(true, Relaxed),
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
