//! `algal.process-evidence.v1`: a whole process in one document, which verifies with nothing else.

pub(crate) mod export;
mod lookup;
mod parts;

use std::cell::Cell;
use std::collections::BTreeMap;

use algal_contract::admit::{CONTEXT_TOOL, ToolSignature};
use algal_contract::bundle::{self, MAX_ENTRIES};
use algal_contract::names::utf16_len;
use algal_contract::{Digest, Error, ErrorCode, Manifest, Map, Receipt, Result, Text, Value, value};
use algal_runtime::{Runtime, Shelf};
use lookup::Lookup;
use parts::{Missing, Parts, Program};

use crate::chain::{self, Chain, MAX_RECORDS, Verified};
use crate::document::{self, check_size, malformed};
use crate::record::Record;
use crate::settlement;

/// The `contract` of the document.
pub const CONTRACT: &str = "algal.process-evidence.v1";
const MAX_BYTES: usize = 67_108_864;
const MAX_NODES: u32 = 1_000_000;
const MAX_RECEIPTS: usize = 64;
const MAX_TOOLS: usize = 64;

/// A document that has verified.
pub struct Evidence {
    /// What was found.
    pub verified: Verified,
    /// The digest of the whole document.
    pub digest: Digest,
    /// The root manifest.
    pub manifest: Manifest,
    /// Every manifest in it.
    pub modules: Vec<Manifest>,
    /// The signatures of its host's tools.
    pub tools: BTreeMap<Text, ToolSignature>,
    /// The latest receipt, if it has finished a run.
    pub receipt: Option<Receipt>,
    /// What people have said became of calls that never ended, oldest first: `algal.process-settlement.v1`.
    pub settlements: Vec<Value>,
}

/// The objects of a document.
struct Contents {
    objects: BTreeMap<(Shelf, Digest), Value>,
    missing: Vec<(Shelf, Digest)>,
    /// A look-up that the document does not account for.
    undeclared: Cell<Option<Digest>>,
}

impl Evidence {
    /// Checks every digest and every link, and replays every receipt.
    ///
    /// # Errors
    ///
    /// For anything in it that is malformed or inconsistent.
    pub fn verify(document: &Value) -> Result<Evidence> {
        check_size("the evidence", document, MAX_BYTES, MAX_NODES)?;
        let parts: Parts = document::read(document, CONTRACT)?;
        let program: Program = document::read(&parts.program, bundle::CONTRACT)?;
        let mut contents =
            Contents { objects: BTreeMap::new(), missing: Vec::new(), undeclared: Cell::new(None) };
        contents.add(Shelf::Values, "records", &parts.records, MAX_RECORDS, Record::parse)?;
        contents.add(Shelf::Values, "values", &program.values, MAX_ENTRIES, |_| Ok(()))?;
        let receipts =
            contents.add(Shelf::Runs, "receipts", &parts.receipts, MAX_RECEIPTS, chain::parse_receipt)?;
        let modules =
            contents.add(Shelf::Manifests, "manifests", &program.manifests, MAX_ENTRIES, normal_manifest)?;
        contents.declare_missing(parts.missing)?;
        let tools = tools(&parts.tools)?;

        if !parts.records.contains_key(&parts.head.to_string()) {
            return Err(inconsistent("the head is not among the records"));
        }
        let store = Lookup(&|shelf, digest| Ok(contents.get(shelf, digest)));
        let chain = Chain::load(&store, parts.head)?;
        if program.root != chain.head().record.manifest_digest {
            return Err(inconsistent("the program is not the one that the process runs"));
        }
        let is_named = |receipt: &Receipt| {
            chain
                .links
                .iter()
                .any(|(_, named)| named.as_ref().is_some_and(|named| named.digest == receipt.digest))
        };
        if !receipts.iter().all(is_named) {
            return Err(inconsistent("it has a receipt that the chain does not name"));
        }
        let verified = chain.verify(&offline(&tools), &store)?;
        if let Some(digest) = contents.undeclared.get() {
            return Err(inconsistent(&format!(
                "a replay looks for {digest}, which is neither present nor listed as missing"
            )));
        }
        let manifest = chain::manifest(&store, &verified.head.record)?;
        let is_settlement =
            |it: &&Value| it.get("contract").and_then(Value::as_str) == Some(settlement::CONTRACT);
        let mut settlements = Vec::from_iter(program.values.values().filter(is_settlement).cloned());
        settlements.sort_by_cached_key(|it| it.get("at").map(Value::canonical));
        Ok(Evidence {
            settlements,
            verified,
            digest: document.digest(),
            manifest,
            modules,
            tools,
            receipt: chain.latest_receipt().cloned(),
        })
    }

    /// `{ok, digest, status, generations, receipts, evidenceDigest}`.
    pub fn report(&self) -> Value {
        let Verified { head, receipts } = &self.verified;
        value!({
            "ok": true, "digest": head.digest, "status": head.record.status.as_str(), "generations": head.record.generation,
            "receipts": *receipts, "evidenceDigest": self.digest,
        })
    }
}

fn inconsistent(why: &str) -> Error {
    Error::new(ErrorCode::ReceiptMismatch, format!("the evidence is inconsistent: {why}"))
}

pub(crate) fn offline(tools: &BTreeMap<Text, ToolSignature>) -> Runtime {
    tools.iter().fold(Runtime::new(), |runtime, (name, signature)| {
        runtime.with_tool_signature(name, signature.clone())
    })
}

fn normal_manifest(document: &Value) -> Result<Manifest> {
    let manifest = Manifest::parse(document)?;
    let message = || format!("the manifest {} is not in normal form", document.digest());
    if manifest.to_value() == *document {
        Ok(manifest)
    } else {
        Err(Error::new(ErrorCode::DigestMismatch, message()))
    }
}

fn tools(listed: &Map) -> Result<BTreeMap<Text, ToolSignature>> {
    if listed.len() > MAX_TOOLS {
        return Err(Error::new(
            ErrorCode::BudgetExhausted,
            format!("evidence lists at most {MAX_TOOLS} tools"),
        ));
    }
    let tool = |(name, signature): (&Text, &Value)| match name.as_str() {
        CONTEXT_TOOL => {
            Err(Error::new(ErrorCode::CapabilityDenied, format!("the tool name {CONTEXT_TOOL} is reserved")))
        }
        _ if !(1..=128).contains(&utf16_len(name)) || name.contains('\0') => {
            Err(malformed(format!("{name:?} cannot name a tool")))
        }
        _ => Ok((name.clone(), ToolSignature::parse(signature, &format_args!("tools.{name}"))?)),
    };
    listed.iter().map(tool).collect()
}

impl Contents {
    fn get(&self, shelf: Shelf, digest: Digest) -> Option<Value> {
        let found = self.objects.get(&(shelf, digest));
        if found.is_none() && !self.missing.contains(&(shelf, digest)) {
            self.undeclared.set(Some(digest));
        }
        found.cloned()
    }

    /// Takes in a table of objects by digest, and gives what `read` makes of each.
    fn add<T>(
        &mut self,
        shelf: Shelf,
        table: &str,
        objects: &Map,
        most: usize,
        read: fn(&Value) -> Result<T>,
    ) -> Result<Vec<T>> {
        if objects.len() > most {
            return Err(Error::new(
                ErrorCode::BudgetExhausted,
                format!("evidence holds at most {most} {table}"),
            ));
        }
        let add = |(key, object): (&Text, &Value)| {
            let digest = object.digest();
            if Digest::parse(key) != Some(digest) {
                return Err(Error::new(
                    ErrorCode::DigestMismatch,
                    format!("`{table}` has under {key:?} what hashes to {digest}"),
                ));
            }
            // The order in which keys were written is free here, but can change a run.
            let object = algal_runtime::durable::in_canonical_order(object);
            let read = read(&object)
                .map_err(|error| Error::new(error.code, format!("{table}, {digest}: {}", error.message)));
            self.objects.insert((shelf, digest), object);
            read
        };
        objects.iter().map(add).collect()
    }

    fn declare_missing(&mut self, Missing { manifests, values }: Missing) -> Result<()> {
        for (digests, shelf) in [(manifests, Shelf::Manifests), (values, Shelf::Values)] {
            self.missing.extend(digests.into_iter().map(|digest| (shelf, digest)));
        }
        match self.missing.iter().find(|place| self.objects.contains_key(place)) {
            Some((_, digest)) => {
                Err(inconsistent(&format!("{digest} is both present and listed as missing")))
            }
            None => Ok(()),
        }
    }
}
