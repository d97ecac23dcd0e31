//! Deciding, as part of each change, what work is wanted next.

use algal::{Digest, Result, Value, value};

use super::{Draft, MAX_RECORDS};
use crate::belief::{Beliefs, Offer, Standing, chosen};
use crate::folder::Policy;
use crate::kernel::refuse;
use crate::stored::{Consequence, Intent, Premise, State, Versions};

/// The most probes, and the most procedures, that may be under way. Each has its own room, so that runs which wait for
/// a person cannot keep the application from observing.
const MAX_ACTIVE: usize = 64;

/// What a policy is asked, if anything.
pub(crate) struct Question {
    offers: Vec<Offer>,
    pub(crate) arguments: Value,
    /// The digest of the program and of all that it is given beside the options.
    context: Digest,
    /// How many of its choices can be taken now.
    room: usize,
}

impl Question {
    pub(crate) fn of(
        policy: Policy,
        beliefs: &Beliefs,
        standings: &[Standing],
        state: &State,
    ) -> Option<Question> {
        let is_own = |intent: &&Intent| {
            Policy::named(&intent.name).is_none() && intent.premise.is_some() == (policy == Policy::Planner)
        };
        let active = Vec::from_iter(state.intents.iter().filter(is_own).map(Intent::slot));
        let mut offers = beliefs.offers(policy, standings);
        let has_room = beliefs.held.len() + active.len() < MAX_RECORDS || policy == Policy::Investigator;
        offers.retain(|offer| {
            !active.contains(&offer.id) && (has_room || beliefs.held.contains_key(&offer.id))
        });
        if offers.is_empty() {
            return None;
        }
        let compiled = beliefs.edition.policy(policy);
        let rest = beliefs.shown_to(compiled, standings, Vec::new());
        let context = value!([compiled.identity, &rest]).digest();
        let declined = state.declined.get(&policy).filter(|it| it.context == context);
        offers.retain(|offer| declined.is_none_or(|it| !it.options.contains(&offer.shown.digest())));
        let room = MAX_ACTIVE.saturating_sub(active.len());
        // A pure policy is asked at every change and sees all, or what it passes over would hide the rest.
        offers.truncate(if compiled.reach.is_pure() && room > 0 { MAX_RECORDS } else { room });
        let options = offers.iter().map(|offer| &offer.shown).collect::<Value>();
        let arguments = rest.as_map()?.with("options", options).into();
        (!offers.is_empty()).then_some(Question { offers, arguments, context, room })
    }
}

/// The options among a policy's arguments.
pub(crate) fn options(arguments: &Value) -> &[Value] {
    arguments.get("options").and_then(Value::as_list).map_or(&[], |list| list)
}

impl Draft<'_, '_> {
    pub(super) fn plan(&mut self) -> Result<()> {
        let edition = self.edition.clone();
        let beliefs = Beliefs::of(self.kernel, &edition, &self.memory)?;
        let standings = beliefs.standings();
        for Standing { name, status, .. } in &standings {
            if self.state.statuses.insert(name.clone(), *status) != Some(*status) {
                self.note(Consequence::Became { name: name.clone(), status: *status });
            }
        }
        self.drop_unwanted(&beliefs, &standings);
        for policy in [Policy::Investigator, Policy::Planner] {
            let is_thinking = self.state.intents.iter().any(|intent| intent.name == policy.as_str());
            let question = Question::of(policy, &beliefs, &standings, &self.state).filter(|_| !is_thinking);
            let (Some(Question { offers, arguments, room, .. }), compiled) =
                (question, edition.policy(policy))
            else {
                continue;
            };
            if compiled.reach.is_pure() {
                // A policy that fails chooses nothing, and the account says why.
                let ids =
                    self.kernel.compute(compiled, &arguments).and_then(|it| chosen(&it, options(&arguments)));
                self.accept(&Vec::from_iter(ids.into_iter().flatten().take(room)), &offers)?;
            } else {
                self.intend(policy.as_str(), arguments, Versions::new(), None)?;
            }
        }
        Ok(())
    }

    /// Takes what a policy's process chose, as far as that is still on offer.
    pub(super) fn heed(
        &mut self,
        intent: &Intent,
        policy: Policy,
        choice: Result<Vec<String>, String>,
    ) -> Result<()> {
        let (edition, asked) = (self.edition.clone(), self.kernel.value(intent.arguments)?);
        let beliefs = Beliefs::of(self.kernel, &edition, &self.memory)?;
        let Some(now) = Question::of(policy, &beliefs, &beliefs.standings(), &self.state) else {
            return Ok(());
        };
        let rest = asked.as_map().map(|all| all.without("options")).unwrap_or_default();
        let program = self.kernel.edition(intent.revision)?.policy(policy).identity;
        if value!([program, rest]).digest() != now.context {
            return Ok(());
        }
        let (ids, failure) = choice.map_or_else(|why| (Vec::new(), Some(why)), |ids| (ids, None));
        let offers = now.offers.into_iter().filter(|offer| options(&asked).contains(&offer.shown));
        let (taken, left): (Vec<_>, Vec<_>) = offers.partition(|offer| ids.contains(&offer.id));
        let earlier = self.state.declined.remove(&policy).filter(|it| it.context == now.context);
        let mut options = earlier.map(|it| it.options).unwrap_or_default();
        options.extend(left.iter().map(|offer| offer.shown.digest()));
        let live =
            Vec::from_iter(beliefs.offers(policy, &beliefs.standings()).iter().map(|it| it.shown.digest()));
        options.retain(|option| live.contains(option));
        if !options.is_empty() {
            self.state
                .declined
                .insert(policy, crate::stored::Declined { context: now.context, options, failure });
        }
        self.state.memory = self.kernel.put(&self.memory)?;
        self.accept(&ids, &taken)
    }

    pub(super) fn request(&mut self, probes: &[String]) -> Result<()> {
        let beliefs = self.beliefs()?;
        let offer = |name: &String| match beliefs.investigation(name, &[]) {
            Some(offer) => Ok(offer),
            None => refuse(algal::options::suggest(
                "probe",
                name,
                self.edition.definition.probes.keys().map(|it| &**it),
            )),
        };
        let offers = probes.iter().map(offer).collect::<Result<Vec<_>>>()?;
        self.accept(probes, &offers)
    }

    fn accept(&mut self, ids: &[String], offers: &[Offer]) -> Result<()> {
        for offer in ids.iter().filter_map(|id| offers.iter().find(|offer| offer.id == *id)) {
            if self.state.intents.iter().all(|intent| intent.slot() != offer.id) {
                let memory = self.state.memory;
                let premise =
                    offer.finding.clone().map(|it| Premise { row: it.row, proof: it.proof, memory });
                self.intend(&offer.name, offer.arguments.clone(), offer.scope.clone(), premise)?;
            }
        }
        Ok(())
    }

    fn intend(
        &mut self,
        name: &str,
        arguments: Value,
        scope: Versions,
        premise: Option<Premise>,
    ) -> Result<()> {
        let State { sequence, previous, change, revision, consequences, .. } = &self.state;
        // A process's name enters its idempotency keys, so no other history may arrive at the same.
        let seed = value!([
            previous.map_or(Value::Null, Value::from),
            &*change.key,
            &*change.at,
            consequences.len()
        ]);
        let process = format!("{}-{sequence}-{:.16}", name.replace('_', "-"), seed.digest().hex());
        let arguments = self.kernel.keep(algal::store::Shelf::Values, arguments)?;
        let intent = Intent {
            process: process.clone(),
            name: name.into(),
            revision: *revision,
            arguments,
            scope,
            premise,
        };
        self.state.intents.push(intent);
        self.note(Consequence::Intended { name: name.into(), process });
        Ok(())
    }

    fn drop_unwanted(&mut self, beliefs: &Beliefs, standings: &[Standing]) {
        let state = &self.state;
        let is_unwanted = |intent: &&Intent| {
            state.change.unstarted.contains(&intent.process) && !is_wanted(intent, beliefs, standings, state)
        };
        let unwanted = Vec::from_iter(state.intents.iter().filter(is_unwanted).cloned());
        self.state.intents.retain(|intent| !unwanted.contains(intent));
        for Intent { name, process, .. } in unwanted {
            self.note(Consequence::Dropped { name, process });
        }
    }
}

/// Whether the grounds on which an intent was formed still hold.
pub(crate) fn is_wanted(intent: &Intent, beliefs: &Beliefs, standings: &[Standing], state: &State) -> bool {
    let has_stayed = intent.scope.iter().all(|(scope, version)| beliefs.versions.get(scope) == Some(version));
    let is_same = |arguments: Option<Value>| arguments.is_some_and(|it| it.digest() == intent.arguments);
    let holds = || match (&intent.premise, Policy::named(&intent.name)) {
        (Some(premise), _) => {
            let own = standings.iter().filter(|standing| standing.name == intent.name);
            own.flat_map(Standing::applicable).any(|finding| finding.row == premise.row)
        }
        (None, Some(policy)) => {
            is_same(Question::of(policy, beliefs, standings, state).map(|it| it.arguments))
        }
        (None, None) => is_same(beliefs.probe_arguments(&intent.name)),
    };
    intent.revision == state.revision && has_stayed && holds()
}
