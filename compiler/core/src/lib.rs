//! Analysis of ALGAL source, and its lowering to manifests.
//!
//! Every stage is a memoised query that gives a result and its findings, however broken the file. This crate
//! does not know about disks, terminals or editors, and never runs a program: text comes from [`Sources`].
//!
//! Its API is stable, except for what is hidden from this documentation.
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

mod ahead;
mod bounds;
mod check;
mod compiler;
mod db;
mod diagnostic;
mod gate;
mod hir;
mod imports;
#[cfg(test)]
mod incremental_tests;
mod interface;
mod library;
mod limits;
mod line_index;
mod lint;
mod lower;
mod report;
mod seal;
#[doc(hidden)]
pub mod semantics;
mod settings;
mod source_map;
mod sources;
mod strict;
mod testing;
mod tools;
mod trace;
mod types;

/// The standard library, which every [`Compiler`] sees beside its [`Sources`].
pub use algal_stdlib as stdlib;
pub use bounds::{Bounds, Cause, Measure};
pub use compiler::{Compilation, Compiler, Dialect, Parameter, Program};
pub use diagnostic::{Code, Diagnostic, Edit, Fix, ImportSite, Label, Location, Severity};
pub use library::LibraryImport;
pub use line_index::{LineIndex, Position, Span};
pub use settings::{Ceilings, Level, Settings};
pub use source_map::{COMPILER_VERSION, MappedCell, PROFILE, SourceMap};
pub use sources::{MAX_FILE_BYTES, ReadError, Sources, import_path};
pub use testing::{Answer, Asker, Asking, Expectation, Observation, Operand, Response, Test, Unmet};
pub use text_size::{TextRange, TextSize};
pub use tools::Tool;
pub use trace::{
    Diagnosis, Explanation, Frame, FrameKind, Issue, IssueKind, Located, Phrase, Piece, Reach, Remark, Share,
    Site, Spot, Values, handled_failures,
};
