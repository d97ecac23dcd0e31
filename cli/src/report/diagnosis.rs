//! How a run ended, drawn on its source.

use algal::Program;
use algal::report::Summary;
use algal_analysis::{Diagnosis, Issue, IssueKind, Phrase, Questions, Share, Values};
use algal_compiler::Location;
use algal_contract::Receipt;
use ariadne::{Color, Fmt, Label, Report, ReportKind};

use super::columns::{Column, paragraphs, table};
use super::text::place;
use crate::terminal::{mask, mask_line};
use algal::Findings;

/// How many handled failures are drawn before the rest take a line each.
const DRAWN_HANDLED: usize = 3;
const SENT_BACK: &str = "sent back";
const SHARES_A_LEVEL: usize = 5;

pub(crate) struct Drawing<'a> {
    pub(crate) findings: &'a Findings,
    pub(crate) values: Values,
}

/// What `diagnose` says of a run, if there is source and anything to explain.
pub(crate) fn explain(program: &Program, receipt: &Receipt) -> Option<String> {
    let (findings, compiler) = program.compiled()?;
    let diagnosis = compiler.diagnose(&findings.entry, receipt).ok()?;
    let has_issues =
        diagnosis.ending.is_some() || !diagnosis.handled.is_empty() || !diagnosis.setbacks.is_empty();
    has_issues.then(|| Drawing { findings, values: Values::Shown }.plain(&diagnosis, receipt))
}

/// Its sentence for what ended the run.
pub(crate) fn headline(program: &Program, receipt: &Receipt) -> Option<String> {
    let (findings, compiler) = program.compiled()?;
    Some(compiler.diagnose(&findings.entry, receipt).ok()?.ending?.cause.headline.to_text(Values::Shown))
}

impl Drawing<'_> {
    /// The issues without colour, then how the run ended and what it cost.
    pub(crate) fn plain(&self, diagnosis: &Diagnosis, receipt: &Receipt) -> String {
        let issues = anstream::adapter::strip_str(&self.styled(diagnosis)).to_string();
        paragraphs([issues, format!("{}\n", Summary::of(receipt))])
    }

    /// The issues, with colour codes. What ended the run is last, where a terminal leaves it in view.
    pub(crate) fn styled(&self, diagnosis: &Diagnosis) -> String {
        let (drawn, listed) = diagnosis.handled.split_at(diagnosis.handled.len().min(DRAWN_HANDLED));
        let drawn = drawn.iter().map(|issue| self.issue(issue, "handled", Color::Yellow));
        let listed = listed.iter().map(|issue| self.one_line(issue, "handled")).collect();
        let ending = diagnosis.ending.iter().map(|issue| match issue.kind {
            IssueKind::Suspension => self.issue(issue, "suspended", Color::Cyan),
            IssueKind::NoResult => self.issue(issue, "warning", Color::Yellow),
            _ => self.issue(issue, "error", Color::Red),
        });
        let setbacks = diagnosis.setbacks.iter().map(|issue| self.setback(issue)).collect();
        let failed_calls = diagnosis.setbacks.iter().filter(|issue| issue.kind == IssueKind::FailedCall);
        let failed_calls =
            failed_calls.take(DRAWN_HANDLED).map(|issue| self.issue(issue, SENT_BACK, Color::Yellow));
        paragraphs([setbacks].into_iter().chain(failed_calls).chain(drawn).chain([listed]).chain(ending))
    }

    /// One line, with no path: the turn's number says where.
    pub(crate) fn setback(&self, issue: &Issue) -> String {
        let word = match issue.kind {
            IssueKind::Retried => "retried",
            IssueKind::Expired => "expired",
            _ => SENT_BACK,
        };
        let place =
            issue.cause.focus.iter().map(|focus| format!(" ({})", mask_line(&self.findings.place(focus))));
        format!("{word}: {}{}\n", self.say(&issue.cause.headline), place.collect::<String>())
    }

    pub(crate) fn one_line(&self, issue: &Issue, word: &str) -> String {
        let place = issue.cause.focus.as_ref().map(|focus| self.findings.place(focus));
        let whereabouts: Vec<_> = place.into_iter().chain(issue.path.as_deref().map(str::to_owned)).collect();
        let (title, headline) = (title(issue, word), self.say(&issue.cause.headline));
        format!("{title}: {headline} ({})\n", mask_line(&whereabouts.join(", ")))
    }

    fn issue(&self, issue: &Issue, word: &str, colour: Color) -> String {
        let (title, cause) = (title(issue, word), &issue.cause);
        let mut out =
            self.excerpt(issue, &title, colour).unwrap_or_else(|| self.places(issue, &title, colour));
        let mut line = |heading: &str, text: &str| out += &format!("  {heading} {}\n", mask_line(text));
        cause.notes.iter().for_each(|note| line("note:", &self.say(note)));
        match (&issue.path, issue.site()) {
            (Some(path), Ok(_)) => line("cell:", path),
            (Some(path), Err(reason)) => line("cell:", &format!("{path} ({reason})")),
            (None, _) => {}
        }
        for caller in &issue.callers {
            line(
                "from:",
                &format!("{}, {}", self.findings.place(&caller.location), self.say(&caller.phrase)),
            );
        }
        cause.help.iter().for_each(|help| line("help:", help));
        paragraphs([out, self.spending(&cause.spending)])
    }

    /// The headline over the source, or `None` if some of that cannot be shown.
    fn excerpt(&self, issue: &Issue, title: &str, colour: Color) -> Option<String> {
        let focus = issue.cause.focus.as_ref()?;
        let is_inside = |at: &Location| at.source == focus.source && focus.range.contains_range(at.range);
        let mut marks: Vec<_> =
            issue.cause.remarks.iter().map(|it| (&it.location, self.say(&it.phrase))).collect();
        if !marks.iter().any(|(at, _)| is_inside(at)) {
            let asks = issue.site().is_ok_and(|site| {
                matches!(site.cell.role, "generate" | "decide" | "decision-check" | "approve")
            });
            marks.push((focus, if asks { "asked here" } else { "here" }.to_owned()));
        }
        // ariadne starts a new box whenever a label is above the one before it.
        marks.sort_by_key(|(at, _)| (at.source != focus.source, &at.source, at.range.end()));
        let mut report = Report::build(ReportKind::Custom(title, colour), place(self.findings, focus)?);
        report.set_message(self.say(&issue.cause.headline));
        let mut files = Vec::new();
        for (at, message) in marks {
            let (file, range) = place(self.findings, at)?;
            files.push((file.clone(), mask(&self.findings.text(&at.source)?)));
            let colour = if is_inside(at) { colour } else { Color::Blue };
            report.add_label(Label::new((file, range)).with_message(message).with_color(colour));
        }
        let mut drawn = Vec::new();
        report.finish().write(ariadne::sources(files), &mut drawn).ok()?;
        String::from_utf8(drawn).ok()
    }

    /// The headline and its places, without the source.
    fn places(&self, issue: &Issue, title: &str, colour: Color) -> String {
        let cause = &issue.cause;
        let place = |location| mask_line(&self.findings.place(location));
        let headline = format!("{} {}\n", format!("{title}:").fg(colour), self.say(&cause.headline));
        let focus = cause.focus.iter().map(|focus| format!("  at {}\n", place(focus)));
        let remarks =
            cause.remarks.iter().map(|it| format!("  {}: {}\n", place(&it.location), self.say(&it.phrase)));
        [headline].into_iter().chain(focus).chain(remarks).collect()
    }

    fn spending(&self, shares: &[Share]) -> String {
        let mut rows = Vec::new();
        self.rows(shares, "", &mut rows);
        table(&[
            Column::figures("  used", rows.iter().map(|row| row.0)),
            Column::text("by", rows.iter().map(|row| &row.1)),
            Column::text("at", rows.iter().map(|row| &row.2)),
        ])
    }

    fn rows(&self, shares: &[Share], indent: &str, rows: &mut Vec<(u64, String, String)>) {
        // "1 more" would take the line that the share itself needs.
        let shown = if shares.len() > SHARES_A_LEVEL + 1 { SHARES_A_LEVEL } else { shares.len() };
        let (shown, rest) = shares.split_at(shown);
        for share in shown {
            rows.push((
                share.amount,
                format!("{indent}{}", share.title),
                self.findings.place(&share.location),
            ));
            self.rows(&share.parts, &format!("{indent}  "), rows);
        }
        if !rest.is_empty() {
            let amount = rest.iter().map(|share| share.amount).fold(0, u64::saturating_add);
            rows.push((amount, format!("{indent}{} more", rest.len()), String::new()));
        }
    }

    fn say(&self, phrase: &Phrase) -> String {
        mask_line(&phrase.to_text(self.values))
    }
}

fn title(issue: &Issue, word: &str) -> String {
    issue.error.as_ref().map_or(word.to_owned(), |error| format!("{word}[{}]", error.code))
}
