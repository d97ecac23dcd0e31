//! The library as an application uses it: through the crate `algal` alone.

mod arguments;
mod hosts;
mod memory;
mod processes;
mod projects;
mod spending;
