//! Where two runs first parted.

use std::collections::BTreeMap;

use algal_contract::receipt::{CellRecord, Effect, EventKind};
use algal_contract::{Receipt, Text, Value};

/// The first thing that happened otherwise in two runs.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Divergence {
    /// The cell, as each run names it. Past the end of a full log, that of a call is not always known.
    pub paths: [Option<Text>; 2],
    /// Such as `the same request got another answer`.
    pub what: &'static str,
    /// What happened in each, in full.
    pub sides: [String; 2],
}

impl Divergence {
    /// `None` if the two made the same calls, and every cell ended alike.
    pub fn between(a: &Receipt, b: &Receipt) -> Option<Divergence> {
        let [a, b] = [a, b].map(happenings);
        a.into_iter().zip(b).find_map(|((path_a, a), (path_b, b))| {
            let is_elsewhere = path_a.zip(path_b).is_some_and(|(a, b)| a != b);
            let what = match (&a, &b) {
                _ if is_elsewhere => "the runs went different ways",
                (Happening::Asked(_), Happening::Unanswered)
                | (Happening::Unanswered, Happening::Asked(_)) => "only one of them got an answer",
                (Happening::Asked(a), Happening::Asked(b)) if a.result != b.result => {
                    match a.request_digest == b.request_digest {
                        true => "the same request got another answer",
                        false => "another request got another answer",
                    }
                }
                (Happening::Asked(a), Happening::Asked(b)) if a.request_digest != b.request_digest => {
                    "the requests differ"
                }
                (Happening::Asked(_), Happening::Asked(_)) => return None,
                (Happening::Ended(a), Happening::Ended(b))
                    if (a.status, &a.failure) != (b.status, &b.failure) =>
                {
                    "it ended otherwise"
                }
                (Happening::Ended(a), Happening::Ended(b)) if a.outputs != b.outputs => {
                    "it gave another value"
                }
                (Happening::Ended(_), Happening::Ended(_)) => return None,
                _ if a == b => return None,
                _ => "the runs went different ways",
            };
            let side = |path: Option<&Text>, happening: &Happening| match path.filter(|_| path_a != path_b) {
                Some(path) => format!("{path}: {}", happening.words()),
                None => happening.words(),
            };
            Some(Divergence {
                paths: [path_a.cloned(), path_b.cloned()],
                what,
                sides: [side(path_a, &a), side(path_b, &b)],
            })
        })
    }
}

/// One event with what the receipt records about it.
#[derive(PartialEq)]
enum Happening<'a> {
    Asked(&'a Effect),
    /// A tool call for which a replay had no answer. It leaves no record.
    Unanswered,
    Ended(&'a CellRecord),
    RunEnded(&'a str),
}

fn happenings(receipt: &Receipt) -> Vec<(Option<&Text>, Happening<'_>)> {
    let mut effects = receipt.effects.iter().peekable();
    let mut cells: BTreeMap<_, _> = receipt.cells.iter().collect();
    let logged = receipt.events.iter().filter_map(|event| {
        let happening = match event.kind {
            EventKind::RunStart | EventKind::RunEnd => return None,
            EventKind::Effect => effects
                .next_if(|effect| event.digest.is_none_or(|digest| digest == effect.request_digest))
                .map_or(Happening::Unanswered, Happening::Asked),
            _ => Happening::Ended(cells.remove(event.path.as_ref()?)?),
        };
        Some((event.path.as_ref(), happening))
    });
    let mut all: Vec<_> = logged.collect();
    // Past a full log only the calls have an order. They come first, since what cells give follows from the answers.
    let mut askers = BTreeMap::new();
    for (path, digest) in cells.iter().filter_map(|(path, cell)| Some((*path, cell.effect_digest?))) {
        askers.entry(digest).and_modify(|sole| *sole = None).or_insert(Some(path));
    }
    let asker = |effect: &Effect| askers.get(&effect.request_digest).copied().flatten();
    all.extend(effects.map(|effect| (asker(effect), Happening::Asked(effect))));
    all.extend(cells.into_iter().map(|(path, cell)| (Some(path), Happening::Ended(cell))));
    all.push((None, Happening::RunEnded(receipt.outcome.as_str())));
    all
}

impl Happening<'_> {
    fn words(&self) -> String {
        match self {
            Happening::Asked(effect) => {
                effect.result.as_ref().map_or_else(ToString::to_string, Value::canonical)
            }
            Happening::Unanswered => "no recorded answer".into(),
            Happening::Ended(CellRecord { failure: Some(failure), .. }) => failure.to_string(),
            Happening::Ended(CellRecord { outputs: Some(outputs), .. }) => match outputs.get("out") {
                Some(only) if outputs.len() == 1 => only.canonical(),
                _ => Value::from(outputs).canonical(),
            },
            Happening::Ended(record) => record.status.to_string(),
            Happening::RunEnded(outcome) => format!("the run ended, {outcome}"),
        }
    }
}
