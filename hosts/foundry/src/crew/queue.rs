//! Which job is next, how many may run, and when a service counts as dead.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use algal::{Error, Obstacle, Result};

use super::turn::Heard;
use super::{Halt, Past, Tried, locked};

/// When a service has failed this many more runs in a row than are made at once, it counts as dead.
const FAILURES_IN_A_ROW: usize = 4;
/// A service that only throttles for so long has no room for this work.
const LONGEST_THROTTLING: Duration = Duration::from_secs(60);
/// How often a run is suspended for a service that is down although others are served.
const TRIES_WHEN_DOWN: u8 = 3;

/// At the end of the work, so many jobs may be to blame for their own faults, or a fifth as many as were answered.
const FEW: usize = 3;

pub(super) struct Job<J> {
    pub(super) job: J,
    /// When its latest try began, as a count of tries.
    began: u64,
    /// Whether it has been suspended at a fault. It then meets the next one.
    has_met_fault: bool,
    /// How often it has found a service down.
    outages: u8,
}

/// A job that waits until its service has answered one that began later.
struct Held<J> {
    job: Job<J>,
    service: String,
    obstacle: Obstacle,
    error: Error,
    past: Past,
}

pub(super) struct Queue<J, N> {
    next: N,
    again: VecDeque<Job<J>>,
    held: Vec<Held<J>>,
    running: usize,
    most: usize,
    /// How many may run just now. It halves when a service throttles, and grows by one with each round of answers.
    width: f64,
    throttled_since: Option<Instant>,
    tries: u64,
    /// For each service, when the latest try began that it has answered.
    latest: BTreeMap<String, u64>,
    answered: Arc<Mutex<BTreeMap<String, usize>>>,
    pub(super) ending: Option<Result<Option<Halt>>>,
}

impl<J> Job<J> {
    pub(super) fn suspends_at(&self) -> fn(Obstacle) -> bool {
        match self {
            Job { outages: TRIES_WHEN_DOWN.., .. } => |it| matches!(it, Obstacle::Throttled(_)),
            Job { has_met_fault: true, .. } => |it| it != Obstacle::Fault,
            _ => |_| true,
        }
    }
}

impl<J, N: FnMut() -> Result<Option<J>>> Queue<J, N> {
    pub(super) fn new(next: N, most: usize, answered: Arc<Mutex<BTreeMap<String, usize>>>) -> Self {
        Queue {
            next,
            again: VecDeque::new(),
            held: Vec::new(),
            running: 0,
            most,
            width: most as f64,
            throttled_since: None,
            tries: 0,
            latest: BTreeMap::new(),
            answered,
            ending: None,
        }
    }

    pub(super) fn has_room(&self) -> bool {
        self.running < self.width as usize
    }

    /// `None` if there is nothing to do until another job ends, or at all.
    pub(super) fn take(&mut self) -> Option<Job<J>> {
        if !self.has_room() {
            return None;
        }
        let fresh = |job| Job { job, began: 0, has_met_fault: false, outages: 0 };
        let found = self.again.pop_front().map_or_else(|| Ok((self.next)()?.map(fresh)), |job| Ok(Some(job)));
        let job = found.unwrap_or_else(|error| self.end(Err(error))).or_else(|| self.last_resort())?;
        (self.running, self.tries) = (self.running + 1, self.tries + 1);
        Some(Job { began: self.tries, ..job })
    }

    /// With no other job left to show whether a service works, those that it has answered must far outnumber its faults.
    fn last_resort(&mut self) -> Option<Job<J>> {
        if self.running > 0 || self.ending.is_some() {
            return None;
        }
        let is_dead = |held: &Held<J>| {
            let faults = self.held.iter().filter(|it| it.service == held.service).count();
            let are_few =
                locked(&self.answered).get(&held.service).is_some_and(|it| faults <= FEW.max(it / 5));
            held.obstacle != Obstacle::Fault || !(are_few || held.past == Past::Retried)
        };
        match self.held.iter().position(is_dead).map(|at| self.held.remove(at)) {
            Some(Held { service, error, .. }) => self.end(Ok(Some(Halt::Outage { service, error }))),
            None => self.held.pop().map(|held| held.job).or_else(|| self.end(Ok(None))),
        }
    }

    pub(super) fn settle(&mut self, job: Job<J>, tried: Result<Tried>, heard: Heard, halt: Option<Halt>) {
        self.running -= 1;
        for service in heard.answered.union(&heard.reused) {
            *locked(&self.answered).entry(service.clone()).or_default() += 1;
        }
        for service in heard.answered {
            self.latest.entry(service).and_modify(|it| *it = job.began.max(*it)).or_insert(job.began);
            (self.width, self.throttled_since) =
                ((self.width + 1.0 / self.width).min(self.most as f64), None);
        }
        self.release();
        match (tried, heard.obstacle) {
            (Err(error), _) => _ = self.end(Err(error)),
            (Ok(Tried::Stopped(_)), _) if halt.is_some() => _ = self.end(Ok(halt)),
            (Ok(Tried::Stopped(past)), Some((service, obstacle, error))) => {
                self.hold(Held { job, service, obstacle, error, past });
                self.release();
            }
            (Ok(_), _) => {}
        }
    }

    fn release(&mut self) {
        let is_passed = |held: &mut Held<J>| self.latest.get(&held.service) > Some(&held.job.began);
        self.again.extend(self.held.extract_if(.., is_passed).map(|held| held.job));
    }

    fn hold(&mut self, mut held: Held<J>) {
        let others =
            self.held.iter().filter(|it| it.past != Past::Stopped && it.service == held.service).count();
        let is_dead = match held.obstacle {
            Obstacle::Throttled(wait) => {
                let since = *self.throttled_since.get_or_insert_with(Instant::now);
                since.elapsed().saturating_add(wait) > LONGEST_THROTTLING
            }
            Obstacle::Down if !self.latest.contains_key(&held.service) && held.past != Past::Stopped => true,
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
