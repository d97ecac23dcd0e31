//! Chat models over HTTP.

mod anthropic;
mod attempt;
mod conversation;
mod credential;
mod dialect;
mod drafts;
mod endpoint;
mod failure;
mod http;
mod llama;
mod most;
mod openai;
mod pause;
mod pictures;
mod rejection;
mod stream;
mod usage;

use std::sync::{Mutex, Once, OnceLock, PoisonError};
use std::time::Duration;

use algal_contract::money::MostTokens;
use algal_contract::{Digest, Error, ErrorCode, Result, Value, json};
use algal_runtime::{Cancel, EffectKind, Executor, ModelName, Reply, Request};

use self::attempt::Attempt;
use self::credential::Credential;
use self::dialect::Dialect;
use self::endpoint::Endpoint;
use self::failure::Failure;
use self::http::{Exchange, Unanswered};
use self::rejection::Rejection;
use crate::Notify;

/// The most characters of a provider's reason that are passed on.
const LONGEST_REASON: usize = 600;
const PROBE_TIMEOUT: Duration = Duration::from_secs(10);

/// Answers `agent`, `classifier` and `decide` requests with a chat model.
pub struct ChatExecutor {
    endpoint: Endpoint,
    identity: Digest,
    model: ModelName,
    notify: Notify,
    client: http::Client,
    pause: pause::Pause,
    dialect: Mutex<Dialect>,
    drafts: drafts::Drafts,
    drops_tools: OnceLock<bool>,
    stated_notice: Once,
}

impl ChatExecutor {
    /// Checks the settings, and fails with `PARSE_FAILED`. It reads no credential, and sends nothing.
    pub fn new(id: &str, options: &algal_options::Executor, notify: Notify) -> Result<ChatExecutor> {
        let endpoint = Endpoint::new(id, options)?;
        Ok(ChatExecutor {
            identity: endpoint.digest(),
            model: endpoint.model_name(),
            client: http::Client::new(&endpoint.base),
            dialect: Mutex::new(Dialect::first(&endpoint)),
            endpoint,
            notify,
            pause: pause::Pause::default(),
            drafts: drafts::Drafts::default(),
            drops_tools: OnceLock::new(),
            stated_notice: Once::new(),
        })
    }

    /// Checks the credential and lists the endpoint's models, which spends no tokens. Gives a line for a person.
    pub fn probe(&self) -> Result<String> {
        let (endpoint, credential) = (&self.endpoint, Credential::read(&self.endpoint)?);
        let (base_url, model) = (endpoint.base.as_str().trim_end_matches('/'), &endpoint.model);
        let explain = |failure: Failure| Error::new(failure.code, shown(&failure.reason, &credential));
        let (url, timeout) = (endpoint.url("models"), endpoint.timeout().min(PROBE_TIMEOUT));
        let sent = self.client.send(Exchange {
            url,
            headers: &credential.headers,
            body: None,
            timeout,
            cancel: &Cancel::new(),
        });
        let response = sent
            .map_err(|(Unanswered::Unreachable(failure) | Unanswered::Failed(failure))| explain(failure))?;
        if !response.is_success() {
            let status = response.status;
            return Err(explain(
                Rejection::new(status, None, &response.bytes(false).unwrap_or_default()).failure(),
            ));
        }
        let listing = json::parse(response.bytes(false).map_err(explain)?).unwrap_or(Value::Null);
        let Some(models) = listing.get("data").and_then(Value::as_list) else {
            return Err(Error::new(
                ErrorCode::EffectUnparseable,
                format!("{base_url} answers, but not with a list of models"),
            ));
        };
        // An alias is not listed, and a server with one model takes any name, so absence is no fault.
        let is_listed = models.iter().any(|listed| listed.get("id").and_then(Value::as_str) == Some(model));
        Ok(format!(
            "{base_url} answers, {} {model}",
            if is_listed { "and lists" } else { "but does not list" }
        ))
    }

    fn dialect(&self) -> Dialect {
        *self.dialect.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn remember(&self, taken: Dialect) {
        let mut known = self.dialect.lock().unwrap_or_else(PoisonError::into_inner);
        *known = known.and(taken);
    }
}

impl Executor for ChatExecutor {
    fn id(&self) -> &str {
        &self.endpoint.id
    }

    fn execute(&self, request: &Request) -> Reply {
        let mut reply = match Credential::read(&self.endpoint) {
            Ok(credential) => Attempt::new(self, request, credential).make(),
            Err(lack) => Reply::from(Err(lack)).without_retry(),
        };
        reply.configuration_digest = Some(self.identity);
        reply
    }

    fn check(&self) -> Result<()> {
        Credential::read(&self.endpoint).map(drop)
    }

    fn serves(&self, kind: EffectKind) -> bool {
        kind.is_for_model()
    }

    fn is_concurrent(&self) -> bool {
        true
    }

    fn heeds_cancel(&self) -> bool {
        true
    }

    fn identity(&self) -> Option<Digest> {
        Some(self.identity)
    }

    fn model(&self) -> Option<&ModelName> {
        Some(&self.model)
    }

    fn most_tokens(&self, request: &Request) -> MostTokens {
        most::tokens(&Attempt::unsent(self, request), &self.endpoint, self.dialect())
    }
}

/// Redacts before it cuts, since a cut could leave half a credential.
fn shown(reason: &str, credential: &Credential) -> String {
    let reason = credential.secrets.redact(reason);
    match reason.char_indices().nth(LONGEST_REASON) {
        Some((end, _)) => format!("{}...", &reason[..end]),
        None => reason,
    }
}
