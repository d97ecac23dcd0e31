//! `algal improve`.

use std::fs;
use std::path::PathBuf;

use algal::store::Database;
use algal::{Allowance, Error, ErrorCode, Program};
use algal_foundry::Crew;
use algal_foundry::improve::{Budget, Improvement, Lineage, Member, Stop, Verdict, default_proposer};

use super::eval::text::{difference, percent};
use super::eval::{Check, TrialFlags, Trials, load};
use super::example;
use crate::exit::{Exit, Result, usage};
use crate::files;
use crate::program::RootFlag;
use crate::terminal::{self, Format, count, mask_line};

#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true, subcommand_negates_reqs = true)]
pub(crate) struct Args {
    #[command(subcommand)]
    other: Option<Other>,
    /// A .algal file
    #[arg(required = true)]
    program: Option<PathBuf>,
    #[command(flatten)]
    root: RootFlag,
    #[command(flatten)]
    trials: TrialFlags,
    /// The most model calls to make in all. This or --max-cost is required
    #[arg(long, value_name = "N")]
    max_calls: Option<u64>,
    /// The most rewrites to ask for
    #[arg(long, value_name = "N", default_value = "12")]
    rounds: u64,
    /// A program that writes the rewrites [default: the one that `algal improve proposer` prints]
    #[arg(long, value_name = "PROGRAM")]
    proposer: Option<PathBuf>,
    /// Give this executor of algal.toml the proposer's model requests
    #[arg(long, value_name = "NAME")]
    proposer_executor: Option<String>,
    /// The most model calls that one run of a rewrite may make [default: the project's ceiling, else the program's budget]
    #[arg(long, value_name = "N")]
    max_agent_calls: Option<u64>,
    /// Put the winner in the program's file, if it is better
    #[arg(long)]
    write: bool,
}

#[derive(clap::Subcommand)]
enum Other {
    #[command(flatten)]
    Check(Check),
    /// Print the source of the default proposer, to copy and change
    #[command(after_help = example!("algal improve proposer > propose.algal"))]
    Proposer,
}

impl Args {
    pub(crate) fn run(self, store: Database) -> Result {
        match self.other {
            Some(Other::Check(check)) => return check.run(&store),
            Some(Other::Proposer) => {
                return terminal::print_source(default_proposer()).map(|()| Exit::Success);
            }
            None => {}
        }
        let program = load(&self.program.clone().unwrap_or_default(), &self.root)?;
        let proposer = self.proposer.as_ref().map(|path| load(path, &self.root)).transpose()?;
        let programs = Vec::from_iter([&program].into_iter().chain(&proposer));
        let Trials { host, crew, gauge, cases, scorer, inputs } =
            self.trials.read(&programs, &self.root, &store)?;
        let budget = budget(&crew, self.max_calls)?;
        files::targets(self.trials.out.as_deref(), &inputs)?;
        let saved = fs::read(program.path()).ok();

        let improvement = Improvement {
            host: &host,
            program: &program,
            cases: &cases,
            scorer: scorer.as_ref(),
            proposer: proposer.as_ref(),
            proposer_executor: self.proposer_executor.as_deref(),
            budget,
            rounds: self.rounds,
            max_agent_calls: self.max_agent_calls,
            on_round: &|lineage| gauge.note(&mask_line(&news(lineage))),
        };
        let (lineage, spent) = improvement.run(&crew)?;
        drop(gauge);
        let (document, diff) = (lineage.document(), lineage.diff());
        terminal::note(conclusion(&lineage));
        terminal::note(format_args!("spent now: {spent}"));
        self.trials.check_size(&document)?;
        match self.trials.format {
            Format::Json => terminal::print_json(&document)?,
            Format::Text => diff.iter().try_for_each(|diff| terminal::print_source(diff))?,
        }
        files::write_all(
            &Vec::from_iter(self.trials.out.as_deref().map(|path| (path, terminal::json_line(&document)))),
            &inputs,
        )?;
        match (diff, self.write) {
            (Some(_), true) => apply(&program, saved, lineage.candidates[lineage.winner].source())?,
            (Some(_), false) => {
                terminal::note("nothing was written: --write applies the winner, and `patch -p0` this diff")
            }
            (None, _) => {}
        }
        Ok(Exit::Success)
    }
}

/// What `--max-cost` and `--max-calls` let a search spend.
pub(super) fn budget(crew: &Crew, calls: Option<u64>) -> algal::Result<Budget> {
    let cost = crew.options.allowance.as_ref().and_then(Allowance::max_cost);
    if cost.is_none() && calls.is_none() {
        return Err(usage("a search needs a budget: add --max-calls N or --max-cost AMOUNT"));
    }
    Ok(Budget { cost, calls })
}

/// A search takes long enough for someone to edit the file meanwhile.
fn apply(program: &Program, saved: Option<Vec<u8>>, source: &str) -> algal::Result<()> {
    let path = program.path();
    if fs::read(path).ok() != saved {
        let message =
            format!("{} has changed since the search began, so the diff was not applied", path.display());
        return Err(Error::new(ErrorCode::IoFailed, message));
    }
    files::write_all(&[(path, source.into())], &[])
}

fn scores(member: &Member) -> String {
    let [train, validation] =
        [member.train, member.validation].map(|it| it.map_or("-".into(), |it| percent(it.score)));
    format!("training {train}, validation {validation}")
}

pub(super) fn news(lineage: &Lineage) -> String {
    let Some(round) = lineage.rounds.last() else {
        return format!("original: {}", scores(&lineage.candidates[0]));
    };
    let parent =
        if round.parent == 0 { "the original".into() } else { format!("candidate {}", round.parent) };
    let why = round.problems.first().map_or("", String::as_str);
    let verdict = match (round.verdict, round.candidate) {
        (Verdict::Measured, Some(at)) => {
            let kept = lineage.kept().into_iter().find(|(own, _)| *own == at);
            let standing = kept.map_or("best on no case by itself".into(), |(_, wins)| {
                format!("kept, as best on {}", count(wins, "case"))
            });
            format!("candidate {at}, {}; {standing}", scores(&lineage.candidates[at]))
        }
        (Verdict::Rejected, _) => format!("rejected unrun: {why:.300}"),
        _ => format!("discarded: {why}"),
    };
    format!("round {}, from {parent}: {verdict}", lineage.rounds.len())
}

fn conclusion(lineage: &Lineage) -> String {
    let stop = match lineage.stop {
        Stop::Rounds => format!("stopped after {}", count(lineage.rounds.len(), "round")),
        Stop::Budget => "stopped, since the rest of the budget is for the holdout".into(),
        Stop::Solved => "stopped, since no training case is left to learn from".into(),
    };
    let winner = lineage.winner;
    let verdict = match &lineage.holdout {
        None if lineage.rounds.is_empty() && lineage.stop == Stop::Budget => {
            "no rewrite was asked for, and nothing changes; a larger budget goes on from here".into()
        }
        None if winner == 0 => "no better program was found: no rewrite beats the original on the validation cases, so nothing changes".into(),
        None => format!("candidate {winner} won, but the budget did not cover the holdout, so nothing changes; a larger one goes on from here"),
        Some(holdout) => {
            let [old, new] = [0, 1].map(|at| match &holdout.candidates[at] {
                all if all.failed == 0 => percent(all.share.score),
                all => format!("{} ({} failed)", percent(all.share.score), count(all.failed, "run")),
            });
            let ending = if lineage.improved { "" } else { "\nthe winner is no better, so nothing changes" };
            let (cases, difference) = (count(holdout.cases.len(), "case"), difference(&holdout.comparisons[0]));
            format!("holdout of {cases}: the original {old}, candidate {winner} {new}\n{difference}{ending}")
        }
    };
    format!("{stop}\n{verdict}")
}
