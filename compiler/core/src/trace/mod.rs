//! From a receipt back to the source that it is a run of.
//!
//! [`Compiler::locate`](crate::Compiler::locate) finds one cell, and
//! [`Compiler::diagnose`](crate::Compiler::diagnose) explains how a run ended. Neither draws anything.

mod cause;
mod diagnosis;
mod document;
mod issues;
mod locate;
mod phrase;
mod run;

pub use diagnosis::{Diagnosis, Explanation, Issue, IssueKind, Remark, Share};
pub use locate::{Frame, FrameKind, Located, Site};
pub use phrase::{Phrase, Piece, Values};
