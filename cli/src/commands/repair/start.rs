//! `algal repair start`.

use std::path::{Path, PathBuf};
use std::time::Duration;

use algal::store::Database;
use algal_repair::{Agent, Limits, Repair, Request, argument_list};
use algal_shepherd::Shepherd;
use clap::{ArgGroup, value_parser};

use crate::commands::workflow::{self, Named, ProgramFlag};
use crate::exit::Result;
use crate::terminal;

#[derive(clap::Args)]
#[command(group(ArgGroup::new("coder").required(true).args(["agent", "acp"])))]
#[command(mut_arg("name", |it| it.help("A name that this store has never used, of a to z, digits and -")))]
pub(super) struct Args {
    #[command(flatten)]
    named: Named,
    /// The git repository, which is only read
    #[arg(long, value_name = "DIR", default_value = ".")]
    repo: PathBuf,
    /// What the agent is to do
    #[arg(long, value_name = "TEXT", required_unless_present = "from_shepherd", allow_hyphen_values = true)]
    task: Option<String>,
    /// Take the task and the commit from this shepherd's `repair` packet; --task adds to it
    #[arg(long, value_name = "NAME", conflicts_with = "commit")]
    from_shepherd: Option<String>,
    /// Start from this commit, and let HEAD move meanwhile [default: HEAD, which must stay]
    #[arg(long, value_name = "REVISION")]
    commit: Option<String>,
    /// A shell command that codes in its current folder, and gets the task on standard input
    #[arg(long, value_name = "COMMAND")]
    agent: Option<String>,
    /// A shell command that starts an ACP agent. It may read and change its checkout's files
    #[arg(long, value_name = "COMMAND")]
    acp: Option<String>,
    /// Grant the ACP agent all else that it asks for too, such as running commands
    #[arg(long, conflicts_with = "agent")]
    acp_allow_all: bool,
    /// A shell command that prints `done` or `failed` for the launch in $ALGAL_OPERATION_KEY
    #[arg(long, value_name = "COMMAND", conflicts_with = "acp")]
    lookup: Option<String>,
    /// A program and its arguments, which must exit with 0. No shell runs it. Repeat it for more
    #[arg(long, value_name = "COMMAND", required = true, value_parser = check)]
    check: Vec<Words>,
    /// Files that the patch may not touch, spelled as in .gitignore. Repeat it for more
    #[arg(long, value_name = "PATH")]
    protect: Vec<String>,
    /// The same, for a path that need not exist
    #[arg(long, value_name = "PATH")]
    forbid: Vec<String>,
    /// How often to give the agent the failing output, and launch it again
    #[arg(long, value_name = "N", default_value_t = 0, value_parser = value_parser!(u8).range(..=15))]
    rounds: u8,
    /// The time for one launch
    #[arg(long, value_name = "TIME", default_value = "30m", value_parser = workflow::length)]
    agent_timeout: Duration,
    /// The time for one check
    #[arg(long, value_name = "TIME", default_value = "10m", value_parser = workflow::length)]
    check_timeout: Duration,
    /// The most that a launch or a check may print
    #[arg(long, value_name = "N", default_value_t = 16 << 20, value_parser = value_parser!(u32).range(1..=256 << 20))]
    max_output_bytes: u32,
    /// The largest patch
    #[arg(long, value_name = "N", default_value_t = 1 << 20, value_parser = value_parser!(u32).range(1..=64 << 20))]
    max_patch_bytes: u32,
    /// The most files that it may change
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = value_parser!(u32).range(1..))]
    max_files: u32,
    #[command(flatten)]
    program: ProgramFlag,
}

/// One flag's value, where clap would take a `Vec` for several.
#[derive(Clone)]
struct Words(Vec<String>);

fn check(line: &str) -> std::result::Result<Words, String> {
    argument_list(line).map(Words).map_err(|error| error.message)
}

impl Args {
    pub(super) fn run(self, store: &Database) -> Result {
        let host = workflow::live(store)?;
        let asked = self.from_shepherd.map(|name| Shepherd::open(&host, &name)?.repair_task()).transpose()?;
        let (its_commit, its_task) = asked.unzip();
        let acp = self.acp.map(|it| Agent::Acp { command: anchored(it), allows_all: self.acp_allow_all });
        let request = Request {
            repo: self.repo,
            commit: self.commit.or(its_commit),
            task: Vec::from_iter(self.task.into_iter().chain(its_task)).join("\n\n"),
            agent: acp.unwrap_or_else(|| Agent::Command(anchored(self.agent.unwrap_or_default()))),
            lookup: self.lookup.map(anchored),
            checks: self.check.into_iter().map(|Words(words)| words).collect(),
            protect: self.protect,
            forbid: self.forbid,
            rounds: self.rounds,
            limits: Limits {
                agent_seconds: self.agent_timeout.as_secs(),
                check_seconds: self.check_timeout.as_secs(),
                output_bytes: self.max_output_bytes,
                patch_bytes: self.max_patch_bytes,
                files: self.max_files,
            },
        };
        if request.leaves_out_changes() {
            terminal::warn(
                "the repository has changes that are not committed, and the repair leaves them out",
            );
        }
        let program = self.program.load(&host, &algal_repair::PROGRAM)?;
        super::conclude(&Repair::start(&host, &self.named.name, program, request)?, self.named.format)
    }
}

/// The command will run in a checkout, but whoever starts it with `./agent` means the file that is here.
fn anchored(script: String) -> String {
    let (first, rest) = script.split_at(script.find(' ').unwrap_or(script.len()));
    let whole = std::path::absolute(first).ok().filter(|_| first.contains('/') && Path::new(first).is_file());
    let quoted = whole.and_then(|path| Some(shlex::try_quote(path.to_str()?).ok()?.into_owned()));
    quoted.map_or(script.clone(), |program| program + rest)
}
