//! `report.html`.

use algal::process::{Decision, Snapshot, Status};
use algal_contract::receipt::Outcome;

use super::folder::{DECISION, PUBLICATION};
use super::report::Report;
use crate::report::page::{escape, frame};
use crate::report::receipt::readable;
use crate::terminal::count;

/// On a phone, headings stay whole.
const STYLE: &str = "dt, th { overflow-wrap: normal; }\ndl { flex-wrap: wrap; }\n";

pub(super) fn render(report: &Report) -> String {
    let (status, meaning) = report.words();
    let [briefs, proposals, publications] = report.counters;
    let step = |(purpose, line): &(&str, String)| {
        format!("<h3>{purpose}</h3>\n<pre class=\"command\">{}</pre>\n", escape(line))
    };
    let body = format!(
        include_str!("page.html"),
        status = status,
        meaning = match report.has_publication() {
            true => meaning.replace(PUBLICATION, &link(PUBLICATION)),
            false => meaning.to_owned(),
        },
        root = escape(&report.folder.path),
        briefs = briefs,
        proposals = proposals,
        publications = publications,
        proposal = proposal(report),
        evidence = escape(&readable(&report.evidence)),
        evidence_digest = report.evidence.digest(),
        steps = report.next_steps().iter().map(step).collect::<String>(),
        history = history(report),
        receipts = count(report.verified.receipts, "receipt"),
    );
    frame(&format!("ALGAL review: {status}"), STYLE, &body)
}

fn proposal(report: &Report) -> String {
    let failure = report.cause.iter().map(|failure| format!("<pre>{}</pre>\n", escape(failure)));
    let brief = report.question.iter().map(|question| {
        let [title, summary, recommendation] =
            ["title", "summary", "recommendation"].map(|key| escape(report.brief(key)));
        format!(
            "<blockquote><h3>{title}</h3><p>{summary}</p><p><b>Recommendation.</b> {recommendation}</p></blockquote>\n\
             <p class=\"aside\"><code>{}</code></p>\n",
            question.subject.digest()
        )
    });
    format!("<p class=\"aside\">{}</p>\n", escape(&report.authorship()))
        + &failure.chain(brief).collect::<String>()
}

/// The process's records, with the decision after the wait that it ended, and the publication last.
fn history(report: &Report) -> String {
    let mut rows: Vec<String> = report.history.iter().map(record).collect();
    let wait = report.history.iter().rposition(|it| it.record.status == Status::SUSPENDED);
    if let Some((wait, decision)) = wait.zip(report.question.as_ref().and_then(|asked| asked.decision)) {
        let event = if decision == Decision::Approve { "Approved by a person" } else { "Denied by a person" };
        rows.insert(wait + 1, row("", event, &link(DECISION)));
    }
    rows.extend(report.has_publication().then(|| row("", "Published", &link(PUBLICATION))));
    rows.concat()
}

fn record(Snapshot { digest, record }: &Snapshot) -> String {
    let event = match record.status {
        Status::Ready => "Created",
        Status::Uncertain => "Began to run",
        Status::SUSPENDED => "Stopped to wait",
        Status::Ran(Outcome::Complete) => "Finished",
        Status::Ran(_) => "Failed",
    };
    row(
        &record.generation.to_string(),
        event,
        &format!("<code title=\"{digest}\">{}</code>", &digest.hex()[..12]),
    )
}

fn row(generation: &str, event: &str, record: &str) -> String {
    format!("<tr><td>{generation}</td><td>{event}</td><td>{record}</td></tr>\n")
}

/// To a file beside the page.
fn link(name: &str) -> String {
    format!("<a href=\"{name}\">{name}</a>")
}
