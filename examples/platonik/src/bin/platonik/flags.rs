//! The commands and their flags. A change's own flags, as JSON, are what a retry must repeat.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum, value_parser};
use platonik::notebook::MAX_TEXT_BYTES;
use platonik::world::{self, TRAINING};
use schemars::JsonSchema;
use serde::Serialize;

/// JSON holds every sum of fuel up to this exactly.
const MAX_FUEL: u64 = 1_000_000_000_000;

const EXAMPLE: &str = "Example:
  platonik init --world wound --seed 7
  platonik run starter-a starter-b
  platonik observe trial-1 --organism starter-b

Exit status: 0 done, even if a trial failed; 1 refused; 2 bad flags; 130 paused by Ctrl-C.";

/// A laboratory in which cells with tiny policies sort themselves, and are wounded and bred
#[derive(Parser)]
#[command(name = "platonik", version, after_help = EXAMPLE)]
pub(crate) struct Flags {
    /// The folder that holds the save
    #[arg(long, global = true, default_value = ".", value_name = "FOLDER", display_order = 100)]
    pub(crate) dir: PathBuf,
    /// Write the reply, or the error, as JSON
    #[arg(long, global = true, display_order = 100)]
    pub(crate) json: bool,
    #[command(subcommand)]
    pub(crate) command: Command,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Start a world with two baseline organisms
    Init(Changing<Init>),
    /// Show the revision, the organisms, the trials and the latest changes
    Status {
        /// Show the whole journal
        #[arg(long)]
        journal: bool,
    },
    /// Show an organism, a suite, a trial with every case, or a note
    Inspect { name: String },
    /// Keep a written policy as an organism
    Add(Changing<Add>),
    /// Make a chimera of two organisms, or a mutation of one
    Breed(Changing<Breed>),
    /// Try one organism, or a batch of up to eight, on a suite
    Run(Changing<Run>),
    /// Try a child and its parents on the training suite, and then on the reserved one
    Compare(Changing<Compare>),
    /// Go on with a paused trial
    Resume(Changing<Resume>),
    /// Draw one case over time, and explain its recovery, its stall or its turns
    Observe(Observe),
    /// Check a claim about one case, and keep it in the notebook
    Note(Changing<Note>),
    /// Write a trial to a file that replays anywhere
    Export {
        trial: String,
        /// The file to write
        #[arg(long, value_name = "FILE")]
        output: PathBuf,
        /// Replace a file that holds something else
        #[arg(long)]
        force: bool,
    },
    /// Run an exported trial again and compare; it needs no save
    Replay { file: PathBuf },
    /// Describe the commands, policies and claims, or print one JSON Schema
    Schema {
        /// A command, for the schema of its result; or `reply` or `expedition`
        name: Option<String>,
    },
}

#[derive(Args)]
pub(crate) struct Changing<T: Args> {
    #[command(flatten)]
    pub(crate) input: T,
    /// Names this request, and its trial or note. A retry gives the first result [default: a new id]
    #[arg(long, value_name = "ID", value_parser = name)]
    pub(crate) request_id: Option<String>,
    /// Refuse unless the save is at this revision [default: any]
    #[arg(long, value_name = "N")]
    pub(crate) expect_revision: Option<u64>,
}

#[derive(Args, Serialize)]
pub(crate) struct Init {
    /// The kind of world
    #[arg(long, default_value = world::NAME, value_parser = [world::NAME])]
    pub(crate) world: String,
    /// Decides the cases of every suite
    #[arg(long, default_value_t = 1)]
    pub(crate) seed: u32,
}

#[derive(Args, Serialize)]
pub(crate) struct Add {
    /// A pure .algal program; `platonik schema` gives the contract
    #[serde(skip)]
    pub(crate) file: PathBuf,
    /// What to call the organism
    #[arg(long, value_parser = name)]
    pub(crate) name: String,
    /// An organism that it was written from; may be repeated
    #[arg(long = "parent", value_name = "ORGANISM")]
    pub(crate) parents: Vec<String>,
}

#[derive(Args, Serialize)]
pub(crate) struct Breed {
    /// Two organisms for a chimera, or one for a mutation
    #[arg(required = true, num_args = 1..=2)]
    pub(crate) parents: Vec<String>,
    /// How to breed [default: by the number of parents]
    #[arg(long)]
    pub(crate) mode: Option<Mode>,
    /// Decides the child
    #[arg(long, default_value_t = 1)]
    pub(crate) seed: u32,
    /// What to call the child
    #[arg(long, value_parser = name)]
    pub(crate) name: String,
}

#[derive(Clone, Copy, ValueEnum, Serialize)]
pub(crate) enum Mode {
    /// Half of the cells from each parent
    Chimera,
    /// One change in a policy's syntax tree
    Mutation,
}

#[derive(Args, Serialize)]
pub(crate) struct Run {
    #[arg(required = true)]
    pub(crate) organisms: Vec<String>,
    /// The cases
    #[arg(long, default_value = TRAINING, value_parser = world::SUITES)]
    pub(crate) suite: String,
    #[command(flatten)]
    pub(crate) budget: Budget,
}

#[derive(Args, Serialize)]
pub(crate) struct Compare {
    pub(crate) child: String,
    /// Organisms to compare with, with commas between them [default: the child's parents]
    #[arg(long, value_name = "ORGANISM", value_delimiter = ',')]
    pub(crate) against: Vec<String>,
    #[command(flatten)]
    pub(crate) budget: Budget,
}

#[derive(Args, Serialize)]
pub(crate) struct Budget {
    /// Caps all cases of all organisms together [default: the sum of the cases' own limits]
    #[arg(long, value_name = "FUEL", value_parser = value_parser!(u64).range(..=MAX_FUEL))]
    pub(crate) fuel_limit: Option<u64>,
    /// Pause after this many cases, counting each organism's
    #[arg(long, value_name = "CASES", value_parser = value_parser!(u32).range(1..))]
    pub(crate) chunk: Option<u32>,
}

#[derive(Args, Serialize)]
pub(crate) struct Resume {
    pub(crate) trial: String,
    /// Pause again after this many cases
    #[arg(long, value_name = "CASES", value_parser = value_parser!(u32).range(1..))]
    pub(crate) chunk: Option<u32>,
}

#[derive(Args)]
pub(crate) struct Observe {
    pub(crate) trial: String,
    /// What to explain
    #[arg(long, default_value = "recovery")]
    pub(crate) view: View,
    /// Whose case [default: the trial's first organism]
    #[arg(long)]
    pub(crate) organism: Option<String>,
    /// Which case [default: the first that suits the view]
    #[arg(long)]
    pub(crate) case: Option<String>,
    /// Also list the turns of this sweep [default for the view `turns`: the last]
    #[arg(long, value_parser = value_parser!(u16).range(1..))]
    pub(crate) sweep: Option<u16>,
    /// The most sweeps to show, evenly spread
    #[arg(long, default_value_t = 16, value_parser = value_parser!(u16).range(2..))]
    pub(crate) rows: u16,
    /// Also draw the case in this file
    #[arg(long, value_name = "FILE")]
    pub(crate) svg: Option<PathBuf>,
    /// Replace a file that holds something else
    #[arg(long, requires = "svg")]
    pub(crate) force: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum View {
    /// What became of the line after its wound
    Recovery,
    /// The last turns of the neighbours that ended out of order
    Stall,
    /// Every turn of one sweep
    Turns,
}

#[derive(Args, Serialize)]
pub(crate) struct Note {
    /// A Boolean ALGAL expression, such as 'sorted && swaps < 40'; `platonik schema` lists the facts
    #[arg(value_parser = short_text)]
    pub(crate) claim: String,
    /// The trial that it is about
    #[arg(long)]
    pub(crate) trial: String,
    /// The case that it is about
    #[arg(long)]
    pub(crate) case: String,
    /// Whose case [default: the trial's first organism]
    #[arg(long)]
    pub(crate) organism: Option<String>,
    /// Look at the line after this sweep, or at the start for 0 [default: the end]
    #[arg(long)]
    pub(crate) sweep: Option<u16>,
    /// Your own words, which are kept beside the claim and never checked
    #[arg(long, value_name = "TEXT", value_parser = short_text)]
    pub(crate) remark: Option<String>,
}

fn name(text: &str) -> Result<String, &'static str> {
    platonik::name::check(text).map(|()| text.into())
}

fn short_text(text: &str) -> Result<String, String> {
    (text.len() <= MAX_TEXT_BYTES).then(|| text.into()).ok_or(format!("the limit is {MAX_TEXT_BYTES} bytes"))
}
