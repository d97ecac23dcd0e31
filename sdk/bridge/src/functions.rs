//! The language's functions as a host's tools and executors, for one job.

use std::sync::Arc;
use std::time::Duration;

use algal::command::Secrets;
use algal::contract::receipt::Usage;
use algal::{
    Cancel, Declaration, EffectKind, ErrorCode, Executor, Host, Map, Prompt, Reply, Request, Tool, ToolCall,
    Value, value,
};

use crate::call::{Answer, Call, Heard};
use crate::job::{Message, Outbox};
use crate::settings::{ExecutorSettings, ToolSettings};

pub(crate) struct Functions {
    pub(crate) tools: Vec<ToolSettings>,
    pub(crate) executors: Vec<ExecutorSettings>,
}

impl Functions {
    pub(crate) fn is_empty(&self) -> bool {
        self.tools.is_empty() && self.executors.is_empty()
    }

    /// The host, with functions whose calls go to this job's caller.
    pub(crate) fn added_to(&self, host: &Host, outbox: &Arc<Outbox>) -> Host {
        if self.is_empty() {
            return host.clone();
        }
        let credentials = Secrets::in_variables(&host.options().credential_variables());
        let function = |name: &str| Function {
            name: name.into(),
            outbox: outbox.clone(),
            credentials: credentials.clone(),
        };
        host.extended(|builder| {
            let builder =
                self.executors.iter().fold(builder, |all, it| all.executor(&it.name, function(&it.name)));
            self.tools.iter().fold(builder, |all, it| {
                all.tool(&it.name, Declaration::Source(it.effect), function(&it.name))
            })
        })
    }
}

struct Function {
    name: String,
    outbox: Arc<Outbox>,
    credentials: Secrets,
}

impl Function {
    /// `None` if the call was given up. Without `cancel`, as for a write, the function is never told to stop.
    fn ask(
        &self,
        details: Map,
        request: Option<&Request>,
        timeout: Option<Duration>,
        cancel: Option<&Cancel>,
    ) -> Option<Answer> {
        let mut details = details.with("name", &self.name);
        if let Some(timeout) = timeout {
            details = details.with("timeoutMs", timeout.as_millis() as u64);
        }
        let (call, waker, heard) = Call::new(details.into(), request.cloned());
        let id = call.id();
        self.outbox.send(Message::Call(call));
        let _armed = cancel.map(|cancel| cancel.on_cancel(move || _ = waker.send(Heard::Cancelled)));
        if let Ok(Heard::Answer(answer)) = heard.recv_timeout(timeout.unwrap_or(Duration::MAX)) {
            return Some(answer);
        }
        if cancel.is_some() {
            self.outbox.send(Message::Withdrawn(id));
        }
        None
    }

    fn reply(&self, answer: Option<Answer>, role: Role, read: impl FnOnce(Value) -> Reply) -> Reply {
        let (code, noun) = match role {
            Role::Executor => (ErrorCode::EffectFailed, "executor"),
            Role::Read | Role::Write => (ErrorCode::ToolFailed, "tool"),
        };
        let fail = |message: &str| {
            Reply::error(code, Secrets::in_environment().redact(&self.credentials.redact(message)))
        };
        let unknown = |what: &str| {
            let reply = fail(&format!("the {noun} `{}` {what}", self.name));
            if role == Role::Write { reply.uncertain() } else { reply }
        };
        match answer {
            Some(Answer::Value { value, .. }) if self.holds_credential(&value) => {
                unknown("gave an answer that holds a credential")
            }
            Some(Answer::Value { value, usage }) => {
                let mut reply = read(value);
                reply.usage = usage_in(&usage);
                reply
            }
            Some(Answer::Failed(message)) => fail(&message),
            Some(Answer::Unavailable(message, wait)) => fail(&message).not_taken(wait),
            Some(Answer::Raised(kind)) => unknown(&format!("raised {kind}")),
            // A write that reports a cancellation is taken to have got some way along.
            Some(Answer::NotBegun) if role == Role::Write => {
                Reply::suspend("the run was cancelled before this write began")
            }
            Some(Answer::NotBegun) => Reply::cancelled(),
            // The runtime puts the timeout or the cancellation in its place.
            None => unknown("was given up"),
        }
    }

    fn holds_credential(&self, answer: &Value) -> bool {
        let text = answer.canonical();
        self.credentials.redact(&text) != text
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Executor,
    Read,
    Write,
}

fn usage_in(usage: &Value) -> Option<Usage> {
    let (usage, count) = (usage.as_map()?, |name| usage.get(name)?.as_u64());
    let model = usage.get("model").and_then(Value::as_text).cloned();
    Some(Usage { model, tokens_in: count("tokensIn"), tokens_out: count("tokensOut") })
        .filter(|it| *it != Usage::default())
}

impl Tool for Function {
    fn call(&self, call: &ToolCall) -> Reply {
        let (role, effect) = if call.is_write { (Role::Write, "write") } else { (Role::Read, "read") };
        let details = (Map::new().with("kind", "tool").with("path", &call.path).with("inputs", &call.inputs))
            .with("effect", effect)
            .with("idempotencyKey", call.idempotency_key);
        let answer = self.ask(details, None, call.timeout, (!call.is_write).then_some(&call.cancel));
        self.reply(answer, role, Reply::answer)
    }
}

impl Executor for Function {
    fn id(&self) -> &str {
        &self.name
    }

    fn execute(&self, request: &Request) -> Reply {
        let Prompt { messages, schema, images, .. } = Prompt::in_words(request);
        let message = |(role, content): (&str, String)| value!({ "role": role, "content": content });
        let image = |(digest, media_type): (algal::Digest, &str)| value!({ "digest": digest, "mediaType": media_type });
        let details = Map::of_present([
            ("kind", Some("executor".into())),
            ("path", Some((&request.path).into())),
            ("messages", Some(messages.into_iter().map(message).collect())),
            ("schema", schema),
            ("images", Some(images.into_iter().map(image).collect())),
            ("wantsText", Some(request.wants_text().into())),
            ("document", Some(request.document.clone())),
        ]);
        let answer = self.ask(details, Some(request), request.timeout, Some(&request.cancel));
        self.reply(answer, Role::Executor, |written| Prompt::read(request, &written))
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
}
