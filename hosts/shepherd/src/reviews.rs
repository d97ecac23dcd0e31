//! What reviewers have said.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::facts::Review;
use crate::gh::{Gh, MAX_PAGES, Miss, too_many_pages};

/// Only GraphQL tells whether a thread is resolved.
const THREADS: &str = "query($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) {
    pullRequest(number: $number) {
      reviewDecision
      reviewThreads(first: 100, after: $after) { nodes { isResolved } pageInfo { hasNextPage endCursor } }
    }
  }
}";

#[derive(Deserialize)]
struct Submitted {
    user: Option<User>,
    state: String,
    commit_id: Option<String>,
}

#[derive(Deserialize)]
struct User {
    login: String,
}

#[derive(Deserialize)]
struct Answer {
    data: Data,
}

#[derive(Deserialize)]
struct Data {
    repository: Repository,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Repository {
    pull_request: PullRequest,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct PullRequest {
    review_decision: Option<String>,
    review_threads: Threads,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Threads {
    nodes: Vec<Thread>,
    page_info: PageInfo,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Thread {
    is_resolved: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct PageInfo {
    has_next_page: bool,
    end_cursor: Option<String>,
}

/// Each reviewer's latest decision, unless it was dismissed. A comment changes none.
pub(crate) fn decisions(gh: &Gh) -> Result<Vec<Review>, Miss> {
    let oldest_first: Vec<Vec<Submitted>> = gh.pages(&format!("pulls/{}/reviews", gh.request.pr))?;
    let mut latest = BTreeMap::new();
    for Submitted { user, state, commit_id } in oldest_first.into_iter().flatten() {
        let by = user.map_or("ghost".into(), |user| user.login);
        match state.as_str() {
            "APPROVED" | "CHANGES_REQUESTED" => {
                _ = latest.insert(by.clone(), Review { by, state, commit: commit_id })
            }
            "DISMISSED" => _ = latest.remove(&by),
            _ => {}
        }
    }
    Ok(latest.into_values().collect())
}

/// GitHub's own decision on the reviews, and how many threads are unresolved.
pub(crate) fn threads(gh: &Gh) -> Result<(Option<String>, usize), Miss> {
    let (mut after, mut unresolved) = (None::<String>, 0);
    for _ in 0..MAX_PAGES {
        let answer: Answer = gh.query(THREADS, after.as_deref())?;
        let PullRequest { review_decision, review_threads } = answer.data.repository.pull_request;
        unresolved += review_threads.nodes.iter().filter(|thread| !thread.is_resolved).count();
        if !review_threads.page_info.has_next_page {
            return Ok((review_decision, unresolved));
        }
        after = review_threads.page_info.end_cursor;
    }
    Err(too_many_pages())
}
