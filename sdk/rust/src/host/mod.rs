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
use algal_contract::money::Price;
use algal_contract::{Digest, Error, ErrorCode, Result};
use algal_options::{Options, Overrides};
use algal_process::Mailboxes;
use algal_project::Root;
use algal_runtime::{Executor, MemoryStore, Store};
use algal_store::Database;

pub use self::advice::Remedy;
use self::attended::Attendants;
pub use self::builder::HostBuilder;
pub use self::chat::Chat;
pub use self::conduct::Conduct;
pub use self::executors::Probe;
use self::granted::GrantedTool;
use self::inputs::Inputs;
pub use self::offline::Verifier;
pub use self::prepared::Prepared;
pub use self::preview::Preview;
use self::project::{Project, locked};
pub use self::registry::Declaration;
use self::registry::GivenTool;
pub use self::running::RunOptions;
use self::trial::Trial;
use crate::event::{Event, Listener};
use crate::findings::LoadError;
use crate::program::Program;
use crate::traces::Traces;

/// Loads programs and runs them, from any number of threads. Its clones share one set of connections and servers.
///
/// It starts nothing until a run needs it, and ends its MCP servers when the last clone is dropped.
#[derive(Clone)]
pub struct Host(Arc<Shared>, Arc<Inputs>, Trial, Attendants);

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
    executors: Vec<(String, Arc<dyn Executor>)>,
    prices: Vec<(String, Price)>,
    tools: Vec<GivenTool>,
    granted: Vec<GrantedTool>,
    listener: Option<Listener>,
    traces: Option<Traces>,
    advice: fn(Remedy) -> String,
}

impl Host {
    /// Starts from these options. Models and tools in Rust can be added.
    pub fn builder(options: Options) -> HostBuilder {
        HostBuilder::new(options)
    }

    /// What it was built from.
    pub fn options(&self) -> &Options {
        self.0.own.options()
    }

    /// Reads a `.algal` file, a manifest or a bundle.
    ///
    /// Imports cannot leave the source root of the host's options. If those have none and come from no file, the
    /// root is that of the nearest `algal.toml`, or else the file's own folder.
    pub fn load(&self, path: impl AsRef<Path>) -> Result<Program, LoadError> {
        let (options, config) = (self.options(), &self.0.own.config);
        if self.0.others.is_some() {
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
        let (compiler, config) = (Compiler::new(files), self.0.own.config.clone());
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
        self.0.store.clone().ok_or_else(|| Error::new(ErrorCode::IoFailed, message))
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
        &self.1.overrides
    }

    /// The same host, with the same connections, under other overrides.
    pub(crate) fn under(&self, overrides: Overrides) -> Host {
        if overrides == *self.overrides() {
            self.clone()
        } else {
            Host(self.0.clone(), Inputs::of(overrides), self.2.clone(), self.3.clone())
        }
    }

    /// Whether Rust has given it any executor, and any tool.
    pub(crate) fn was_given(&self) -> (bool, bool) {
        (!self.0.executors.is_empty(), !self.0.tools.is_empty())
    }

    /// Many processes share one source.
    pub(crate) fn compiled_once(
        &self,
        key: (Digest, String),
        compile: impl FnOnce() -> Option<Program>,
    ) -> Option<Program> {
        let mut compiled = locked(&self.0.compiled);
        if compiled.len() >= MAX_COMPILED && !compiled.contains_key(&key) {
            compiled.clear();
        }
        compiled.entry(key).or_insert_with(compile).clone()
    }

    pub(crate) fn tell(&self, event: Event) {
        self.0.listener.iter().for_each(|listener| listener(event));
    }
}

impl fmt::Debug for Host {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        // A command may hold a secret, so the options are left out.
        formatter.debug_struct("Host").field("folder", &self.0.own.config.folder()).finish_non_exhaustive()
    }
}
