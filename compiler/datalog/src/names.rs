//! Names as they are written, and as ids in a program.

use algal_contract::Text;
use text_size::TextRange;

use crate::limits::MAX_ID_LENGTH;
use crate::problem::shortened;
use crate::{Problem, ProblemKind};

/// What stands for a leading `_` in an id, which must start with a letter.
pub(crate) const UNNAMED: &str = "any";

/// The id of a relation, or of a variable that has a name.
pub(crate) fn id(name: &str) -> Text {
    let prefix = if name.starts_with('_') { UNNAMED } else { "" };
    format!("{prefix}{}", name.to_ascii_lowercase().replace('_', "-")).into()
}

pub(crate) fn check_relation(name: &str, range: TextRange) -> Option<Problem> {
    let mut mended = String::new();
    let mut follows_lower_case = false;
    for character in name.chars() {
        if character.is_ascii_uppercase() && follows_lower_case {
            mended.push('_');
        }
        mended.push(if character == '-' { '_' } else { character.to_ascii_lowercase() });
        follows_lower_case = character.is_ascii_lowercase();
    }
    let mended = mended.trim_start_matches('_');
    if mended == name || !name.is_ascii() {
        return check_id(name, range);
    }
    let message = format!("`{}` cannot be the name of a relation", shortened(name));
    let problem = Problem::new(ProblemKind::InvalidName, range, message).help(
        "a relation starts with a letter and is in lower case, with `_` where its id in a snapshot has `-`",
    );
    Some(if !mended.starts_with(|first: char| first.is_ascii_lowercase()) {
        problem
    } else if name.replace('-', "_") == mended {
        problem.fix(mended)
    } else {
        problem.offer(mended)
    })
}

pub(crate) fn check_id(name: &str, range: TextRange) -> Option<Problem> {
    let problem = |message| Some(Problem::new(ProblemKind::InvalidName, range, message));
    if !name.is_ascii() {
        problem(format!("the name `{}` has a letter that is not ASCII", shortened(name)))
            .map(|it| it.help("names have the letters A to Z, digits and `_`"))
    } else if id(name).len() > MAX_ID_LENGTH {
        let most = MAX_ID_LENGTH - (id(name).len() - name.len());
        problem(format!("this name has {} characters; the limit is {most}", name.len()))
            .map(|it| it.help("choose a shorter one"))
    } else {
        None
    }
}
