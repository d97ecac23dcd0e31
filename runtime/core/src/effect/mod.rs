//! What a run asks of the world: models, through executors, and host tools.

mod deadline;
pub(crate) mod errand;
pub(crate) mod journal;
mod live;
mod message;
mod meter;
mod obstacle;
mod patience;
mod route;
mod scripted;
mod write;

use std::sync::Arc;

use algal_contract::image::Image;
use algal_contract::money::MostTokens;
use algal_contract::receipt::Effect;
use algal_contract::{Digest, Error, Result, Value};
pub use deadline::deadline_of;
pub(crate) use deadline::with_deadline;
pub(crate) use live::{Call, Services, lacks_set_up, met_outage};
pub(crate) use message::Beside;
pub use message::{EffectKind, Refused, Reply, Request, ToolCall};
pub(crate) use meter::Admission;
pub use obstacle::Obstacle;
pub use route::NOBODY;
pub(crate) use route::Names;
pub use scripted::{ScriptedExecutor, ScriptedTool};
pub(crate) use write::RunId;
pub use write::check_answer;

use crate::Spending;

/// Answers model requests.
pub trait Executor: Send + Sync {
    /// The name that receipts record and routes select.
    fn id(&self) -> &str;

    /// Makes one attempt. The runtime checks the answer against the cell's contract, and does the retrying.
    fn execute(&self, request: &Request) -> Reply;

    /// What its set-up lacks, such as a credential. It sends nothing, and a run that needs it does not start.
    fn check(&self) -> Result<()> {
        Ok(())
    }

    /// Whether it answers this kind of request. By default: `agent` and `classifier`.
    ///
    /// One that serves a model's requests gets an approval only by a route that names it.
    fn serves(&self, kind: EffectKind) -> bool {
        matches!(kind, EffectKind::Agent | EffectKind::Classifier)
    }

    /// False if a cell's `retry` must never send it a request again, however the attempt ended. It is then taken to be
    /// able to act, so a request that a cancellation cuts off is sent again only if someone says so.
    fn allows_retries(&self) -> bool {
        true
    }

    /// True if a request may be sent before its turn and beside others, because answering changes nothing.
    /// A process then also sends it again after a kill.
    fn is_concurrent(&self) -> bool {
        false
    }

    /// True if `execute` returns at once whenever the request's token is cancelled. A run then needs no thread for each
    /// request, from which to walk away.
    fn heeds_cancel(&self) -> bool {
        false
    }

    /// A digest of how it is set up. Answers are cached under it, so without one they never are.
    fn identity(&self) -> Option<Digest> {
        None
    }

    /// True if its answers were written beforehand. A script stands in for any route that names no
    /// executor, and is never timed.
    fn is_script(&self) -> bool {
        false
    }

    /// The model behind it, for traces.
    fn model(&self) -> Option<&ModelName> {
        None
    }

    /// The most that one attempt at this request can use. It is asked only under a limit on cost. By default a token
    /// is read for each byte of the request, and written for each byte of the longest answer that the cell takes.
    fn most_tokens(&self, request: &Request) -> MostTokens {
        let Request { document, refused, .. } = request;
        let images = Image::all_in(document);
        let pictures = images.iter().filter(|image| image.extension() != "pdf").count();
        let again =
            refused.as_ref().map_or(0, |it| it.fault.len() + it.answer.as_ref().map_or(0, Value::size));
        let longest = document.get("budget").and_then(|budget| budget.get("maxOutputBytes")?.as_u64());
        MostTokens {
            input: MostTokens::read(
                (document.size() + again) as u64,
                pictures as u64,
                pictures < images.len(),
            ),
            output: longest,
        }
    }
}

impl<E: Executor + ?Sized> Executor for Arc<E> {
    fn id(&self) -> &str {
        (**self).id()
    }

    fn execute(&self, request: &Request) -> Reply {
        (**self).execute(request)
    }

    fn check(&self) -> Result<()> {
        (**self).check()
    }

    fn serves(&self, kind: EffectKind) -> bool {
        (**self).serves(kind)
    }

    fn allows_retries(&self) -> bool {
        (**self).allows_retries()
    }

    fn is_concurrent(&self) -> bool {
        (**self).is_concurrent()
    }

    fn heeds_cancel(&self) -> bool {
        (**self).heeds_cancel()
    }

    fn identity(&self) -> Option<Digest> {
        (**self).identity()
    }

    fn is_script(&self) -> bool {
        (**self).is_script()
    }

    fn model(&self) -> Option<&ModelName> {
        (**self).model()
    }

    fn most_tokens(&self, request: &Request) -> MostTokens {
        (**self).most_tokens(request)
    }
}

/// Which model an executor asks, and where.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ModelName {
    /// Whose protocol it speaks, as OpenTelemetry names that: `openai`, `anthropic` and so on.
    pub provider: &'static str,
    /// The name that is asked for.
    pub name: String,
    /// The server's name or address.
    pub host: String,
    /// Its port.
    pub port: u16,
    /// The limit on a reply's tokens that has been set.
    pub token_limit: Option<u64>,
}

/// A host tool. A closure from `&ToolCall` to `Result<Value>` is one.
pub trait Tool: Send + Sync {
    /// Makes the call. The answer is an object of output ports.
    fn call(&self, call: &ToolCall) -> Reply;

    /// What its set-up lacks. It changes nothing, and a run that needs the tool does not start.
    fn check(&self) -> Result<()> {
        Ok(())
    }

    /// A digest of how it is set up, by which a journal knows it again.
    fn identity(&self) -> Option<Digest> {
        None
    }

    /// True if its answers were written beforehand. A script is never timed.
    fn is_script(&self) -> bool {
        false
    }
}

impl<F: Fn(&ToolCall) -> Result<Value> + Send + Sync> Tool for F {
    fn call(&self, call: &ToolCall) -> Reply {
        self(call).into()
    }
}

/// What a run is doing, for showing progress. None of it enters the receipt.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
#[expect(
    missing_docs,
    reason = "`path` is that of the asking cell, and `effect` is as a receipt would record it"
)]
pub enum Activity<'a> {
    /// A request or a tool call is going out.
    Started { path: &'a str, executor: &'a str },
    /// This is the request that has started.
    Asking { request: &'a Request, executor: &'a str, model: Option<&'a ModelName> },
    /// This is the tool call that has started.
    Calling { call: &'a ToolCall },
    /// An executor sends this to `target`, with each secret in its `headers` masked. One attempt may send several.
    Sent { path: &'a str, target: &'a str, headers: &'a [(String, String)], body: &'a Value },
    /// More of a text answer has come. The attempt may still fail.
    Text { path: &'a str, text: &'a str },
    /// Of the tokens that the attempt read, `cached` came from a cache; of those it wrote, `reasoning` were not shown.
    Counted { path: &'a str, cached: u64, reasoning: u64 },
    /// A model, or a script, has worked on the request. It comes just before `Finished`.
    Paid { path: &'a str, spending: Spending },
    /// It has failed with `error`, perhaps through no fault of its own, and the run is suspended instead.
    Obstructed { path: &'a str, executor: &'a str, obstacle: Obstacle, error: &'a Error },
    /// It has ended.
    Finished { path: &'a str, effect: &'a Effect },
    /// The cache or an earlier run has answered in place of an executor.
    Reused { path: &'a str, effect: &'a Effect },
    /// A request was sent before its turn, and the run never came to it.
    Unused { path: &'a str, effect: &'a Effect },
    /// An answer could not be kept in the cache. The run goes on with it.
    NotCached { path: &'a str, error: &'a Error },
}
