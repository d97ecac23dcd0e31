//! How the names in a program meet a server's.

/// A name as a port spells it: `getHTTPStatus` and `get_http_status` are both `get-http-status`.
pub fn mcp_slug(name: &str) -> String {
    let (letters, mut slug) = (name.as_bytes(), String::new());
    for (at, letter) in letters.iter().enumerate().filter(|(_, letter)| letter.is_ascii_alphanumeric()) {
        let (before, after) = (at.checked_sub(1).map_or(b' ', |at| letters[at]), letters.get(at + 1));
        let is_hump = letter.is_ascii_uppercase()
            && (!before.is_ascii_uppercase() || after.is_some_and(u8::is_ascii_lowercase));
        if !slug.is_empty() && (is_hump || !before.is_ascii_alphanumeric()) {
            slug.push('-');
        }
        slug.push(letter.to_ascii_lowercase().into());
    }
    slug
}

/// The name that is the port's own, or else the same but for case and punctuation.
pub fn mcp_member<'a>(port: &str, mut names: impl Iterator<Item = &'a str> + Clone) -> Option<&'a str> {
    let letters =
        |name: &str| name.replace(|it: char| it.is_ascii_punctuation() || it == ' ', "").to_ascii_lowercase();
    names
        .clone()
        .find(|name| name.replace('_', "-") == port)
        .or_else(|| names.find(|name| letters(name) == letters(port)))
}

/// The names that have the slug of `wanted`, or only `wanted` if it is among them.
pub fn mcp_namesakes<'a>(wanted: &str, names: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let slug = mcp_slug(wanted);
    let alike: Vec<&str> = names.filter(|name| mcp_slug(name) == slug).collect();
    alike.iter().find(|name| **name == wanted).map_or(alike.clone(), |exact| vec![exact])
}

/// `a`, `b`, or the word for none.
pub fn mcp_listed<'a>(names: impl Iterator<Item = &'a str>) -> String {
    let names: Vec<String> = names.map(|name| format!("`{name}`")).collect();
    if names.is_empty() { "none".into() } else { names.join(", ") }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slug_has_a_hyphen_between_words_however_they_were_marked() {
        for name in ["getHTTPStatus", "get_http_status", "Get-HTTP.status", "$get  http/status_"] {
            assert_eq!(mcp_slug(name), "get-http-status");
        }
        assert_eq!([mcp_slug("base64Url"), mcp_slug("潮")], ["base64-url", ""]);
    }
}
