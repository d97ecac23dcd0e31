//! What model calls cost, and holding runs to a limit on that. No amount enters a receipt.

mod allowance;
mod meter;
mod prices;
mod total;

pub use allowance::{Allowance, Shortfall};
pub(crate) use meter::{Admission, Meter};
pub use prices::Prices;
pub use total::Spending;
