//! The engine against a second implementation, and the binary as a player uses it.

mod exhaustive;
mod expeditions;
mod fairness;
mod lab;
mod manual;
mod notebook;
mod pictures;
mod plain;
mod policies;
mod saves;
mod trials;
mod twins;
