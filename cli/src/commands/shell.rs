//! `completions`, and the manual pages that a release archive holds.

use std::fs;
use std::path::PathBuf;

use clap::Command;
use clap_complete::Shell;

use crate::exit::{Exit, Result};
use crate::{files, terminal};

#[derive(clap::Args)]
pub(crate) struct Completions {
    /// The shell to write it for
    shell: Shell,
}

#[derive(clap::Args)]
pub(crate) struct ManPages {
    /// Where to write them
    folder: PathBuf,
}

impl Completions {
    pub(crate) fn run(self, mut command: Command) -> Result {
        let (name, mut script) = (command.get_name().to_owned(), Vec::new());
        clap_complete::generate(self.shell, &mut command, name, &mut script);
        terminal::print_source(&String::from_utf8_lossy(&script))?;
        Ok(Exit::Success)
    }
}

impl ManPages {
    pub(crate) fn run(self, command: Command) -> Result {
        let command = command.version(env!("CARGO_PKG_VERSION")).disable_version_flag(true);
        let written =
            fs::create_dir_all(&self.folder).and_then(|()| clap_mangen::generate_to(command, &self.folder));
        written.map_err(files::unwritable(&self.folder))?;
        Ok(Exit::Success)
    }
}
