//! Why each cell of a run failed, in a sentence: the diagnosis's where there is source.

use std::collections::BTreeMap;

use algal_analysis::{Faults, Values, failure_origins};
use algal_contract::expr::ExprErrorCode;
use algal_contract::{Error, Receipt, Text, json};

#[derive(Default)]
pub(crate) struct Causes {
    /// For each cell that failed, where that began.
    origins: BTreeMap<Text, Text>,
    /// By origin.
    diagnosed: BTreeMap<Text, (Error, String)>,
}

impl Causes {
    pub(crate) fn of(receipt: &Receipt, faults: Option<Faults>) -> Causes {
        let origins = failure_origins(receipt);
        let handled =
            origins.values().filter_map(|at| Some((*at, receipt.cells.get(*at)?.failure.as_ref()?)));
        let fatal = receipt.failure.iter().filter_map(|it| Some((it.path.as_ref()?, &it.error)));
        let distinct: BTreeMap<&Text, &Error> = handled.chain(fatal).collect();
        let diagnosed = distinct.into_iter().filter_map(|(origin, error)| {
            Some((origin.clone(), (error.clone(), faults?.failure(origin, error)?.to_text(Values::Shown))))
        });
        Causes {
            diagnosed: diagnosed.collect(),
            origins: origins.into_iter().map(|(path, origin)| (path.clone(), origin.clone())).collect(),
        }
    }

    /// Where the failure of the cell at `path` began.
    pub(crate) fn origin(&self, path: &str) -> Option<&Text> {
        self.origins.get(path)
    }

    /// Why the cell at `path` failed with `error`.
    pub(crate) fn sentence(&self, path: &str, error: &Error) -> String {
        match self.diagnosed.get(self.origin(path).map_or(path, Text::as_str)) {
            Some((known, sentence)) if known == error => sentence.clone(),
            _ => of_expression(&error.message).unwrap_or_else(|| error.message.clone()),
        }
    }
}

/// A message such as `expr {"code":"EXPR_DIV_ZERO","op":"div"}`, in words.
fn of_expression(message: &str) -> Option<String> {
    use ExprErrorCode as Code;
    const FAULTS: [(Code, &str); 7] = [
        (Code::Type, "an argument is of the wrong kind"),
        (Code::Path, "it reads something that is not there"),
        (Code::Arg, "an argument cannot be used"),
        (Code::Num, "the result is not a finite number"),
        (Code::DivZero, "the divisor is zero"),
        (Code::Fuel, "it ran out of fuel"),
        (Code::Bounds, "a value is past a size limit"),
    ];
    let error = json::parse(&message[message.find(" {\"")?..]).ok()?;
    let members = error.as_map()?;
    let text = |key: &str| members.get(key)?.as_str();
    let (_, fault) = FAULTS.iter().find(|(code, _)| text("code") == Some(code.as_str()))?;
    let subject = text("op").map_or("an expression".into(), |operator| format!("`{operator}`"));
    let facts = members.iter().filter(|(key, _)| !["code", "op"].contains(&key.as_str()));
    let facts: Vec<String> = facts
        .map(|(key, fact)| {
            format!("{key}: {}", fact.as_str().map_or_else(|| fact.canonical(), str::to_owned))
        })
        .collect();
    let aside = if facts.is_empty() { String::new() } else { format!(" ({})", facts.join(", ")) };
    Some(format!("{subject} failed: {fault}{aside}"))
}
