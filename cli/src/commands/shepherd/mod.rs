//! `algal shepherd`.

mod outline;

use std::env;
use std::path::PathBuf;
use std::time::Duration;

use algal::store::Database;
use algal_contract::{Error, ErrorCode, Map};
use algal_shepherd::{Repository, Request, Shepherd};
use clap::value_parser;

use super::diagram::deliver;
use super::workflow::{self, Copy, Named, Page, ProgramFlag, live, offline};
use super::{example, process};
use crate::exit::{Exit, Result, usage};
use crate::terminal::{self, Format};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
#[command(defer = true)]
enum Action {
    /// Begin to watch a pull request, and poll it once
    #[command(after_help = example!("algal shepherd start pr-7 --repo OWNER/REPO --pr 7 --required-checks test,lint"))]
    Start(Start),
    /// Poll on its timer until there is a verdict, and exit with 1 unless that is `review`
    #[command(after_help = example!("algal shepherd watch pr-7 --format text"))]
    Watch(Named),
    /// Poll if its timer has ended
    #[command(after_help = example!("algal shepherd tick pr-7"))]
    Tick(Named),
    /// Poll now, unless this delivery has been seen
    #[command(after_help = example!("algal shepherd wake pr-7 --delivery 72d3162e"))]
    Wake {
        #[command(flatten)]
        named: Named,
        /// What tells this event from others, such as a webhook's X-GitHub-Delivery
        #[arg(long, value_name = "ID")]
        delivery: String,
    },
    /// Print the latest packet, and ask GitHub nothing
    #[command(after_help = example!("algal shepherd inspect pr-7 --format text"))]
    Inspect(Named),
    /// Replay every poll's verdict
    #[command(after_help = example!("algal shepherd verify pr-7 --format text"))]
    Verify(Named),
    /// Print evidence that verifies anywhere
    #[command(after_help = example!("algal shepherd export pr-7 > evidence.json"))]
    Export(process::Export),
    /// Write a page with the verdict and its reasons
    #[command(after_help = example!("algal shepherd report pr-7 --out pr-7.html"))]
    Report(Page),
    /// Write out the program that decides, with its tests
    #[command(after_help = example!("algal shepherd copy my-shepherd"))]
    Copy(Copy),
}

#[derive(clap::Args)]
#[command(mut_arg("name", |it| it.help("A name that this store has never used, of a to z, digits and -")))]
struct Start {
    #[command(flatten)]
    named: Named,
    /// The repository on GitHub; HOST/OWNER/REPO for another host
    #[arg(long, value_name = "OWNER/REPO")]
    repo: Repository,
    /// The pull request's number
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=i32::MAX.into()))]
    pr: u32,
    /// Checks that must pass besides those of the branch's rules, with commas between them
    #[arg(long, value_name = "NAMES", num_args = 1..)]
    required_checks: Vec<String>,
    /// The program that talks to GitHub
    #[arg(long, value_name = "PATH", default_value = "gh")]
    gh: PathBuf,
    /// The time from one poll to the next
    #[arg(long, value_name = "TIME", default_value = "2m", value_parser = workflow::length)]
    interval: Duration,
    /// The polling budget
    #[arg(long, value_name = "N", default_value_t = 48, value_parser = value_parser!(u8).range(1..=48))]
    max_polls: u8,
    /// Go on with a revision that has moved, in place of ending with `refresh`
    #[arg(long)]
    follow: bool,
    #[command(flatten)]
    program: ProgramFlag,
}

impl Args {
    pub(crate) fn run(self, store: Database) -> Result {
        let open = |name: &str| -> Result<Shepherd> { Ok(Shepherd::open(&offline(&store)?, name)?) };
        let connect = |name: &str| -> Result<Shepherd> { Ok(Shepherd::open(&live(&store)?, name)?) };
        match self.action {
            Action::Start(args) => args.run(&store),
            Action::Watch(Named { name, format }) => watch(connect(&name)?, format),
            Action::Tick(Named { name, format }) => conclude(&connect(&name)?.tick()?, format, Map::new()),
            Action::Wake { named: Named { name, format }, delivery } => {
                let (shepherd, is_new) = connect(&name)?.wake(&delivery)?;
                if !is_new && format == Format::Text {
                    terminal::note("that delivery has been seen before");
                }
                conclude(&shepherd, format, Map::new().with("duplicate", !is_new))
            }
            Action::Inspect(Named { name, format }) => print(&open(&name)?, format, Map::new()),
            Action::Verify(Named { name, format }) => process::print_verified(&open(&name)?.process, format),
            Action::Export(args) => args.run(&store),
            Action::Report(Page { name, out }) => {
                let shepherd = open(&name)?;
                deliver(workflow::page(&shepherd.process, outline::of(&shepherd)?)?, out.as_deref(), &[])
            }
            Action::Copy(args) => args.run(&algal_shepherd::PROGRAM),
        }
    }
}

impl Start {
    fn run(self, store: &Database) -> Result {
        // A later command may be given in another folder, and with another environment.
        let is_path = self.gh.components().count() > 1;
        let gh = std::path::absolute(&self.gh).ok().filter(|_| is_path).unwrap_or(self.gh);
        let mut repo = self.repo;
        repo.host = repo.host.or(env::var("GH_HOST").ok().filter(|host| !host.is_empty()));
        let required_checks = Vec::from_iter(self.required_checks.iter().flat_map(|list| names(list)));
        if required_checks.len() > 100 {
            return Err(usage("--required-checks takes at most 100 names").into());
        }
        let (name, interval_ms) = (self.named.name, self.interval.as_secs() * 1000);
        let (pr, max_polls, follow) = (self.pr, self.max_polls, self.follow);
        let request = Request { name, gh, repo, pr, required_checks, max_polls, interval_ms, follow };
        let host = live(store)?;
        let program = self.program.load(&host, &algal_shepherd::PROGRAM)?;
        conclude(&Shepherd::start(&host, program, request)?, self.named.format, Map::new())
    }
}

/// A job of a matrix is called `test (linux, 3.12)`, so a comma in brackets divides nothing.
fn names(list: &str) -> Vec<String> {
    let mut depth = 0;
    let parts = list.split(|character| {
        depth += i32::from(character == '(') - i32::from(character == ')');
        character == ',' && depth <= 0
    });
    parts.map(str::trim).filter(|name| !name.is_empty()).map(String::from).collect()
}

fn watch(shepherd: Shepherd, format: Format) -> Result {
    let (mut shepherd, mut told) = (shepherd.tick()?, None);
    while shepherd.next_poll().is_some() {
        let line = Some(outline::progress(&shepherd)?);
        if line != told {
            line.iter().for_each(terminal::note);
        }
        (shepherd, told) = (shepherd.advance()?, line);
    }
    conclude(&shepherd, format, Map::new())?;
    Ok(Exit::answer(shepherd.packet()?.is_some_and(|packet| packet.action == "review")))
}

fn print(shepherd: &Shepherd, format: Format, more: Map) -> Result {
    let more =
        shepherd.next_poll().into_iter().fold(more, |more, due| more.with("next_poll", due.to_string()));
    let packet = workflow::packet(&shepherd.process, shepherd.result()?, &more);
    workflow::print(format, packet, || outline::of(shepherd))?;
    Ok(Exit::Success)
}

fn conclude(shepherd: &Shepherd, format: Format, more: Map) -> Result {
    print(shepherd, format, more)?;
    match crate::process::failure(&shepherd.process) {
        Some(failure) => Err(Error::new(ErrorCode::ExprFailed, failure).into()),
        None => Ok(Exit::Success),
    }
}
