//! What was spent, and why a limit stopped a run.

use std::io::{self, IsTerminal};

use algal::{Allowance, Prices, Receipt, RunOptions, Spending};

use crate::terminal::{self, count};

/// Says on standard error what a command's live calls cost, if any had a price.
pub(crate) fn tell(spent: Spending) {
    let Some(cost) = spent.cost() else { return };
    // A terminal has been shown the tokens already.
    match io::stderr().is_terminal() {
        true => terminal::note(format_args!("spent {cost}")),
        false => terminal::note(format_args!("spent {}", in_full(spent))),
    }
}

/// Says that `--max-cost` has refused a request, if it has, and gives whether so.
pub(crate) fn tell_shortfall(options: &RunOptions, advice: &str) -> bool {
    let shortfall = options.allowance.as_ref().and_then(Allowance::shortfall);
    shortfall.inspect(|why| terminal::note(format_args!("stopped by --max-cost: {why}; {advice}"))).is_some()
}

/// What a recorded run paid, if any of its calls has a price or a count of tokens.
pub(crate) fn recorded(receipt: &Receipt, prices: &Prices) -> Option<String> {
    let paid = prices.paid_in(receipt);
    let mut used = receipt.effects.iter().filter_map(|effect| prices.get(&effect.executor));
    // So the figure may differ from the one that the run gave.
    let has_cache_price = used.any(|price| price.cached_input.or(price.cache_write).is_some());
    let full = if has_cache_price { ", with any cached input at the plain price" } else { "" };
    let reused = receipt.effects.iter().filter(|effect| effect.cached).count();
    let free =
        if reused == 0 { String::new() } else { format!("; {} reused for free", count(reused, "answer")) };
    (paid.money.is_some() || paid.tokens_in > 0).then(|| in_full(paid) + full + &free)
}

/// `$0.00399: 2 calls, 1200 tokens in, 80 out`.
fn in_full(spent: Spending) -> String {
    let used = Spending { money: None, ..spent };
    spent.cost().map_or_else(|| used.to_string(), |cost| format!("{cost}: {used}"))
}
