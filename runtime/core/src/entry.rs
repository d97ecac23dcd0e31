//! The entry points: admit, run, verify and resume.

use std::sync::Arc;

use algal_contract::admit::{AdmitError, Admitter, Graph, admit};
use algal_contract::receipt::{MAX_ARGS_BYTES, MAX_DEPTH, Outcome};
use algal_contract::{Digest, Error, ErrorCode, Manifest, Map, Reason, Receipt, Result, Value, value};

use crate::catalog::HostCatalog;
use crate::replay::Replay;
use crate::schedule::Run;
use crate::{Overlay, Runtime, Store, diff};

impl Runtime {
    /// Resolves a manifest's children, functions and tools, and checks its wiring. It writes nothing.
    pub fn admit(&self, manifest: &Manifest, store: &dyn Store) -> Result<Arc<Graph>, AdmitError> {
        admit(manifest, &mut HostCatalog::new(self, &mut Overlay::new(store)))
    }

    /// Runs a manifest on `args`, which is `{INPUT-CELL: {PORT: value}}`.
    ///
    /// A run that fails or is suspended still gives a receipt: see its `outcome`. The store receives what
    /// cells write and transports fetch; keeping the manifest and the receipt is up to the caller.
    ///
    /// # Errors
    ///
    /// If the arguments are malformed, the manifest is not admitted, the host [lacks](Self::lacks) something, the
    /// store is at fault, or the receipt would be too large to read back.
    pub fn run(&self, manifest: &Manifest, args: &Value, store: &mut dyn Store) -> Result<Receipt> {
        Run::execute(self, manifest, checked_args(args)?, store, Replay::default())
    }

    /// Like [`run`](Self::run), for many runs of a manifest that has been [admitted](Self::admit) once.
    ///
    /// # Errors
    ///
    /// As for [`Runtime::run`].
    pub fn run_admitted(&self, graph: &Arc<Graph>, args: &Value, store: &mut dyn Store) -> Result<Receipt> {
        let args = checked_args(args)?;
        Run::execute_admitted(self, (graph, Admitter::default()), args, store, Replay::default())
    }

    /// Runs the manifest again on the receipt's own answers, and compares. It calls no executor or tool
    /// and writes nothing.
    ///
    /// Success shows that the receipt is consistent with the manifest, not who made it or that its
    /// answers are right.
    ///
    /// # Errors
    ///
    /// If the manifest is not admitted, as when a child or a tool's signature is missing, or the store
    /// is at fault.
    pub fn verify(&self, receipt: &Receipt, manifest: &Manifest, store: &dyn Store) -> Result<Verification> {
        Verification::of(receipt, manifest, |args| {
            Run::execute(self, manifest, args, &mut Overlay::new(store), Replay::verifying(receipt))
        })
    }

    /// Like [`verify`](Self::verify), for many receipts of a manifest that has been [admitted](Self::admit) once.
    ///
    /// # Errors
    ///
    /// If the store is at fault.
    pub fn verify_admitted(
        &self,
        receipt: &Receipt,
        graph: &Arc<Graph>,
        store: &dyn Store,
    ) -> Result<Verification> {
        Verification::of(receipt, graph.manifest(), |args| {
            Run::execute_admitted(
                self,
                (graph, Admitter::default()),
                args,
                &mut Overlay::new(store),
                Replay::verifying(receipt),
            )
        })
    }

    /// Runs another manifest on a receipt's arguments and answers. It calls no executor or tool and writes
    /// nothing: a request that the receipt lacks fails with `EFFECT_UNBOUND`.
    ///
    /// # Errors
    ///
    /// As for [`Runtime::run`].
    pub fn replay(&self, receipt: &Receipt, changed: &Manifest, store: &dyn Store) -> Result<Receipt> {
        let args = checked_args(&Value::from(&receipt.args))?;
        Run::execute(self, changed, args, &mut Overlay::new(store), Replay::answers_of(receipt))
    }

    /// Continues a run from its receipt. Recorded effects and slot writes are not repeated, and the result
    /// is what an uninterrupted run with the same answers would have given.
    ///
    /// # Errors
    ///
    /// `DIGEST_MISMATCH` for another manifest or an edited receipt, `RECEIPT_MISMATCH` if the receipt does
    /// not verify, `CAPABILITY_DENIED` for a request that [may not be sent again](Self::with_resending), and as
    /// for [`Runtime::run`].
    pub fn resume(
        &self,
        checkpoint: &Receipt,
        manifest: &Manifest,
        store: &mut dyn Store,
    ) -> Result<Receipt> {
        if let Some(mismatch) = other_manifest(checkpoint, manifest) {
            return Err(Error::new(ErrorCode::DigestMismatch, mismatch));
        }
        if !checkpoint.is_sealed() {
            let message = "checkpoint receipt digest does not match its contents";
            return Err(Error::new(ErrorCode::DigestMismatch, message));
        }
        let verification = self.verify(checkpoint, manifest, store)?;
        if !verification.is_ok() {
            let message = format!("checkpoint did not verify: {}", verification.mismatches.join("; "));
            return Err(Error::new(ErrorCode::ReceiptMismatch, message));
        }
        if let Some(last) = checkpoint.effects.last().filter(|last| last.is_cut_off() && !self.resends) {
            let message = format!(
                "the executor `{}` had a request when the run was stopped, and may have acted on it; \
                 check what it did, and resume with the option `resend` to send the request again",
                last.executor
            );
            return Err(Error::new(ErrorCode::CapabilityDenied, message));
        }
        Run::execute(self, manifest, checkpoint.args.clone(), store, Replay::resuming(checkpoint))
    }
}

/// What a replay found.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Verification {
    /// The digest of the replay's receipt; of the given one, if the manifest is not its own.
    pub digest: Digest,
    /// The outcome of that receipt.
    pub outcome: Outcome,
    /// How the two receipts differ, the recorded one first.
    pub mismatches: Vec<String>,
}

impl Verification {
    fn of(
        receipt: &Receipt,
        manifest: &Manifest,
        replay: impl FnOnce(Map) -> Result<Receipt>,
    ) -> Result<Verification> {
        if let Some(mismatch) = other_manifest(receipt, manifest) {
            let mismatches = vec![format!("manifestDigest: {mismatch}")];
            return Ok(Verification { digest: receipt.digest, outcome: receipt.outcome, mismatches });
        }
        let rerun = replay(checked_args(&Value::from(&receipt.args))?)?;
        let mut mismatches = Vec::new();
        if rerun != *receipt {
            mismatches = diff(receipt, &rerun);
            if mismatches.is_empty() {
                mismatches.push(format!("receipt digests differ: {} vs {}", receipt.digest, rerun.digest));
            }
        }
        Ok(Verification { digest: rerun.digest, outcome: rerun.outcome, mismatches })
    }

    /// Whether the replay gave the very same receipt.
    pub fn is_ok(&self) -> bool {
        self.mismatches.is_empty()
    }

    /// `{"digest", "mismatches", "ok", "outcome"}`.
    pub fn to_value(&self) -> Value {
        let mismatches: Value = self.mismatches.iter().collect();
        value!({ "digest": self.digest, "mismatches": mismatches, "ok": self.is_ok(), "outcome": self.outcome.as_str() })
    }
}

fn other_manifest(receipt: &Receipt, manifest: &Manifest) -> Option<String> {
    let (recorded, supplied) = (receipt.manifest_digest, manifest.digest());
    (recorded != supplied)
        .then(|| format!("receipt records {recorded}, supplied manifest hashes to {supplied}"))
}

fn checked_args(args: &Value) -> Result<Map> {
    let refuse = |code, message: &str| Err(Error::new(code, message));
    let Some(cells) = args.as_map() else {
        return refuse(ErrorCode::ParseFailed, "run arguments must be an object");
    };
    let measures = args.measures();
    if measures.depth > MAX_DEPTH {
        refuse(ErrorCode::BudgetExhausted, "JSON depth exceeds 64")
    } else if measures.size > MAX_ARGS_BYTES {
        refuse(ErrorCode::BudgetExhausted, "run argument bytes")
    } else if measures.depth == MAX_DEPTH {
        // A receipt holds them one level down, and finding that out after the run would lose all that it had done.
        Err(Reason::ReceiptTooLarge { excess: &format!("nests deeper than {MAX_DEPTH} levels") }.into())
    } else if cells.values().any(|ports| ports.as_map().is_none()) {
        refuse(ErrorCode::ParseFailed, "input cell arguments must be an object")
    } else {
        Ok(cells.clone())
    }
}
