//! What a host does with no model or tool: admitting, verifying and replaying.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock};

use algal_contract::admit::Graph;
use algal_contract::{Digest, Error, ErrorCode, Manifest, Receipt, Result, Text, manifest, value};
use algal_process::BuiltIn;
use algal_runtime::{Overlay, Runtime, Store, Verification};

use super::project::locked;
use super::registry::Registry;
use super::{Host, agreement};
use crate::files;
use crate::program::{Program, Signatures};
use crate::run::Run;

/// Verifies many receipts, from any number of threads, and admits each manifest once.
pub struct Verifier {
    host: Host,
    runtime: Runtime,
    /// Without one, each receipt's manifest comes from the store.
    program: Option<Program>,
    graphs: Mutex<BTreeMap<Digest, Admitted>>,
}

type Admitted = Arc<OnceLock<Result<Arc<Graph>>>>;

impl Host {
    /// Resolves what the program names, and checks its wiring.
    ///
    /// It also gives the tools that the host lacks, whose declarations in the source stood in for them.
    pub fn admit(&self, program: &Program) -> Result<(Arc<Graph>, Vec<Text>)> {
        let runtime = self.with_modules(program)?;
        let mut signatures = self.signatures(&self.registry(&*self.project(program)?, program)?, program)?;
        let lacking: Vec<_> =
            program.tools().iter().filter(|tool| !signatures.contains_key(&tool.name)).collect();
        signatures.extend(lacking.iter().map(|tool| (tool.name.clone(), tool.signature.clone())));
        let graph = self.admit_on(&declare(runtime, signatures), program)?;
        Ok((graph, lacking.iter().map(|tool| tool.name.clone()).collect()))
    }

    /// Runs the program again on the receipt's own answers, and compares. It calls nothing and writes nothing.
    ///
    /// Success shows that the receipt is consistent with the program, not who made it or that its answers are right.
    ///
    /// # Errors
    ///
    /// If the program is not admitted, as when the host does not know one of its tools.
    pub fn verify(&self, program: &Program, receipt: &Receipt) -> Result<Verification> {
        let runtime = self.offline(program)?;
        self.with_values(Some(program), |store| runtime.verify(receipt, &program.manifest, store))
            .map_err(|error| self.explain(program, error))
    }

    /// Runs a changed program on a receipt's arguments and answers. A request that the receipt lacks fails.
    pub fn replay(&self, changed: &Program, receipt: &Receipt) -> Result<Run> {
        let runtime = self.offline(changed)?;
        let replayed =
            self.with_values(Some(changed), |store| runtime.replay(receipt, &changed.manifest, store));
        Run::new(changed, replayed.map_err(|error| self.explain(changed, error))?)
    }

    /// For receipts of this program or, with none, of any that is in the store.
    pub fn verifier(&self, program: Option<&Program>) -> Result<Verifier> {
        let none =
            value!({ "contract": manifest::CONTRACT, "key": "organism:none", "name": "None", "cells": [] });
        let here = Program::from(Manifest::parse(&none)?).at(Path::new(algal_options::FILE_NAME));
        let runtime = self.offline(program.unwrap_or(&here))?;
        Ok(Verifier { host: self.clone(), runtime, program: program.cloned(), graphs: Mutex::default() })
    }

    /// Those of the tools that the host has for this program, and of any others that were recorded with it.
    pub fn tool_signatures(&self, program: &Program) -> Result<Signatures> {
        let own = || self.signatures(&self.registry(&*self.project(program)?, program)?, program);
        let recorded = program.recorded_tools.clone();
        // A process's history still replays when its project has since changed, or is broken.
        Ok(match program.pins_tools {
            true => own().unwrap_or_default().into_iter().chain(recorded).collect(),
            false => recorded.into_iter().chain(own()?).collect(),
        })
    }

    /// A runtime that can admit and verify. It knows tools by their signatures alone.
    pub(crate) fn offline(&self, program: &Program) -> Result<Runtime> {
        let signatures = self.tool_signatures(program)?;
        Ok(declare(self.with_modules(program)?, signatures))
    }

    pub(crate) fn admit_on(&self, runtime: &Runtime, program: &Program) -> Result<Arc<Graph>> {
        let admitted = runtime.admit(&program.manifest, &*self.any_store()).map_err(Error::from);
        admitted.map_err(|error| self.explain(program, files::about(program.path.display())(error)))
    }

    pub(super) fn signatures(&self, registry: &Registry, program: &Program) -> Result<Signatures> {
        let built_in = BuiltIn::ALL.map(|tool| (tool.name().into(), tool.signature()));
        let own = registry.iter().map(|(name, entry)| (name.clone(), entry.signature.clone()));
        let signatures = built_in.into_iter().chain(own).collect();
        agreement::check(program, &signatures).map(|()| signatures)
    }

    pub(super) fn with_modules(&self, program: &Program) -> Result<Runtime> {
        let modules = program.modules.iter().chain(self.modules()?).cloned();
        let runtime = modules.fold(Runtime::new(), Runtime::with_module);
        Ok(self
            .transports()?
            .fold(runtime, |runtime, (name, transport)| runtime.with_transport(name, transport)))
    }

    /// Lends the store as it would be with the values of a bundle in it.
    fn with_values<T>(
        &self,
        program: Option<&Program>,
        read: impl FnOnce(&dyn Store) -> Result<T>,
    ) -> Result<T> {
        let base = self.any_store();
        let mut store = Overlay::new(&*base);
        program.iter().try_for_each(|program| program.put_values(&mut store))?;
        read(&store)
    }
}

impl Verifier {
    /// As [`Host::verify`].
    pub fn verify(&self, receipt: &Receipt) -> Result<Verification> {
        let digest = self.program.as_ref().map_or(receipt.manifest_digest, Program::digest);
        let slot = locked(&self.graphs).entry(digest).or_default().clone();
        self.host.with_values(self.program.as_ref(), |store| {
            let graph = slot.get_or_init(|| {
                let message = || format!("manifest {digest} is not in the store; name the program");
                let manifest = match &self.program {
                    Some(program) => program.manifest.clone(),
                    None => {
                        store.manifest(digest)?.ok_or_else(|| Error::new(ErrorCode::StoreMiss, message()))?
                    }
                };
                Ok(self.runtime.admit(&manifest, store)?)
            });
            // What the store lacks now, it may have for the next receipt.
            let graph = graph.clone().inspect_err(|_| _ = locked(&self.graphs).remove(&digest))?;
            self.runtime.verify_admitted(receipt, &graph, store)
        })
    }
}

pub(super) fn declare(runtime: Runtime, signatures: Signatures) -> Runtime {
    signatures
        .into_iter()
        .fold(runtime, |runtime, (name, signature)| runtime.with_tool_signature(&name, signature))
}
