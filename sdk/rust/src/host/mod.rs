//! A host: the models, tools, modules and store that programs run with.

mod absent;
mod advice;
mod agreement;
mod attended;
mod builder;
mod calls;
mod chat;
mod conduct;
mod credentials;
mod executors;
mod granted;
mod images;
mod implied;
#[cfg(feature = "mcp")]
mod importing;
mod inputs;
mod measuring;
mod offline;
mod prepared;
mod preview;
mod prices;
mod project;
mod providers;
mod registry;
mod running;
mod spelled;
mod stand_in;
mod tools;
mod trial;

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use algal_compiler::{Compiler, Dialect, Sources};
use algal_contract::{Digest, Error, ErrorCode, Result};
use algal_options::{Options, Overrides};
use algal_process::Mailboxes;
use algal_project::Root;
use algal_runtime::{MemoryStore, Store};
use algal_store::Database;

pub use self::advice::Remedy;
use self::attended::Attendants;
use self::builder::Additions;
pub use self::builder::HostBuilder;
pub use self::chat::Chat;
pub use self::conduct::Conduct;
pub use self::executors::Probe;
use self::inputs::Inputs;
pub use self::offline::Verifier;
pub use self::prepared::Prepared;
pub use self::preview::Preview;
use self::project::{Project, locked};
pub use self::registry::Declaration;
pub use self::running::RunOptions;
use self::trial::Trial;
use crate::event::Event;
use crate::findings::LoadError;
use crate::program::Program;

/// Loads programs and runs them, from any number of threads. Its clones share one set of connections and servers.
///
/// It starts nothing until a run needs it, and ends its MCP servers when the last clone is dropped.
#[derive(Clone)]
pub struct Host {
    shared: Arc<Shared>,
    inputs: Arc<Inputs>,
    trial: Trial,
    attendants: Attendants,
}

/// A host keeps this many processes' sources compiled.
const MAX_COMPILED: usize = 32;

type Common<K, V> = Arc<Mutex<BTreeMap<K, V>>>;

#[derive(Clone)]
struct Shared {
    own: Arc<Project>,
    /// By folder. It is there if the host follows each program's own project.
    others: Option<Common<PathBuf, Arc<Project>>>,
    store: Option<Database>,
    /// The store or, lacking one, one in memory.
    images: Database,
    compiled: Common<(Digest, String), Option<Program>>,
    added: Additions,
}

impl Host {
    /// Starts from these options. Models and tools in Rust can be added.
    pub fn builder(options: Options) -> HostBuilder {
        HostBuilder::new(options)
    }

    /// What it was built from.
    pub fn options(&self) -> &Options {
        self.shared.own.options()
    }

    /// Reads a `.algal` file, a manifest or a bundle.
    ///
    /// Imports cannot leave the source root of the host's options. If those have none and come from no file, the
    /// root is that of the nearest `algal.toml`, or else the file's own folder.
    pub fn load(&self, path: impl AsRef<Path>) -> Result<Program, LoadError> {
        let (options, config) = (self.options(), &self.shared.own.config);
        if self.shared.others.is_some() {
            return Program::load(path.as_ref(), None, Dialect::Extended);
        }
        let has_root = options.folder().is_some() || options.source_root.is_some();
        Program::load_under(
            path.as_ref(),
            has_root.then(|| config.source_root()),
            Dialect::Extended,
            Some(config),
        )
    }

    /// Compiles the file `entry` of some that are not on a disk, such as a `Vec` of names and texts.
    pub fn compile(&self, entry: &str, files: impl Sources + 'static) -> Result<Program, LoadError> {
        let (compiler, config) = (Compiler::new(files), self.shared.own.config.clone());
        Ok(Program::compile(Root::new(""), entry.into(), compiler, Dialect::Extended, Some(config))?)
    }

    /// The program, with the host's modules among its own.
    pub fn link(&self, program: &Program) -> Result<Program> {
        let modules = [&program.modules[..], self.modules()?].concat();
        Ok(Program { modules, ..program.clone() })
    }

    /// Its store.
    ///
    /// # Errors
    ///
    /// If it was given none, and its options name none.
    pub fn store(&self) -> Result<Database> {
        let message = "this host has no store; set `store` in its options";
        self.shared.store.clone().ok_or_else(|| Error::new(ErrorCode::IoFailed, message))
    }

    /// The queues in its store, which processes can wait on.
    pub fn mailboxes(&self) -> Result<Mailboxes> {
        self.store().map(Mailboxes::new)
    }

    /// Its store or, lacking one, an empty one for a single use.
    fn any_store(&self) -> Box<dyn Store> {
        match self.store() {
            Ok(store) => Box::new(store),
            Err(_) => Box::new(MemoryStore::new()),
        }
    }

    /// Those of its options or, on behalf of a process, also those that it remembers.
    pub(crate) fn overrides(&self) -> &Overrides {
        &self.inputs.overrides
    }

    /// The same host, with the same connections, under other overrides.
    pub(crate) fn under(&self, overrides: Overrides) -> Host {
        if overrides == *self.overrides() {
            self.clone()
        } else {
            Host { inputs: Inputs::of(overrides), ..self.clone() }
        }
    }

    /// Whether Rust has given it any executor, and any tool.
    pub(crate) fn was_given(&self) -> (bool, bool) {
        (!self.shared.added.executors.is_empty(), !self.shared.added.tools.is_empty())
    }

    /// Many processes share one source.
    pub(crate) fn compiled_once(
        &self,
        key: (Digest, String),
        compile: impl FnOnce() -> Option<Program>,
    ) -> Option<Program> {
        let mut compiled = locked(&self.shared.compiled);
        if compiled.len() >= MAX_COMPILED && !compiled.contains_key(&key) {
            compiled.clear();
        }
        compiled.entry(key).or_insert_with(compile).clone()
    }

    pub(crate) fn tell(&self, event: Event) {
        self.shared.added.listener.iter().for_each(|listener| listener(event));
    }
}

impl fmt::Debug for Host {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        // A command may hold a secret, so the options are left out.
        formatter
            .debug_struct("Host")
            .field("folder", &self.shared.own.config.folder())
            .finish_non_exhaustive()
    }
}
