//! A limit that many runs share, and the reservations of their requests in flight.

use std::fmt;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

use algal_contract::money::{Money, MostTokens, Price, REPLY_TOKENS};

use super::Spending;
use crate::Cancel;

/// The last of the money buys a shorter reply, but one shorter than this would most likely be cut off.
const LEAST_REPLY_TOKENS: u64 = 256;

/// What any number of runs, on any threads, have spent and may spend. Its clones share that.
///
/// Each live model request first reserves its worst case, and waits if only other requests in flight are in its way. One
/// that cannot fit is not sent, and its run is suspended. A call that does not say what it used keeps its reservation.
#[derive(Clone, Debug, Default)]
pub struct Allowance(Arc<Shared>);

#[derive(Debug, Default)]
struct Shared {
    max_cost: Option<Money>,
    max_calls: Option<u64>,
    state: Mutex<State>,
    settled: Condvar,
}

#[derive(Debug, Default)]
struct State {
    spent: Spending,
    /// The money of `spent`, and the worst case of each call whose cost is not known.
    charged: Money,
    in_flight: u64,
    reserved: Money,
    /// The most by which a call has passed its worst case, as at a server that adds a prompt of its own.
    margin: Money,
    waiting: usize,
    shortfall: Option<Shortfall>,
}

/// Why an [`Allowance`] refused a request. It displays as a sentence.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Shortfall {
    /// All its calls have been made.
    Calls {
        /// How many that is.
        limit: u64,
    },
    /// The request could have cost more than was left.
    Money {
        /// Its worst case.
        needed: Money,
        /// What had not been spent.
        left: Money,
        /// The limit.
        limit: Money,
    },
}

/// What a request could cost.
#[derive(Clone, Copy)]
pub(crate) struct Claim {
    pub(crate) price: Price,
    pub(crate) most: MostTokens,
}

/// Why a request has no reservation.
pub(crate) enum Denied {
    Exhausted,
    /// It was not to wait, or was cancelled while it did.
    NotNow,
}

/// A request's place in an allowance. Dropping it gives the place back.
pub(crate) struct Reservation {
    allowance: Allowance,
    worst: Money,
    amount: Money,
    /// The limit on the reply that the worst case rests on, if the executor has none of its own.
    pub(crate) token_limit: Option<u64>,
}

impl Allowance {
    /// With neither limit, it only counts.
    pub fn new(max_cost: Option<Money>, max_calls: Option<u64>) -> Allowance {
        Allowance(Arc::new(Shared { max_cost, max_calls, ..Shared::default() }))
    }

    /// Its limit on money.
    pub fn max_cost(&self) -> Option<Money> {
        self.0.max_cost
    }

    /// The total of the calls that have ended.
    pub fn spent(&self) -> Spending {
        self.state().spent
    }

    /// What counts against its limit: that, with the worst case of each call whose cost is not known.
    pub fn charged(&self) -> Money {
        self.state().charged
    }

    /// The money and the calls that would count against its limits if no request in flight were heard of again.
    #[doc(hidden)]
    pub fn at_stake(&self) -> (Money, u64) {
        let state = self.state();
        (state.charged + state.reserved, state.spent.calls + state.in_flight)
    }

    /// Whether it has refused a request. A cheaper one may still fit.
    pub fn is_exhausted(&self) -> bool {
        self.shortfall().is_some()
    }

    /// Why it last refused one.
    pub fn shortfall(&self) -> Option<Shortfall> {
        self.state().shortfall
    }

    /// A request with no `claim` is free. One with no `patience` is only a guess at what its run will ask, so it
    /// neither waits nor exhausts the allowance.
    pub(crate) fn reserve(
        &self,
        claim: Option<Claim>,
        patience: Option<&Cancel>,
    ) -> Result<Reservation, Denied> {
        if let Some(reservation) = self.take(&mut self.state(), claim, false) {
            return Ok(reservation);
        }
        let (cancel, allowance) = (patience.ok_or(Denied::NotNow)?, self.clone());
        let _waking = cancel.on_cancel(move || allowance.wake(&allowance.state()));
        let mut state = self.state();
        loop {
            let is_alone = state.in_flight == 0;
            if let Some(reservation) = self.take(&mut state, claim, is_alone) {
                return Ok(reservation);
            }
            if let Some(shortfall) = self.shortfall_of(&state, claim) {
                state.shortfall = Some(shortfall);
                return Err(Denied::Exhausted);
            }
            if cancel.is_cancelled() {
                return Err(Denied::NotNow);
            }
            state.waiting += 1;
            state = self.0.settled.wait(state).unwrap_or_else(PoisonError::into_inner);
            state.waiting -= 1;
        }
    }

    /// A reservation, if there is room for one beside those in flight.
    fn take(&self, state: &mut State, claim: Option<Claim>, may_shorten: bool) -> Option<Reservation> {
        if self.0.max_calls.is_some_and(|limit| state.spent.calls + state.in_flight >= limit) {
            return None;
        }
        let (mut worst, mut amount, mut token_limit) = (Money::ZERO, Money::ZERO, None);
        if let Some((limit, claim)) = self.0.max_cost.zip(claim) {
            let room = limit.saturating_sub(state.charged + state.reserved);
            let affordable =
                claim.price.affordable_output(claim.most.input, room.saturating_sub(state.margin));
            let reply =
                if may_shorten { affordable.clamp(LEAST_REPLY_TOKENS, REPLY_TOKENS) } else { REPLY_TOKENS };
            (worst, token_limit) = (claim.worst(reply), claim.most.output.is_none().then_some(reply));
            amount = Some(worst + state.margin).filter(|amount| *amount <= room)?;
        }
        state.in_flight += 1;
        state.reserved += amount;
        Some(Reservation { allowance: self.clone(), worst, amount, token_limit })
    }

    /// Why the request would not fit even if all those in flight came to nothing.
    fn shortfall_of(&self, state: &State, claim: Option<Claim>) -> Option<Shortfall> {
        if let Some(limit) = self.0.max_calls.filter(|limit| state.spent.calls >= *limit) {
            return Some(Shortfall::Calls { limit });
        }
        let (limit, claim) = self.0.max_cost.zip(claim)?;
        let (needed, left) =
            (claim.worst(LEAST_REPLY_TOKENS) + state.margin, limit.saturating_sub(state.charged));
        (needed > left).then_some(Shortfall::Money { needed, left, limit })
    }

    /// Adds a call that had no reservation.
    pub(crate) fn add(&self, spending: Spending) {
        self.state().spent += spending;
    }

    /// Taking the state shows that a waiter is either asleep or has yet to look.
    fn wake(&self, state: &State) {
        if state.waiting > 0 {
            self.0.settled.notify_all();
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Claim {
    fn worst(self, reply_tokens: u64) -> Money {
        self.price.most(self.most.input, self.most.output.unwrap_or(reply_tokens))
    }
}

impl Reservation {
    /// Whether a reply was cut off by a limit that had been lowered for lack of money. A server that has ignored the
    /// limit still gives an answer.
    pub(crate) fn has_cut_off(&self, tokens_out: u64, is_answer: bool) -> bool {
        let lowered = self.token_limit.filter(|limit| *limit < REPLY_TOKENS);
        lowered.is_some_and(|limit| tokens_out == limit || (tokens_out > limit && !is_answer))
    }

    /// Puts what the call cost in the place of its worst case.
    pub(crate) fn settle(self, spending: Spending, price: Option<&Price>, was_cut_off: bool) {
        let (mut state, cost) = (self.allowance.state(), spending.money.unwrap_or_default());
        state.spent += spending;
        state.charged += if spending.unpriced > 0 { cost.max(self.amount) } else { cost };
        let Some((limit, price)) = self.allowance.0.max_cost.zip(price) else { return };
        state.margin = state.margin.max(cost.saturating_sub(self.worst));
        if was_cut_off {
            let needed = price.most(spending.tokens_in, REPLY_TOKENS);
            state.shortfall =
                Some(Shortfall::Money { needed, left: limit.saturating_sub(state.charged), limit });
        }
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        let mut state = self.allowance.state();
        state.in_flight -= 1;
        state.reserved = state.reserved.saturating_sub(self.amount);
        self.allowance.wake(&state);
    }
}

impl fmt::Display for Shortfall {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Shortfall::Calls { limit } => {
                write!(formatter, "the limit on model calls, {limit}, has been reached")
            }
            Shortfall::Money { needed, left, limit } => {
                write!(formatter, "the next request could cost {needed}, and {left} is left of {limit:#}")
            }
        }
    }
}
