//! Relational memory: sourced facts, Datalog queries over them, and a proof for every row.
//!
//! ```
//! use algal::memory::{self, Goal, Query};
//! use algal::value;
//!
//! let source = value!("the deploy log").digest();
//! let facts = memory::snapshot(vec![
//!     memory::fact("changed", &value!(["auth"]), source),
//!     memory::fact("depends", &value!(["billing", "auth"]), source),
//! ]);
//! let rules = "affected(S) :- changed(S).  affected(S) :- depends(S, T), affected(T).  ?- affected(S).";
//! let impact = Query::parse("impact.dl", rules)?;
//!
//! let result = memory::query(&facts, &impact)?;
//! assert_eq!(memory::check(&facts, &impact, &result)?.map(|sound| sound.rows), Ok(2));
//!
//! let why = memory::explain(&facts, &impact, Some(&Goal::parse("affected(search)")?))?;
//! assert!(!why.holds());
//! assert_eq!(why.gaps[1].text, r#"changed("search")"#);
//! # Ok::<(), algal::Error>(())
//! ```

mod explain;
mod explanation;
mod query;
mod search;

use algal_contract::{Result, Value};
pub use algal_memory::{Document, Fault, context, empty, fact, limits, remember, snapshot};
pub use algal_proofs::{Flaw, Sound};

pub use self::explain::explain;
pub use self::explanation::{Attempt, Explanation, Gap, Premise, Proof, RuleText, Support};
pub use self::query::{Column, Goal, Input, Query};

/// Answers a query with an `algal.query-result.v1`.
///
/// # Errors
///
/// `PARSE_FAILED` for a faulty snapshot, and `BUDGET_EXHAUSTED` for a limit that is passed. The format fixes their
/// words, and [`validate`] says more. No answer is ever partial.
pub fn query(snapshot: &Value, query: &Query) -> Result<Value> {
    algal_memory::query(snapshot, query.document())
}

/// Whether running the query again gives this very result. So its rows are sound, and they are all there.
///
/// # Errors
///
/// Those of [`query()`].
pub fn verify(snapshot: &Value, query: &Query, result: &Value) -> Result<bool> {
    algal_memory::verify(snapshot, query.document(), result)
}

/// Checks each proof in a result without running the query. So its rows are sound, but some may be missing.
///
/// # Errors
///
/// If the snapshot is faulty. What is wrong with the result is the inner [`Flaw`].
pub fn check(snapshot: &Value, query: &Query, result: &Value) -> Result<Result<Sound, Flaw>> {
    validate(snapshot, query.document())?;
    Ok(algal_proofs::check(snapshot, query.document(), result))
}

/// Checks a snapshot by itself.
///
/// # Errors
///
/// Its first fault, with its place and its cause.
pub fn validate_snapshot(snapshot: &Value) -> Result<(), Fault> {
    algal_memory::validate_snapshot(snapshot)
}

/// Checks a snapshot and an `algal.query.v1` program together, without running anything.
///
/// # Errors
///
/// The fault that a query would report, with its place and its cause.
pub fn validate(snapshot: &Value, program: &Value) -> Result<(), Fault> {
    algal_memory::validate(snapshot, program)
}
