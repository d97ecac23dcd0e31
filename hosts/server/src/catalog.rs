//! Which programs are served, and under what names.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use algal::syntax::{self, Kind, Node};
use algal::{
    Code, Conduct, Digest, Error, ErrorCode, Host, LoadError, Program, Signature, Value, files, value,
};

use crate::refusal::{Refusal, Result};

/// The programs of a project, as they were when it was read.
pub struct Catalog {
    folder: PathBuf,
    served: BTreeMap<String, Arc<Served>>,
    unserved: Vec<Unserved>,
}

/// A file that has a program which is not served.
#[derive(Clone, Debug)]
pub struct Unserved {
    /// The file.
    pub path: PathBuf,
    /// Why not.
    pub message: String,
    /// Whether something is wrong with it, as opposed to its being a part of another.
    pub is_fault: bool,
}

pub(crate) struct Served {
    pub(crate) program: Program,
    pub(crate) signature: Signature,
    pub(crate) conduct: Conduct,
}

impl Catalog {
    /// Those of the files found in `folder` that are sound, have a name of their own, and are safe to call alone.
    /// The `others` are not served, and may import those that are.
    pub fn of_found(host: &Host, folder: &Path, files: &[PathBuf], others: &[PathBuf]) -> Catalog {
        let mut catalog = Catalog::empty(folder);
        let mut sound = Vec::new();
        for path in files {
            match Served::load(host, path) {
                Ok(served) => sound.push(Arc::new(served)),
                Err(LoadError::Source(it)) if it.diagnostics.iter().all(|it| it.code == Code::NoProgram) => {}
                Err(error) => catalog.leave_out(path, error.to_string(), true),
            }
        }
        let unloaded = catalog.unserved.iter().map(|it| &it.path).chain(others);
        let unloaded = unloaded.map(|path| (path.clone(), imports_of_unloaded(path, files)));
        let imports: Vec<(PathBuf, Vec<PathBuf>)> =
            sound.iter().map(|it| (it.program.path().into(), it.program.files())).chain(unloaded).collect();
        let importers = importers(&imports);
        let mut by_name: BTreeMap<String, Vec<Arc<Served>>> = BTreeMap::new();
        for served in sound {
            let path = served.program.path();
            match importers.get(&real(path)).filter(|_| served.conduct.writes) {
                Some(caller) => {
                    let caller = catalog.shown(caller);
                    let message =
                        format!("it writes, and {caller} imports it, which may ask for approval first");
                    catalog.leave_out(path, message, false);
                }
                None => by_name.entry(served.signature.name.clone()).or_default().push(served),
            }
        }
        for (name, namesakes) in by_name {
            if let [only] = &namesakes[..] {
                catalog.served.insert(name, only.clone());
                continue;
            }
            for served in &namesakes {
                let message = format!("{} files have a program `{name}`", namesakes.len());
                catalog.leave_out(served.program.path(), message, true);
            }
        }
        catalog
    }

    /// Exactly these.
    ///
    /// # Errors
    ///
    /// If any cannot be served.
    pub fn of_named(host: &Host, folder: &Path, files: &[PathBuf]) -> Result<Catalog, LoadError> {
        let mut catalog = Catalog::empty(folder);
        for path in files {
            let served = Arc::new(Served::load(host, path)?);
            if let Some(other) = catalog.served.insert(served.signature.name.clone(), served) {
                let (first, name) = (other.program.path().display(), &other.signature.name);
                let message = format!("{first} and {} both have a program `{name}`", path.display());
                return Err(Error::new(ErrorCode::ParseFailed, message).into());
            }
        }
        Ok(catalog)
    }

    /// The names of those that are served, in order.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.served.keys().map(String::as_str)
    }

    /// Those of them that can write, and never wait for anyone.
    pub fn unasking_writers(&self) -> impl Iterator<Item = &str> {
        self.all().filter(|it| it.conduct.writes && !it.conduct.waits).map(|it| &*it.signature.name)
    }

    /// The files that are not served.
    pub fn unserved(&self) -> &[Unserved] {
        &self.unserved
    }

    /// The name of its folder.
    pub(crate) fn project(&self) -> String {
        real(&self.folder).file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = &Arc<Served>> {
        self.served.values()
    }

    pub(crate) fn get(&self, name: &str) -> Result<Arc<Served>> {
        let missing =
            || Refusal::missing(format!("no program `{name}` is served; /v1/programs lists those that are"));
        self.served.get(name).cloned().ok_or_else(missing)
    }

    pub(crate) fn with_digest(&self, digest: Digest) -> Option<&Program> {
        self.all().map(|it| &it.program).find(|it| it.digest() == digest)
    }

    pub(crate) fn to_value(&self) -> Value {
        let program = |served: &Arc<Served>| {
            let Served { program, signature, conduct } = &**served;
            Value::of_present([
                ("name", Some((&signature.name).into())),
                ("description", served.description().map(Value::from)),
                ("path", Some(self.shown(program.path()).into())),
                ("digest", Some(program.digest().into())),
                ("parameters", Some(signature.inputs.iter().map(|it| &it.name).collect())),
                ("input", Some(signature.input_schema())),
                ("output", Some(signature.output_schema())),
                ("waits", Some(conduct.waits.into())),
                ("writes", Some(conduct.writes.into())),
                ("mostCalls", program.bounds().map(|it| it.agent_calls.into())),
            ])
        };
        let unserved = |it: &Unserved| value!({ "path": self.shown(&it.path), "message": &it.message });
        value!({
            "programs": self.all().map(program).collect::<Value>(),
            "unserved": self.unserved.iter().map(unserved).collect::<Value>(),
        })
    }

    fn empty(folder: &Path) -> Catalog {
        Catalog { folder: folder.into(), served: BTreeMap::new(), unserved: Vec::new() }
    }

    fn leave_out(&mut self, path: &Path, message: String, is_fault: bool) {
        self.unserved.push(Unserved { path: path.into(), message, is_fault });
    }

    fn shown(&self, path: &Path) -> String {
        real(path).strip_prefix(real(&self.folder)).unwrap_or(path).display().to_string()
    }
}

impl Served {
    fn load(host: &Host, path: &Path) -> Result<Served, LoadError> {
        let program = host.load(path)?;
        if let Some(objections) = program.objections() {
            return Err(objections.into());
        }
        let (signature, conduct) = (program.signature(), host.conduct(&program)?);
        Ok(Served { program, signature, conduct })
    }

    /// Without a comment, a signature's description only repeats the name.
    pub(crate) fn description(&self) -> Option<&str> {
        Some(&*self.signature.description).filter(|it| *it != self.program.manifest().name())
    }
}

/// For each file that another imports, one such other.
fn importers(imports: &[(PathBuf, Vec<PathBuf>)]) -> BTreeMap<PathBuf, &Path> {
    let pairs = imports.iter().flat_map(|(caller, files)| {
        let own = real(caller);
        files.iter().map(|it| real(it)).filter(move |it| *it != own).map(|it| (it, caller.as_path()))
    });
    pairs.collect()
}

/// A caller that is broken for now still shows what is a part of it. A file that is not where it says may have been moved.
fn imports_of_unloaded(path: &Path, files: &[PathBuf]) -> Vec<PathBuf> {
    let text = files::read_bytes(path, files::SMALL, |it| Ok(String::from_utf8_lossy(&it).into_owned()))
        .unwrap_or_default();
    let tree = syntax::parse(&text);
    let imports = tree.descendants().filter(|it| it.kind == Kind::Import).flat_map(Node::descendants);
    let named = imports.filter(|it| it.kind == Kind::Literal).map(|it| text[it.range].trim_matches('"'));
    let meant = |named: PathBuf| match named.exists() {
        true => vec![named],
        false => files.iter().filter(|it| it.file_name() == named.file_name()).cloned().collect(),
    };
    named.flat_map(|it| meant(path.with_file_name(it))).collect()
}

fn real(path: &Path) -> PathBuf {
    fs::canonicalize(path).unwrap_or_else(|_| path.into())
}
