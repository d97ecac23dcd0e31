//! Recording an evaluation, and changing the active revision.

use algal::{Digest, Result};

use super::{Draft, remember};
use crate::adaptation::{self, migrate};
use crate::folder::Edition;
use crate::kernel::{Head, Kernel, refuse};
use crate::stored::{Evaluation, Event, Record, State};

impl Draft<'_, '_> {
    pub(super) fn propose(&mut self, parent: &Head, digest: Digest) -> Result<()> {
        let evaluation: Evaluation = self.kernel.get(digest)?;
        adaptation::replay(self.kernel, parent, &evaluation, &mut self.state.costs.evaluation)?;
        // One that was never run is no alternative.
        if let Some(candidate) = evaluation.verdicts.first().filter(|it| it.validation.is_some()) {
            remember(&mut self.state.retained, candidate.revision);
        }
        self.state.evaluation = Some(digest);
        Ok(())
    }

    pub(super) fn activate(&mut self, parent: &Head, revision: Digest) -> Result<()> {
        let evaluation = accepted(self.kernel, parent, Some(revision))?.0;
        adaptation::replay(
            self.kernel,
            &self.kernel.head(evaluation.parent)?,
            &evaluation,
            &mut Default::default(),
        )?;
        let (old, new) = (self.edition.clone(), self.kernel.edition(revision)?);
        if old.schema.digest != new.schema.digest {
            for (slot, digest) in self.memory.records.clone() {
                let record: Record = self.kernel.get(digest)?;
                if record.schema == old.schema.digest {
                    self.keep(slot, &migrate(self.kernel, (&old, &new), digest, record).or_else(refuse)?)?;
                }
            }
        }
        remember(&mut self.state.earlier, self.state.revision);
        self.switch_to(revision)
    }

    pub(super) fn roll_back(&mut self) -> Result<()> {
        let revision = earlier(&self.state)?;
        self.state.earlier.remove(0);
        let (schema, active) = (self.kernel.edition(revision)?.schema.digest, self.edition.schema.digest);
        for (slot, digest) in self.memory.records.clone().into_iter().filter(|_| schema != active) {
            let record: Record = self.kernel.get(digest)?;
            let original = record.replaces.map(|it| self.kernel.get::<Record>(it)).transpose()?;
            // What was withdrawn since the migration stays so.
            if let Some(original) = original.filter(|it| it.schema == schema && it.kind == record.kind) {
                self.keep(slot, &original)?;
            }
        }
        self.switch_to(revision)
    }

    /// The late result of a revision whose relations have since been migrated, as the others were. Any other stays as it is.
    pub(super) fn brought_forward(&self, own: &Edition, record: Record) -> Result<Record> {
        let mut migrator = self.edition.clone();
        for revision in self.state.earlier.iter().filter(|_| own.schema.digest != self.edition.schema.digest)
        {
            let before = self.kernel.edition(*revision)?;
            if before.schema.digest == own.schema.digest {
                let digest = self.kernel.put(&record)?;
                return Ok(migrate(self.kernel, (own, &migrator), digest, record.clone()).unwrap_or(record));
            }
            if before.schema.digest != self.edition.schema.digest {
                break;
            }
            migrator = before;
        }
        Ok(record)
    }

    fn switch_to(&mut self, revision: Digest) -> Result<()> {
        let new = self.kernel.edition(revision)?;
        if new.schema.digest != self.edition.schema.digest {
            self.state.snapshots.clear();
        }
        for (slot, digest) in self.memory.records.clone() {
            let record: Record = self.kernel.get(digest)?;
            if record.origin.is_some() && new.actor(record.name()).is_none() {
                self.retire(&slot)?;
            } else if record.row().is_some() {
                self.memory.unconfirmed.insert(slot);
            }
        }
        self.state.retained.retain(|it| *it != revision);
        remember(&mut self.state.retained, self.state.revision);
        (self.state.revision, self.edition) = (revision, new);
        Ok(())
    }
}

/// The evaluation that lets a revision be activated from this state, and that revision. By default it is the candidate.
pub(crate) fn accepted(
    kernel: &Kernel,
    head: &Head,
    revision: Option<Digest>,
) -> Result<(Evaluation, Digest)> {
    let Event::Propose { evaluation } = head.state.change.event else {
        return refuse(match head.state.evaluation {
            Some(_) => "the application has changed since its last evaluation; propose again",
            None => "nothing has been proposed",
        });
    };
    let evaluation: Evaluation = kernel.get(evaluation)?;
    let found = evaluation.verdicts.iter().find(|verdict| revision.is_none_or(|it| it == verdict.revision));
    match found.map(|verdict| (verdict.revision, verdict.problems.join("; "))) {
        Some((revision, problems)) if problems.is_empty() => Ok((evaluation, revision)),
        Some((revision, problems)) => refuse(format!("the revision {revision} was not accepted: {problems}")),
        None => refuse("the last evaluation did not try that revision"),
    }
}

/// The revision that a rollback leads to.
pub(crate) fn earlier(state: &State) -> Result<Digest> {
    state.earlier.first().map_or_else(|| refuse("there is no earlier revision to go back to"), |it| Ok(*it))
}
