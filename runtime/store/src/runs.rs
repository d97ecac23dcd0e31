//! Searching the receipts that have been kept for good, newest first.

use algal_contract::{Digest, Result};
use rusqlite::params;

use crate::{Address, Database};

/// How many objects one read goes through, so that a long search never keeps a writer waiting.
const STRIDE: i64 = 512;

/// A receipt that the store keeps for good.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KeptRun {
    /// It is greater for one that was kept later.
    pub position: i64,
    /// Where it is.
    pub address: Digest,
}

impl Database {
    /// Up to `most` of them, from before a position. Each has `text` in its address or its JSON, in either ASCII case
    /// and with `_` and `-` alike, and has the `outcome`, if one is given.
    pub fn kept_runs(
        &self,
        text: &str,
        outcome: Option<&str>,
        before: Option<i64>,
        most: usize,
    ) -> Result<Vec<KeptRun>> {
        let sql = "SELECT id, digest FROM objects NOT INDEXED
            WHERE id BETWEEN ?1 AND ?2 AND shelf = 'runs' AND is_pinned
            AND (?3 = '' OR instr(replace(lower(digest || body), '_', '-'), replace(lower(?3), '_', '-')))
            AND (?4 IS NULL OR CASE WHEN json_valid(body) THEN body ->> 'outcome' = ?4 END)
            ORDER BY id DESC LIMIT ?5";
        let newest = self.read(|tx| tx.cell::<i64>("SELECT id FROM objects ORDER BY id DESC LIMIT 1", []))?;
        let mut last = newest.unwrap_or(0).min(before.map_or(i64::MAX, |it| it.saturating_sub(1)));
        let mut found = Vec::new();
        while last > 0 && found.len() < most {
            let wanted = params![last - STRIDE + 1, last, text, outcome, (most - found.len()) as i64];
            let rows = self.read(|tx| tx.rows(sql, wanted))?;
            found.extend(rows.into_iter().map(|(position, Address(address))| KeptRun { position, address }));
            last -= STRIDE;
        }
        Ok(found)
    }
}
