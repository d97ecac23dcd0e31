//! Characters that a reader would miss or be misled by, and how to show them. Pictures, pages and the terminal share it.

use icu_properties::props::{
    BinaryProperty, CanonicalCombiningClass, DefaultIgnorableCodePoint, EastAsianWidth, Emoji, EmojiModifier,
    EmojiPresentation, EnumeratedProperty, ExtendedPictographic, GeneralCategory, JoiningType,
    PrependedConcatenationMark,
};

const NON_JOINER: char = '\u{200c}';
const JOINER: char = '\u{200d}';
const EMOJI_STYLE: char = '\u{fe0f}';
const KEYCAP: char = '\u{20e3}';
const NO_BREAK_SPACES: [char; 2] = ['\u{a0}', '\u{202f}'];
/// Symbols that fonts leave blank, although no property says so: of braille, of an embedded object and of music.
const BLANK_SYMBOLS: [char; 3] = ['\u{2800}', '\u{fffc}', '\u{1d159}'];

/// `text` with each unseen character [`spelled`]. So is the `<` of a written `<U+`, lest it pass for one.
pub fn reveal(text: &str) -> String {
    rewrite(text, to_spell(text), spelled)
}

/// `text` with something else in place of each unseen character. Tabs, LF and CRLF stay.
pub fn replace(text: &str, stand_in: impl Fn(char) -> String) -> String {
    rewrite(text, text.char_indices().filter(|(at, character)| is_unseen(text, *at, *character)), stand_in)
}

/// Such as `<U+200B>`.
pub fn spelled(character: char) -> String {
    format!("<U+{:04X}>", u32::from(character))
}

/// What [`reveal`] spells, each with its byte offset.
pub(crate) fn to_spell(text: &str) -> impl Iterator<Item = (usize, char)> {
    text.char_indices()
        .filter(|(at, character)| text[*at..].starts_with("<U+") || is_unseen(text, *at, *character))
}

fn rewrite(
    text: &str,
    found: impl Iterator<Item = (usize, char)>,
    stand_in: impl Fn(char) -> String,
) -> String {
    let (mut rewritten, mut done) = (String::with_capacity(text.len()), 0);
    for (at, character) in found {
        rewritten += &text[done..at];
        rewritten += &stand_in(character);
        done = at + character.len_utf8();
    }
    rewritten + &text[done..]
}

fn is_unseen(text: &str, at: usize, character: char) -> bool {
    !matches!(character, ' '..='~' | '\t' | '\n')
        && has_no_glyph(character)
        && !is_ordinary(&text[..at], character, &text[at + character.len_utf8()..])
}

fn has_no_glyph(character: char) -> bool {
    use GeneralCategory::{
        Control, Format, LineSeparator, ParagraphSeparator, PrivateUse, SpaceSeparator, Unassigned,
    };
    match GeneralCategory::for_char(character) {
        Control | LineSeparator | ParagraphSeparator | PrivateUse | Unassigned => true,
        Format => !PrependedConcatenationMark::for_char(character),
        SpaceSeparator => EastAsianWidth::for_char(character) != EastAsianWidth::Fullwidth,
        _ => DefaultIgnorableCodePoint::for_char(character) || BLANK_SYMBOLS.contains(&character),
    }
}

/// Whether it stands where writing needs it, and shows in what it does to its neighbours.
fn is_ordinary(before: &str, character: char, after: &str) -> bool {
    let (previous, next) = (before.chars().next_back(), after.chars().next());
    let is_virama = |c| CanonicalCombiningClass::for_char(c) == CanonicalCombiningClass::Virama;
    match character {
        '\r' => next == Some('\n'),
        NON_JOINER => previous.is_some_and(is_virama) || would_join(before, after),
        JOINER => [previous, next].into_iter().flatten().any(is_virama) || is_between_emoji(before, after),
        EMOJI_STYLE => previous.is_some_and(|symbol| {
            let is_plain = Emoji::for_char(symbol) && !EmojiPresentation::for_char(symbol);
            is_plain && (!symbol.is_ascii() || next == Some(KEYCAP))
        }),
        _ => {
            let is_printed = |side: Option<char>| side.is_some_and(|c| !has_no_glyph(c));
            NO_BREAK_SPACES.contains(&character) && is_printed(previous) && is_printed(next)
        }
    }
}

/// Whether the letters on both sides are written joined, as in Persian.
fn would_join(before: &str, after: &str) -> bool {
    fn nearest(side: impl Iterator<Item = char>) -> Option<JoiningType> {
        side.map(JoiningType::for_char).find(|kind| *kind != JoiningType::Transparent)
    }
    matches!(nearest(before.chars().rev()), Some(JoiningType::DualJoining | JoiningType::LeftJoining))
        && matches!(nearest(after.chars()), Some(JoiningType::DualJoining | JoiningType::RightJoining))
}

fn is_between_emoji(before: &str, after: &str) -> bool {
    let bare = before.strip_suffix(|c| c == EMOJI_STYLE || EmojiModifier::for_char(c)).unwrap_or(before);
    bare.ends_with(ExtendedPictographic::for_char) && after.starts_with(ExtendedPictographic::for_char)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_class_is_spelled() {
        let controls = "\0\x08\x0b\x0c\r\x1b\x7f\u{85}\u{9b}\u{2028}\u{2029}";
        let directions = "\u{61c}\u{200e}\u{200f}\u{202a}\u{202e}\u{2066}\u{2069}";
        let widthless =
            "\u{ad}\u{34f}\u{180e}\u{200b}\u{200c}\u{200d}\u{2060}\u{2062}\u{feff}\u{fff9}\u{1d173}";
        let selectors = "\u{180b}\u{fe00}\u{fe0f}\u{e0100}\u{e0001}\u{e0041}\u{e007f}";
        let blanks = "\u{115f}\u{1160}\u{3164}\u{ffa0}\u{2800}\u{fffc}\u{2003}\u{200a}";
        let unknown = "\u{e000}\u{ffff}\u{e0fff}\u{10ffff}";
        for character in [controls, directions, widthless, selectors, blanks, unknown].concat().chars() {
            assert_eq!(reveal(&format!("a{character}b")), format!("a{}b", spelled(character)));
        }
        assert_eq!(reveal("\u{200b}\u{e0041}"), "<U+200B><U+E0041>");
    }

    #[test]
    fn ordinary_writing_stays() {
        for text in [
            "a\tb\r\nc\n <u> e\u{301} Việt ไทย 한국어 שלום \u{600}١٢",
            "می\u{200c}خواهم",
            "ශ්\u{200d}රී क्\u{200c}ष র\u{200d}্য",
            "\u{3000}日本語",
            "Oui\u{202f}! 10\u{a0}km",
            "❤\u{fe0f} 1\u{fe0f}\u{20e3} 👩🏽\u{200d}💻 🏳\u{fe0f}\u{200d}🌈",
        ] {
            assert_eq!(reveal(text), text);
        }
    }

    #[test]
    fn nothing_hides_behind_what_is_ordinary() {
        for (text, shown) in [
            ("❤\u{fe0f}\u{fe0f}", "❤\u{fe0f}<U+FE0F>"),
            ("😀\u{fe0f}\u{200d}", "😀<U+FE0F><U+200D>"),
            ("1\u{fe0f}0", "1<U+FE0F>0"),
            ("ی\u{200c}\u{200c}خ", "ی<U+200C><U+200C>خ"),
            ("क्\u{200d}\u{200d}", "क्\u{200d}<U+200D>"),
            ("a \u{a0}b\u{a0}\u{a0}c\u{a0}", "a <U+00A0>b<U+00A0><U+00A0>c<U+00A0>"),
            ("a\r\r\n", "a<U+000D>\r\n"),
            ("<U+200B>", "<U+003C>U+200B>"),
        ] {
            assert_eq!(reveal(text), shown);
        }
    }
}
