//! Making an evaluation again from its receipts.

use std::collections::BTreeSet;

use algal::contract::receipt::Effect;
use algal::store::{Database, Store};
use algal::{Digest, Error, ErrorCode, Host, Prices, Result, Text, Value};
use algal_foundry::Checked;
use algal_foundry::eval::{self, Report, Subject, Trial};
use algal_foundry::improve::{self, Lineage};

use super::{Exam, evaluate};
use crate::folder::Compiled;
use crate::kernel::{Head, Kernel};
use crate::stored::{Cost, Evaluation};

/// Receipts, as the foundry needs them to check a report.
struct Archive<'a, 'k> {
    kernel: &'a Kernel<'k>,
    host: Host,
    /// The requests whose answers have been counted, each with its executor.
    answered: BTreeSet<(Text, Digest)>,
    cost: &'a mut Cost,
}

/// Checks that the reports are of this state's exams, that every run replays, and that the verdicts follow. It adds what
/// the runs used to `cost`.
pub(crate) fn replay(kernel: &Kernel, parent: &Head, claimed: &Evaluation, cost: &mut Cost) -> Result<()> {
    let host = Host::builder(Default::default()).store(Database::in_memory()).build()?;
    let mut archive = Archive { kernel, host, answered: BTreeSet::new(), cost };
    claimed.search.iter().try_for_each(|search| archive.search(*search))?;
    let mut reports = claimed.reports.iter();
    let mut examiner = |exam: &Exam| {
        let digest = *reports.next().ok_or_else(|| mismatch("a report is missing"))?;
        archive.report(digest, exam).map(|report| (digest, report))
    };
    let candidate = claimed.verdicts.first().ok_or_else(|| mismatch("it has no candidate"))?.revision;
    let mut found =
        Evaluation { search: claimed.search, ..evaluate(kernel, parent, candidate, &mut examiner)? };
    for (found, claimed) in found.verdicts.iter_mut().zip(&claimed.verdicts) {
        if found.problems.is_empty() == claimed.problems.is_empty() {
            found.problems.clone_from(&claimed.problems);
        }
    }
    if found == *claimed {
        Ok(())
    } else {
        Err(mismatch("its verdicts do not follow from its state and its reports"))
    }
}

impl Archive<'_, '_> {
    fn report(&mut self, digest: Digest, exam: &Exam) -> Result<Report> {
        let (document, report): (Value, Report) = self.read(digest)?;
        let is_of = |subject: &Subject, compiled: &Compiled| {
            subject.sources.iter().map(|it| (it.path.clone(), it.text.clone())).eq(compiled.program.sources())
        };
        let is_bound = report.cases == exam.cases
            && report.scorer.as_ref().is_some_and(|scorer| is_of(scorer, exam.scorer))
            && report.candidates.len() == exam.programs.len()
            && report
                .candidates
                .iter()
                .zip(&exam.programs)
                .all(|(it, compiled)| is_of(&it.subject, compiled));
        if !is_bound {
            return Err(mismatch(format_args!("the report {digest} is of other programs, or other cases")));
        }
        self.take_report(&report)?;
        sound(eval::verify(&self.host, &document)?).map(|()| report)
    }

    fn search(&mut self, digest: Digest) -> Result<()> {
        let (document, lineage): (Value, Lineage) = self.read(digest)?;
        for member in &lineage.candidates {
            self.take_trials(member.runs.values(), &member.subject, lineage.scorer.as_ref())?;
        }
        lineage.rounds.iter().try_for_each(|round| self.take(round.receipt, &lineage.proposer.prices))?;
        lineage.holdout.iter().try_for_each(|report| self.take_report(report))?;
        sound(improve::verify(&self.host, &document)?)
    }

    fn read<T: serde::de::DeserializeOwned>(&self, digest: Digest) -> Result<(Value, T)> {
        let document = self.kernel.value(digest)?;
        algal::from_value(&document).map(|report| (document, report))
    }

    fn take_report(&mut self, report: &Report) -> Result<()> {
        report
            .candidates
            .iter()
            .try_for_each(|it| self.take_trials(it.runs.iter(), &it.subject, report.scorer.as_ref()))
    }

    fn take_trials<'t>(
        &mut self,
        trials: impl Iterator<Item = &'t Trial>,
        subject: &Subject,
        scorer: Option<&Subject>,
    ) -> Result<()> {
        for trial in trials {
            self.take(trial.receipt, &subject.prices)?;
            trial
                .scorer_receipt
                .zip(scorer)
                .iter()
                .try_for_each(|(receipt, scorer)| self.take(*receipt, &scorer.prices))?;
        }
        Ok(())
    }

    fn take(&mut self, address: Digest, prices: &Prices) -> Result<()> {
        let receipt = self.kernel.receipt(address)?;
        // A cached answer may have been paid for by a try that was killed, and is in no other account.
        let is_paid =
            |it: &&Effect| self.answered.insert((it.executor.clone(), it.request_digest)) || !it.cached;
        let models = receipt.effects.iter().filter(is_paid).map(|effect| prices.of_effect(effect)).sum();
        self.cost.add(&receipt, models);
        self.host.store()?.put_receipt(&receipt).map(drop)
    }
}

fn sound(checked: Checked) -> Result<()> {
    checked.mismatches.first().map_or(Ok(()), |first| Err(mismatch(first)))
}

fn mismatch(why: impl std::fmt::Display) -> Error {
    Error::new(ErrorCode::ReceiptMismatch, format!("the evaluation does not replay: {why}"))
}
