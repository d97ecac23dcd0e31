//! Compile, run and verify ALGAL programs from Rust.
//!
//! A [`Host`] holds the models, tools and store that its [`Options`] name. It loads a [`Program`] once, and runs it
//! from any number of threads. Each [`Run`] has a receipt that verifies offline.
//!
//! ```
//! use algal::{Host, Options, Reply, RunOptions, value};
//!
//! let host = Host::builder(Options::default()).model("local", |_| Reply::answer("Hello, Ada")).build()?;
//! let source = r#"program hello(name: text) -> text {
//!   budget { max_agent_calls: 1 }
//!   return generate "Greet this person." using name
//! }"#;
//! let program = host.compile("hello.algal", vec![("hello.algal", source)])?;
//! let run = host.run(&program, value!({ "name": "Ada" }), &RunOptions::default())?;
//! assert_eq!(run.output::<String>()?, "Hello, Ada");
//! assert!(host.verify(&program, run.receipt())?.is_ok()); // Asks no model.
//! # Ok::<(), algal::Error>(())
//! ```
//!
//! This is the one supported Rust API, apart from what is hidden from this documentation. It does not know about
//! flags or terminals, prints nothing, and keeps no global state: what it has to say is a result or an [`Event`].

#[cfg(feature = "acp")]
pub mod acp;
mod baseline;
#[doc(hidden)]
pub mod client;
mod convert;
mod event;
mod expansion;
#[doc(hidden)]
pub mod files;
mod findings;
mod host;
#[cfg(feature = "mcp")]
mod import;
pub mod lock;
pub mod memory;
#[doc(hidden)]
pub mod parallel;
pub mod process;
mod program;
mod prompt;
#[doc(hidden)]
pub mod relay;
pub mod report;
mod run;
mod script;
pub mod syntax;
pub mod testing;
mod traces;
pub mod vendor;
#[doc(hidden)]
pub mod words;

pub use algal_compiler::{
    Bounds, Code, Diagnostic, Dialect, Edit, Fix, ImportSite, Label, Location, Measure, MostCost, Position,
    ReadError, Severity, Sources, Span, TextRange,
};
pub use algal_contract::admit::ToolSignature;
pub use algal_contract::image::Image;
pub use algal_contract::money::{Money, MostTokens, Price};
pub use algal_contract::receipt::Outcome;
pub use algal_contract::{
    Bundle, Digest, Error, ErrorCode, Manifest, Map, Receipt, Result, Text, Value, value,
};
pub use algal_options::{Effect, Options, OptionsError};
pub use algal_runtime::{
    Activity, Allowance, Called, Cancel, EffectKind, Executor, Lack, ModelName, Need, Obstacle, OnCancel,
    Prices, Refused, Reply, Request, Runtime, ScriptedExecutor, ScriptedTool, Shortfall, Spending, Tool,
    ToolCall, Verification, diff,
};
pub use baseline::Baseline;
pub use convert::{from_value, to_value};
pub use event::{Event, Listener};
pub use findings::{Findings, LoadError};
pub use host::{
    Chat, Conduct, Declaration, Host, HostBuilder, Prepared, Preview, Probe, Remedy, RunOptions, Verifier,
};
#[cfg(feature = "mcp")]
pub use import::McpImport;
pub use program::{
    Arguments, Field, Function, IntoArguments, Parameter, Program, Signature, Signatures, Spelling, files_in,
    library_source,
};
pub use prompt::Prompt;
pub use run::{Diagnosis, Problem, Run};
pub use traces::Traces;

/// The wire formats: values, manifests, receipts and bundles.
pub use algal_contract as contract;

/// Running other programs from a tool in Rust.
#[cfg(feature = "command")]
pub mod command {
    pub use algal_providers::{Ending, Errand, Ran, Secrets};
}

/// The parts of [`Options`].
pub mod options {
    pub use algal_options::{
        Ceilings, DEFAULT_STORE, Executor, FILE_NAME, Headers, Level, Limits, Overrides, Provider,
        ResponseFormat, Server, Table, Tool, Variables,
    };
    #[doc(hidden)]
    pub use algal_options::{Mistake, read_toml, suggest};
}

/// Where manifests, values and receipts are kept by digest, and slots by name.
pub mod store {
    pub use algal_runtime::{Cache, DirectoryTransport, MemoryStore, Shelf, Store, Transport, unpack};
    pub use algal_store::{Advance, Chain, Database, Freed, KeptRun, Lease, Link, Logbook, Ticket};
}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/embedding.md")]
struct Manual;
