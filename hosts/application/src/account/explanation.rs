//! Why a goal or a procedure stands as it does, down to the runs that it rests on.

use std::collections::BTreeMap;

use algal::memory::{self, Support};
use algal::options::suggest;
use algal::{Digest, Error, ErrorCode, Result};
use serde::Serialize;

use crate::belief::{Beliefs, Held, Standing};
use crate::folder::Entry;
use crate::kernel::{Head, Kernel};
use crate::stored::Intent;

/// It cites the same state as the intents that were formed in it.
#[derive(Clone, Debug, Serialize)]
pub struct Explanation {
    /// That state.
    pub head: Digest,
    /// Its memory.
    pub memory: Digest,
    /// What is explained.
    #[serde(flatten)]
    pub standing: Standing,
    /// Its query.
    pub when: Option<Grounds>,
    /// Its opposing query, if it has one. Either is absent if it cannot be run.
    pub unless: Option<Grounds>,
    /// Each record that a proof names as a source.
    pub sources: BTreeMap<String, Held>,
    /// The work under way that could change it, or that follows from it.
    pub work: Vec<Intent>,
}

/// One query's proofs, or what they lack.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Grounds {
    /// Its file.
    pub file: String,
    /// From the current observations.
    pub now: memory::Explanation,
    /// If those prove nothing, what the stale ones did.
    pub before: Option<memory::Explanation>,
    /// Each premise that no fact matches.
    pub missing: Vec<Missing>,
}

/// A premise that only a fact can supply.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Missing {
    /// As `.dl` text.
    pub premise: String,
    /// The probes and procedures that give its relation.
    pub given_by: Vec<String>,
}

/// For the goal or procedure of this name or, with none, for each.
pub(crate) fn explain(kernel: &Kernel, head: &Head, name: Option<&str>) -> Result<Vec<Explanation>> {
    let edition = kernel.edition(head.state.revision)?;
    if let Some(name) = name.filter(|name| edition.definition.entry(name).is_none()) {
        let known = edition.definition.entries().map(|(_, name, _)| name);
        return Err(Error::new(ErrorCode::StoreMiss, suggest("goal or procedure", name, known)));
    }
    let beliefs = Beliefs::of(kernel, &edition, &kernel.get(head.state.memory)?)?;
    let all = beliefs.standings().into_iter().zip(edition.definition.entries());
    let asked = all.filter(|(standing, _)| name.is_none_or(|name| standing.name == name));
    Ok(asked.map(|(standing, (.., entry))| explanation(&beliefs, head, standing, entry)).collect())
}

fn explanation(
    beliefs: &Beliefs,
    Head { digest, state }: &Head,
    standing: Standing,
    entry: &Entry,
) -> Explanation {
    let edition = beliefs.edition;
    let (when, unless) =
        (grounds(beliefs, &entry.when), entry.unless.as_ref().and_then(|it| grounds(beliefs, it)));
    let all = when.iter().chain(&unless).flat_map(|it| [&it.now].into_iter().chain(&it.before));
    let cited = Vec::from_iter(all.flat_map(|it| &it.proofs).flat_map(|proof| match &proof.support {
        Support::Fact { sources } => &sources[..],
        Support::Rule { .. } => &[],
    }));
    let sources = beliefs.held.values().filter(|held| cited.contains(&&held.digest));
    let queries = Vec::from_iter(entry.queries().map(|path| edition.rules(path)));
    let bears = |it: &&Intent| {
        it.name == standing.name
            || entry.probes.contains(&it.name)
            || queries.iter().any(|rules| edition.feeds(&it.name, rules))
    };
    Explanation {
        head: *digest,
        memory: state.memory,
        sources: sources.map(|held| (held.digest.to_string(), held.clone())).collect(),
        work: state.intents.iter().filter(bears).cloned().collect(),
        standing,
        when,
        unless,
    }
}

fn grounds(beliefs: &Beliefs, path: &str) -> Option<Grounds> {
    let (edition, rules) = (beliefs.edition, beliefs.edition.rules(path));
    let now = rules.explain(&beliefs.snapshot(rules, false)).ok()?;
    let before = (!now.holds()).then(|| rules.explain(&beliefs.snapshot(rules, true)).ok()).flatten();
    let missing = now.gaps.iter().filter_map(|gap| {
        let relation = gap.relation.replace('-', "_");
        let givers = edition.definition.actors().filter(|name| edition.gives(name).contains(&relation));
        let given_by = Vec::from_iter(givers.map(String::from));
        (!given_by.is_empty()).then(|| Missing { premise: gap.text.clone(), given_by })
    });
    Some(Grounds {
        file: path.into(),
        missing: missing.collect(),
        before: before.filter(|it| it.holds()),
        now,
    })
}
