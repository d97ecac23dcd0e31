//! Where the answer to a call comes from: the receipt being replayed, an earlier run, the cache, or the world.

use std::mem;

use algal_contract::guide::Guide;
use algal_contract::names::unnumbered;
use algal_contract::receipt::Effect;
use algal_contract::{Digest, ErrorCode, Reason, Receipt, Text, Value, value};

use super::ahead::Pace;
use super::{Run, Step, Stop, fail};
use crate::Time;
use crate::effect::journal::Ending;
use crate::effect::{Activity, Call, EffectKind, NOBODY, Request, deadline_of, lacks_set_up, with_deadline};

const CACHE_CONTRACT: &str = "algal.effect-cache.v1";

/// Whether the asking cell would take this answer.
pub(crate) type Accepts<'a> = &'a dyn Fn(&Value) -> bool;

impl Run<'_> {
    /// Makes or replays one call, and records it.
    pub(crate) fn effect(&mut self, path: &Text, call: Call, accepts: Accepts) -> Step<&Effect> {
        self.ledger.announce_effect(path, call.digest());
        let past = match &mut self.pace {
            Pace::Scouting(scout) => scout.recorded(path),
            Pace::Relayed(_) => Some(self.relayed(path, call)?),
            _ => self.replay.take(call),
        };
        let is_new = past.is_none() && !self.replay.is_offline() && self.runtime.services.process.is_none();
        let effect = match past {
            Some(recorded) => recorded,
            None if !self.replay.is_offline() => self.journaled(call, accepts)?,
            None if call.is_tool() => {
                return fail(
                    ErrorCode::EffectUnbound,
                    format!("replay has no tool receipt for {}", call.digest()),
                );
            }
            None => call.unbound(),
        };
        // Other runtimes let a failure edge take a missing executor, so a replay follows its receipt.
        self.is_halted |= effect.is_uncertain_write()
            || effect.result.as_ref().is_err_and(|error| Reason::of(error) == Some(Reason::NoRoom))
            || (lacks_set_up(&effect) && (is_new || self.replay.ending_at(path).is_some()));
        self.pace.note(path, &effect);
        let effect = self.ledger.note_effect(effect);
        if effect.is_suspension() { Err(Stop::Suspend) } else { Ok(effect) }
    }

    fn journaled(&mut self, call: Call, accepts: Accepts) -> Step<Effect> {
        if matches!(self.pace, Pace::Scouting(_)) {
            return self.fresh(call, accepts);
        }
        let services = &self.runtime.services;
        let process = services.process.as_ref();
        let journal = process.and_then(|process| Some((&process.journal, services.binding(process, call)?)));
        self.ledger.check_room().map_err(Stop::Abort)?;
        let Some((journal, binding)) = journal else { return self.fresh(call, accepts) };
        // The format lets a dispatch handle a missing executor with no entry. Its recovery must go the same way.
        if binding.executor == NOBODY && journal.has_passed_over(&binding) {
            return Ok(call.unbound());
        }
        let tool_call = call.tool_call().filter(|_| !services.is_stopping());
        if let Some(known) = journal.before(&binding, tool_call).map_err(Stop::Abort)? {
            return Ok(known);
        }
        self.was_uncertain = false;
        let effect = self.fresh(call, accepts)?;
        let ending = Ending::of(call, &binding, &effect, self.was_uncertain);
        journal.after(&effect, ending).map_err(Stop::Abort)?;
        Ok(effect)
    }

    fn fresh(&mut self, call: Call, accepts: Accepts) -> Step<Effect> {
        // An approval is for one occasion, and a tool acts on the world as it is now.
        let request = call.request().filter(|request| request.kind != EffectKind::Gate);
        let Some(request) = request else { return self.ask_now(call) };
        if let Some(effect) = self.remembered(request, accepts) {
            let effect = Effect { cached: true, ..effect };
            if !matches!(self.pace, Pace::Scouting(_)) {
                self.runtime.services.tell(Activity::Reused { path: &request.path, effect: &effect });
            }
            return Ok(effect);
        }
        let can_be_early = matches!(call, Call::Model(_))
            && self.runtime.services.route(request).is_some_and(|executor| executor.is_concurrent());
        let effect = if can_be_early { self.ask_early(request)? } else { self.ask_now(call)? };
        // A bad answer in the cache would defeat every retry, in this run and in all later ones.
        let is_kept = match self.runtime.caches_trials {
            true => effect.result.is_ok() || (effect.usage.is_some() && !effect.is_suspension()),
            false => effect.result.as_ref().is_ok_and(accepts),
        };
        if let Some(key) = self.cache_key(request).filter(|_| is_kept) {
            self.keep(key, &request.path, &effect);
        }
        Ok(effect)
    }

    fn ask_now(&mut self, call: Call) -> Step<Effect> {
        match &mut self.pace {
            Pace::Scouting(scout) => Err(scout.block()),
            _ => {
                let attempt = self.runtime.services.perform(call).map_err(Stop::Abort)?;
                self.was_uncertain = attempt.is_uncertain;
                Ok(with_deadline(attempt.effect, call))
            }
        }
    }

    fn ask_early(&mut self, request: &Request) -> Step<Effect> {
        let mut pace = mem::replace(&mut self.pace, Pace::OneAtATime);
        let effect = match &mut pace {
            Pace::OneAtATime | Pace::Relayed(_) => self.ask_now(Call::Model(request)),
            Pace::Ahead(ahead) => self.wait_looking_ahead(ahead, request).map_err(Stop::Abort),
            Pace::Scouting(scout) => scout.foresee(request, self.cache_key(request).is_some()),
        };
        self.pace = pace;
        effect
    }

    fn remembered(&mut self, request: &Request, accepts: Accepts) -> Option<Effect> {
        let is_good =
            |effect: &Effect| effect.result.as_ref().is_ok_and(|it| accepts(it) && request.can_reuse(it));
        for digest in self.earlier_digests(request) {
            let Some(earlier) = self.runtime.earlier_answers.get(&digest) else { continue };
            let used = self.reused.entry(digest).or_default();
            if let Some(effect) = earlier.iter().filter(|effect| is_good(effect)).nth(*used) {
                *used += 1;
                return Some(Effect { request_digest: request.digest, ..effect.clone() });
            }
        }
        let (key, cache) = self.cache_key(request).zip(self.runtime.cache.as_ref())?;
        if let Pace::Scouting(scout) = &self.pace
            && let Some(effect) = scout.cached.get(&key)
        {
            return Some(effect.clone());
        }
        let effect = Effect::parse(cache.answer(key)?.get("effect")?).ok();
        if self.runtime.caches_trials {
            return effect.map(|effect| Effect { request_digest: request.digest, ..effect });
        }
        effect.filter(|effect| effect.request_digest == request.digest && is_good(effect))
    }

    /// What this request's digest may have been in an earlier run. A new `let` renumbers the cells after it.
    fn earlier_digests(&self, request: &Request) -> Vec<Digest> {
        let is_renumbered =
            |id: &&Text| **id != request.cell_id && unnumbered(id) == unnumbered(&request.cell_id);
        let renamed = |id: &Text| Some(Value::from(request.document.as_map()?.with("cellId", id)).digest());
        let others = self.runtime.earlier_askers.iter().filter(is_renumbered).filter_map(renamed);
        [request.digest].into_iter().chain(others).collect()
    }

    /// Puts an answer in the cache. If that fails, the run goes on.
    pub(crate) fn keep(&mut self, key: Digest, path: &str, effect: &Effect) {
        match (&mut self.pace, &self.runtime.cache) {
            (Pace::Scouting(scout), _) => _ = scout.cached.insert(key, effect.clone()),
            (_, Some(cache)) => {
                let entry = value!({ "contract": CACHE_CONTRACT, "effect": effect.to_value() });
                if let Err(error) = cache.keep_answer(key, &entry) {
                    self.runtime.services.tell(Activity::NotCached { path, error: &error });
                }
            }
            (_, None) => {}
        }
    }

    /// `None` unless there is a cache, and this request's executor may be cached.
    pub(crate) fn cache_key(&self, request: &Request) -> Option<Digest> {
        self.runtime.cache.as_ref()?;
        let executor = self.runtime.services.route(request)?;
        // What a command answers can change while its line stays the same.
        let occasion = if executor.allows_retries() { None } else { Some(self.runtime.cache_occasion?) };
        let identity = executor.identity()?;
        // A decision always has its guide in the key, since one that was kept without it may have made-up numbers.
        let guide =
            Some(request.guide()).filter(|it| *it != Guide::default() || request.kind == EffectKind::Decide);
        let trial = || {
            let path: Value = request.path.split('/').map(unnumbered).collect();
            Some(value!([path, request.attempts_left, request.document.as_map()?.without("cellId")]).digest())
        };
        let digest = if self.runtime.caches_trials { trial()? } else { request.digest };
        let key = Value::of_present([
            ("contract", Some(CACHE_CONTRACT.into())),
            ("executor", Some(identity.into())),
            ("guide", guide.as_ref().map(Guide::to_value)),
            ("occasion", occasion.map(Value::from)),
            ("requestDigest", Some(digest.into())),
        ]);
        Some(key.digest())
    }

    /// The deadline that this request had when the run was suspended at it, or else that of a wait which begins now.
    pub(crate) fn deadline(&self, request: &Request) -> Option<Time> {
        let length = request.within()?.ok().filter(|_| !self.replay.is_offline())?;
        let stopped_here = |checkpoint: &&Receipt| {
            checkpoint.waiting_at() == Some(&request.path)
                && checkpoint.effects.last().is_some_and(|last| last.request_digest == request.digest)
        };
        let begun = self.replay.checkpoint().filter(stopped_here).and_then(deadline_of);
        begun.or_else(|| self.runtime.services.begins_to_wait(request).then(|| Time::now().after(length)))
    }
}
