//! The arms and effects of a project's own files that its tests reach.

use std::collections::BTreeMap;

use algal_analysis::{Questions, Reach};
use algal_compiler::{LineIndex, Span};
use algal_contract::Receipt;
use serde::Serialize;

use crate::program::Program;

/// What `algalc test --coverage` prints.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Coverage {
    /// The arms of branches.
    pub arms: Share,
    /// The calls of models and tools.
    pub effects: Share,
    /// Those that no run reached, by file and position.
    pub missed: Vec<Spot>,
    /// Those that could not be watched, because their expression is at its size limit.
    pub untracked: Vec<Spot>,
    #[serde(skip)]
    reached: Vec<Spot>,
}

/// How many of some were reached.
#[derive(Clone, Copy, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Share {
    /// By some run.
    pub reached: usize,
    /// Of this many.
    pub total: usize,
}

/// An arm or an effect.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Spot {
    /// `arm` or `effect`.
    pub kind: &'static str,
    /// Such as "the `else` arm".
    pub description: String,
    /// The file, from the working directory.
    pub source: String,
    /// The place in it.
    pub span: Span,
}

const EFFECT: &str = "effect";

impl Coverage {
    /// Of these runs of a program. The library's files are left out, and those that its options exclude.
    pub fn of(program: &Program, receipts: &[Receipt]) -> Coverage {
        let Some((files, compiler)) = program.compiled() else { return Coverage::default() };
        let mut sightings = Vec::new();
        for spots in
            compiler.coverage(&files.entry, receipts).chunk_by(|a, b| a.location.source == b.location.source)
        {
            let key = &spots[0].location.source;
            let Some(text) = compiler.text(key).filter(|_| *key == files.entry || !program.excludes(key))
            else {
                continue;
            };
            let (source, lines) = (files.path(key), LineIndex::new(&text));
            sightings.extend(spots.iter().map(|it| {
                let (kind, span) = (if it.is_effect { EFFECT } else { "arm" }, lines.span(it.location.range));
                (Spot { kind, description: it.description.clone(), source: source.clone(), span }, it.reach)
            }));
        }
        Coverage::best_of(sightings)
    }

    /// Of several programs together. A file that they share counts once.
    pub fn merge(parts: impl IntoIterator<Item = Coverage>) -> Coverage {
        Coverage::best_of(parts.into_iter().flat_map(|Coverage { missed, untracked, reached, .. }| {
            let lists = [(missed, Reach::Missed), (untracked, Reach::Untracked), (reached, Reach::Reached)];
            lists.into_iter().flat_map(|(spots, reach)| spots.into_iter().map(move |spot| (spot, reach)))
        }))
    }

    fn best_of(sightings: impl IntoIterator<Item = (Spot, Reach)>) -> Coverage {
        let mut best = BTreeMap::new();
        for (spot, reach) in sightings {
            let place = (spot.source.clone(), spot.span.start, spot.kind == EFFECT, spot.span.end);
            let (_, known) = best.entry(place).or_insert((spot, reach));
            *known = reach.max(*known);
        }
        let mut coverage = Coverage::default();
        for (spot, reach) in best.into_values() {
            let share = if spot.kind == EFFECT { &mut coverage.effects } else { &mut coverage.arms };
            share.total += 1;
            share.reached += usize::from(reach == Reach::Reached);
            match reach {
                Reach::Missed => coverage.missed.push(spot),
                Reach::Untracked => coverage.untracked.push(spot),
                Reach::Reached => coverage.reached.push(spot),
            }
        }
        coverage
    }
}
