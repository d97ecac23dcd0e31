//! The figures of a report, which follow from its trials alone.

use std::collections::{BTreeMap, BTreeSet};

use algal::Value;

use super::{
    CONTRACT, Candidate, Case, Comparison, Confusion, Report, Share, Subject, Timing, Trial, statistics,
};

/// With more labels than this, a matrix cannot be read.
const MOST_LABELS: usize = 32;
const LONGEST_LABEL: usize = 64;
const CHANCE: f64 = 0.05;

impl Report {
    /// Each candidate has a trial for each case, in their order.
    pub(crate) fn of(cases: Vec<Case>, scorer: Option<Subject>, tried: Vec<(Subject, Vec<Trial>)>) -> Report {
        let candidates: Vec<_> =
            tried.into_iter().map(|(subject, runs)| candidate(subject, runs, &cases)).collect();
        let later = candidates.iter().enumerate().skip(1);
        let comparisons = later.map(|(at, other)| comparison(&candidates[0].runs, at, &other.runs)).collect();
        Report { contract: CONTRACT.into(), cases, scorer, candidates, comparisons }
    }
}

impl Share {
    pub(crate) fn of<'a>(trials: impl IntoIterator<Item = &'a Trial>) -> Share {
        let count = |(passed, total, sum), it: &Trial| {
            (passed + u64::from(it.has_passed()), total + 1, sum + it.score)
        };
        let (passed, total, sum) = trials.into_iter().fold((0, 0, 0.0), count);
        // Rounding keeps the order of a sum from telling equal scores apart.
        Share { passed, total, score: (sum * 1e9).round() / 1e9 / total.max(1) as f64 }
    }
}

fn candidate(subject: Subject, runs: Vec<Trial>, cases: &[Case]) -> Candidate {
    let share = Share::of(&runs);
    let mut splits = BTreeMap::<String, Vec<&Trial>>::new();
    for (split, trial) in
        cases.iter().zip(&runs).filter_map(|(case, trial)| Some((case.split.clone()?, trial)))
    {
        splits.entry(split).or_default().push(trial);
    }
    let fields: BTreeSet<&str> = cases
        .iter()
        .filter_map(|it| it.expect.as_map())
        .flat_map(|it| it.keys())
        .map(|it| it.as_str())
        .collect();
    let places = [None].into_iter().chain(fields.into_iter().take(MOST_LABELS).map(Some));
    Candidate {
        subject,
        share,
        interval: statistics::wilson(share.score, share.total),
        failed: runs.iter().filter(|trial| trial.failure.is_some()).count() as u64,
        splits: splits.into_iter().map(|(split, trials)| (split, Share::of(trials))).collect(),
        confusion: places.filter_map(|field| confusion(field, cases, &runs)).collect(),
        spent: runs.iter().map(|trial| trial.spent).sum(),
        scorer_spent: runs.iter().filter_map(|trial| trial.scorer_spent).sum(),
        time: timing(&runs),
        runs,
    }
}

fn timing(runs: &[Trial]) -> Option<Timing> {
    let mut seconds: Vec<f64> = runs.iter().filter_map(|trial| trial.seconds).collect();
    seconds.sort_by(f64::total_cmp);
    let most_seconds = *seconds.last()?;
    Some(Timing {
        runs: seconds.len() as u64,
        median_seconds: seconds[(seconds.len() - 1) / 2],
        most_seconds,
    })
}

/// Short texts and booleans count as labels where there are few, and cases share them.
fn confusion(field: Option<&str>, cases: &[Case], runs: &[Trial]) -> Option<Confusion> {
    let label = |value: &Value| match field.map_or(Some(value), |field| value.get(field))? {
        Value::Text(text) => Some(text.to_string()).filter(|it| it.chars().count() <= LONGEST_LABEL),
        other => other.as_bool().map(|it| it.to_string()),
    };
    let expected: Vec<String> = cases.iter().map(|case| label(&case.expect)).collect::<Option<_>>()?;
    let given: Vec<Option<String>> = runs.iter().map(|trial| label(trial.result.as_ref()?)).collect();
    let wanted: BTreeSet<&String> = expected.iter().collect();
    let labels: Vec<&String> =
        wanted.iter().copied().chain(given.iter().flatten()).collect::<BTreeSet<_>>().into_iter().collect();
    let are_labels = runs.iter().zip(&given).all(|(trial, given)| trial.result.is_none() || given.is_some());
    if !are_labels
        || labels.len() > MOST_LABELS
        || (wanted.len() == cases.len() && labels.len() > wanted.len())
    {
        return None;
    }
    let at = |label: &String| labels.binary_search(&label).unwrap_or_default();
    let mut counts = vec![vec![0; labels.len() + 1]; labels.len()];
    for (expected, given) in expected.iter().zip(&given) {
        counts[at(expected)][given.as_ref().map_or(labels.len(), at)] += 1;
    }
    Some(Confusion { field: field.map(String::from), labels: labels.into_iter().cloned().collect(), counts })
}

fn comparison(first: &[Trial], candidate: usize, other: &[Trial]) -> Comparison {
    let differences: Vec<f64> =
        first.iter().zip(other).map(|(first, other)| other.score - first.score).collect();
    let flipped = |sign: f64| {
        first
            .iter()
            .zip(&differences)
            .filter(|(_, it)| **it * sign > 0.0)
            .map(|(it, _)| it.case.clone())
            .collect()
    };
    let p = statistics::sign_flips(&differences);
    Comparison {
        candidate,
        difference: Share::of(other).score - Share::of(first).score,
        interval: statistics::paired_interval(&differences),
        p,
        chance_explains: p >= CHANCE,
        gained: flipped(1.0),
        lost: flipped(-1.0),
    }
}
