//! What a target needs round its input: a folder, a host, a program.

use std::fs;
use std::path::PathBuf;

use algal::store::Database;
use algal::{Host, HostBuilder, Options, Program};
use tempfile::TempDir;

/// A folder that lasts for one input.
pub(crate) struct Scratch(pub(crate) TempDir);

impl Scratch {
    pub(crate) fn new() -> Scratch {
        Scratch(TempDir::new().unwrap())
    }

    pub(crate) fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }
}

/// With the options that this text of an `algal.toml` gives, and a store in memory.
pub(crate) fn host(options: &str) -> HostBuilder {
    Host::builder(algal::options::read_toml::<Options>(options).unwrap()).store(Database::in_memory())
}

pub(crate) fn program(host: &Host, source: &str) -> Program {
    host.compile("main.algal", vec![("main.algal", source.to_owned())]).unwrap()
}

/// The first byte chooses among `choices`, as a digit would, and the rest is the input.
pub(crate) fn choose<'c, 'd, T>(choices: &'c [T], data: &'d [u8]) -> (&'c T, &'d [u8]) {
    let (first, rest) = data.split_first().unwrap_or((&b'0', &[]));
    (&choices[usize::from(first.wrapping_sub(b'0')) % choices.len()], rest)
}
