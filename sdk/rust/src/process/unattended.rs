//! Moving on whichever processes are due: in one pass, or until someone says stop.

use std::collections::{BTreeSet, VecDeque};
use std::path::Path;
use std::time::{Duration, Instant};
use std::{iter, thread};

use algal_contract::{Error, ErrorCode, Result, Text};
use algal_process::{Dispatch, Due, Seeker};
use algal_runtime::Cancel;

use super::{Process, ProcessError, ProcessOptions, Processes};

/// How often a worker with nothing to do looks again.
const POLL: Duration = Duration::from_millis(100);
/// And one that cannot read its store.
const POLL_AFTER_FAULT: Duration = Duration::from_secs(5);
/// How many names are fetched at a time.
const BATCH: u32 = 256;

impl Processes {
    /// Dispatches each process that is new, that a message or a timer has woken, or that has met an obstacle. It does
    /// one for each item that is taken, and none twice.
    pub fn schedule(&self) -> Result<impl Iterator<Item = Result<Process, ProcessError>> + use<>> {
        let (processes, stored) = (self.for_any(), self.stored()?);
        let (mut seen, mut queue) = (BTreeSet::new(), VecDeque::from(stored.due(Seeker::Pass, BATCH)?));
        let mut has_failed = false;
        Ok(iter::from_fn(move || {
            loop {
                // What this pass has done may have woken others.
                if queue.is_empty() && !seen.is_empty() && !has_failed {
                    match stored.due(Seeker::Pass, BATCH + seen.len() as u32) {
                        Ok(due) => queue.extend(due.into_iter().filter(|name| !seen.contains(name))),
                        Err(fault) => {
                            has_failed = true;
                            return Some(Err(fault.into()));
                        }
                    }
                }
                let name = queue.pop_front()?;
                let moved =
                    seen.insert(name.clone()).then(|| processes.attend(&name, Seeker::Pass, &Cancel::new()));
                if let Some(moved) = moved.flatten() {
                    return Some(moved);
                }
            }
        }))
    }

    /// Serves the store until `stop` is cancelled: new processes, mail, timers, further tries after an obstacle, and the
    /// recovery of killed dispatches where that is safe. Any number of workers can serve one store.
    ///
    /// Up to `concurrency` processes run at once, where 0 means 1, and `report` hears of each dispatch, from its
    /// thread. After `stop`, the calls under way finish, and their processes wait at the next.
    ///
    /// # Errors
    ///
    /// If the store cannot be read at the start, or its folder is moved or replaced. Other faults are reported, and
    /// outlasted.
    pub fn serve(
        &self,
        concurrency: usize,
        stop: &Cancel,
        report: impl Fn(Result<Process, ProcessError>) + Sync,
    ) -> Result<()> {
        self.serve_only(None, concurrency, stop, report)
    }

    /// The same for only the processes whose names are `chosen`, if that is given.
    #[doc(hidden)]
    pub fn serve_only(
        &self,
        chosen: Option<&dyn Fn(&str) -> bool>,
        concurrency: usize,
        stop: &Cancel,
        report: impl Fn(Result<Process, ProcessError>) + Sync,
    ) -> Result<()> {
        let (processes, stored, report) = (&self.for_any(), self.stored()?, &report);
        let concurrency = concurrency.max(1);
        let due = |most| match chosen {
            None => stored.due(Seeker::Worker, most),
            Some(chosen) => {
                Ok(stored.due(Seeker::Worker, u32::MAX)?.into_iter().filter(|it| chosen(it)).collect())
            }
        };
        let mut queue = VecDeque::from(due(BATCH)?);
        let (this, mut passed_over, mut looked) = (&thread::current(), BTreeSet::new(), Instant::now());
        let (store, mut served) = (self.host.store()?, None);
        thread::scope(|scope| {
            let mut running: Vec<(Text, thread::ScopedJoinHandle<bool>)> = Vec::new();
            let (done, endings) = std::sync::mpsc::channel();
            while !stop.is_cancelled() {
                let found = store.identity();
                if served.is_some() && served != found {
                    let folder = store.root().unwrap_or(Path::new("")).display();
                    return Err(Error::new(
                        ErrorCode::IoFailed,
                        format!("the store at {folder} has been moved or replaced"),
                    ));
                }
                served = found;
                let ended: Vec<Text> = endings.try_iter().collect();
                for (name, thread) in
                    running.extract_if(.., |(name, it)| ended.contains(name) || it.is_finished())
                {
                    // One that another worker holds is still due, and must not be looked at without a pause.
                    if !thread.join().unwrap_or(false) {
                        passed_over.insert(name);
                    }
                }
                if looked.elapsed() >= POLL {
                    (passed_over, looked) = (BTreeSet::new(), Instant::now());
                }
                if queue.is_empty() && running.len() < concurrency {
                    match due(BATCH + running.len() as u32) {
                        Ok(due) => queue.extend(due),
                        Err(fault) => {
                            report(Err(fault.into()));
                            _ = stop.sleep(POLL_AFTER_FAULT);
                        }
                    }
                }
                while running.len() < concurrency {
                    let Some(name) = queue.pop_front() else { break };
                    if passed_over.contains(&name)
                        || running.iter().any(|(own, _)| *own == name)
                        || stored.is_claimed(&name)
                    {
                        continue;
                    }
                    let (own, done) = (name.clone(), done.clone());
                    let attend = move || {
                        let moved = processes.attend(&own, Seeker::Worker, stop);
                        let has_moved = matches!(moved, Some(Ok(_)));
                        moved.into_iter().for_each(report);
                        _ = done.send(own);
                        this.unpark();
                        has_moved
                    };
                    running.push((name, scope.spawn(attend)));
                }
                thread::park_timeout(POLL);
            }
            Ok(())
        })
    }

    /// `None` if it is held by another, or turns out not to be due. One that cannot be dispatched is put off.
    fn attend(&self, name: &Text, seeker: Seeker, stop: &Cancel) -> Option<Result<Process, ProcessError>> {
        let attend = || -> Result<Option<Process>, ProcessError> {
            let Some(claim) = self.stored()?.try_claim(name)? else { return Ok(None) };
            let woken_by = match claim.due(seeker)? {
                None => return Ok(None),
                Some(Due::Person) => return Ok(Some(self.at(claim.standing(), claim.head().clone())?)),
                Some(Due::Dispatch(handle)) => Some(handle),
                Some(Due::Recovery) => None,
            };
            let (process, runtime) = self.connect(&claim, false)?;
            let how = Dispatch { stop: stop.clone(), ..self.how() };
            let moved = self.move_on(process, claim, runtime, |claim, runtime| match woken_by {
                Some(woken_by) => claim.dispatch(runtime, &Dispatch { woken_by, ..how }),
                None => claim.recover(runtime, &how),
            });
            moved.map(Some)
        };
        let put_off = |error: ProcessError| {
            // If even this cannot be written, the error that is given says why.
            _ = self.stored().and_then(|stored| stored.put_off(name, &error.error.message));
            ProcessError { name: name.clone(), ..error }
        };
        attend().map_err(put_off).transpose()
    }

    /// A project or a limit that someone names is that of one process, and never of all.
    fn for_any(&self) -> Processes {
        self.clone().with(ProcessOptions {
            project: None,
            max_cost: None,
            max_calls: None,
            ..self.options.clone()
        })
    }
}
