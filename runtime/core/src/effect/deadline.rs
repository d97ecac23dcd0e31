//! Approvals that wait only so long. The end of the wait is fixed when one is first asked for, and a suspended
//! receipt keeps it in its last message. No finished receipt holds a time.

use std::time::Duration;

use algal_contract::dialogue::{EXPIRED, EXPIRES_AT, WITHIN};
use algal_contract::duration::parse_duration;
use algal_contract::names::cut_to_units;
use algal_contract::receipt::{Effect, MAX_MESSAGE_UNITS};
use algal_contract::{Error, ErrorCode, Receipt, Result, Value};

use super::patience::Patience;
use super::{Call, EffectKind, Reply, Request, Services};
use crate::Time;

/// The deadline of the approval that a run is suspended at.
pub fn deadline_of(receipt: &Receipt) -> Option<Time> {
    let wait = receipt.effects.last().filter(|effect| effect.is_suspension())?;
    Time::parse(wait.result.as_ref().err()?.message.rsplit_once(EXPIRES_AT)?.1)
}

/// The record of a call, with its deadline if it suspends the run and has one.
pub(crate) fn with_deadline(mut effect: Effect, call: Call) -> Effect {
    let deadline = call.request().and_then(|request| request.deadline).filter(|_| effect.is_suspension());
    if let (Some(deadline), Err(wait)) = (deadline, &mut effect.result) {
        let end = format!("{EXPIRES_AT}{deadline}");
        wait.message = cut_to_units(&wait.message, MAX_MESSAGE_UNITS - end.len()).to_owned() + &end;
    }
    effect
}

impl Request {
    /// How long an `approve … within` waits, after which its answer is `expired`. `None` for any other request.
    pub fn within(&self) -> Option<Result<Duration>> {
        let labels = self.document.get("output")?.get("labels")?.as_list()?;
        let is_timed = self.kind == EffectKind::Gate && labels.contains(&Value::from(EXPIRED));
        let written = self.document.get("context")?.get("inputs")?.get(WITHIN).filter(|_| is_timed)?;
        let unreadable =
            |error: Error| Error::new(ErrorCode::EffectFailed, format!("`within`: {}", error.message));
        Some(
            parse_duration(&written.as_str().map_or_else(|| written.canonical(), String::from))
                .map_err(unreadable),
        )
    }
}

impl Services {
    /// A run that is stopping asks nobody, and a test must come out the same however long it takes.
    pub(crate) fn begins_to_wait(&self, request: &Request) -> bool {
        let is_rehearsal = self.process.is_none() && self.route(request).is_some_and(|it| it.is_script());
        self.is_for_approver(Call::Model(request)) || !(self.is_stopping() || is_rehearsal)
    }

    /// Asks for an approval, and answers it `expired` if the executor has not done so in time.
    pub(super) fn ask_within(&self, call: Call, request: &Request) -> Result<Reply> {
        let executor = self.route(request).expect("only a routed request is sent").clone();
        // A process's own approver may have a decision that came in time.
        let Some(deadline) = request.deadline.filter(|_| !self.is_for_approver(call)) else {
            return Ok(executor.execute(request));
        };
        let left = Time::now().until(deadline);
        if left.is_zero() {
            return Ok(Reply::answer(EXPIRED));
        }
        if request.timeout.is_some_and(|timeout| timeout < left) {
            return self.ask_executor(call, request);
        }
        let (request, may_retry) =
            (Request { timeout: Some(left), ..request.clone() }, executor.allows_retries());
        let patience = Patience { limit: Some(left), cancel: self.cancel.as_ref() };
        let reply = patience.wait_or(|_| Reply::answer(EXPIRED), move || executor.execute(&request))?;
        Ok(Reply { retryable: reply.retryable && (may_retry || reply.result.is_ok()), ..reply })
    }
}
