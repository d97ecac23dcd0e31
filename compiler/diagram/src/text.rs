//! Users' text, made fit for a picture: on one line, of known width, and with nothing that could act.

use textwrap::core::display_width;
use textwrap::{Options, WordSplitter, WrapAlgorithm};
use unicode_width::UnicodeWidthChar;

use crate::unseen;

/// No label shows more than this, so a long prompt is cut before it is wrapped.
const MOST_CHARACTERS: usize = 400;

/// One line, with its unseen characters spelled. Those that XML forbids are among them.
pub(crate) fn plain(text: &str) -> String {
    let text = unseen::reveal(text);
    let mut characters = text.split_whitespace().flat_map(|word| [" ", word]).skip(1).flat_map(str::chars);
    let mut line: String = characters.by_ref().take(MOST_CHARACTERS).collect();
    line.extend(characters.next().map(|_| '…'));
    line
}

/// At most `most` lines of `columns` columns, the last ending in `…` if anything was left out.
pub(crate) fn wrapped(text: &str, columns: usize, most: usize) -> Vec<String> {
    let options = Options::new(columns)
        .wrap_algorithm(WrapAlgorithm::FirstFit)
        .word_splitter(WordSplitter::NoHyphenation);
    // A brace alone on a line is hard to read.
    let text = plain(text).replace("{ ", "{\u{a0}").replace(" }", "\u{a0}}");
    let all = textwrap::wrap(&text, options);
    let mut lines: Vec<String> = all
        .iter()
        .take(most)
        .filter(|line| !line.is_empty())
        .map(|line| line.replace('\u{a0}', " "))
        .collect();
    if let Some(last) = lines.last_mut().filter(|_| all.len() > most) {
        while display_width(last) >= columns {
            last.pop();
        }
        last.push('…');
    }
    lines
}

/// The width of a line in a monospaced font, in ems.
pub(crate) fn ems(line: &str) -> f64 {
    let mut is_joined = false;
    let advance = |character: char| {
        let follows_joiner = std::mem::replace(&mut is_joined, character == '\u{200d}');
        match character.width() {
            _ if follows_joiner => 0.0,
            // It turns the narrow symbol before it into an emoji.
            _ if character == '\u{fe0f}' => 0.6,
            Some(0) | None => 0.0,
            Some(1) => 0.605,
            _ if matches!(character, '\u{2e80}'..='\u{ffef}' | '\u{20000}'..) => 1.0,
            _ => 1.25,
        }
    };
    line.chars().map(advance).sum()
}

/// Whether every monospaced font has these characters, so that [`ems`] is exact.
pub(crate) fn has_known_width(line: &str) -> bool {
    line.chars().all(|character| character <= '\u{17f}')
}

/// `1 call`, `2 calls`.
pub(crate) fn counted(number: u64, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
