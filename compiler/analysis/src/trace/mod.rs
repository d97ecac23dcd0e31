//! From a receipt back to the source that it is a run of.
//!
//! [`locate()`] finds one cell, and [`diagnose`] explains how a run ended. Neither draws anything.

mod asker;
mod callers;
mod cause;
mod coverage;
mod diagnosis;
mod document;
mod evaluation;
mod faults;
mod handled;
mod issues;
mod locate;
mod phrase;
mod run;
mod setbacks;
mod turns;

pub use asker::{Asker, Asking};
pub(crate) use asker::{asker, guide};
pub(crate) use coverage::coverage;
pub use coverage::{Reach, Spot};
pub use diagnosis::{Diagnosis, Explanation, Issue, IssueKind, Remark, Share};
pub use faults::{Faults, failure_origins};
pub use handled::{handled_failures, sent_back_failures};
pub(crate) use issues::diagnose;
pub use locate::{Frame, FrameKind, Located, Site};
pub(crate) use locate::{invocation, locate};
pub use phrase::{Phrase, Piece, Values};
pub use turns::{ChosenCall, Turn, TurnEnding, turns};
