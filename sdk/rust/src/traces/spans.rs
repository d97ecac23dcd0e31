//! One run as spans, in OpenTelemetry's conventions for generative AI.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use algal_contract::receipt::{Effect, Outcome};
use algal_contract::{Error, ErrorCode, Manifest};
use algal_runtime::durable::NOBODY;
use algal_runtime::{Activity, EffectKind, ModelName, Request, Spending, ToolCall};
use opentelemetry::trace::{Span as _, SpanKind, Status, TraceContextExt, Tracer as _};
use opentelemetry::{Context, KeyValue};
use opentelemetry_sdk::trace::{SdkTracer, Span};

use super::content::Content;
use super::{Ending, RunTrace};

const OPERATION: &str = "gen_ai.operation.name";

pub(super) struct RunSpan {
    tracer: SdkTracer,
    /// It holds the run's span.
    context: Context,
    content: Option<Content>,
    calls: Mutex<Calls>,
}

#[derive(Default)]
struct Calls {
    /// By the path of the asking cell, which has one call under way at a time.
    open: HashMap<String, (Span, Subject)>,
    reused: u64,
}

#[derive(Clone, Copy)]
enum Subject {
    Model,
    Tool,
    Other,
}

impl RunSpan {
    pub(super) fn begin(
        tracer: SdkTracer,
        caller: &Context,
        manifest: &Manifest,
        content: Option<Content>,
    ) -> RunSpan {
        let attributes = [
            KeyValue::new(OPERATION, "invoke_agent"),
            text("gen_ai.agent.name", manifest.name()),
            text("gen_ai.agent.id", manifest.digest()),
            KeyValue::new("gen_ai.provider.name", "algal"),
        ];
        let span =
            tracer.span_builder(format!("invoke_agent {}", manifest.name())).with_attributes(attributes);
        let context = caller.with_span(span.start_with_context(&tracer, caller));
        RunSpan { tracer, context, content, calls: Mutex::default() }
    }

    fn ask(&self, request: &Request, executor: &str, model: Option<&ModelName>) {
        let mut attributes = vec![text("algal.executor", executor)];
        if !request.kind.is_for_model() {
            let name = if request.kind == EffectKind::Gate { "approve" } else { "recall" };
            return self.open(&request.path, name.into(), Subject::Other, attributes);
        }
        // A command, a script or a function has only its own name.
        let (provider, name) = model.map_or((executor, executor), |it| (it.provider, &it.name));
        attributes.extend([
            KeyValue::new(OPERATION, "chat"),
            text("gen_ai.provider.name", provider),
            text("gen_ai.request.model", name),
        ]);
        if let Some(model) = model {
            attributes.extend([text("server.address", &model.host), count("server.port", model.port.into())]);
        }
        let limit = model.and_then(|model| model.token_limit).or(request.token_limit);
        attributes.extend(limit.map(|limit| count("gen_ai.request.max_tokens", limit)));
        attributes.extend(self.content.as_ref().map(|content| content.request(request)));
        self.open(&request.path, format!("chat {name}"), Subject::Model, attributes);
    }

    fn call(&self, call: &ToolCall) {
        let mut attributes = vec![
            KeyValue::new(OPERATION, "execute_tool"),
            text("gen_ai.tool.name", &call.tool),
            KeyValue::new("gen_ai.tool.type", "function"),
            KeyValue::new("algal.tool.effect", if call.is_write { "write" } else { "read" }),
        ];
        attributes.extend(self.content.as_ref().map(|content| content.arguments(call)));
        self.open(&call.path, format!("execute_tool {}", call.tool), Subject::Tool, attributes);
    }

    fn open(&self, path: &str, name: String, subject: Subject, mut attributes: Vec<KeyValue>) {
        attributes.push(text("algal.cell", path));
        let kind = if matches!(subject, Subject::Model) { SpanKind::Client } else { SpanKind::Internal };
        let span = self.tracer.span_builder(name).with_kind(kind).with_attributes(attributes);
        let span = span.start_with_context(&self.tracer, &self.context);
        self.calls().open.insert(path.into(), (span, subject));
    }

    fn add(&self, path: &str, attributes: impl IntoIterator<Item = KeyValue>) {
        if let Some((span, _)) = self.calls().open.get_mut(path) {
            span.set_attributes(attributes);
        }
    }

    fn close(&self, path: &str, effect: &Effect) {
        let Some((mut span, subject)) = self.calls().open.remove(path) else { return };
        if let Some(usage) = &effect.usage {
            span.set_attributes(usage.model.as_ref().map(|model| text("gen_ai.response.model", model)));
            span.set_attributes(usage.tokens_in.map(|tokens| count("gen_ai.usage.input_tokens", tokens)));
            span.set_attributes(usage.tokens_out.map(|tokens| count("gen_ai.usage.output_tokens", tokens)));
        }
        match (&effect.result, subject, &self.content) {
            (Ok(answer), Subject::Model, Some(content)) => span.set_attribute(content.answer(answer)),
            (Ok(outputs), Subject::Tool, Some(content)) => span.set_attribute(content.result(outputs)),
            (Ok(_), ..) => {}
            (Err(_), ..) if effect.is_suspension() => {
                span.set_attribute(KeyValue::new("algal.outcome", "suspended"))
            }
            (Err(error), ..) => {
                span.set_attribute(KeyValue::new("error.type", error.code.as_str()));
                span.set_status(self.failed(error));
            }
        }
        span.end();
    }

    /// A message may quote a value, and a code cannot.
    fn failed(&self, error: &Error) -> Status {
        Status::error(
            self.content.as_ref().map_or_else(|| error.code.to_string(), |content| content.failure(error)),
        )
    }

    fn calls(&self) -> MutexGuard<'_, Calls> {
        self.calls.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl RunTrace for RunSpan {
    fn hear(&self, activity: Activity) {
        match activity {
            Activity::Asking { executor: NOBODY, .. } => {}
            Activity::Asking { request, executor, model } => self.ask(request, executor, model),
            Activity::Calling { call } => self.call(call),
            Activity::Counted { path, cached, reasoning } => {
                let counts = [
                    ("gen_ai.usage.cache_read.input_tokens", cached),
                    ("gen_ai.usage.reasoning.output_tokens", reasoning),
                ];
                self.add(
                    path,
                    counts.into_iter().filter(|(_, tokens)| *tokens > 0).map(|(key, it)| count(key, it)),
                );
            }
            Activity::Paid { path, spending } => self.add(path, cost(spending)),
            Activity::Finished { path, effect } => self.close(path, effect),
            Activity::Reused { .. } => self.calls().reused += 1,
            _ => {}
        }
    }

    fn end(&self, Ending { outcome, error, receipt }: Ending, spent: Spending) {
        let span = self.context.span();
        span.set_attributes(outcome.map(|outcome| KeyValue::new("algal.outcome", outcome.as_str())));
        span.set_attributes(receipt.map(|address| text("algal.receipt", address)));
        // Under the names of the conventions, a backend would add these to those of the calls.
        span.set_attributes([
            count("algal.run.calls", spent.calls),
            count("algal.run.reused", self.calls().reused),
            count("algal.run.input_tokens", spent.tokens_in),
            count("algal.run.output_tokens", spent.tokens_out),
        ]);
        if let Some(money) = spent.money {
            span.set_attributes([
                KeyValue::new("algal.run.cost", money.to_f64()),
                count("algal.run.unpriced", spent.unpriced),
            ]);
        }
        let failure = match (error, outcome) {
            (Some(error), _) => Some((error.code.as_str(), self.failed(error))),
            (None, Some(Outcome::Stuck)) => Some((ErrorCode::Stuck.as_str(), Status::error("stuck"))),
            (None, Some(Outcome::Failed)) => Some(("_OTHER", Status::error("failed"))),
            (None, _) => None,
        };
        if let Some((kind, status)) = failure {
            span.set_attribute(KeyValue::new("error.type", kind));
            span.set_status(status);
        }
        span.end();
    }
}

fn cost(spending: Spending) -> Option<KeyValue> {
    spending.money.filter(|_| spending.unpriced == 0).map(|money| KeyValue::new("algal.cost", money.to_f64()))
}

fn text(key: &'static str, value: impl ToString) -> KeyValue {
    KeyValue::new(key, value.to_string())
}

fn count(key: &'static str, value: u64) -> KeyValue {
    KeyValue::new(key, i64::try_from(value).unwrap_or(i64::MAX))
}
