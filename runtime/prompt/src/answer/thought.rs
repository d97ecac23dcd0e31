//! Telling a model's reasoning from its answer.

/// An opening and a closing tag, in lower case.
type Tags = (&'static str, &'static str);

/// Those between which models reason unasked.
const UNASKED: [Tags; 6] = [
    ("<think>", "</think>"),
    ("[think]", "[/think]"),
    ("<seed:think>", "</seed:think>"),
    ("◁think▷", "◁/think▷"),
    ("<|channel|>analysis<|message|>", "<|channel|>final<|message|>"),
    ("<|channel>thought", "<channel|>"),
];
/// Those that a task may ask for. In a text they are a part of the answer.
const ASKED: [Tags; 3] =
    [("<thinking>", "</thinking>"), ("<thought>", "</thought>"), ("<reasoning>", "</reasoning>")];
/// What any of those starts with.
pub(super) const TAG_STARTS: [char; 3] = ['<', '[', '◁'];

/// What a reply, or the start of one, shows once any reasoning at its head is left out.
pub fn visible(reply: &str) -> &str {
    let mut rest = reply;
    loop {
        let start = rest.trim_start();
        match UNASKED.iter().find(|(open, _)| starts_with(start, open) || starts_with(open, start)) {
            Some((_, close)) => rest = after(start, close).unwrap_or_default().trim_start(),
            None => return rest,
        }
        if rest.is_empty() {
            return rest;
        }
    }
}

/// A whole reply without the reasoning at its head, and the blank lines round it.
pub(super) fn after_reasoning(reply: &str) -> &str {
    let text = visible(reply);
    // Some chat templates write the opening tag for the model.
    let unopened = UNASKED.iter().filter(|_| text.len() == reply.len()).find_map(|(open, close)| {
        let at = find(text, close)?;
        let (before, rest) = (&text[..at], &text[at + close.len()..]);
        let ends_paragraph = rest.starts_with("\n\n") || rest.starts_with("\r\n\r\n");
        let is_mentioned = before.ends_with([' ', '`', '"', '\'', '(']) && !ends_paragraph;
        (!is_mentioned && find(before, open).is_none()).then(|| rest.strip_prefix(' ').unwrap_or(rest))
    });
    let text = unopened.unwrap_or(text).trim_end();
    // The first line keeps its indent, unless that is the one space with which some models start.
    let blank = &text[..text.len() - text.trim_start().len()];
    let first = &text[blank.rfind('\n').map_or(0, |at| at + 1)..];
    first.strip_prefix(' ').filter(|rest| !rest.starts_with(' ')).unwrap_or(first)
}

/// Reasoning that starts or ends at the head of a text.
pub(super) struct Passed<'a> {
    /// What follows it.
    pub(super) rest: &'a str,
    /// Whether an answer before it was a draft.
    pub(super) voids_earlier: bool,
}

pub(super) fn pass(text: &str) -> Option<Passed<'_>> {
    all().find_map(|tags @ (open, close)| {
        if starts_with(text, open) {
            Some(Passed {
                rest: after(text, close).unwrap_or_default(),
                voids_earlier: UNASKED.contains(tags),
            })
        } else {
            starts_with(text, close).then(|| Passed { rest: &text[close.len()..], voids_earlier: true })
        }
    })
}

/// The text with no reasoning anywhere in it.
pub(super) fn without_any(text: &str) -> String {
    let (mut kept, mut rest) = (String::new(), text);
    while let Some(first) = rest.chars().next() {
        if let Some(passed) = pass(rest) {
            kept.truncate(if passed.voids_earlier { 0 } else { kept.len() });
            kept.push('\n');
            rest = passed.rest;
        } else {
            kept.push(first);
            rest = &rest[first.len_utf8()..];
        }
    }
    kept
}

/// Where the first closing tag stands.
pub(super) fn first_close(text: &str) -> Option<usize> {
    all().filter_map(|(_, close)| find(text, close)).min()
}

/// Where all that a model thought unasked ends. Tokens need not add up to UTF-8.
pub(crate) fn end_of_reasoning(reply: &[u8]) -> usize {
    let end = |(_, close): &Tags| {
        Some(
            reply.windows(close.len()).rposition(|it| it.eq_ignore_ascii_case(close.as_bytes()))?
                + close.len(),
        )
    };
    UNASKED.iter().filter_map(end).max().unwrap_or(0)
}

fn all() -> impl Iterator<Item = &'static Tags> {
    UNASKED.iter().chain(&ASKED)
}

fn starts_with(text: &str, start: &str) -> bool {
    text.get(..start.len()).is_some_and(|head| head.eq_ignore_ascii_case(start))
}

fn find(text: &str, tag: &str) -> Option<usize> {
    text.match_indices(TAG_STARTS).map(|(at, _)| at).find(|at| starts_with(&text[*at..], tag))
}

fn after<'a>(text: &'a str, tag: &str) -> Option<&'a str> {
    Some(&text[find(text, tag)? + tag.len()..])
}
