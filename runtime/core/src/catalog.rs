//! Finding what a manifest names among the host's modules, store, transports and tools.

use std::sync::Arc;

use algal_contract::admit::{CONTEXT_TOOL, Callee, Catalog, Fetched, Graph, ToolSignature};
use algal_contract::{Digest, Error, ErrorCode, Manifest, Reason, Result};

use crate::store::in_canonical_order;
use crate::{Runtime, Store, unpack};

pub(crate) struct HostCatalog<'a> {
    runtime: &'a Runtime,
    store: &'a mut dyn Store,
    /// A manifest that the run being replayed did not find, and what its transport said.
    pub(crate) absent: Option<(Digest, Fetched)>,
    /// Whether a store or transport broke, as opposed to the manifest being at fault.
    pub(crate) broke: bool,
}

impl<'a> HostCatalog<'a> {
    pub(crate) fn new(runtime: &'a Runtime, store: &'a mut dyn Store) -> HostCatalog<'a> {
        HostCatalog { runtime, store, absent: None, broke: false }
    }

    fn stored(&self, digest: Digest) -> Result<Option<Manifest>> {
        match self.runtime.modules.get(&digest) {
            Some(module) => as_stored(module).map(Some),
            None => self.store.manifest(digest),
        }
    }

    fn install(&mut self, name: &str, digest: Digest) -> Result<Fetched> {
        let Some(transport) = self.runtime.transports.get(name) else { return Ok(Fetched::NoTransport) };
        let Some(bundle) = transport.fetch(digest)? else { return Ok(Fetched::NoBundle) };
        let root = bundle.root().digest();
        if root != digest {
            let message =
                format!("transport \"{name}\" was asked for {digest} and gave a bundle rooted at {root}");
            return Err(Error::new(ErrorCode::DigestMismatch, message));
        }
        unpack(&bundle, self.store)?;
        as_stored(bundle.root()).map(Fetched::Found)
    }
}

impl Catalog for HostCatalog<'_> {
    fn manifest(&mut self, digest: Digest) -> Result<Option<Manifest>> {
        let found = self.stored(digest).inspect_err(|_| self.broke = true)?;
        Ok(found.filter(|_| self.absent.as_ref().is_none_or(|(absent, _)| *absent != digest)))
    }

    fn fetch(&mut self, transport: &str, digest: Digest) -> Result<Fetched> {
        match &self.absent {
            Some((absent, answer)) if *absent == digest => Ok(answer.clone()),
            _ => self.install(transport, digest).inspect_err(|_| self.broke = true),
        }
    }

    fn tool(&mut self, name: &str) -> Option<Arc<ToolSignature>> {
        self.runtime.services.signatures.get(name).cloned()
    }
}

/// A child runs the same whether it came from a module, a transport or the store.
fn as_stored(manifest: &Manifest) -> Result<Manifest> {
    Manifest::parse(&in_canonical_order(&manifest.to_value()))
}

/// The manifest that a recorded refusal says was not found, and what its transport said.
pub(crate) fn recorded_miss(refusal: &Error) -> Option<(Digest, Fetched)> {
    match Reason::of(refusal)? {
        Reason::BundleMissing { digest, .. } => Some((digest, Fetched::NoBundle)),
        Reason::ChildMissing { digest, .. } | Reason::TransportMissing { digest, .. } => {
            Some((digest, Fetched::NoTransport))
        }
        _ => None,
    }
}

/// Merely listing the reserved tool changes a cell's request in other runtimes, so running without it
/// would give a receipt that only this one accepts.
pub(crate) fn refuse_context_tool(graph: &Graph) -> Result<()> {
    for (cell, node) in graph.cells() {
        if node.callees.iter().any(|(_, callee)| matches!(callee, Callee::Context)) {
            return Err(context_tool_unsupported(&cell.id));
        }
        node.child.iter().try_for_each(|child| refuse_context_tool(&child.graph))?;
    }
    Ok(())
}

pub(crate) fn context_tool_unsupported(id: &str) -> Error {
    let message =
        format!("cell \"{id}\" uses the reserved tool {CONTEXT_TOOL}, which this runtime cannot run");
    Error::new(ErrorCode::ToolUnknown, message)
}
