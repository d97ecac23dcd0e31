//! `algal acp`.

use std::io;

use algal::store::Database;
use algal_acp::Agent;
use algal_diagram::unseen;

use crate::arguments::ArgumentFlags;
use crate::exit::{Exit, Result, usage};
use crate::host::{ExecutorFlags, HostFlags, Live};
use crate::program::ProgramArgs;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    program: ProgramArgs,
    #[command(flatten)]
    arguments: ArgumentFlags,
    #[command(flatten)]
    executors: ExecutorFlags,
    #[command(flatten)]
    host: HostFlags,
}

impl Args {
    pub(crate) fn run(self, store: Database) -> Result {
        let program = self.program.load_for_running()?;
        if self.arguments.reads_input() {
            return Err(
                usage("the editor speaks on standard input, so no argument can come from there").into()
            );
        }
        let arguments = self.arguments.read_some(&program, &store)?;
        let Live { host, options, .. } = self.host.live(&self.executors, &store)?;
        Agent { host, program, arguments, options, reveal: unseen::reveal }
            .serve(io::stdin(), io::stdout())?;
        Ok(Exit::answer(true))
    }
}
