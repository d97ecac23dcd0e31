//! `algal.source-lock.v1`, and the two files that say what else to pin.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;
use std::path::Path;

use algal_compiler::{COMPILER_VERSION, PROFILE};
use algal_contract::receipt::Outcome;
use algal_contract::{Digest, Error, ErrorCode, Result, Value};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::relative::RelativePath;
use crate::commands::dependencies::project::{Project, interface};
use crate::files;

const CONTRACT: &str = "algal.source-lock.v1";
const MAX_CASES: usize = 16;
const MAX_VERSIONS: usize = 64;
const MAX_LABEL_CHARACTERS: usize = 64;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a lock")]
pub(super) struct Lock {
    contract: String,
    pub(super) entry: String,
    pub(super) compiler: CompilerPin,
    pub(super) units: Vec<UnitPin>,
    pub(super) root: Pin,
    /// What the root calls, at any depth.
    pub(super) modules: Vec<Pin>,
    pub(super) analysis: Analysis,
    /// The digest of each module's interface, the root's included.
    pub(super) interfaces: BTreeMap<Pin, Pin>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) evaluation: Option<Evaluation>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) versions: Option<Versions>,
    /// The reference's. Nothing here reads a registry, so it is only carried along.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) registries: Option<Value>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "{version, profile}")]
pub(super) struct CompilerPin {
    pub(super) version: String,
    pub(super) profile: String,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase", expecting = "{source, sourceDigest, manifestDigest}")]
pub(super) struct UnitPin {
    pub(super) source: String,
    pub(super) source_digest: Pin,
    pub(super) manifest_digest: Pin,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase", expecting = "{maxAgentCalls, requiredDepth}")]
pub(super) struct Analysis {
    pub(super) max_agent_calls: u64,
    pub(super) required_depth: u64,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "{runtime, cases}")]
pub(super) struct Evaluation {
    pub(super) runtime: RuntimePin,
    pub(super) cases: Vec<CasePin>,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged, deny_unknown_fields, expecting = "expected a version")]
pub(super) enum RuntimePin {
    Version(String),
    /// Read, but never written.
    Named {
        name: String,
        version: String,
    },
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "{name, args, responses?, outcome, outputs}")]
pub(super) struct CasePin {
    pub(super) name: String,
    pub(super) args: FilePin,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) responses: Option<FilePin>,
    #[serde(with = "OutcomeWord")]
    pub(super) outcome: Outcome,
    pub(super) outputs: Pin,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "{path, digest}")]
pub(super) struct FilePin {
    pub(super) path: RelativePath,
    /// Of the file's value, so that its layout and line endings do not matter.
    pub(super) digest: Pin,
}

/// An entry of the `--evaluation` file.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Case {
    pub(super) name: String,
    pub(super) args: RelativePath,
    pub(super) responses: Option<RelativePath>,
    #[serde(with = "OutcomeWord", default = "complete")]
    pub(super) outcome: Outcome,
}

fn complete() -> Outcome {
    Outcome::Complete
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Outcome", rename_all = "lowercase")]
enum OutcomeWord {
    Complete,
    Failed,
    Suspended,
    Stuck,
}

pub(super) type Versions = BTreeMap<String, Pin>;

/// A digest, as a lock spells it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub(super) struct Pin(pub(super) Digest);

impl TryFrom<String> for Pin {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Pin, &'static str> {
        crate::commands::parse_digest(&text).map(Pin)
    }
}

impl From<Pin> for String {
    fn from(pin: Pin) -> String {
        pin.0.to_string()
    }
}

impl Lock {
    /// The lock of a project as it is now, with no cases or labels.
    pub(super) fn of(project: &Project) -> Lock {
        let units = project.units.iter().map(|(key, unit)| UnitPin {
            source: key.to_string(),
            source_digest: Pin(unit.source_digest),
            manifest_digest: Pin(unit.manifest_digest),
        });
        let modules = project.modules();
        Lock {
            contract: CONTRACT.into(),
            entry: project.entry.into(),
            compiler: CompilerPin { version: COMPILER_VERSION.into(), profile: PROFILE.into() },
            units: units.collect(),
            root: Pin(project.digest()),
            modules: modules.keys().copied().filter(|digest| *digest != project.digest()).map(Pin).collect(),
            analysis: Analysis {
                max_agent_calls: project.bounds.agent_calls,
                required_depth: project.bounds.depth,
            },
            interfaces: modules
                .iter()
                .map(|(digest, graph)| (Pin(*digest), Pin(interface(graph).digest())))
                .collect(),
            evaluation: None,
            versions: None,
            registries: None,
        }
    }

    pub(super) fn parse(document: &Value) -> Result<Lock> {
        if document.get("contract").and_then(Value::as_str) != Some(CONTRACT) {
            return refuse(format_args!("not a lock: `contract` must be \"{CONTRACT}\""));
        }
        if document.get("vendored").is_some() {
            return refuse("the lock pins `vendored` folders, which this toolchain cannot verify");
        }
        let lock: Lock = decode(document)?;
        // serde also takes a list for an object, and `null` for an absent member.
        let written = lock.to_value()?;
        let mut members = document.as_map().into_iter().flat_map(|members| members.iter());
        if let Some((key, _)) = members.find(|(key, member)| written.get(key) != Some(member)) {
            return refuse(format_args!("{key}: not in the form that `algal lock` writes"));
        }
        distinct("units", lock.units.iter().map(|unit| &unit.source))?;
        distinct("modules", lock.modules.iter().map(|module| module.0))?;
        if let Some(evaluation) = &lock.evaluation {
            check_cases(evaluation.cases.iter().map(|case| &case.name))?;
        }
        lock.versions.as_ref().map(check_versions).transpose()?;
        Ok(lock)
    }

    pub(super) fn to_value(&self) -> Result<Value> {
        serde_json::to_value(self).and_then(Value::deserialize).or_else(refuse)
    }

    /// Whether the root, a module or an imported file has this manifest.
    pub(super) fn holds(&self, manifest: Pin) -> bool {
        self.interfaces.contains_key(&manifest)
            || self.units.iter().any(|unit| unit.manifest_digest == manifest)
    }
}

/// The `registries` of the lock at `path`, if there is one.
pub(super) fn registries(path: &Path) -> Option<Value> {
    let lock = path.is_file().then(|| files::read(path, files::SMALL, Ok).ok())??;
    lock.get("registries").filter(|member| !member.is_null()).cloned()
}

pub(super) fn cases(document: &Value) -> Result<Vec<Case>> {
    if document.as_list().is_none_or(|cases| cases.iter().any(|case| case.as_map().is_none())) {
        return refuse("expected a list of cases, each {name, args, responses?, outcome?}");
    }
    let cases: Vec<Case> = decode(document)?;
    check_cases(cases.iter().map(|case| &case.name))?;
    Ok(cases)
}

/// Reads the `--versions` file, whose labels must name manifests that `lock` holds.
pub(super) fn versions(document: &Value, lock: &Lock) -> Result<Versions> {
    let versions: Versions = decode(document)?;
    check_versions(&versions)?;
    if let Some((label, Pin(digest))) = versions.iter().find(|(_, pin)| !lock.holds(**pin)) {
        let message = format!("`{label}` is {digest}, and nothing in the project compiles to that");
        return Err(Error::new(ErrorCode::DigestMismatch, message));
    }
    Ok(versions)
}

fn decode<T: DeserializeOwned>(document: &Value) -> Result<T> {
    serde_path_to_error::deserialize(serde_json::to_value(document).or_else(refuse)?).or_else(refuse)
}

fn check_cases<'a>(names: impl ExactSizeIterator<Item = &'a String> + Clone) -> Result<()> {
    if !(1..=MAX_CASES).contains(&names.len()) {
        return refuse(format_args!("there must be 1 to {MAX_CASES} cases, not {}", names.len()));
    }
    names.clone().try_for_each(|name| check_label("case name", name))?;
    distinct("cases", names)
}

fn check_versions(versions: &Versions) -> Result<()> {
    if versions.len() > MAX_VERSIONS {
        return refuse(format_args!("there may be at most {MAX_VERSIONS} versions, not {}", versions.len()));
    }
    versions.keys().try_for_each(|label| check_label("version label", label))
}

fn check_label(noun: &str, label: &str) -> Result<()> {
    if (1..=MAX_LABEL_CHARACTERS).contains(&label.chars().count()) && !label.contains(char::is_control) {
        return Ok(());
    }
    refuse(format_args!("the {noun} {label:?} must be 1 to {MAX_LABEL_CHARACTERS} characters on one line"))
}

fn distinct<T: Ord + Display + Copy>(list: &str, mut names: impl Iterator<Item = T>) -> Result<()> {
    let mut seen = BTreeSet::new();
    names
        .find(|name| !seen.insert(*name))
        .map_or(Ok(()), |name| refuse(format_args!("{list}: `{name}` is there twice")))
}

fn refuse<T>(message: impl Display) -> Result<T> {
    Err(Error::new(ErrorCode::ParseFailed, message.to_string()))
}
