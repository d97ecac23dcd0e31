//! Judging a candidate against the incumbent and the retained alternatives.

mod compatibility;
mod evidence;
mod hall;
mod trial;

use std::rc::Rc;

use algal::{Digest, Result};
use algal_foundry::eval::{Case, Trial, VALIDATION};

pub(crate) use self::evidence::replay;
pub(crate) use self::hall::Exam;
use self::hall::{Examiner, Hall};
pub(crate) use self::trial::migrate;
use crate::folder::{Cases, Edition};
use crate::kernel::{Head, Kernel};
use crate::stored::{Evaluation, Verdict};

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
    // All sit the candidate's exam, so it must not be one that was written for an alternative.
    contenders[0].verdict.problems.extend(compatibility::lost_cases(&incumbent.cases, &cases));
    let mut reports = Vec::new();
    if !contenders[0].verdict.problems.is_empty() {
        contenders.truncate(1);
    } else {
        let mut hall = Hall { kernel, judge: incumbent.edition.clone(), examiner, reports: &mut reports };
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
        self.trials.iter().filter(|(_, case, _)| case.is_in(VALIDATION)).map(|(.., trial)| trial)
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

fn mean<'a>(trials: impl Iterator<Item = &'a Trial>) -> Option<f64> {
    let (sum, count) = trials.fold((0.0, 0.0), |(sum, count), trial| (sum + trial.score, count + 1.0));
    (count > 0.0).then(|| sum / count)
}
