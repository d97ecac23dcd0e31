//! The overrides that a process remembers, spelled as the commands' flags. None may hold a secret.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use algal_contract::{Map, Value, json};
use algal_options::{Executor, Overrides};

use super::home::{in_real_folder, real};
use crate::convert::{from_value, to_value};

/// The keys of an executor whose flags have other names.
const TIMEOUT: (&str, &str) = ("timeout-ms", "executor-timeout-ms");
const COMMAND: (&str, &str) = ("command", "executor-cmd");

/// The overrides that name a file which a later dispatch needs. Modules are in the store by then.
pub(super) fn files(overrides: &mut Overrides) -> [(&'static str, &mut Option<PathBuf>); 5] {
    let Overrides { transports, tools, responses, executors, executors_folder, .. } = overrides;
    [
        ("transports", transports),
        ("tools", tools),
        ("responses", responses),
        ("executors", executors),
        ("executors-folder", executors_folder),
    ]
}

/// What is `given` now, and whatever of the `remembered` it does not replace.
pub(super) fn merged(given: &Overrides, remembered: &Overrides) -> Overrides {
    let mut merged = given.clone();
    // Mixing two endpoints' settings could send one's key to the other.
    if !names_model(given) {
        let timeout_ms = given.executor.timeout_ms.or(remembered.executor.timeout_ms);
        merged.executor = Executor { timeout_ms, ..remembered.executor.clone() };
        merged.responses.clone_from(&remembered.responses);
    }
    merged.transports = merged.transports.or_else(|| remembered.transports.clone());
    merged.tools = merged.tools.or_else(|| remembered.tools.clone());
    if given.executors.is_none() {
        merged.executors.clone_from(&remembered.executors);
        merged.executors_folder.clone_from(&remembered.executors_folder);
    }
    merged
}

/// Whether they say who answers the requests that have no route.
pub(super) fn names_model(overrides: &Overrides) -> bool {
    overrides.executor.model.is_some()
        || overrides.executor.command.is_some()
        || overrides.responses.is_some()
}

/// The flags to give again, if [`to_flags`] leaves out who answers. That is all of the executor's, since one that is
/// given takes no remembered setting. A script, which is remembered, answers before any command.
pub(super) fn withheld_flags(overrides: &Overrides) -> Vec<String> {
    let (executor, kept) = (&overrides.executor, without_secrets(&overrides.executor));
    if overrides.responses.is_some() || (kept.model == executor.model && kept.command == executor.command) {
        return Vec::new();
    }
    let mut names = Vec::from_iter(executor_flags(executor).into_iter().map(|(key, _)| format!("--{key}")));
    names.dedup();
    names
}

/// Each flag's name, and its word.
fn executor_flags(executor: &Executor) -> Vec<(String, String)> {
    let members = to_value(executor).unwrap_or_default();
    let settings = members.as_map().into_iter().flat_map(Map::iter_written).filter_map(|(key, value)| {
        let key = key.replace('_', "-");
        let word = match value {
            Value::Text(text) => text.to_string(),
            Value::Number(_) | Value::Bool(_) => value.canonical(),
            Value::Null | Value::List(_) | Value::Map(_) => return None,
        };
        let key =
            [TIMEOUT, COMMAND].iter().find(|(own, _)| *own == key).map_or(key, |(_, flag)| (*flag).into());
        Some((key, word))
    });
    let params = executor.params.iter().map(|(name, value)| ("param".into(), format!("{name}={value}")));
    settings.chain(params).chain(executor.price.map(|price| ("price".into(), price.to_string()))).collect()
}

pub(super) fn to_flags(overrides: &Overrides) -> Vec<String> {
    let settings = executor_flags(&without_secrets(&overrides.executor));
    let mut overrides = overrides.clone();
    if overrides.executors.is_some() {
        overrides.executors_folder.get_or_insert_with(|| real(Path::new("")));
    }
    let files = files(&mut overrides).into_iter().filter_map(|(key, path)| {
        Some((key.to_owned(), in_real_folder(path.as_ref()?).to_string_lossy().into_owned()))
    });
    files.chain(settings).flat_map(|(key, word)| [format!("--{key}"), word]).collect()
}

pub(super) fn from_flags(flags: &[String]) -> Overrides {
    let (mut overrides, mut executor, mut params) = (Overrides::default(), Map::new(), BTreeMap::new());
    let mut price = None;
    for [flag, word] in flags.as_chunks().0 {
        let key = flag.trim_start_matches('-');
        if let Some((_, path)) = files(&mut overrides).into_iter().find(|(own, _)| *own == key) {
            *path = Some(word.into());
        } else if key == "price" {
            price = word.parse().ok();
        } else if key == "param" {
            params.extend(
                word.split_once('=').and_then(|(name, text)| Some((name.into(), json::parse(text).ok()?))),
            );
        } else {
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
    (overrides.executor.params, overrides.executor.price) = (params, price);
    overrides
}

/// A shell command, a header, a query or a parameter can spell out a key. An endpoint with such a setting is not
/// remembered at all, since it would not be the same endpoint without it.
fn without_secrets(executor: &Executor) -> Executor {
    let query = executor.base_url.as_deref().and_then(|url| url.split_once('?')).map(|(_, query)| query);
    let has_secret = query
        .is_some_and(|query| query.split('&').any(|pair| !pair.starts_with("api-version=")))
        || !executor.headers.is_empty()
        || executor.params.iter().any(|(name, value)| may_be_secret(name, value));
    if has_secret {
        // Its variable is still kept from tools.
        return Executor { credential_env: executor.credential_env.clone(), ..Executor::default() };
    }
    Executor { command: None, ..executor.clone() }
}

/// Whether there is text under a name that suggests it, at any depth. `max_tokens` is a number.
fn may_be_secret(name: &str, value: &Value) -> bool {
    const SIGNS: [&str; 8] = ["key", "secret", "auth", "pass", "token", "credential", "cookie", "header"];
    let is_telling = SIGNS.iter().any(|sign| name.to_lowercase().contains(sign));
    match value {
        Value::Text(_) => is_telling,
        Value::List(items) => items.iter().any(|item| may_be_secret(name, item)),
        Value::Map(members) => {
            members.iter().any(|(key, it)| may_be_secret(if is_telling { name } else { key }, it))
        }
        Value::Null | Value::Number(_) | Value::Bool(_) => false,
    }
}
