//! The status of a goal or a procedure.

use algal::{Digest, ErrorCode, Result, Value, value};
use serde::Serialize;

use super::{Beliefs, Sight};
use crate::folder::{Entry, Row};
use crate::stored::{Kind, Status};

/// How one goal or procedure stands.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Standing {
    /// Its name.
    pub name: String,
    /// Otherwise it is a procedure.
    #[serde(skip)]
    pub is_goal: bool,
    /// What the rest comes to.
    pub status: Status,
    /// What its query proves from the current observations.
    pub rows: Vec<Finding>,
    /// What its opposing query does.
    pub against: Vec<Value>,
    /// The probes that it depends on, and that have no current record.
    pub waits_for: Vec<String>,
    /// Why it is exhausted, or has failed.
    pub reason: Option<String>,
}

/// One row of a query.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Finding {
    /// By the names of its variables.
    pub row: Value,
    /// The key of its proof.
    pub proof: Digest,
    /// Whether a row of the opposing query agrees with it on every variable that they share.
    pub is_opposed: bool,
}

impl Beliefs<'_> {
    pub(crate) fn standings(&self) -> Vec<Standing> {
        let entries = self.edition.definition.entries();
        entries.map(|(table, name, entry)| self.standing(name, table == "goals", entry)).collect()
    }

    fn standing(&self, name: &str, is_goal: bool, entry: &Entry) -> Standing {
        let lacks_record =
            |probe: &&String| !matches!(self.outlook(probe).status, Sight::Current | Sight::Withdrawn);
        let waits_for = Vec::from_iter(entry.probes.iter().filter(lacks_record).cloned());
        let (status, reason, (rows, against)) = match self.findings(entry, false) {
            Ok((rows, against)) => {
                let (status, reason) = self.judge(entry, &rows, !against.is_empty(), &waits_for);
                (status, reason, (rows, against))
            }
            Err(error) if error.code == ErrorCode::BudgetExhausted => {
                (Status::Exhausted, Some(error.message), Default::default())
            }
            Err(error) => (Status::Failed, Some(error.message), Default::default()),
        };
        Standing { name: name.into(), is_goal, status, rows, against, waits_for, reason }
    }

    /// The rows of its query, and those of its opposing one.
    pub(crate) fn findings(&self, entry: &Entry, with_stale: bool) -> Result<(Vec<Finding>, Vec<Value>)> {
        let rows = |path: &str| {
            let rules = self.edition.rules(path);
            rules.rows(&self.snapshot(rules, with_stale))
        };
        let against = entry.unless.as_deref().map(rows).transpose()?.unwrap_or_default();
        let finding = |row: Row| Finding {
            is_opposed: against.iter().any(|other| other.agrees_with(&row)),
            row: row.fields.into(),
            proof: row.proof,
        };
        let found = rows(&entry.when)?.into_iter().map(finding).collect();
        Ok((found, against.into_iter().map(|row| row.fields.into()).collect()))
    }

    fn judge(
        &self,
        entry: &Entry,
        rows: &[Finding],
        is_opposed: bool,
        waits_for: &[String],
    ) -> (Status, Option<String>) {
        if rows.iter().any(|row| !row.is_opposed) {
            // Other support may stand in for a stale premise, and nothing can for a stale objection.
            let opposing = entry.unless.as_deref().map(|path| self.edition.rules(path));
            let could_oppose =
                |probe: &&String| opposing.is_some_and(|rules| self.edition.feeds(probe, rules));
            return self.waiting(waits_for.iter().filter(could_oppose)).unwrap_or((Status::Supported, None));
        }
        if !rows.is_empty() {
            return (Status::Conflicted, None);
        }
        let has_stale = self.legible(Kind::Observation).any(|held| !held.is_current);
        let (was_proved, was_opposed) = match has_stale.then(|| self.findings(entry, true)) {
            Some(Ok((rows, against))) => (!rows.is_empty(), !against.is_empty()),
            _ => (false, false),
        };
        match self.waiting(waits_for.iter()) {
            _ if is_opposed && !was_proved => (Status::Opposed, None),
            Some(failed @ (Status::Failed, _)) => failed,
            _ if was_proved || was_opposed => (Status::Stale, None),
            waiting => waiting.unwrap_or((Status::Unknown, None)),
        }
    }

    /// The status of whatever waits for these probes, if there are any.
    fn waiting<'p>(&self, probes: impl Iterator<Item = &'p String>) -> Option<(Status, Option<String>)> {
        let outlooks = Vec::from_iter(probes.map(|probe| self.outlook(probe)));
        let with = |sight| outlooks.iter().find(|outlook| outlook.status == sight);
        if let Some(failed) = with(Sight::Failed) {
            let why = self.failure(&failed.name).and_then(|it| it.reason.as_deref()).unwrap_or_default();
            return Some((Status::Failed, Some(format!("the probe `{}` failed: {why}", failed.name))));
        }
        with(Sight::Stale)
            .map(|_| Status::Stale)
            .or(with(Sight::Unknown).map(|_| Status::Unknown))
            .map(|it| (it, None))
    }
}

impl Standing {
    /// The rows on which its program may run.
    pub fn applicable(&self) -> impl Iterator<Item = &Finding> {
        self.rows.iter().filter(|row| self.status == Status::Supported && !row.is_opposed)
    }

    pub(super) fn for_programs(&self) -> Value {
        value!({
            "status": self.status.as_str(),
            "rows": self.applicable().map(|it| &it.row).collect::<Value>(),
            "against": self.against.clone(),
            "waits_for": self.waits_for.iter().map(String::as_str).collect::<Value>(),
        })
    }
}
