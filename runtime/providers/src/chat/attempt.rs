//! One model call. It may take several requests, but a model works on at most one of them.

use std::time::{Duration, Instant};

use algal_contract::guide::Guide;
use algal_contract::receipt::Usage;
use algal_contract::unworked::Unworked;
use algal_contract::{ErrorCode, Value, json};
use algal_options::Provider;
use algal_prompt::{Answer, Source, Task, in_order};
use algal_runtime::{Activity, Reply, Request};

use super::conversation::{self, Completion, Conversation, merged};
use super::credential::Credential;
use super::dialect::{Concession, Dialect};
use super::drafts::{self, Draft};
use super::failure::{Failure, Fate};
use super::http::{Exchange, Response, Unanswered};
use super::pictures::{self, Pictures};
use super::rejection::{self, Rejection};
use super::{ChatExecutor, PROBE_TIMEOUT, anthropic, llama, most, openai, pause, shown, stream, usage};

const DEFAULT_RETRIES: u64 = 2;

pub(super) struct Attempt<'a> {
    executor: &'a ChatExecutor,
    request: &'a Request,
    credential: Credential,
    guide: Guide,
    /// The last reply to this request, if no answer could be read from it.
    draft: Option<Draft>,
    began: Instant,
}

impl<'a> Attempt<'a> {
    pub(super) fn new(
        executor: &'a ChatExecutor,
        request: &'a Request,
        credential: Credential,
    ) -> Attempt<'a> {
        let draft = request.refused.as_ref().and_then(|_| executor.drafts.take(request));
        Attempt { executor, request, credential, guide: request.guide(), draft, began: Instant::now() }
    }

    /// One whose requests are only looked at. It leaves the draft for the real one.
    pub(super) fn unsent(executor: &'a ChatExecutor, request: &'a Request) -> Attempt<'a> {
        let draft = request.refused.as_ref().and_then(|_| executor.drafts.of(request));
        let credential = Credential::default();
        Attempt { executor, request, credential, guide: request.guide(), draft, began: Instant::now() }
    }

    pub(super) fn make(&self) -> Reply {
        let (path, secrets) = (&self.request.path, &self.credential.secrets);
        let counted = self.ask().and_then(|(task, response)| {
            let counts = usage::read(&response, &self.executor.endpoint.model)?;
            Ok((self.answer(&task, &response), counts))
        });
        let (answer, usage::Counts { usage, cached, cache_write, reasoning }) = match counted {
            Ok(counted) => counted,
            Err(failure) => return self.fail(&failure),
        };
        self.request.tell(Activity::Counted { path, cached, reasoning });
        let mut reply = answer.map_or_else(|failure| self.fail(&failure), Reply::answer);
        // Tokens are paid for even when the answer is of no use.
        reply.usage = Some(Usage { model: usage.model.map(|model| secrets.redact(&model).into()), ..usage });
        (reply.cached_input, reply.cache_write) = (cached, cache_write);
        reply
    }

    /// Sends the request until a server takes it on, and gives the reply.
    fn ask(&self) -> Result<(Task, Value), Failure> {
        let (endpoint, known) = (&self.executor.endpoint, self.executor.dialect());
        let (mut dialect, mut lasting, mut refusals) = (known, Some(known), 0);
        let mut retries = 0..endpoint.options.max_retries.unwrap_or(DEFAULT_RETRIES);
        let mut conversation = self.conversation(dialect);
        conversation.task.stage().inspect(|stage| self.executor.drafts.forget(*stage));
        let pictures = Pictures::load(conversation.task.images(), self.request)?;
        loop {
            let body = self.body(&conversation, &pictures, dialect);
            let abridged = pictures.abridged().map(|pictures| self.body(&conversation, &pictures, dialect));
            let (failure, asked) = match self.send(&body, abridged.as_ref().unwrap_or(&body)) {
                Ok(response) if response.is_success() => {
                    // Only now is it known that what was left out was the obstacle.
                    lasting.inspect(|dialect| self.executor.remember(*dialect));
                    return Ok((conversation.task, self.read(response, body.get("logprobs").is_some())?));
                }
                Ok(response) => {
                    let (status, should_retry, wait) =
                        (response.status, response.should_retry, response.wait);
                    // An error's status settles the request, whatever becomes of its explanation.
                    let rejection =
                        Rejection::new(status, should_retry, &response.bytes(false).unwrap_or_default());
                    if let Some(failure) = pictures::refusal(conversation.task.images(), &rejection) {
                        return Err(failure);
                    }
                    if let Some(Concession { dialect: next, dropped, is_lasting }) =
                        dialect.concede(&body, &rejection, endpoint)
                    {
                        self.tell(&format!("the server refuses {dropped}, so the request goes without"));
                        (dialect, lasting) = (next, lasting.filter(|_| is_lasting).map(|_| next));
                        conversation = self.conversation(dialect);
                        continue;
                    }
                    if !rejection.can_pass() {
                        return Err(rejection.failure());
                    }
                    (rejection.failure(), wait)
                }
                Err(Unanswered::Unreachable(failure)) => (failure, None),
                Err(Unanswered::Failed(failure)) => return Err(failure),
            };
            refusals += 1;
            self.sit_out(failure, asked, refusals, retries.next().is_some())?;
        }
    }

    /// Waits after a refusal that may pass, or gives it back if the request is not to be sent again.
    fn sit_out(
        &self,
        failure: Failure,
        asked: Option<Duration>,
        refusals: u32,
        may_resend: bool,
    ) -> Result<(), Failure> {
        let failure = Failure { not_taken: failure.not_taken.map(|_| asked.unwrap_or_default()), ..failure };
        if let Some(wait) = asked.filter(|wait| *wait > pause::LONGEST) {
            let (asked, longest) = (wait.as_secs(), pause::LONGEST.as_secs());
            self.tell(&format!(
                "not retrying: the provider asks to wait {asked} s, and the limit is {longest} s"
            ));
            return Err(Failure { fate: Fate::Final, ..failure });
        }
        let wait = asked.unwrap_or_else(|| pause::backoff(refusals));
        let is_last = !may_resend || wait >= self.time_left();
        // A rate limit is shared by all requests, and the cell's next attempt must not come at once either.
        if asked.is_some() || failure.is_throttled || (is_last && matches!(failure.fate, Fate::Retryable)) {
            self.executor.pause.extend(wait);
        }
        if is_last {
            return Err(failure);
        }
        let why = if asked.is_some() { ", as the provider asked" } else { "" };
        self.tell(&format!(
            "{}; sending again in {:.1} s{why}",
            shown(&failure.reason, &self.credential),
            wait.as_secs_f64()
        ));
        self.request.cancel.sleep(wait).map_err(|_| Failure::cancelled())
    }

    pub(super) fn conversation(&self, dialect: Dialect) -> Conversation {
        let Attempt { request, guide, .. } = self;
        let task = match request.may_call_tools {
            true => Task::with_tools(&request.document, guide),
            false => Task::new(&request.document, guide, dialect.enforcer(self.executor.endpoint.provider)),
        };
        let task = if dialect.has_tools { task } else { task.with_tools_in_words() };
        let task = task.with_drafts(|stage| self.executor.drafts.at(stage).map(|it| (it.text, it.fault)));
        let mut turns = task.turns(dialect.has_system);
        if let Some(refused) = &request.refused {
            let (wrote, fault) = match (&refused.answer, &self.draft) {
                (Some(answer), _) => (task.written(answer), task.misfit(answer)),
                (None, Some(Draft { text, fault })) => (text.clone(), Some(fault.clone())),
                (None, None) => (String::new(), None),
            };
            turns.extend(task.retry(&wrote, fault.as_ref().unwrap_or(&refused.fault)));
        }
        let streams = request.wants_text() && dialect.streams && task.can_stream();
        let token_limit = most::limit(&self.executor.endpoint, dialect, request.token_limit);
        Conversation { streams, token_limit, task, turns }
    }

    pub(super) fn body(&self, conversation: &Conversation, pictures: &Pictures, dialect: Dialect) -> Value {
        let endpoint = &self.executor.endpoint;
        let own = match endpoint.provider {
            Provider::OpenAi => openai::request(conversation, pictures, endpoint, dialect),
            Provider::Anthropic => anthropic::request(conversation, pictures, endpoint, dialect),
        };
        merged(&own, endpoint.options.params.iter().map(|(name, value)| (name.as_str(), value))).into()
    }

    /// `shown` is the body as a listener gets it.
    fn send(&self, body: &Value, shown: &Value) -> Result<Response, Unanswered> {
        let Attempt { executor, request, credential, .. } = self;
        let timeout = self.wait_for_turn().map_err(Unanswered::Failed)?;
        let url = executor.endpoint.url(match executor.endpoint.provider {
            Provider::OpenAi => "chat/completions",
            Provider::Anthropic => "messages",
        });
        let text = in_order(body);
        let masked = credential
            .secrets
            .are_in(shown)
            .then(|| json::parse(credential.secrets.redact(&in_order(shown))).unwrap_or_default());
        let (target, headers) = (&format!("POST {url}"), &credential.shown());
        request.tell(Activity::Sent {
            path: &request.path,
            target,
            headers,
            body: masked.as_ref().unwrap_or(shown),
        });
        executor.client.send(Exchange {
            url,
            headers: &credential.headers,
            body: Some(text),
            timeout,
            cancel: &request.cancel,
        })
    }

    /// Sits out any pause that another request has been asked for, and gives the time that this one may then take.
    fn wait_for_turn(&self) -> Result<Duration, Failure> {
        while let Some(wait) = self.executor.pause.left() {
            let seconds = wait.as_secs_f64();
            if wait >= self.time_left() {
                let reason = format!(
                    "not sent: the provider asks to wait {seconds:.1} s, which is past the cell's time limit"
                );
                let failure =
                    Failure::unworked(ErrorCode::BudgetExhausted, Unworked::WaitTooLong, Fate::Final, reason);
                return Err(Failure { not_taken: Some(wait), ..failure });
            }
            self.tell(&format!("waiting {seconds:.1} s, since the provider is refusing requests"));
            self.request.cancel.sleep(wait).map_err(|_| Failure::cancelled())?;
        }
        Ok(self.executor.endpoint.timeout().min(self.time_left()))
    }

    fn time_left(&self) -> Duration {
        self.request.timeout.map_or(Duration::MAX, |limit| limit.saturating_sub(self.began.elapsed()))
    }

    fn read(&self, response: Response, has_tokens: bool) -> Result<Value, Failure> {
        // A server may ignore the wish for a stream.
        if response.is_stream {
            return stream::read(
                response,
                self.executor.endpoint.provider,
                self.request,
                &self.credential.secrets,
            );
        }
        let bytes = response.bytes(has_tokens)?;
        let document = json::parse(&bytes).map_err(|_| {
            Failure::malformed(
                "returned invalid JSON",
                format!("the reply is not JSON: {}", String::from_utf8_lossy(&bytes)),
            )
        })?;
        conversation::object("response", Some(&document))?;
        rejection::check(&document).map(|()| document)
    }

    fn answer(&self, task: &Task, response: &Value) -> Result<Value, Failure> {
        let Attempt { executor, request, credential, .. } = self;
        let has_tools = !task.tools().is_empty();
        let timeout = PROBE_TIMEOUT.min(self.time_left());
        if has_tools
            && task.is_turn()
            && llama::drops_tools(executor, response, credential, timeout, &request.cancel)
        {
            self.tell("the server did not show its model the tools, so this turn is lost, and later ones describe them in words; the response format `prompt` does that from the start");
            executor.remember(Dialect { has_tools: false, ..executor.dialect() });
            return Ok(Task::lost_turn());
        }
        let completion = match executor.endpoint.provider {
            Provider::OpenAi => openai::completion(response, has_tools),
            Provider::Anthropic => anthropic::completion(response, has_tools),
        };
        let keep = |text: &str, fault: &str| {
            let [text, fault] = [text, fault].map(|it| credential.secrets.redact(it));
            executor.drafts.keep(request, task.stage(), &text, fault);
        };
        let Answer { value, source } = match completion {
            Ok(Completion { text, tokens, call }) => {
                let read = match call {
                    Some((name, arguments)) => task.read_call(&name, &arguments),
                    None => task.read(&text, &tokens),
                };
                read.map_err(|refusal| {
                    keep(&text, &refusal.reason);
                    let wrote = match text.trim() {
                        "" => String::new(),
                        text => format!("; the model wrote: {text}"),
                    };
                    Failure::malformed(refusal.event, refusal.reason + &wrote)
                })?
            }
            Err(failure) if task.is_turn() && failure.is_the_models() => {
                self.tell(&shown(&failure.reason, credential));
                let wrote = credential.secrets.redact(&conversation::written(response).unwrap_or_default());
                task.unusable(drafts::clipped(&wrote))
            }
            Err(failure) => {
                // What follows a semicolon is advice for a person.
                let fault = failure.reason.split(';').next().unwrap_or_default();
                conversation::written(response).inspect(|text| keep(text, fault));
                return Err(failure);
            }
        };
        if credential.secrets.are_in(&value) {
            let reason = "the answer holds the credential, so it is refused; if the server needs no key, leave out `credential_env`";
            return Err(Failure::malformed("answered with the credential", reason));
        }
        if let Some(fault) = task.misfit(&value) {
            self.tell(&shown(&fault, credential));
            // The next attempt of an `ensure` is another cell, which hears only that this one failed.
            task.stage().inspect(|_| keep(&task.written(&value), &fault));
        }
        if source == Some(Source::Stated) {
            let news = "no token probabilities, so a decision's numbers are those that the model states";
            executor.stated_notice.call_once(|| self.tell(news));
        }
        Ok(value)
    }

    fn fail(&self, failure: &Failure) -> Reply {
        self.tell(&shown(&failure.reason, &self.credential));
        failure.reply(self.executor.endpoint.provider)
    }

    /// An abandoned request can end long after its run, when its news would only confuse.
    fn tell(&self, news: &str) {
        if !self.request.cancel.is_cancelled() {
            (self.executor.notify)(&format!(
                "executor {} at {}: {news}",
                self.executor.endpoint.id, self.request.path
            ));
        }
    }
}
