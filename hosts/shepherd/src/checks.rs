//! The check runs and the legacy statuses of a revision.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;

use crate::facts::{Check, GapKind, Group, Revision};
use crate::gh::{Gh, Miss};

/// Past either, the evidence would not fit in one value.
const MAX_CHECKS: usize = 1000;
const MAX_BYTES: usize = 180_000;
const UNEVENTFUL: [&str; 6] = ["success", "skipped", "neutral", "queued", "in_progress", "pending"];

#[derive(Deserialize)]
struct Runs {
    total_count: usize,
    check_runs: Vec<Run>,
}

#[derive(Deserialize)]
struct Run {
    id: u64,
    head_sha: String,
    name: String,
    status: String,
    conclusion: Option<String>,
    html_url: Option<String>,
    details_url: Option<String>,
    app: Option<Numbered>,
    check_suite: Option<Numbered>,
}

#[derive(Deserialize)]
struct Numbered {
    id: u64,
}

/// GitHub lists only the latest of each context here.
#[derive(Deserialize)]
struct Statuses {
    sha: String,
    total_count: usize,
    statuses: Vec<Status>,
}

#[derive(Deserialize)]
struct Status {
    id: u64,
    context: String,
    state: String,
    target_url: Option<String>,
}

/// One run of a check, and the commit that GitHub says it is of.
struct Listed {
    id: u64,
    suite: Option<u64>,
    commit: String,
    check: Check,
}

/// On the head and on the test merge: the latest run of each check, and its latest in each earlier suite.
pub(crate) fn read(gh: &Gh, revision: &Revision) -> Result<[Vec<Group>; 2], Miss> {
    let (mut latest, mut older, mut lists) = (Vec::new(), Vec::new(), Vec::new());
    let commits = [("head", Some(&revision.head)), ("merge", revision.merge.as_ref())];
    for (on, commit) in commits.into_iter().filter_map(|(on, commit)| Some((on, commit?))) {
        lists.extend([whole(runs(gh, on, commit)?, commit)?, whole(statuses(gh, on, commit)?, commit)?]);
    }
    for listed in lists {
        let mut suites_of = BTreeMap::<_, BTreeSet<_>>::new();
        for Listed { suite, check, .. } in listed {
            let suites = suites_of.entry((check.name.clone(), check.app)).or_default();
            match (suites.insert(suite), suites.len()) {
                (true, 1) => latest.push(check),
                (true, _) => older.push(check),
                (false, _) => {}
            }
        }
    }
    older.retain(|check: &Check| check.state != "success");
    let (count, groups) = (latest.len() + older.len(), [latest, older].map(grouped));
    if count > MAX_CHECKS || serde_json::to_vec(&groups).is_ok_and(|text| text.len() > MAX_BYTES) {
        return Err(Miss(GapKind::TooLarge, format!("its {count} checks are more than can be judged")));
    }
    Ok(groups)
}

/// A receipt keeps every poll, so most checks take no more room than their names.
fn grouped(mut checks: Vec<Check>) -> Vec<Group> {
    checks.sort_by(|a, b| a.name.cmp(&b.name));
    let mut groups = BTreeMap::new();
    for Check { name, on, app, state, url } in checks {
        let is_eventful = !UNEVENTFUL.contains(&state.as_str());
        let group = groups.entry((on.clone(), app, state.clone()));
        let group = group.or_insert(Group { on, app, state, names: Vec::new(), logs: Vec::new() });
        group.names.push(name);
        group.logs.extend(is_eventful.then_some(url));
    }
    groups.into_values().collect()
}

/// The usual filter goes by when a run ended, and so could leave out a rerun that is under way.
fn runs(gh: &Gh, on: &str, commit: &str) -> Result<(Vec<usize>, Vec<Listed>), Miss> {
    let pages: Vec<Runs> = gh.pages(&format!("commits/{commit}/check-runs?filter=all"))?;
    let listed = |run: Run| {
        let state = run.conclusion.filter(|_| run.status == "completed").unwrap_or(run.status);
        let (app, url) = (run.app.map(|app| app.id), run.details_url.filter(|it| !it.is_empty()));
        let check = Check { name: run.name, on: on.into(), app, state, url: run.html_url.or(url) };
        Listed { id: run.id, suite: run.check_suite.map(|suite| suite.id), commit: run.head_sha, check }
    };
    let totals = pages.iter().map(|page| page.total_count).collect();
    Ok((totals, pages.into_iter().flat_map(|page| page.check_runs).map(listed).collect()))
}

fn statuses(gh: &Gh, on: &str, commit: &str) -> Result<(Vec<usize>, Vec<Listed>), Miss> {
    let pages: Vec<Statuses> = gh.pages(&format!("commits/{commit}/status"))?;
    let listed = |Statuses { sha, statuses, .. }| {
        statuses.into_iter().map(move |Status { id, context, state, target_url }| {
            let check = Check { name: context, on: on.into(), app: None, state, url: target_url };
            Listed { id, suite: None, commit: sha.clone(), check }
        })
    };
    Ok((pages.iter().map(|page| page.total_count).collect(), pages.into_iter().flat_map(listed).collect()))
}

/// The newest first. `totals` are what each page says that there is. A list that changes between pages may hide an item.
fn whole((totals, mut listed): (Vec<usize>, Vec<Listed>), commit: &str) -> Result<Vec<Listed>, Miss> {
    let read = BTreeSet::from_iter(listed.iter().map(|run| run.id)).len();
    if let Some(total) = totals.iter().find(|total| **total != read) {
        return Err(Miss(GapKind::Incomplete, format!("GitHub counts {total}, and listed {read}")));
    }
    if listed.iter().any(|run| run.commit != commit) {
        return Err(Miss(GapKind::Incomplete, format!("some are not of the commit {commit}")));
    }
    listed.sort_by_key(|run| Reverse(run.id));
    Ok(listed)
}
