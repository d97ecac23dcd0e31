//! The calls that need no host: an approval, the clock, a sleep and mail.

use algal_contract::{Digest, Error, Map, Reason, Result, Text, Value};
use algal_runtime::durable::{Answer, Errand, Foreseen};
use algal_runtime::{Reply, Time};

use super::letter::{Letter, mailbox_of, not_admitted};
use super::{Relay, State};
use crate::approval::{EXECUTOR, Question, Verdict, WAITING};
use crate::built_in::{BuiltIn, length_of_sleep, reading};
use crate::standing::Wait;

pub(super) struct Waiting {
    errand: Errand,
    pub(super) what: Wait,
    pub(super) reason: String,
    pub(super) until: Option<Time>,
    pub(super) question: Option<Question>,
    /// The handle that it waits on, and its digest.
    mailbox: Option<(Text, Digest)>,
}

impl Waiting {
    fn executor(&self) -> String {
        self.errand.tool().map_or(EXECUTOR.into(), |(name, _)| format!("tool:{name}"))
    }
}

impl Relay {
    pub(super) fn built_in(&self, errand: &Errand) -> Option<BuiltIn> {
        errand
            .tool()
            .filter(|(name, _)| !self.ledger.tools.replaced.contains(name))
            .and_then(|(name, _)| BuiltIn::named(name))
    }

    /// Answers a call, or begins to wait at it. False if it is for a host to make.
    pub(super) fn take_on(&mut self, errand: &mut Errand, now: Time) -> Result<bool> {
        let within = errand.within();
        if let Some(Ok(length)) = within {
            errand.deadline = Some(self.deadlines.entry(errand.turn.clone()).or_insert(now.after(length)).0);
        }
        let mut waiting = Waiting {
            errand: errand.clone(),
            what: Wait::Time,
            reason: String::new(),
            until: None,
            question: None,
            mailbox: None,
        };
        let input = |name| errand.tool().and_then(|(_, inputs)| inputs.get(name));
        let refusal = match (errand.question(), self.built_in(errand)) {
            (Some(request), _) => {
                let (name, turn, deadline) =
                    (&self.head().record.name, &errand.turn, errand.deadline.map(Time));
                waiting.question =
                    Some(Question::new(name, &turn.path, (&request.document, turn.digest), deadline));
                (waiting.what, waiting.reason, waiting.until) = (Wait::Person, WAITING.into(), deadline);
                within.and_then(Result::err).map(|error| Reply::from(Err(error)).without_retry())
            }
            (_, Some(BuiltIn::Now)) => {
                waiting.until = Some(now);
                None
            }
            (_, Some(BuiltIn::Sleep)) => {
                let length = length_of_sleep(input("duration"));
                let until = now.after(length.clone().unwrap_or_default());
                (waiting.until, waiting.reason) =
                    (Some(until), Error::from(Reason::Sleeping { until: &until.to_string() }).message);
                length.err().map(|error| Err(error).into())
            }
            (_, Some(BuiltIn::Receive)) => {
                let handle = input("mailbox").and_then(Value::as_text).cloned().unwrap_or_default();
                let own = mailbox_of(&handle).filter(|it| self.course.mailboxes().contains(it));
                (waiting.what, waiting.reason, waiting.mailbox) =
                    (Wait::Mail, "its mailbox is empty".into(), own.map(|it| (handle, it)));
                own.is_none().then(|| Err(not_admitted()).into())
            }
            (_, Some(BuiltIn::Send)) if let Err(error) = Letter::of(errand) => Some(Err(error).into()),
            (None, Some(BuiltIn::Send) | None) => return Ok(false),
        };
        match refusal.or_else(|| self.reply(&waiting, now)) {
            Some(reply) => self.answer(&errand.turn, errand.ending(&waiting.executor(), reply)),
            None => self.wait(waiting, now)?,
        }
        Ok(true)
    }

    /// False if what it waits for has not come.
    pub(super) fn end_wait(&mut self, now: Time) -> bool {
        let State::Waiting(waiting) = std::mem::replace(&mut self.state, State::Running) else { return true };
        let Some(reply) = self.reply(&waiting, now) else {
            self.state = State::Waiting(waiting);
            return false;
        };
        self.answer(&waiting.errand.turn, waiting.errand.ending(&waiting.executor(), reply));
        self.wake(waiting.mailbox.as_ref().map_or("manual", |(handle, _)| handle));
        true
    }

    fn reply(&mut self, waiting: &Waiting, now: Time) -> Option<Reply> {
        let passed = waiting.until.filter(|it| *it <= now);
        if let Some((_, mailbox)) = waiting.mailbox {
            return self.mail.take(mailbox).map(Reply::answer);
        }
        let Some(Question { proposal, .. }) = waiting.question else {
            return passed.map(|_| Reply::answer(reading(now)));
        };
        if let Some(deadline) = passed.filter(|_| !self.verdicts.contains_key(&proposal)) {
            self.conclude(proposal, Verdict::Expired, Map::new().with("deadline", deadline.to_string()), now);
        }
        self.verdicts.get(&proposal).map(|it| Reply::answer(it.as_str()))
    }

    fn wait(&mut self, waiting: Waiting, now: Time) -> Result<()> {
        let mut reply = Reply::suspend(&waiting.reason);
        reply.wake.extend(waiting.mailbox.iter().map(|(handle, _)| handle.clone()));
        let suspension = Answer {
            turn: waiting.errand.turn.clone(),
            effect: waiting.errand.ending(&waiting.executor(), reply),
        };
        let Foreseen::Ended(receipt) = self.foresee(Some(&suspension), false)? else {
            unreachable!("a suspension ends a run")
        };
        self.rest(&receipt, Some(suspension), now);
        self.state = State::Waiting(Box::new(waiting));
        Ok(())
    }
}
