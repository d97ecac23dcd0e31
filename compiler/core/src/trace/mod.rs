//! From a receipt back to the source that it is a run of.

mod locate;

pub use locate::{Frame, FrameKind, Located, Site};
