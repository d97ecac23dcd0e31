//! The formatter, through its public API.

mod corpus;
mod layout;
mod properties;
mod rules;
