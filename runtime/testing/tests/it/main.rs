//! The runner as a library.

mod reproduce;
