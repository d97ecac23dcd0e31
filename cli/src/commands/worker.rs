//! `algal worker`.

use algal::store::Database;

use super::process::{Connection, Output};
use super::unattended::Unattended;
use crate::exit::{Exit, Result};
use crate::report::spending;
use crate::{process, terminal};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// How many processes may run at once
    #[arg(long, value_name = "N", default_value_t = 4, value_parser = clap::value_parser!(u16).range(1..=256))]
    concurrency: u16,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    connection: Connection,
}

impl Args {
    pub(crate) fn run(self, store: Database) -> Result {
        let (output, unattended) = (self.output.for_people(), Unattended::new(self.connection, &store)?);
        let waiting = if store.exists()? { "" } else { ", once there is a store there" };
        let processes = unattended.host.processes().with(unattended.options.clone());
        unattended.until_stopped(Some(&output), |stop, report| {
            let folder = process::folder_of(&store);
            terminal::note(terminal::mask_line(&format!("serving {}{waiting}", folder.display())));
            processes.serve(self.concurrency.into(), stop, |moved| {
                report(moved);
                // No process could go far, and each would be tried again and again.
                if unattended.allowance.is_exhausted() {
                    stop.cancel();
                }
            })
        })?;
        Ok(Exit::answer(!spending::tell_shortfall(
            &unattended.options.run,
            "the processes wait for another worker",
        )))
    }
}
