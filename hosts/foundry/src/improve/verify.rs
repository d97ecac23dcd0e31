//! Checking a lineage with no model: every run, where each source came from, and who saw which cases.

use algal::{Host, Result, Value};

use super::admission::{proposal, revise};
use super::splits::Splits;
use super::{CONTRACT, Lineage, Member, Verdict};
use crate::eval::{Case, Replayer, recompute};
use crate::sealed::{self, Checked};

/// Replays every run of a search, and works out every decision again.
pub fn verify(host: &Host, document: &Value) -> Result<Checked> {
    let (lineage, claimed, mut checked) = sealed::open::<Lineage>(document, CONTRACT)?;
    let splits = Splits::assign(&lineage.cases)?;
    checked.expect(splits.cases == lineage.cases, || "a case has no split of a search".into());
    if let Some(found) = replay(host, &lineage, &splits, &mut checked) {
        checked.compare("", &claimed, &algal::report::document(&found));
    } else {
        checked.expect(!checked.ok, || "it has no candidate, or a round names one that it lacks".into());
    }
    Ok(checked)
}

/// The lineage that the claimed one's runs give.
fn replay(host: &Host, claimed: &Lineage, splits: &Splits, checked: &mut Checked) -> Option<Lineage> {
    let scorer = match &claimed.scorer {
        Some(subject) => Some(Replayer::new(host, subject, checked)?),
        None => None,
    };
    let mut found = claimed.clone();
    found.candidates.clear();
    for Member { subject, runs, .. } in &claimed.candidates {
        let replayer = Replayer::new(host, subject, checked)?;
        // A run on any other case is left out, and so is found as a difference.
        let met = splits.open().into_iter().filter_map(|case| Some((runs.get(&case.id)?, case)));
        let trials: Vec<_> =
            met.map(|(run, case)| replayer.trial(run, case, scorer.as_ref(), checked)).collect();
        found.candidates.push(Member::new(
            subject.clone(),
            trials.into_iter().collect::<Option<Vec<_>>>()?,
            splits,
        ));
    }
    check_rounds(host, &found, splits, checked)?;
    found.conclude();
    if let Some(holdout) = &claimed.holdout {
        let subjects = [0, found.winner].map(|at| &found.candidates[at].subject);
        let document = algal::report::document;
        let is_fair = holdout.cases.iter().eq(splits.holdout())
            && holdout.candidates.iter().map(|it| document(&it.subject)).eq(subjects.map(document))
            && holdout.scorer.as_ref().map(document) == claimed.scorer.as_ref().map(document);
        checked.expect(is_fair, || {
            "the holdout is not of the original and the winner, on its own cases and with the same scorer"
                .into()
        });
        found.holdout = Some(recompute(host, holdout.clone(), checked)?);
        found.conclude();
    }
    Some(found)
}

/// The proposer was given a parent and its training cases, and nothing else; each candidate is what it gave.
fn check_rounds(host: &Host, lineage: &Lineage, splits: &Splits, checked: &mut Checked) -> Option<()> {
    let proposer = Replayer::new(host, &lineage.proposer, checked)?;
    let original = lineage.candidates.first()?.subject.load(host).ok()?;
    let (showable, mut last, mut born) = (splits.showable(), String::new(), 1);
    for (at, round) in lineage.rounds.iter().enumerate() {
        let name = format!("round {}", at + 1);
        lineage.candidates[..born].get(round.parent)?;
        let shown: Vec<&Case> =
            showable.iter().copied().filter(|case| round.shown.contains(&case.id)).collect();
        checked.expect(shown.len() == round.shown.len(), || {
            format!("{name}: the proposer saw a case that is not for training")
        });
        let brief = lineage.brief(&proposer.program, &lineage.rounds[..at], round.parent, &shown, &last);
        let run = proposer.run(round.receipt, &brief, checked);
        last = proposal(&checked.note(&name, run)?).unwrap_or_default();
        let mut verdict = Verdict::Rejected;
        if let Some(candidate) = round.candidate {
            let member = lineage.candidates.get(born)?;
            let sources = member.subject.sources.iter().map(|file| (file.path.clone(), file.text.clone()));
            let is_proposed =
                candidate == born && revise(&original, &last).is_ok_and(|it| sources.eq(it.sources()));
            checked.expect(is_proposed, || format!("{name}: candidate {candidate} is not what was proposed"));
            verdict = if member.validation.is_some() { Verdict::Measured } else { Verdict::Discarded };
            born += 1;
        }
        checked
            .expect(verdict == round.verdict, || format!("{name}: its verdict does not agree with its runs"));
    }
    checked.expect(born == lineage.candidates.len(), || "a candidate comes from no round".into());
    Some(())
}
