//! From the spelling of a string to its value.

pub(crate) const TRIPLE_QUOTE: &str = "\"\"\"";

/// Decodes the tokens of one string: a whole string, or the pieces around its interpolations.
pub(crate) fn decode(tokens: &[&str]) -> Option<Vec<String>> {
    let multiline = tokens.first()?.starts_with(TRIPLE_QUOTE);
    let quote = if multiline { TRIPLE_QUOTE } else { "\"" };
    let last = tokens.len() - 1;
    let bodies = tokens.iter().enumerate().map(|(index, token)| {
        let opened = token.strip_prefix(if index == 0 { quote } else { ")" })?;
        opened.strip_suffix(if index == last { quote } else { "\\(" })
    });
    if multiline {
        dedent(bodies.collect::<Option<_>>()?)?.iter().map(|body| unescape(body)).collect()
    } else {
        bodies.map(|body| unescape(body?)).collect()
    }
}

/// Removes the closing line's indentation from each line, and the first and last line end.
fn dedent(bodies: Vec<&str>) -> Option<Vec<String>> {
    let (_, indent) = bodies.last()?.rsplit_once('\n')?;
    let dedented = bodies.iter().map(|body| {
        let body = body.replace("\r\n", "\n");
        let mut lines = body.split('\n');
        let mut text = lines.next().unwrap_or_default().to_owned();
        for line in lines {
            text.push('\n');
            text.push_str(line.strip_prefix(indent).unwrap_or_else(|| line.trim_start_matches([' ', '\t'])));
        }
        text
    });
    let mut pieces: Vec<String> = dedented.collect();
    pieces.last_mut()?.pop().filter(|&end| end == '\n')?;
    let first = pieces.first_mut()?;
    first.drain(..first.find('\n').map_or(first.len(), |at| at + 1));
    Some(pieces)
}

fn unescape(body: &str) -> Option<String> {
    let mut value = String::with_capacity(body.len());
    let mut rest = body;
    while let Some(at) = rest.find('\\') {
        let (character, length) = escape(&rest[at..]).ok()?;
        value.push_str(&rest[..at]);
        value.push(character);
        rest = &rest[at + length..];
    }
    value.push_str(rest);
    Some(value)
}

pub(crate) enum BadEscape {
    Unknown,
    ShortUnicode,
    LoneSurrogate,
}

/// The character that the escape at the start of `text` stands for, and the escape's length.
pub(crate) fn escape(text: &str) -> Result<(char, usize), BadEscape> {
    let character = match text.as_bytes().get(1) {
        Some(b'u') => return unicode_escape(text),
        Some(&same @ (b'"' | b'\\' | b'/')) => char::from(same),
        Some(b'b') => '\u{8}',
        Some(b'f') => '\u{c}',
        Some(b'n') => '\n',
        Some(b'r') => '\r',
        Some(b't') => '\t',
        _ => return Err(BadEscape::Unknown),
    };
    Ok((character, 2))
}

fn unicode_escape(text: &str) -> Result<(char, usize), BadEscape> {
    let first = code_unit(text).ok_or(BadEscape::ShortUnicode)?;
    match char::decode_utf16(std::iter::once(first).chain(code_unit(&text[6..]))).next() {
        Some(Ok(character)) => Ok((character, 6 * character.len_utf16())),
        _ => Err(BadEscape::LoneSurrogate),
    }
}

fn code_unit(text: &str) -> Option<u16> {
    let digits = text.strip_prefix("\\u")?.get(..4).filter(|digits| !digits.starts_with('+'))?;
    u16::from_str_radix(digits, 16).ok()
}
