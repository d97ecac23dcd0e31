//! `algal store`.

mod upkeep;

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

use algal::store::{Database, Shelf, Store};
use algal_contract::image::media_type;
use algal_contract::manifest::limits::VALUE_BYTES;
use algal_contract::names::utf16_len;
use algal_contract::{Digest, Error, ErrorCode, Value, json, value};

use super::{example, parse_digest, succeed};
use crate::exit::{Exit, Result, usage};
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
    /// Store a value or an image, and print its digest
    #[command(after_help = example!("algal store put value.json"))]
    Put {
        /// A JSON, PNG, JPEG, WebP or PDF file; - is standard input
        file: PathBuf,
    },
    /// Print a stored value, or an image's bytes
    #[command(after_help = example!("algal store get sha256:HEX"))]
    Get {
        /// The value's digest
        #[arg(value_parser = parse_digest)]
        digest: Digest,
    },
    /// Say whether a value or an image is stored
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
        /// Remove every image that no process holds too
        #[arg(long)]
        images: bool,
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
            Action::Gc { cache, images, output } => {
                return upkeep::collect(&store, cache, images, output.format);
            }
            Action::Backup { folder, output } => return upkeep::backup(&store, &folder, output.format),
            Action::Put { file } => {
                let read = files::read_bytes_or_stdin(&file, files::LARGE, |bytes| match rounding(&bytes) {
                    Err(_) if media_type(&bytes).is_some() => Ok(Err(bytes)),
                    value => value.and_then(loadable).map(Ok),
                })?;
                let value = match read {
                    Ok(value) => value,
                    Err(image) => return put_image(&store, &image),
                };
                // The reference calls this count bytes, and scripts may compare it.
                value!({ "ref": store.put(Shelf::Values, &value)?, "bytes": utf16_len(&value.canonical()) })
            }
            Action::Get { digest } if let Some(bytes) = store.image(digest)? => return print_image(&bytes),
            Action::Get { digest } => store.get(Shelf::Values, digest)?.ok_or_else(|| {
                Error::new(ErrorCode::InputMissing, format!("ref {digest} is not in the store"))
            })?,
            Action::Has { digest } => {
                value!({ "ref": digest, "ok": store.get(Shelf::Values, digest)?.is_some() || store.image(digest)?.is_some() })
            }
        })
    }
}

fn put_image(store: &Database, bytes: &[u8]) -> Result {
    let image = store.put_image(bytes)?;
    store.pin_images_in(&image.into())?;
    succeed(&value!({ "ref": image.digest, "bytes": bytes.len(), "value": image }))
}

fn print_image(bytes: &[u8]) -> Result {
    let mut stdout = io::stdout().lock();
    if stdout.is_terminal() {
        return Err(usage("this is an image; send it to a file with `> FILE`").into());
    }
    terminal::printed(stdout.write_all(bytes).and_then(|()| stdout.flush())).map(|()| Exit::Success)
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
