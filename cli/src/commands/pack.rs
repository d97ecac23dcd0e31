//! `algal pack`.

use std::path::PathBuf;

use algal::store::{Database, DirectoryTransport};

use super::succeed;
use crate::exit::Result;
use crate::files;
use crate::host::{HostFlags, ModulesFlag};
use crate::program::{ProgramArgs, warn_of_objections};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    program: ProgramArgs,
    /// Also write HEX.bundle.json in this folder, where --transports can find it
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    modules: ModulesFlag,
}

impl Args {
    pub(crate) fn run(self, store: Database) -> Result {
        let program = self.program.load()?;
        warn_of_objections(&program);
        let program = HostFlags::from(self.modules).offline(&store)?.link(&program)?;
        let bundle = program.bundle(&store)?.to_value();
        if let Some(folder) = &self.out {
            std::fs::create_dir_all(folder).map_err(files::unwritable(folder))?;
            let path = DirectoryTransport::new(folder).path(program.digest());
            files::write_all(&[(&path, bundle.canonical())], &program.files())?;
        }
        succeed(&bundle)
    }
}
