//! Migrating records, and trying that on the memories that have been retained.

use algal::{Digest, Result, Value};

use crate::belief::Beliefs;
use crate::folder::{Edition, Entry};
use crate::kernel::Kernel;
use crate::stored::{Memory, Origin, Record, State};

const NO_MIGRATION: &str = "it changes the relations, and names no `migration`";

/// A record of the old relations as one of the new.
pub(crate) fn migrate(
    kernel: &Kernel,
    (old, new): (&Edition, &Edition),
    digest: Digest,
    record: Record,
) -> Result<Record, String> {
    let path = new.definition.memory.migration.as_ref().ok_or(NO_MIGRATION)?;
    let (compiled, name) = (new.program(path), record.name());
    let mut facts = record.facts.clone();
    if !facts.is_empty() {
        let given = kernel
            .compute(compiled, &compiled.arguments([("facts", old.schema.merged([&facts].into_iter()))]));
        let failed = |why| format!("`{path}` fails on a record of `{name}`: {why}");
        facts = given.and_then(|it| new.schema.admit(&it)).map_err(failed)?;
    }
    let is_stray = |relation: &&String| new.actor(name).is_some() && !new.gives(name).contains(relation);
    if let Some(relation) = facts.keys().find(is_stray) {
        return Err(format!("`{path}` gives `{relation}` for `{name}`, which does not give that itself"));
    }
    // A migration stands in for a new decoder. It cannot for a new way of looking.
    let identity = |edition: &Edition| edition.actor(name).map(|it| it.identity);
    let scopes = |edition: &Edition| edition.definition.probes.get(name).map(|it| it.scopes.clone());
    let looks_alike = identity(old) == identity(new) && scopes(old) == scopes(new);
    let restamp = |origin: Origin| match origin.method == old.method(name) && looks_alike {
        true => Origin { method: new.method(name), ..origin },
        false => origin,
    };
    Ok(Record {
        origin: record.origin.clone().map(restamp),
        schema: new.schema.digest,
        facts,
        replaces: Some(digest),
        ..record
    })
}

/// A migration must keep every conclusion, and add none.
pub(super) fn problems(kernel: &Kernel, state: &State, new: &Edition) -> Result<Vec<String>> {
    let old = kernel.edition(state.revision)?;
    if old.schema.digest == new.schema.digest {
        return Ok(Vec::new());
    }
    if new.definition.memory.migration.is_none() {
        return Ok(vec![NO_MIGRATION.into()]);
    }
    for digest in [&state.memory].into_iter().chain(&state.snapshots) {
        let memory: Memory = kernel.get(*digest)?;
        let (before, mut after) = (Beliefs::of(kernel, &old, &memory)?, Beliefs::of(kernel, new, &memory)?);
        for held in after.held.values_mut().filter(|it| it.record.schema == old.schema.digest) {
            match migrate(kernel, (&old, new), held.digest, held.record.clone()) {
                Ok(record) => held.record = record,
                Err(why) => return Ok(vec![why]),
            }
        }
        for ((_, name, was), (.., is)) in old.definition.entries().zip(new.definition.entries()) {
            let [was, is] = [(&before, was), (&after, is)].map(|(beliefs, entry)| unopposed(beliefs, entry));
            let gained = is.iter().find(|row| !was.contains(row)).map(|row| (row, "newly"));
            if let Some((row, how)) =
                gained.or(was.iter().find(|row| !is.contains(row)).map(|row| (row, "no longer")))
            {
                return Ok(vec![format!(
                    "in the memory {digest}, `{name}` would {how} hold for {:.200}",
                    row.canonical()
                )]);
            }
        }
    }
    Ok(Vec::new())
}

/// Stale records count, since a revision may make any of them so.
fn unopposed(beliefs: &Beliefs, entry: &Entry) -> Vec<Value> {
    let rows = beliefs.findings(entry, true).unwrap_or_default().0;
    rows.into_iter().filter(|it| !it.is_opposed).map(|it| it.row).collect()
}
