//! Starting `review.algal`, and deciding on what it proposes.

use std::path::Path;

use algal_contract::{Digest, Error, ErrorCode, Map, Value, value};
use algal_process::{Claim, Decision, Status};
use algal_runtime::{Executor, Reply, Request, Runtime};

use super::folder::{DECISION, Folder, PUBLICATION};
use super::report::{Report, Standing};
use super::workflow::{JOURNALED, Workflow, mailbox_tools};
use crate::exit::{Result, usage};
use crate::host::{ExecutorFlags, Live};
use crate::{files, terminal};

pub(super) const NAME: &str = "review";
pub(super) const ACTION: &str = "publish-local-report";
/// What receipts call [`Fixture`].
pub(super) const FIXTURE: &str = "demo-fixture";

const MAX_EVIDENCE_BYTES: usize = 8_192;

pub(super) fn start(root: &Path, evidence: Option<&Path>, executors: &ExecutorFlags) -> Result<Folder> {
    if executors.jobs.is_some_and(|jobs| jobs > 1) {
        return Err(usage("the demo is journaled, and sends one request at a time; leave out --jobs").into());
    }
    let evidence =
        evidence.map_or_else(|| Ok(sample()), |path| files::read_exact(path, files::SMALL, bounded))?;
    // A mistake in the flags must not use up the folder's name.
    let live = Live::without_project(executors, &Folder::at(root)?.store)?;
    let has_executor = live.has_executor();
    let runtime = if has_executor { live.runtime } else { live.runtime.with_executor(Fixture) };

    let folder = Folder::create(root)?;
    let claim = prepare(&folder, evidence).map_err(|failure| folder.discard_after(failure))?;
    live.progress.start_at(0, 1);
    let ran = claim.dispatch(runtime, JOURNALED);
    if let Some(spent) = live.progress.finish().filter(|_| has_executor) {
        terminal::note(format_args!("the model call took {spent}"));
    }
    ran.map_err(|error| folder.keep_after(error.into()))?;
    Ok(folder)
}

/// Everything that comes before the model is called.
fn prepare(folder: &Folder, evidence: Value) -> Result<Claim> {
    let action = value!({
        "kind": ACTION, "target": PUBLICATION, "evidenceDigest": evidence.digest(), "demoId": folder.id()?,
    });
    let workflow = Workflow {
        name: NAME,
        source: include_str!("review.algal"),
        tools: mailbox_tools(),
        mailboxes: ["proposals", "publications"],
    };
    let claim = workflow.create(folder, Map::new().with("evidence", evidence).with("action", action))?;
    folder.write_identity()?;
    Ok(claim)
}

/// Each step can be done again, so repeating a decision finishes one that was cut short between them.
pub(super) fn decide(folder: &Folder, decision: Decision, proposal: Digest, action: &str) -> Result<()> {
    let claim = folder.processes().claim(NAME)?;
    let report = Report::of(folder)?;
    let denied = |message: String| Error::new(ErrorCode::CapabilityDenied, message);
    if action != ACTION {
        return Err(denied(format!("the only action that this demo proposes is `{ACTION}`")).into());
    }
    let Some(question) = report.question.as_ref().filter(|asked| asked.subject.digest() == proposal) else {
        let message =
            format!("{proposal} is not this demo's proposal; `algal demo inspect` shows what it has");
        return Err(denied(message).into());
    };
    let is_awaited = claim.awaits(question.proposal, decision)?;
    if claim.head().record.status == Status::Uncertain {
        return Ok(());
    }
    claim.decide(question.proposal, decision)?;
    if !is_awaited {
        terminal::note("this decision was made before, and nothing has changed");
        return Ok(());
    }
    folder.write_json(DECISION, &report.approval(question, decision))?;
    claim.dispatch(folder.mailboxes().connect(Runtime::new()), JOURNALED)?;
    if Report::of(folder)?.standing == Standing::Approved {
        folder.write_json(PUBLICATION, &question.subject)?;
    }
    Ok(())
}

/// Writes those files of a decision that are missing: it was cut short, or `algal process` made it in the store.
pub(super) fn save_outcome(report: &Report) -> Result<()> {
    let Some(question) = &report.question else { return Ok(()) };
    let approval = question.decision.map(|decision| report.approval(question, decision));
    for (name, content) in [(DECISION, approval.as_ref()), (PUBLICATION, report.published())] {
        if let Some(content) = content.filter(|_| !report.folder.has(name)) {
            report.folder.write_json(name, content)?;
        }
    }
    Ok(())
}

fn bounded(evidence: Value) -> algal_contract::Result<Value> {
    let measures = evidence.measures();
    if measures.size <= MAX_EVIDENCE_BYTES && measures.depth <= 16 && measures.nodes <= 512 {
        return Ok(evidence);
    }
    let message = format!(
        "evidence may have {MAX_EVIDENCE_BYTES} bytes, 16 levels and 512 values, and this has {}, {} and {}",
        measures.size, measures.depth, measures.nodes
    );
    Err(Error::new(ErrorCode::BudgetExhausted, message))
}

fn sample() -> Value {
    value!({
        "release": "2.1",
        "changes": vec!["Faster sync", "Exports keep their accents"],
        "checks": { "passed": 214, "failed": 0 },
        "openRisk": "The migration has not been tried on a store over 10 GB",
    })
}

/// Stands in for a model. It reads nothing, and its answer says so.
struct Fixture;

impl Executor for Fixture {
    fn id(&self) -> &str {
        FIXTURE
    }

    fn execute(&self, _: &Request) -> Reply {
        Reply::answer(value!({
            "title": "A report for your review",
            "summary": "This is a fixed text in place of a model's brief. Nothing has read or judged the evidence.",
            "recommendation": "Read the evidence, and approve only if it should be published as it stands.",
        }))
    }
}
