//! Making a candidate, and running its exams.

use algal::store::Shelf;
use algal::{Digest, LoadError, Program, Result, RunOptions, Value, value};
use algal_foundry::Crew;
use algal_foundry::eval::{Evaluation, Report};
use algal_foundry::improve::{Budget, Improvement, Lineage};

use super::{Application, Changed, Operation};
use crate::adaptation::{Exam, evaluate};
use crate::folder::{self, Edition, Policy};
use crate::kernel::{Head, refuse};
use crate::stored::{self, Event};

/// Who writes the candidate.
#[derive(Clone, Copy)]
pub enum Candidate<'a> {
    /// A person has: it is the folder as it is now.
    Folder,
    /// The proposer does, by rewriting one program of the active revision.
    Rewrite {
        /// That of a probe, a procedure or a policy that has cases.
        name: &'a str,
        /// For the search.
        budget: Budget,
        /// The most rewrites to ask for.
        rounds: u64,
        /// Hears of each.
        on_round: &'a dyn Fn(&Lineage),
    },
}

impl Application {
    /// Evaluates a candidate against the incumbent and the retained alternatives, and records the verdicts. No write is
    /// made, and nothing is activated.
    pub fn propose(
        &self,
        operation: &Operation,
        candidate: Candidate,
        crew: &Crew,
    ) -> Result<Changed, LoadError> {
        let written = matches!(candidate, Candidate::Folder)
            .then(|| folder::read(&self.folder, &self.host))
            .transpose()?;
        let put =
            || written.as_ref().map(|(edition, cases)| self.kernel.put_revision(edition, cases)).transpose();
        let request = match candidate {
            Candidate::Folder => value!({ "propose": put()?.expect("it has been read") }),
            Candidate::Rewrite { name, rounds, .. } => value!({ "rewrite": name, "rounds": rounds }),
        };
        // If another writer moves the head meanwhile, what has been paid for serves again.
        let (mut search, mut reports) = (None, Vec::<(Value, Report)>::new());
        Ok(self.change(operation, request, |head| {
            // After a kill the head is the same, and so no model is asked again.
            let options =
                RunOptions { cache: true, cache_occasion: Some(head.digest), ..crew.options.clone() };
            let crew = &Crew { options, ..crew.clone() };
            let (revision, lineage) = match put()? {
                Some(revision) if revision == head.state.revision => {
                    return refuse("the folder is the active revision; change it, and propose again");
                }
                Some(revision) => (revision, None),
                None => {
                    let (incumbent, path, lineage) = match search.take() {
                        Some(done) => search.insert(done),
                        None => search.insert(self.search(head, candidate, crew)?),
                    };
                    if *incumbent != head.state.revision {
                        return refuse("another revision was activated during the search; propose again");
                    }
                    (
                        self.rewritten(*incumbent, path, lineage)?,
                        Some(self.kernel.keep(Shelf::Values, lineage.document())?),
                    )
                }
            };
            let mut held = 0;
            let mut examiner = |exam: &Exam| {
                let programs = exam.programs.iter().chain([&exam.scorer]).map(|it| it.identity);
                let paper = value!([programs.collect::<Value>(), algal::report::document(&exam.cases)]);
                if reports.get(held).is_none_or(|(earlier, _)| *earlier != paper) {
                    reports.truncate(held);
                    reports.push((paper, self.examine(exam, crew)?));
                }
                let report = reports[held].1.clone();
                held += 1;
                Ok((self.kernel.keep(Shelf::Values, report.document())?, report))
            };
            let found = evaluate(&self.kernel, head, revision, &mut examiner)?;
            Ok(Event::Propose {
                evaluation: self.kernel.put(&stored::Evaluation { search: lineage, ..found })?,
            })
        })?)
    }

    fn examine(&self, exam: &Exam, crew: &Crew) -> Result<Report> {
        let programs = exam.programs.iter().map(|it| self.housed(it)).collect::<Result<Vec<Program>>>()?;
        let scorer = self.housed(exam.scorer)?;
        let evaluation = Evaluation {
            host: &self.host,
            programs: &programs,
            executors: &[],
            cases: &exam.cases,
            scorer: Some(&scorer),
        };
        evaluation.run(crew)
    }

    /// A search on one program of the active revision, with that revision and the program's file.
    fn search(&self, head: &Head, candidate: Candidate, crew: &Crew) -> Result<(Digest, String, Lineage)> {
        let Candidate::Rewrite { name, budget, rounds, on_round } = candidate else {
            unreachable!("a folder is read")
        };
        let (edition, cases) =
            (self.kernel.edition(head.state.revision)?, self.kernel.cases(head.state.revision)?);
        let (Some(path), Some(own)) = (edition.definition.program(name), cases.get(name)) else {
            return refuse(format!("`{name}` has no cases under `[evaluation.cases]`"));
        };
        if algal::library_source(path).is_some() {
            return refuse(format!(
                "`{name}` is the library's; name a copy in the folder under `[policies]`"
            ));
        }
        let compiled = edition.program(path);
        let [scorer, proposer] = [Policy::Scorer, Policy::Proposer].map(|it| self.housed(edition.policy(it)));
        let improvement = Improvement {
            host: &self.host,
            program: &self.housed(compiled)?,
            cases: own,
            scorer: Some(&scorer?),
            proposer: Some(&proposer?),
            proposer_executor: None,
            budget,
            rounds,
            max_agent_calls: Some(compiled.reach.agent_calls),
            on_round,
        };
        Ok((head.state.revision, path.into(), improvement.run(crew)?.0))
    }

    /// A revision with the winner of a search in it. A search that finds nothing, or nothing that fits the application
    /// as a whole, gives the same revision, and is recorded for what it cost.
    fn rewritten(&self, revision: Digest, path: &str, lineage: &Lineage) -> Result<Digest> {
        let mut files = self.kernel.edition(revision)?.files.clone();
        files.insert(path.into(), lineage.candidates[lineage.winner].source().into());
        let Ok(rewritten) = Edition::compile(Vec::from_iter(files)) else { return Ok(revision) };
        self.kernel.put_revision(&rewritten, &self.kernel.cases(revision)?)
    }
}
