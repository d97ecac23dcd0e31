//! `algal report`.

use std::path::{Path, PathBuf};

use algal::store::Database;
use algal::{Host, Prices};
use algal_contract::receipt::Outcome;
use algal_diagram::{Remarks, Replay, View};

use super::diagram::{deliver, subject};
use crate::exit::Result;
use crate::files;
use crate::host::{HostFlags, PriceFlag};
use crate::recorded::{Recorded, RunArgs};
use crate::report::receipt::summary;
use crate::report::{diagnosis, spending};
use crate::terminal;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    recorded: RunArgs,
    /// Write the page here instead of printing it
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    price: PriceFlag,
    #[command(flatten)]
    host: HostFlags,
}

impl Args {
    pub(crate) fn run(self, store: Database) -> Result {
        let recorded = self.recorded.load(&store)?;
        let (host, name) = (self.host.offline(&store)?, &self.recorded.run);
        // A mistake in the flags stops the command, where a run that cannot be replayed does not.
        host.tool_signatures(&recorded.program)?;
        // A process may remember a price from its flags.
        let process = self.recorded.process(&store)?;
        let configured = process.as_ref().map_or(&host, |process| process.host()).prices(&recorded.program);
        let prices = self.price.or(&recorded.receipt, || configured.unwrap_or_default());
        let (page, replay) = render(&recorded, name, &host, &prices)?;
        match replay {
            Replay::Same => {}
            Replay::Different(_) => {
                terminal::warn("the receipt does not verify; the page says how its replay differs");
            }
            Replay::Impossible(reason) => {
                terminal::warn(format_args!("the run could not be replayed: {reason}"))
            }
        }
        let inputs = [recorded.program.files(), host.input_files(), vec![name.clone()]].concat();
        deliver(page, self.out.as_deref(), &inputs)
    }
}

/// The page, and what it says of the run's replay. Errors call the run by `name`.
pub(super) fn render(
    Recorded { receipt, program, is_verified, uncertainty }: &Recorded,
    name: &Path,
    host: &Host,
    prices: &Prices,
) -> algal::Result<(String, Replay)> {
    let (linked, compiled) = (host.link(program)?, program.compiled());
    let subject = subject(&linked, program, compiled.as_ref(), Some((receipt, name)))?;
    let replay = match host.verify(program, receipt) {
        _ if *is_verified => Replay::Same,
        Ok(found) if found.is_ok() => Replay::Same,
        Ok(found) => Replay::Different(found.mismatches),
        Err(error) => Replay::Impossible(error.message),
    };
    let ending = diagnosis::explain(program, receipt)
        .or_else(|| (receipt.outcome != Outcome::Complete).then(|| summary(receipt)));
    let later = uncertainty.as_ref().map(|text| {
        format!("After this run, the process became uncertain.\n{}", anstream::adapter::strip_str(text))
    });
    let explanation = ending.into_iter().chain(later).reduce(|first, second| first + "\n" + &second);
    let spent = spending::recorded(receipt, prices);
    let costs = receipt.effects.iter().map(|effect| {
        let cost = prices.of_effect(effect);
        cost.money.filter(|_| cost.unpriced == 0 && !effect.cached)
    });
    let remarks = Remarks { replay: Some(replay.clone()), explanation, spent, costs: costs.collect() };
    let view = if program.has_source() { View::Source } else { View::Exact };
    Ok((subject.page(view, None, &remarks).map_err(files::about(name.display()))?, replay))
}
