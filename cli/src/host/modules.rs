//! Where a manifest's children come from: `--modules` and `--transports`.

use std::fs;
use std::path::{Path, PathBuf};

use algal_contract::{Error, ErrorCode, Manifest, Result, Text, Value};
use algal_runtime::DirectoryTransport;

use crate::files;
use crate::program::Program;
use crate::terminal::{self, count};

const MAX_TRANSPORTS: usize = 16;

#[derive(clap::Args, Default)]
pub(crate) struct ModulesFlag {
    /// A folder of child manifests, each named *.algal.json
    #[arg(long, value_name = "DIR", display_order = 51)]
    pub(super) modules: Option<PathBuf>,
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

fn read_modules(folder: &Path) -> Result<Vec<Manifest>> {
    let list = || fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>();
    let mut paths = list().map_err(files::unreadable).map_err(files::about(folder.display()))?;
    paths.retain(|path| path.as_os_str().as_encoded_bytes().ends_with(b".algal.json") && path.is_file());
    paths.sort();
    paths.iter().map(|path| files::read(path, files::LARGE, |document| Manifest::parse(&document))).collect()
}

pub(super) fn transports(document: Value) -> Result<Vec<(Text, DirectoryTransport)>> {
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
