//! Phrases that messages share.

use std::fmt::Display;

use algal_contract::Value;

/// How many things one message names, or points at.
pub(crate) const LISTED: usize = 8;
const QUOTED_CHARACTERS: usize = 40;

/// The candidate nearest to a misspelt word.
pub struct Suggestion {
    pub text: String,
    pub likeness: Likeness,
}

/// How a suggestion relates to what was written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Likeness {
    /// It is one of several, or not very near.
    Faint,
    /// Nothing else is near. It may still mean the opposite, as `approved` does for `unapproved`.
    Close,
    /// It is this language's spelling of the same thing, and so the only one that is safe to apply unseen.
    Same,
}

pub fn nearest<T: AsRef<str>>(word: &str, candidates: impl IntoIterator<Item = T>) -> Option<Suggestion> {
    let letters = |text: &str| text.to_lowercase().chars().collect::<Vec<char>>();
    let lower = letters(word);
    let length = word.chars().count();
    let reach = ((length + 1) / 3).clamp(usize::from(length > 1), 3);
    let mut near: Vec<(usize, String)> = candidates
        .into_iter()
        .filter(|candidate| {
            candidate.as_ref() != word && candidate.as_ref().len().abs_diff(word.len()) <= 4 * reach
        })
        .filter_map(|candidate| {
            let distance = edits_between(&lower, &letters(candidate.as_ref()), reach)?;
            Some((distance, candidate.as_ref().to_owned()))
        })
        .collect();
    near.sort();
    near.dedup();
    let alone = near.len() == 1;
    let (distance, text) = near.into_iter().next()?;
    let is_close = alone && (distance == 0 || (length > 2 && distance <= length.div_ceil(4)));
    Some(Suggestion { text, likeness: if is_close { Likeness::Close } else { Likeness::Faint } })
}

/// How many insertions, deletions, replacements and swaps turn `a` into `b`, unless that is more than `most`.
///
/// `strsim` cannot give up early, and so takes seconds on the long words that a file can hold.
fn edits_between(a: &[char], b: &[char], most: usize) -> Option<usize> {
    let shared = a.iter().zip(b).take_while(|(a, b)| a == b).count();
    let (a, b) = (&a[shared..], &b[shared..]);
    if a.len().abs_diff(b.len()) > most {
        return None;
    }
    if a.is_empty() || b.is_empty() {
        return Some(a.len() + b.len());
    }
    let left = most.checked_sub(1)?;
    let is_swap = a.get(1) == b.first() && b.get(1) == a.first();
    let skips = [(1, 1), (1, 0), (0, 1)].into_iter().chain(is_swap.then_some((2, 2)));
    skips.filter_map(|(in_a, in_b)| edits_between(&a[in_a..], &b[in_b..], left)).min().map(|rest| rest + 1)
}

/// "`a`, `b` and `c`", cut short when there are many.
pub fn listed<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    let mut items: Vec<String> = items.into_iter().map(|item| format!("`{item}`")).collect();
    if items.len() > LISTED {
        let rest = items.split_off(LISTED - 1);
        items.push(format!("{} more", rest.len()));
    }
    match items.split_last() {
        None => "none".to_owned(),
        Some((only, [])) => only.clone(),
        Some((last, rest)) => format!("{} and {last}", rest.join(", ")),
    }
}

/// "its fields are `a` and `b`", "its only field is `a`".
pub fn its<T: Display>(noun: &str, items: impl IntoIterator<Item = T>) -> String {
    let items: Vec<T> = items.into_iter().collect();
    match items.len() {
        0 => format!("it has no {noun}s"),
        1 => format!("its only {noun} is {}", listed(items)),
        _ => format!("its {noun}s are {}", listed(items)),
    }
}

/// "1 call", "2 calls".
pub fn counted(count: impl Into<u64>, noun: &str) -> String {
    let count = count.into();
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}

/// A number with commas between its thousands.
pub fn grouped(number: u64) -> String {
    if number < 1000 {
        number.to_string()
    } else {
        format!("{},{:03}", grouped(number / 1000), number % 1000)
    }
}

/// A string as source would spell it, cut short when it is long.
pub fn quoted(text: &str) -> String {
    match text.char_indices().nth(QUOTED_CHARACTERS) {
        Some((end, _)) => Value::from(format!("{}…", &text[..end])).canonical(),
        None => Value::from(text).canonical(),
    }
}

impl Suggestion {
    /// Our spelling of what was written.
    pub fn same(text: &str) -> Suggestion {
        Suggestion { text: text.to_owned(), likeness: Likeness::Same }
    }

    /// A candidate that a person should confirm.
    pub fn guess(text: &str) -> Suggestion {
        Suggestion { text: text.to_owned(), likeness: Likeness::Faint }
    }

    /// The same, as a string literal.
    pub fn quoted(self) -> Suggestion {
        Suggestion { text: Value::from(self.text).canonical(), ..self }
    }

    /// The same, as the key of a record literal or the label of an arm.
    pub(crate) fn as_key(&self) -> Suggestion {
        Suggestion { text: key(&self.text), likeness: self.likeness }
    }
}

/// A field or label as source must spell it: bare if it is a name, and otherwise in quotes.
pub fn key(text: &str) -> String {
    let is_name = text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        && text.len() <= algal_syntax::limits::MAX_NAME_LENGTH
        && !algal_syntax::is_reserved(text);
    if is_name { text.to_owned() } else { Value::from(text).canonical() }
}

#[cfg(test)]
mod tests {
    use super::edits_between;

    #[test]
    fn the_bounded_distance_agrees_with_the_full_one() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..5_000 {
            let [a, b] =
                [(); 2].map(|()| (0..random.usize(..7)).map(|_| random.char('a'..='c')).collect::<Vec<_>>());
            let full = strsim::osa_distance(&String::from_iter(&a), &String::from_iter(&b));
            assert_eq!(edits_between(&a, &b, 3), (full <= 3).then_some(full), "{a:?} {b:?}");
        }
    }
}
