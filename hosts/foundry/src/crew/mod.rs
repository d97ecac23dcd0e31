//! Making many runs at once: fewer when a service asks for that, and none once it is dead.

mod queue;
mod turn;

use std::collections::BTreeMap;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use std::{fmt, thread};

use algal::{Allowance, Error, ErrorCode, Obstacle, Prepared, Result, RunOptions, Spending};

use self::queue::Queue;
pub(crate) use self::turn::{Past, Tried, Turn};

const PAUSE_WHEN_THROTTLED: Duration = Duration::from_millis(250);

/// How runs are made.
#[derive(Clone, Default)]
pub struct Crew {
    /// The most that are under way at once. 0 means 1.
    pub jobs: usize,
    /// For each of them.
    pub options: RunOptions,
    /// Hears each time that one has ended, from its thread.
    pub on_progress: Option<Watcher>,
    /// How many jobs each service has answered, now or from the cache, in all the work of this crew and its clones.
    pub answered: Arc<Mutex<BTreeMap<String, usize>>>,
}

/// Hears of progress.
pub type Watcher = Arc<dyn Fn(&Progress) + Send + Sync>;

/// How far some work has come.
#[derive(Clone, Copy, Debug, Default)]
pub struct Progress {
    /// The rows or cases that have ended, however they did.
    pub done: u64,
    /// Those of them that had ended before this work began.
    pub reused: u64,
    /// Those of them that gave no result.
    pub failed: u64,
    /// How many there are.
    pub total: u64,
    /// What has been paid.
    pub spent: Spending,
}

/// Why work stopped before its end.
#[derive(Clone, Debug)]
pub enum Halt {
    /// The allowance had no room for a request.
    Budget,
    /// A service gave no answers.
    Outage {
        /// An executor, or `tool:NAME`.
        service: String,
        /// The last that was heard of it.
        error: Error,
    },
    /// The token in the options was cancelled.
    Cancelled,
}

impl Crew {
    /// What its runs have paid so far.
    pub fn spent(&self) -> Spending {
        self.options.allowance.as_ref().map(Allowance::spent).unwrap_or_default()
    }

    /// The same, making one run at a time if the order of these programs' runs matters.
    ///
    /// # Errors
    ///
    /// If it could not run one of them. A cache might hide that until the middle of the work.
    pub(crate) fn fit_for<'a>(&self, programs: impl IntoIterator<Item = &'a Prepared>) -> Result<Crew> {
        let (mut crew, options) = (self.clone(), RunOptions { cache: false, ..self.options.clone() });
        for program in programs {
            program.check(&options)?;
            crew.jobs = if program.takes_turns() { 1 } else { crew.jobs };
        }
        Ok(crew)
    }

    pub(crate) fn tell(&self, progress: Progress) {
        self.on_progress.iter().for_each(|hear| hear(&Progress { spent: self.spent(), ..progress }));
    }

    /// Tries each job until it is done. `next` may have none for now: it is asked again whenever a job has ended.
    pub(crate) fn work<J: Send>(
        &self,
        next: impl FnMut() -> Result<Option<J>> + Send,
        attempt: impl Fn(&mut J, &Turn) -> Result<Tried> + Sync,
    ) -> Result<Option<Halt>> {
        let most = self.jobs.max(1);
        let state = Mutex::new(Queue::new(next, most, self.answered.clone()));
        let changed = Condvar::new();
        let serve = || {
            let _leaving = Leaving(|| {
                locked(&state).ending.get_or_insert(Ok(None));
                changed.notify_all();
            });
            let mut now = locked(&state);
            while now.ending.is_none() {
                let Some(mut job) = now.take() else {
                    if now.ending.is_none() {
                        now = changed.wait(now).unwrap_or_else(PoisonError::into_inner);
                    }
                    continue;
                };
                if now.has_room() {
                    changed.notify_one();
                }
                drop(now);
                let turn = Turn::new(self, job.suspends_at());
                let tried = attempt(&mut job.job, &turn);
                let heard = turn.take_heard();
                if let Some((_, Obstacle::Throttled(_), _)) = heard.obstacle {
                    thread::sleep(PAUSE_WHEN_THROTTLED);
                }
                now = locked(&state);
                now.settle(job, tried, heard, turn.halt());
            }
        };
        thread::scope(|scope| {
            (1..most).for_each(|_| _ = scope.spawn(serve));
            serve();
        });
        state.into_inner().unwrap_or_else(PoisonError::into_inner).ending.unwrap_or(Ok(None))
    }
}

/// Wakes the other threads when one leaves, even by a panic.
struct Leaving<F: Fn()>(F);

impl<F: Fn()> Drop for Leaving<F> {
    fn drop(&mut self) {
        (self.0)()
    }
}

impl fmt::Display for Halt {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Halt::Budget => formatter.write_str("the next request could pass the budget"),
            Halt::Outage { service, error } => {
                write!(formatter, "`{service}` gives no answers: {}", error.message)
            }
            Halt::Cancelled => formatter.write_str("it was cancelled"),
        }
    }
}

impl From<Halt> for Error {
    fn from(halt: Halt) -> Error {
        let code = match halt {
            Halt::Budget => ErrorCode::BudgetExhausted,
            Halt::Outage { .. } => ErrorCode::EffectFailed,
            Halt::Cancelled => ErrorCode::EffectSuspended,
        };
        Error::new(code, format!("stopped, since {halt}"))
    }
}

pub(crate) fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
