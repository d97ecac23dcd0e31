//! ALGAL's wire formats: canonical JSON, digests, manifests, expressions, receipts and bundles.
//!
//! Everything here is a pure function of its input. This crate does not know about `.algal` source,
//! files, clocks or how a run is scheduled.
//!
//! It is internal, and may change in any release; the formats may not.
#![warn(clippy::disallowed_methods)]

pub mod admit;
pub mod bundle;
pub mod dialogue;
mod digest;
pub mod duration;
mod error;
pub mod expr;
mod field;
pub mod guide;
pub mod image;
pub mod json;
pub mod limits;
pub mod manifest;
pub mod money;
pub mod names;
mod reason;
pub mod receipt;
pub mod schema;
pub mod tariff;
mod value;

pub use bundle::Bundle;
pub use digest::Digest;
pub use error::{Error, ErrorCode, Result};
pub use expr::ExprError;
pub use manifest::Manifest;
pub use reason::{Reason, unworked};
pub use receipt::Receipt;
pub use schema::{Format, Schema, SchemaVersion};
pub use value::{List, Map, Measures, Text, Value};
