//! A recorded run, as marks on its source.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use algal_analysis::{Issue, Questions, Values};
use algal_compiler::{Location, Measure, TextRange};
use algal_contract::Receipt;
use algal_contract::receipt::Status;

use crate::Analysis;

/// What a run did, by place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RunMarks {
    /// How it ended and what it used.
    pub summary: String,
    /// The places, each before those inside it, and with the failures last.
    pub marks: Vec<RunMark>,
}

/// What happened at one place, over all the times that the run came to it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RunMark {
    /// The place.
    pub location: Location,
    /// `ran`, `skipped`, `failed`, `handled` or `suspended`.
    pub status: &'static str,
    /// A few words on it, as plain text.
    pub message: String,
}

/// How often a place ran, and the work that took.
#[derive(Default)]
struct Tally {
    runs: u64,
    work: u64,
    stopped: bool,
}

impl Analysis {
    /// Marks the source of the program `entry` with what `receipt` records.
    ///
    /// # Errors
    ///
    /// The reason, if the receipt is not a run of this program as it is now.
    pub fn receipt_marks(&self, entry: &str, receipt: &Receipt) -> Result<RunMarks, String> {
        let diagnosis = self.compiler.diagnose(entry, receipt).map_err(|error| error.message)?;
        let mut tallies: BTreeMap<_, Tally> = BTreeMap::new();
        for (path, record) in &receipt.cells {
            let site = self.compiler.locate(entry, path).and_then(|located| located.site);
            // The other cells would only mark the same text again.
            let Some(site) = site.filter(|site| site.cell.is_written) else { continue };
            let tally = tallies
                .entry((site.source, site.cell.range.start(), Reverse(site.cell.range.end())))
                .or_default();
            tally.runs += u64::from(record.status == Status::Committed);
            tally.stopped |= matches!(record.status, Status::Failed | Status::Suspended);
            tally.work = tally.work.saturating_add(record.work);
        }
        // What stopped is marked by its issue, at the part that is to blame.
        tallies.retain(|_, tally| tally.runs > 0 || !tally.stopped);
        let mut marks: Vec<RunMark> = (tallies.into_iter())
            .map(|((source, start, Reverse(end)), tally)| {
                tally.mark(Location { source, range: TextRange::new(start, end) })
            })
            .collect();
        marks.extend(diagnosis.handled.iter().flat_map(|issue| issue_marks(issue, "handled")));
        let outcome = receipt.outcome.as_str();
        marks.extend(diagnosis.ending.iter().flat_map(|issue| {
            issue_marks(issue, if outcome == "suspended" { "suspended" } else { "failed" })
        }));

        let used = format!(
            "{}, {}",
            Measure::AgentCalls.words(receipt.work.agent_calls),
            Measure::Steps.words(receipt.work.steps)
        );
        let cause = diagnosis
            .ending
            .map(|issue| format!(": {}", issue.cause.headline.to_text(Values::Shown)))
            .unwrap_or_default();
        Ok(RunMarks { summary: format!("{outcome} after {used}{cause}"), marks })
    }
}

impl Tally {
    fn mark(self, location: Location) -> RunMark {
        let work = Measure::Work.words(self.work);
        let (status, message) = match self.runs {
            0 => ("skipped", "skipped".into()),
            1 => ("ran", format!("ran, {work}")),
            runs => ("ran", format!("ran {runs} times, {work}")),
        };
        RunMark { location, status, message }
    }
}

fn issue_marks(issue: &Issue, status: &'static str) -> Vec<RunMark> {
    let headline = issue.cause.headline.to_text(Values::Shown);
    let callers = issue.callers.iter().filter(|_| status != "handled").map(|caller| RunMark {
        location: caller.location.clone(),
        status,
        message: format!("{status} in {}", caller.phrase.to_text(Values::Shown)),
    });
    issue
        .cause
        .focus
        .clone()
        .map(|location| RunMark { location, status, message: headline })
        .into_iter()
        .chain(callers)
        .collect()
}
