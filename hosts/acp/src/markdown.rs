//! Putting someone else's text into the Markdown that editors show.

use algal::Value;

/// A block that shows `text` as it is, since no line of it can end the block.
pub(crate) fn fenced(language: &str, text: &str) -> String {
    let longest = text.split(|it| it != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}{language}\n{}\n{fence}", text.strip_suffix('\n').unwrap_or(text))
}

/// One line that shows `text` as it is.
pub(crate) fn escaped(text: &str) -> String {
    let mut line = String::new();
    for character in text.chars() {
        line.extend("\\`*_[]<>&~".contains(character).then_some('\\'));
        line.push(if character == '\n' { ' ' } else { character });
    }
    line
}

/// JSON for a block.
pub(crate) fn indented(value: &Value) -> String {
    serde_json::to_string_pretty(value).unwrap_or_else(|_| value.canonical())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_cannot_leave_its_place() {
        assert_eq!(fenced("", "a\n````\nb\n"), "`````\na\n````\nb\n`````");
        assert_eq!(escaped("[a](b)\n<!-- c"), r"\[a\](b) \<!-- c");
    }
}
