//! `as text in labels`: a list that cannot be offered, or an answer that is not in it.

use std::collections::BTreeSet;

use algal_compiler::diagnostic::words::{counted, grouped};
use algal_contract::manifest::limits::{CRITERION_UNITS, EXTENDED_LABELS};
use algal_contract::names::utf16_len;
use algal_contract::{Text, Value};

use super::misfit::instead;
use crate::trace::Explanation;
use crate::trace::phrase::phrase;
use crate::trace::run::Scene;

const PORT: &str = "labels";

pub(super) fn unusable(scene: Scene) -> Option<Explanation> {
    let (written, given) = (scene.dialogue()?.labels?, scene.input(PORT)?);
    let (name, place) = (scene.quote(written), scene.place(written));
    let is_faulty = |label: &Value| label.as_text().is_none_or(|text| utf16_len(text) > CRITERION_UNITS);
    let headline = match given.as_list() {
        None => phrase![format!("{name} is "), given, ", but the labels must be a list of texts"],
        Some(labels) if labels.is_empty() => {
            format!("{name} is empty, so there is no label to choose").into()
        }
        Some(labels) if let Some(index) = labels.iter().position(is_faulty) => {
            let rule = format!(
                " as item {}, but a label is a text of at most {CRITERION_UNITS} characters",
                index + 1
            );
            phrase![format!("{name} has "), &labels[index], rule]
        }
        Some(labels) => {
            let distinct: BTreeSet<&Text> = labels.iter().filter_map(Value::as_text).collect();
            let count = Some(distinct.len()).filter(|count| *count > EXTENDED_LABELS)?;
            let (count, most) = (counted(count as u64, "label"), grouped(EXTENDED_LABELS as u64));
            format!("{name} has {count}, but a model can be offered at most {most}").into()
        }
    };
    Some(Explanation::new(headline).remark(place.clone(), "no model was asked with these labels").at(place))
}

pub(super) fn missed(scene: Scene, answer: &Value) -> Option<Explanation> {
    let (written, given) = (scene.dialogue()?.labels?, scene.input(PORT)?);
    let labels = given.as_list().filter(|labels| !labels.contains(answer))?;
    let texts: Vec<&Text> = labels.iter().filter_map(Value::as_text).collect();
    let nearest = answer.as_str().and_then(|answer| instead(answer, &texts));
    let rule = format!(", but must be one of {}", scene.quote(written));
    let cause = Explanation::new(phrase!["the model's answer is ", answer, rule]);
    Some(
        cause
            .remark(scene.place(written), phrase!["this is ", given])
            .notes(nearest.map(|label| phrase!["the nearest label is ", label])),
    )
}
