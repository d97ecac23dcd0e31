//! Which price belongs to which executor.

use std::collections::BTreeMap;

use algal_contract::Result;
use algal_runtime::Prices;

use super::executors::DEFAULT;
use super::{Host, Project};
use crate::program::Program;

impl Host {
    /// The prices of the executors that would answer this program.
    pub fn prices(&self, program: &Program) -> Result<Prices> {
        self.prices_in(&*self.project(program)?)
    }

    /// An executor that takes the place of another does not take its price, unless Rust gave it.
    pub(super) fn prices_in(&self, project: &Project) -> Result<Prices> {
        let configured = project.options().executors.iter().map(|(name, it)| (name.as_str(), it.price));
        let mut prices: BTreeMap<_, _> = configured.collect();
        prices.extend(self.shared.added.prices.iter().map(|(name, price)| (name.as_str(), Some(*price))));
        for (name, executor) in &self.shared.added.executors {
            let price = prices.remove(name.as_str()).flatten();
            prices.insert(executor.id(), price);
        }
        let (commands, overriding) = (self.named_commands()?, &self.overrides().executor);
        prices.extend(commands.iter().map(|(name, _)| (&**name, None)));
        if overriding.model.is_some() {
            prices.insert(DEFAULT, overriding.price);
        }
        Ok(prices.into_iter().filter_map(|(name, price)| Some((name, price?))).collect())
    }
}
