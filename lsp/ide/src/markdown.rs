//! Users' text in Markdown.

/// A fenced block that nothing in `code` can close.
pub(crate) fn fenced(code: &str) -> String {
    fenced_as("algal", code)
}

pub(crate) fn fenced_as(language: &str, code: &str) -> String {
    let longest_run = code.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    format!("{fence}{language}\n{code}\n{fence}")
}

/// A doc comment with its lists and code spans, but with no HTML, link or image, and no request to the linter.
/// Nothing if that leaves no line.
pub(crate) fn prose(text: &str) -> Option<String> {
    let escape = |plain: &str| {
        plain.replace('\\', "\\\\").replace('<', "\\<").replace('[', "\\[").replace("~~~", "\\~~~")
    };
    let line = |line: &str| {
        let pieces: Vec<&str> = line.split('`').collect();
        // Only single backticks that pair up on one line are trusted to make code.
        if pieces.len().is_multiple_of(2) || line.contains("``") {
            return escape(line).replace('`', "\\`");
        }
        let piece =
            |(index, piece): (usize, &str)| if index % 2 == 0 { escape(piece) } else { format!("`{piece}`") };
        pieces.into_iter().enumerate().map(piece).collect()
    };
    let lines: Vec<String> = text.lines().filter(|line| !line.starts_with("algal:")).map(line).collect();
    (!lines.is_empty()).then(|| lines.join("\n"))
}
