//! What is kept beside a process for people's sake. It enters no record and no evidence, and a process works without it.

use std::path::{self, Path, PathBuf};

use algal_compiler::stdlib;
use algal_contract::admit::ToolSignature;
use algal_contract::{Manifest, Map, Text, Value, value};
use algal_project::Root;

use crate::host::Signatures;
use crate::program::Program;

#[derive(Default)]
pub(crate) struct Notes {
    /// The program's file, which leads to its `algal.toml`.
    path: Option<PathBuf>,
    /// `{root, entry, files}`.
    source: Option<Value>,
    tools: Signatures,
    /// Flags to suggest for the next dispatch. They are never applied unasked.
    pub(super) flags: Vec<String>,
}

impl Notes {
    pub(crate) fn write(program: &Program, tools: &Signatures, flags: Vec<String>) -> Value {
        let text = |path: &Path| Value::from(&*path::absolute(path).unwrap_or_default().to_string_lossy());
        let source = program.source.as_ref().map(|source| {
            let (findings, keys) =
                (&source.warnings, source.compiled.files.iter().filter(|key| !stdlib::is_key(key)));
            let files: Map =
                keys.filter_map(|key| Some((key.clone(), Value::from(&*findings.text(key)?)))).collect();
            value!({ "root": text(&findings.root.real_path("")), "entry": &findings.entry, "files": files })
        });
        Map::of_present([
            ("contract", Some("algal.process-notes.v1".into())),
            ("program", Some(text(&program.path))),
            ("source", source),
            (
                "tools",
                Some(
                    tools
                        .iter()
                        .map(|(name, signature)| (name.clone(), signature.to_value()))
                        .collect::<Map>()
                        .into(),
                ),
            ),
            ("flags", Some(flags.into())),
        ])
        .into()
    }

    pub(super) fn read(document: Option<&Value>) -> Notes {
        let member = |key| document?.get(key);
        let signature = |(name, signature): (&Text, &Value)| {
            Some((name.clone(), ToolSignature::parse(signature, name).ok()?))
        };
        Notes {
            path: member("program").and_then(Value::as_str).map(PathBuf::from),
            source: member("source").cloned(),
            tools: member("tools")
                .and_then(Value::as_map)
                .into_iter()
                .flat_map(Map::iter)
                .filter_map(signature)
                .collect(),
            flags: member("flags")
                .and_then(Value::as_list)
                .into_iter()
                .flatten()
                .filter_map(Value::as_str)
                .map(String::from)
                .collect(),
        }
    }

    pub(super) fn program(&self, manifest: Manifest, name: &str) -> Program {
        // If its folder is gone, the `algal.toml` of the working directory applies.
        let path = self
            .path
            .as_deref()
            .filter(|path| path.parent().is_some_and(Path::is_dir))
            .unwrap_or(Path::new(name));
        let compiled = self.compile(path).filter(|program| program.manifest == manifest);
        let credentials = self.flags.windows(2).filter(|pair| pair[0] == "--credential-env");
        Program {
            recorded_tools: self.tools.clone(),
            recorded_credentials: credentials.map(|pair| pair[1].clone()).collect(),
            ..compiled.unwrap_or_else(|| Program::bare(path, manifest))
        }
    }

    fn compile(&self, path: &Path) -> Option<Program> {
        let source = self.source.as_ref()?;
        let files = source
            .get("files")?
            .as_map()?
            .iter()
            .filter_map(|(key, text)| Some((key.clone(), text.as_text()?.clone())));
        let root = Path::new(source.get("root")?.as_str()?);
        let here = std::env::current_dir().unwrap_or_default();
        let root = Root::new(root.strip_prefix(here).unwrap_or(root));
        Program::from_sources(path, root, source.get("entry")?.as_str()?, files.collect::<Vec<_>>()).ok()
    }
}
