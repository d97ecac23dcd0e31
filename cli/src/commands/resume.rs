//! `algal resume`.

use algal::store::Database;

use super::run::Ending;
use crate::exit::Result;
use crate::host::{ExecutorFlags, HostFlags};
use crate::program::RecordedArgs;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    recorded: RecordedArgs,
    /// Send a request again that was interrupted while a command or a coding agent had it, and may have acted
    #[arg(long)]
    resend: bool,
    #[command(flatten)]
    executors: ExecutorFlags,
    #[command(flatten)]
    ending: Ending,
    #[command(flatten)]
    host: HostFlags,
}

impl Args {
    pub(crate) fn run(self, store: Database) -> Result {
        let (checkpoint, program) = self.recorded.load(&store)?;
        let mut live = self.host.interactive(&self.executors, &store)?.suspendable();
        live.options.resend = self.resend;
        self.ending.prepare(&live)?;
        self.ending.finish(&live.host.resume(&program, &checkpoint, &live.options)?, &live)
    }
}
