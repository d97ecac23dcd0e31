//! The cases on which an application's programs are tried.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use algal::options::Mistake;
use algal::{Arguments, Diagnostic, Host};
use algal_foundry::eval::{Case, HOLDOUT, TRAIN, VALIDATION, read_cases};

use super::definition::{FILE_NAME, place};
use super::{Edition, Policy};

/// For one program. A report on them must fit in one stored object.
const MAX_CASES: usize = 1_000;

/// By the name of what they try.
pub(crate) type Cases = BTreeMap<String, Vec<Case>>;

pub(super) fn read(folder: &Path, edition: &Edition, host: &Host) -> Result<Cases, Vec<Diagnostic>> {
    let (mut all, mut errors) = (Cases::new(), Vec::new());
    for (name, path) in &edition.definition.evaluation.cases {
        match read_one(&folder.join(&**path), name, edition, host) {
            Ok(cases) => _ = all.insert(name.clone(), cases),
            Err(why) => errors.push(place(
                Mistake::in_value(&["evaluation", "cases", name], why),
                &edition.files[FILE_NAME],
            )),
        }
    }
    if errors.is_empty() { Ok(all) } else { Err(errors) }
}

fn read_one(path: &Path, name: &str, edition: &Edition, host: &Host) -> Result<Vec<Case>, String> {
    let program = &edition.actor(name).expect("the definition has been checked").program;
    let scorer = &edition.policy(Policy::Scorer).program;
    // The default scorer takes anything, so a table's cells are better read by the type of the result.
    let scorer = Some(scorer).filter(|it| !it.path().starts_with("std"));
    let cases =
        read_cases(path, host, program, scorer, &Arguments::default()).map_err(|error| error.message)?;
    fault(&cases).map_or(Ok(cases), |why| Err(format!("{}: {why}", path.display())))
}

/// Splits are written down, since dealing them out would move a case whenever another is added.
fn fault(cases: &[Case]) -> Option<String> {
    if cases.len() > MAX_CASES {
        return Some(format!("it has more than {MAX_CASES} cases"));
    }
    if let Some(case) =
        cases.iter().find(|case| ![TRAIN, VALIDATION, HOLDOUT].iter().any(|it| case.is_in(it)))
    {
        return Some(format!(
            "case `{}` needs the `split` `{TRAIN}`, `{VALIDATION}` or `{HOLDOUT}`",
            case.id
        ));
    }
    if let Some(split) =
        [VALIDATION, HOLDOUT].into_iter().find(|split| !cases.iter().any(|it| it.is_in(split)))
    {
        return Some(format!("no case has the split `{split}`"));
    }
    let open = BTreeSet::from_iter(cases.iter().filter(|it| !it.is_in(HOLDOUT)).map(|it| it.args.digest()));
    let leaked = cases.iter().find(|case| case.is_in(HOLDOUT) && open.contains(&case.args.digest()))?;
    Some(format!("case `{}` is held out, and a case of another split has its arguments", leaked.id))
}
