//! `algal mailbox`.

use std::path::PathBuf;

use algal::process::{Mailbox, Mailboxes};
use algal::store::Database;
use algal_contract::{Digest, Error, ErrorCode, Value, value};

use super::{example, parse_digest};
use crate::exit::{Exit, Result};
use crate::files;
use crate::report::columns::{Column, table};
use crate::report::receipt::readable;
use crate::terminal::{self, Format};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(subcommand)]
    action: Action,
    /// How to write the answer
    #[arg(long, global = true, default_value = "json")]
    format: Format,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Make a mailbox, and print its two handles
    #[command(after_help = example!("algal mailbox create alerts --max-messages 8"))]
    Create {
        /// Lower-case letters, digits and `-`, starting with a letter
        name: String,
        /// The most messages that may wait in it
        #[arg(long, value_name = "N", default_value_t = 64, value_parser = clap::value_parser!(u64).range(1..=1_024))]
        max_messages: u64,
        /// The size of its largest message
        #[arg(long, value_name = "N", default_value_t = 65_536, value_parser = clap::value_parser!(u64).range(1..=250_000))]
        max_message_bytes: u64,
    },
    /// List the mailboxes
    #[command(after_help = example!("algal mailbox list --format text"))]
    List,
    /// Send a JSON value
    #[command(after_help = example!("algal mailbox send cap:mailbox-send:sha256:HEX message.json"))]
    Send {
        /// The mailbox's send handle, as `create` prints it
        handle: String,
        /// The message; - is standard input
        file: PathBuf,
        /// Sending again with this key delivers nothing [default: random]
        #[arg(long, value_name = "DIGEST", value_parser = parse_digest)]
        idempotency_key: Option<Digest>,
    },
    /// Take the message that has waited longest
    #[command(after_help = example!("algal mailbox receive cap:mailbox-receive:sha256:HEX"))]
    Receive {
        /// The mailbox's receive handle, as `create` prints it
        handle: String,
    },
    /// Disable a handle for good
    #[command(after_help = example!("algal mailbox revoke cap:mailbox-send:sha256:HEX"))]
    Revoke {
        /// A send or receive handle
        handle: String,
    },
}

impl Args {
    pub(crate) fn run(self, store: Database) -> Result {
        let mailboxes = Mailboxes::new(store.clone());
        let (json, text) = match self.action {
            Action::Create { name, max_messages, max_message_bytes } => {
                let made = mailboxes.create(&name, max_messages, max_message_bytes, Mailboxes::random()?)?;
                (
                    made.to_value(),
                    format!("mailbox {name}\n  send:    {}\n  receive: {}", made.send, made.receive),
                )
            }
            Action::List => {
                let all = mailboxes.list()?;
                let folder = crate::process::folder_of(&store).join("mailboxes");
                let listed: Value = all.iter().map(Mailbox::to_value).collect();
                (
                    value!({ "dir": &*folder.to_string_lossy(), "mailboxes": listed }),
                    listing(&mailboxes, &all)?,
                )
            }
            Action::Send { handle, file, idempotency_key } => {
                let message = files::read_exact(&file, files::SMALL, Ok)?;
                let id =
                    mailboxes.send(&handle, &message, idempotency_key.map_or_else(Mailboxes::random, Ok)?)?;
                (value!({ "id": id }), format!("sent {id}"))
            }
            Action::Receive { handle } => {
                return mailboxes.receive_with(&handle, |received| hand_over(received, self.format));
            }
            Action::Revoke { handle } => {
                mailboxes.revoke(&handle)?;
                (value!({ "handle": &handle, "revoked": true }), format!("revoked {handle}"))
            }
        };
        self.format.print(&json, &text)?;
        Ok(Exit::Success)
    }
}

/// A reader that has left counts as a failure here, since the message would be lost.
fn hand_over(received: &Value, format: Format) -> Result {
    let text = match format {
        Format::Json => terminal::json_line(received),
        Format::Text => received.get("message").map(readable).unwrap_or_default() + "\n",
    };
    let unread = || Error::new(ErrorCode::IoFailed, "nothing reads standard output, so the message stays");
    Ok(terminal::deliver(&text, format == Format::Json)?.then_some(Exit::Success).ok_or_else(unread)?)
}

fn listing(mailboxes: &Mailboxes, all: &[Mailbox]) -> Result<String> {
    if all.is_empty() {
        return Ok("no mailboxes".into());
    }
    let waiting =
        all.iter().map(|mailbox| mailboxes.waiting(mailbox)).collect::<algal_contract::Result<Vec<_>>>()?;
    Ok(table(&[
        Column::text("mailbox", all.iter().map(|mailbox| &mailbox.name)),
        Column::figures("waiting", waiting),
        Column::figures("limit", all.iter().map(|mailbox| mailbox.max_messages)),
    ]))
}
