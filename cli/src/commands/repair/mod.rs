//! `algal repair`.

mod outline;
mod start;

use std::io::{self, IsTerminal, Write};

use algal::store::Database;
use algal_contract::{Error, ErrorCode, Map};
use algal_repair::Repair;

use super::diagram::deliver;
use super::workflow::{self, Copy, Named, Page, live, offline};
use super::{example, process};
use crate::exit::{Exit, Result};
use crate::terminal::{self, Format};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
#[command(defer = true)]
enum Action {
    /// Have an agent work on a checkout of its own, and check its patch. This is no sandbox
    #[command(after_help = example!("algal repair start fix-7 --repo . --task 'Fix the rounding' --agent 'my-agent --yes' --check 'make test' --protect tests"))]
    Start(Box<start::Args>),
    /// Go on after a kill or an obstacle, without launching the agent again
    #[command(after_help = example!("algal repair resume fix-7"))]
    Resume(Named),
    /// Print the packet, or say where it has stopped
    #[command(after_help = example!("algal repair inspect fix-7 --format text"))]
    Inspect(Named),
    /// Print the patch, for `git apply`
    #[command(after_help = example!("algal repair patch fix-7 | git apply"))]
    Patch {
        /// The name that it was started under
        name: String,
    },
    /// Replay the verdict, and check the patch against its digest
    #[command(after_help = example!("algal repair verify fix-7 --format text"))]
    Verify(Named),
    /// Print evidence that verifies anywhere
    #[command(after_help = example!("algal repair export fix-7 > evidence.json"))]
    Export(process::Export),
    /// Write a page with the verdict, the checks and the patch
    #[command(after_help = example!("algal repair report fix-7 --out fix-7.html"))]
    Report(Page),
    /// Write out the program that decides, with its tests
    #[command(after_help = example!("algal repair copy my-repair"))]
    Copy(Copy),
}

impl Args {
    pub(crate) fn run(self, store: Database) -> Result {
        let open = |name: &str| -> Result<Repair> { Ok(Repair::open(&offline(&store)?, name)?) };
        match self.action {
            Action::Start(args) => args.run(&store),
            Action::Resume(Named { name, format }) => {
                conclude(&Repair::open(&live(&store)?, &name)?.resume()?, format)
            }
            Action::Inspect(Named { name, format }) => print(&open(&name)?, format).map(|()| Exit::Success),
            Action::Patch { name } => print_patch(&open(&name)?),
            Action::Verify(Named { name, format }) => {
                let repair = open(&name)?;
                repair.patch()?;
                process::print_verified(&repair.process, format)
            }
            Action::Export(args) => args.run(&store),
            Action::Report(Page { name, out }) => {
                let repair = open(&name)?;
                deliver(workflow::page(&repair.process, outline::in_full(&repair)?)?, out.as_deref(), &[])
            }
            Action::Copy(args) => args.run(&algal_repair::PROGRAM),
        }
    }
}

fn print(repair: &Repair, format: Format) -> Result<()> {
    let key = repair.open_launch()?.map(|call| call.idempotency_key.into());
    let checkout = repair.checkout().map(|folder| folder.to_string_lossy().as_ref().into());
    let more = Map::of_present([("key", key), ("checkout", checkout)]);
    let packet = workflow::packet(&repair.process, repair.result()?, &more);
    workflow::print(format, packet, || outline::in_brief(repair))
}

/// With no verdict it is an error, and a script's user is told the ways on as well.
fn conclude(repair: &Repair, format: Format) -> Result {
    print(repair, format)?;
    let Some(packet) = repair.packet()? else {
        if format == Format::Json {
            terminal::note(outline::in_brief(repair)?.text());
        }
        return Err(no_packet(repair).into());
    };
    Ok(Exit::answer(packet.is_for_review()))
}

fn no_packet(repair: &Repair) -> Error {
    let (name, status) = (repair.process.name(), workflow::status(&repair.process));
    Error::new(ErrorCode::EffectSuspended, format!("the repair `{name}` is {status}, and has no verdict"))
}

fn print_patch(repair: &Repair) -> Result {
    let packet = repair.packet()?.ok_or_else(|| no_packet(repair))?;
    let reasons = Vec::from_iter(packet.reasons.iter().map(|reason| &*reason.message)).join("; ");
    let none =
        || Error::new(ErrorCode::StoreMiss, format!("`{}` kept no patch: {reasons}", repair.process.name()));
    let patch = repair.patch()?.ok_or_else(none)?;
    if !packet.is_for_review() {
        terminal::warn(format_args!("this patch was rejected: {reasons}"));
    }
    let mut stdout = io::stdout();
    if stdout.is_terminal() {
        terminal::print_text(&String::from_utf8_lossy(&patch))?;
    } else {
        terminal::printed(stdout.write_all(&patch).and_then(|()| stdout.flush()))?;
    }
    Ok(Exit::Success)
}
