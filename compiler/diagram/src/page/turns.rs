//! Each turn of an agent and each attempt to meet an `ensure`, as the page lists them.

use algal_analysis::{Turn, TurnEnding};
use algal_contract::{Error, Map, Value, value};

use crate::causes::Causes;

pub(super) fn of(turn: &Turn, causes: &Causes) -> Value {
    let said = |name: &'static str| turn.response.map(|response| (name, response.clone()));
    let why = |error: &Error| Some(("why", Value::from(causes.sentence(turn.path, error))));
    let (verdict, shown) = match turn.ending {
        TurnEnding::Accepted => ("accepted", [said("answer"), None]),
        TurnEnding::Refused(error) => ("refused", [said("answer"), why(error)]),
        TurnEnding::Unanswered(error) => ("no answer", [why(error), None]),
        TurnEnding::NoSuchTool => ("no such tool", [said("call"), None]),
        TurnEnding::BadArguments(error) => ("bad arguments", [why(error), None]),
        TurnEnding::Denied => ("denied by a person", [None, None]),
        TurnEnding::Gave(result) => ("done", [Some(("result", result.clone())), None]),
        TurnEnding::Failed(error) => ("failed", [why(error), None]),
        TurnEnding::Waiting => ("waiting", [None, None]),
        TurnEnding::Unfinished => ("not finished", [said("response"), None]),
    };
    let call = turn.call.as_ref();
    let words = [
        call.map(|call| format!("calls {}", call.name)),
        call.filter(|call| call.is_approved).map(|_| "approved".to_owned()),
        Some(verdict.to_owned()),
    ];
    let arguments = call.and_then(|call| Some(("arguments", call.arguments?.clone())));
    let values = [arguments].into_iter().chain(shown).flatten();
    Map::of_present([
        ("request", Some(turn.request.into())),
        ("asker", Some(turn.asker.into())),
        ("name", Some(turn.title.as_str().into())),
        ("verdict", Some(Vec::from_iter(words.into_iter().flatten()).join(", ").into())),
        ("callPaths", Some(call.iter().flat_map(|call| call.paths.iter().copied()).collect())),
        ("values", Some(values.map(|(name, value)| value!({ "name": name, "value": value })).collect())),
    ])
    .into()
}
