//! Phrases that many messages share.

use std::fmt::Display;

/// `1 file`, `2 files`.
pub fn count(number: impl Display, noun: &str) -> String {
    let number = number.to_string();
    format!("{number} {noun}{}", if number == "1" { "" } else { "s" })
}

/// Whether one word is so near another that it was probably meant for it. A short word is near too many.
pub fn is_slip(word: &str, meant: &str) -> bool {
    let (length, most) = (word.chars().count(), (meant.chars().count() / 4).min(2));
    length.abs_diff(meant.chars().count()) <= most && (1..=most).contains(&strsim::osa_distance(word, meant))
}

/// Says that the program has no `name` among the `known`, and which was probably meant.
pub(crate) fn unknown<'a>(noun: &str, name: &str, known: impl Iterator<Item = &'a str>) -> String {
    let mut known: Vec<&str> = known.collect();
    known.dedup();
    let lower = name.to_lowercase();
    let distances = known.iter().map(|known| (strsim::osa_distance(&lower, &known.to_lowercase()), known));
    let advice = match distances.min() {
        None => "it has none".to_owned(),
        Some((distance, nearest)) if distance <= nearest.len().div_ceil(3) => {
            format!("did you mean `{nearest}`?")
        }
        Some(_) => format!("it has `{}`", known.join("`, `")),
    };
    format!("the program has no {noun} `{name}`; {advice}")
}
