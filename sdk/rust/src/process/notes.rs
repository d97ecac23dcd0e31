//! `algal.process-notes.v1`: what is kept beside a process for people's sake. It enters no record and no evidence,
//! and a process works without it.

use std::collections::BTreeMap;
use std::path::{self, Path, PathBuf};

use algal_compiler::{Compiler, Dialect, stdlib};
use algal_contract::admit::ToolSignature;
use algal_contract::{Manifest, Map, Result, Text, Value, json};
use algal_options::Overrides;
use algal_project::Root;
use serde::{Deserialize, Serialize};

use crate::convert::{from_value, to_value};
use crate::program::{Program, Signatures};

const CONTRACT: &str = "algal.process-notes.v1";
const NO_JOURNAL: &str = "--no-journal";
/// The one key of an executor whose flag has another name.
const TIMEOUT: (&str, &str) = ("timeout-ms", "executor-timeout-ms");

#[derive(Clone, Default)]
pub(super) struct Notes {
    document: Document,
    pub(super) overrides: Overrides,
    pub(super) no_journal: bool,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
struct Document {
    contract: String,
    /// The program's file, which leads to its `algal.toml`.
    program: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    source: Option<Source>,
    tools: BTreeMap<Text, Value>,
    /// The overrides, as the commands spell them.
    flags: Vec<String>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Source {
    root: String,
    entry: String,
    files: BTreeMap<Text, Text>,
}

impl Notes {
    pub(super) fn write(
        program: &Program,
        tools: &Signatures,
        overrides: &Overrides,
        no_journal: bool,
    ) -> Result<Value> {
        let source = program.source.as_ref().map(|source| {
            let (files, keys) =
                (&source.files, source.compiled.files.iter().filter(|key| !stdlib::is_key(key)));
            Source {
                root: absolute(&files.root.real_path("")),
                entry: files.entry.clone(),
                files: keys.filter_map(|key| Some((key.clone(), Text::from(&*files.text(key)?)))).collect(),
            }
        });
        to_value(&Document {
            contract: CONTRACT.into(),
            program: Some(absolute(&program.path)),
            source,
            tools: tools.iter().map(|(name, signature)| (name.clone(), signature.to_value())).collect(),
            flags: flags(overrides).into_iter().chain(no_journal.then(|| NO_JOURNAL.into())).collect(),
        })
    }

    pub(super) fn read(document: Option<&Value>) -> Notes {
        let document: Document = document.and_then(|it| from_value(it).ok()).unwrap_or_default();
        let no_journal = document.flags.last().is_some_and(|flag| flag == NO_JOURNAL);
        Notes { overrides: overrides(&document.flags), no_journal, document }
    }

    pub(super) fn program(&self, manifest: Manifest, name: &str) -> Program {
        // If its folder is gone, the `algal.toml` of the working directory applies.
        let path = self.document.program.as_deref().map(Path::new);
        let path = path.filter(|path| path.parent().is_some_and(Path::is_dir)).unwrap_or(Path::new(name));
        let compiled = self.compile().filter(|program| program.manifest == manifest);
        let signature = |(name, signature): (&Text, &Value)| {
            Some((name.clone(), ToolSignature::parse(signature, name).ok()?))
        };
        Program {
            recorded_tools: self.document.tools.iter().filter_map(signature).collect(),
            recorded_credentials: self.overrides.executor.credential_variables(),
            ..compiled.unwrap_or_else(|| manifest.into()).at(path)
        }
    }

    fn compile(&self) -> Option<Program> {
        let Source { root, entry, files } = self.document.source.clone()?;
        let (root, here) = (Path::new(&root), std::env::current_dir().unwrap_or_default());
        let (root, compiler) =
            (Root::new(root.strip_prefix(here).unwrap_or(root)), Compiler::new(Vec::from_iter(files)));
        Program::compile(root, entry, compiler, Dialect::Extended, None).ok()
    }
}

/// Those that a later dispatch may need again, spelled so that they work from any folder. Modules are in the store
/// by then, and a shell command could hold a secret.
pub(super) fn flags(overrides: &Overrides) -> Vec<String> {
    let file = |key: &str, path: &Option<PathBuf>| Some((key.to_owned(), absolute(path.as_ref()?)));
    let executor = to_value(&algal_options::Executor { command: None, ..overrides.executor.clone() })
        .unwrap_or_default();
    let settings = executor.as_map().into_iter().flat_map(Map::iter_written).filter_map(|(key, value)| {
        let key = key.replace('_', "-");
        let word = match value {
            Value::Text(text) => text.to_string(),
            Value::Number(_) | Value::Bool(_) => value.canonical(),
            Value::Null | Value::List(_) | Value::Map(_) => return None,
        };
        Some((if key == TIMEOUT.0 { TIMEOUT.1.into() } else { key }, word))
    });
    let pairs = (file("transports", &overrides.transports)
        .into_iter()
        .chain(file("tools", &overrides.tools)))
    .chain(settings)
    .chain(overrides.executor.params.iter().map(|(name, value)| ("param".into(), format!("{name}={value}"))))
    .chain(
        file("responses", &overrides.responses).into_iter().chain(file("executors", &overrides.executors)),
    );
    pairs.flat_map(|(key, word)| [format!("--{key}"), word]).collect()
}

fn overrides(flags: &[String]) -> Overrides {
    let (mut overrides, mut executor, mut params) = (Overrides::default(), Map::new(), BTreeMap::new());
    for [flag, word] in flags.as_chunks().0 {
        match flag.trim_start_matches('-') {
            "transports" => overrides.transports = Some(word.into()),
            "tools" => overrides.tools = Some(word.into()),
            "responses" => overrides.responses = Some(word.into()),
            "executors" => overrides.executors = Some(word.into()),
            "param" => params.extend(
                word.split_once('=').and_then(|(name, text)| Some((name.into(), json::parse(text).ok()?))),
            ),
            key => {
                let key = if key == TIMEOUT.1 { TIMEOUT.0 } else { key }.replace('-', "_");
                // A word does not show whether it is text, and one that is not understood must not lose the others.
                let readings = [Some(word.into()), json::parse(word).ok()].into_iter().flatten();
                for tried in readings.map(|value: Value| executor.with(&*key, value)).collect::<Vec<_>>() {
                    if let Ok(read) = from_value(&Value::from(&tried)) {
                        (overrides.executor, executor) = (read, tried);
                        break;
                    }
                }
            }
        }
    }
    overrides.executor.params = params;
    overrides
}

fn absolute(path: &Path) -> String {
    path::absolute(path).unwrap_or_default().to_string_lossy().into_owned()
}
