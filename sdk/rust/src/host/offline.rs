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
    lack: Option<Error>,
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
        let signatures = self.signatures(&self.registry(&*self.project(program)?, program)?, program)?;
        let lacking = lacking(program, &signatures);
        let names = lacking.keys().cloned().collect();
        let runtime = declare(declare(self.with_modules(program)?, signatures), lacking);
        Ok((self.admit_on(&runtime, program)?, names))
    }

    /// Runs the program again on the receipt's own answers, and compares. It calls nothing and writes nothing.
    ///
    /// Success shows that the receipt is consistent with the program, not who made it or that its answers are right.
    ///
    /// # Errors
    ///
    /// If the program is not admitted, or the host lacks a tool whose declaration does not account for the receipt.
    pub fn verify(&self, program: &Program, receipt: &Receipt) -> Result<Verification> {
        let (runtime, lack) = self.with_stand_ins(program)?;
        let found =
            self.with_values(Some(program), |store| runtime.verify(receipt, &program.manifest, store));
        unless_down_to(lack, found?)
    }

    /// Runs a changed program on a receipt's arguments and answers. A request that the receipt lacks fails.
    pub fn replay(&self, changed: &Program, receipt: &Receipt) -> Result<Run> {
        let (runtime, _) = self.with_stand_ins(changed)?;
        let replayed =
            self.with_values(Some(changed), |store| runtime.replay(receipt, &changed.manifest, store));
        Run::new(changed, replayed?)
    }

    /// For receipts of this program or, with none, of any that is in the store.
    pub fn verifier(&self, program: Option<&Program>) -> Result<Verifier> {
        let none =
            value!({ "contract": manifest::CONTRACT, "key": "organism:none", "name": "None", "cells": [] });
        let here = Program::from(Manifest::parse(&none)?).at(Path::new(algal_options::FILE_NAME));
        let (runtime, lack) = self.with_stand_ins(program.unwrap_or(&here))?;
        Ok(Verifier {
            host: self.clone(),
            runtime,
            lack,
            program: program.cloned(),
            graphs: Mutex::default(),
        })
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

    /// The names of built-in tools under which it has others.
    pub(crate) fn replaced_built_ins(&self, program: &Program) -> Result<Vec<Text>> {
        let registry = self.registry(&*self.project(program)?, program)?;
        Ok(registry.into_keys().filter(|name| BuiltIn::named(name).is_some()).collect())
    }

    /// A runtime that can admit and verify. It knows tools by their signatures alone.
    pub(crate) fn offline(&self, program: &Program) -> Result<Runtime> {
        let signatures = self.tool_signatures(program)?;
        Ok(declare(self.with_modules(program)?, signatures))
    }

    /// The same, with a declaration for each tool that the host lacks, as in a scripted run. If there is such a tool,
    /// it also gives the error that says so.
    fn with_stand_ins(&self, program: &Program) -> Result<(Runtime, Option<Error>)> {
        let signatures = self.tool_signatures(program)?;
        let lacking = lacking(program, &signatures);
        let runtime = declare(self.with_modules(program)?, signatures);
        let lack = (!lacking.is_empty()).then(|| self.admit_on(&runtime, program).err()).flatten();
        Ok((declare(runtime, lacking), lack))
    }

    pub(crate) fn admit_on(&self, runtime: &Runtime, program: &Program) -> Result<Arc<Graph>> {
        let admitted = runtime.admit(&program.manifest, &*self.any_store()).map_err(Error::from);
        admitted.map_err(|error| self.explain(program, files::about(program.path.display())(error)))
    }

    pub(super) fn signatures(&self, registry: &Registry, program: &Program) -> Result<Signatures> {
        let built_in = BuiltIn::ALL.map(|tool| (tool.name().into(), tool.signature()));
        let own = registry.iter().map(|(name, entry)| (name.clone(), entry.signature.clone()));
        let mut signatures = built_in.into_iter().chain(own).collect();
        let lacking = lacking(program, &signatures);
        if !lacking.is_empty()
            && let Some(script) = self.read_script(program)?
        {
            signatures.extend(lacking.into_iter().filter(|(tool, _)| script.plays(tool)));
        }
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
            unless_down_to(self.lack.clone(), self.runtime.verify_admitted(receipt, &graph, store)?)
        })
    }
}

/// The declarations of the program's tools that are not among `known`.
fn lacking(program: &Program, known: &Signatures) -> Signatures {
    let tools = program.tools().iter().filter(|tool| !known.contains_key(&tool.name));
    tools.map(|tool| (tool.name.clone(), tool.signature.clone())).collect()
}

/// A real tool may have a cost or a limit that its declaration lacks, so a mismatch then proves nothing.
fn unless_down_to(lack: Option<Error>, found: Verification) -> Result<Verification> {
    lack.filter(|_| !found.is_ok()).map_or(Ok(found), Err)
}

pub(super) fn declare(runtime: Runtime, signatures: Signatures) -> Runtime {
    signatures
        .into_iter()
        .fold(runtime, |runtime, (name, signature)| runtime.with_tool_signature(&name, signature))
}
