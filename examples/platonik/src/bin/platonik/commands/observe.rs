//! `observe`: one case of a trial, run again to be drawn and explained.

use std::path::Path;

use platonik::fault::{Code, Result};
use platonik::observation::{self, Recovery, StuckPair, Turn};
use platonik::organism::label;
use platonik::picture;
use platonik::save::Save;
use platonik::trial::{Frame, Outcome, Trace, Trial};
use platonik::world::{Activation, Case, Ending, RESERVED, RESERVED_NOTICE, Senses};
use schemars::JsonSchema;
use serde::Serialize;

use crate::files;
use crate::flags::{Observe, View};
use crate::reply::{Answer, Report};
use crate::text::{joined, row, table};

/// One case over time.
#[derive(Serialize, JsonSchema)]
pub(super) struct Observation {
    trial: String,
    view: View,
    case: Case,
    outcome: Outcome,
    /// Each policy's label, and the organism in which it first appeared.
    policies: Vec<(char, String)>,
    /// The clustering of a random order, as a percentage.
    clustering_by_chance: usize,
    /// At most `--rows` sweeps, with the first and the last.
    frames: Vec<Frame>,
    /// In the view `recovery`, if a wound struck.
    recovery: Option<Recovery>,
    /// In the view `stall`, the first six.
    stuck_pairs: Vec<StuckPair>,
    /// The last sweep in which a cell moved, or 0.
    last_move: u16,
    /// Those of `--sweep`, in order. If a policy overran, by default those of the last sweep.
    turns: Vec<Turn>,
    /// The file that was drawn.
    svg: Option<String>,
    /// What to know of the reserved set, if the case is from it.
    notice: Option<&'static str>,
}

pub(super) fn observe(folder: &Path, flags: &Observe) -> Result<Answer> {
    let save = Save::open(folder)?;
    let trial = save.trial(&flags.trial)?;
    let (trace, is_reserved) = choose(&trial, flags)?;
    let last = trace.end().sweep;
    let sweep = flags
        .sweep
        .or((flags.view == View::Turns || trace.outcome.ending == Ending::Overran).then_some(last));
    if sweep > Some(last) {
        return Err(Code::NotFound.fault(format!("`{}` ended in sweep {last}", trace.case.name)));
    }
    if let Some(path) = &flags.svg {
        files::write(path, &picture::svg(&trace, &flags.trial), flags.force)?;
    }
    let observation = Observation {
        trial: flags.trial.clone(),
        view: flags.view,
        policies: (0..).map(label).zip(trace.organism.genomes.iter().map(|it| it.name.clone())).collect(),
        clustering_by_chance: trace.clustering_by_chance(),
        frames: trace.sample(flags.rows.into()),
        recovery: Recovery::of(&trace, &trial).filter(|_| flags.view == View::Recovery),
        stuck_pairs: if flags.view == View::Stall { observation::stuck_pairs(&trace)? } else { Vec::new() },
        last_move: trace.last_move(),
        turns: sweep.map(|sweep| observation::turns(&trace, sweep)).transpose()?.unwrap_or_default(),
        svg: flags.svg.as_ref().map(|path| path.display().to_string()),
        notice: is_reserved.then_some(RESERVED_NOTICE),
        case: trace.case,
        outcome: trace.outcome,
    };
    Ok(Answer::of(&observation, Some(save.revision())))
}

/// The case that was asked for, or the first that best suits the view; and whether it is a reserved one.
fn choose(trial: &Trial, flags: &Observe) -> Result<(Trace, bool)> {
    let runs: Vec<_> = trial.experiment.runs().collect();
    let unfitness = |&index: &usize| {
        let outcome = trial.outcomes.get(index).filter(|outcome| outcome.trace.is_some());
        let (is_healthy, is_solved) = (runs[index].1.wound.is_none(), outcome.is_some_and(|it| it.solved));
        match flags.view {
            View::Recovery => [outcome.is_none(), is_healthy, !is_solved],
            View::Stall => [outcome.is_none(), is_solved, false],
            View::Turns => [outcome.is_none(), false, false],
        }
    };
    let candidates = trial.experiment.select(flags.organism.as_deref(), flags.case.as_deref())?;
    let index = candidates.into_iter().min_by_key(unfitness).unwrap_or_default();
    let (suite, case, _) = runs[index];
    let not_run = || {
        Code::NotFound.fault(format!("`{}` was not run in `{}`, so it has no trace", case.name, flags.trial))
    };
    Ok((trial.trace(index)?.ok_or_else(not_run)?, suite.name == RESERVED))
}

impl Report for Observation {
    fn picture(&self) -> String {
        picture::terminal(&self.frames)
    }

    fn text(&self) -> String {
        let Outcome { organism, case, ending, sweeps, swaps, failed_actions, fuel, .. } = &self.outcome;
        let mut text = format!(
            "\n{organism} on {case} in {}: {}. Sweeps: {sweeps}. Swaps: {swaps}. Failed actions: {failed_actions}. \
             Fuel: {fuel}.\nWound: {}. Policies: {}.\n",
            self.trial,
            ending.as_str(),
            self.case.wound.map_or("none".into(), |wound| wound.to_string()),
            joined(self.policies.iter().map(|(label, name)| format!("{label} is {name}")), ", "),
        );
        if self.policies.len() > 1 {
            text += &format!("By chance, clustering would be {}%.\n", self.clustering_by_chance);
        }
        text.extend(self.recovery.iter().map(recovery));
        if self.view == View::Stall && self.last_move + 1 < *sweeps {
            text +=
                &format!("No cell moved after sweep {}, though registers still changed.\n", self.last_move);
        }
        for StuckPair { place, values: [left, right], last_turns } in &self.stuck_pairs {
            text += &format!("\n{left} at place {place} is still before {right}.");
            text += &match &last_turns[..] {
                [] => " Neither had a turn.\n".into(),
                some => format!(" Their last turns:\n{}", turns(some)),
            };
        }
        if self.view == View::Stall && self.stuck_pairs.is_empty() {
            text += "No neighbours ended out of order.\n";
        }
        if !self.turns.is_empty() {
            text += &format!("\n{}", turns(&self.turns));
        }
        text.extend(self.notice.map(|notice| format!("{notice}\n")));
        text.extend(self.svg.iter().map(|file| format!("Drawn in {file}.\n")));
        text
    }
}

fn recovery(it: &Recovery) -> String {
    let verdict = match it.recovered {
        Some(true) => "It recovered",
        Some(false) if it.inversions_at_end == 0 => {
            "It was in order, but ran out of fuel before that sweep ended"
        }
        Some(false) => "It did not recover",
        None => "Whether it would recover is not known",
    };
    let control =
        it.healthy_control.as_ref().map_or(String::new(), |Outcome { ending, sweeps, fuel, .. }| {
            format!("With no wound: {}. Sweeps: {sweeps}. Fuel: {fuel}.\n", ending.as_str())
        });
    format!(
        "{verdict}: pairs out of order went from {} to {}. Turns missed: {}. Moves by neighbours: {}.\n{control}",
        it.inversions_at_wound, it.inversions_at_end, it.missed_turns, it.carried
    )
}

fn turns(turns: &[Turn]) -> String {
    let rows = turns.iter().map(|Turn { activation, policy, account }| {
        let Activation { sweep, cell, place, senses: Senses { value, left, right, a, b }, fuel, .. } =
            activation;
        row![sweep, cell, policy, place, left, value, right, a, b, fuel, account.replace('\n', " ")]
    });
    table("sweep|cell|policy|place|left|value|right|a|b|fuel|what it did", rows)
}
