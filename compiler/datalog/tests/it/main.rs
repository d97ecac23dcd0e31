//! Tests of the notation, through the crate's public functions.

mod mistakes;
mod programs;
