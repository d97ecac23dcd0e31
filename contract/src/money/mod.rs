//! What models cost. None of it enters a manifest or a receipt, so a new price changes no digest.

mod amount;
mod price;

pub use amount::Money;
pub use price::{MostTokens, Price, REPLY_TOKENS, Tokens};
