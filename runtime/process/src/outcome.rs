//! Recording how a dispatch ended, and what the process then waits for.

use std::time::Duration;

use algal_contract::receipt::{Effect, Outcome};
use algal_contract::{Digest, Reason, Receipt, Result, Value, value};
use algal_runtime::durable::deadline_of;
use algal_runtime::{Shelf, Time};

use crate::approval;
use crate::journal::Recorder;
use crate::mailbox::waiters;
use crate::pen::{Page, Pen};
use crate::record::Snapshot;
use crate::standing::{Standing, Wait};

/// Where a dispatch has left a process.
#[derive(Clone, Debug)]
pub struct Moved {
    /// Its newest record.
    pub head: Snapshot,
    /// Its row.
    pub standing: Standing,
    /// Whether it found nothing new, so that its head is the same and no generation was used.
    pub is_idle: bool,
}

pub(crate) struct Ending<'a> {
    /// The head that the dispatch began from, and its receipt.
    pub(crate) before: &'a Snapshot,
    pub(crate) checkpoint: Option<&'a Receipt>,
    pub(crate) intent: &'a Snapshot,
    pub(crate) receipt: &'a Receipt,
    /// The request that waits for a person. A receipt keeps only its digest.
    pub(crate) question: Option<Value>,
}

pub(crate) fn suspension(receipt: &Receipt) -> Option<&Effect> {
    receipt.effects.last().filter(|_| receipt.outcome == Outcome::Suspended)
}

/// The sleep that a run stopped at, and when it ends.
pub(crate) fn sleep_of(receipt: &Receipt) -> Option<(Digest, Time)> {
    let effect = suspension(receipt).filter(|effect| effect.executor.starts_with("tool:"))?;
    let Reason::Sleeping { until } = Reason::of(effect.result.as_ref().err()?)? else { return None };
    Some((effect.request_digest, Time::parse(until)?))
}

fn wait_of(receipt: &Receipt) -> Option<Wait> {
    Some(match suspension(receipt)? {
        effect if effect.executor == approval::EXECUTOR => Wait::Person,
        effect if !effect.wake.is_empty() => Wait::Mail,
        _ if sleep_of(receipt).is_some() => Wait::Time,
        _ => Wait::Retry,
    })
}

impl Ending<'_> {
    pub(crate) fn record(&self, pen: &Pen, recorder: &Recorder) -> Result<Moved> {
        let postponed = recorder.postponed();
        if !self.is_idle() {
            let head = recorder.commit(|page| self.advance(page, postponed))?;
            return Ok(Moved { head, standing: pen.standing(), is_idle: false });
        }
        let stay = |page: &mut Page| self.rest(page, self.before, false, postponed);
        let was = pen.standing();
        if recorder.has_committed() || was.head != self.before.digest {
            recorder.commit(stay)?;
        } else if pen.has_staged()
            || was.tries > 0
            || was.waits_for != wait_of(self.receipt)
            || was.waits_for == Some(Wait::Retry)
        {
            pen.commit(stay)?;
        }
        Ok(Moved { head: self.before.clone(), standing: pen.standing(), is_idle: true })
    }

    /// Whether the run stopped at the call that it had stopped at before, with nothing that a record must keep.
    fn is_idle(&self) -> bool {
        let wait = wait_of(self.receipt);
        let wake = |receipt| suspension(receipt).map(|effect| &effect.wake);
        self.checkpoint.is_some_and(|checkpoint| {
            let is_same_wait = wait == wait_of(checkpoint) && wake(self.receipt) == wake(checkpoint);
            let has_new_deadline = deadline_of(self.receipt).is_some() && deadline_of(checkpoint).is_none();
            checkpoint.effects.len() == self.receipt.effects.len()
                && !has_new_deadline
                && (is_same_wait || wait == Some(Wait::Retry))
        })
    }

    fn advance(&self, page: &mut Page, postponed: Duration) -> Result<Snapshot> {
        let address = page.tx.hold(page.name, Shelf::Runs, &self.receipt.to_value())?;
        let head = Snapshot::of(self.intent.outcome(self.receipt, address));
        for object in self.question.iter().chain([&head.record.to_value()]) {
            page.tx.hold(page.name, Shelf::Values, object)?;
        }
        let known = self.checkpoint.map_or(0, |it| it.effects.len().saturating_sub(1));
        for answer in self.receipt.effects.iter().skip(known).flat_map(|effect| &effect.result) {
            page.tx.hold_images_in(page.name, answer)?;
        }
        let standing = &mut page.standing;
        (standing.since, standing.tries, standing.reason) = (Time::now(), 0, None);
        // An obstacle is none of the program's doing, and says nothing of how far a lost dispatch came.
        if wait_of(self.receipt) != Some(Wait::Retry) {
            standing.generations_left = standing.generations_left.map(|left| left.saturating_sub(1));
            standing.is_unrecorded = false;
        }
        self.rest(page, &head, true, postponed).map(|()| head)
    }

    fn rest(&self, page: &mut Page, head: &Snapshot, is_new: bool, postponed: Duration) -> Result<()> {
        let generation = head.record.generation;
        page.standing.move_to(head);
        let Some((wait, effect)) = wait_of(self.receipt).zip(suspension(self.receipt)) else {
            (page.standing.waits_for, page.standing.due_at) = (None, None);
            page.tx.run("DELETE FROM early_answers WHERE process = ?", [page.name])?;
            let failure = self.receipt.failure.as_ref().map(|failure| (&failure.error.message).into());
            let details = Value::of_present([("generation", Some(generation.into())), ("reason", failure)]);
            return page.tell(head.record.status.as_str(), &details);
        };
        let (standing, reason) =
            (&mut page.standing, effect.result.as_ref().err().map_or("", |it| &it.message));
        standing.waits_for = Some(wait).filter(|_| standing.generations_left != Some(0));
        let deadline = deadline_of(self.receipt);
        let is_news = if wait == Wait::Retry {
            let is_news = standing.put_off(reason, postponed);
            standing.due_at = standing.due_at.into_iter().chain(deadline).min();
            is_news
        } else {
            let end = sleep_of(self.receipt).map(|(_, end)| end).or(deadline);
            standing.due_at = standing.waits_for.and(end);
            standing.tries = 0;
            standing.reason.take().is_some()
        };
        let handles = if standing.waits_for == Some(Wait::Mail) { &effect.wake[..] } else { &[] };
        waiters::set(page.tx, page.name, handles)?;
        if is_new || is_news {
            page.tell(
                "waiting",
                &value!({ "for": wait.as_str(), "generation": generation, "reason": reason }),
            )?;
        }
        Ok(())
    }
}
