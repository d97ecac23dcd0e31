//! One program on one case: running it, and scoring what it gave.

use std::sync::Mutex;
use std::time::Instant;

use algal::store::Store;
use algal::{
    Digest, Error, ErrorCode, Host, Map, Outcome, Prepared, Prices, Program, Result, Run, RunOptions,
    Spending, Value, files,
};
use serde::{Deserialize, Serialize};

use super::{Case, Subject};
use crate::crew::{Crew, Halt, Progress, Tried, Turn, locked};
use crate::result::{self, Failure};

/// One run, and its score.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Trial {
    /// The case's id.
    pub case: String,
    /// Its address in the store.
    pub receipt: Digest,
    /// What the run gave, if anything.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub result: Option<Value>,
    /// Or why not.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failure: Option<Failure>,
    /// From 0 to 1. It has passed with 1.
    pub score: f64,
    /// What the scorer says of it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub feedback: Option<String>,
    /// The address of the scorer's run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scorer_receipt: Option<Digest>,
    /// If that failed, the score is 0.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scorer_failure: Option<Failure>,
    /// What the run's answers cost, whether they were paid for now or before.
    pub spent: Spending,
    /// The same for the scorer's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scorer_spent: Option<Spending>,
    /// How long it took, unless it reused an answer or was interrupted. No replay can check this.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seconds: Option<f64>,
}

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
        let prepared = host.prepare(program)?;
        host.keep_program(program)?;
        Ok(Entrant { prepared, subject: Subject::of(&host, program, executor)? })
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

impl Trial {
    /// All but its time. `scoring` is the scorer's run on the result, if there is a scorer and a result.
    pub(super) fn of(
        case: &Case,
        (run, prices): (&Run, &Prices),
        scoring: Option<(&Run, &Prices)>,
    ) -> Result<Trial> {
        let (result, verdict) = (result::of(run), scoring.map(|(run, _)| result::of(run)));
        let (score, feedback) = match &verdict {
            Some(Ok(verdict)) => read_verdict(verdict).ok_or_else(|| {
                let message = format!(
                    "case `{}`: the scorer gave {:.200}, and must give a boolean, a number from 0 to 1, or {{score, feedback}}",
                    case.id,
                    verdict.canonical()
                );
                Error::new(ErrorCode::ScorerInvalid, message)
            })?,
            Some(Err(_)) => (0.0, None),
            None => (f64::from(result.as_ref() == Ok(&case.expect)), None),
        };
        Ok(Trial {
            case: case.id.clone(),
            receipt: run.receipt().address(),
            failure: result.as_ref().err().cloned(),
            result: result.ok(),
            score,
            feedback,
            scorer_receipt: scoring.map(|(run, _)| run.receipt().address()),
            scorer_failure: verdict.and_then(Result::err),
            spent: prices.of(run.receipt()),
            scorer_spent: scoring.map(|(run, prices)| prices.of(run.receipt())),
            seconds: None,
        })
    }

    /// Whether it has the full score.
    pub fn has_passed(&self) -> bool {
        self.score == 1.0
    }
}

fn read_verdict(verdict: &Value) -> Option<(f64, Option<String>)> {
    let score = verdict.get("score").unwrap_or(verdict);
    let score = score.as_bool().map(f64::from).or(score.as_number()).filter(|it| (0.0..=1.0).contains(it))?;
    let feedback = verdict.get("feedback").and_then(Value::as_str).filter(|it| !it.is_empty());
    Some((score, feedback.map(String::from)))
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
        if !parameter.port.optional && !["args", "expect", "result"].contains(&parameter.name.as_str()) {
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
