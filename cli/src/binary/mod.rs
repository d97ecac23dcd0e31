//! The two binaries: the list of each one's commands, and how it reports a failure.

mod algal;
mod algalc;
mod help;
mod misdirected;
#[cfg(test)]
mod reference;

pub use self::algal::algal;
pub(crate) use self::algal::{error_format, report_usage};
pub use self::algalc::algalc;
