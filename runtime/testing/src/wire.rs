//! Between the constants that a test writes and what models and tools send.

use algal_analysis::Asking;
use algal_contract::dialogue::{ANSWER, TOOLS};
use algal_contract::{Map, Text, Value, value};

/// The response that a constant stands for. A constant of the wrong form goes through as a bad response.
pub fn response(asking: &Asking, constant: &Value) -> Value {
    let decided = |answer: Value| value!({ "answers": { "answer": answer } });
    match (asking, constant) {
        (Asking::Choice(labels), Value::Text(label)) => decided(certain(labels, label)),
        (Asking::Choice(_), Value::Map(decision)) => decided(rename(decision, [("value", "choice")])),
        (Asking::Choice(_) | Asking::Score, _) => decided(constant.clone()),
        (Asking::Noul, _) => decided(value!({ "noul": constant })),
        (Asking::Approve, Value::Bool(approved)) => if *approved { "approve" } else { "deny" }.into(),
        (Asking::Tool { fields, .. }, Value::Map(result)) => {
            rename(result, fields.iter().map(|(name, port)| (&**name, &**port)))
        }
        _ => constant.clone(),
    }
}

/// The constant for a recorded response. What the program cannot read of a decision is left out.
pub(crate) fn constant(asking: &Asking, response: &Value) -> Value {
    let answer = || response.get("answers")?.get("answer")?.as_map();
    let bare = || {
        answer().map(|it| {
            if it.get("type").is_some_and(|ty| ty.as_str().is_some()) {
                it.without("type")
            } else {
                it.clone()
            }
        })
    };
    match (asking, response) {
        (Asking::Choice(labels), _) => bare().map_or(Value::Null, |decision| match decision.get("choice") {
            Some(Value::Text(label)) if certain(labels, label).as_map() == Some(&decision) => label.into(),
            _ => rename(&decision, [("choice", "value")]),
        }),
        (Asking::Score, _) => bare().map_or(Value::Null, Value::from),
        (Asking::Noul, _) => answer().and_then(|answer| answer.get("noul")).cloned().unwrap_or_default(),
        (Asking::Approve, Value::Text(label)) if label == "approve" || label == "deny" => {
            (label == "approve").into()
        }
        // Written as it is, this bad response would become a good one.
        (Asking::Approve, Value::Bool(_)) => Value::Null,
        (Asking::Tool { fields, .. }, Value::Map(ports)) => by_name(ports, fields),
        _ => response.clone(),
    }
}

/// What `calls` lists for an attempt with these inputs.
pub(crate) fn inputs(asking: &Asking, ports: &Map) -> Value {
    match asking {
        Asking::Tool { parameters, .. } => by_name(ports, parameters),
        // These two are the same in every run.
        Asking::Generate => ports.without(TOOLS).without(ANSWER).into(),
        Asking::Choice(_) | Asking::Noul | Asking::Score | Asking::Approve => ports.into(),
    }
}

fn certain(labels: &[Text], label: &Text) -> Value {
    let probabilities: Map = labels.iter().map(|other| (other.clone(), u32::from(other == label))).collect();
    value!({ "choice": label, "confidence": 1, "probabilities": probabilities })
}

fn by_name(ports: &Map, names: &[(Text, Text)]) -> Value {
    rename(ports, names.iter().map(|(name, port)| (&**port, &**name)))
}

fn rename<'a>(map: &Map, changes: impl IntoIterator<Item = (&'a str, &'a str), IntoIter: Clone>) -> Value {
    let changes = changes.into_iter();
    let renamed =
        |key: &Text| changes.clone().find(|(old, _)| old == key).map_or(key.clone(), |(_, new)| new.into());
    map.iter().map(|(key, value)| (renamed(key), value)).collect::<Map>().into()
}
