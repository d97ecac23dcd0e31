//! The runner as a library.

mod lookahead;
mod reproduce;
