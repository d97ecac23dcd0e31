//! `algal chat`.

use std::io::{self, IsTerminal, Write};

use algal::store::Database;
use algal::{Chat, Run};
use algal_contract::{Error, ErrorCode, Value};

use super::run::{keep, tell};
use crate::arguments::ArgumentFlags;
use crate::exit::{Exit, Result, usage};
use crate::host::{ExecutorFlags, HostFlags, Live};
use crate::input::{self, Line};
use crate::program::ProgramArgs;
use crate::report;
use crate::terminal::{self, Format, mask_line};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    program: ProgramArgs,
    #[command(flatten)]
    arguments: ArgumentFlags,
    #[command(flatten)]
    executors: ExecutorFlags,
    /// text prints each reply, json a line for each turn
    #[arg(long, default_value = "text")]
    format: Format,
    #[command(flatten)]
    host: HostFlags,
}

impl Args {
    pub(crate) fn run(self, store: Database) -> Result {
        let program = self.program.load_for_running()?;
        let history = program.history()?;
        if self.arguments.reads_input() {
            return Err(usage(
                "a chat reads its lines from standard input, so no argument can come from there",
            )
            .into());
        }
        let args = self.arguments.read_except(Some(&history), &program, &store)?;
        let live = self.host.interactive(&self.executors, &store)?;
        let mut chat = live.host.chat(&program, args, &live.options)?;
        live.host.check_can_keep()?;
        let mut is_whole = true;
        while let Some(line) = next_line() {
            let turn = Turn::take(&mut chat, line, &live);
            is_whole &= turn.reply.is_ok() && turn.address.is_some();
            if !turn.print(self.format, &live)? || turn.is_out_of_money() {
                break;
            }
        }
        Ok(Exit::answer(is_whole))
    }
}

/// The next that is not blank.
fn next_line() -> Option<Vec<u8>> {
    let prompt = |text: &str| {
        if io::stdin().is_terminal() && io::stderr().is_terminal() {
            _ = io::stderr().write_all(text.as_bytes());
        }
    };
    loop {
        prompt("> ");
        match input::line(None, None) {
            Line::Read(line) if line.trim_ascii().is_empty() => {}
            Line::Read(line) => return Some(line),
            Line::End | Line::TooLate => {
                prompt("\n");
                return None;
            }
        }
    }
}

struct Turn {
    reply: algal_contract::Result<Value>,
    run: Option<Run>,
    /// That of its receipt, once it is stored.
    address: Option<algal_contract::Digest>,
}

impl Turn {
    fn take(chat: &mut Chat, line: Vec<u8>, live: &Live) -> Turn {
        let line =
            String::from_utf8(line).map_err(|_| Error::new(ErrorCode::ParseFailed, "the line is not UTF-8"));
        match line.and_then(|line| chat.say(line.trim_start_matches('\u{feff}'))) {
            Ok(run) => {
                let address = keep(&run, live).inspect_err(|_| report::aftermath::rescue(run.receipt())).ok();
                Turn { reply: run.output(), address, run: Some(run) }
            }
            Err(error) => Turn { reply: Err(error), run: None, address: None },
        }
    }

    fn is_out_of_money(&self) -> bool {
        self.run.as_ref().is_some_and(|run| run.receipt().is_out_of_allowance())
    }

    /// False if nobody reads the replies any more.
    fn print(&self, format: Format, live: &Live) -> Result<bool> {
        let is_read = match (format, &self.reply) {
            (Format::Json, reply) => {
                let line = Value::of_present([
                    ("ok", Some(reply.is_ok().into())),
                    ("reply", reply.as_ref().ok().cloned()),
                    ("error", reply.as_ref().err().map(Error::to_value)),
                    ("receiptDigest", self.address.map(Value::from)),
                ]);
                terminal::deliver(&terminal::json_line(&line), true)?
            }
            (Format::Text, Ok(reply)) => {
                terminal::deliver(&(report::receipt::readable(reply) + "\n"), false)?
            }
            (Format::Text, Err(_)) => true,
        };
        self.run.iter().for_each(|run| tell(run, live, format));
        if let (Format::Text, Err(error)) = (format, &self.reply) {
            let receipt =
                self.address.map(|address| format!("; its receipt is {address}")).unwrap_or_default();
            terminal::note(mask_line(&format!("error: {}", error.message)));
            let next = if self.is_out_of_money() { "ends" } else { "goes on" };
            terminal::note(format_args!("the chat {next} without this turn{receipt}"));
        }
        Ok(is_read)
    }
}
