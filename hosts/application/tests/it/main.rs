//! The rules of an application, through its API, with tools and models in Rust.

mod adaptation;
mod beliefs;
mod checking;
mod custody;
mod depot;
mod histories;
mod policies;
