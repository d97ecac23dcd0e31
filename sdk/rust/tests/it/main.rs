//! The library as an application uses it: through the crate `algal` alone.

#[cfg(all(unix, feature = "acp"))]
mod acp;
mod ahead;
mod arguments;
mod divergence;
mod functions;
mod hosts;
mod memory;
mod processes;
mod projects;
mod relay;
mod spending;
#[cfg(feature = "command")]
mod supplied;
