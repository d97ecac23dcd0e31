//! Where the candidates and the generator run: one store, one script and one crew for them all.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Mutex;

use algal::contract::manifest;
use algal::{Arguments, Digest, Host, Manifest, Outcome, Prepared, Program, Result, Run, value};

use super::tools::DeclaredTools;
use crate::crew::{Crew, Progress, Turn, locked};
use crate::eval::{Entrant, Subject, as_stored};

/// Hears what a person should know, although the work goes on.
type Warn<'a> = &'a (dyn Fn(&str) + Sync);

pub(super) struct Arena<'a> {
    /// Every program is prepared beside this empty one. As the first, a real one would be warned of the others' keys in
    /// the script.
    anchor: Prepared,
    crew: &'a Crew,
    warn: Warn<'a>,
    unscripted: Mutex<BTreeSet<String>>,
    tools: DeclaredTools,
}

impl<'a> Arena<'a> {
    pub(super) fn new(host: &Host, config: &Path, crew: &'a Crew, warn: Warn<'a>) -> Result<Arena<'a>> {
        let empty =
            value!({ "contract": manifest::CONTRACT, "key": "organism:none", "name": "None", "cells": [] });
        let anchor = host.without_writes().prepare(&Program::from(Manifest::parse(&empty)?).at(config))?;
        Ok(Arena { anchor, crew, warn, unscripted: Mutex::default(), tools: DeclaredTools::default() })
    }

    /// Stores a program, and admits it.
    pub(super) fn enter(&mut self, program: &Program) -> Result<Entrant> {
        let host = self.anchor.host();
        let program = as_stored(host, program)?;
        let prepared = self.anchor.beside(&program)?;
        self.tools.add(host, &program)?;
        Ok(Entrant { prepared, subject: Subject::of(host, &program, None)? })
    }

    /// Makes the runs, starting them in this order, and stores their receipts. `judge` is given each with its position.
    pub(super) fn run<T: Send>(
        &self,
        runs: &[(&Entrant, Arguments)],
        judge: impl Fn(usize, &Run) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let crew = self.crew.fit_for(runs.iter().map(|(entrant, _)| &entrant.prepared))?;
        let progress = Progress { total: runs.len() as u64, ..Progress::default() };
        let state = Mutex::new((Vec::from_iter(runs.iter().map(|_| None)), progress));
        let attempt = |(at, run): &mut (usize, Option<Run>), turn: &Turn| {
            let (entrant, arguments) = &runs[*at];
            let has_ended = entrant.advance(run, arguments.clone(), turn)?;
            if let Some(run) = run.as_ref().filter(|_| has_ended) {
                self.warn_of_unscripted(run);
                let (judged, (all, progress)) = (judge(*at, run)?, &mut *locked(&state));
                all[*at] = Some(judged);
                progress.done += 1;
                progress.failed += u64::from(run.outcome() != Outcome::Complete);
                crew.tell(*progress);
            }
            Ok(has_ended.into())
        };
        let mut jobs = (0..runs.len()).map(|at| (at, None));
        if let Some(halt) = crew.work(|| Ok(jobs.next()), attempt)? {
            return Err(halt.into());
        }
        Ok(locked(&state).0.drain(..).flatten().collect())
    }

    /// Stores what else it takes to verify the report of this digest.
    pub(super) fn keep_tools(&self, report: Digest) -> Result<()> {
        self.tools.keep(self.anchor.host(), report)
    }

    /// A report would show only that the case failed.
    fn warn_of_unscripted(&self, run: &Run) {
        for key in run.unscripted() {
            if locked(&self.unscripted).insert(key.clone()) {
                (self.warn)(&format!("the script has no answer, or none left, under `{key}`"));
            }
        }
    }
}
