//! `algal resume`.

use algal_runtime::DiskStore;

use super::run::Ending;
use crate::exit::Result;
use crate::host::{ExecutorFlags, HostFlags, Start};
use crate::program::RecordedArgs;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    recorded: RecordedArgs,
    #[command(flatten)]
    executors: ExecutorFlags,
    #[command(flatten)]
    ending: Ending,
    #[command(flatten)]
    host: HostFlags,
}

impl Args {
    pub(crate) fn run(self, mut store: DiskStore) -> Result {
        let (checkpoint, mut program) = self.recorded.load(&store)?;
        self.ending.prepare(&store)?;
        let ran = self.host.run(&mut program, Start::Resumed(&checkpoint), &self.executors, &mut store)?;
        self.ending.finish(&ran, &program, &mut store)
    }
}
