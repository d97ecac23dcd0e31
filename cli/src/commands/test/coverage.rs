//! `--coverage`: the arms and effects of the project's own files, over all tests.

use std::collections::BTreeMap;

use algal_analysis::{Questions, Reach, Spot};
use algal_compiler::{Compiler, LineIndex, Span};
use algal_contract::{Receipt, Value, value};
use algal_project::Entry;

use crate::report::Findings;
use crate::terminal::mask_line;

/// A spot, as the tests of one file saw it.
pub(super) struct Sighting {
    path: String,
    span: Span,
    spot: Spot,
}

pub(super) fn sightings(
    entry: &Entry,
    findings: &Findings,
    compiler: &Compiler,
    receipts: &[Receipt],
) -> Vec<Sighting> {
    let is_ours = |key: &str| key == entry.key || !(key.starts_with("std:") || entry.excludes(key));
    let spots = compiler.coverage(&entry.key, receipts);
    let mut sightings = Vec::new();
    for spots in spots.chunk_by(|a, b| a.location.source == b.location.source) {
        let key = &spots[0].location.source;
        if let Some(text) = compiler.text(key).filter(|_| is_ours(key)) {
            let (path, lines) = (findings.path(key), LineIndex::new(&text));
            let sighting = |spot: &Spot| Sighting {
                path: path.clone(),
                span: lines.span(spot.location.range),
                spot: spot.clone(),
            };
            sightings.extend(spots.iter().map(sighting));
        }
    }
    sightings
}

/// The best sighting of each spot, by file and position.
pub(super) struct Coverage<'a>(Vec<&'a Sighting>);

impl<'a> Coverage<'a> {
    pub(super) fn merge(sightings: impl Iterator<Item = &'a Sighting>) -> Coverage<'a> {
        let mut best = BTreeMap::new();
        for sighting in sightings {
            let Spot { location, is_effect, reach, .. } = &sighting.spot;
            let place = (&sighting.path, location.range.start(), *is_effect, location.range.end());
            let known: &mut &Sighting = best.entry(place).or_insert(sighting);
            if *reach > known.spot.reach {
                *known = sighting;
            }
        }
        Coverage(best.into_values().collect())
    }

    /// How many arms, or effects, were reached, and how many there are.
    fn share(&self, is_effect: bool) -> (usize, usize) {
        let all = self.0.iter().filter(|it| it.spot.is_effect == is_effect);
        (all.clone().filter(|it| it.spot.reach == Reach::Reached).count(), all.count())
    }

    fn with(&self, reach: Reach) -> impl Iterator<Item = &&Sighting> {
        self.0.iter().filter(move |it| it.spot.reach == reach)
    }

    pub(super) fn text(&self) -> String {
        let section = |heading: &str, reach| {
            let line = |Sighting { path, span, spot }: &&Sighting| {
                mask_line(&format!(
                    "  {path}:{}:{}: {}",
                    span.start.line, span.start.column, spot.description
                )) + "\n"
            };
            let lines: String = self.with(reach).map(line).collect();
            if lines.is_empty() { lines } else { format!("{heading}\n{lines}") }
        };
        let [(arms, all_arms), (effects, all_effects)] = [false, true].map(|is_effect| self.share(is_effect));
        format!(
            "{}{}coverage: arms {arms} of {all_arms}, effects {effects} of {all_effects}\n",
            section("not reached:", Reach::Missed),
            section("not tracked, because the expression is at its size limit:", Reach::Untracked),
        )
    }

    pub(super) fn to_value(&self) -> Value {
        let share = |is_effect| {
            let (reached, total) = self.share(is_effect);
            value!({ "reached": reached, "total": total })
        };
        let spot = |Sighting { path, span, spot }: &&Sighting| {
            let kind = if spot.is_effect { "effect" } else { "arm" };
            value!({ "kind": kind, "description": &spot.description, "source": path, "span": span.to_value() })
        };
        let listed = |reach| self.with(reach).map(spot).collect::<Value>();
        value!({ "arms": share(false), "effects": share(true), "missed": listed(Reach::Missed), "untracked": listed(Reach::Untracked) })
    }
}
