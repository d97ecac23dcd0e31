//! What happens before and after each live model request: reserving its worst case, and charging what it cost.

use std::sync::Arc;

use algal_contract::money::{Price, Tokens};
use algal_contract::{Error, ErrorCode, Reason, Result};

use super::{Activity, EffectKind, Executor, NOBODY, Reply, Request, Services};
use crate::spending::{Allowance, Claim, Denied, Prices, Reservation, Spending, prices};

/// What a runtime knows of money.
#[derive(Clone, Default)]
pub(crate) struct Meter {
    pub(crate) prices: Arc<Prices>,
    /// A request must fit in each.
    pub(crate) allowances: Vec<Allowance>,
    /// It counts one run, beside an allowance that others share.
    pub(crate) tally: Option<Allowance>,
}

/// Whether a request may be sent.
pub(crate) enum Admission {
    /// With a reservation in each allowance, if the request is for a model.
    Granted(Vec<Reservation>),
    /// This stands for its answer.
    Refused(Error),
}

impl Meter {
    /// Fails for an executor whose cost could not be held to the limit.
    pub(crate) fn check(&self, executor: &dyn Executor, kind: EffectKind) -> Result<()> {
        if !self.limits_cost()
            || !kind.is_for_model()
            || executor.is_script()
            || self.price(executor).is_some()
        {
            return Ok(());
        }
        let message = format!("the executor `{}` has no `price`, which a limit on cost needs", executor.id());
        Err(Error::new(ErrorCode::EffectUnbound, message))
    }

    fn limits_cost(&self) -> bool {
        self.allowances.iter().any(|allowance| allowance.max_cost().is_some())
    }

    fn price(&self, executor: &dyn Executor) -> Option<&Price> {
        self.prices.get(executor.id()).filter(|_| !executor.is_script())
    }
}

impl Services {
    /// One that `is_early` is refused unless it fits at once.
    pub(crate) fn admit(&self, request: &Request, is_early: bool) -> Admission {
        let Some(executor) = self.metered(request).filter(|_| !self.meter.allowances.is_empty()) else {
            return Admission::Granted(Vec::new());
        };
        if let Err(lack) = self.meter.check(executor, request.kind) {
            return Admission::Refused(lack);
        }
        let price = self.meter.price(executor).filter(|it| self.meter.limits_cost() && !it.is_free());
        let claim = price.map(|&price| Claim { price, most: executor.most_tokens(request) });
        let reserve =
            |allowance: &Allowance| allowance.reserve(claim, (!is_early).then_some(&request.cancel));
        match self.meter.allowances.iter().map(reserve).collect() {
            Ok(reservations) => Admission::Granted(reservations),
            Err(Denied::Exhausted) => Admission::Refused(Reason::AllowanceSpent.into()),
            Err(Denied::NotNow) => Admission::Refused(Reason::Cancelled.into()),
        }
    }

    /// Has `ask` make the call, and charges for it.
    pub(crate) fn pay_for(
        &self,
        request: &Request,
        reservations: Vec<Reservation>,
        ask: impl FnOnce(&Request) -> Result<Reply>,
    ) -> Result<Reply> {
        let Some(executor) = self.metered(request) else { return ask(request) };
        let mut reply = match reservations.iter().filter_map(|it| it.token_limit).min() {
            None => ask(request)?,
            token_limit => ask(&Request { token_limit, ..request.clone() })?,
        };
        let price = self.meter.price(executor);
        let spending = spending_of(&reply, executor, price);
        let is_answer = reply.result.is_ok();
        for reservation in reservations {
            // The program is not to see a failure that more money would have prevented.
            let was_cut_off = reservation.has_cut_off(spending.tokens_out, is_answer);
            if was_cut_off {
                reply.result = Err(Reason::AllowanceSpent.into());
            }
            reservation.settle(spending, price, was_cut_off);
        }
        if spending.calls > 0 {
            self.meter.tally.iter().for_each(|tally| tally.add(spending));
            self.tell(Activity::Paid { path: &request.path, spending });
        }
        Ok(reply)
    }

    /// The executor of a request, if that is a model or a script that stands for one.
    fn metered(&self, request: &Request) -> Option<&dyn Executor> {
        let executor = self.route(request).filter(|it| request.kind.is_for_model() && it.id() != NOBODY)?;
        Some(&**executor)
    }
}

fn spending_of(reply: &Reply, executor: &dyn Executor, price: Option<&Price>) -> Spending {
    // A model may go on with a request that nobody waits for.
    let was_not_made = |error| prices::was_not_made(error) && Reason::of(error) != Some(Reason::Cancelled);
    let was_refused = || reply.not_taken.is_some() || reply.result.as_ref().is_err_and(was_not_made);
    if reply.cached || (reply.is_free.unwrap_or_else(was_refused) && reply.usage.is_none()) {
        Spending::default()
    } else if executor.is_script() {
        Spending { calls: 1, ..Spending::default() }
    } else {
        let cache =
            Tokens { cached_input: reply.cached_input, cache_write: reply.cache_write, ..Tokens::default() };
        prices::of_call(price, reply.usage.as_ref(), cache)
    }
}
