//! The questions, asked through the public API.

mod budget;
mod fixture;
mod locate;
