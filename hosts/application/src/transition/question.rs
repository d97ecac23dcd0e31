//! What the investigator or the planner is asked.

use algal::{Digest, Map, Value, value};

use super::MAX_RECORDS;
use crate::belief::{Beliefs, Offer, Standing, chosen};
use crate::folder::{Compiled, Policy};
use crate::kernel::Kernel;
use crate::stored::{Intent, State};

/// The most probes, and the most procedures, that may be under way. Each has its own room, so that runs which wait for
/// a person cannot keep the application from observing. A policy is shown no more at once.
const MAX_ACTIVE: usize = 64;

pub(crate) struct Question<'a> {
    pub(super) policy: &'a Compiled,
    pub(super) offers: Vec<Offer>,
    /// All that it is given beside the options.
    rest: Map,
    /// How many of its choices can be taken now.
    room: usize,
}

impl<'a> Question<'a> {
    /// `None` if there is nothing to choose from, or no room for a choice.
    pub(crate) fn of(
        policy: Policy,
        beliefs: &Beliefs<'a>,
        standings: &[Standing],
        state: &State,
    ) -> Option<Question<'a>> {
        let is_own = |intent: &&Intent| {
            Policy::named(&intent.name).is_none() && intent.premise.is_some() == (policy == Policy::Planner)
        };
        let active = Vec::from_iter(state.intents.iter().filter(is_own).map(Intent::slot));
        let (mut offers, room) = (beliefs.offers(policy, standings), MAX_ACTIVE.saturating_sub(active.len()));
        let has_room = beliefs.held.len() + active.len() < MAX_RECORDS || policy == Policy::Investigator;
        offers.retain(|offer| {
            !active.contains(&offer.id) && (has_room || beliefs.held.contains_key(&offer.id))
        });
        if offers.is_empty() || room == 0 {
            return None;
        }
        let compiled = beliefs.edition.policy(policy);
        let rest = beliefs.shown_to(compiled, standings, Vec::new()).as_map()?.clone();
        let context = context(compiled, &rest);
        let declined = state.declined.get(&policy).filter(|it| it.context == context);
        offers.retain(|offer| declined.is_none_or(|it| !it.options.contains(&offer.shown.digest())));
        (!offers.is_empty()).then_some(Question { policy: compiled, offers, rest, room })
    }

    pub(super) fn context(&self) -> Digest {
        context(self.policy, &self.rest)
    }

    /// For a policy that runs as a process. What it turns down makes way for the other options.
    pub(super) fn arguments(&self) -> Value {
        self.showing(&self.offers[..self.offers.len().min(self.room)])
    }

    /// What a pure policy chooses, and why it chose nothing of some options if it failed on those. It is shown page
    /// after page, or what it passes over would hide the rest.
    pub(super) fn answer(&self, kernel: &Kernel) -> (Vec<String>, Option<String>) {
        let (mut ids, mut failure) = (Vec::new(), None);
        for page in self.offers.chunks(MAX_ACTIVE) {
            let arguments = self.showing(page);
            match kernel.compute(self.policy, &arguments).and_then(|it| chosen(&it, options(&arguments))) {
                Ok(own) => ids.extend(own.into_iter().take(self.room - ids.len())),
                Err(why) => failure = failure.or(Some(why)),
            }
            if ids.len() == self.room {
                break;
            }
        }
        (ids, failure)
    }

    fn showing(&self, offers: &[Offer]) -> Value {
        self.rest.with("options", offers.iter().map(|offer| &offer.shown).collect::<Value>()).into()
    }
}

/// What stands for a policy and all that it is given beside the options.
pub(super) fn context(policy: &Compiled, arguments: &Map) -> Digest {
    value!([policy.identity, arguments.without("options")]).digest()
}

/// The options among a policy's arguments.
pub(crate) fn options(arguments: &Value) -> &[Value] {
    arguments.get("options").and_then(Value::as_list).map_or(&[], |list| list)
}

/// Why work that is on offer has not been chosen, unless the policy meant that.
pub(crate) fn trouble(
    kernel: &Kernel,
    policy: Policy,
    beliefs: &Beliefs,
    standings: &[Standing],
    state: &State,
) -> Option<String> {
    let offers = beliefs.offers(policy, standings);
    let is_new = |offer: &Offer| offer.finding.is_some() && !beliefs.held.contains_key(&offer.id);
    if beliefs.held.len() >= MAX_RECORDS && offers.iter().any(is_new) {
        return Some(format!("the memory has its limit of {MAX_RECORDS} records, so no new row is offered"));
    }
    match beliefs.edition.policy(policy).reach.is_pure() {
        true => Question::of(policy, beliefs, standings, state)?.answer(kernel).1,
        false => state.declined.get(&policy).filter(|_| !offers.is_empty())?.failure.clone(),
    }
}
