//! `report.html`.

use algal::process::{Snapshot, Status};
use algal_contract::receipt::Outcome;

use super::report::Report;
use crate::report::page::{escape, frame};
use crate::report::receipt::readable;
use crate::terminal::count;

pub(super) fn render(report: &Report) -> String {
    let (status, meaning) = report.words();
    let [briefs, proposals, publications] = report.counters;
    let step = |(purpose, line): &(&str, String)| {
        format!("<h3>{purpose}</h3>\n<pre class=\"command\">{}</pre>\n", escape(line))
    };
    let body = format!(
        include_str!("page.html"),
        status = status,
        meaning = meaning,
        root = escape(&report.folder.path),
        briefs = briefs,
        proposals = proposals,
        publications = publications,
        proposal = proposal(report),
        evidence = escape(&readable(&report.evidence)),
        evidence_digest = report.evidence.digest(),
        steps = report.next_steps().iter().map(step).collect::<String>(),
        history = report.history.iter().map(row).collect::<String>(),
        receipts = count(report.verified.receipts, "receipt"),
    );
    frame(&format!("ALGAL review: {status}"), "", &body)
}

fn proposal(report: &Report) -> String {
    let failure = report.failure.iter().map(|failure| format!("<pre>{}</pre>\n", escape(failure)));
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

fn row(Snapshot { digest, record }: &Snapshot) -> String {
    let event = match record.status {
        Status::Ready => "Created",
        Status::Uncertain => "Began to run",
        Status::SUSPENDED => "Stopped to wait",
        Status::Ran(Outcome::Complete) => "Finished",
        Status::Ran(_) => "Failed",
    };
    let (generation, short) = (record.generation, &digest.hex()[..12]);
    format!(
        "<tr><td>{generation}</td><td>{event}</td><td><code title=\"{digest}\">{short}</code></td></tr>\n"
    )
}
