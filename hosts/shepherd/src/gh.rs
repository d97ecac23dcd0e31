//! Reading from GitHub through `gh api`, which alone has the token.

use std::cell::Cell;
use std::process::Command;
use std::time::Duration;

use algal::command::{Ending, Errand, Ran, Secrets};
use algal::process::Time;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::facts::GapKind;
use crate::request::Request;

const TIMEOUT: Duration = Duration::from_mins(1);
const MAX_REPLY_BYTES: usize = 32 << 20;
pub(crate) const MAX_PAGES: usize = 50;
/// The shapes that this crate reads are those of this version.
const API_VERSION: &str = "X-GitHub-Api-Version: 2022-11-28";
/// They would colour its output, or have it print what it sends.
const WITHHELD: [&str; 4] = ["CLICOLOR_FORCE", "GH_FORCE_TTY", "GH_DEBUG", "DEBUG"];
/// The status with which `gh` says that nobody is logged in.
const NOT_LOGGED_IN: i32 = 4;
/// What GitHub asks for when it names no time.
const USUAL_QUIET: Duration = Duration::from_mins(1);
/// Its limits are renewed hourly, so a later time is a mistake.
const LONGEST_QUIET: Duration = Duration::from_hours(2);

/// Why something could not be read.
#[derive(Debug)]
pub(crate) struct Miss(pub(crate) GapKind, pub(crate) String);

/// The requests of one poll.
pub(crate) struct Gh<'a> {
    pub(crate) request: &'a Request,
    /// Once GitHub has asked for quiet, nothing more is sent.
    pub(crate) quiet_until: Cell<Option<Time>>,
}

struct Response {
    status: u16,
    head: String,
    body: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Complaint {
    message: String,
    #[serde(rename = "type")]
    kind: String,
    errors: Vec<Complaint>,
}

impl Gh<'_> {
    /// `path` is below the repository's.
    pub(crate) fn get<T: DeserializeOwned>(&self, path: &str) -> Result<T, Miss> {
        self.get_response(path)?.read()
    }

    /// Every page. Only its number is taken from GitHub's link, so that no reply chooses where a request goes.
    pub(crate) fn pages<T: DeserializeOwned>(&self, path: &str) -> Result<Vec<T>, Miss> {
        let (joint, mut pages) = (if path.contains('?') { '&' } else { '?' }, Vec::new());
        for page in 1..=MAX_PAGES {
            let response = self.get_response(&format!("{path}{joint}per_page=100&page={page}"))?;
            pages.push(response.read()?);
            if !response.header("link").is_some_and(|links| links.contains("rel=\"next\"")) {
                return Ok(pages);
            }
        }
        Err(too_many_pages())
    }

    /// A GraphQL query with the variables `owner`, `name`, `number` and `after`. Raw fields never name a file.
    pub(crate) fn query<T: DeserializeOwned>(&self, query: &str, after: Option<&str>) -> Result<T, Miss> {
        let Request { repo, pr, .. } = self.request;
        let texts = [("query", query), ("owner", &repo.owner), ("name", &repo.name)];
        let texts = texts.into_iter().chain(after.map(|cursor| ("after", cursor)));
        let fields = texts.flat_map(|(name, text)| ["-f".into(), format!("{name}={text}")]);
        self.send("graphql", fields.chain(["-F".into(), format!("number={pr}")]))?.read()
    }

    fn get_response(&self, path: &str) -> Result<Response, Miss> {
        let path = format!("repos/{}/{path}", self.request.repo.full_name());
        self.send(&path, ["--method", "GET", "--header", API_VERSION].map(String::from))
    }

    fn send(&self, endpoint: &str, flags: impl IntoIterator<Item = String>) -> Result<Response, Miss> {
        if self.quiet_until.get().is_some() {
            return Err(Miss(GapKind::RateLimited, String::new()));
        }
        let mut command = Command::new(&self.request.gh);
        command.args(["api", endpoint, "--include"]).args(flags);
        command.args(self.request.repo.host.iter().map(|host| format!("--hostname={host}")));
        command.envs([("NO_COLOR", "1"), ("GH_PROMPT_DISABLED", "1"), ("GH_NO_UPDATE_NOTIFIER", "1")]);
        for variable in WITHHELD {
            command.env_remove(variable);
        }
        let ran = Errand { command, input: Vec::new(), timeout: TIMEOUT, most_bytes: MAX_REPLY_BYTES }.ask();
        let ran = ran.map_err(|error| Miss(GapKind::Unavailable, format!("gh could not be run: {error}")))?;
        let response = Response::of(&ran)?;
        match response.refusal() {
            None if ran.ending == Ending::Exited(0) => Ok(response),
            None => Err(Miss(GapKind::Unavailable, brief(&ran.complaint))),
            Some(miss) => {
                self.quiet_until.set((miss.0 == GapKind::RateLimited).then(|| response.quiet_until()));
                Err(miss)
            }
        }
    }
}

pub(crate) fn too_many_pages() -> Miss {
    Miss(GapKind::TooLarge, format!("there are more than {MAX_PAGES} pages"))
}

impl Response {
    fn of(ran: &Ran) -> Result<Response, Miss> {
        let text = String::from_utf8_lossy(&ran.output).replace("\r\n", "\n");
        let parsed = text.split_once("\n\n").and_then(|(head, body)| {
            let status = head.strip_prefix("HTTP/")?.split_whitespace().nth(1)?.parse().ok()?;
            Some(Response { status, head: head.into(), body: body.into() })
        });
        match (ran.ending, parsed) {
            (Ending::TimedOut, _) => Err(Miss(GapKind::Unavailable, "no reply came in a minute".into())),
            (Ending::Overran, _) => Err(Miss(GapKind::TooLarge, "a reply is larger than 32 MiB".into())),
            (_, Some(response)) => Ok(response),
            (Ending::Exited(NOT_LOGGED_IN), None) => Err(Miss(GapKind::LoggedOut, brief(&ran.complaint))),
            (_, None) => {
                Err(Miss(GapKind::Unavailable, format!("gh gave no reply: {}", brief(&ran.complaint))))
            }
        }
    }

    fn header(&self, name: &str) -> Option<&str> {
        let mut headers = self.head.lines().filter_map(|line| line.split_once(':'));
        headers.find(|(own, _)| own.eq_ignore_ascii_case(name)).map(|(_, value)| value.trim())
    }

    /// GraphQL refuses with status 200, and may give part of the answer too.
    fn refusal(&self) -> Option<Miss> {
        let mut said: Complaint = serde_json::from_str(&self.body).unwrap_or_default();
        if self.status == 200 {
            said = said.errors.into_iter().next()?;
        }
        let is_limit = self.is_used_up()
            || self.header("retry-after").is_some()
            || said.message.to_lowercase().contains("rate limit");
        let kind = match (self.status, said.kind.as_str()) {
            (429, _) | (_, "RATE_LIMITED") => GapKind::RateLimited,
            (200 | 403, _) if is_limit => GapKind::RateLimited,
            (401, _) => GapKind::LoggedOut,
            (403 | 404 | 451, _) | (_, "FORBIDDEN" | "NOT_FOUND" | "INSUFFICIENT_SCOPES") => {
                GapKind::Forbidden
            }
            _ => GapKind::Unavailable,
        };
        Some(Miss(kind, format!("{} (HTTP {})", brief(&said.message), self.status).trim().into()))
    }

    fn is_used_up(&self) -> bool {
        self.header("x-ratelimit-remaining") == Some("0")
    }

    fn quiet_until(&self) -> Time {
        let (now, seconds) = (Time::now(), |name| self.header(name)?.parse().ok().map(Duration::from_secs));
        let renewal = seconds("x-ratelimit-reset").filter(|_| self.is_used_up());
        let wait = seconds("retry-after").or(renewal.map(|since_1970| now.until(Time(0).after(since_1970))));
        now.after(wait.unwrap_or(USUAL_QUIET).min(LONGEST_QUIET))
    }

    fn read<T: DeserializeOwned>(&self) -> Result<T, Miss> {
        serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(&self.body)).map_err(
            |error| {
                Miss(GapKind::Incomplete, format!("the reply cannot be read: {}", brief(&error.to_string())))
            },
        )
    }
}

/// One short line, with no secret in it.
fn brief(text: &str) -> String {
    let text = Secrets::in_environment().redact(text);
    text.split_whitespace().collect::<Vec<_>>().join(" ").chars().take(300).collect()
}
