//! Where admission looks up what a manifest names.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::ToolSignature;
use crate::manifest::Manifest;
use crate::{Digest, Result, Text};

/// The child manifests and tools that a host has.
pub trait Catalog {
    /// The stored manifest with this digest.
    ///
    /// # Errors
    ///
    /// Whatever stopped the lookup. Admission passes it on unchanged.
    fn manifest(&mut self, digest: Digest) -> Result<Option<Manifest>>;

    /// Fetches a manifest that is not stored. Once found, it and its bundle must count as stored.
    ///
    /// # Errors
    ///
    /// Whatever stopped the fetch. Admission passes it on unchanged.
    fn fetch(&mut self, _transport: &str, _digest: Digest) -> Result<Fetched> {
        Ok(Fetched::NoTransport)
    }

    /// The signature of the host's tool with this name.
    fn tool(&mut self, _name: &str) -> Option<Arc<ToolSignature>> {
        None
    }
}

/// What came of asking a transport for a manifest.
#[derive(Clone, Debug)]
pub enum Fetched {
    /// The manifest.
    Found(Manifest),
    /// The transport has no bundle with that root.
    NoBundle,
    /// The host has no transport of that name.
    NoTransport,
}

/// A [`Catalog`] held in memory, with no transports. It can be collected from manifests.
#[derive(Clone, Debug, Default)]
pub struct MemoryCatalog {
    manifests: BTreeMap<Digest, Manifest>,
    tools: BTreeMap<Text, Arc<ToolSignature>>,
}

impl MemoryCatalog {
    /// Adds a manifest.
    pub fn insert(&mut self, manifest: Manifest) {
        self.manifests.insert(manifest.digest(), manifest);
    }

    /// Adds a tool, or replaces the one of that name.
    pub fn insert_tool(&mut self, name: impl Into<Text>, signature: ToolSignature) {
        self.tools.insert(name.into(), Arc::new(signature));
    }
}

impl FromIterator<Manifest> for MemoryCatalog {
    fn from_iter<I: IntoIterator<Item = Manifest>>(manifests: I) -> Self {
        let manifests = manifests.into_iter().map(|manifest| (manifest.digest(), manifest)).collect();
        MemoryCatalog { manifests, tools: BTreeMap::new() }
    }
}

impl Catalog for MemoryCatalog {
    fn manifest(&mut self, digest: Digest) -> Result<Option<Manifest>> {
        Ok(self.manifests.get(&digest).cloned())
    }

    fn tool(&mut self, name: &str) -> Option<Arc<ToolSignature>> {
        self.tools.get(name).cloned()
    }
}
