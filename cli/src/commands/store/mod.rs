//! `algal store`.

mod upkeep;

use std::path::PathBuf;

use algal::store::{Database, Shelf, Store};
use algal_contract::manifest::limits::VALUE_BYTES;
use algal_contract::names::utf16_len;
use algal_contract::{Digest, Error, ErrorCode, Value, json, value};

use super::{example, parse_digest, succeed};
use crate::exit::Result;
use crate::files;
use crate::terminal::{self, Format};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
#[command(defer = true)]
enum Action {
    /// Store a value and print its digest
    #[command(after_help = example!("algal store put value.json"))]
    Put {
        /// A JSON file; - is standard input
        file: PathBuf,
    },
    /// Print a stored value
    #[command(after_help = example!("algal store get sha256:HEX"))]
    Get {
        /// The value's digest
        #[arg(value_parser = parse_digest)]
        digest: Digest,
    },
    /// Say whether a value is stored
    #[command(after_help = example!("algal store has sha256:HEX"))]
    Has {
        /// The value's digest
        #[arg(value_parser = parse_digest)]
        digest: Digest,
    },
    /// Read the whole store, and report any damage
    #[command(after_help = example!("algal store check --format text"))]
    Check(Output),
    /// Remove what only pruned processes held, and give the space back
    #[command(after_help = example!("algal store gc --cache"))]
    Gc {
        /// Remove every cached answer too
        #[arg(long)]
        cache: bool,
        #[command(flatten)]
        output: Output,
    },
    /// Copy the store as it is at one moment
    #[command(after_help = example!("algal store backup backups/monday"))]
    Backup {
        /// A new folder, which can then be given as --dir
        folder: PathBuf,
        #[command(flatten)]
        output: Output,
    },
}

#[derive(clap::Args)]
struct Output {
    /// How to write the answer
    #[arg(long, default_value = "json")]
    format: Format,
}

impl Args {
    pub(crate) fn run(self, mut store: Database) -> Result {
        succeed(&match self.action {
            Action::Check(output) => return upkeep::check(&store, output.format),
            Action::Gc { cache, output } => return upkeep::collect(&store, cache, output.format),
            Action::Backup { folder, output } => return upkeep::backup(&store, &folder, output.format),
            Action::Put { file } => {
                let value = files::read_bytes_or_stdin(&file, files::LARGE, |text| {
                    rounding(&text).and_then(loadable)
                })?;
                // The reference calls this count bytes, and scripts may compare it.
                value!({ "ref": store.put(Shelf::Values, &value)?, "bytes": utf16_len(&value.canonical()) })
            }
            Action::Get { digest } => store.get(Shelf::Values, digest)?.ok_or_else(|| {
                Error::new(ErrorCode::InputMissing, format!("ref {digest} is not in the store"))
            })?,
            Action::Has { digest } => {
                value!({ "ref": digest, "ok": store.get(Shelf::Values, digest)?.is_some() })
            }
        })
    }
}

/// The format fixes the digest of a number that is rounded, so here one is stored, and pointed out.
fn rounding(text: &[u8]) -> algal_contract::Result<Value> {
    json::parse_exact(text).or_else(|rounded| json::parse(text).inspect(|_| terminal::warn(&rounded.message)))
}

/// The value, if it is small enough for a cell to load.
pub(super) fn loadable(value: Value) -> algal_contract::Result<Value> {
    match value.size() {
        size if size > VALUE_BYTES => {
            let message = format!("the value takes {size} bytes, and the limit is {VALUE_BYTES}");
            Err(Error::new(ErrorCode::BudgetExhausted, message))
        }
        _ => Ok(value),
    }
}
