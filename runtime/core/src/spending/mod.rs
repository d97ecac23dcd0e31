//! What model calls cost, and holding runs to a limit on that. No amount enters a receipt.

mod allowance;
pub(crate) mod prices;
mod total;

pub use allowance::{Allowance, Shortfall};
pub(crate) use allowance::{Claim, Denied, Reservation};
pub use prices::Prices;
pub use total::Spending;
