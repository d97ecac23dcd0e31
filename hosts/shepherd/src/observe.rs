//! One poll: the pull request, all that bears on its revision, and the pull request again.

use serde::Deserialize;

use crate::facts::{Evidence, Gap, GapKind, Pull, Revision};
use crate::gh::{Gh, Miss};
use crate::{checks, reviews, rules};

#[derive(Deserialize)]
struct PullRequest {
    title: String,
    html_url: String,
    state: String,
    #[serde(default)]
    draft: bool,
    merged: bool,
    mergeable: Option<bool>,
    mergeable_state: String,
    merge_commit_sha: Option<String>,
    head: End,
    base: End,
}

#[derive(Deserialize)]
struct End {
    sha: String,
    #[serde(rename = "ref")]
    branch: String,
}

/// What cannot be read is among its gaps.
pub(crate) fn evidence(gh: &Gh) -> Evidence {
    let mut gaps = Vec::new();
    let before = or_gap(pull(gh).map(Some), "the pull request", &mut gaps);
    let Some(open) = before.as_ref().filter(|pull| pull.state == "open") else {
        return Evidence { before, gaps, ..Evidence::default() };
    };
    let [checks, older_checks] = or_gap(checks::read(gh, &open.revision), "checks", &mut gaps);
    let reviews = or_gap(reviews::decisions(gh), "reviews", &mut gaps);
    let (review_decision, unresolved_threads) = or_gap(reviews::threads(gh), "threads", &mut gaps);
    let rules = or_gap(rules::read(gh, &open.base_branch), "rules", &mut gaps);
    let after = or_gap(pull(gh).map(Some), "the pull request", &mut gaps);
    Evidence {
        before,
        after,
        checks,
        older_checks,
        reviews,
        review_decision,
        unresolved_threads,
        rules,
        gaps,
    }
}

/// After a rate limit nothing more is read, and that is said once.
fn or_gap<T: Default>(read: Result<T, Miss>, source: &'static str, gaps: &mut Vec<Gap>) -> T {
    read.unwrap_or_else(|Miss(kind, message)| {
        if gaps.iter().all(|gap| gap.kind != GapKind::RateLimited) {
            gaps.push(Gap { source, kind, message });
        }
        T::default()
    })
}

fn pull(gh: &Gh) -> Result<Pull, Miss> {
    let pull: PullRequest = gh.get(&format!("pulls/{}", gh.request.pr))?;
    // At any other time it is of an earlier revision, or the real merge.
    let merge = pull.merge_commit_sha.filter(|_| pull.mergeable == Some(true) && !pull.merged);
    let revision = Revision { head: pull.head.sha, base: pull.base.sha, merge };
    let is_commit = |id: &String| !id.is_empty() && id.bytes().all(|byte| byte.is_ascii_hexdigit());
    if ![&revision.head, &revision.base].into_iter().chain(&revision.merge).all(is_commit) {
        return Err(Miss(GapKind::Incomplete, "the reply names no commits".into()));
    }
    Ok(Pull {
        revision,
        title: pull.title,
        url: pull.html_url,
        state: if pull.merged { "merged".into() } else { pull.state },
        draft: pull.draft,
        mergeable: pull.mergeable,
        merge_state: pull.mergeable_state,
        base_branch: pull.base.branch,
    })
}
