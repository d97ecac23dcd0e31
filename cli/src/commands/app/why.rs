//! Why a goal or a procedure stands as it does, for people.

use algal::Digest;
use algal_application::account::{Explanation, Grounds, Held};

use super::text::{fields, kind, subject};
use crate::report::columns::{listed, paragraphs, short};
use crate::report::explanation;
use crate::terminal::mask_line;

pub(super) fn text(why: &Explanation) -> String {
    let Explanation { head, standing, .. } = why;
    let title = format!("{} is {} in state {}", standing.name, standing.status.as_str(), short(*head));
    let trees = trees(why).into_iter().map(|(caption, tree)| {
        format!("{}:\n{}", mask_line(&caption), explanation::text(tree, &|digest| source_name(why, digest)))
    });
    let lines = |lines: Vec<String>| lines.iter().map(|line| mask_line(line) + "\n").collect::<String>();
    let sources = why.sources.values().flat_map(|held| {
        let details = provenance(held).into_iter().map(|(name, value)| format!("  {name} {value}"));
        [format!("{} {}", kind(held), held.digest)].into_iter().chain(details)
    });
    let parts =
        [lines([title].into_iter().chain(standing.reason.clone()).collect())].into_iter().chain(trees);
    paragraphs(parts.chain([lines(remarks(why)), lines(sources.collect())]))
}

/// Each tree that is worth showing, with its caption.
pub(super) fn trees(why: &Explanation) -> Vec<(String, &algal::memory::Explanation)> {
    let mut trees = Vec::new();
    for (word, grounds) in [("for", &why.when), ("against", &why.unless)] {
        let Some(Grounds { file, now, before, .. }) = grounds else { continue };
        if word == "for" || now.holds() {
            trees.push((format!("{word}, by {file}"), now));
        }
        trees.extend(before.iter().map(|before| (format!("{word}, if stale observations counted"), before)));
    }
    trees
}

/// What is missing, what is opposed, and what is being done.
pub(super) fn remarks(why: &Explanation) -> Vec<String> {
    let missing = why.when.iter().flat_map(|it| &it.missing);
    let missing =
        missing.map(|it| format!("missing: {}, which {} could give", it.premise, listed(&it.given_by)));
    let opposed = why.standing.rows.iter().filter(|it| it.is_opposed).map(|it| fields(&it.row));
    let opposed = opposed.filter(|row| !row.is_empty()).map(|row| format!("opposed: {row}"));
    let waits =
        why.standing.waits_for.iter().map(|probe| format!("waits for: {probe}, which has no current result"));
    let work = why.work.iter().map(|intent| match &intent.premise {
        Some(premise) => format!(
            "intended: {}, as {}, on the proof {}",
            subject(&intent.name, Some(&premise.row)),
            intent.process,
            short(premise.proof)
        ),
        None => format!("intended: {}, as {}", intent.name, intent.process),
    });
    missing.chain(opposed).chain(waits).chain(work).collect()
}

pub(super) fn source_name(why: &Explanation, digest: Digest) -> Option<String> {
    let Held { record, is_current, .. } = why.sources.get(&digest.to_string())?;
    Some(subject(record.name(), record.row()) + if *is_current { "" } else { ", now stale" })
}

/// The run that a record comes from, and what it depended on.
pub(super) fn provenance(Held { record, .. }: &Held) -> Vec<(&'static str, String)> {
    let Some(origin) = &record.origin else { return Vec::new() };
    let scope = origin.intent.scope.iter().map(|(name, version)| format!("{name} at {}", short(*version)));
    let details = [
        ("process", Some(origin.intent.process.clone())),
        ("revision", Some(short(origin.intent.revision))),
        ("receipt", origin.receipt.map(|it| it.to_string())),
        ("scope", Some(listed(scope))),
        ("in place of", record.replaces.map(short)),
    ];
    details.into_iter().filter_map(|(name, value)| Some((name, value?))).collect()
}
