//! `run`, `compare` and `resume`: spending fuel.

use std::ops::ControlFlow;
use std::path::Path;

use platonik::fault::{Code, Result};
use platonik::organism::Organism;
use platonik::save::{Change, Happening, Save};
use platonik::trial::{Experiment, Matchup, Purpose, Standing, Status, Summary, Tally, Trial};
use platonik::world::Ending;

use super::changing::change;
use super::organisms::load;
use crate::flags::{Budget, Changing, Compare, Resume, Run};
use crate::progress;
use crate::reply::{Answer, Report};
use crate::text::{joined, row, table, word};

pub(super) fn run(folder: &Path, flags: &Changing<Run>) -> Result<Answer> {
    let Run { organisms, suite, budget } = &flags.input;
    change(folder, "run", flags, "", |save, change| {
        start(save, change, Purpose::Run { suite: suite.clone() }, load(save, organisms)?, budget)
    })
    .map(Answer::noting_pause)
}

pub(super) fn compare(folder: &Path, flags: &Changing<Compare>) -> Result<Answer> {
    let Compare { child, against, budget } = &flags.input;
    change(folder, "compare", flags, "", |save, change| {
        let child = save.organism(child)?;
        let parents: Vec<_> = child.parents.iter().map(|parent| parent.name.clone()).collect();
        let others = load(save, if against.is_empty() { &parents } else { against })?;
        if others.is_empty() {
            return Err(
                Code::Usage.fault(format!("`{}` has no parents; name a rival with --against", child.name))
            );
        }
        start(save, change, Purpose::Compare {}, [vec![child], others].concat(), budget)
    })
    .map(Answer::noting_pause)
}

pub(super) fn resume(folder: &Path, flags: &Changing<Resume>) -> Result<Answer> {
    let Resume { trial: name, chunk } = &flags.input;
    change(folder, "resume", flags, "", |save, change| {
        let trial = save.trial(name)?;
        match trial.status() {
            Status::Paused => advance(trial, change, *chunk),
            ended => {
                Err(Code::Usage.fault(format!("`{name}` is {}; only a paused trial resumes", word(ended))))
            }
        }
    })
    .map(Answer::noting_pause)
}

fn start(
    save: &Save,
    change: &mut Change,
    purpose: Purpose,
    organisms: Vec<Organism>,
    budget: &Budget,
) -> Result<Summary> {
    let name = change.request_id.clone();
    save.check_free(&name)?;
    let experiment = Experiment::new(&name, purpose, save.world()?.seed, organisms, budget.fuel_limit)?;
    change.record(Happening::Started, &name, &experiment, 0)?;
    advance(Trial { experiment, outcomes: Vec::new() }, change, budget.chunk)
}

fn advance(mut trial: Trial, change: &mut Change, chunk: Option<u32>) -> Result<Summary> {
    let fuel_before = trial.fuel();
    let pause_at = chunk.map(|chunk| trial.outcomes.len().saturating_add(chunk as usize));
    progress::catch_interrupt();
    let mut show = progress::of(trial.experiment.runs().count(), "(Ctrl-C pauses)");
    trial.advance(|done| {
        show(done.len());
        let is_pause = progress::is_cancelled() || pause_at == Some(done.len());
        if is_pause { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    })?;
    let kind = match trial.status() {
        Status::Complete => Happening::Completed,
        Status::Capped => Happening::Capped,
        Status::Paused => Happening::Paused,
    };
    change.record(kind, &trial.experiment.name, &trial.outcomes, trial.fuel() - fuel_before)?;
    trial.summary()
}

impl Report for Summary {
    fn text(&self) -> String {
        let Summary { trial, status, planned, pending, fuel, fuel_limit, .. } = self;
        let mut text = format!("Trial {trial}: {}. Fuel: {fuel} of {fuel_limit}.\n", word(status));
        match status {
            Status::Complete => {}
            Status::Capped => text += "Its fuel ran out before its cases did, so nothing is ranked.\n",
            Status::Paused => {
                text += &format!("{pending} of {planned} cases are left: platonik resume {trial}\n")
            }
        }
        for suite in self.standings.chunk_by(|a, b| a.suite == b.suite) {
            let headings = format!("{}|rank|solved|healthy|cell|place|fuel|unsolved", suite[0].suite);
            text += &format!("\n{}", table(&headings, suite.iter().map(standing)));
        }
        if let Some(first) = self.comparisons.first() {
            let matchup = |it: &Matchup| {
                let ground = if it.on_fuel { " on fuel" } else { "" };
                format!("{}{ground} (+{} -{})", word(it.verdict), it.gained.len(), it.lost.len())
            };
            let rows = (self.comparisons.iter())
                .map(|it| row![it.against, matchup(&it.training), matchup(&it.reserved), word(it.finding)]);
            let headings = format!("{} against|training (cases)|reserved (cases)|improvement", first.child);
            text += &format!("\n{}", table(&headings, rows));
        }
        text + &self.notice.as_ref().map_or("\n".into(), |notice| format!("\n{notice}\n"))
    }
}

fn standing(it: &Standing) -> Vec<String> {
    let [all, healthy, cell, place] = [it.all, it.healthy, it.wounded_cell, it.wounded_place]
        .map(|Tally { solved, of }| format!("{solved}/{of}"));
    let endings = it.endings.iter().filter(|(ending, _)| **ending != Ending::Sorted);
    let pending = Some(("pending", it.all.of - it.endings.values().sum::<usize>())).filter(|it| it.1 > 0);
    let unsolved = endings.map(|(ending, count)| (ending.as_str(), *count)).chain(pending);
    let unsolved = joined(unsolved.map(|(why, count)| format!("{count} {why}")), ", ");
    let rank = it.rank.map_or("-".into(), |rank| rank.to_string());
    row![it.organism, rank, all, healthy, cell, place, it.fuel, unsolved]
}
