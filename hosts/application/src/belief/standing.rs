//! The status of a goal or a procedure.

use algal::memory::limits::Limit;
use algal::{Digest, Error, ErrorCode, Result, Value, value};
use serde::Serialize;

use super::{Beliefs, Held, Sight};
use crate::folder::{Entry, Row};
use crate::stored::{Kind, Status, slot};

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
    /// The probes that it depends on and the procedures that could oppose it, as far as they have no current record.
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
        let alone =
            Vec::from_iter(entries.map(|(table, name, entry)| self.standing(name, table == "goals", entry)));
        alone.iter().map(|standing| self.among(standing.clone(), &alone)).collect()
    }

    /// Nothing is supported while a procedure that could oppose it has a result to come.
    fn among(&self, mut standing: Standing, all: &[Standing]) -> Standing {
        let objectors = Vec::from_iter(self.edition.objectors(&standing.name));
        for other in all.iter().filter(|it| objectors.contains(&&*it.name)) {
            let Some((status, reason)) = self.outstanding(other) else { continue };
            standing.waits_for.push(other.name.clone());
            if standing.status == Status::Supported {
                (standing.status, standing.reason) = (status, reason);
            }
        }
        standing
    }

    /// The status of whatever waits for all the results of a procedure, if any is not in.
    fn outstanding(&self, procedure: &Standing) -> Option<(Status, Option<String>)> {
        let name = &procedure.name;
        let failed = |why: Option<&String>| {
            (
                Status::Failed,
                Some(format!("`{name}` could oppose it, and failed: {}", why.map_or("", |it| it))),
            )
        };
        if matches!(procedure.status, Status::Exhausted | Status::Failed) {
            return Some(failed(procedure.reason.as_ref()));
        }
        let lacking = procedure.applicable().find_map(|it| match self.held.get(&slot(name, Some(&it.row))) {
            Some(held) if held.record.kind == Kind::Failure && (held.is_current || held.awaits_retry) => {
                Some(failed(held.record.reason.as_ref()))
            }
            Some(held) => (!held.is_current).then_some((Status::Stale, None)),
            None => Some((Status::Unknown, None)),
        });
        lacking.or_else(|| self.waiting(procedure.waits_for.iter()))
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
            rules.rows(&self.snapshot(rules, with_stale)).map_err(|error| {
                let limit = Limit::passed_in(&error).map(|it| format!("; {} is {}", it.key(), it.ceiling()));
                Error::new(error.code, format!("{path}: {}{}", error.message, limit.unwrap_or_default()))
            })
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
        let stale =
            || self.held.values().filter(|held| held.record.kind == Kind::Observation && !held.is_current);
        let is_read = |held: &&Held| {
            entry.queries().any(|it| self.edition.feeds(held.record.name(), self.edition.rules(it)))
        };
        if stale().filter(is_read).any(|held| held.record.row().is_some() && !self.is_legible(&held.record)) {
            return (Status::Stale, None);
        }
        let has_stale = stale().any(|held| is_read(&held));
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
