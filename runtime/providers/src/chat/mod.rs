//! Chat models over HTTP.

mod anthropic;
mod credential;
mod decide;
mod endpoint;
mod failure;
mod http;
mod logprobs;
mod openai;
mod pause;
mod schema;
mod task;

use std::sync::Once;
use std::time::{Duration, Instant};

use algal_contract::receipt::Usage;
use algal_contract::{Digest, Error, ErrorCode, Value, json};
use algal_options::{Provider, ResponseFormat};
use algal_runtime::{EffectKind, Executor, Reply, Request};
use credential::Credential;
use endpoint::Endpoint;
use failure::{Failure, Fate};
use task::Task;

use crate::Notify;

/// The most characters of a provider's reason that are passed on.
const LONGEST_REASON: usize = 600;
const PROBE_TIMEOUT: Duration = Duration::from_secs(10);

/// Answers `agent`, `classifier` and `decide` requests with one HTTP request each.
pub struct ChatExecutor {
    endpoint: Endpoint,
    identity: Digest,
    notify: Notify,
    client: http::Client,
    pause: pause::Pause,
    unmeasured_notice: Once,
}

impl ChatExecutor {
    /// Checks the settings, and fails with `PARSE_FAILED`. It reads and sends nothing.
    pub fn new(
        id: &str,
        options: &algal_options::Executor,
        notify: Notify,
    ) -> algal_contract::Result<ChatExecutor> {
        let endpoint = Endpoint::new(id, options)?;
        Ok(ChatExecutor {
            identity: endpoint.digest(),
            client: http::Client::for_endpoint(&endpoint),
            endpoint,
            notify,
            pause: pause::Pause::default(),
            unmeasured_notice: Once::new(),
        })
    }

    /// Checks the credential and lists the endpoint's models, which spends no tokens. Gives a line for a person.
    pub fn probe(&self) -> algal_contract::Result<String> {
        let Endpoint { base_url, model, .. } = &self.endpoint;
        let credential = self.credential()?;
        let explain = |failure: Failure| Error::new(failure.code, shown(&failure.reason, &credential));
        let timeout = self.timeout().min(PROBE_TIMEOUT);
        let response =
            self.client.exchange(&self.endpoint, &credential, "models", None, timeout).map_err(explain)?;
        if !response.is_success() {
            return Err(explain(response.rejection()));
        }
        let listing = json::parse(&response.body).unwrap_or(Value::Null);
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

    fn credential(&self) -> algal_contract::Result<Credential> {
        Credential::read(self.endpoint.credential_env())
    }

    fn timeout(&self) -> Duration {
        Duration::from_millis(self.endpoint.timeout_ms())
    }

    /// An abandoned request can end long after its run, when its news would only confuse.
    fn tell(&self, request: &Request, news: &str) {
        if !request.cancel.is_cancelled() {
            (self.notify)(&format!("executor {} at {}: {news}", self.endpoint.id, request.path));
        }
    }

    fn fail(&self, request: &Request, failure: &Failure, credential: &Credential) -> Reply {
        self.tell(request, &shown(&failure.reason, credential));
        failure.reply(self.endpoint.provider())
    }

    fn attempt(&self, request: &Request, credential: &Credential) -> Result<Reply, Failure> {
        let task = Task::new(request, &self.endpoint);
        let response = self.send(request, &task, credential)?;
        let usage = task::usage(&response, &self.endpoint.model)?;
        let answer = self.answer(request, &task, &response).and_then(|answer| {
            let reason = "the answer holds the credential, so it is refused; \
                if the server needs no key, leave out `credential_env`";
            if credential.secrets.are_in(&answer) {
                return Err(Failure::malformed("answered with the credential", reason));
            }
            Ok(answer)
        });
        let mut reply = answer.map_or_else(|failure| self.fail(request, &failure, credential), Reply::answer);
        // Tokens are paid for even when the answer is of no use.
        reply.usage =
            Some(Usage { model: usage.model.map(|model| credential.secrets.redact(&model).into()), ..usage });
        Ok(reply)
    }

    fn send(&self, request: &Request, task: &Task, credential: &Credential) -> Result<Value, Failure> {
        let (resource, body) = match self.endpoint.provider() {
            Provider::OpenAi => ("chat/completions", openai::request(task, &self.endpoint)),
            Provider::Anthropic => ("messages", anthropic::request(task, &self.endpoint)),
        };
        let timeout = self.wait_for_turn(request)?;
        let response = self.client.exchange(&self.endpoint, credential, resource, Some(&body), timeout)?;
        if !response.is_success() {
            let mut failure = response.rejection();
            match response.wait {
                Some(wait) if wait > pause::LONGEST => {
                    let (asked, longest) = (wait.as_secs(), pause::LONGEST.as_secs());
                    self.tell(
                        request,
                        &format!(
                            "not retrying: the provider asks to wait {asked} s, and the limit is {longest} s"
                        ),
                    );
                    failure.fate = Fate::Final;
                }
                Some(wait) => self.pause.extend(wait),
                None => {}
            }
            return Err(failure);
        }
        let document = json::parse(&response.body).map_err(|_| {
            let reason = format!("the reply is not JSON: {}", String::from_utf8_lossy(&response.body));
            Failure::malformed("returned invalid JSON", reason)
        })?;
        task::object("response", Some(&document))?;
        Ok(document)
    }

    /// Sits out any `Retry-After`, and gives the time that the request may then take.
    fn wait_for_turn(&self, request: &Request) -> Result<Duration, Failure> {
        let started = Instant::now();
        let allowed =
            || request.timeout.map_or(Duration::MAX, |limit| limit.saturating_sub(started.elapsed()));
        while let Some(wait) = self.pause.left() {
            let seconds = wait.as_secs_f64();
            if wait >= allowed() {
                let reason = format!(
                    "not sent: the provider asks to wait {seconds:.1} s, which is past the cell's time limit"
                );
                return Err(Failure::new(
                    ErrorCode::BudgetExhausted,
                    "asked for a wait past maxEffectMs",
                    Fate::Final,
                    reason,
                ));
            }
            self.tell(request, &format!("waiting {seconds:.1} s, as the provider asked"));
            if request.cancel.sleep(wait).is_err() {
                return Err(Failure::new(ErrorCode::EffectFailed, "was not asked", Fate::Final, "cancelled"));
            }
        }
        Ok(self.timeout().min(allowed()))
    }

    fn answer(&self, request: &Request, task: &Task, response: &Value) -> Result<Value, Failure> {
        let (text, tokens) = match self.endpoint.provider() {
            Provider::OpenAi => openai::completion(response, task)?,
            Provider::Anthropic => (anthropic::completion(response, task)?, Vec::new()),
        };
        let answer = task.answer(&text)?;
        let Some(questions) = &task.questions else { return Ok(answer) };
        let decision = questions.decide(&answer, &tokens)?;
        if !decision.is_measured {
            let news =
                "no token probabilities, so a decision gives 1 to the label picked and 0 to the others";
            self.unmeasured_notice.call_once(|| self.tell(request, news));
        }
        Ok(decision.response)
    }
}

impl Executor for ChatExecutor {
    fn id(&self) -> &str {
        &self.endpoint.id
    }

    fn execute(&self, request: &Request) -> Reply {
        let mut reply = match self.credential() {
            Ok(credential) => self
                .attempt(request, &credential)
                .unwrap_or_else(|failure| self.fail(request, &failure, &credential)),
            Err(lack) => Reply::from(Err(lack)).without_retry(),
        };
        reply.configuration_digest = Some(self.identity);
        reply
    }

    fn check(&self) -> algal_contract::Result<()> {
        self.credential().map(drop)
    }

    fn serves(&self, kind: EffectKind) -> bool {
        matches!(kind, EffectKind::Agent | EffectKind::Classifier | EffectKind::Decide)
    }

    fn is_concurrent(&self) -> bool {
        true
    }

    fn identity(&self) -> Option<Digest> {
        Some(self.identity)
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
