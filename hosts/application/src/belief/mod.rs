//! What follows from one pair of revision and memory. It is worked out anew each time, from every current record.

mod options;
mod standing;

use std::collections::BTreeMap;

use algal::{Digest, Result, Value};
use serde::Serialize;

pub(crate) use self::options::{Offer, chosen};
pub use self::standing::{Finding, Standing};
use crate::folder::{Compiled, Edition, Rules};
use crate::kernel::Kernel;
use crate::stored::{Kind, Memory, Record, Versions, failure_slot};

/// The records of a memory, and which of them hold now.
pub(crate) struct Beliefs<'a> {
    pub(crate) edition: &'a Edition,
    pub(crate) versions: Versions,
    /// By slot.
    pub(crate) held: BTreeMap<String, Held>,
}

/// A record in a memory.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Held {
    /// What proofs call it.
    pub digest: Digest,
    /// What it says.
    #[serde(flatten)]
    pub record: Record,
    /// Whether all that it depended on is as it was.
    pub is_current: bool,
    /// Whether it is of a procedure that writes, and that runs again on this row only when someone says so.
    pub awaits_retry: bool,
}

/// How a probe stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Sight {
    /// It has a current record, and need not run.
    Current,
    /// Its record for this scope was withdrawn. It runs again when the scope moves, or when asked.
    Withdrawn,
    /// It has no record.
    Unknown,
    /// Its record is of another scope, or another way of observing.
    Stale,
    /// It has used up its attempts in this scope.
    Failed,
}

/// One probe, as programs and people are shown it.
#[derive(Clone, Debug, Serialize)]
pub struct Outlook {
    /// Its name.
    pub name: String,
    /// How it stands.
    pub status: Sight,
    /// How often in a row it has failed in this scope.
    pub attempts: u64,
}

impl<'a> Beliefs<'a> {
    pub(crate) fn of(kernel: &Kernel, edition: &'a Edition, memory: &Memory) -> Result<Beliefs<'a>> {
        let load = |(slot, &digest): (&String, &Digest)| {
            Ok((
                slot.clone(),
                Held { digest, record: kernel.get(digest)?, is_current: false, awaits_retry: false },
            ))
        };
        let held = memory.records.iter().map(load).collect::<Result<_>>()?;
        let mut beliefs = Beliefs { edition, versions: memory.versions.clone(), held };
        // A probe that tests hypotheses is current only for those that are, so they are judged first.
        for _ in 0..2 {
            let judge = |held: &Held| (beliefs.is_current(&held.record), beliefs.is_dead_end(&held.record));
            let verdicts = Vec::from_iter(beliefs.held.values().map(judge));
            beliefs
                .held
                .values_mut()
                .zip(verdicts)
                .for_each(|(held, it)| (held.is_current, held.awaits_retry) = it);
        }
        Ok(beliefs)
    }

    fn is_current(&self, record: &Record) -> bool {
        let Some(origin) = &record.origin else { return true };
        let (intent, name) = (&origin.intent, record.name());
        let has_stayed = |(scope, version)| self.versions.get(scope).is_none_or(|now| now == version);
        // A procedure's result outlasts its program, or a new revision would repeat its writes.
        let is_same_probe = || {
            origin.method == self.edition.method(name)
                && record.schema == self.edition.schema.digest
                && self.probe_arguments(name).is_some_and(|it| it.digest() == intent.arguments)
        };
        !intent.is_overtaken
            && intent.scope.iter().all(has_stayed)
            && if intent.premise.is_some() { self.is_legible(record) } else { is_same_probe() }
    }

    /// A rollback, or a process that outlives two migrations, can leave facts of other relations.
    fn is_legible(&self, record: &Record) -> bool {
        record.schema == self.edition.schema.digest || record.facts.is_empty()
    }

    /// Whether its program runs again only when someone says so: it writes, and this run may have written before it
    /// failed, seems to move its own scope, or gave what can no longer be read.
    fn is_dead_end(&self, record: &Record) -> bool {
        self.edition.writes(record.name())
            && (record.kind == Kind::Failure || record.attempts > 1 || !self.is_legible(record))
    }

    pub(crate) fn scope(&self, names: &[String]) -> Versions {
        self.versions
            .iter()
            .filter(|(name, _)| names.contains(name))
            .map(|(name, it)| (name.clone(), *it))
            .collect()
    }

    pub(crate) fn probe_arguments(&self, name: &str) -> Option<Value> {
        let (probe, compiled) = (self.edition.definition.probes.get(name)?, self.edition.actor(name)?);
        let hypotheses =
            compiled.takes("hypotheses").then(|| ("hypotheses".into(), self.facts(Kind::Hypothesis)));
        Some(compiled.arguments(probe.args.clone().into_iter().chain(hypotheses)))
    }

    /// The records of one kind whose facts fit the relations, current or not.
    pub(crate) fn legible(&self, kind: Kind) -> impl Iterator<Item = &Held> + Clone {
        let schema = self.edition.schema.digest;
        self.held.values().filter(move |held| held.record.kind == kind && held.record.schema == schema)
    }

    /// The current facts of one kind, by relation.
    pub(crate) fn facts(&self, kind: Kind) -> Value {
        self.edition.schema.merged(self.legible(kind).filter(|it| it.is_current).map(|it| &it.record.facts))
    }

    /// What some rules read of the observations, each fact with its record as its source.
    pub(crate) fn snapshot(&self, rules: &Rules, with_stale: bool) -> Value {
        let observations = self.legible(Kind::Observation).filter(|held| held.is_current || with_stale);
        rules.snapshot(&self.edition.schema, observations.map(|held| (held.digest, &held.record.facts)))
    }

    /// Its failures in this scope, if its latest run was one.
    pub(crate) fn failure(&self, probe: &str) -> Option<&Record> {
        self.held.get(&failure_slot(probe)).filter(|held| held.is_current).map(|held| &held.record)
    }

    pub(crate) fn outlook(&self, probe: &str) -> Outlook {
        let attempts = self.failure(probe).map_or(0, |failure| failure.attempts);
        let status = match self.held.get(probe) {
            Some(Held { is_current: true, record, .. }) if record.kind == Kind::Withdrawal => {
                Sight::Withdrawn
            }
            Some(Held { is_current: true, .. }) => Sight::Current,
            _ if attempts >= self.edition.definition.probes[probe].max_attempts => Sight::Failed,
            Some(_) => Sight::Stale,
            None => Sight::Unknown,
        };
        Outlook { name: probe.into(), status, attempts }
    }

    pub(crate) fn outlooks(&self) -> Vec<Outlook> {
        self.edition.definition.probes.keys().map(|name| self.outlook(name)).collect()
    }

    /// The arguments of a policy or a view: what it takes of the beliefs, and of `more`.
    pub(crate) fn shown_to(
        &self,
        compiled: &Compiled,
        standings: &[Standing],
        more: Vec<(&str, Value)>,
    ) -> Value {
        let table = |is_goal| {
            let own = standings.iter().filter(|it| it.is_goal == is_goal);
            own.map(|it| (it.name.as_str(), it.for_programs())).collect::<algal::Map>().into()
        };
        let probes = self.outlooks().into_iter().map(|it| (it.name.clone(), algal::report::document(&it)));
        let beliefs = [
            ("goals", table(true)),
            ("procedures", table(false)),
            ("probes", probes.collect::<algal::Map>().into()),
            ("facts", self.facts(Kind::Observation)),
            ("hypotheses", self.facts(Kind::Hypothesis)),
        ];
        compiled.arguments(beliefs.into_iter().chain(more))
    }
}

impl Sight {
    /// The word that reports use.
    pub fn as_str(self) -> &'static str {
        match self {
            Sight::Current => "current",
            Sight::Withdrawn => "withdrawn",
            Sight::Unknown => "unknown",
            Sight::Stale => "stale",
            Sight::Failed => "failed",
        }
    }
}
