//! `demo prove`: each step runs in a child process, and what it left behind is checked.

mod child;
mod kill;
mod repair;

use std::fs;
use std::path::Path;

use algal_contract::{Value, value};

use super::folder::{Folder, PUBLICATION, failed};
use super::report::NO_MODEL;
use super::review::ACTION;
use crate::exit::{Exit, Result};
use crate::files;
use crate::terminal::{self, Format, mask_line};

const PROOF: &str = "proof.json";
const NO_GIT: &str = "\nThe repair was not tried, since it needs git.\n";
const PORTABLE: &str = "portable.algal.json";

struct Proof {
    folder: Folder,
    /// Each claim, and whether it held.
    checks: Vec<(String, bool)>,
}

pub(super) fn run(root: &Path, format: Format) -> Result {
    let mut proof = Proof { folder: Folder::create(root)?, checks: Vec::new() };
    let document = proof.run().map_err(|failure| proof.folder.discard_after(failure))?;
    let (is_ok, Proof { folder, checks }) = (proof.is_ok(), proof);
    match format {
        Format::Json => terminal::print_json(&document)?,
        Format::Text => {
            let line = |(claim, held): &(String, bool)| {
                format!("{:6} {claim}\n", if *held { "ok" } else { "FAILED" })
            };
            let skipped = (at(&document, "repairCrash") == Value::Null).then(|| NO_GIT.into());
            let lines: String = checks.iter().map(line).chain(skipped).collect();
            terminal::print_text(&format!(
                "{lines}\n{NO_MODEL}\nDetails: {}",
                mask_line(&folder.file(PROOF))
            ))?;
        }
    }
    Ok(Exit::answer(is_ok))
}

impl Proof {
    /// Takes every step, and saves and gives `algal.demo-proof.v1`.
    fn run(&mut self) -> Result<Value> {
        let (approval, denial) = (self.approval()?, self.denial()?);
        let portable = self.portable(&at(&approval, "report.verification.digest"))?;
        let (read, write) = (self.crash("read")?, self.crash("write")?);
        let repair = self.repair()?;
        let document = value!({
            "contract": "algal.demo-proof.v1", "ok": self.is_ok(), "fixture": NO_MODEL, "root": &self.folder.path,
            "approval": approval, "denial": denial, "portable": portable, "readCrash": read, "writeCrash": write,
            "repairCrash": repair,
            "checks": self.checks.iter().map(|(claim, held)| value!({ "claim": claim, "ok": *held })).collect::<Value>(),
        });
        self.folder.write_json(PROOF, &document)?;
        Ok(document)
    }

    fn is_ok(&self) -> bool {
        self.checks.iter().all(|(_, held)| *held)
    }

    fn check(&mut self, claim: impl Into<String>, held: bool) -> bool {
        self.checks.push((claim.into(), held));
        held
    }

    fn approval(&mut self) -> Result<Value> {
        let root = self.folder.file("approved");
        let started = child::run(&["demo", "start", &root])?;
        self.check(
            "the process waits for a person, and has published nothing",
            stands(&started, "waiting", 0),
        );
        let first = decide("approve", &root, &started)?;
        let published = files::read(&Path::new(&root).join(PUBLICATION), files::SMALL, Ok).ok();
        self.check(
            "approval publishes exactly what was proposed",
            stands(&first, "approved", 1) && published == Some(at(&started, "proposal.value")),
        );
        let again = decide("approve", &root, &started)?;
        let is_same = self.check(
            "approving again changes nothing",
            stands(&again, "approved", 1) && at(&again, "history") == at(&first, "history"),
        );
        Ok(value!({
            "initialStatus": at(&started, "status"), "status": at(&again, "status"),
            "duplicateApprovalSameHead": is_same, "publications": at(&again, "counters.publications"), "report": again,
        }))
    }

    fn denial(&mut self) -> Result<Value> {
        let root = self.folder.file("denied");
        let denied = decide("deny", &root, &child::run(&["demo", "start", &root])?)?;
        self.check(
            "denial publishes nothing",
            stands(&denied, "denied", 0) && !Path::new(&root).join(PUBLICATION).exists(),
        );
        Ok(value!({
            "status": at(&denied, "status"), "publications": at(&denied, "counters.publications"), "report": denied,
        }))
    }

    fn portable(&mut self, head: &Value) -> Result<Value> {
        let root = self.folder.file("approved");
        self.folder.write(PORTABLE, &child::run(&["demo", "export", &root])?.canonical())?;
        let root = Path::new(&root);
        fs::rename(root, self.folder.file("approved-source-away"))
            .map_err(failed(root, "cannot be moved"))?;
        let verification = child::run(&["demo", "verify", &self.folder.file(PORTABLE)])?;
        self.check(
            "exported evidence verifies with its store moved away",
            at(&verification, "digest") == *head,
        );
        Ok(value!({ "sourceMovedAway": !root.exists(), "verification": verification, "artifact": PORTABLE }))
    }
}

fn decide(verb: &str, root: &str, report: &Value) -> Result<Value> {
    let proposal = at(report, "proposal.digest");
    Ok(child::run(&[
        "demo",
        verb,
        root,
        "--proposal",
        proposal.as_str().unwrap_or_default(),
        "--action",
        ACTION,
    ])?)
}

fn stands(report: &Value, status: &str, publications: u64) -> bool {
    at(report, "status") == status.into()
        && at(report, "counters") == value!({ "decisions": 1, "proposals": 1, "publications": publications })
}

/// The member at a path such as `effects.0.record`, or null.
fn at(value: &Value, path: &str) -> Value {
    let found = path.split('.').try_fold(value, |value, step| match value {
        Value::List(list) => list.get(step.parse::<usize>().ok()?),
        _ => value.get(step),
    });
    found.cloned().unwrap_or_default()
}
