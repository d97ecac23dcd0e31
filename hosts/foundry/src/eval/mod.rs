//! Scoring programs on the same cases, with a report whose every figure can be worked out again offline.

mod bench;
mod cases;
mod figures;
mod replay;
mod report;
mod statistics;
mod trial;

use algal::{Error, ErrorCode, Host, Program, Result, Value};

pub use self::bench::SCORER_INPUTS;
pub(crate) use self::bench::{Bench, Entrant, as_stored, offered, outlast};
pub use self::cases::{Case, HOLDOUT, TRAIN, VALIDATION, read_cases};
pub(crate) use self::replay::{Replayer, recompute};
pub use self::report::{
    CONTRACT, Candidate, Comparison, Confusion, Report, Share, SourceFile, Subject, Timing, record_tools,
    with_tools,
};
pub use self::trial::Trial;
use crate::crew::Crew;
use crate::sealed::{self, Checked};

/// What to measure.
pub struct Evaluation<'a> {
    /// Its store keeps the receipts. No write of its is ever made.
    pub host: &'a Host,
    /// The first is what the others are compared with.
    pub programs: &'a [Program],
    /// Each program is tried with each of these executors for all its model requests. With none, it runs as usual.
    pub executors: &'a [String],
    /// What each is tried on.
    pub cases: &'a [Case],
    /// Without one, a result must equal what is expected.
    pub scorer: Option<&'a Program>,
}

impl Evaluation<'_> {
    /// Runs every candidate on every case.
    ///
    /// # Errors
    ///
    /// Before any call, if a case does not suit a program or a program cannot run. Later, if the scorer gives no score,
    /// the budget ends or a service is dead: there is no report of only some cases.
    pub fn run(&self, crew: &Crew) -> Result<Report> {
        let bench = Bench::new(self.host, self.scorer, self.cases)?;
        let executors: Vec<_> = self
            .executors
            .iter()
            .map(|name| Some(name.as_str()))
            .chain(self.executors.is_empty().then_some(None))
            .collect();
        let pairs = self
            .programs
            .iter()
            .flat_map(|program| executors.iter().map(move |executor| (program, *executor)));
        let entrants =
            pairs.map(|(program, executor)| Entrant::new(self.host, program, executor, self.cases));
        let entrants = entrants.collect::<Result<Vec<_>>>()?;
        let trials = bench.measure(&Vec::from_iter(&entrants), &Vec::from_iter(self.cases), crew)??;
        let all = || trials.iter().flatten().filter(|trial| trial.result.is_some());
        if let Some(failure) = all()
            .next()
            .and_then(|it| it.scorer_failure.as_ref())
            .filter(|_| all().all(|it| it.scorer_failure.is_some()))
        {
            return Err(Error::new(
                ErrorCode::ScorerInvalid,
                format!("the scorer failed on every case: {}", failure.message),
            ));
        }
        let subjects = entrants.into_iter().map(|entrant| entrant.subject);
        Ok(Report::of(self.cases.to_vec(), bench.scorer_subject(), subjects.zip(trials).collect()))
    }
}

impl Report {
    /// As it is saved: with its digest.
    pub fn document(&self) -> Value {
        sealed::seal(self)
    }
}

/// Replays every run of a report, and works out every figure again.
pub fn verify(host: &Host, document: &Value) -> Result<Checked> {
    let (report, claimed, mut checked) = sealed::open(document, CONTRACT)?;
    if let Some(found) = recompute(host, report, &mut checked) {
        checked.compare("", &claimed, &algal::report::document(&found));
    }
    Ok(checked)
}

/// Reads a report's file, and checks none of its figures.
pub fn read(path: &std::path::Path) -> Result<Report> {
    sealed::open(&sealed::read(path)?, CONTRACT)
        .map(|(report, ..)| report)
        .map_err(algal::files::about(path.display()))
}
