//! Each feature, on files written in one string.

mod actions;
mod completion;
mod dialogue;
mod fixture;
mod hints;
mod hover;
mod missing;
mod navigation;
mod receipt;
mod rename;
mod rules;
mod sharing;
mod signature;
mod strict;
mod structure;
