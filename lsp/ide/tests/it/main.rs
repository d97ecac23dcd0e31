//! Each feature, on files written in one string.

mod actions;
mod fixture;
mod hints;
mod hover;
mod structure;
