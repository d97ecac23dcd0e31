//! Holding the exams of an evaluation.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use algal::{Digest, Error, Outcome, Result};
use algal_foundry::eval::{Case, HOLDOUT, Report, Trial};

use super::{Contender, mean};
use crate::folder::{Cases, Compiled, Edition, Policy};
use crate::kernel::Kernel;

/// Some programs, to be tried on the same cases.
pub(crate) struct Exam<'a> {
    pub(crate) programs: Vec<&'a Compiled>,
    pub(crate) cases: Vec<Case>,
    pub(crate) scorer: &'a Compiled,
}

/// Gives the report of an exam, and the digest under which that is kept.
pub(crate) type Examiner<'a> = dyn FnMut(&Exam) -> Result<(Digest, Report)> + 'a;

/// Where exams are held. The incumbent's scorer marks them all.
pub(super) struct Hall<'a, 'e, 'k> {
    pub(super) kernel: &'a Kernel<'k>,
    pub(super) judge: Rc<Edition>,
    pub(super) examiner: &'a mut Examiner<'e>,
    pub(super) reports: &'a mut Vec<Digest>,
}

impl Hall<'_, '_, '_> {
    pub(super) fn open_round(
        &mut self,
        all: &Cases,
        incumbent: &mut Contender,
        others: &mut [&mut Contender],
    ) -> Result<()> {
        for (name, cases) in all {
            if !others.iter().any(|it| it.changes(name, incumbent)) {
                continue;
            }
            let cases = Vec::from_iter(cases.iter().filter(|case| !case.is_in(HOLDOUT)).cloned());
            let editions =
                Vec::from_iter([&incumbent.edition].into_iter().chain(others.iter().map(|it| &it.edition)));
            let runs = self.hold(name, &editions, &cases)?;
            for (it, runs) in
                [&mut *incumbent].into_iter().chain(others.iter_mut().map(|it| &mut **it)).zip(runs)
            {
                it.trials.extend(cases.iter().zip(runs).map(|(case, run)| (name.clone(), case.clone(), run)));
            }
        }
        for it in [incumbent].into_iter().chain(others.iter_mut().map(|it| &mut **it)) {
            it.verdict.validation = mean(it.validation());
        }
        Ok(())
    }

    pub(super) fn holdout_round(
        &mut self,
        all: &Cases,
        incumbent: &Contender,
        others: &mut [&mut Contender],
    ) -> Result<()> {
        let least = self.judge.definition.evaluation.holdout_score;
        for (name, cases) in all {
            let mut changed = Vec::from_iter(others.iter_mut().filter(|it| it.changes(name, incumbent)));
            if changed.is_empty() {
                continue;
            }
            let cases = Vec::from_iter(cases.iter().filter(|case| case.is_in(HOLDOUT)).cloned());
            let editions =
                Vec::from_iter([&incumbent.edition].into_iter().chain(changed.iter().map(|it| &it.edition)));
            let mut runs = self.hold(name, &editions, &cases)?;
            let old = runs.remove(0);
            for (it, new) in changed.iter_mut().zip(runs) {
                let (verdict, score) = (&mut it.verdict, mean(new.iter()).unwrap_or_default());
                verdict.holdout = Some(verdict.holdout.map_or(score, |it| it.min(score)));
                // It does not say which cases, or the next candidate would be written for them.
                if score < least {
                    verdict
                        .problems
                        .push(format!("`{name}` scores {score:.2} on the holdout, and needs {least:.2}"));
                } else if old.iter().zip(&new).any(|(old, new)| new.score < old.score) {
                    verdict.problems.push(format!("`{name}` loses a held-out case"));
                }
            }
        }
        Ok(())
    }

    /// For each edition, the runs of its program `name`. Editions that have the same program share them.
    fn hold(&mut self, name: &str, editions: &[&Rc<Edition>], cases: &[Case]) -> Result<Vec<Vec<Trial>>> {
        let own = Vec::from_iter(
            editions.iter().map(|it| it.actor(name).expect("a fit revision has each program")),
        );
        let mut programs: Vec<&Compiled> = Vec::new();
        for compiled in &own {
            if programs.iter().all(|it| it.identity != compiled.identity) {
                programs.push(compiled);
            }
        }
        let judge = self.judge.clone();
        let exam = Exam { programs, cases: cases.into(), scorer: judge.policy(Policy::Scorer) };
        let report = self.sit(name, &exam)?;
        let runs = BTreeMap::from_iter(exam.programs.iter().map(|it| it.identity).zip(report.candidates));
        Ok(own.iter().map(|compiled| runs[&compiled.identity].runs.clone()).collect())
    }

    /// A call that fails says something of a program only if it fails again. Otherwise an outage during the incumbent's
    /// turn would make any candidate better.
    fn sit(&mut self, name: &str, exam: &Exam) -> Result<Report> {
        let mut before = None;
        loop {
            let (digest, report) = (self.examiner)(exam)?;
            self.reports.push(digest);
            let mut troubled = BTreeSet::new();
            let trials = report.candidates.iter().flat_map(|candidate| &candidate.runs).enumerate();
            for (at, trial) in trials.filter(|(_, trial)| !trial.has_passed()) {
                for address in [trial.receipt].into_iter().chain(trial.scorer_receipt) {
                    let receipt = self.kernel.receipt(address)?;
                    let Some(error) = receipt.effects.iter().find_map(|it| it.result.as_ref().err()) else {
                        continue;
                    };
                    let is_new = before.as_ref().is_some_and(|it: &BTreeSet<usize>| !it.contains(&at));
                    if is_new || (before.is_some() && receipt.outcome == Outcome::Suspended) {
                        let message = format!(
                            "`{name}` cannot be measured now, since a service is unsteady: {}",
                            error.message
                        );
                        return Err(Error::new(error.code, message));
                    }
                    troubled.insert(at);
                }
            }
            if troubled.is_empty() || before.replace(troubled).is_some() {
                return Ok(report);
            }
        }
    }
}
