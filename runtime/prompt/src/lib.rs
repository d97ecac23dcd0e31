//! What a chat model is asked, and how its reply is read.
//!
//! A [`Task`] is made of a request's document and its guide. The providers send it, and the editor shows it. This
//! crate does not know about HTTP, any provider's documents, or source.
//!
//! It is internal, and may change in any release.
#![warn(clippy::disallowed_methods)]

mod answer;
mod data;
mod decide;
mod dialogue;
mod form;
mod images;
mod reply;
mod schema;
mod strict;
mod task;
mod tools;
mod turns;

pub use answer::{Refusal, visible};
pub use decide::{Alternative, Source, Token};
pub use images::Attachment;
pub use reply::Answer;
pub use strict::Enforcer;
pub use task::Task;
pub use tools::Tool;
pub use turns::{Call, Turn};

/// JSON with each object's members in the order in which they were given, since a model writes them in that order.
pub fn in_order(value: &algal_contract::Value) -> String {
    serde_json::to_string(value).unwrap_or_else(|_| value.canonical())
}
