//! `algal.process-notes.v1`: what a process remembers of its source, its project and its settings. It enters no record
//! and no evidence, and a process works without it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use algal_compiler::{Compiler, Dialect, stdlib};
use algal_contract::{Digest, Manifest, Result, Text, Value};
use algal_options::Overrides;
use algal_process::Limit;
use algal_project::Root;
use serde::{Deserialize, Serialize};

use super::home::{Home, in_real_folder, real};
use super::settings;
use crate::convert::{from_value, to_value};
use crate::host::Host;
use crate::program::{Grant, Program, Supplied, Withheld, readable_signatures};

const CONTRACT: &str = "algal.process-notes.v1";

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Notes {
    contract: String,
    /// The program's file, which leads to its `algal.toml`.
    program: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    source: Option<Source>,
    tools: BTreeMap<Text, Value>,
    /// Whether every run has had `tools`' own costs and limits, so that these can stand in for the host's.
    #[serde(rename = "pinsTools")]
    pins_tools: bool,
    /// The overrides, as the commands spell them.
    flags: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    withheld: Option<Withheld>,
    #[serde(skip_serializing_if = "Supplied::is_empty")]
    supplied: Supplied,
    #[serde(skip_serializing_if = "Option::is_none")]
    home: Option<Home>,
    #[serde(skip_serializing_if = "Option::is_none")]
    grant: Option<Grant>,
    #[serde(skip_serializing_if = "Limit::is_none")]
    pub(super) limit: Limit,
    /// Whether its project could not be found.
    #[serde(skip)]
    is_lost: bool,
}

#[derive(Clone, Serialize, Deserialize)]
struct Source {
    root: String,
    entry: String,
    files: BTreeMap<Text, Text>,
}

impl Notes {
    pub(super) fn new(program: &Program, host: &Host, limit: Limit) -> Result<Notes> {
        let source = program.source.as_ref().map(|source| {
            let (files, keys) =
                (&source.files, source.compiled.files.iter().filter(|key| !stdlib::is_key(key)));
            Source {
                root: text(&real(&files.root.real_path(""))),
                entry: files.entry.clone(),
                files: keys.filter_map(|key| Some((key.clone(), Text::from(&*files.text(key)?)))).collect(),
            }
        });
        let (path, tools) = (in_real_folder(&program.path), host.tool_signatures(program)?);
        let folder = host.project_folder(program)?.or(path.parent().map(PathBuf::from)).unwrap_or_default();
        Ok(Notes {
            contract: CONTRACT.into(),
            program: Some(text(&path)),
            source,
            tools: tools.iter().map(|(name, signature)| (name.clone(), signature.to_value())).collect(),
            pins_tools: true,
            flags: settings::to_flags(host.overrides()),
            withheld: withheld(program, host)?,
            supplied: host.supplied(program)?,
            home: Some(Home::new(&folder, host.store()?.root())),
            grant: program.grant.clone(),
            limit,
            is_lost: false,
        })
    }

    /// With every path as it is now. `project` is where someone says that its folder has gone.
    pub(super) fn read(document: Option<&Value>, store: Option<&Path>, project: Option<&Path>) -> Notes {
        let mut notes: Notes = document.and_then(|it| from_value(it).ok()).unwrap_or_default();
        let Some(program) = notes.program.clone().map(PathBuf::from) else {
            // Nothing names its project, so it is the one that the store is in.
            let folder =
                project.map(real).or_else(|| Some(real(store?).parent()?.into())).unwrap_or_default();
            return Notes {
                program: Some(text(&folder.join("process"))),
                contract: CONTRACT.into(),
                ..notes
            };
        };
        let (old, found) = match notes.home.clone() {
            Some(home) => {
                (home.clone(), project.map(real).or_else(|| home.find(&program, notes.entry(), store)))
            }
            None => {
                let folder = notes.source.as_ref().map(|it| Path::new(&it.root)).or(program.parent());
                let home = Home::new(folder.unwrap_or(&program), None);
                let guessed = Home::guess(&program, notes.entry(), store);
                let depth = program.strip_prefix(&home.folder).map_or(1, |below| below.iter().count());
                (home, project.map(real).or_else(|| Some(guessed?.ancestors().nth(depth)?.into())))
            }
        };
        let mut overrides = notes.overrides();
        for (_, path) in settings::files(&mut overrides) {
            *path = path.as_ref().zip(found.as_ref()).map(|(path, folder)| old.rebase(path, folder));
        }
        notes.flags = settings::to_flags(&overrides);
        let Some(folder) = found else { return Notes { is_lost: true, home: Some(old), ..notes } };
        notes.source.iter_mut().for_each(|it| it.root = text(&old.rebase(Path::new(&it.root), &folder)));
        Notes {
            program: Some(text(&old.rebase(&program, &folder))),
            home: Some(Home::new(&folder, store)),
            ..notes
        }
    }

    pub(super) fn to_value(&self) -> Result<Value> {
        to_value(self)
    }

    pub(super) fn overrides(&self) -> Overrides {
        settings::from_flags(&self.flags)
    }

    /// With the host's overrides. What was withheld stays so until they name another model.
    pub(super) fn remembering(&self, program: &Program, host: &Host) -> Result<Notes> {
        let is_replaced = settings::names_model(host.overrides());
        let withheld = if is_replaced { withheld(program, host)? } else { self.withheld.clone() };
        Ok(Notes { flags: settings::to_flags(host.overrides()), withheld, ..self.clone() })
    }

    pub(super) fn withheld_flags(&self) -> &[String] {
        self.withheld.as_ref().map_or(&[], |it| &it.flags)
    }

    /// The folder of its `algal.toml`, as it was last known.
    pub(super) fn project(&self) -> Option<&Path> {
        self.home.as_ref().filter(|home| home.has_options()).map(|home| &*home.folder)
    }

    /// Where its project was, if it is no longer there.
    pub(super) fn lost_at(&self) -> Option<&Path> {
        self.home.as_ref().filter(|_| self.is_lost).map(|home| &*home.folder)
    }

    /// `key` stands for the stored notes.
    pub(super) fn program(&self, manifest: Manifest, key: Option<Digest>, host: &Host) -> Program {
        let compiled =
            self.source.as_ref().zip(key).and_then(|(source, key)| {
                host.compiled_once((key, source.root.clone()), || source.compile())
            });
        let tools = readable_signatures(&self.tools);
        let program =
            compiled.filter(|program| program.manifest == manifest).unwrap_or_else(|| manifest.into());
        Program {
            recorded_tools: tools.clone(),
            remembered_tools: tools,
            pins_tools: self.pins_tools,
            recorded_credentials: self.overrides().executor.credential_variables(),
            withheld: self.withheld.clone(),
            supplied: Box::new(self.supplied.clone()),
            grant: self.grant.clone(),
            has_no_project: self.is_lost,
            ..program.at(Path::new(self.program.as_deref().unwrap_or_default()))
        }
    }

    fn entry(&self) -> Option<&str> {
        self.source.as_ref().and_then(|source| source.files.get(source.entry.as_str())).map(Text::as_str)
    }
}

impl Source {
    fn compile(&self) -> Option<Program> {
        let Source { root, entry, files } = self.clone();
        let (root, here) = (Path::new(&root), real(Path::new("")));
        let (root, compiler) =
            (Root::new(root.strip_prefix(here).unwrap_or(root)), Compiler::new(Vec::from_iter(files)));
        Program::compile(root, entry, compiler, Dialect::Extended, None).ok()
    }
}

fn withheld(program: &Program, host: &Host) -> Result<Option<Withheld>> {
    let flags = settings::withheld_flags(host.overrides());
    if flags.is_empty() {
        return Ok(None);
    }
    let is_endpoint = host.overrides().executor.model.is_some();
    let (replaces_project, replaces_commands) =
        (host.project_has_executor(program)?, host.overrides().executors.is_some());
    Ok(Some(Withheld { flags, is_endpoint, replaces_project, replaces_commands }))
}

fn text(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}
