//! Running the checks in a fresh checkout.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use algal::Result;
use algal::command::{Ending, Errand};

use crate::checkout::{Witness, check_out};
use crate::excerpt::{first, tail};
use crate::git::{Git, placed};
use crate::packet::Check;
use crate::setup::Setup;
use crate::twins::Twins;

/// The checks share this, so that their outcomes always fit in one value.
const KEPT_BYTES: usize = 16_000;
const KEPT_BYTES_OF_SUCCESS: usize = 400;
const SHOWN_PATHS: usize = 5;

/// Runs them in order, all in one checkout, so that a later one can use what an earlier one built.
pub(crate) fn run_all(setup: &Setup, patch: Option<&[u8]>) -> Result<Vec<Check>> {
    let scratch = setup.scratch()?;
    let folder = setup.checkout_in(scratch.path());
    check_out(setup, &folder, patch)?;
    let witness = Witness::of(setup, &folder, patch)?;
    let mut before = witness.fingerprint()?;
    let mut checks = Vec::new();
    for words in &setup.request.checks {
        let mut check = run(setup, words, &folder);
        // A check may leave what git cannot read, or no checkout at all. That is drift too.
        let seen =
            witness.fingerprint().and_then(|after| Ok((witness.git.changed_paths(&before, &after)?, after)));
        let (changed, after) = seen.unwrap_or_else(|error| (vec![error.message], format!("not {before}")));
        (check.changed, check.head) = (first(&changed, SHOWN_PATHS), Git::at(&folder).commit("HEAD"));
        (check.before, check.after) = (std::mem::replace(&mut before, after.clone()), after);
        checks.push(check);
    }
    Ok(checks)
}

fn run(setup: &Setup, words: &[String], folder: &Path) -> Check {
    let (limits, program) = (setup.request.limits, Path::new(&words[0]));
    let is_path = program.components().count() > 1;
    let mut command = Command::new(if is_path { folder.join(program) } else { program.into() });
    Twins { repo: &setup.request.repo, checkout: folder }.redirect(command.args(&words[1..]));
    let command = placed(command, folder);
    let (timeout, most_bytes) = (Duration::from_secs(limits.check_seconds), limits.output_bytes as usize);
    let check = Check { command: words.into(), ..Check::default() };
    let ran = match (Errand { command, input: Vec::new(), timeout, most_bytes }).perform() {
        Ok(ran) => ran,
        Err(error) => return Check { ending: "not-started".into(), output: error.to_string(), ..check },
    };
    let (ending, exit_code) = match ran.ending {
        Ending::Exited(code) => ("exited", Some(code)),
        Ending::Killed => ("killed", None),
        Ending::TimedOut => ("timed-out", None),
        Ending::Overran => ("too-much-output", None),
    };
    let kept =
        if exit_code == Some(0) { KEPT_BYTES_OF_SUCCESS } else { KEPT_BYTES / setup.request.checks.len() };
    // That checkout will be gone, and the agent has the same files in its own.
    let output = String::from_utf8_lossy(&ran.output).replace(&*folder.join("").to_string_lossy(), "");
    Check { ending: ending.into(), exit_code, output: tail(output.as_bytes(), kept), ..check }
}
