//! From a receipt back to the source that it is a run of.
//!
//! [`Compiler::locate`](crate::Compiler::locate) finds one cell, and
//! [`Compiler::diagnose`](crate::Compiler::diagnose) explains how a run ended. Neither draws anything.

mod callers;
mod cause;
mod coverage;
mod diagnosis;
mod document;
mod issues;
mod locate;
mod phrase;
mod run;

pub use coverage::{Reach, Spot};
pub use diagnosis::{Diagnosis, Explanation, Issue, IssueKind, Remark, Share};
pub use issues::handled_failures;
pub use locate::{Frame, FrameKind, Located, Site};
pub(crate) use locate::{cells_along, invocation};
pub use phrase::{Phrase, Piece, Values};
