//! `algal inspect`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use algal::report::Inspection;
use algal::store::Database;
use algal::{Options, Prices};
use algal_contract::Receipt;
use algal_contract::receipt::{CellRecord, EventKind};

use crate::exit::{Exit, Result};
use crate::host::PriceFlag;
use crate::terminal::{self, Format, count, mask_line};
use crate::{files, report};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A receipt file, or the address of a stored receipt
    receipt: PathBuf,
    /// How to write the summary
    #[arg(long, default_value = "json")]
    format: Format,
    #[command(flatten)]
    price: PriceFlag,
}

impl Args {
    pub(crate) fn run(self, store: Database) -> Result {
        let receipt = files::receipt(&self.receipt, &store)?;
        let has_tokens = receipt.effects.iter().any(|effect| effect.usage.is_some());
        let prices =
            self.price.or(&receipt, || if has_tokens { self.configured() } else { Prices::default() });
        match self.format {
            Format::Json => terminal::print_report(&Inspection::priced(&receipt, &prices)),
            Format::Text => terminal::print_text(&text(&receipt, &prices)),
        }?;
        Ok(Exit::Success)
    }

    /// A receipt does not name its project, so it is taken to be of the one that it lies in, or else of this folder's.
    fn configured(&self) -> Prices {
        let beside = self.receipt.parent().filter(|_| self.receipt.is_file());
        let mut found = beside.into_iter().chain([Path::new("")]).map(Options::discover);
        match found.find(|found| !found.as_ref().is_ok_and(|it| it.folder().is_none())) {
            Some(Ok(options)) => {
                options.executors.iter().filter_map(|(name, it)| Some((name, it.price?))).collect()
            }
            Some(Err(mistake)) => {
                terminal::warn(format_args!("no cost is shown: {mistake}"));
                Prices::default()
            }
            None => Prices::default(),
        }
    }
}

/// The summary, then a table of the cells in the order in which they ended.
fn text(receipt: &Receipt, prices: &Prices) -> String {
    let endings = receipt.events.iter().filter(|event| event.kind != EventKind::Effect);
    let order: BTreeMap<_, _> = endings.filter_map(|event| Some((event.path.as_ref()?, event.seq))).collect();
    let mut cells: Vec<_> = receipt.cells.iter().collect();
    cells.sort_by_key(|(path, _)| order.get(path).copied().unwrap_or(u64::MAX));
    let mut text = format!("{} {}\n", mask_line(&receipt.manifest_key), report::receipt::summary(receipt));
    text.extend(report::spending::recorded(receipt, prices).map(|spent| format!("spent {spent}\n")));
    text += &format!("receipt {}\n\n{:<9}  {:>8}  cell\n", receipt.digest, "status", "work");
    for (path, cell) in cells {
        text += &mask_line(&format!("{:<9}  {:>8}  {path}{}", cell.status, cell.work, remarks(cell)));
        text.push('\n');
    }
    text
}

fn remarks(cell: &CellRecord) -> String {
    let remarks = [
        cell.items.map(|items| count(items, "item")),
        cell.rounds.map(|rounds| count(rounds, "round")),
        cell.tool_calls.as_ref().map(|calls| count(calls.len(), "tool call")),
        cell.failure.as_ref().map(|failure| failure.code.to_string()),
    ];
    remarks.into_iter().flatten().map(|remark| format!(" ({remark})")).collect()
}
