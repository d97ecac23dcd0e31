//! The checker, on the recorded results and on forgeries of them.

mod forgeries;
mod mutations;
mod support;
