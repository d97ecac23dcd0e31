//! `algal resume`.

use algal_runtime::DiskStore;

use super::run::Ending;
use crate::exit::Result;
use crate::host::{ExecutorFlags, HostFlags};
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
        let receipt =
            self.host.run(&mut program, &self.executors, &mut store, |runtime, manifest, store| {
                runtime.resume(&checkpoint, manifest, store)
            })?;
        self.ending.finish(&receipt, &program, &mut store)
    }
}
