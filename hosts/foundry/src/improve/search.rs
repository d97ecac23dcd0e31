//! The rounds of a search: choose a parent, have it rewritten, admit that, and measure it.

use algal::{Program, Result, Run};

use super::admission::{Admission, proposal};
use super::splits::Splits;
use super::{Improvement, Lineage, Member, Round, Stop, Verdict};
use crate::crew::{Crew, Halt};
use crate::eval::{Bench, Case, Entrant, Share, Trial, outlast};

/// How many failing cases a proposer sees at once.
const SHOWN: usize = 5;
/// How often in a row a proposer may mend a rejected rewrite, before another parent has its turn.
const REPAIRS: usize = 2;

pub(super) struct Search<'a> {
    pub(super) of: &'a Improvement<'a>,
    pub(super) splits: &'a Splits,
    pub(super) admission: Admission<'a>,
    pub(super) bench: &'a Bench,
    pub(super) proposer: Entrant,
    pub(super) crew: &'a Crew,
    pub(super) lineage: Lineage,
}

impl<'a> Search<'a> {
    /// The lineage so far, and the winner unless that is the original.
    pub(super) fn run(mut self) -> Result<(Lineage, Option<Entrant>)> {
        (self.of.on_round)(&self.lineage);
        let mut last = String::new();
        self.lineage.stop = loop {
            let Some((parent, shown)) = self.choose() else { break Stop::Solved };
            if self.lineage.rounds.len() as u64 >= self.of.rounds {
                break Stop::Rounds;
            }
            match self.round(parent, &shown, &mut last)? {
                Ok(()) => {}
                Err(Halt::Budget) => break Stop::Budget,
                Err(halt) => return Err(halt.into()),
            }
        };
        self.lineage.conclude();
        let Search { lineage, of, .. } = self;
        let winner = Some(lineage.winner)
            .filter(|at| *at > 0)
            .map(|at| of.program.revised(lineage.candidates[at].source()));
        let winner =
            winner.transpose()?.map(|winner| Entrant::new(of.host, &winner, None, &[])).transpose()?;
        Ok((lineage, winner))
    }

    /// A candidate that is kept has turns in proportion to the cases on which it is best, and each turn shows the next
    /// of its failures.
    fn choose(&self) -> Option<(usize, Vec<&'a Case>)> {
        let (Lineage { candidates, rounds, .. }, showable) = (&self.lineage, self.splits.showable());
        let repairs = rounds.iter().rev().take_while(|round| round.verdict == Verdict::Rejected).count();
        if let Some(last) = rounds.last().filter(|_| repairs % (REPAIRS + 1) > 0) {
            return Some((
                last.parent,
                showable.into_iter().filter(|case| last.shown.contains(&case.id)).collect(),
            ));
        }
        let failing = |at: usize| -> Vec<&'a Case> {
            showable.iter().copied().filter(|case| !candidates[at].runs[&case.id].has_passed()).collect()
        };
        let turns = |at: usize| rounds.iter().filter(|round| round.parent == at).count();
        let kept = self.lineage.kept().into_iter().filter(|(at, _)| !failing(*at).is_empty());
        let (parent, _) =
            kept.max_by(|(a, its), (b, other)| (its * (turns(*b) + 1)).cmp(&(other * (turns(*a) + 1))))?;
        let failing = failing(parent);
        let next =
            failing.iter().cycle().skip(turns(parent) * SHOWN % failing.len()).take(SHOWN.min(failing.len()));
        let next: Vec<_> = next.map(|case| &case.id).collect();
        Some((parent, failing.iter().copied().filter(|case| next.contains(&&case.id)).collect()))
    }

    fn round(&mut self, parent: usize, shown: &[&Case], last: &mut String) -> Result<Result<(), Halt>> {
        let brief =
            self.lineage.brief(self.proposer.prepared.program(), &self.lineage.rounds, parent, shown, last);
        let run = match outlast(&self.proposer, &brief, self.crew)? {
            Ok(run) => run,
            Err(halt) => return Ok(Err(halt)),
        };
        *last = proposal(&run).unwrap_or_default();
        let mut round = Round {
            parent,
            shown: shown.iter().map(|case| case.id.clone()).collect(),
            receipt: run.receipt().address(),
            verdict: Verdict::Rejected,
            problems: Vec::new(),
            candidate: None,
        };
        let ending = match self.admit(&run) {
            Ok(program) => self.measure(&program, shown, &mut round)?,
            Err(problems) => {
                round.problems = problems;
                Ok(())
            }
        };
        self.lineage.rounds.push(round);
        (self.of.on_round)(&self.lineage);
        Ok(ending)
    }

    fn admit(&self, run: &Run) -> Result<Program, Vec<String>> {
        let program = self.admission.admit(&proposal(run).map_err(|problem| vec![problem])?)?;
        let sources = program.sources();
        match self.lineage.candidates.iter().any(|known| known.source().trim() == sources[0].1.trim()) {
            true => Err(vec!["this source has been tried already".into()]),
            false => Ok(program),
        }
    }

    /// The cases that were shown come first, so that a rewrite which does not help even them costs little.
    fn measure(&mut self, program: &Program, shown: &[&Case], round: &mut Round) -> Result<Result<(), Halt>> {
        let entrant = Entrant::new(self.of.host, program, None, &[])?;
        let parent = &self.lineage.candidates[round.parent];
        let before = Share::of(shown.iter().map(|case| &parent.runs[&case.id])).score;
        let rest: Vec<&Case> =
            self.splits.open().into_iter().filter(|case| !round.shown.contains(&case.id)).collect();
        let (mut runs, mut ending) = (Vec::<Trial>::new(), Ok(()));
        for cases in [shown, &rest] {
            match self.bench.measure(&[&entrant], cases, self.crew)? {
                Ok(mut trials) => runs.append(&mut trials[0]),
                Err(halt) => {
                    round.problems.push(format!("it was not measured, since {halt}"));
                    ending = Err(halt);
                    break;
                }
            }
            if runs.len() == shown.len() && Share::of(&runs).score <= before {
                round.problems.push("it does no better on the cases that were shown".into());
                break;
            }
        }
        let member = Member::new(entrant.subject, runs, self.splits);
        round.verdict = if member.validation.is_some() { Verdict::Measured } else { Verdict::Discarded };
        round.candidate = Some(self.lineage.candidates.len());
        self.lineage.candidates.push(member);
        Ok(ending)
    }
}
