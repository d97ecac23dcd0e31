//! Where two runs first parted.

use algal_contract::receipt::{CellRecord, Effect, EventKind};
use algal_contract::{Receipt, Text, Value};

use super::spot;
use crate::program::Program;
use crate::terminal::mask_line;

const VALUE_CHARACTERS: usize = 200;
/// How much of what two long values share is shown before the first difference.
const LEAD_CHARACTERS: usize = 40;

/// The first thing that happened otherwise.
pub(crate) struct Divergence {
    /// The cell, as each run names it.
    paths: [Option<Text>; 2],
    what: &'static str,
    sides: [String; 2],
}

/// One event with what the receipt records about it.
#[derive(PartialEq)]
enum Happening<'a> {
    Asked(&'a Effect),
    Ended(&'a CellRecord),
    RunEnded(&'a str),
}

fn happenings(receipt: &Receipt) -> Vec<(Option<&Text>, Happening<'_>)> {
    let mut effects = receipt.effects.iter();
    let events = receipt.events.iter().filter_map(|event| {
        let happening = match event.kind {
            EventKind::RunStart | EventKind::RunEnd => return None,
            EventKind::Effect => Happening::Asked(effects.next()?),
            _ => Happening::Ended(receipt.cells.get(event.path.as_ref()?)?),
        };
        Some((event.path.as_ref(), happening))
    });
    events.chain([(None, Happening::RunEnded(receipt.outcome.as_str()))]).collect()
}

pub(crate) fn first(a: &Receipt, b: &Receipt) -> Option<Divergence> {
    happenings(a).into_iter().zip(happenings(b)).find_map(|((path_a, a), (path_b, b))| {
        let what = match (&a, &b) {
            _ if path_a != path_b => "the runs went different ways",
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
            (Happening::Ended(a), Happening::Ended(b)) if a.outputs != b.outputs => "it gave another value",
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

impl Happening<'_> {
    fn words(&self) -> String {
        match self {
            Happening::Asked(effect) => {
                effect.result.as_ref().map_or_else(ToString::to_string, Value::canonical)
            }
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

impl Divergence {
    /// With colour codes. `source` is a program, and which of the two runs is one of it.
    pub(crate) fn draw(&self, source: Option<(&Program, usize)>) -> String {
        let side = source.map_or(0, |(_, side)| side);
        let path = self.paths[side].as_ref().or(self.paths[1 - side].as_ref());
        let excerpt = source
            .zip(self.paths[side].as_ref())
            .and_then(|((program, _), path)| spot::excerpt(program, path, "first difference", self.what));
        let lines = path.map(|path| format!("cell: {}", mask_line(path))).into_iter().chain(self.sides());
        let hint = (source.is_none() && path.is_some())
            .then(|| "help: name the program with --source to see the line".to_owned());
        let start = excerpt.unwrap_or_else(|| format!("first difference: {}\n", self.what));
        lines.chain(hint).fold(start, |text, line| format!("{text}  {line}\n"))
    }

    /// A line for each run, cut so that the first difference shows.
    fn sides(&self) -> [String; 2] {
        let [a, b] = &self.sides;
        let shared = a.chars().zip(b.chars()).take_while(|(a, b)| a == b).count();
        let skipped = if shared + LEAD_CHARACTERS > VALUE_CHARACTERS { shared - LEAD_CHARACTERS } else { 0 };
        [("a", a), ("b", b)].map(|(name, side)| {
            let mut rest = side.chars().skip(skipped);
            let shown: String = rest.by_ref().take(VALUE_CHARACTERS).collect();
            let dots = |is_cut: bool| if is_cut { "…" } else { "" };
            format!("{name}: {}{}{}", dots(skipped > 0), mask_line(&shown), dots(rest.next().is_some()))
        })
    }
}
