//! Making a report's trials again from their receipts.

use algal::{Digest, Error, ErrorCode, Host, IntoArguments, Prices, Program, Result, Run, Value, Verifier};

use super::bench::scorer_arguments;
use super::{Case, Report, Subject, Trial};
use crate::result::{self, Failure};
use crate::sealed::Checked;
use crate::stored;

/// Replays the runs of one program.
pub(crate) struct Replayer<'a> {
    host: &'a Host,
    pub(crate) program: Program,
    prices: &'a Prices,
    verifier: Verifier,
}

impl<'a> Replayer<'a> {
    pub(crate) fn new(host: &'a Host, subject: &'a Subject, checked: &mut Checked) -> Option<Replayer<'a>> {
        if checked.is_full() {
            return None;
        }
        let make = |program| {
            Ok(Replayer { host, verifier: host.verifier(Some(&program))?, program, prices: &subject.prices })
        };
        checked.note(subject.name(), subject.load(host).and_then(make))
    }

    /// The stored run, if it is one of this program on these arguments, and replays.
    pub(crate) fn run(&self, address: Digest, arguments: &Value, checked: &mut Checked) -> Result<Run> {
        let receipt = stored::receipt(self.host, address)?;
        if receipt.args != *arguments.into_arguments(&self.program)?.as_map() {
            return Err(stored::mismatch(address, "has other arguments"));
        }
        stored::replay(&self.verifier, address, &receipt, checked)?;
        Run::new(&self.program, receipt)
    }

    /// The trial as its receipts give it. Its time and the wording of a failure are taken as claimed.
    pub(crate) fn trial(
        &self,
        claimed: &Trial,
        case: &Case,
        scorer: Option<&Replayer>,
        checked: &mut Checked,
    ) -> Option<Trial> {
        if checked.is_full() {
            return None;
        }
        let mut replay = || {
            let run = self.run(claimed.receipt, &case.args, checked)?;
            let mut scoring = None;
            if let (Some(scorer), Ok(result)) = (scorer, result::of(&run)) {
                let unscored = || Error::new(ErrorCode::ReceiptMismatch, "the scorer's receipt is missing");
                let arguments = scorer_arguments(&scorer.program, case, result);
                scoring = Some((
                    scorer.run(claimed.scorer_receipt.ok_or_else(unscored)?, &arguments, checked)?,
                    scorer.prices,
                ));
            }
            let found =
                Trial::of(case, (&run, self.prices), scoring.as_ref().map(|(run, prices)| (run, *prices)))?;
            let texts = [Some(&found.case), found.feedback.as_ref()].into_iter().flatten();
            for part in texts.map(|text| Value::from(text.as_str())).chain(found.result.clone()) {
                checked.replayed.add(&part)?;
            }
            Ok(found)
        };
        let replayed = replay();
        let found = checked
            .note(format_args!("{}, case `{:.200}`", self.program.path().display(), case.id), replayed)?;
        let worded = |found: Option<Failure>, claimed: &Option<Failure>| {
            found.map(|found| Failure {
                message: claimed.as_ref().map_or(found.message, |it| it.message.clone()),
                ..found
            })
        };
        Some(Trial {
            failure: worded(found.failure, &claimed.failure),
            scorer_failure: worded(found.scorer_failure, &claimed.scorer_failure),
            seconds: claimed.seconds,
            ..found
        })
    }
}

/// The report that the claimed one's runs give, if they all replay.
pub(crate) fn recompute(host: &Host, claimed: Report, checked: &mut Checked) -> Option<Report> {
    let Report { cases, scorer: scorer_subject, candidates, .. } = claimed;
    checked.expect(!cases.is_empty() && !candidates.is_empty(), || "it has no case, or no candidate".into());
    let scorer = match &scorer_subject {
        Some(subject) => Some(Replayer::new(host, subject, checked)?),
        None => None,
    };
    let mut tried = Vec::new();
    for candidate in &candidates {
        let name = candidate.subject.name();
        checked.expect(candidate.runs.len() == cases.len(), || {
            format!("{name} does not have one run for each case")
        });
        let Some(replayer) = Replayer::new(host, &candidate.subject, checked) else { continue };
        let trials = candidate
            .runs
            .iter()
            .zip(&cases)
            .filter_map(|(run, case)| replayer.trial(run, case, scorer.as_ref(), checked));
        tried.push((candidate.subject.clone(), trials.collect::<Vec<_>>()));
    }
    let is_whole =
        tried.len() == candidates.len() && tried.iter().all(|(_, trials)| trials.len() == cases.len());
    is_whole.then(|| Report::of(cases, scorer_subject.clone(), tried))
}
