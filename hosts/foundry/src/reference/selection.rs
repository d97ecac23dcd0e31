//! Choosing a winner, once or in generations.

use std::collections::BTreeSet;
use std::rc::Rc;

use algal::{Digest, Host, Program, Result, Run, Value, files};

use super::arena::Arena;
use super::closed::{at_most, refusal};
use super::config::{Case, Config, SearchEntry};
use super::generator::Generator;
use super::interface;
use super::report::{
    self, Candidate, Generation, Holdout, Kind, Lineage, MAX_CANDIDATES, Report, SearchReport, Split, Trial,
};
use crate::crew::Crew;
use crate::eval::Entrant;
use crate::sealed::seal;

/// A foundry or, if its config says so, a search.
pub struct Foundry<'a> {
    /// Its store keeps the manifests and the receipts. No write tool of its is ever called.
    pub host: &'a Host,
    /// What to try, and on what.
    pub config: &'a Config,
    /// Hears what a person should know, although the work goes on.
    pub warn: &'a (dyn Fn(&str) + Sync),
}

/// The candidates of one selection, in the order in which they run.
type Population = Vec<Rc<Entrant>>;

struct Selection<'a> {
    config: &'a Config,
    arena: Arena<'a>,
}

impl Foundry<'_> {
    /// Gives the report, with its digest.
    ///
    /// # Errors
    ///
    /// If a program does not suit the cases or cannot run, the generator or the scorer fails, a run is suspended, the
    /// allowance ends or a service is dead. There is no report of only some runs.
    pub fn run(&self, crew: &Crew) -> Result<Value> {
        let Foundry { host, config, warn } = *self;
        let selection = Selection { config, arena: Arena::new(host, &config.path, crew, warn)? };
        selection.run().map_err(files::about(config.path.display()))
    }
}

impl Selection<'_> {
    fn run(mut self) -> Result<Value> {
        let Config { candidates, generator, search, .. } = self.config;
        let feedback_input = search.as_ref().map(|it| it.feedback_input.as_str());
        let generator = generator.as_ref().map(|it| Generator::new(&mut self.arena, it, feedback_input));
        // The listed candidates come first, so that a mistake in one is found before the generator is paid.
        let (generator, listed) = (generator.transpose()?, self.extend(Vec::new(), candidates)?);
        match (generator, search) {
            (Some(generator), Some(search)) => self.search(listed, &generator, search),
            (Some(generator), None) => {
                let (proposals, lineage) = generator.propose(&self.arena, Value::Null)?;
                let population = self.extend(listed, &proposals)?;
                self.conclude(&population, Some(lineage))
            }
            (None, _) => self.conclude(&listed, None),
        }
    }

    fn search(&mut self, listed: Population, generator: &Generator, search: &SearchEntry) -> Result<Value> {
        let (mut survivors, mut generations) = (listed, Vec::new());
        loop {
            let generation = generations.len();
            let about = files::about(format!("generation {generation}"));
            let (proposals, lineage) =
                generator.propose(&self.arena, report::feedback(&generations)).map_err(&about)?;
            let population = self.extend(survivors, &proposals).map_err(&about)?;
            let (candidates, winner) = self.rank(&population).map_err(&about)?;
            let Lineage { generator_digest, receipt_digest } = lineage;
            generations.push(Generation {
                generation,
                generator_digest,
                receipt_digest,
                proposed: proposals.iter().map(Program::digest).collect(),
                candidates,
                promoted: digest(&winner),
            });
            survivors = vec![winner];
            if generations.len() == search.max_generations {
                let finalists = self.extend(survivors, &proposals)?;
                let (contract, result) =
                    (Kind::Search.contract().into(), self.conclude(&finalists, Some(lineage))?);
                return Ok(seal(&SearchReport {
                    contract,
                    generator_digest,
                    generations,
                    result,
                    budget: None,
                }));
            }
        }
    }

    /// A search passes over a program that is there already, and a foundry refuses it.
    fn extend(&mut self, mut population: Population, programs: &[Program]) -> Result<Population> {
        let mut digests = BTreeSet::from_iter(population.iter().map(|it| digest(it)));
        let (new, repeated): (Vec<_>, Vec<_>) = programs.iter().partition(|it| digests.insert(it.digest()));
        let repeated = if self.config.search.is_some() { &[][..] } else { &repeated };
        at_most(MAX_CANDIDATES, digests.len() + repeated.len(), "candidates")?;
        if let Some(program) = repeated.first() {
            let (path, digest) = (program.path().display(), program.digest());
            return Err(refusal(format_args!("{path}: an earlier candidate has the same digest, {digest}")));
        }
        new.iter().try_for_each(|program| self.check_fit(program))?;
        for program in new {
            population.push(self.arena.enter(program)?.into());
        }
        Ok(population)
    }

    fn check_fit(&self, program: &Program) -> Result<()> {
        interface::of(program).map_err(files::about(program.path().display()))?;
        self.config.cases.iter().try_for_each(|case| {
            interface::arguments(program, &case.args)
                .and_then(|_| interface::check_expected(program, &case.expect))
                .map_err(files::about(place(program, case)))
        })
    }

    /// The only place where the holdout runs.
    fn conclude(&self, population: &Population, lineage: Option<Lineage>) -> Result<Value> {
        let (candidates, winner) = self.rank(population)?;
        let report = Report {
            contract: Kind::Foundry.contract().into(),
            candidates,
            promoted: digest(&winner),
            holdout: Holdout::of(self.try_on(&[winner], |split| split == Split::Holdout)?),
            scorer: self.config.scorer.clone(),
            lineage,
            budget: None,
        };
        self.arena.keep_tools(algal::report::document(&report).digest())?;
        Ok(seal(&report))
    }

    /// Each one's figures, and the winner.
    fn rank(&self, population: &Population) -> Result<(Vec<Candidate>, Rc<Entrant>)> {
        let trials = self.try_on(population, |split| split != Split::Holdout)?;
        let rows = population.iter().zip(trials.chunks(trials.len() / population.len()));
        let candidates: Vec<_> =
            rows.map(|(it, row)| Candidate::of(it.prepared.program().manifest(), row.to_vec())).collect();
        let promoted = report::winner(&candidates).manifest_digest;
        let winner = population.iter().find(|it| digest(it) == promoted).expect("it is one of them");
        Ok((candidates, winner.clone()))
    }

    /// One candidate after another, each on the cases in the config's order.
    fn try_on(&self, population: &[Rc<Entrant>], is_wanted: fn(Split) -> bool) -> Result<Vec<Trial>> {
        let Config { cases, scorer, .. } = self.config;
        let cases = Vec::from_iter(cases.iter().filter(|case| is_wanted(case.split)));
        let mut runs = Vec::new();
        for entrant in population {
            for case in &cases {
                runs.push((&**entrant, interface::arguments(entrant.prepared.program(), &case.args)?));
            }
        }
        self.arena.run(&runs, |at, run: &Run| {
            let case = cases[at % cases.len()];
            let args = interface::by_input_names(run.program(), &case.args)?;
            Trial::of((&case.id, case.split), &args, &case.expect, run, scorer.as_ref())
                .map_err(files::about(place(run.program(), case)))
        })
    }
}

fn digest(entrant: &Entrant) -> Digest {
    entrant.prepared.program().digest()
}

fn place(program: &Program, case: &Case) -> String {
    format!("case `{}`, for {}", case.id, program.path().display())
}
