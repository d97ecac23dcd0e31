//! Approvals that wait only so long.

use std::time::Duration;

use algal_contract::dialogue::{EXPIRED, WITHIN};
use algal_contract::duration::parse_duration;
use algal_contract::{Error, ErrorCode, Result, Value};

use super::patience::Patience;
use super::{Call, EffectKind, Reply, Request, Services};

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
    /// Asks for an approval, and answers it `expired` if the executor has not done so in time.
    pub(super) fn ask_within(&self, call: Call, request: &Request, length: Duration) -> Result<Reply> {
        let executor = self.route(request).expect("only a routed request is sent").clone();
        let journal = self.process.as_ref().map(|process| &process.journal);
        let left = journal.map_or(length, |journal| journal.time_left(request, length));
        // A process's own approver may have a decision that came in time.
        if self.is_for_approver(call) || (executor.is_script() && journal.is_none()) {
            return Ok(executor.execute(request));
        }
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
