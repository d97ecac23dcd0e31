//! `algal.demo-report.v1`: what a verified history says of a demo.

use std::path::Path;

use algal::process::{Decision, Question, Snapshot, Status, Verified};
use algal_contract::receipt::Outcome;
use algal_contract::{Map, Receipt, Result, Text, Value, value};

use super::folder::{EVIDENCE, Folder, PAGE, PUBLICATION, failed};
use super::review::{ACTION, FIXTURE, NAME};
use crate::report::diagnosis;
use crate::terminal;

pub(super) const NO_MODEL: &str = "No model was called: a built-in fixture gave the brief.";
const SCENARIO: &str =
    "Draft a brief on some evidence, wait for a person, and publish it locally if approved.";

pub(super) struct Report<'a> {
    pub(super) folder: &'a Folder,
    pub(super) standing: Standing,
    pub(super) evidence: Value,
    action: Value,
    /// What was put to the person, even if that has since been answered.
    pub(super) question: Option<Question>,
    /// The executor that drafted the brief.
    pub(super) author: Option<Text>,
    /// Why it can go no further.
    failure: Option<String>,
    /// The same for people: the diagnosis's sentence, where the run failed.
    pub(super) cause: Option<String>,
    /// Briefs drafted, proposals sent and publications sent.
    pub(super) counters: [usize; 3],
    pub(super) history: Vec<Snapshot>,
    pub(super) verified: Verified,
    /// Each verb that can be used, with its words.
    commands: Vec<(&'static str, Vec<String>)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Standing {
    Ready,
    Waiting,
    Uncertain,
    Approved,
    Denied,
    Failed,
}

impl Standing {
    pub(super) fn is_sound(self) -> bool {
        matches!(self, Standing::Waiting | Standing::Approved | Standing::Denied)
    }

    /// Its word in a report, and what that means.
    fn words(self) -> (&'static str, &'static str) {
        match self {
            Standing::Ready => ("ready", "It was stopped before it ran. Start again in a new folder."),
            Standing::Waiting => {
                ("waiting", "Nothing is running, and nothing is published until you approve.")
            }
            Standing::Uncertain => {
                ("uncertain", "It is running, or was stopped while it ran. Nothing is sent again.")
            }
            Standing::Approved => ("approved", "The proposal was published once, to publication.json."),
            Standing::Denied => ("denied", "Nothing was published."),
            Standing::Failed => ("failed", "It can go no further. Start again in a new folder."),
        }
    }
}

impl Report<'_> {
    /// Replays the whole history, and writes nothing.
    pub(super) fn of(folder: &Folder) -> Result<Report<'_>> {
        let process = folder.process(NAME)?;
        let verified = process.verify()?;
        let record = &verified.head.record;
        let argument = |name| record.args.get("input").and_then(|input| input.get(name)).cloned();
        let (evidence, action) =
            (argument("evidence").unwrap_or_default(), argument("action").unwrap_or_default());
        if action.get("demoId") != Some(&folder.id()?.into()) {
            return Err(folder.moved());
        }
        let (history, receipt) = (process.history()?, process.receipt()?);
        let question = history.iter().find_map(|earlier| earlier.question().transpose()).transpose()?;
        let counters = ["brief", "proposed", "published"]
            .map(|binding| receipt.as_ref().map_or(0, |receipt| committed(receipt, binding)));
        let is_abandoned = process.is_abandoned();
        let standing = match record.status {
            Status::Ready => Standing::Ready,
            Status::Uncertain => Standing::Uncertain,
            Status::SUSPENDED if question.is_some() && !is_abandoned => Standing::Waiting,
            Status::Ran(Outcome::Complete) if counters[2] > 0 => Standing::Approved,
            Status::Ran(Outcome::Complete) => Standing::Denied,
            Status::Ran(_) => Standing::Failed,
        };
        let failure = receipt.as_ref().filter(|_| standing == Standing::Failed).map(|receipt| {
            let suspended = if is_abandoned {
                "the process was abandoned"
            } else {
                "the executor asked to wait, and gave no brief"
            };
            receipt.failure.as_ref().map_or(suspended.into(), |failure| failure.error.message.clone())
        });
        let diagnosed = receipt
            .as_ref()
            .filter(|it| it.failure.is_some())
            .and_then(|it| diagnosis::headline(process.program(), it));
        let cause = diagnosed.or_else(|| failure.clone());
        let drafted =
            receipt.as_ref().and_then(|receipt| receipt.effects.first()).filter(|_| counters[0] > 0);
        let mut commands = vec![
            ("inspect", command(&["inspect", &folder.path])?),
            ("export", command(&["export", &folder.path])?),
            ("verify", command(&["verify", &folder.file(EVIDENCE)])?),
        ];
        if let Some(proposal) = question.as_ref().map(|asked| asked.subject.digest().to_string()) {
            for verb in ["approve", "deny"] {
                commands.push((
                    verb,
                    command(&[verb, &folder.path, "--proposal", &proposal, "--action", ACTION])?,
                ));
            }
        }
        let author = drafted.map(|effect| effect.executor.clone());
        Ok(Report {
            folder,
            standing,
            evidence,
            action,
            question,
            author,
            failure,
            cause,
            counters,
            history: history.iter().map(|earlier| earlier.head().clone()).collect(),
            verified,
            commands,
        })
    }

    /// The proposal, once the process has published it.
    pub(super) fn published(&self) -> Option<&Value> {
        self.question.as_ref().filter(|_| self.standing == Standing::Approved).map(|asked| &asked.subject)
    }

    pub(super) fn has_publication(&self) -> bool {
        self.published().is_some_and(|proposal| self.folder.holds(PUBLICATION, proposal))
    }

    /// Its status, and what that means as the folder now is.
    pub(super) fn words(&self) -> (&'static str, &'static str) {
        match self.standing.words() {
            (status, _) if self.standing == Standing::Approved && !self.has_publication() => (
                status,
                "But publication.json is not the proposal. Remove it, and inspect the demo to write it again.",
            ),
            words => words,
        }
    }

    /// `algal.demo-approval.v1`.
    pub(super) fn approval(&self, question: &Question, decision: Decision) -> Value {
        value!({
            "contract": "algal.demo-approval.v1", "decision": decision.as_str(), "action": ACTION,
            "demoId": self.action.get("demoId").cloned().unwrap_or_default(),
            "proposalDigest": question.subject.digest(), "actionDigest": self.action.digest(),
        })
    }

    /// A text of the proposal's brief.
    pub(super) fn brief(&self, key: &str) -> &str {
        self.question.as_ref().and_then(|asked| asked.subject.get(key)?.as_str()).unwrap_or_default()
    }

    pub(super) fn authorship(&self) -> String {
        match self.author.as_deref() {
            Some(FIXTURE) => NO_MODEL.into(),
            Some(executor) if executor.starts_with("cmd:") => {
                "Drafted in one call to a shell command.".into()
            }
            Some(executor) => format!("Drafted in one call to the executor “{executor}”."),
            None => "No brief was drafted.".into(),
        }
    }

    /// What a person might do next: a purpose and a shell line each.
    pub(super) fn next_steps(&self) -> Vec<(&'static str, String)> {
        let steps = match self.standing {
            Standing::Waiting => [("To approve", "approve"), ("To deny", "deny")],
            _ => [("To export the evidence", "export"), ("To verify that anywhere", "verify")],
        };
        let line = |verb| {
            self.commands
                .iter()
                .find(|(own, _)| *own == verb)
                .map(|(_, words)| terminal::shown_command(words))
        };
        steps.into_iter().filter_map(|(purpose, verb)| Some((purpose, line(verb)?))).collect()
    }

    pub(super) fn to_value(&self) -> Value {
        let (Verified { head, receipts }, [decisions, proposals, publications]) =
            (&self.verified, self.counters);
        let addressed = |value: &Value| value!({ "digest": value.digest(), "value": value });
        let publication = or_null(self.has_publication().then_some(PUBLICATION));
        let evidence = or_null(self.folder.has(EVIDENCE).then_some(EVIDENCE));
        let history = self.history.iter().map(|Snapshot { digest, record }| {
            value!({
                "digest": *digest, "generation": record.generation, "status": record.status.as_str(),
                "receipt": or_null(record.receipt),
            })
        });
        let question = self.question.as_ref();
        value!({
            "contract": "algal.demo-report.v1", "name": NAME, "root": &self.folder.path, "scenario": SCENARIO,
            "fixture": or_null((self.author.as_deref() == Some(FIXTURE)).then_some(NO_MODEL)),
            "executor": or_null(self.author.as_ref()),
            "stage": head.record.status.as_str(),
            "status": self.standing.words().0,
            "failure": or_null(self.failure.as_deref()),
            "proposal": or_null(question.map(|asked| addressed(&asked.subject))),
            "evidence": addressed(&self.evidence),
            "approval": or_null(question.and_then(|asked| Some(self.approval(asked, asked.decision?)))),
            "counters": { "decisions": decisions, "proposals": proposals, "publications": publications },
            "history": history.collect::<Value>(),
            "verification": {
                "ok": true, "digest": head.digest, "status": head.record.status.as_str(),
                "generations": head.record.generation, "receipts": *receipts,
            },
            "artifacts": { "publication": publication, "evidence": evidence, "report": PAGE },
            "commands": self.commands.iter().cloned().collect::<Map>(),
        })
    }
}

fn or_null(value: Option<impl Into<Value>>) -> Value {
    value.map_or(Value::Null, Into::into)
}

/// The calls for a `let` of `review.algal` whose answer was accepted. Its cell's id ends with its name.
fn committed(receipt: &Receipt, binding: &str) -> usize {
    let is_own = |path: &Text| path.split('/').next().is_some_and(|cell| cell.ends_with(binding));
    // Only a cell that committed names its request.
    receipt.cells.iter().filter(|(path, cell)| is_own(path) && cell.effect_digest.is_some()).count()
}

pub(super) fn executable() -> Result<String> {
    let path =
        std::env::current_exe().map_err(failed(Path::new("algal"), "cannot find its own executable"))?;
    Ok(path.to_string_lossy().into_owned())
}

/// The words of `algal demo …`, starting with this executable.
pub(super) fn command(words: &[&str]) -> Result<Vec<String>> {
    Ok([executable()?, "demo".into()].into_iter().chain(words.iter().map(|word| word.to_string())).collect())
}
