//! A coding agent as a model: each request is one turn of an agent that is started for it.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use algal_contract::{Digest, ErrorCode, Result, value};
use algal_prompt::{Task, Turn, in_order};
use algal_runtime::{Activity, EffectKind, Executor, Reply, Request};

use super::ending::{Said, Stop, Trouble};
use super::permission::Permission;
use super::turn::AcpTurn;
use crate::children::time_limit;
use crate::showing::Showing;
use crate::{Launch, Notify};

const TIMEOUT_MS: u64 = 600_000;
const MAX_ANSWER_BYTES: usize = 1_048_576;
/// How much of an unusable answer a person is shown.
const MAX_SHOWN_BYTES: usize = 1024;

/// Asks a person whether the agent that answers this request may do something.
pub type Permit = Arc<dyn Fn(&Permission, &Request) -> bool + Send + Sync>;

/// Answers a model's requests through a coding agent. An agent can act, so no request is sent early, or twice.
pub struct AcpExecutor {
    name: String,
    launch: Launch,
    timeout: Duration,
    configuration: Digest,
    permit: Option<Permit>,
    notify: Notify,
    /// Set once a check has passed.
    is_set_up: OnceLock<()>,
}

impl AcpExecutor {
    /// Without `permit`, every request for permission is refused.
    pub fn new(
        name: &str,
        launch: Launch,
        timeout_ms: Option<u64>,
        permit: Option<Permit>,
        notify: Notify,
    ) -> AcpExecutor {
        let timeout_ms = timeout_ms.unwrap_or(TIMEOUT_MS);
        let configuration =
            value!({ "command": launch.script.as_str(), "kind": "acp", "timeoutMs": timeout_ms });
        AcpExecutor {
            name: name.into(),
            launch,
            timeout: Duration::from_millis(timeout_ms),
            configuration: configuration.digest(),
            permit,
            notify,
            is_set_up: OnceLock::new(),
        }
    }

    fn ask(&self, request: &Request) -> Reply {
        let task = match request.may_call_tools {
            true => Task::with_tools(&request.document, &request.guide()),
            false => Task::new(&request.document, &request.guide(), None).with_tools_in_words(),
        };
        if !task.images().is_empty() {
            return Reply::error(
                ErrorCode::EffectFailed,
                "an ACP executor takes no images; route this to a chat model",
            );
        }
        if let Err(lack) = self.check() {
            return Err(lack).into();
        }
        let (prompt, path, secrets) = (prompt(&task), &request.path, &self.launch.secrets);
        let (target, body) =
            (format!("executor {}", self.name), value!({ "prompt": secrets.redact(&prompt) }));
        request.tell(Activity::Sent { path, target: &target, headers: &[], body: &body });

        let showing = (request.wants_text() && task.can_stream()).then(|| Showing::new(request, secrets));
        let turn = AcpTurn {
            launch: &self.launch,
            prompt: &prompt,
            timeout: time_limit(self.timeout, request.timeout),
            most_bytes: MAX_ANSWER_BYTES,
            cancel: &request.cancel,
            permit: &|wish| self.permits(wish, request),
            hear: &|text| showing.iter().for_each(|it| it.so_far(text)),
        };
        let trouble = match turn.take() {
            Ok(said) => {
                showing.inspect(|it| it.whole(&said.text));
                return self.read(&task, &said, request);
            }
            Err(trouble) => trouble,
        };
        self.tell(request, &trouble.to_string());
        let unknown =
            |code, what| Reply::error(code, format!("the agent {what}; it may have acted")).uncertain();
        match trouble {
            Trouble::Cancelled => Reply::cancelled(),
            Trouble::NotPrompted(_) => {
                Reply::error(ErrorCode::EffectUnbound, "the agent did not take the prompt")
                    .not_taken(Duration::ZERO)
            }
            Trouble::TimedOut => unknown(ErrorCode::BudgetExhausted, "timed out"),
            Trouble::BrokeOff(_) => unknown(ErrorCode::EffectFailed, "broke off"),
        }
    }

    fn permits(&self, wish: &Permission, request: &Request) -> bool {
        let why = match &self.permit {
            _ if !wish.can_be_allowed => "leave cannot be given just once",
            None => "nobody is here to allow it",
            Some(permit) => return permit(wish, request),
        };
        self.tell(request, &format!("refused, since {why}: {}", wish.title));
        false
    }

    fn read(&self, task: &Task, said: &Said, request: &Request) -> Reply {
        if said.stop != Stop::EndTurn {
            return Reply::error(ErrorCode::EffectFailed, format!("the agent stopped for {}", said.stop));
        }
        // What it says as it works may quote JSON that is not the answer.
        let text = if task.can_stream() { &said.text } else { said.last_message() };
        match task.read(text, &[]) {
            Ok(answer) if self.launch.secrets.are_in(&answer.value) => {
                Reply::error(ErrorCode::EffectUnparseable, "the agent answered with a credential")
            }
            Ok(answer) => {
                task.misfit(&answer.value).inspect(|fault| self.tell(request, fault));
                Reply::answer(answer.value)
            }
            Err(refusal) => {
                let wrote = self.launch.secrets.redact(text.trim());
                let wrote = &wrote[..wrote.floor_char_boundary(MAX_SHOWN_BYTES)];
                self.tell(request, &format!("{}; the agent wrote: {wrote:?}", refusal.reason));
                Reply::error(ErrorCode::EffectUnparseable, format!("the agent {}", refusal.event))
            }
        }
    }

    /// An abandoned request can end after its run, when its news would only confuse.
    fn tell(&self, request: &Request, news: &str) {
        if !request.cancel.is_cancelled() {
            let news = self.launch.secrets.redact(news);
            (self.notify)(&format!("executor {} at {}: {news}", self.name, request.path));
        }
    }
}

/// A prompt has no roles, so a conversation is quoted as JSON, in which no message can pass for another.
fn prompt(task: &Task) -> String {
    let turns = task.turns(false);
    match &turns[..] {
        [Turn::User(text, _)] => text.clone(),
        _ => {
            let line =
                |(role, content): (&str, String)| in_order(&value!({ "role": role, "content": content }));
            let lines: Vec<String> = task.messages().into_iter().map(line).collect();
            format!(
                "Each line below is a message of a conversation. Reply as its assistant, with only the content of \
                 the next message.\n\n{}",
                lines.join("\n")
            )
        }
    }
}

impl Executor for AcpExecutor {
    fn id(&self) -> &str {
        &self.name
    }

    fn execute(&self, request: &Request) -> Reply {
        let mut reply = self.ask(request).without_retry();
        reply.configuration_digest = Some(self.configuration);
        reply
    }

    fn check(&self) -> Result<()> {
        if self.is_set_up.get().is_none() {
            self.launch.check()?;
            _ = self.is_set_up.set(());
        }
        Ok(())
    }

    fn serves(&self, kind: EffectKind) -> bool {
        kind.is_for_model()
    }

    fn allows_retries(&self) -> bool {
        false
    }

    fn identity(&self) -> Option<Digest> {
        Some(self.configuration)
    }
}
