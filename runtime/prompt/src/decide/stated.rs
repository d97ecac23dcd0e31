//! The probabilities that a model states: for every label, or of a long list for the likeliest few.

use algal_contract::{Text, Value, value};

use super::record;

/// How many labels of a long list are asked for.
pub(super) const LIKELIEST: usize = 5;
/// No question has this name, so the tokens of an entry are not taken for those of a pick.
const LABEL: &str = "likely_label";
const PROBABILITY: &str = "probability";

pub(super) fn schema_of_all(labels: &[&str]) -> Value {
    record(labels.iter().map(|&label| (label.into(), value!({ "type": "number" }))).collect())
}

/// A list, since a strict mode demands every member of an object.
pub(super) fn schema_of_likeliest(label: Value) -> Value {
    let entry = record(vec![(LABEL.into(), label), (PROBABILITY.into(), value!({ "type": "number" }))]);
    value!({ "type": "array", "items": entry, "minItems": 1, "maxItems": LIKELIEST })
}

/// The weight of each label, from either form. A label that is left out has 0.
pub(super) fn weights(stated: &Value, labels: &[&str]) -> Option<Vec<f64>> {
    let number = |said: &Value| {
        let number = said.as_number().or_else(|| said.as_str()?.trim_end_matches('%').trim().parse().ok());
        number.filter(|number| (0.0..=100.0).contains(number))
    };
    let (mut weights, mut total, mut is_percent) = (vec![0.0; labels.len()], 0.0_f64, false);
    for (name, said) in entries(stated)? {
        let (number, spelling) = (number(said)?, name.trim().to_lowercase());
        let alike = || labels.iter().position(|label| label.trim().to_lowercase() == spelling);
        if let Some(at) = labels.iter().position(|label| name == label).or_else(alike) {
            weights[at] += number;
        }
        // What lies on a word that is no label still counts against the others.
        total += number;
        is_percent |= number > 1.0 || said.as_str().is_some_and(|text| text.ends_with('%'));
    }
    let whole = total.max(if is_percent { 100.0 } else { 1.0 });
    Some(weights.iter().map(|weight| weight / whole).collect())
}

fn entries(stated: &Value) -> Option<Vec<(&Text, &Value)>> {
    let Value::List(list) = stated else { return Some(stated.as_map()?.iter().collect()) };
    let mut entries: Vec<(&Text, &Value)> = Vec::new();
    for entry in list {
        let name = entry.get(LABEL)?.as_text()?;
        // A model that repeats an entry is no surer of it.
        if entries.iter().all(|(earlier, _)| *earlier != name) {
            entries.push((name, entry.get(PROBABILITY)?));
        }
    }
    Some(entries)
}
