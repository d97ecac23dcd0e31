//! The flag that limits what a command may spend.

use algal::{Allowance, Money};

use super::executors::MODELS;

// `ExecutorFlags` has it, and puts its allowance in the options of each run.
#[derive(clap::Args, Default)]
pub(crate) struct MaxCostFlag {
    /// Stop before the model calls could cost more, such as 0.50. Each model needs a price. A process that is named keeps the limit
    #[arg(long, help_heading = MODELS, value_name = "AMOUNT", value_parser = plainly::<Money>, allow_negative_numbers = true)]
    pub(crate) max_cost: Option<Money>,
}

impl MaxCostFlag {
    /// A new one, for all the runs of the command.
    pub(crate) fn allowance(&self) -> Option<Allowance> {
        self.max_cost.map(|limit| Allowance::new(Some(limit), None))
    }
}

/// Reads a flag's value, and leaves the code out of any error.
pub(crate) fn plainly<T: std::str::FromStr<Err = algal::Error>>(text: &str) -> Result<T, String> {
    text.parse().map_err(|error: algal::Error| error.message)
}
