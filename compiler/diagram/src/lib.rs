//! Diagrams of a program and of its run. One view is written as JSON, Mermaid, SVG or HTML.
//!
//! The same input gives the same bytes. This crate does not know about files, fonts or browsers, and never runs
//! or replays a program. It serves the commands and the language server, and may change in any release.
#![warn(clippy::disallowed_methods)]

mod causes;
mod json;
mod layout;
mod mermaid;
mod outline;
mod page;
mod subject;
mod svg;
mod text;
pub mod unseen;
mod view;

pub use outline::{Entry, Outline, Standing};
pub use page::{PALETTE, Remarks, Replay};
pub use subject::{Source, Subject};
pub use view::{Category, Diagram, Edge, EdgeKind, Graph, Group, Node, Origin, Outcome, View};
