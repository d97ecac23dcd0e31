//! Holding all the dispatches of a process to one limit on cost or calls.

use std::sync::{Mutex, PoisonError};

use algal_contract::Result;
use algal_contract::money::Money;
use algal_runtime::{Activity, Allowance, Runtime};
use algal_store::{Tx, params};
use serde::{Deserialize, Serialize};

use crate::claim::Claim;

/// A store has it once one of its processes has been charged.
const TABLE: &str = "CREATE TABLE IF NOT EXISTS charges
    (process TEXT PRIMARY KEY, nanos INTEGER NOT NULL, calls INTEGER NOT NULL) WITHOUT ROWID";

/// The most that a process may be charged in all. Only calls that are made under a limit are charged.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Limit {
    /// In money.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_cost: Option<Money>,
    /// In model calls.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_calls: Option<u64>,
}

impl Limit {
    /// Whether it limits nothing.
    pub fn is_none(&self) -> bool {
        *self == Limit::default()
    }
}

impl Claim {
    /// The limit that leaves the process `more` to spend from now on. What that does not name stays as in `old`.
    pub fn renew(&self, old: Limit, more: Limit) -> Result<Limit> {
        if more.is_none() {
            return Ok(old);
        }
        let (money, calls) = self.charged()?;
        Ok(Limit {
            max_cost: more.max_cost.map(|more| money + more).or(old.max_cost),
            max_calls: more.max_calls.map(|more| calls.saturating_add(more)).or(old.max_calls),
        })
    }

    /// Holds `runtime` to what is left of `limit`. A request's worst case is on the disk before it is sent, so a kill
    /// makes no call free.
    pub fn hold_to(&self, limit: Limit, runtime: Runtime) -> Result<Runtime> {
        if limit.is_none() {
            return Ok(runtime);
        }
        let (money, calls) = self.charged()?;
        let left = Allowance::new(
            limit.max_cost.map(|most| most.saturating_sub(money)),
            limit.max_calls.map(|most| most.saturating_sub(calls)),
        );
        let (store, name, saved) =
            (self.pen.store.clone(), self.pen.name.clone(), Mutex::new(left.at_stake()));
        Ok(runtime.with_allowance(left.clone()).and_observer(move |activity| {
            if !matches!(activity, Activity::Started { .. } | Activity::Finished { .. }) {
                return;
            }
            let mut saved = saved.lock().unwrap_or_else(PoisonError::into_inner);
            let now = left.at_stake();
            // A store that cannot be written ends the dispatch at its next entry in the journal.
            if now != *saved && store.write(|tx| save(tx, &name, money + now.0, calls + now.1)).is_ok() {
                *saved = now;
            }
        }))
    }

    fn charged(&self) -> Result<(Money, u64)> {
        let name = self.pen.name.as_str();
        self.pen.store.read(|tx| {
            let sql = "SELECT nanos, calls FROM charges WHERE process = ?";
            let row: Option<(i64, i64)> = if has_table(tx)? { tx.row(sql, [name])? } else { None };
            let (nanos, calls) = row.unwrap_or_default();
            Ok((Money::from_nanos(nanos.cast_unsigned()), calls.cast_unsigned()))
        })
    }
}

fn save(tx: &Tx, name: &str, money: Money, calls: u64) -> Result<()> {
    let row = params![name, money.nanos().cast_signed(), calls.cast_signed()];
    tx.run(TABLE, [])?;
    tx.run("INSERT OR REPLACE INTO charges VALUES (?, ?, ?)", row).map(drop)
}

/// For a process that is pruned.
pub(crate) fn forget(tx: &Tx, name: &str) -> Result<()> {
    if has_table(tx)? {
        tx.run("DELETE FROM charges WHERE process = ?", [name])?;
    }
    Ok(())
}

fn has_table(tx: &Tx) -> Result<bool> {
    Ok(tx.cell::<i64>("SELECT 1 FROM sqlite_schema WHERE name = 'charges'", [])?.is_some())
}
