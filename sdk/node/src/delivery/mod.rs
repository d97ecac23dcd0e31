//! Messages from other threads, on their way to the event loop.

pub mod call;

use algal::Value;
use algal_bridge::{Failure, Message, Output};
use napi::Status;
use napi::bindgen_prelude::Buffer;
use napi::threadsafe_function::{ThreadsafeFunction, ThreadsafeFunctionCallMode};
use napi_derive::napi;

use self::call::Call;
use crate::json::thrown;

/// The function that gets a job's messages. The process stays alive until it is dropped.
pub type Sink = ThreadsafeFunction<Delivery, (), Delivery, Status, false>;

/// One message.
#[napi(object, object_from_js = false)]
pub struct Delivery {
    /// `event`, `notice`, `call` or `withdrawn`; or, last, `done` or `failed`.
    pub kind: &'static str,
    /// What it says.
    pub json: String,
    /// What must be answered.
    pub call: Option<Call>,
    /// A run's receipt.
    pub receipt: Option<String>,
    /// An image's bytes.
    pub bytes: Option<Buffer>,
}

impl Delivery {
    fn new(kind: &'static str, value: &Value) -> Delivery {
        Delivery { kind, json: value.canonical(), call: None, receipt: None, bytes: None }
    }

    pub(crate) fn of_value(value: Value) -> Delivery {
        Delivery::new("done", &value)
    }

    pub(crate) fn of_bytes(bytes: Option<Vec<u8>>) -> Delivery {
        Delivery { bytes: bytes.map(Buffer::from), ..Delivery::of_value(Value::Null) }
    }

    fn of_failure(failure: Failure) -> Delivery {
        Delivery::new("failed", &failure.to_value())
    }

    fn of_message(message: Message) -> Delivery {
        match message {
            Message::Event(event) => Delivery::new("event", &event),
            Message::Notice(text) => Delivery::new("notice", &text.into()),
            Message::Call(call) => {
                let details = algal::value!({ "id": call.id(), "details": call.details() });
                Delivery { call: Some(call.into()), ..Delivery::new("call", &details) }
            }
            Message::Withdrawn(id) => Delivery::new("withdrawn", &id.into()),
            // As text the receipt is memory that the garbage collector can see.
            Message::Done(Ok(Output::Run(run))) => {
                Delivery { receipt: Some(run.receipt().canonical()), ..Delivery::new("done", run.summary()) }
            }
            Message::Done(Ok(Output::Value(value))) => Delivery::of_value(value),
            Message::Done(Err(failure)) => Delivery::of_failure(failure),
        }
    }

    fn send(self, sink: &Sink) {
        // This fails only once its JavaScript thread has ended.
        sink.call(self, ThreadsafeFunctionCallMode::NonBlocking);
    }
}

pub(crate) fn callback(sink: Sink) -> impl Fn(Message) + Send + 'static {
    move |message| Delivery::of_message(message).send(&sink)
}

/// Does what computes, or waits for the store, on a thread that is neither the event loop's nor one of libuv's four.
pub(crate) fn aside(
    sink: Sink,
    work: impl FnOnce() -> algal_bridge::Result<Delivery> + Send + 'static,
) -> napi::Result<()> {
    algal_bridge::aside(work, move |ended| ended.unwrap_or_else(Delivery::of_failure).send(&sink))
        .map_err(thrown)
}
