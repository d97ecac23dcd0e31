//! The questions, asked through the public API.

mod fixture;
mod locate;
