//! From a document to the typed receipt, refusing anything that the format does not describe.

use std::collections::BTreeMap;
use std::fmt;

use super::*;
use crate::List;
use crate::names::{handle_parts, utf16_len};

const MAX_CELLS: usize = 65_536;
const MAX_EFFECTS: usize = 16_448;
const MAX_PATH_UNITS: usize = 4_096;

pub(super) fn receipt(document: &Value) -> Result<Receipt> {
    // Each value takes at least two bytes, so this also keeps to the limit on values.
    if !document.is_surely_within(2 * MAX_VALUES as usize, MAX_DEPTH) {
        check_measures(document.measures(), ErrorCode::ParseFailed)?;
    }
    let top = Field { value: document, place: Place::Top };
    // First, because it tells someone who passed the wrong file what is wrong.
    top.map()?;
    top.required("contract")?.word(&[(CONTRACT, ())])?;
    top.only(&[
        "args",
        "cells",
        "contract",
        "digest",
        "effects",
        "events",
        "failure",
        "manifestDigest",
        "manifestKey",
        "outcome",
        "runtime",
        "work",
    ])?;
    Ok(Receipt {
        digest: top.required("digest")?.digest()?,
        manifest_digest: top.required("manifestDigest")?.digest()?,
        manifest_key: top.required("manifestKey")?.text(256)?,
        runtime_version: runtime_version(&top.required("runtime")?)?,
        args: args(&top.required("args")?)?,
        outcome: top.required("outcome")?.word(Outcome::WORDS)?,
        cells: cells(&top.required("cells")?)?,
        effects: top.required("effects")?.items(MAX_EFFECTS, effect)?,
        events: top.required("events")?.items(MAX_EVENTS, event)?,
        work: work(&top.required("work")?)?,
        failure: top.optional("failure", run_failure)?,
    })
}

fn runtime_version(field: &Field) -> Result<Text> {
    field.only(&["name", "version"])?;
    field.required("name")?.word(&[(RUNTIME_NAME, ())])?;
    field.required("version")?.text(128)
}

fn args(field: &Field) -> Result<Map> {
    let args = field.map()?;
    if field.value.size() > MAX_ARGS_BYTES {
        return Err(field.fault(format_args!("exceeds {MAX_ARGS_BYTES} bytes")));
    }
    for (cell, ports) in args.iter() {
        field.member(cell, ports).map()?;
    }
    Ok(args.clone())
}

fn cells(field: &Field) -> Result<BTreeMap<Text, CellRecord>> {
    let records = field.map()?;
    if records.len() > MAX_CELLS {
        return Err(field.fault(format_args!("exceeds {MAX_CELLS} records")));
    }
    if records.keys().any(|path| utf16_len(path) > MAX_PATH_UNITS) {
        return Err(field.fault(format_args!("has a path of more than {MAX_PATH_UNITS} characters")));
    }
    records.iter().map(|(path, record)| Ok((path.clone(), cell(&field.member(path, record))?))).collect()
}

fn cell(field: &Field) -> Result<CellRecord> {
    field.only(&[
        "effectDigest",
        "failure",
        "items",
        "outputs",
        "rounds",
        "shadowOut",
        "slot",
        "status",
        "toolCalls",
        "via",
        "work",
    ])?;
    Ok(CellRecord {
        status: field.required("status")?.word(Status::WORDS)?,
        work: field.required("work")?.count()?,
        outputs: field.optional("outputs", |outputs| outputs.map().cloned())?,
        failure: field.optional("failure", |failure| error(failure, &["code", "message"], usize::MAX))?,
        effect_digest: field.optional("effectDigest", |digest| digest.digest())?,
        tool_calls: field.optional("toolCalls", |calls| calls.list().cloned())?,
        shadow_out: field.value.get("shadowOut").cloned(),
        rounds: field.optional("rounds", |rounds| rounds.count())?,
        items: field.optional("items", |items| items.count())?,
        via: field.optional("via", |via| via.text(128))?,
        slot: field.optional("slot", slot)?,
    })
}

fn slot(field: &Field) -> Result<SlotUse> {
    field.only(&["mode", "name"])?;
    Ok(SlotUse {
        name: field.required("name")?.text(128)?,
        mode: field.required("mode")?.word(SlotAccess::WORDS)?,
    })
}

fn effect(field: &Field) -> Result<Effect> {
    field.only(&[
        "cached",
        "configurationDigest",
        "error",
        "executor",
        "output",
        "requestDigest",
        "retryable",
        "usage",
        "wake",
    ])?;
    let error = field.optional("error", |failure| error(failure, &["code", "message"], MAX_MESSAGE_UNITS))?;
    let effect = Effect {
        request_digest: field.required("requestDigest")?.digest()?,
        executor: field.required("executor")?.text(MAX_EXECUTOR_UNITS)?,
        result: match (field.value.get("output"), error) {
            (Some(output), None) => Ok(output.clone()),
            (None, Some(error)) => Err(error),
            _ => return Err(field.fault("must have exactly one of \"output\" and \"error\"")),
        },
        retryable: field.optional("retryable", |flag| flag.exactly(false))?.is_none(),
        usage: field.optional("usage", usage)?,
        cached: field.optional("cached", |flag| flag.exactly(true))?.is_some(),
        configuration_digest: field.optional("configurationDigest", |digest| digest.digest())?,
        wake: field.optional("wake", wake)?.unwrap_or_default(),
    };
    if !effect.wake.is_empty() && !effect.is_suspension() {
        return Err(field.fault("has \"wake\" without an EFFECT_SUSPENDED error"));
    }
    Ok(effect)
}

fn usage(field: &Field) -> Result<Usage> {
    field.only(&["model", "tokensIn", "tokensOut"])?;
    Ok(Usage {
        model: field.optional("model", |model| model.text(MAX_MODEL_UNITS))?,
        tokens_in: field.optional("tokensIn", |tokens| tokens.count())?,
        tokens_out: field.optional("tokensOut", |tokens| tokens.count())?,
    })
}

fn wake(field: &Field) -> Result<Vec<Text>> {
    let handles = field.items(MAX_WAKE, |handle| {
        let text = handle.value.as_text().filter(|text| handle_parts(text).is_some());
        text.cloned().ok_or_else(|| handle.fault("must be a capability handle"))
    })?;
    let repeats = handles.iter().enumerate().any(|(index, handle)| handles[..index].contains(handle));
    if handles.is_empty() || repeats {
        return Err(field.fault(format_args!("must list 1 to {MAX_WAKE} distinct handles")));
    }
    Ok(handles)
}

impl Effect {
    /// Reads one effect record, as [`Receipt::parse`] would.
    ///
    /// # Errors
    ///
    /// `PARSE_FAILED` if a receipt could not hold it.
    pub fn parse(record: &Value) -> Result<Effect> {
        effect(&Field { value: record, place: Place::Member(&Place::Top, "effect") })
    }
}

fn event(field: &Field) -> Result<Event> {
    field.only(&["digest", "kind", "outcome", "path", "seq"])?;
    Ok(Event {
        seq: field.required("seq")?.count()?,
        kind: field.required("kind")?.word(EventKind::WORDS)?,
        path: field.optional("path", |path| path.text(MAX_PATH_UNITS))?,
        digest: field.optional("digest", |digest| digest.digest())?,
        outcome: field.optional("outcome", |outcome| outcome.text(32))?,
    })
}

fn work(field: &Field) -> Result<Work> {
    field.only(&["agentCalls", "steps", "units"])?;
    Ok(Work {
        steps: field.required("steps")?.count()?,
        agent_calls: field.required("agentCalls")?.count()?,
        units: field.required("units")?.count()?,
    })
}

fn run_failure(field: &Field) -> Result<Failure> {
    Ok(Failure {
        error: error(field, &["code", "message", "path"], usize::MAX)?,
        path: field.optional("path", |path| path.text(MAX_PATH_UNITS))?,
    })
}

fn error(field: &Field, keys: &[&str], max_message: usize) -> Result<Error> {
    field.only(keys)?;
    let code = field.required("code")?;
    let code =
        code.value.as_str().and_then(ErrorCode::parse).ok_or_else(|| code.fault("must be an error code"))?;
    Ok(Error::new(code, field.required("message")?.text(max_message)?))
}

/// Where a value stands. It is spelled out only in an error.
#[derive(Clone, Copy)]
enum Place<'a> {
    Top,
    Member(&'a Place<'a>, &'a str),
    Item(&'a Place<'a>, usize),
}

impl fmt::Display for Place<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Place::Top => formatter.write_str("receipt"),
            Place::Member(parent, key) => write!(formatter, "{parent}.{}", key.escape_debug()),
            Place::Item(parent, index) => write!(formatter, "{parent}[{index}]"),
        }
    }
}

struct Field<'a> {
    value: &'a Value,
    place: Place<'a>,
}

impl Field<'_> {
    fn fault(&self, problem: impl fmt::Display) -> Error {
        Error::new(ErrorCode::ParseFailed, format!("{} {problem}", self.place))
    }

    fn member<'b>(&'b self, key: &'b str, value: &'b Value) -> Field<'b> {
        Field { value, place: Place::Member(&self.place, key) }
    }

    fn required<'b>(&'b self, key: &'b str) -> Result<Field<'b>> {
        let value = self.value.get(key).ok_or_else(|| self.fault(format_args!("requires {key:?}")))?;
        Ok(self.member(key, value))
    }

    fn optional<T>(&self, key: &str, read: impl FnOnce(&Field) -> Result<T>) -> Result<Option<T>> {
        self.value.get(key).map(|value| read(&self.member(key, value))).transpose()
    }

    /// Demands an object with no key but these.
    fn only(&self, keys: &[&str]) -> Result<()> {
        match self.map()?.keys().find(|key| !keys.contains(&key.as_str())) {
            Some(key) => Err(self.fault(format_args!("has unknown key {key:?}"))),
            None => Ok(()),
        }
    }

    fn map(&self) -> Result<&Map> {
        self.value.as_map().ok_or_else(|| self.fault("must be an object"))
    }

    fn list(&self) -> Result<&List> {
        self.value.as_list().ok_or_else(|| self.fault("must be an array"))
    }

    fn items<T>(&self, max: usize, read: impl Fn(&Field) -> Result<T>) -> Result<Vec<T>> {
        let items = self.list()?;
        if items.len() > max {
            return Err(self.fault(format_args!("exceeds {max} entries")));
        }
        let item = |(index, value)| read(&Field { value, place: Place::Item(&self.place, index) });
        items.iter().enumerate().map(item).collect()
    }

    fn text(&self, max_units: usize) -> Result<Text> {
        match self.value.as_text() {
            Some(text) if utf16_len(text) <= max_units => Ok(text.clone()),
            Some(_) => Err(self.fault(format_args!("must be a string of at most {max_units} characters"))),
            None => Err(self.fault("must be a string")),
        }
    }

    fn word<T: Copy>(&self, words: &[(&str, T)]) -> Result<T> {
        let found = words.iter().find(|(word, _)| self.value.as_str() == Some(word));
        found.map(|(_, meaning)| *meaning).ok_or_else(|| {
            let words: Vec<_> = words.iter().map(|(word, _)| format!("{word:?}")).collect();
            self.fault(format_args!("must be {}", words.join(" or ")))
        })
    }

    fn count(&self) -> Result<u64> {
        self.value.as_u64().ok_or_else(|| self.fault("must be an integer in [0, 9007199254740991]"))
    }

    fn digest(&self) -> Result<Digest> {
        let digest = self.value.as_str().and_then(Digest::parse);
        digest.ok_or_else(|| self.fault("must be a sha256:<64 lowercase hex> digest"))
    }

    fn exactly(&self, flag: bool) -> Result<()> {
        if self.value.as_bool() == Some(flag) {
            return Ok(());
        }
        Err(self.fault(format_args!("must be {flag} or absent")))
    }
}
