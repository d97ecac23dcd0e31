//! Deciding, as part of each change, what work is wanted next.

use algal::{Result, Value, value};

use super::question::context;
use super::{Draft, Question, options};
use crate::belief::{Beliefs, Offer, Standing};
use crate::folder::Policy;
use crate::kernel::refuse;
use crate::stored::{Consequence, Declined, Intent, Premise, State, Versions};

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
        let before = self.state.clone();
        self.drop_unstarted(|intent| !is_wanted(intent, &beliefs, &standings, &before));
        for policy in [Policy::Investigator, Policy::Planner] {
            let is_thinking = self.state.intents.iter().any(|intent| intent.name == policy.as_str());
            match Question::of(policy, &beliefs, &standings, &self.state).filter(|_| !is_thinking) {
                Some(question) if question.policy.reach.is_pure() => {
                    self.accept(&question.answer(self.kernel).0, &question.offers)?
                }
                Some(question) => {
                    self.intend(policy.as_str(), question.arguments(), Versions::new(), None)?
                }
                None => {}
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
        let (standings, old) = (beliefs.standings(), self.kernel.edition(intent.revision)?);
        let context = context(old.policy(policy), &asked.as_map().cloned().unwrap_or_default());
        let now = Question::of(policy, &beliefs, &standings, &self.state);
        let Some(now) = now.filter(|now| now.context() == context) else { return Ok(()) };
        let (ids, failure) = choice.map_or_else(|why| (Vec::new(), Some(why)), |ids| (ids, None));
        let offers = now.offers.into_iter().filter(|offer| options(&asked).contains(&offer.shown));
        let (taken, left): (Vec<_>, Vec<_>) = offers.partition(|offer| ids.contains(&offer.id));
        let earlier = self.state.declined.remove(&policy).filter(|it| it.context == context);
        let mut options = earlier.map(|it| it.options).unwrap_or_default();
        options.extend(left.iter().map(|offer| offer.shown.digest()));
        let live = Vec::from_iter(beliefs.offers(policy, &standings).iter().map(|it| it.shown.digest()));
        options.retain(|option| live.contains(option));
        if !options.is_empty() {
            self.state.declined.insert(policy, Declined { context, options, failure });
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
        self.drop_unstarted(|intent| probes.contains(&intent.name));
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
            is_overtaken: false,
            premise,
        };
        let row = intent.premise.as_ref().map(|premise| premise.row.clone());
        self.state.intents.push(intent);
        self.note(Consequence::Intended { name: name.into(), row, process });
        Ok(())
    }

    fn drop_unstarted(&mut self, is_unwanted: impl Fn(&Intent) -> bool) {
        let State { intents, change, .. } = &mut self.state;
        let unwanted = Vec::from_iter(
            intents.extract_if(.., |it| change.unstarted.contains(&it.process) && is_unwanted(it)),
        );
        for Intent { name, process, .. } in unwanted {
            self.note(Consequence::Dropped { name, process });
        }
    }
}

/// Whether the grounds on which an intent was formed still hold.
pub(crate) fn is_wanted(intent: &Intent, beliefs: &Beliefs, standings: &[Standing], state: &State) -> bool {
    let is_same = |arguments: Option<Value>| arguments.is_some_and(|it| it.digest() == intent.arguments);
    let holds = || match (&intent.premise, Policy::named(&intent.name)) {
        (Some(premise), _) => {
            let own = standings.iter().filter(|standing| standing.name == intent.name);
            own.flat_map(Standing::applicable).any(|finding| finding.row == premise.row)
        }
        (None, Some(policy)) => {
            is_same(Question::of(policy, beliefs, standings, state).map(|it| it.arguments()))
        }
        (None, None) => is_same(beliefs.probe_arguments(&intent.name)),
    };
    intent.revision == state.revision && !intent.is_overtaken && holds()
}
