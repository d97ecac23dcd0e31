//! Judging a candidate against the incumbent and the retained alternatives.

mod compatibility;
mod evidence;
mod trial;

use std::collections::BTreeMap;
use std::rc::Rc;

use algal::{Digest, Result};
use algal_foundry::eval::{Case, Report, Trial};

pub(crate) use self::evidence::replay;
pub(crate) use self::trial::migrate;
use crate::folder::{Cases, Compiled, Edition, HOLDOUT, Policy, VALIDATION};
use crate::kernel::{Head, Kernel};
use crate::stored::{Evaluation, Verdict};

/// Some programs, to be tried on the same cases.
pub(crate) struct Exam<'a> {
    pub(crate) programs: Vec<&'a Compiled>,
    pub(crate) cases: Vec<Case>,
    pub(crate) scorer: &'a Compiled,
}

/// Gives the report of an exam, and the digest under which that is kept.
pub(crate) type Examiner<'a> = dyn FnMut(&Exam) -> Result<(Digest, Report)> + 'a;

/// A revision that takes part.
struct Contender {
    edition: Rc<Edition>,
    cases: Cases,
    verdict: Verdict,
    /// Its runs on the training and validation cases, each with its case.
    trials: Vec<(String, Case, Trial)>,
}

/// The same examiner gives the same evaluation. A revision that could touch more than the incumbent is never run.
pub(crate) fn evaluate(
    kernel: &Kernel,
    parent: &Head,
    candidate: Digest,
    examiner: &mut Examiner,
) -> Result<Evaluation> {
    let mut incumbent = Contender::of(kernel, parent.state.revision)?;
    let alternatives = parent.state.retained.iter().filter(|it| **it != candidate);
    let all = [&candidate].into_iter().chain(alternatives).map(|it| Contender::of(kernel, *it));
    let mut contenders = all.collect::<Result<Vec<_>>>()?;
    let cases = contenders[0].cases.clone();
    for it in &mut contenders {
        it.verdict.problems = compatibility::problems(&incumbent.edition, &it.edition, &cases);
        it.verdict.unmeasured = compatibility::unmeasured(&incumbent.edition, &it.edition, &cases);
    }
    let mut reports = Vec::new();
    if !contenders[0].verdict.problems.is_empty() {
        contenders.truncate(1);
    } else {
        let mut hall = Hall { judge: incumbent.edition.clone(), examiner, reports: &mut reports };
        let mut fit = Vec::from_iter(contenders.iter_mut().filter(|it| it.verdict.problems.is_empty()));
        hall.open_round(&cases, &mut incumbent, &mut fit)?;
        for it in &mut fit {
            it.verdict.problems.extend(compatibility::lost_cases(&incumbent.cases, &it.cases));
            it.verdict.problems.extend(trial::problems(kernel, &parent.state, &it.edition)?);
            it.verdict.problems.extend(it.shortcomings(&incumbent));
        }
        // Only a revision that has earned it meets the held-out cases.
        fit.retain(|it| it.verdict.problems.is_empty());
        hall.holdout_round(&cases, &incumbent, &mut fit)?;
    }
    Ok(Evaluation {
        parent: parent.digest,
        incumbent: incumbent.verdict.revision,
        incumbent_score: incumbent.verdict.validation,
        verdicts: contenders.into_iter().map(|it| it.verdict).collect(),
        reports,
        search: None,
    })
}

/// Where exams are held. The incumbent's scorer marks them all.
struct Hall<'a, 'e> {
    judge: Rc<Edition>,
    examiner: &'a mut Examiner<'e>,
    reports: &'a mut Vec<Digest>,
}

impl Hall<'_, '_> {
    fn open_round(
        &mut self,
        all: &Cases,
        incumbent: &mut Contender,
        others: &mut [&mut Contender],
    ) -> Result<()> {
        for (name, cases) in all {
            if !others.iter().any(|it| it.changes(name, incumbent)) {
                continue;
            }
            let cases = Vec::from_iter(cases.iter().filter(|case| !is_in(case, HOLDOUT)).cloned());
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

    fn holdout_round(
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
            let cases = Vec::from_iter(cases.iter().filter(|case| is_in(case, HOLDOUT)).cloned());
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
        let exam = Exam { programs, cases: cases.into(), scorer: self.judge.policy(Policy::Scorer) };
        let (digest, report) = (self.examiner)(&exam)?;
        self.reports.push(digest);
        let runs = BTreeMap::from_iter(exam.programs.iter().map(|it| it.identity).zip(report.candidates));
        Ok(own.iter().map(|compiled| runs[&compiled.identity].runs.clone()).collect())
    }
}

impl Contender {
    fn of(kernel: &Kernel, revision: Digest) -> Result<Contender> {
        let verdict = Verdict {
            revision,
            validation: None,
            holdout: None,
            problems: Vec::new(),
            unmeasured: Vec::new(),
        };
        Ok(Contender {
            edition: kernel.edition(revision)?,
            cases: kernel.cases(revision)?,
            verdict,
            trials: Vec::new(),
        })
    }

    fn changes(&self, name: &str, incumbent: &Contender) -> bool {
        let [own, old] = [self, incumbent].map(|it| it.edition.actor(name).map(|it| it.identity));
        own != old
    }

    fn validation(&self) -> impl Iterator<Item = &Trial> {
        self.trials.iter().filter(|(_, case, _)| is_in(case, VALIDATION)).map(|(.., trial)| trial)
    }

    fn shortcomings(&self, incumbent: &Contender) -> Vec<String> {
        let (Some(own), Some(old)) = (self.verdict.validation, incumbent.verdict.validation) else {
            return vec!["it changes no program that has cases, so nothing shows that it is better".into()];
        };
        let mut problems = Vec::new();
        if own <= old {
            problems
                .push(format!("its validation score, {own:.2}, is no better than the incumbent's {old:.2}"));
        } else if !self.validation().any(Trial::has_passed) {
            problems.push("it passes no validation case".into());
        }
        let mut lost =
            self.trials.iter().zip(&incumbent.trials).filter(|((.., new), (.., old))| new.score < old.score);
        if let Some(((name, case, _), _)) = lost.next() {
            let more = Some(lost.count())
                .filter(|it| *it > 0)
                .map(|it| format!(", and {it} more"))
                .unwrap_or_default();
            problems.push(format!("`{name}` loses the case `{}`{more}", case.id));
        }
        problems
    }
}

fn is_in(case: &Case, split: &str) -> bool {
    case.split.as_deref() == Some(split)
}

fn mean<'a>(trials: impl Iterator<Item = &'a Trial>) -> Option<f64> {
    let (sum, count) = trials.fold((0.0, 0.0), |(sum, count), trial| (sum + trial.score, count + 1.0));
    (count > 0.0).then(|| sum / count)
}
