//! The runtime that the flags describe: modules, transports, tools and executors.

mod agreement;
mod executors;
mod inputs;
mod progress;
mod project;
mod registry;
mod stand_ins;
mod tools;
mod unbound;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use algal_contract::admit::Graph;
use algal_contract::{Error, ErrorCode, Manifest, Receipt, Result, Text, Value, manifest, value};
use algal_process::Mailboxes;
use algal_runtime::{DirectoryTransport, DiskStore, Runtime, Store};

use crate::files;
use crate::program::Program;
use crate::terminal::{self, count};

pub(crate) use executors::{EndpointFlags, ExecutorFlags};
pub(crate) use progress::Progress;
pub(crate) use project::Project;
use registry::Registry;
pub(crate) use stand_ins::{NO_EXECUTOR, Postponer};
pub(crate) use tools::Signatures;
pub(crate) use tools::explain_unknown_tool;

const MAX_TRANSPORTS: usize = 16;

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

#[derive(clap::Args, Default)]
pub(crate) struct ModulesFlag {
    /// A folder of child manifests, each named *.algal.json
    #[arg(long, value_name = "DIR", display_order = 51)]
    modules: Option<PathBuf>,
}

pub(crate) enum Start<'a> {
    /// With these arguments.
    Fresh(&'a Value),
    Resumed(&'a Receipt),
}

pub(crate) struct Ran {
    pub(crate) receipt: Receipt,
    /// The tokens and the time that live calls took, if any were made.
    pub(crate) spent: Option<String>,
}

/// A runtime that can reach the world.
pub(crate) struct Live {
    pub(crate) runtime: Runtime,
    pub(crate) progress: Progress,
    /// Of its executors and routes.
    names: Vec<String>,
}

impl Live {
    /// The mailbox tools and the executors of the flags, whatever `algal.toml` may lie nearby.
    pub(crate) fn without_project(executors: &ExecutorFlags, store: &DiskStore) -> Result<Live> {
        let (progress, runtime) =
            (Progress::default(), Mailboxes::new(store.clone()).connect(Runtime::new()));
        let ((runtime, names), observer) =
            (executors.connect(runtime, None, &progress.notify())?, progress.clone());
        let runtime =
            executors.economise(runtime, store)?.with_observer(move |activity| observer.observe(activity));
        Ok(Live { runtime, progress, names })
    }

    pub(crate) fn has_executor(&self) -> bool {
        !self.names.is_empty()
    }
}

impl ModulesFlag {
    pub(crate) fn add_to(&self, program: &mut Program) -> Result<()> {
        if let Some(folder) = &self.modules {
            let modules = read_modules(folder)?;
            terminal::note(format_args!(
                "loaded {} from {}",
                count(modules.len(), "module"),
                folder.display()
            ));
            program.modules.extend(modules);
        }
        Ok(())
    }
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

    /// Runs the program, or continues it from a `checkpoint`, with the models and tools connected.
    pub(crate) fn run(
        &self,
        program: &mut Program,
        start: Start,
        executors: &ExecutorFlags,
        store: &mut DiskStore,
    ) -> Result<Ran> {
        let Live { runtime, progress, names } = self.live(program, executors, store)?;
        let runtime =
            stand_ins::Prompt::at_terminal(&progress).into_iter().fold(runtime, Runtime::with_executor);
        program.put_values(store)?;
        let budget = program.manifest.budgets().max_agent_calls;
        let receipt = match start {
            Start::Fresh(args) => {
                progress.start_at(0, budget);
                runtime.run(&program.manifest, args, store)
            }
            Start::Resumed(checkpoint) => {
                progress.start_at(checkpoint.work.agent_calls.saturating_sub(1), budget);
                runtime.resume(checkpoint, &program.manifest, store)
            }
        };
        let spent = progress.finish();
        // A run admits its manifest, so doing that here is only worth it to explain what went wrong.
        let receipt = receipt.map_err(|error| admit(&runtime, program, store).err().unwrap_or(error))?;
        if let Some(path) = unbound::path(&receipt) {
            let hint = unbound::hint(&*admit(&runtime, program, store)?, path, executors, &names);
            hint.into_iter().for_each(terminal::note);
        }
        Ok(Ran { receipt, spent })
    }

    /// A runtime with the host's executors and tools. Only this ever starts a command or opens a connection.
    pub(crate) fn live(
        &self,
        program: &mut Program,
        executors: &ExecutorFlags,
        store: &DiskStore,
    ) -> Result<Live> {
        let (project, progress) = (Project::around(&program.path)?, Progress::default());
        let (project, notify, observer) = (project.as_ref(), progress.notify(), progress.clone());
        let (registry, signatures) = self.tools(program, project)?;
        let offline = tools::declare(
            self.add_modules(Mailboxes::new(store.clone()).connect(Runtime::new()), program)?,
            signatures,
        );
        let (runtime, names) = executors.connect(offline.clone(), project, &notify)?;
        let runtime =
            executors.economise(runtime, store)?.with_observer(move |activity| observer.observe(activity));
        let runtime =
            tools::connect(runtime, registry, project, || admit(&offline, program, store), &notify)?;
        Ok(Live { runtime, progress, names })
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
            for (name, transport) in files::read(path, files::SMALL, transports)? {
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

fn read_modules(folder: &Path) -> Result<Vec<Manifest>> {
    let list = || fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>();
    let mut paths = list().map_err(files::unreadable).map_err(files::about(folder.display()))?;
    paths.retain(|path| path.as_os_str().as_encoded_bytes().ends_with(b".algal.json") && path.is_file());
    paths.sort();
    paths.iter().map(|path| files::read(path, files::LARGE, |document| Manifest::parse(&document))).collect()
}

fn transports(document: Value) -> Result<Vec<(Text, DirectoryTransport)>> {
    let refuse = |message| Error::new(ErrorCode::ParseFailed, message);
    let entries = files::object(document, "from transport name to folder")?;
    if entries.len() > MAX_TRANSPORTS {
        return Err(refuse(format!("more than {MAX_TRANSPORTS} transports")));
    }
    let transport = |(name, place): (&Text, &Value)| match place.as_str() {
        Some(url) if url.starts_with("http://") || url.starts_with("https://") => {
            Err(refuse(format!("transport `{name}` is a URL, and only folders are supported")))
        }
        Some(folder) if !folder.is_empty() => Ok((name.clone(), DirectoryTransport::new(folder))),
        _ => Err(refuse(format!("transport `{name}` must be the path of a folder"))),
    };
    entries.iter().map(transport).collect()
}
