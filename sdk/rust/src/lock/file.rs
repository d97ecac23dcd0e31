//! `algal.source-lock.v1`, and the two files that say what else to pin.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;

use algal_compiler::{COMPILER_VERSION, PROFILE};
use algal_contract::receipt::Outcome;
use algal_contract::{Digest, Error, ErrorCode, Result, Value};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::relative::RelativePath;
use crate::convert::{document, from_value};
use crate::expansion::{Analysis, Expansion, interface};

const CONTRACT: &str = "algal.source-lock.v1";
const MAX_CASES: usize = 16;
const MAX_VERSIONS: usize = 64;
const MAX_LABEL_CHARACTERS: usize = 64;

/// The file itself.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a lock")]
pub(super) struct Pins {
    contract: String,
    pub(super) entry: String,
    pub(super) compiler: CompilerPin,
    pub(super) units: Vec<UnitPin>,
    pub(super) root: Digest,
    /// What the root calls, at any depth.
    pub(super) modules: Vec<Digest>,
    pub(super) analysis: Analysis,
    /// The digest of each module's interface, the root's included.
    pub(super) interfaces: BTreeMap<Digest, Digest>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) evaluation: Option<Evaluation>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) versions: Option<Versions>,
    /// The reference's. Nothing here reads a registry, so it is only carried along.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) registries: Option<Value>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "{version, profile}")]
pub(super) struct CompilerPin {
    pub(super) version: String,
    pub(super) profile: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase", expecting = "{source, sourceDigest, manifestDigest}")]
pub(super) struct UnitPin {
    pub(super) source: String,
    pub(super) source_digest: Digest,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) manifest_digest: Option<Digest>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "{runtime, cases}")]
pub(super) struct Evaluation {
    pub(super) runtime: RuntimePin,
    pub(super) cases: Vec<CasePin>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(untagged, deny_unknown_fields, expecting = "expected a version")]
pub(super) enum RuntimePin {
    Version(String),
    /// Read, but never written.
    Named {
        name: String,
        version: String,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "{name, args, responses?, outcome, outputs}")]
pub(super) struct CasePin {
    pub(super) name: String,
    pub(super) args: FilePin,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) responses: Option<FilePin>,
    #[serde(with = "OutcomeWord")]
    pub(super) outcome: Outcome,
    pub(super) outputs: Digest,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "{path, digest}")]
pub(super) struct FilePin {
    pub(super) path: RelativePath,
    /// Of the file's value, so that its layout and line endings do not matter.
    pub(super) digest: Digest,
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

pub(super) type Versions = BTreeMap<String, Digest>;

impl Pins {
    /// The lock of a project as it is now, with no cases or labels.
    pub(super) fn of(project: &Expansion) -> Pins {
        let units = project.units.iter().map(|(key, unit)| UnitPin {
            source: key.to_string(),
            source_digest: unit.source_digest,
            manifest_digest: unit.manifest_digest,
        });
        let modules = project.modules();
        Pins {
            contract: CONTRACT.into(),
            entry: project.entry.into(),
            compiler: CompilerPin { version: COMPILER_VERSION.into(), profile: PROFILE.into() },
            units: units.collect(),
            root: project.digest(),
            modules: modules.keys().copied().filter(|digest| *digest != project.digest()).collect(),
            analysis: project.analysis,
            interfaces: modules.iter().map(|(digest, graph)| (*digest, interface(graph).digest())).collect(),
            evaluation: None,
            versions: None,
            registries: None,
        }
    }

    pub(super) fn parse(document: &Value) -> Result<Pins> {
        if document.get("contract").and_then(Value::as_str) != Some(CONTRACT) {
            return refuse(format_args!("not a lock: `contract` must be \"{CONTRACT}\""));
        }
        if document.get("vendored").is_some() {
            return refuse("the lock pins `vendored` folders, which this toolchain cannot verify");
        }
        let lock: Pins = decode(document)?;
        // serde also takes a list for an object, and `null` for an absent member.
        let written = self::document(&lock);
        let mut members = document.as_map().into_iter().flat_map(|members| members.iter());
        if let Some((key, _)) = members.find(|(key, member)| written.get(key) != Some(member)) {
            return refuse(format_args!("{key}: not in the form that `algal lock` writes"));
        }
        distinct("units", lock.units.iter().map(|unit| &unit.source))?;
        distinct("modules", lock.modules.iter().copied())?;
        if let Some(evaluation) = &lock.evaluation {
            check_cases(evaluation.cases.iter().map(|case| &case.name))?;
        }
        lock.versions.as_ref().map(check_versions).transpose()?;
        Ok(lock)
    }

    /// Whether the root, a module or an imported file has this manifest.
    pub(super) fn holds(&self, manifest: Digest) -> bool {
        self.interfaces.contains_key(&manifest)
            || self.units.iter().any(|unit| unit.manifest_digest == Some(manifest))
    }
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
pub(super) fn versions(document: &Value, lock: &Pins) -> Result<Versions> {
    let versions: Versions = decode(document)?;
    check_versions(&versions)?;
    if let Some((label, digest)) = versions.iter().find(|(_, pin)| !lock.holds(**pin)) {
        let message = format!("`{label}` is {digest}, and nothing in the project compiles to that");
        return Err(Error::new(ErrorCode::DigestMismatch, message));
    }
    Ok(versions)
}

/// People type the digests of labels, so the error says how one is spelled.
fn decode<T: DeserializeOwned>(document: &Value) -> Result<T> {
    from_value(document).or_else(|error| match error.message.split_once("invalid value: ") {
        Some((place, rest)) if rest.ends_with("a digest") => {
            refuse(format_args!("{place}expected sha256: and 64 lower-case hex digits"))
        }
        _ => Err(error),
    })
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
