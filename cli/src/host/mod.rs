//! The runtime that the flags describe: modules, transports, tools and executors.

mod agreement;
mod credentials;
mod executors;
mod inputs;
mod live;
mod modules;
mod progress;
mod project;
mod prompt;
mod registry;
mod routes;
mod tools;
mod unbound;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use algal_contract::admit::Graph;
use algal_contract::{Error, Manifest, Result, Text, manifest, value};
use algal_runtime::{Runtime, Store};

use crate::files;
use crate::program::Program;

pub(crate) use algal_runtime::durable::NOBODY as NO_EXECUTOR;
use credentials::Credentials;
pub(crate) use executors::{EndpointFlags, ExecutorFlags};
pub(crate) use live::{Live, Ran, Start};
pub(crate) use modules::ModulesFlag;
pub(crate) use progress::Progress;
pub(crate) use project::Project;
use registry::Registry;
pub(crate) use tools::{Signatures, explain_unknown_tool};

// What a manifest can name but does not hold.
#[derive(clap::Args, Default)]
pub(crate) struct HostFlags {
    #[command(flatten)]
    modules: ModulesFlag,
    /// A JSON map from transport name to a folder of bundles
    #[arg(long, value_name = "FILE", display_order = 52)]
    transports: Option<PathBuf>,
    /// A JSON registry of tools
    #[arg(long, value_name = "FILE", display_order = 53)]
    tools: Option<PathBuf>,
}

impl HostFlags {
    /// Resolves what the program names and checks its wiring.
    pub(crate) fn admit(&self, program: &mut Program, store: &dyn Store) -> Result<Arc<Graph>> {
        Ok(self.admit_on_trust(program, store)?.0)
    }

    /// The same, and the tools that the host lacks, whose declarations in the source stood in for them.
    pub(crate) fn admit_on_trust(
        &self,
        program: &mut Program,
        store: &dyn Store,
    ) -> Result<(Arc<Graph>, Vec<Text>)> {
        let runtime = self.add_modules(Runtime::new(), program)?;
        let (_, mut signatures) = self.tools(program, Project::around(&program.path)?.as_ref())?;
        let lacking: Vec<_> =
            program.tools().iter().filter(|tool| !signatures.contains_key(&tool.name)).collect();
        signatures.extend(lacking.iter().map(|tool| (tool.name.clone(), tool.signature.clone())));
        let graph = admit(&tools::declare(runtime, signatures), program, store)?;
        Ok((graph, lacking.iter().map(|tool| tool.name.clone()).collect()))
    }

    /// Like [`Self::admit`], but takes the compiler's word for source.
    pub(crate) fn check(&self, program: &mut Program, store: &dyn Store) -> Result<()> {
        if program.source.is_none() {
            self.admit(program, store)?;
        }
        Ok(())
    }

    /// A runtime that can admit and verify. It knows tools by their signatures alone.
    pub(crate) fn offline(&self, program: &mut Program) -> Result<Runtime> {
        let signatures = self.signatures(program)?;
        Ok(tools::declare(self.add_modules(Runtime::new(), program)?, signatures))
    }

    /// The same for manifests that come from the store, under the `algal.toml` of the working directory.
    pub(crate) fn offline_anywhere(&self) -> Result<Runtime> {
        let none =
            value!({ "contract": manifest::CONTRACT, "key": "organism:none", "name": "None", "cells": [] });
        self.offline(&mut Program::bare(Path::new(algal_project::CONFIG_FILE), Manifest::parse(&none)?))
    }

    /// Those of the host's tools, and of any others that were recorded with the program.
    pub(crate) fn signatures(&self, program: &Program) -> Result<Signatures> {
        let (_, own) = self.tools(program, Project::around(&program.path)?.as_ref())?;
        Ok(program.recorded_tools.clone().into_iter().chain(own).collect())
    }

    /// Like [`Self::admit`], but a declaration does not stand in for a tool.
    pub(crate) fn admit_for_running(&self, program: &mut Program, store: &dyn Store) -> Result<Arc<Graph>> {
        admit(&self.offline(program)?, program, store)
    }

    fn tools(&self, program: &Program, project: Option<&Project>) -> Result<(Registry, Signatures)> {
        let registry = registry::read(self.tools.as_deref(), project, program)?;
        let signatures = tools::signatures(&registry);
        agreement::check(program, &signatures)?;
        Ok((registry, signatures))
    }

    fn add_modules(&self, runtime: Runtime, program: &mut Program) -> Result<Runtime> {
        self.modules.add_to(program)?;
        let mut runtime = program.modules.iter().cloned().fold(runtime, Runtime::with_module);
        if let Some(path) = &self.transports {
            for (name, transport) in files::read(path, files::SMALL, modules::transports)? {
                runtime = runtime.with_transport(&name, transport);
            }
        }
        Ok(runtime)
    }
}

fn admit(runtime: &Runtime, program: &Program, store: &dyn Store) -> Result<Arc<Graph>> {
    let admitted = runtime.admit(&program.manifest, store).map_err(Error::from);
    admitted
        .map_err(files::about(program.path.display()))
        .map_err(|error| explain_unknown_tool(program, error))
}
