//! What a person asks a shepherd to watch.

use std::path::PathBuf;
use std::str::FromStr;

use algal::{Result, Value, to_value, value};
use serde::{Deserialize, Serialize};

pub(crate) const GRANT: &str = "shepherd";

/// All that is fixed at the start.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Request {
    /// The process's.
    pub name: String,
    /// The program `gh`.
    pub gh: PathBuf,
    /// Where the pull request is.
    pub repo: Repository,
    /// Its number.
    pub pr: u32,
    /// Checks that must pass, besides those of the branch's rules.
    pub required_checks: Vec<String>,
    /// How often GitHub may be polled, at most 48.
    pub max_polls: u8,
    /// The time from one poll to the next.
    pub interval_ms: u64,
    /// Whether a revision that has moved is taken up.
    pub follow: bool,
}

/// `OWNER/REPO`, or `HOST/OWNER/REPO`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Repository {
    /// Without one, it is whichever `gh` takes by default.
    pub host: Option<String>,
    pub(crate) owner: String,
    pub(crate) name: String,
}

impl FromStr for Repository {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Repository, Self::Err> {
        // The parts go into a path and among arguments, so nothing in them may mean anything there.
        let is_plain = |part: &&str| {
            let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte);
            !["", ".", ".."].contains(part) && part.bytes().all(is_allowed)
        };
        let text = text.trim().trim_start_matches("https://").trim_end_matches('/').trim_end_matches(".git");
        let parts = Vec::from_iter(text.split('/'));
        let (host, owner, name) = match parts[..] {
            [owner, name] if parts.iter().all(is_plain) => (None, owner, name),
            [host, owner, name] if parts.iter().all(is_plain) => (Some(host.into()), owner, name),
            _ => return Err("expected OWNER/REPO or HOST/OWNER/REPO"),
        };
        Ok(Repository { host, owner: owner.into(), name: name.into() })
    }
}

impl Repository {
    /// `OWNER/REPO`.
    pub fn full_name(&self) -> String {
        format!("{}/{}", self.owner, self.name)
    }
}

impl Request {
    pub(crate) fn arguments(&self) -> Result<Value> {
        let watch = value!({
            "repo": self.repo.full_name(), "pr": u64::from(self.pr), "required_checks": to_value(&self.required_checks)?,
            "max_polls": u64::from(self.max_polls), "interval_ms": self.interval_ms, "follow": self.follow,
        });
        Ok(value!({ "watch": watch }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_repository_is_read_as_people_paste_it_and_never_as_a_path() {
        let pasted: Repository = "https://git.example/my-org/a.b.git".parse().unwrap();
        assert_eq!((pasted.host.as_deref(), &*pasted.full_name()), (Some("git.example"), "my-org/a.b"));
        for text in ["repo", "o/..", "o/r?x=1", "{owner}/{repo}", "h/o/r/pull/7", "o//r"] {
            assert!(text.parse::<Repository>().is_err(), "{text}");
        }
    }
}
