//! Running programs on cases, and their scorer on what they give.

use std::sync::Mutex;
use std::time::Instant;

use algal::store::Store;
use algal::{Error, ErrorCode, Host, Map, Outcome, Prepared, Program, Result, Run, RunOptions, Value, files};

use super::{Case, Subject, Trial};
use crate::crew::{Crew, Halt, Progress, Tried, Turn, locked};
use crate::result;

/// The parameters that a scorer may have.
pub const SCORER_INPUTS: [&str; 3] = ["args", "expect", "result"];

/// A program that is ready to be tried.
pub(crate) struct Entrant {
    pub(crate) prepared: Prepared,
    pub(crate) subject: Subject,
}

/// Where programs are tried.
pub(crate) struct Bench {
    scorer: Option<Entrant>,
}

struct Job<'a> {
    place: (usize, usize),
    entrant: &'a Entrant,
    case: &'a Case,
    run: Option<Run>,
    scoring: Option<Run>,
    seconds: Option<f64>,
}

impl Entrant {
    /// # Errors
    ///
    /// If it cannot run, or one of the `cases` does not suit it.
    pub(crate) fn new(
        host: &Host,
        program: &Program,
        executor: Option<&str>,
        cases: &[Case],
    ) -> Result<Entrant> {
        for case in cases {
            case.arguments(program).map_err(files::about(format_args!(
                "{}: case `{}`",
                program.path().display(),
                case.id
            )))?;
        }
        let host = executor.into_iter().fold(host.without_writes(), |host, name| host.with_sole_model(name));
        let program = as_stored(&host, program)?;
        Ok(Entrant { prepared: host.prepare(&program)?, subject: Subject::of(&host, &program, executor)? })
    }

    /// Brings `run` to its end, and stores its receipt. False if it was stopped, and must be given again.
    pub(crate) fn advance(
        &self,
        run: &mut Option<Run>,
        arguments: impl algal::IntoArguments,
        turn: &Turn,
    ) -> Result<bool> {
        // A script's queue would lose its place.
        let is_scripted = self.prepared.host().options().overrides.responses.is_some();
        let options = RunOptions {
            cache: turn.options.cache && !is_scripted,
            cache_as_trials: true,
            ..turn.options.clone()
        };
        let run = match run {
            Some(ended) if ended.outcome() != Outcome::Suspended => return Ok(true),
            Some(stopped) => self.prepared.resume(stopped.receipt(), &options).map(|it| run.insert(it))?,
            None => run.insert(self.prepared.run(arguments, &options)?),
        };
        if run.outcome() == Outcome::Suspended && turn.was_stopped() {
            return Ok(false);
        }
        self.prepared.host().store()?.put_receipt(run.receipt()).map(|_| true)
    }
}

/// Stores a program. The written order of a manifest can enter its requests, and a replay will have only the stored one.
pub(crate) fn as_stored(host: &Host, program: &Program) -> Result<Program> {
    host.keep_program(program)?;
    let stored = host.store()?.manifest(program.digest())?.filter(|_| !program.has_source());
    Ok(stored.map_or_else(|| program.clone(), |it| Program::from(it).at(program.path())))
}

/// Makes one run, whatever outages it meets on the way.
pub(crate) fn outlast(entrant: &Entrant, arguments: &Value, crew: &Crew) -> Result<Result<Run, Halt>> {
    let (mut only, run) = (Some(()), Mutex::new(None));
    let attempt =
        |(): &mut (), turn: &Turn| entrant.advance(&mut locked(&run), arguments, turn).map(Tried::from);
    let halt = Crew { jobs: 1, ..crew.clone() }.work(|| Ok(only.take()), attempt)?;
    Ok(halt.map_or_else(|| Ok(locked(&run).take().expect("the one job is done")), Err))
}

/// Those of the `offers` that the program has a parameter for.
pub(crate) fn offered<const N: usize>(program: &Program, offers: [(&'static str, Value); N]) -> Value {
    let parameters = program.parameters();
    offers
        .into_iter()
        .filter(|(name, _)| parameters.iter().any(|it| it.name == *name))
        .collect::<Map>()
        .into()
}

pub(super) fn scorer_arguments(scorer: &Program, case: &Case, result: Value) -> Value {
    offered(scorer, [("args", case.args.clone()), ("expect", case.expect.clone()), ("result", result)])
}

impl Bench {
    pub(crate) fn new(host: &Host, scorer: Option<&Program>, cases: &[Case]) -> Result<Bench> {
        scorer.iter().try_for_each(|scorer| check_scorer(scorer, cases))?;
        Ok(Bench { scorer: scorer.map(|scorer| Entrant::new(host, scorer, None, &[])).transpose()? })
    }

    pub(crate) fn scorer_subject(&self) -> Option<Subject> {
        self.scorer.as_ref().map(|scorer| scorer.subject.clone())
    }

    /// For each entrant, its trial on each case.
    pub(crate) fn measure(
        &self,
        entrants: &[&Entrant],
        cases: &[&Case],
        crew: &Crew,
    ) -> Result<Result<Vec<Vec<Trial>>, Halt>> {
        let crew = crew.fit_for(entrants.iter().copied().chain(&self.scorer).map(|it| &it.prepared))?;
        let progress = Progress { total: (entrants.len() * cases.len()) as u64, ..Progress::default() };
        let state = Mutex::new((vec![vec![None; cases.len()]; entrants.len()], progress));
        // One entrant after another, so that a later one finds the answers that it shares with an earlier one.
        let mut jobs = entrants.iter().enumerate().flat_map(|(row, entrant)| {
            cases.iter().enumerate().map(move |(column, case)| Job {
                place: (row, column),
                entrant,
                case,
                run: None,
                scoring: None,
                seconds: None,
            })
        });
        let attempt = |job: &mut Job, turn: &Turn| {
            let trial = self.attempt(job, turn)?;
            let (is_done, (trials, progress)) = (trial.is_some(), &mut *locked(&state));
            progress.done += u64::from(is_done);
            progress.failed += u64::from(trial.as_ref().is_some_and(|it| it.failure.is_some()));
            trials[job.place.0][job.place.1] = trial;
            crew.tell(*progress);
            Ok(is_done.into())
        };
        let halt = crew.work(|| Ok(jobs.next()), attempt)?;
        let trials = std::mem::take(&mut locked(&state).0);
        Ok(halt.map_or_else(
            || Ok(trials.into_iter().map(|row| row.into_iter().flatten().collect()).collect()),
            Err,
        ))
    }

    fn attempt(&self, job: &mut Job, turn: &Turn) -> Result<Option<Trial>> {
        let began = job.run.is_none().then(Instant::now);
        let has_ended = job.entrant.advance(&mut job.run, &job.case.args, turn)?;
        let Some(run) = job.run.as_ref().filter(|_| has_ended) else { return Ok(None) };
        if let Some(began) = began.filter(|_| run.receipt().effects.iter().all(|effect| !effect.cached)) {
            job.seconds = Some(began.elapsed().as_millis() as f64 / 1000.0);
        }
        if let (Some(scorer), Ok(result)) = (&self.scorer, result::of(run)) {
            let arguments = scorer_arguments(scorer.prepared.program(), job.case, result);
            if !scorer.advance(&mut job.scoring, &arguments, turn)? {
                return Ok(None);
            }
        }
        let scoring = job.scoring.as_ref().zip(self.scorer.as_ref().map(|it| &it.subject.prices));
        let trial = Trial::of(job.case, (run, &job.entrant.subject.prices), scoring)?;
        Ok(Some(Trial { seconds: job.seconds, ..trial }))
    }
}

/// Finds before any call what would fail each of its runs.
fn check_scorer(scorer: &Program, cases: &[Case]) -> Result<()> {
    let refuse = |why: String| {
        Err(Error::new(ErrorCode::ScorerInvalid, format!("{}: {why}", scorer.path().display())))
    };
    for parameter in scorer.parameters() {
        let given = |case: &Case| match parameter.name.as_str() {
            "args" => Some(case.args.clone()),
            "expect" => Some(case.expect.clone()),
            _ => None,
        };
        if !parameter.port.optional && !SCORER_INPUTS.contains(&parameter.name.as_str()) {
            return refuse(format!(
                "a scorer is given `args`, `expect` and `result`, and no `{}`",
                parameter.name
            ));
        }
        for case in cases {
            if let Some(Err(misfit)) =
                given(case).map(|it| parameter.port.check(&it, &format_args!("`{}`", parameter.name)))
            {
                return refuse(format!("case `{}`: {}", case.id, misfit.message));
            }
        }
    }
    Ok(())
}
