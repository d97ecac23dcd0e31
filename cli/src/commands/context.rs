//! `algal context`.

use std::path::{Path, PathBuf};

use algal::memory::context;
use algal::store::{Database, Shelf, Store};
use algal_contract::{Digest, Value};

use super::memory::document;
use super::{example, parse_digest, succeed, verdict};
use crate::exit::Result;
use crate::files;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
#[command(defer = true)]
enum Action {
    /// Replace old items by their digests until the rest fits, and store them
    #[command(after_help = example!("algal context compact context.json --max-bytes 4096 > view.json"))]
    Compact {
        /// An algal.context.v1 file; - is standard input
        source: PathBuf,
        /// The most that the list of items may take
        #[arg(long, value_name = "N")]
        max_bytes: usize,
        /// How many of the last items stay as they are
        #[arg(long, value_name = "N", default_value = "4")]
        keep_recent: usize,
    },
    /// Print the item that a view's ref stands for
    #[command(after_help = example!("algal context recall context.json sha256:HEX"))]
    Recall {
        /// An algal.context.v1 file; - is standard input
        source: PathBuf,
        /// The item's digest
        #[arg(value_name = "REF", value_parser = parse_digest)]
        reference: Digest,
    },
    /// Compact again, and compare with a view
    #[command(after_help = example!("algal context verify context.json view.json"))]
    Verify {
        /// An algal.context.v1 file; - is standard input
        source: PathBuf,
        /// What `compact` printed
        view: PathBuf,
    },
}

impl Args {
    pub(crate) fn run(self, mut store: Database) -> Result {
        match self.action {
            Action::Compact { source, max_bytes, keep_recent } => {
                let source = read_source(&source)?;
                let view = context::compact(&source, &context::policy(max_bytes, keep_recent))?;
                for value in context::items(&source)?.into_iter().chain([&source, &view]) {
                    store.put(Shelf::Values, value)?;
                }
                succeed(&view)
            }
            Action::Recall { source, reference } => {
                succeed(&context::recall(&read_source(&source)?, reference)?)
            }
            Action::Verify { source, view: path } => {
                let (source, view) = (read_source(&source)?, document::read(&path, context::SOURCE_BYTES)?);
                verdict(context::verify(&source, &view).map_err(files::about(path.display()))?)
            }
        }
    }
}

fn read_source(path: &Path) -> Result<Value> {
    let source = document::read(path, context::SOURCE_BYTES)?;
    context::items(&source).map_err(files::about(path.display()))?;
    Ok(source)
}
