//! The commands for a process that is there: `pending`, `approve`, `deny`, `settle`, `send`, `inspect` and `export`.

use std::path::PathBuf;

use algal::process::Mailboxes;
use algal::relay::{Letter, mailbox_of};
use algal::{Digest, Error, ErrorCode, Value, value};
use algal_cli::kit::{self, Fate, Result, Signer};
use futures::{StreamExt, stream};

use super::{Output, Session, output};
use crate::limits;
use crate::protocol::{self, Document, REPEATED, Stage, Status};

/// How many processes are asked for their questions at once.
const ASKED_AT_ONCE: usize = 16;

#[derive(clap::Args)]
pub struct Pending {
    /// The most questions to show
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = clap::value_parser!(u32).range(1..))]
    limit: u32,
    /// Begin after the process of this name, where the page before ended
    #[arg(long, value_name = "NAME", default_value = "", hide_default_value = true)]
    after: String,
    /// Show them all
    #[arg(long, conflicts_with = "limit")]
    all: bool,
    #[command(flatten)]
    output: Output,
}

#[derive(clap::Args)]
pub struct Inspect {
    /// The process's name
    name: String,
    #[command(flatten)]
    output: Output,
}

#[derive(clap::Args)]
pub struct Decide {
    #[command(flatten)]
    process: Inspect,
    /// The digest that `pending` prints. It stands for one question, and for exactly what that shows
    #[arg(long, value_name = "DIGEST", value_parser = kit::parse_digest)]
    proposal: Digest,
    #[command(flatten)]
    signer: Signer,
}

#[derive(clap::Args)]
pub struct Settle {
    #[command(flatten)]
    process: Inspect,
    #[command(flatten)]
    fate: Fate,
    /// Refuse unless the call is the one with this idempotency key, as `inspect` prints it
    #[arg(long, value_name = "DIGEST", value_parser = kit::parse_digest)]
    key: Option<Digest>,
    #[command(flatten)]
    signer: Signer,
}

#[derive(clap::Args)]
pub struct Send {
    /// A mailbox's handle, or the name of a process that has one mailbox
    handle: String,
    /// The message, as a JSON file; - is standard input
    file: PathBuf,
    /// The same key and message deliver nothing a second time
    #[arg(long, value_name = "DIGEST", value_parser = kit::parse_digest)]
    idempotency_key: Option<Digest>,
    #[command(flatten)]
    output: Output,
}

#[derive(clap::Args)]
pub struct Export {
    #[command(flatten)]
    process: Inspect,
    /// Write the evidence here. With --format text, a summary is printed in its place
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

impl Session {
    /// Does something that a worker must answer.
    fn ask<T>(&self, temporal: &crate::client::Temporal, work: impl Future<Output = T>) -> T {
        self.runtime.block_on(temporal.with_notice(work, &|it| kit::note(&it)))
    }
}

impl Pending {
    pub(super) fn run(self, session: &Session) -> Result {
        let temporal = session.connect()?;
        let mut names = session.runtime.block_on(temporal.asking())?;
        names.retain(|name| *name > self.after);
        let most = if self.all { usize::MAX } else { self.limit as usize };
        let next = names.get(most).and(names.get(most - 1));
        let statuses =
            stream::iter(names.iter().take(most)).map(|name| temporal.read::<Status>(name, Document::Status));
        let (mut questions, mut is_whole) = (Vec::new(), true);
        for status in session.ask(&temporal, statuses.buffered(ASKED_AT_ONCE).collect::<Vec<_>>()) {
            match status.map(|it| it.stage) {
                Ok(Stage::Asking(question)) => questions.push(question),
                Ok(_) => {}
                Err(error) => {
                    kit::note(&error.message);
                    is_whole = false;
                }
            }
        }
        if !self.output.is_for_people(session) {
            let pending = questions.iter().map(output::with_commands).collect();
            kit::print_json(&Value::of_present([
                ("next", next.map(Value::from)),
                ("pending", Some(pending)),
            ]))?;
        } else if !questions.is_empty() {
            kit::print_text(Vec::from_iter(questions.iter().map(output::ask)).join("\n").trim_end())?;
        } else if is_whole {
            kit::print_text("nothing waits for a person")?;
        }
        next.inspect(|last| kit::note(&format!("more are waiting: add --after {last}, or --all")));
        Ok(is_whole)
    }
}

impl Decide {
    pub(super) fn run(self, approve: bool, session: &Session) -> Result {
        let (temporal, Inspect { name, output }, signed) =
            (session.connect()?, self.process, self.signer.sign(()));
        let decide = protocol::Decide { proposal: self.proposal, approve, by: signed.by, note: signed.note };
        if !session.ask(&temporal, temporal.decide(&name, decide))? {
            kit::note(REPEATED);
        }
        output.conclude(session, &temporal, &name, None)
    }
}

impl Settle {
    pub(super) fn run(self, session: &Session) -> Result {
        let (settlement, Inspect { name, output }) = (self.signer.sign(self.fate.read()?), self.process);
        let temporal = session.connect()?;
        let Stage::Uncertain { key, .. } = session.runtime.block_on(temporal.look(&name))?.status.stage
        else {
            return Err(Error::new(
                ErrorCode::CapabilityDenied,
                format!("the process `{name}` has no call to settle"),
            )
            .into());
        };
        let settle = protocol::Settle::new(self.key.unwrap_or(key), settlement);
        limits::check_payload("the answer and the note", &settle)?;
        session.ask(&temporal, temporal.settle(&name, settle))?;
        output.conclude(session, &temporal, &name, None)
    }
}

impl Send {
    pub(super) fn run(self, session: &Session) -> Result {
        let (message, key) =
            (kit::read_message(&self.file)?, self.idempotency_key.map_or_else(Mailboxes::random, Ok)?);
        let (temporal, name) = (session.connect()?, &self.handle);
        let id = session.ask(&temporal, async {
            if let Some(mailbox) = mailbox_of(name) {
                let letter = Letter { mailbox, key, message };
                return temporal.send(&letter).await.map(|()| letter.id());
            }
            let [mailbox] = temporal.look(name).await?.status.mailboxes[..] else {
                return Err(kit::mistake(format_args!(
                    "the process `{name}` has no mailbox, or several; give a handle"
                )));
            };
            let letter = Letter { mailbox, key, message };
            temporal.send_to(name, &letter).await.map(|()| letter.id())
        })?;
        match self.output.is_text() {
            true => kit::print_text(&format!("sent {id}"))?,
            false => kit::print_json(&value!({ "id": id }))?,
        }
        Ok(true)
    }
}

impl Inspect {
    pub(super) fn run(self, session: &Session) -> Result {
        let temporal = session.connect()?;
        let look = session.runtime.block_on(temporal.look(&self.name))?;
        if self.output.is_text() {
            let (status, run) = session.runtime.block_on(output::ended(&temporal, &self.name, look, None))?;
            output::print_text(&status, &status.acts.iter().map(kit::act).collect::<String>(), run.as_ref())?;
        } else {
            output::print_json(&look.status, look.status.head.clone())?;
        }
        Ok(true)
    }
}

impl Export {
    pub(super) fn run(self, session: &Session) -> Result {
        let (temporal, Inspect { name, output }) = (session.connect()?, self.process);
        let evidence = session.runtime.block_on(temporal.replay(&name))?.relay.export()?;
        kit::hand_over_evidence(&evidence, self.out.as_deref(), output.is_text())
    }
}
