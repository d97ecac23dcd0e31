//! The prices at which a recorded run is shown.

use algal::{Price, Prices, Receipt};

use super::allowance::plainly;

#[derive(clap::Args)]
pub(crate) struct PriceFlag {
    /// What a million tokens cost, such as input=3,output=15 [default: each executor's `price` in algal.toml]
    #[arg(long, value_name = "PRICE", value_parser = plainly::<Price>)]
    price: Option<Price>,
}

impl PriceFlag {
    /// The flag's price for every executor of the receipt that has reported tokens, or else the `configured` ones.
    pub(crate) fn or(&self, receipt: &Receipt, configured: impl FnOnce() -> Prices) -> Prices {
        let counted = receipt.effects.iter().filter(|effect| effect.usage.is_some());
        self.price.map_or_else(configured, |price| counted.map(|effect| (&*effect.executor, price)).collect())
    }
}
