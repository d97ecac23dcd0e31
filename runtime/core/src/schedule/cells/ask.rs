//! Putting one request to a model: its document, its limits, its attempts and their price.

use std::time::Duration;

use algal_contract::dialogue::ANSWER_PROMPT;
use algal_contract::manifest::Dispatch;
use algal_contract::{Digest, Error, ErrorCode, Map, Reason, Result, Value, tariff, value};

use super::Activation;
use crate::effect::Call;
use crate::schedule::{Run, Step};
use crate::{EffectKind, Refused, Request};

/// The parts of a request that differ from one purpose to another.
pub(super) struct Query {
    pub(super) purpose: Purpose,
    pub(super) prompt: Value,
    pub(super) context: Value,
    pub(super) output: Value,
    pub(super) route: Option<Value>,
    /// `questions` for a request of kind `decide`, `recall` for one of kind `recall`.
    pub(super) details: Option<Value>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    /// The cell's own answer.
    Answer(EffectKind),
    /// That, or a call of one of its tools.
    Turn(EffectKind),
    Compaction,
    Rerank,
}

impl Purpose {
    fn kind(self) -> EffectKind {
        match self {
            Purpose::Answer(kind) | Purpose::Turn(kind) => kind,
            Purpose::Compaction | Purpose::Rerank => EffectKind::Decide,
        }
    }

    fn context_too_large(self, size: usize, max: usize) -> Reason<'static> {
        let purpose = match self {
            Purpose::Answer(EffectKind::Recall) => "recall",
            Purpose::Answer(_) | Purpose::Turn(_) => return Reason::ContextTooLarge { size, max },
            Purpose::Compaction => "compaction",
            Purpose::Rerank => "recall rerank",
        };
        Reason::OtherContextTooLarge { purpose, size, max }
    }
}

impl Run<'_> {
    pub(super) fn max_context_bytes(&self, dispatch: &Dispatch) -> usize {
        dispatch.limits().max_context_bytes.unwrap_or(self.budgets.max_context_bytes)
    }

    fn max_output_bytes(&self, dispatch: &Dispatch) -> usize {
        dispatch.limits().max_output_bytes.unwrap_or(self.budgets.max_output_bytes)
    }

    /// Asks until `bind` accepts a response or the attempts run out. Also gives the request's digest.
    pub(super) fn ask<T>(
        &mut self,
        at: &Activation,
        dispatch: &Dispatch,
        query: Query,
        bind: impl Fn(&Value) -> Result<T, String>,
    ) -> Step<(T, Digest)> {
        let (purpose, context_size, max) =
            (query.purpose, query.context.size(), self.max_context_bytes(dispatch));
        if context_size > max {
            return Err(purpose.context_too_large(context_size, max).into());
        }
        let mut request = self.request(at, dispatch, query);
        request.deadline = self.deadline(&request);
        if let Some(error) = self.final_failure(&request) {
            return Err(error.into());
        }
        let mut attempts_left = if purpose == Purpose::Compaction { 1 } else { dispatch.attempts() };
        let max_bytes = self.max_output_bytes(dispatch);
        let accepts = |response: &Value| {
            response.size() <= max_bytes && bind(response).is_ok() && !at.breaks_ensure(response)
        };
        loop {
            self.pay_for_attempt(context_size)?;
            attempts_left -= 1;
            request.attempts_left = attempts_left;
            let call = if purpose == Purpose::Compaction {
                Call::Compaction(&request)
            } else {
                Call::Model(&request)
            };
            let effect = self.effect(at.path, call, &accepts)?;
            let (response, retryable) = (effect.result.clone(), effect.retryable);
            let answer = response.as_ref().ok().cloned();
            let bound = response.and_then(|response| {
                self.pay_for_response(&response, dispatch)?;
                bind(&response).map_err(|message| Error::new(ErrorCode::EffectUnparseable, message))
            });
            match bound {
                Err(Error { code, message }) if retryable && attempts_left > 0 => {
                    // An outage says nothing about the answer before it.
                    if answer.is_some() || code == ErrorCode::EffectUnparseable {
                        request.refused = Some(Refused { answer, fault: message });
                    }
                }
                _ => return Ok((bound?, request.digest)),
            }
        }
    }

    /// The attempts of an `ensure` are cells of their own, and must not send again what `retry` would not.
    fn final_failure(&self, request: &Request) -> Option<Error> {
        let is_attempt = || request.document.get("prompt").and_then(Value::as_str) == Some(ANSWER_PROMPT);
        let last =
            self.ledger.effects.last().filter(|it| it.request_digest == request.digest && !it.retryable)?;
        last.result.clone().err().filter(|_| is_attempt())
    }

    fn request(&self, at: &Activation, dispatch: &Dispatch, query: Query) -> Request {
        let kind = query.purpose.kind();
        let budget = value!({
            "maxContextBytes": self.max_context_bytes(dispatch),
            "maxOutputBytes": self.max_output_bytes(dispatch),
        });
        let document = Value::from(Map::of_present([
            ("budget", Some(budget)),
            ("cellId", Some(at.id().into())),
            ("context", Some(query.context)),
            ("contract", Some("algal.effect.v1".into())),
            ("kind", Some(kind.as_str().into())),
            ("output", Some(query.output)),
            ("prompt", Some(query.prompt)),
            (if kind == EffectKind::Recall { "recall" } else { "questions" }, query.details),
            ("route", query.route),
        ]));
        let timeout = dispatch.limits().max_effect_ms.map(Duration::from_millis);
        Request {
            digest: document.digest(),
            document,
            kind,
            cell_id: at.id().clone(),
            path: at.path.clone(),
            timeout,
            deadline: None,
            cancel: self.runtime.services.cancel.clone().unwrap_or_default(),
            may_call_tools: query.purpose == Purpose::Turn(kind),
            refused: None,
            token_limit: None,
            attempts_left: 0,
            beside: self.runtime.services.beside.clone(),
        }
    }

    fn pay_for_attempt(&mut self, context_size: usize) -> Step<()> {
        if self.ledger.work.agent_calls >= self.budgets.max_agent_calls {
            return Err(Reason::NoCallsLeft.into());
        }
        self.ledger.work.agent_calls += 1;
        self.ledger.charge(tariff::attempt(context_size));
        Ok(())
    }

    fn pay_for_response(&mut self, response: &Value, dispatch: &Dispatch) -> Result<()> {
        let (size, max) = (response.size(), self.max_output_bytes(dispatch));
        if size > max {
            return Err(Reason::AnswerTooLarge { size, max }.into());
        }
        self.ledger.charge(tariff::bytes(size));
        Ok(())
    }
}
