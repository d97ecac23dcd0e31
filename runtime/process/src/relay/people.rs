//! Decisions and settlements. Each can be checked first, so that a keeper records none that is refused.

use algal_contract::{Digest, Error, ErrorCode, Map, Result, Value};
use algal_runtime::durable::{Answer, Binding, Foreseen};
use algal_runtime::{Reply, Time};

use super::{Relay, State, Unsettled};
use crate::approval::{Decision, Offer, Verdict};
use crate::events::Attributed;
use crate::settlement::{self, Settlement, check_is_taken};

impl Relay {
    /// As [`Claim::awaits`](crate::Claim::awaits).
    pub fn awaits(&self, proposal: Digest, decision: Decision, now: Time) -> Result<bool> {
        let earlier = self.verdicts.get(&proposal).copied();
        // Two decisions can come before the run has moved on from the first.
        let question = self.question().filter(|it| !self.verdicts.contains_key(&it.proposal));
        Offer { proposal, decision, now }.is_awaited(&self.head().record, question, earlier)
    }

    /// Records a decision, and says whether it is new.
    pub fn decide(&mut self, proposal: Digest, decision: &Attributed<Decision>, now: Time) -> Result<bool> {
        let is_new = self.awaits(proposal, decision.what, now)?;
        if is_new {
            self.conclude(proposal, Verdict::Decided(decision.what), decision.members(), now);
        }
        Ok(is_new)
    }

    /// Refuses what [`settle`](Self::settle) would.
    pub fn check_settlement(
        &self,
        key: Option<Digest>,
        settlement: &Attributed<Settlement>,
        now: Time,
    ) -> Result<()> {
        self.settled(key, settlement, now).map(drop)
    }

    /// As [`Claim::settle`](crate::Claim::settle).
    pub fn settle(
        &mut self,
        key: Option<Digest>,
        settlement: &Attributed<Settlement>,
        now: Time,
    ) -> Result<()> {
        let (record, answer) = self.settled(key, settlement, now)?;
        self.ledger.answers.extend(answer);
        self.acts.extend(record.as_map().map(|it| it.with("event", settlement::EVENT).into()));
        self.ledger.settlements.push(record);
        self.state = State::Running;
        Ok(())
    }

    pub(super) fn conclude(&mut self, proposal: Digest, verdict: Verdict, details: Map, now: Time) {
        self.verdicts.insert(proposal, verdict);
        self.acts.push(
            details
                .with("event", verdict.event())
                .with("proposal", proposal)
                .with("at", now.to_string())
                .into(),
        );
    }

    fn settled(
        &self,
        key: Option<Digest>,
        settlement: &Attributed<Settlement>,
        now: Time,
    ) -> Result<(Value, Option<Answer>)> {
        let refusal = |why| {
            Error::new(
                ErrorCode::CapabilityDenied,
                format!("the process `{}` {why}", self.head().record.name),
            )
        };
        let (Unsettled { turn, key: own, executor, .. }, engine) =
            self.unsettled().zip(self.engine.as_ref()).ok_or_else(|| refusal("has no call to settle"))?;
        if key.is_some_and(|key| key != *own) {
            return Err(refusal("has no unsettled call with that key; look at it first"));
        }
        let call = Binding {
            request_digest: turn.digest,
            idempotency_key: *own,
            executor: executor.clone(),
            configuration_digest: turn.digest,
            is_read: false,
            is_local: false,
        };
        let record = settlement.record(&self.records.0, Some(&call), now);
        let answer = settlement
            .what
            .effect(&call, &record, &engine.signatures)?
            .map(|effect| Answer { turn: turn.clone(), effect });
        if let Some(answer) = answer.as_ref().filter(|it| it.effect.result.is_ok()) {
            let receipt = match self.foresee(Some(answer), false)? {
                Foreseen::Ended(receipt) => Some(receipt),
                // Only a run that has stopped has a receipt to look at.
                Foreseen::Needs(calls) => {
                    let stop = Answer {
                        turn: calls[0].turn.clone(),
                        effect: calls[0].ending("", Reply::suspend("")),
                    };
                    let answers = self.ledger.answers.iter().chain([answer, &stop]).collect();
                    if let Foreseen::Ended(it) = self.course.foresee(engine, answers, &[], false)? {
                        Some(it)
                    } else {
                        None
                    }
                }
            };
            let place = receipt
                .as_ref()
                .and_then(|it| Some((it, it.effects.iter().rposition(|it| *it == answer.effect)?)));
            place.map_or(Ok(()), |(receipt, known)| check_is_taken(receipt, known))?;
        }
        Ok((record, answer))
    }
}
