//! Analysis of ALGAL source, and its lowering to manifests.
//!
//! Every stage is a memoised query that gives a result and its findings, however broken the file. This crate
//! does not know about disks, terminals or editors, and never runs a program: text comes from [`Sources`].
//!
//! ```
//! use algal_compiler::{Compiler, Dialect};
//!
//! let text = r#"program hello(name: text) -> text {
//!   budget { max_agent_calls: 1 }
//!   return generate "Greet this person." using name
//! }"#;
//! let compilation = Compiler::new(vec![("hello.algal", text)]).compile("hello.algal", Dialect::Strict);
//! let program = compilation.program.expect("there are no errors");
//! assert_eq!(program.manifest.key(), "organism:hello");
//! assert_eq!(program.bounds.agent_calls, 1);
//! ```
#![warn(clippy::disallowed_methods)]
// A new construct, cell or type must not fall into a default unseen.
#![warn(clippy::wildcard_enum_match_arm, clippy::match_wildcard_for_single_variants)]
#![expect(
    missing_docs,
    reason = "the data of the stages is public for `algal-analysis`, and named for what it is"
)]

mod ahead;
pub mod bounds;
pub mod check;
mod compiler;
pub mod db;
pub mod diagnostic;
mod gate;
pub mod hir;
pub mod imports;
#[cfg(test)]
mod incremental_tests;
pub mod interface;
mod library;
mod limits;
pub mod line_index;
mod lint;
pub mod lower;
pub mod order;
pub mod origin;
mod place;
mod pool;
pub mod report;
pub mod repr;
pub mod rules;
pub mod seal;
mod settings;
pub mod source_map;
pub mod sources;
mod strict;
pub mod testing;
mod tools;
pub mod types;

/// The notation of `.dl` files.
pub use algal_datalog as datalog;
/// The standard library, which every [`Compiler`] sees beside its [`Sources`].
pub use algal_stdlib as stdlib;
pub use bounds::{Bounds, Cause, Measure, MostCost, Rate, Rates};
pub use compiler::{Compilation, Compiler, Parameter, Program};
pub use diagnostic::{Code, Diagnostic, Edit, Fix, ImportSite, Label, Level, Location, Severity};
pub use library::LibraryImport;
pub use line_index::{LineIndex, Position, Span};
pub use lower::PortUse;
pub use pool::thread_pool;
pub use settings::{Ceilings, Dialect, Settings};
pub use source_map::{COMPILER_VERSION, MappedCell, PROFILE, SourceMap};
pub use sources::{MAX_FILE_BYTES, ReadError, Sources, import_path, is_importable, is_rules};
pub use testing::{Answer, Expectation, Observation, Operand, Response, Test, Unmet};
pub use text_size::{TextRange, TextSize};
pub use tools::Tool;
