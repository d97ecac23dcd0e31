//! Where two runs first parted, for people.

use algal::Program;
use algal::report::Divergence;
use algal_contract::Receipt;

use super::spot;
use crate::terminal::mask_line;

const VALUE_CHARACTERS: usize = 200;
/// How much of what two long values share is shown before the first difference.
const LEAD_CHARACTERS: usize = 40;

/// With colour codes. `source` is a program, and which of the two runs is one of it.
pub(crate) fn draw(a: &Receipt, b: &Receipt, source: Option<(&Program, usize)>) -> String {
    let Some(Divergence { paths, what, sides, .. }) = Divergence::between(a, b) else { return String::new() };
    let side = source.map_or(0, |(_, side)| side);
    let path = paths[side].as_ref().or(paths[1 - side].as_ref());
    let excerpt = source
        .zip(paths[side].as_ref())
        .and_then(|((program, _), path)| spot::excerpt(program, path, "first difference", what));
    let lines = path.map(|path| format!("cell: {}", mask_line(path))).into_iter().chain(cut(&sides));
    let hint = (source.is_none() && path.is_some())
        .then(|| "help: name the program with --source to see the line".to_owned());
    let start = excerpt.unwrap_or_else(|| format!("first difference: {}\n", what));
    lines.chain(hint).fold(start, |text, line| format!("{text}  {line}\n"))
}

/// A line for each run, cut so that the first difference shows.
fn cut([a, b]: &[String; 2]) -> [String; 2] {
    let shared = a.chars().zip(b.chars()).take_while(|(a, b)| a == b).count();
    let skipped = if shared + LEAD_CHARACTERS > VALUE_CHARACTERS { shared - LEAD_CHARACTERS } else { 0 };
    [("a", a), ("b", b)].map(|(name, side)| {
        let mut rest = side.chars().skip(skipped);
        let shown: String = rest.by_ref().take(VALUE_CHARACTERS).collect();
        let dots = |is_cut: bool| if is_cut { "…" } else { "" };
        format!("{name}: {}{}{}", dots(skipped > 0), mask_line(&shown), dots(rest.next().is_some()))
    })
}
