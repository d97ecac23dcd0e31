//! How a parameter's value is typed on the command line.

use std::path::Path;

use algal::{Parameter, Spelling};
use algal_contract::schema::TAG;
use algal_contract::{Map, Result, Value, json};

use super::file;
use crate::exit::usage;
use crate::terminal;

/// The flag that would give a parameter its value.
pub(super) fn flag(parameter: &Parameter) -> String {
    let name = &parameter.name;
    match Spelling::of(&parameter.schema()) {
        Spelling::Text => format!("--arg {name}=TEXT"),
        Spelling::Date => format!("--arg {name}=YYYY-MM-DD"),
        Spelling::Number => format!("--arg {name}=NUMBER"),
        Spelling::Boolean => format!("--arg {name}=true|false"),
        Spelling::Image | Spelling::Images => format!("--arg {name}=@FILE"),
        Spelling::Union | Spelling::Json => format!("--arg-json {name}=JSON"),
    }
}

/// What `--arg` means by `text`. Bounds and labels are left to the run, which records their breach.
pub(super) fn read(parameter: &Parameter, text: &str) -> Result<Value> {
    let Parameter { name, target, port, .. } = parameter;
    let refuse = |wanted| usage(format_args!("--arg {name}: expected {wanted}, found `{text:.200}`"));
    let takes = |value: Value| port.check(&value, target).is_ok();
    match Spelling::of(&parameter.schema()) {
        Spelling::Text => Ok(text.into()),
        Spelling::Union if Spelling::variants(&parameter.schema()).any(|label| label == text) => {
            Ok(Map::new().with(TAG, text).into())
        }
        _ if text == "null" && takes(Value::Null) && !takes(text.into()) => Ok(Value::Null),
        Spelling::Image | Spelling::Images => Err(usage(format_args!(
            "--arg {name}: an image is read from a file, as in --arg {name}=@{text:.200}"
        ))),
        Spelling::Union => Err(usage(format_args!(
            "--arg {name}: `{text:.64}` is the label of no variant; to give fields, use \
             --arg-json {name}='{{\"{TAG}\": LABEL, ...}}'"
        ))),
        Spelling::Number if json::is_rounded(text.trim()) => Err(usage(format_args!(
            "--arg {name}: a number cannot hold all the digits of {text:.40}; \
                 declare the parameter as `text`, and in JSON put the digits in double quotes"
        ))),
        Spelling::Number => json::parse(text)
            .ok()
            .filter(|value| value.as_number().is_some())
            .ok_or_else(|| refuse("a number")),
        Spelling::Boolean => text.parse::<bool>().map(Value::from).map_err(|_| refuse("`true` or `false`")),
        Spelling::Json if !takes(text.into()) => {
            terminal::warn(format_args!("`{name}` does not take this text; to pass JSON, use --arg-json"));
            Ok(text.into())
        }
        Spelling::Date | Spelling::Json => Ok(text.into()),
    }
}

/// What `--arg` means by a file: text exactly, JSON for a type that has no other spelling, and else what it would mean
/// by the one line in it.
pub(super) fn read_file(parameter: &Parameter, path: &Path) -> Result<Value> {
    let port = parameter.port;
    let takes = |text: &str| port.check(&text.into(), &"").is_ok();
    file::text(path, |text| match Spelling::of(&parameter.schema()) {
        // The line break that ends a file is no part of a label or a handle.
        Spelling::Text => Ok(if !takes(text) && takes(text.trim()) { text.trim() } else { text }.into()),
        Spelling::Union if text.trim_start().starts_with('{') => json::parse_exact(text),
        Spelling::Json
            if takes(text)
                && path.extension().is_none_or(|it| it != "json")
                && json::parse(text).is_err() =>
        {
            Ok(text.into())
        }
        Spelling::Json => json::parse_exact(text),
        _ => read(parameter, text.trim()),
    })
}
