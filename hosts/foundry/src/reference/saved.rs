//! A report that has been read from a file: summarising it, verifying it, and packing its winner.

use std::path::{Path, PathBuf};

use algal::report::document;
use algal::{Bundle, Digest, Error, ErrorCode, Host, Result, Value, files, value};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::closed::check_spelling;
use super::report::{Candidate, Generation, Kind, Report, SearchReport};
use super::verify::Audit;
use crate::sealed::{self, Checked};
use crate::stored;

/// A well-formed report of a foundry or a search, which may still be false.
pub struct Saved {
    path: PathBuf,
    /// The foundry's report, or the search's result.
    result: Report,
    result_digest: Digest,
    search: Option<SearchReport>,
    /// What the digests alone show.
    opened: Checked,
}

impl Saved {
    /// # Errors
    ///
    /// With the file and the place, if it is no report of this kind.
    pub fn read(path: &Path, kind: Kind) -> Result<Saved> {
        Saved::parse(path, &sealed::read(path)?, kind).map_err(files::about(path.display()))
    }

    fn parse(path: &Path, document: &Value, kind: Kind) -> Result<Saved> {
        if kind == Kind::Foundry {
            let (result, opened) = open(document, kind, Report::check)?;
            return Ok(Saved {
                path: path.into(),
                result,
                result_digest: opened.digest,
                search: None,
                opened,
            });
        }
        let (search, mut opened) = open(document, kind, SearchReport::check)?;
        let inner = Saved::parse(path, &search.result, Kind::Foundry).map_err(files::about("result"))?;
        inner.opened.mismatches.iter().for_each(|fault| opened.expect(false, || format!("result: {fault}")));
        Ok(Saved { search: Some(search), opened, ..inner })
    }

    /// The digest that it claims.
    pub fn digest(&self) -> Digest {
        self.opened.digest
    }

    /// Its figures as claimed, without the cases.
    pub fn summary(&self) -> Value {
        let Report { contract, candidates, promoted, holdout, lineage, .. } = &self.result;
        let (digest, holdout) = (self.digest(), document(&holdout.score()));
        let outline = |Generation { generation, proposed, candidates, promoted, .. }: &Generation| {
            value!({
                "generation": *generation,
                "proposed": proposed.len(),
                "population": candidates.len(),
                "promoted": *promoted,
            })
        };
        match &self.search {
            None => value!({
                "contract": contract.as_str(),
                "digest": digest,
                "promoted": *promoted,
                "lineage": document(lineage),
                "candidates": candidates.iter().map(Candidate::figures).collect::<Value>(),
                "holdout": holdout,
            }),
            Some(search) => value!({
                "contract": search.contract.as_str(),
                "digest": digest,
                "generatorDigest": search.generator_digest,
                "generations": search.generations.iter().map(outline).collect::<Value>(),
                "promoted": *promoted,
                "holdout": holdout,
            }),
        }
    }

    /// Replays every run from the host's store, and works out every figure again. It calls nothing.
    ///
    /// # Errors
    ///
    /// If the store or a file that the host names cannot be read. Any fault of the report is a mismatch.
    pub fn verify(&self, host: &Host) -> Result<Checked> {
        let scorer = self.result.scorer.as_ref();
        let mut audit = Audit::new(host, &self.path, self.result_digest, scorer, self.opened.clone())?;
        match &self.search {
            Some(search) => audit.search(search, &self.result),
            None => audit.foundry("", &self.result),
        }
        Ok(audit.checked)
    }

    /// The winner, with all that it calls.
    ///
    /// # Errors
    ///
    /// `RECEIPT_MISMATCH` if the report does not verify.
    pub fn winner(&self, host: &Host) -> Result<Bundle> {
        if let Some(first) = self.verify(host)?.mismatches.first() {
            let message = format!("{} does not verify: {first}", self.path.display());
            return Err(Error::new(ErrorCode::ReceiptMismatch, message));
        }
        host.link(&stored::program(host, self.result.promoted)?)?.bundle(&host.store()?)
    }
}

fn open<T: Serialize + DeserializeOwned>(
    document: &Value,
    kind: Kind,
    check: fn(&T) -> Result<()>,
) -> Result<(T, Checked)> {
    let (report, body, opened) = sealed::open(document, kind.contract())?;
    check_spelling(&body, &report)?;
    check(&report).map(|()| (report, opened))
}
