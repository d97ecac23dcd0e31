//! A server's words as names, comments and strings, none of which it can break out of.

use algal_compiler::diagnostic::ALLOW_MARKER;
use algal_providers::mcp_slug;
use algal_syntax::is_reserved;
use algal_syntax::limits::MAX_NAME_LENGTH;

const COMMENT_COLUMNS: usize = 96;
/// Room is left for what makes a name distinct.
const STEM_LENGTH: usize = MAX_NAME_LENGTH - 4;

/// One line, with each character that would not show as itself spelled out.
pub(super) fn visible(text: &str) -> String {
    // A combining mark is escaped only at the start of a text.
    let shows = |it: char| it.is_ascii_graphic() || format!("a{it}").escape_debug().count() == 2;
    let spell = |it: char| match it {
        _ if it.is_whitespace() => " ".into(),
        _ if shows(it) => it.to_string(),
        _ => format!("<U+{:04X}>", u32::from(it)),
    };
    text.chars().map(spell).collect()
}

/// At most that many `characters` of the text, as lines of `///`.
pub(super) fn comment(text: &str, characters: usize) -> String {
    let mut kept: String = text.trim().chars().take(characters).collect();
    if !kept.is_empty() && kept.len() < text.trim().len() {
        kept.push('…');
    }
    let mut comment = String::new();
    for paragraph in kept.lines().map(visible) {
        for line in textwrap::wrap(paragraph.trim(), COMMENT_COLUMNS) {
            // Such a line would speak to the compiler.
            let guard = if line.starts_with(ALLOW_MARKER) { "> " } else { "" };
            comment += format!("/// {guard}{line}").trim_end();
            comment.push('\n');
        }
    }
    comment
}

/// A string, if the text is plain enough to need no escape.
pub(super) fn literal(text: &str) -> Option<String> {
    text.bytes().all(|it| matches!(it, b' '..=b'~') && !b"\"\\".contains(&it)).then(|| format!("\"{text}\""))
}

/// Whether a field can have just this name.
pub(super) fn is_field(name: &str) -> bool {
    name.len() <= MAX_NAME_LENGTH
        && name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
        && name.bytes().all(|it| it.is_ascii_alphanumeric() || it == b'_')
        && !["__proto__", "prototype", "constructor"].contains(&name)
}

/// A name in snake_case that can stand for a value, and is not `taken`.
pub(super) fn value_name(wanted: &str, taken: impl Fn(&str) -> bool) -> String {
    let stem = lettered(mcp_slug(wanted).replace('-', "_"), "tool_");
    distinct(stem, "_", |name| is_reserved(name) || taken(name))
}

/// The same in PascalCase, for a record.
pub(super) fn record_name(wanted: &str, taken: impl Fn(&str) -> bool) -> String {
    let capital =
        |word: &str| word.get(..1).unwrap_or_default().to_uppercase() + word.get(1..).unwrap_or_default();
    distinct(lettered(mcp_slug(wanted).split('-').map(capital).collect(), "Tool"), "", taken)
}

fn lettered(name: String, prefix: &str) -> String {
    let prefix = if name.starts_with(char::is_alphabetic) { "" } else { prefix };
    prefix.chars().chain(name.chars()).take(STEM_LENGTH).collect()
}

fn distinct(stem: String, joiner: &str, taken: impl Fn(&str) -> bool) -> String {
    let numbered = (2..).map(|number| format!("{stem}{joiner}{number}"));
    [stem.clone()].into_iter().chain(numbered).find(|name| !taken(name)).unwrap_or_default()
}
