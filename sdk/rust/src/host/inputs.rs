//! The files that a host's overrides name. Each is read once, when it is first needed.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use algal_contract::{Error, ErrorCode, Manifest, Result, Text, Value};
use algal_options::Overrides;
use algal_runtime::DirectoryTransport;

use super::Host;
use super::project::locked;
use super::registry::{self, Registry};
use crate::event::Event;
use crate::files;
use crate::words::count;

const MAX_TRANSPORTS: usize = 16;
const MODULE_ENDING: &[u8] = b".algal.json";

#[derive(Default)]
pub(super) struct Inputs {
    pub(super) overrides: Overrides,
    modules: Once<Vec<Manifest>>,
    transports: Once<Vec<(Text, String)>>,
    tools: Once<Registry>,
    commands: Once<Vec<(Text, String)>>,
    responses: Once<Value>,
}

impl Inputs {
    pub(super) fn of(overrides: Overrides) -> Arc<Inputs> {
        Arc::new(Inputs { overrides, ..Inputs::default() })
    }
}

/// Unlike a plain `OnceLock`, it keeps no failure, so a host outlives a file that was missing for a while.
#[derive(Default)]
struct Once<T> {
    content: OnceLock<T>,
    reading: Mutex<()>,
}

impl<T: Default> Once<T> {
    fn get(&self, path: &Option<PathBuf>, read: impl FnOnce(&Path) -> Result<T>) -> Result<&T> {
        let _reading = locked(&self.reading);
        if let Some(content) = self.content.get() {
            return Ok(content);
        }
        let content = path.as_deref().map(read).transpose()?.unwrap_or_default();
        Ok(self.content.get_or_init(|| content))
    }
}

impl Host {
    /// The files that its overrides name, which no output should replace.
    pub fn input_files(&self) -> Vec<PathBuf> {
        let overrides = self.overrides();
        let modules = overrides.modules.iter().flat_map(|folder| module_files(folder)).flatten();
        let named = [&overrides.transports, &overrides.tools, &overrides.responses, &overrides.executors];
        modules.chain(named.into_iter().flatten().cloned()).collect()
    }

    pub(super) fn modules(&self) -> Result<&[Manifest]> {
        let read = |folder: &Path| {
            let paths =
                module_files(folder).map_err(files::unreadable).map_err(files::about(folder.display()))?;
            let module =
                |path: &PathBuf| files::read(path, files::LARGE, |document| Manifest::parse(&document));
            let modules = paths.iter().map(module).collect::<Result<Vec<_>>>()?;
            self.tell(Event::Notice(&format!(
                "loaded {} from {}",
                count(modules.len(), "module"),
                folder.display()
            )));
            Ok(modules)
        };
        Ok(self.inputs.modules.get(&self.overrides().modules, read)?)
    }

    pub(super) fn transports(&self) -> Result<impl Iterator<Item = (&Text, DirectoryTransport)>> {
        let read = |path: &Path| files::read(path, files::SMALL, transports);
        let folders = self.inputs.transports.get(&self.overrides().transports, read)?;
        Ok(folders.iter().map(|(name, folder)| (name, DirectoryTransport::new(folder))))
    }

    pub(super) fn listed_tools(&self) -> Result<&Registry> {
        self.inputs.tools.get(&self.overrides().tools, registry::read)
    }

    /// Each route, and its shell command.
    pub(super) fn named_commands(&self) -> Result<&[(Text, String)]> {
        let read = |path: &Path| files::read(path, files::SMALL, named_commands);
        Ok(self.inputs.commands.get(&self.overrides().executors, read)?)
    }

    pub(super) fn responses(&self) -> Result<&Value> {
        self.inputs.responses.get(&self.overrides().responses, files::read_answers)
    }
}

fn module_files(folder: &Path) -> std::io::Result<Vec<PathBuf>> {
    let mut paths =
        fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()?;
    paths.retain(|path| path.as_os_str().as_encoded_bytes().ends_with(MODULE_ENDING) && path.is_file());
    paths.sort();
    Ok(paths)
}

fn transports(document: Value) -> Result<Vec<(Text, String)>> {
    let entries = files::object(document, "from transport name to folder")?;
    if entries.len() > MAX_TRANSPORTS {
        return refuse(format!("more than {MAX_TRANSPORTS} transports"));
    }
    let transport = |(name, place): (&Text, &Value)| match place.as_str() {
        Some(url) if url.starts_with("http://") || url.starts_with("https://") => {
            refuse(format!("transport `{name}` is a URL, and only folders are supported"))
        }
        Some(folder) if !folder.is_empty() => Ok((name.clone(), folder.into())),
        _ => refuse(format!("transport `{name}` must be the path of a folder")),
    };
    entries.iter().map(transport).collect()
}

fn named_commands(document: Value) -> Result<Vec<(Text, String)>> {
    let entries = files::object(document, "from route name to shell command")?;
    let command = |(name, command): (&Text, &Value)| {
        let refuse = |why| refuse(format!("the executor `{name}` {why}"));
        match command.as_str().filter(|command| !name.is_empty() && !command.is_empty()) {
            None => refuse("needs a name and a shell command"),
            Some(command) if matches!(command.split(':').next(), Some("jev" | "recall")) => {
                refuse("names a built-in executor of the reference implementation, which this one lacks")
            }
            Some(command) => Ok((name.clone(), command.into())),
        }
    };
    entries.iter_written().map(command).collect()
}

fn refuse<T>(message: String) -> Result<T> {
    Err(Error::new(ErrorCode::ParseFailed, message))
}
