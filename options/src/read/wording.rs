//! Saying what is wrong with an entry, with an eye to what was probably meant.

use super::item::{Reason, Refusal};
use crate::mistake::{Mistake, Part, suggest};
use crate::project::Limits;

const TOP_KEYS: [&str; 9] =
    ["source_root", "strict", "exclude", "ceilings", "lints", "executors", "routes", "mcp", "tools"];

/// The parser's words for a `line`, and what pasting may have left in it, which the eye does not see.
pub(super) fn syntax(message: &str, line: &str) -> String {
    let advice = match line {
        _ if line.starts_with("```") => "remove the Markdown fence around the file",
        _ if line.contains(['\u{a0}', '\u{202f}']) => {
            "this line has a no-break space, where TOML needs a plain one"
        }
        _ if line.contains(['“', '”', '‘', '’']) => {
            "this line has curly quotes, where TOML needs straight ones"
        }
        _ => return message.into(),
    };
    format!("{message}; {advice}")
}

/// For `algal.toml`. `is_table` is whether the entry at fault is one.
pub(super) fn explain(refusal: Refusal, is_table: bool) -> Mistake {
    let path: Vec<&str> = refusal.keys.iter().map(String::as_str).collect();
    let key = path.last().copied().unwrap_or_default();
    // A line added at the end of a TOML file lands in its last table, which is easy to miss.
    let stray = |noun, known: &[&str]| match TOP_KEYS.contains(&key) {
        true => Mistake::in_key(&path, format!("`{key}` belongs above the first `[table]` of the file")),
        false => Mistake::in_key(&path, suggest(noun, key, known.iter().copied())),
    };
    match (&path[..], &refusal.reason) {
        ([_], Reason::UnknownKey(_)) if Limits::KEYS.contains(&key) => {
            Mistake::in_key(&path, format!("`{key}` belongs under `[ceilings]`"))
        }
        (["executors", _, "api_key" | "key" | "token" | "credential"], _) => Mistake::in_key(
            &path,
            "a credential does not belong in this file; name its environment variable with `credential_env`",
        ),
        (["tools", name, inner], _) if is_table && !["inputs", "outputs"].contains(inner) => Mistake::in_key(
            &["tools", name],
            r#"put a tool's name in quotes, as in `[tools."web.search.v1"]`"#,
        ),
        (["ceilings", _] | ["ceilings", _, _], _) if !Limits::KEYS.contains(&key) => {
            stray("ceiling", &Limits::KEYS)
        }
        (["lints", _], _) if TOP_KEYS.contains(&key) => stray("lint", &[]),
        (_, Reason::UnknownKey(known)) => stray("key", known),
        (["lints", _], Reason::OneOf(_)) => {
            plainly(Refusal { reason: Reason::Expected(r#""allow", "warn" or "deny""#.into()), ..refusal })
        }
        _ => plainly(refusal),
    }
}

/// For any file.
pub(super) fn plainly(Refusal { keys, index, reason }: Refusal) -> Mistake {
    let path: Vec<&str> = keys.iter().map(String::as_str).collect();
    let key = path.last().copied().unwrap_or_default();
    let must_be = |what: &str| Mistake {
        part: index.map_or(Part::Value, Part::Item),
        ..Mistake::in_key(&path, format!("`{key}` must be {what}"))
    };
    match reason {
        Reason::UnknownKey(known) => Mistake::in_key(&path, suggest("key", key, known.iter().copied())),
        Reason::Lacks(inner) if path.is_empty() => Mistake::in_key(&path, format!("it needs `{inner}`")),
        Reason::Lacks(inner) => Mistake::in_key(&path, format!("`{key}` needs `{inner}`")),
        Reason::Expected(what) => must_be(&what),
        Reason::OneOf(words) => must_be(&format!("\"{}\"", words.join("\" or \""))),
    }
}
