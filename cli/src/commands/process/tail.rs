//! `process tail`.

use std::thread;
use std::time::Duration;

use algal::process::Ended;
use algal::store::Database;

use super::Output;
use crate::exit::{Exit, Result};
use crate::{process, terminal};

const POLL: Duration = Duration::from_millis(100);
const PAGE: u32 = 1_000;

#[derive(clap::Args)]
pub(super) struct Args {
    /// Follow only this process, from its first event until it ends
    name: Option<String>,
    /// With no name, begin with this many earlier events
    #[arg(short = 'n', long, value_name = "N", default_value_t = 20, conflicts_with_all = ["name", "after"])]
    last: u32,
    /// Begin after the event with this id
    #[arg(long, value_name = "ID")]
    after: Option<u64>,
    /// Print what has happened, and wait for no more
    #[arg(long)]
    no_follow: bool,
    #[command(flatten)]
    output: Output,
}

impl Args {
    pub(super) fn run(self, store: &Database) -> Result {
        let (processes, output, name) =
            (super::stored(store)?, self.output.for_people(), self.name.as_deref());
        let mut has_ended =
            name.map(|name| processes.open(name)).transpose()?.is_some_and(|it| it.has_ended());
        let mut after = match self.after {
            Some(id) => id.try_into().unwrap_or(i64::MAX),
            None if name.is_some() => 0,
            None => processes.before_last_events(self.last)?,
        };
        if !store.exists()? {
            terminal::note(super::nothing("no events yet", store));
        }
        loop {
            let events = processes.events(name, after, PAGE)?;
            for event in &events {
                let line = if output.is_text() {
                    process::event_line(event)
                } else {
                    terminal::json_line(&event.to_value())
                };
                if !terminal::deliver(&line, !output.is_text())? {
                    return Ok(Exit::Success);
                }
                (after, has_ended) = (
                    event.id,
                    has_ended || (name.is_some() && Ended::ALL.map(Ended::as_str).contains(&&*event.kind)),
                );
            }
            if events.len() < PAGE as usize {
                if self.no_follow || has_ended {
                    return Ok(Exit::Success);
                }
                thread::sleep(POLL);
            }
        }
    }
}
