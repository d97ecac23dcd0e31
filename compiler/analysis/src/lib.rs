//! Questions about compiled source: what is at this place, and where did this receipt fail.
//!
//! This crate does not know how to lower or run a program, nor about disks, terminals or editors. It reads what the
//! stages of [`algal_compiler`] found. The questions are the methods of [`Questions`].
#![warn(clippy::disallowed_methods)]
// A new construct, cell or type must not fall into a default unseen.
#![warn(clippy::wildcard_enum_match_arm, clippy::match_wildcard_for_single_variants)]

mod guide;
mod questions;
mod semantics;
mod trace;

pub use questions::Questions;
pub use semantics::{
    Construct, Description, Flow, Form, ImportPath, Link, NameKind, Names, Note, Obstacle, Occurrence,
    Outline, Part, PortName, PortNames, Sight, Step, Written, typing,
};
pub use trace::{
    Asker, Asking, ChosenCall, Diagnosis, Explanation, Faults, Frame, FrameKind, Issue, IssueKind, Located,
    Phrase, Piece, Reach, Remark, Share, Site, Spot, Turn, TurnEnding, Values, failure_origins,
    handled_failures, sent_back_failures, turns,
};
