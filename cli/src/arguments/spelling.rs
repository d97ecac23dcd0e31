//! How a parameter's value is typed on the command line.

use algal::Parameter;
use algal_contract::manifest::{Port, PortType};
use algal_contract::{Result, Value, json};

use crate::exit::usage;
use crate::terminal;

/// How a port's value is written on the command line.
enum Spelling {
    Text,
    Number,
    Boolean,
    Json,
}

impl Spelling {
    fn of(port: &Port) -> Spelling {
        let PortType::Json(schema) = &port.ty else { return Spelling::Text };
        match schema.as_ref().and_then(|schema| schema.document().get("type")?.as_str()) {
            Some("string") => Spelling::Text,
            Some("number" | "integer") => Spelling::Number,
            Some("boolean") => Spelling::Boolean,
            _ => Spelling::Json,
        }
    }
}

/// The flag that would give a parameter its value.
pub(super) fn flag(Parameter { name, port, .. }: &Parameter) -> String {
    match Spelling::of(port) {
        Spelling::Text => format!("--arg {name}=TEXT"),
        Spelling::Number => format!("--arg {name}=NUMBER"),
        Spelling::Boolean => format!("--arg {name}=true|false"),
        Spelling::Json => format!("--arg-json {name}=JSON"),
    }
}

/// What `--arg` means by `text`. Bounds and labels are left to the run, which records their breach.
pub(super) fn read(Parameter { name, target, port, .. }: &Parameter, text: &str) -> Result<Value> {
    let refuse = |wanted| usage(format_args!("--arg {name}: expected {wanted}, found `{text}`"));
    match Spelling::of(port) {
        Spelling::Number if json::is_rounded(text.trim()) => Err(usage(format_args!(
            "--arg {name}: a number cannot hold all the digits of {text:.40}; \
                 declare the parameter as `text`, and in JSON put the digits in double quotes"
        ))),
        Spelling::Number => json::parse(text)
            .ok()
            .filter(|value| value.as_number().is_some())
            .ok_or_else(|| refuse("a number")),
        Spelling::Boolean => text.parse::<bool>().map(Value::from).map_err(|_| refuse("`true` or `false`")),
        Spelling::Json if port.check(&text.into(), target).is_err() => {
            terminal::warn(format_args!("`{name}` does not take this text; to pass JSON, use --arg-json"));
            Ok(text.into())
        }
        Spelling::Text | Spelling::Json => Ok(text.into()),
    }
}
