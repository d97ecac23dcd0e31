//! The agent of the repair that `prove` kills, and its adapter's lookup.

use std::fs::{self, OpenOptions};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, thread};

use crate::exit::{Exit, Result};
use crate::{files, terminal};

/// In its checkout.
pub(super) const MENDED: (&str, &str) = ("answer.txt", "right");
/// In the case's folder: a line for each launch, and the keys that the adapter can tell of.
pub(super) const LAUNCHES: &str = "launches";
pub(super) const KNOWN: &str = "known";

#[derive(clap::Args)]
pub(super) struct Args {
    root: PathBuf,
    #[arg(long)]
    lookup: bool,
}

impl Args {
    pub(super) fn run(self) -> Result {
        let key = env::var("ALGAL_OPERATION_KEY").unwrap_or_default();
        if self.lookup {
            let known = fs::read_to_string(self.root.join(KNOWN)).unwrap_or_default();
            terminal::print_text(if known.lines().any(|line| line == key) { "done" } else { "unknown" })?;
            return Ok(Exit::Success);
        }
        fs::write(MENDED.0, MENDED.1).map_err(files::unwritable(Path::new(MENDED.0)))?;
        let launches = self.root.join(LAUNCHES);
        let log = OpenOptions::new().create(true).append(true).open(&launches);
        log.and_then(|mut log| log.write_all(format!("{key}\n").as_bytes()))
            .map_err(files::unwritable(&launches))?;
        // It is killed long before.
        thread::sleep(Duration::from_mins(1));
        Ok(Exit::Negative)
    }
}
