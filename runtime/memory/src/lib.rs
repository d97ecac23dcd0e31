//! Relational memory: positive Datalog over sourced facts, with a proof for each row. Also context compaction.
//!
//! ```
//! use algal_contract::value;
//!
//! let source = value!("the deploy log").digest();
//! let snapshot = algal_memory::remember(&algal_memory::empty(), "changed", &value!(["auth"]), source)?;
//! let program = value!({
//!     "contract": "algal.query.v1",
//!     "rules": [],
//!     "query": { "relation": "changed", "terms": [{ "var": "service" }] },
//! });
//! let result = algal_memory::query(&snapshot, &program)?;
//! assert_eq!(result.get("baseFacts"), Some(&value!(1)));
//! # Ok::<(), algal_contract::Error>(())
//! ```
//!
//! Everything here is a pure function of its input. This crate does not know about files, `.dl` text or models.
#![warn(clippy::disallowed_methods)]

mod answer;
mod atoms;
pub mod context;
mod fault;
mod join;
pub mod limits;
mod model;
mod plan;
mod program;
mod relation;
mod remember;
mod shape;
mod snapshot;
mod validate;

pub use answer::{Answer, answer, query, verify};
pub use fault::{Document, Fault};
pub use model::{Model, Witness};
pub use program::{Literal, Program, Rule, Term};
pub use relation::TupleId;
pub use remember::remember;
pub use snapshot::{empty, fact, snapshot};
pub use validate::{read_program, validate, validate_snapshot};

/// The `contract` of a snapshot.
pub const SNAPSHOT_CONTRACT: &str = "algal.memory.v1";
/// The `contract` of a query program.
pub const PROGRAM_CONTRACT: &str = "algal.query.v1";
/// The `contract` of a query's result.
pub const RESULT_CONTRACT: &str = "algal.query-result.v1";

/// Seeded with a constant, since a pure crate has no source of chance. Nothing iterates over one.
type HashMap<K, V> = std::collections::HashMap<K, V, foldhash::fast::FixedState>;
type HashSet<K> = std::collections::HashSet<K, foldhash::fast::FixedState>;
