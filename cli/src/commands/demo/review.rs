//! Starting `review.algal`, and deciding on what it proposes.

use std::path::Path;

use algal::process::{Decision, ProcessOptions};
use algal::{Executor, HostBuilder, Reply, Request};
use algal_contract::{Digest, Error, ErrorCode, Map, Value, value};

use super::folder::{DECISION, Folder, PUBLICATION};
use super::report::{Report, Standing};
use super::workflow::Workflow;
use crate::exit::Result;
use crate::host::{ExecutorFlags, Live};
use crate::{files, process, terminal};

pub(super) const NAME: &str = "review";
pub(super) const ACTION: &str = "publish-local-report";
/// What receipts call [`Fixture`].
pub(super) const FIXTURE: &str = "demo-fixture";

const MAX_EVIDENCE_BYTES: usize = 8_192;

pub(super) fn start(root: &Path, evidence: Option<&Path>, executors: &ExecutorFlags) -> Result<Folder> {
    let evidence =
        evidence.map_or_else(|| Ok(sample()), |path| files::read_exact(path, files::SMALL, bounded))?;
    // A mistake in the flags must not use up the folder's name.
    let store = Folder::at(root)?.store;
    let connect = |finish: fn(HostBuilder) -> HostBuilder| {
        Live::new(Default::default(), executors, &store, |host, _| finish(host))
    };
    let has_executor = !connect(|host| host)?.host.models()?.is_empty();
    let Live { host, options, progress } =
        connect(if has_executor { |host| host } else { |host| host.executor(FIXTURE, Fixture) })?;

    let folder = Folder::create(root)?;
    prepare(&folder, evidence).map_err(|failure| folder.discard_after(failure))?;
    let ran = host.processes().with(ProcessOptions { run: options, ..ProcessOptions::default() }).tick(NAME);
    if let Some(spent) = progress.spent().filter(|_| has_executor) {
        terminal::note(format_args!("the model call took {spent}"));
    }
    ran.map_err(|error| folder.keep_after(process::stopped(error).into()))?;
    Ok(folder)
}

/// Everything that comes before the model is called.
fn prepare(folder: &Folder, evidence: Value) -> Result<()> {
    let action = value!({
        "kind": ACTION, "target": PUBLICATION, "evidenceDigest": evidence.digest(), "demoId": folder.id()?,
    });
    let workflow = Workflow {
        name: NAME,
        source: include_str!("review.algal"),
        mailboxes: ["proposals", "publications"],
    };
    let args = Map::new().with("evidence", evidence).with("action", action);
    workflow.create(folder, &folder.host().build()?, args)?;
    Ok(folder.write_identity()?)
}

/// Each step can be done again, so repeating a decision finishes one that was cut short between them.
pub(super) fn decide(folder: &Folder, decision: Decision, proposal: Digest, action: &str) -> Result<()> {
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
    let decided = folder.host().build()?.processes().decide(NAME, question.proposal, decision);
    if !decided.map_err(process::stopped)?.is_new {
        if report.standing != Standing::Uncertain {
            terminal::note("this decision was made before, and nothing has changed");
        }
        return Ok(());
    }
    folder.write_json(DECISION, &report.approval(question, decision))?;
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
