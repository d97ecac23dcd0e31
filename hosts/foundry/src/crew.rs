//! Making many runs at once: fewer when a service asks for that, and none once it is dead.

use std::collections::{BTreeSet, VecDeque};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use std::{fmt, thread};

use algal::{Activity, Allowance, Error, ErrorCode, Event, Obstacle, Prepared, Result, RunOptions, Spending};

/// When a service has failed this many more runs in a row than are made at once, it counts as dead.
const FAILURES_IN_A_ROW: usize = 4;
/// A service that only throttles for so long has no room for this work.
const LONGEST_THROTTLING: Duration = Duration::from_secs(60);
const PAUSE_WHEN_THROTTLED: Duration = Duration::from_millis(250);
/// How often a run is suspended for a service that is down although others are served.
const TRIES_WHEN_DOWN: u8 = 3;

/// How runs are made.
#[derive(Clone, Default)]
pub struct Crew {
    /// The most that are under way at once. 0 means 1.
    pub jobs: usize,
    /// For each of them.
    pub options: RunOptions,
    /// Hears each time that one has ended, from its thread.
    pub on_progress: Option<Watcher>,
    /// Set once any answer is known, also from earlier work. A few runs that meet only faults are then to blame.
    pub has_had_answers: Arc<AtomicBool>,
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
struct Heard {
    answered: BTreeSet<String>,
    obstacle: Option<(String, Obstacle, Error)>,
}

struct Job<J> {
    job: J,
    /// Whether it has been suspended at a fault. It then meets the next one.
    has_met_fault: bool,
    /// How often it has found a service down.
    outages: u8,
}

/// A job that waits until its service has shown that it answers others.
struct Held<J> {
    job: Job<J>,
    service: String,
    obstacle: Obstacle,
    error: Error,
    is_news: bool,
}

struct State<J, N> {
    next: N,
    again: VecDeque<Job<J>>,
    held: Vec<Held<J>>,
    running: usize,
    most: usize,
    /// How many may run just now. It halves when a service throttles, and grows by one with each round of answers.
    width: f64,
    throttled_since: Option<Instant>,
    answered: BTreeSet<String>,
    has_had_answers: Arc<AtomicBool>,
    ending: Option<Result<Option<Halt>>>,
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
        let state = Mutex::new(State {
            next,
            again: VecDeque::new(),
            held: Vec::new(),
            running: 0,
            most,
            width: most as f64,
            throttled_since: None,
            answered: BTreeSet::new(),
            has_had_answers: self.has_had_answers.clone(),
            ending: None,
        });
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
                let turn = self.turn(job.suspends_at());
                let tried = attempt(&mut job.job, &turn);
                let heard = std::mem::take(&mut *locked(&turn.heard));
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

    fn turn(&self, suspends_at: fn(Obstacle) -> bool) -> Turn {
        let (heard, outer) = (Arc::<Mutex<Heard>>::default(), self.options.on_event.clone());
        let (notes, has_had_answers) = (heard.clone(), self.has_had_answers.clone());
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
            ..self.options.clone()
        };
        Turn { options, heard }
    }
}

impl<J> Job<J> {
    fn suspends_at(&self) -> fn(Obstacle) -> bool {
        match self {
            Job { outages: TRIES_WHEN_DOWN.., .. } => |it| matches!(it, Obstacle::Throttled(_)),
            Job { has_met_fault: true, .. } => |it| it != Obstacle::Fault,
            _ => |_| true,
        }
    }
}

impl Turn {
    /// Whether a run that is suspended was stopped from outside, and is not waiting by its own wish.
    pub(crate) fn was_stopped(&self) -> bool {
        locked(&self.heard).obstacle.is_some() || self.halt().is_some()
    }

    fn halt(&self) -> Option<Halt> {
        let RunOptions { allowance, cancel, .. } = &self.options;
        let cancelled = cancel.as_ref().filter(|it| it.is_cancelled()).map(|_| Halt::Cancelled);
        cancelled.or(allowance.as_ref().filter(|it| it.is_exhausted()).map(|_| Halt::Budget))
    }
}

impl<J, N: FnMut() -> Result<Option<J>>> State<J, N> {
    fn has_room(&self) -> bool {
        self.running < self.width as usize
    }

    /// `None` if there is nothing to do until another job ends, or at all.
    fn take(&mut self) -> Option<Job<J>> {
        if !self.has_room() {
            return None;
        }
        let fresh = |job| Job { job, has_met_fault: false, outages: 0 };
        let found = self.again.pop_front().map_or_else(|| Ok((self.next)()?.map(fresh)), |job| Ok(Some(job)));
        let job = found.unwrap_or_else(|error| self.end(Err(error))).or_else(|| self.last_resort())?;
        self.running += 1;
        Some(job)
    }

    /// With no other job left to show whether a service works, it is enough that there have been answers.
    fn last_resort(&mut self) -> Option<Job<J>> {
        if self.running > 0 || self.ending.is_some() {
            return None;
        }
        let is_dead =
            |held: &Held<J>| held.obstacle != Obstacle::Fault || !self.has_had_answers.load(Relaxed);
        match self.held.iter().position(is_dead).map(|at| self.held.remove(at)) {
            Some(Held { service, error, .. }) => self.end(Ok(Some(Halt::Outage { service, error }))),
            None => self.held.pop().map(|held| held.job).or_else(|| self.end(Ok(None))),
        }
    }

    fn settle(&mut self, job: Job<J>, tried: Result<Tried>, heard: Heard, halt: Option<Halt>) {
        self.running -= 1;
        if !heard.answered.is_empty() {
            let released = self.held.extract_if(.., |held| heard.answered.contains(&held.service));
            self.again.extend(released.map(|held| held.job));
            self.answered.extend(heard.answered);
            (self.width, self.throttled_since) =
                ((self.width + 1.0 / self.width).min(self.most as f64), None);
        }
        match (tried, heard.obstacle) {
            (Err(error), _) => _ = self.end(Err(error)),
            (Ok(Tried::Stopped { .. }), _) if halt.is_some() => _ = self.end(Ok(halt)),
            (Ok(Tried::Stopped { is_news }), Some((service, obstacle, error))) => {
                self.hold(Held { job, service, obstacle, error, is_news })
            }
            (Ok(_), _) => {}
        }
    }

    fn hold(&mut self, mut held: Held<J>) {
        let others = self.held.iter().filter(|it| it.is_news && it.service == held.service).count();
        let is_dead = match held.obstacle {
            Obstacle::Throttled(wait) => {
                let since = *self.throttled_since.get_or_insert_with(Instant::now);
                since.elapsed().saturating_add(wait) > LONGEST_THROTTLING
            }
            Obstacle::Down if !self.answered.contains(&held.service) && held.is_news => true,
            Obstacle::Down | Obstacle::Fault => others + 1 >= self.most + FAILURES_IN_A_ROW,
        };
        match held.obstacle {
            _ if is_dead => _ = self.end(Ok(Some(Halt::Outage { service: held.service, error: held.error }))),
            Obstacle::Throttled(_) => {
                self.width = (self.width / 2.0).max(1.0);
                self.again.push_back(held.job);
            }
            Obstacle::Down | Obstacle::Fault => {
                held.job.has_met_fault |= held.obstacle == Obstacle::Fault;
                held.job.outages += u8::from(held.obstacle == Obstacle::Down);
                self.held.push(held);
            }
        }
    }

    /// An error takes the place of a halt, and else the first reason stands.
    fn end(&mut self, ending: Result<Option<Halt>>) -> Option<Job<J>> {
        if self.ending.as_ref().is_none_or(|first| first.is_ok() && ending.is_err()) {
            self.ending = Some(ending);
        }
        None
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
