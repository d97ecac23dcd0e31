//! Holding a report against the store.

use std::collections::BTreeSet;
use std::collections::btree_map::{BTreeMap, Entry};
use std::path::Path;

use algal::report::document;
use algal::{Arguments, Digest, Host, Manifest, Outcome, Program, Result, Run, Verifier};

use super::generator::possible_proposals;
use super::interface;
use super::report::{self, Candidate, Generation, Holdout, Lineage, Report, SearchReport, Split, Trial};
use super::scorer::Scorer;
use super::tools::DeclaredTools;
use crate::sealed::Checked;
use crate::stored::{self, mismatch};

/// Each method takes the place in the report of what it checks, up to the member's name.
pub(super) struct Audit<'a> {
    host: &'a Host,
    path: &'a Path,
    scorer: Option<&'a Scorer>,
    tools: DeclaredTools,
    admitted: BTreeMap<Digest, (Program, Verifier)>,
    pub(super) checked: Checked,
}

impl<'a> Audit<'a> {
    /// `result` is the digest of the foundry's report, or of the search's result.
    pub(super) fn new(
        host: &'a Host,
        path: &'a Path,
        result: Digest,
        scorer: Option<&'a Scorer>,
        checked: Checked,
    ) -> Result<Audit<'a>> {
        // A file of the host's that cannot be read is no fault of the report.
        host.verifier(None)?;
        let tools = DeclaredTools::kept(host, result)?;
        Ok(Audit { host, path, scorer, tools, admitted: BTreeMap::new(), checked })
    }

    pub(super) fn foundry(&mut self, place: &str, report: &Report) {
        let Report { candidates, promoted, holdout, lineage, .. } = report;
        self.selection(place, candidates, *promoted, &candidates[0]);
        for (at, trial) in holdout.cases.iter().enumerate() {
            let place = format!("{place}holdout.cases[{at}]");
            self.expect(trial.split == Split::Holdout, &place, "is not of the holdout");
            self.trial(&place, *promoted, trial);
        }
        let found = Holdout::of(holdout.cases.clone()).score();
        self.checked.compare(&format!("{place}holdout"), &document(&holdout.score()), &document(&found));
        let mut ids = BTreeSet::new();
        for Trial { id, .. } in candidates[0].cases.iter().chain(&holdout.cases) {
            self.checked.expect(ids.insert(id), || format!("the case `{id}` is there twice"));
        }
        if let Some(lineage) = lineage {
            let entered = digests(candidates);
            let are_entered = |proposed: &[Digest]| proposed.iter().all(|it| entered.contains(it));
            self.generator(&format!("{place}lineage"), *lineage, are_entered);
        }
    }

    /// The last selection runs afresh, so its winner need not be the last generation's. It must have had the right
    /// candidates.
    pub(super) fn search(&mut self, search: &SearchReport, result: &Report) {
        let SearchReport { generator_digest, generations, .. } = search;
        self.foundry("result.", result);
        let mut generator_runs = Vec::new();
        for (at, it) in generations.iter().enumerate() {
            let place = format!("generations[{at}]");
            self.expect(it.generator_digest == *generator_digest, &place, "has another generator");
            let entered = digests(&it.candidates);
            let is_whole = match generations[..at].last() {
                Some(previous) => entered == population(previous.promoted, &it.proposed),
                None => it.proposed.iter().all(|digest| entered.contains(digest)),
            };
            self.expect(is_whole, &place, "has other candidates than the survivor and the proposals");
            self.selection(&format!("{place}."), &it.candidates, it.promoted, &result.candidates[0]);
            // The format counts the winner's first case once more, in place of a holdout.
            let first = &report::winner(&it.candidates).cases[0];
            self.trial(&format!("{place}.promoted"), it.promoted, first);
            generator_runs.push(self.generator(&place, lineage(it), |proposed| proposed == it.proposed));
        }
        if let Some(runs) = generator_runs.into_iter().collect::<Option<Vec<_>>>() {
            self.expect(
                was_told(&runs, generations),
                "generations",
                "do not give the feedback that the generator had",
            );
        }
        let last = &generations[generations.len() - 1];
        let is_whole = digests(&result.candidates) == population(last.promoted, &last.proposed);
        self.expect(is_whole, "result", "has other candidates than the last winner and the last proposals");
        self.expect(
            result.lineage == Some(lineage(last)),
            "result.lineage",
            "is not the generator's last run",
        );
    }

    /// Every candidate must have met the same cases as the `model`.
    fn selection(&mut self, place: &str, candidates: &[Candidate], promoted: Digest, model: &Candidate) {
        let wins = report::winner(candidates).manifest_digest == promoted;
        self.expect(wins, &format!("{place}promoted"), "does not win under the recorded figures");
        let mut seen = BTreeSet::new();
        for (at, candidate) in candidates.iter().enumerate() {
            let (place, digest) = (format!("{place}candidates[{at}]"), candidate.manifest_digest);
            self.expect(seen.insert(digest), &place, "is there twice");
            self.expect(
                questions(candidate).eq(questions(model)),
                &place,
                "did not meet the same cases as the others",
            );
            let found =
                self.admit(digest).map(|(it, _)| Candidate::of(it.manifest(), candidate.cases.clone()));
            let Some(found) = self.checked.note(&place, found) else { continue };
            self.checked.compare(&place, &candidate.figures(), &found.figures());
            for (at, trial) in candidate.cases.iter().enumerate() {
                let place = format!("{place}.cases[{at}]");
                self.expect(trial.split != Split::Holdout, &place, "is of the holdout");
                self.trial(&place, digest, trial);
            }
        }
    }

    fn trial(&mut self, place: &str, manifest: Digest, claimed: &Trial) {
        let Trial { id, split, args, expect, .. } = claimed;
        let found = self.replay(manifest, claimed.receipt_digest).and_then(|run| {
            interface::check_expected(run.program(), expect)?;
            if *interface::arguments(run.program(), args)?.as_map() != run.receipt().args {
                return Err(mismatch(claimed.receipt_digest, "has other arguments"));
            }
            Trial::of((id, *split), args, expect, &run, self.scorer)
        });
        if let Some(found) = self.checked.note(place, found) {
            self.checked.compare(place, &document(claimed), &document(&found));
        }
    }

    /// The run, if it replays.
    fn generator(&mut self, place: &str, lineage: Lineage, fits: impl Fn(&[Digest]) -> bool) -> Option<Run> {
        let replayed = self.replay(lineage.generator_digest, lineage.receipt_digest);
        let run = self.checked.note(place, replayed)?;
        let lists = possible_proposals(&run);
        let proposes = lists.iter().any(|list| fits(&Vec::from_iter(list.iter().map(Manifest::digest))));
        let is_complete = run.outcome() == Outcome::Complete;
        self.expect(proposes && is_complete, place, "names a run that did not propose these candidates");
        Some(run)
    }

    fn replay(&mut self, manifest: Digest, address: Digest) -> Result<Run> {
        let receipt = stored::receipt(self.host, address)?;
        if receipt.manifest_digest != manifest {
            return Err(mismatch(address, "is of another manifest"));
        }
        self.admit(manifest)?;
        let (program, verifier) = &self.admitted[&manifest];
        stored::replay(verifier, address, &receipt, &mut self.checked)?;
        Run::new(program, receipt)
    }

    fn admit(&mut self, digest: Digest) -> Result<&(Program, Verifier)> {
        match self.admitted.entry(digest) {
            Entry::Occupied(known) => Ok(known.into_mut()),
            Entry::Vacant(new) => {
                let program = self.tools.give_to(stored::program(self.host, digest)?.at(self.path))?;
                let verifier = self.host.verifier(Some(&program))?;
                Ok(new.insert((program, verifier)))
            }
        }
    }

    fn expect(&mut self, holds: bool, place: &str, fault: &str) {
        self.checked.expect(holds, || format!("{place} {fault}"));
    }
}

/// Whether the generator's runs differ in one input alone, which holds the feedback. A report does not name it.
fn was_told(runs: &[Run], generations: &[Generation]) -> bool {
    let (first, Ok(interface)) = (runs[0].receipt(), interface::of(runs[0].program())) else { return false };
    let Ok(fixed) = Arguments::by_cell((&first.args).into()) else { return false };
    let targets = || interface.inputs.iter().map(|(_, target)| target);
    targets().any(|target| {
        // An argument under a later name for the same port may have taken the feedback's place.
        let is_shared = targets().filter(|other| *other == target).count() > 1;
        is_shared
            || runs.iter().enumerate().all(|(at, run)| {
                let mut told = fixed.clone();
                told.set(target, report::feedback(&generations[..at]));
                *told.as_map() == run.receipt().args
            })
    })
}

/// What a candidate was asked, without what it answered.
fn questions(candidate: &Candidate) -> impl Iterator<Item: PartialEq> {
    candidate.cases.iter().map(|it| (&it.id, it.split, &it.args, &it.expect))
}

fn digests(candidates: &[Candidate]) -> Vec<Digest> {
    candidates.iter().map(|it| it.manifest_digest).collect()
}

fn population(survivor: Digest, proposed: &[Digest]) -> Vec<Digest> {
    let mut seen = BTreeSet::new();
    [survivor].iter().chain(proposed).copied().filter(|it| seen.insert(*it)).collect()
}

fn lineage(generation: &Generation) -> Lineage {
    Lineage { generator_digest: generation.generator_digest, receipt_digest: generation.receipt_digest }
}
