//! A call to a tool or an executor in JavaScript.

use std::sync::Arc;
use std::time::Duration;

use algal_bridge::Answer;
use napi_derive::napi;

use super::{Delivery, Sink, aside};
use crate::json::read;

/// It is empty once it is answered, so that a large request does not wait for the garbage collector.
#[napi]
pub struct Call(Option<Arc<algal_bridge::Call>>);

impl From<algal_bridge::Call> for Call {
    fn from(call: algal_bridge::Call) -> Call {
        Call(Some(Arc::new(call)))
    }
}

#[napi]
impl Call {
    /// The function returned.
    #[napi]
    pub fn returned(&mut self, value: String, usage: String) -> napi::Result<()> {
        self.answer(Answer::Value { value: read("the answer", &value)?, usage: read("the usage", &usage)? });
        Ok(())
    }

    /// It failed on purpose.
    #[napi]
    pub fn failed(&mut self, message: String) {
        self.answer(Answer::Failed(message));
    }

    /// Its service is out.
    #[napi]
    pub fn unavailable(&mut self, message: String, wait_ms: f64) {
        self.answer(Answer::Unavailable(message, Duration::from_millis(wait_ms as u64)));
    }

    /// It threw an error of this class.
    #[napi]
    pub fn raised(&mut self, class: String) {
        self.answer(Answer::Raised(class));
    }

    /// It was never called.
    #[napi]
    pub fn not_begun(&mut self) {
        self.answer(Answer::NotBegun);
    }

    /// Passes on more of an executor's text.
    #[napi]
    pub fn text(&self, text: String) {
        if let Some(call) = &self.0 {
            call.text(&text);
        }
    }

    /// Sends the bytes of one of an executor's images.
    #[napi]
    pub fn image(&self, digest: String, sink: Sink) -> napi::Result<()> {
        let call = self.0.clone();
        aside(sink, move || call.map_or(Ok(None), |call| call.image(&digest)).map(Delivery::of_bytes))
    }

    fn answer(&mut self, answer: Answer) {
        if let Some(call) = self.0.take() {
            call.answer(answer);
        }
    }
}
