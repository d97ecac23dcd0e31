//! Finding the processes that can go on, without looking at those that cannot.

use algal_contract::{Result, Text};
use algal_runtime::Time;
use algal_store::params;

use crate::claim::Claim;
use crate::mailbox::waiters;
use crate::processes::Processes;
use crate::record::Status;

/// Who is looking for work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Seeker {
    /// One pass that someone has asked for. It tries obstacles again at once, and leaves uncertain processes alone.
    Pass,
    /// A worker. It keeps to each backoff, and recovers what is safe to recover.
    Worker,
}

/// What a process is due for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Due {
    /// A dispatch, with the handle that has mail if one has.
    Dispatch(Option<Text>),
    /// The recovery of one that was killed.
    Recovery,
    /// Nothing that a worker may do. That has now been recorded, and no worker looks again.
    Person,
}

impl Processes {
    /// About `enough` of those that seem due, if there are so many. For a pass they are in the order of their names,
    /// and those that have met an obstacle come last.
    pub fn due(&self, seeker: Seeker, enough: u32) -> Result<Vec<Text>> {
        let timed = "SELECT name FROM processes INDEXED BY due WHERE due_at <= ?";
        let names = self.store.read(|tx| {
            let (mut names, bounds) = (waiters::woken(tx, enough as usize)?, params![Time::now().0, enough]);
            if seeker == Seeker::Worker {
                // Neither kind starves the other.
                let timed = tx.cells(&format!("{timed} ORDER BY due_at LIMIT ?"), bounds)?;
                let mut all =
                    Vec::from_iter(names.into_iter().enumerate().chain(timed.into_iter().enumerate()));
                all.sort();
                return Ok(all.into_iter().map(|(_, name)| name).collect());
            }
            let certain = "status != 'uncertain'";
            names.extend(
                tx.cells(&format!("{timed} AND tries = 0 AND {certain} ORDER BY name LIMIT ?"), bounds)?,
            );
            names.sort();
            let put_off =
                "SELECT name FROM processes INDEXED BY put_off WHERE tries > 0 AND due_at IS NOT NULL";
            names.extend(tx.cells(&format!("{put_off} AND {certain} ORDER BY due_at LIMIT ?"), [enough])?);
            Ok(names)
        })?;
        Ok(names.into_iter().map(Text::from).collect())
    }
}

impl Claim {
    /// What the process is due for, now that nobody else can move it.
    pub fn due(&self, seeker: Seeker) -> Result<Option<Due>> {
        let (standing, record) = (self.standing(), &self.head().record);
        let is_time = standing
            .due_at
            .is_some_and(|at| at <= Time::now() || (seeker == Seeker::Pass && standing.tries > 0));
        if record.status == Status::Uncertain && seeker == Seeker::Worker && is_time {
            let obstacle = match self.recoverable() {
                Ok(_) if standing.is_unrecorded => "it was stopped in a dispatch that kept no journal".into(),
                Ok(journal) => match journal.damage {
                    None => return Ok(Some(Due::Recovery)),
                    Some(damage) => damage.message,
                },
                // The store's own faults may pass.
                Err(refusal) => self.interrupted().map(|_| refusal.message)?,
            };
            return self.pen.commit(|page| page.leave_unsettled(&obstacle)).map(|()| Some(Due::Person));
        }
        if standing.waits_for.is_none() {
            return Ok(None);
        }
        for handle in &record.wake {
            if (is_time || standing.tries == 0)
                && self.processes.store.read(|tx| waiters::has_mail(tx, handle))?
            {
                return Ok(Some(Due::Dispatch(Some(handle.clone()))));
            }
        }
        Ok(is_time.then_some(Due::Dispatch(None)))
    }
}
