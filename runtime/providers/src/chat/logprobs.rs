//! The probability of each label, from the tokens that the model wrote and those it might have written.

use algal_contract::Value;

pub(super) struct Token {
    pub(super) written: Alternative,
    pub(super) likeliest: Vec<Alternative>,
}

pub(super) struct Alternative {
    pub(super) bytes: Vec<u8>,
    pub(super) probability: f64,
}

/// A weight for each label, summing to 1, or nothing if the tokens do not tell.
///
/// It follows the picked label token by token until no other label starts the same way. A token that the
/// model passed over gives its probability to the labels that it could have begun, in equal shares.
pub(super) fn weigh(tokens: &[Token], question: &str, labels: &[&str], picked: usize) -> Option<Vec<f64>> {
    let text: Vec<u8> = tokens.iter().flat_map(|token| &token.written.bytes).copied().collect();
    // From after the opening quote, which a token often shares with the colon.
    let spellings: Vec<Vec<u8>> = labels.iter().map(|label| quoted(label).split_off(1)).collect();
    let start = label_start(&text, &quoted(question), &spellings[picked])?;
    let (mut weights, mut path, mut end) = (vec![0.0; labels.len()], 1.0, 0);
    for Token { written, likeliest } in tokens {
        let offset = end;
        end += written.bytes.len();
        if end <= start {
            continue;
        }
        if likeliest.is_empty() {
            return None;
        }
        let begun_by = |token: &Alternative| -> Vec<usize> {
            let continued = [&text[offset.min(start)..offset], &token.bytes].concat();
            let label = continued.strip_prefix(&text[offset.min(start)..start]).unwrap_or_default();
            let fits = |spelling: &[u8]| {
                !label.is_empty() && (spelling.starts_with(label) || label.starts_with(spelling))
            };
            (0..labels.len()).filter(|&index| fits(&spellings[index])).collect()
        };
        for other in likeliest.iter().filter(|other| other.bytes != written.bytes && !other.bytes.is_empty())
        {
            let begun = begun_by(other);
            for &index in &begun {
                weights[index] += path * other.probability / begun.len() as f64;
            }
        }
        path *= written.probability;
        if begun_by(written).len() <= 1 {
            break;
        }
    }
    weights[picked] += path;
    let total: f64 = weights.iter().sum();
    (total > 0.0).then(|| weights.iter().map(|weight| weight / total).collect())
}

fn quoted(text: &str) -> Vec<u8> {
    Value::from(text).canonical().into_bytes()
}

/// Where the label starts in the last `"question": "label"`, since a model may think aloud first.
fn label_start(text: &[u8], key: &[u8], spelling: &[u8]) -> Option<usize> {
    (0..text.len()).rev().find_map(|at| {
        let member = text[at..].strip_prefix(key)?.trim_ascii_start().strip_prefix(b":")?;
        let label = member.trim_ascii_start().strip_prefix(b"\"")?;
        label.starts_with(spelling).then(|| text.len() - label.len())
    })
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
        assert_eq!(weights, [1.0 / 3.0, 1.0 / 6.0, 1.0 / 6.0, 1.0 / 3.0, 0.0]);
    }

    #[test]
    fn tokens_that_do_not_hold_the_answer_tell_nothing() {
        assert_eq!(weigh(&[], "q", &["a"], 0), None);
        assert_eq!(weigh(&tokens(&[&[("{\"p\":\"a\"}", 1.0)]]), "q", &["a"], 0), None);
    }
}
