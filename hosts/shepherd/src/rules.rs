//! What a reader can see of a branch's rulesets and of its classic protection.

use std::collections::BTreeSet;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;

use crate::facts::{GapKind, Required, Rules};
use crate::gh::{Gh, Miss};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');
/// How GitHub says that a repository's plan has no rulesets, so that there are none to miss.
const NO_RULESETS: &str = "Upgrade to GitHub";

#[derive(Deserialize)]
struct Rule {
    #[serde(rename = "type")]
    kind: String,
    #[serde(default)]
    parameters: Parameters,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Parameters {
    required_status_checks: Vec<Context>,
    required_approving_review_count: u32,
    dismiss_stale_reviews_on_push: bool,
}

#[derive(Deserialize)]
struct Context {
    context: String,
    /// Any app will do if it is -1.
    #[serde(alias = "app_id")]
    integration_id: Option<i64>,
}

#[derive(Deserialize)]
struct Branch {
    #[serde(default)]
    protection: Protection,
}

#[derive(Default, Deserialize)]
struct Protection {
    #[serde(default)]
    required_status_checks: Protected,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Protected {
    enforcement_level: String,
    contexts: Vec<String>,
    checks: Vec<Context>,
}

pub(crate) fn read(gh: &Gh, branch: &str) -> Result<Rules, Miss> {
    let branch = utf8_percent_encode(branch, ESCAPED);
    let pages: Vec<Vec<Rule>> = match gh.pages(&format!("rules/branches/{branch}")) {
        Err(Miss(GapKind::Forbidden, message)) if message.starts_with(NO_RULESETS) => Vec::new(),
        read => read?,
    };
    let (mut rules, mut kinds, mut contexts) = (Rules::default(), BTreeSet::new(), Vec::new());
    for Rule { kind, parameters } in pages.into_iter().flatten() {
        rules.approvals = rules.approvals.max(parameters.required_approving_review_count);
        rules.dismisses_stale |= parameters.dismiss_stale_reviews_on_push;
        contexts.extend(parameters.required_status_checks);
        kinds.insert(kind);
    }
    let protected = gh.get::<Branch>(&format!("branches/{branch}"))?.protection.required_status_checks;
    if protected.enforcement_level != "off" {
        // It lists each twice, once with its app.
        let unbound = protected
            .contexts
            .into_iter()
            .filter(|name| protected.checks.iter().all(|it| it.context != *name));
        contexts.extend(unbound.map(|context| Context { context, integration_id: None }));
        contexts.extend(protected.checks);
    }
    let required = contexts.into_iter().map(|Context { context, integration_id }| Required {
        name: context,
        app: integration_id.and_then(|id| id.try_into().ok()),
    });
    Ok(Rules {
        checks: BTreeSet::from_iter(required).into_iter().collect(),
        kinds: kinds.into_iter().collect(),
        ..rules
    })
}
