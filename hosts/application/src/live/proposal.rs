//! Making a candidate, and running its exams.

use algal::store::Shelf;
use algal::{Digest, LoadError, Program, Result, value};
use algal_foundry::Crew;
use algal_foundry::eval::Evaluation;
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
        Ok(self.change(operation, request, |head| {
            let (revision, search) = match put()? {
                Some(revision) => (revision, None),
                None => {
                    self.rewrite(head, candidate, crew).map(|(revision, search)| (revision, Some(search)))?
                }
            };
            if revision == head.state.revision && search.is_none() {
                return refuse("the folder is the active revision; change it, and propose again");
            }
            let found = evaluate(&self.kernel, head, revision, &mut |exam| self.examine(exam, crew))?;
            Ok(Event::Propose { evaluation: self.kernel.put(&stored::Evaluation { search, ..found })? })
        })?)
    }

    fn examine(&self, exam: &Exam, crew: &Crew) -> Result<(Digest, algal_foundry::eval::Report)> {
        let programs = exam.programs.iter().map(|it| self.housed(it)).collect::<Result<Vec<Program>>>()?;
        let scorer = self.housed(exam.scorer)?;
        let evaluation = Evaluation {
            host: &self.host,
            programs: &programs,
            executors: &[],
            cases: &exam.cases,
            scorer: Some(&scorer),
        };
        let report = evaluation.run(crew)?;
        Ok((self.kernel.keep(Shelf::Values, report.document())?, report))
    }

    /// The active revision with the winner of a search in it, and that search. One that finds nothing is recorded too,
    /// for what it cost.
    fn rewrite(&self, head: &Head, candidate: Candidate, crew: &Crew) -> Result<(Digest, Digest)> {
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
        let (lineage, _) = improvement.run(crew)?;
        let mut files = edition.files.clone();
        files.insert(path.into(), lineage.candidates[lineage.winner].source().into());
        // A rewrite that does not fit the application as a whole is no candidate.
        let revision = match Edition::compile(Vec::from_iter(files)) {
            Ok(rewritten) => self.kernel.put_revision(&rewritten, &cases)?,
            Err(_) => head.state.revision,
        };
        Ok((revision, self.kernel.keep(Shelf::Values, lineage.document())?))
    }
}
