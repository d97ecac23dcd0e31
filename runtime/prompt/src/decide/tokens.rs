//! The probability of each label, from the tokens that the model wrote and those it might have written.

use algal_contract::Value;

use crate::answer::end_of_reasoning;

/// What a token often shares with the start of a label.
const LEAD: &[u8] = b":\" \t\r\n";
/// A small model may repeat itself until it is cut off.
const MOST_COPIES: usize = 8;

/// One token of a reply.
#[derive(Clone, Debug)]
pub struct Token {
    /// What was written.
    pub written: Alternative,
    /// What was most likely at that place.
    pub likeliest: Vec<Alternative>,
}

/// A token that could stand at some place.
#[derive(Clone, Debug)]
pub struct Alternative {
    /// It may end inside a character.
    pub bytes: Vec<u8>,
    /// From 0 to 1.
    pub probability: f64,
}

/// How much probability lies on each label in any spelling, or nothing if the tokens do not tell.
pub(super) fn weigh(tokens: &[Token], question: &str, labels: &[&str], picked: usize) -> Option<Vec<f64>> {
    let labels = Spellings::of(labels);
    let text: Vec<u8> = tokens.iter().flat_map(|token| &token.written.bytes).copied().collect();
    // A model that repeats its answer is sure of the copy, however unsure it was of the answer.
    let starts = labels.starts_in(&text, question, picked).into_iter();
    let all =
        starts.map(|start| weigh_at(start, tokens, &text, &labels, picked)).collect::<Option<Vec<_>>>()?;
    all.into_iter().min_by(|a, b| a[picked].total_cmp(&b[picked]))
}

/// Follows the picked label token by token until no other label starts the same way. A token that the model passed
/// over gives its probability to the labels that it could have begun, in equal shares.
fn weigh_at(
    start: usize,
    tokens: &[Token],
    text: &[u8],
    labels: &Spellings,
    picked: usize,
) -> Option<Vec<f64>> {
    let lead = text[..start].iter().rev().take_while(|byte| LEAD.contains(byte)).count();
    let (mut weights, mut path, mut end) = (vec![0.0; labels.all.len()], 1.0, 0);
    for Token { written, likeliest } in tokens {
        let offset = end;
        end += written.bytes.len();
        if end <= start && offset < start - lead {
            continue;
        }
        let (before, mut diverted) = (&text[offset.min(start)..offset], 0.0);
        for other in likeliest.iter().filter(|other| other.bytes != written.bytes && !other.bytes.is_empty())
        {
            let begun = labels.begun_by(&[before, &other.bytes].concat());
            for &index in &begun {
                weights[index] += path * other.probability / begun.len() as f64;
                diverted += other.probability / begun.len() as f64;
            }
        }
        if end <= start {
            // Another way to write the colon or the quote is no doubt about the label.
            path *= (1.0 - diverted).max(0.0);
            continue;
        }
        if likeliest.is_empty() {
            return None;
        }
        // Some servers give the written token its probability after sampling, which at no temperature is 1.
        path *= likeliest.iter().find(|it| it.bytes == written.bytes).unwrap_or(written).probability;
        if labels.begun_by(&text[start..end]).len() <= 1 {
            break;
        }
    }
    weights[picked] += path;
    Some(weights)
}

/// The labels as JSON has them between their quotes.
struct Spellings {
    all: Vec<Vec<u8>>,
    /// Only where two labels differ in nothing else.
    minds_case: bool,
}

impl Spellings {
    fn of(labels: &[&str]) -> Spellings {
        let lower: Vec<String> = labels.iter().map(|label| label.to_lowercase()).collect();
        let minds_case = lower.iter().enumerate().any(|(at, label)| lower[..at].contains(label));
        let spell = |(label, lower): (&&str, &String)| unquoted(if minds_case { label } else { lower });
        Spellings { all: labels.iter().zip(&lower).map(spell).collect(), minds_case }
    }

    fn folded(&self, bytes: &[u8]) -> Vec<u8> {
        match str::from_utf8(bytes) {
            _ if self.minds_case => bytes.into(),
            Ok(text) => text.to_lowercase().into(),
            Err(_) => bytes.to_ascii_lowercase(),
        }
    }

    /// The labels that this could be the start of, or all of.
    fn begun_by(&self, bytes: &[u8]) -> Vec<usize> {
        let folded = self.folded(bytes);
        let lead = folded.iter().take_while(|byte| LEAD.contains(byte)).count();
        let word = &folded[lead..];
        let having = |fits: &dyn Fn(&[u8]) -> bool| {
            (0..self.all.len()).filter(|at| fits(&self.all[*at])).collect::<Vec<_>>()
        };
        let begun = having(&|label| !word.is_empty() && label.trim_ascii_start().starts_with(word));
        let is_ended =
            |rest: &[u8]| rest.first().is_some_and(|next| b"\".,!\r\n".contains(next)) || rest == b" ";
        if begun.is_empty() {
            having(&|label| word.strip_prefix(label.trim_ascii_start()).is_some_and(is_ended))
        } else {
            begun
        }
    }

    /// Where the label starts in each `"question": "label"` after the model's reasoning, or in a reply that is only
    /// the label.
    fn starts_in(&self, text: &[u8], question: &str, picked: usize) -> Vec<usize> {
        let (label, answer) = (&self.all[picked], &text[end_of_reasoning(text)..]);
        let starts = |rest: &&[u8]| rest.get(..label.len()).is_some_and(|start| self.folded(start) == *label);
        let keyed = |key: &str| {
            let key = [b"\"", &unquoted(key)[..], b"\""].concat();
            let value = |at: usize| {
                let member = answer[at..].strip_prefix(&key[..])?.trim_ascii_start().strip_prefix(b":")?;
                member.trim_ascii_start().strip_prefix(b"\"").filter(starts)
            };
            Some((0..answer.len()).filter_map(value).take(MOST_COPIES).collect::<Vec<_>>())
                .filter(|all| !all.is_empty())
        };
        let alone = || {
            let rest = answer.trim_ascii_start();
            Vec::from_iter(Some(rest.strip_prefix(b"\"").unwrap_or(rest)).filter(starts))
        };
        let found = keyed(question).or_else(|| keyed("value")).unwrap_or_else(alone);
        found.iter().map(|rest| text.len() - rest.len()).collect()
    }
}

fn unquoted(text: &str) -> Vec<u8> {
    let quoted = Value::from(text).canonical();
    quoted.as_bytes()[1..quoted.len() - 1].into()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The first of each list is the token that was written.
    fn tokens(steps: &[&[(&str, f64)]]) -> Vec<Token> {
        let one = |&(text, probability): &(&str, f64)| Alternative { bytes: text.into(), probability };
        steps
            .iter()
            .map(|step| Token { written: one(&step[0]), likeliest: step.iter().map(one).collect() })
            .collect()
    }

    #[test]
    fn labels_that_start_alike_are_told_apart_by_later_tokens() {
        let written = tokens(&[
            &[("{\"q\":", 1.0)],
            &[(" \"re", 0.5), (" \"other", 0.25), (" null", 0.25)],
            &[("fund", 0.5), ("turn", 0.25), ("\"}", 0.25)],
            &[("\"}", 0.125)],
        ]);
        let weights = weigh(&written, "q", &["refund", "return", "re", "other", "unseen"], 0).unwrap();
        assert_eq!(weights, [0.25, 0.125, 0.125, 0.25, 0.0]);
    }

    #[test]
    fn every_spelling_of_a_label_counts_and_no_other_word_does() {
        let others = [
            ("Yes", 0.0625),
            ("No", 0.25),
            (" NO", 0.125),
            ("no.", 0.125),
            ("not", 0.25),
            (" yes\"", 0.0625),
        ];
        let written = tokens(&[&[("{\"q\":\"", 1.0)], &others, &[("\"}", 1.0)]]);
        assert_eq!(weigh(&written, "q", &["yes", "no"], 0), Some(vec![0.125, 0.5]));
        assert_eq!(weigh(&tokens(&[&others]), "q", &["yes", "no"], 0), Some(vec![0.125, 0.5]));
        let cased = tokens(&[&[("US", 0.5), ("us", 0.25)]]);
        assert_eq!(weigh(&cased, "q", &["US", "us"], 0), Some(vec![0.5, 0.25]));
    }

    #[test]
    fn doubt_counts_wherever_the_choice_was_made() {
        let weights = |steps: &[&[(&str, f64)]]| weigh(&tokens(steps), "q", &["yes", "no"], 0).unwrap();
        let (sure, unsure) = (&[("yes", 1.0)][..], &[("yes", 0.75), ("no", 0.25)][..]);
        let quote = [(" \"", 0.5), ("\"", 0.25), (" \"no", 0.25)];
        assert_eq!(weights(&[&[("{\"q\":", 1.0)], &quote, sure]), [0.75, 0.25]);
        let (open, again) = (&[("{\"q\":\"", 1.0)][..], &[("\"} So: {\"q\":\"", 1.0)][..]);
        assert_eq!(weights(&[open, unsure, again, sure]), [0.75, 0.25]);
        assert_eq!(weights(&[open, unsure, &[("\"}</think>", 1.0)], open, sure]), [1.0, 0.0]);
        let mut sampled = tokens(&[open, unsure]);
        sampled[1].written.probability = 1.0;
        assert_eq!(weigh(&sampled, "q", &["yes", "no"], 0).unwrap(), [0.75, 0.25]);
    }

    #[test]
    fn tokens_that_do_not_hold_the_answer_tell_nothing() {
        assert_eq!(weigh(&[], "q", &["a"], 0), None);
        assert_eq!(weigh(&tokens(&[&[("{\"p\":\"a\"}", 1.0)]]), "q", &["a"], 0), None);
    }
}
