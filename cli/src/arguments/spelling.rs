//! How a parameter's value is typed on the command line.

use algal::Parameter;
use algal_contract::manifest::{Port, PortType};
use algal_contract::schema::{TAG, variant_label};
use algal_contract::{Map, Result, Value, json};

use crate::exit::usage;
use crate::terminal;

/// How a port's value is written on the command line.
enum Spelling {
    Text,
    Date,
    Number,
    Boolean,
    /// A variant with no fields goes by its label.
    Union,
    Json,
}

impl Spelling {
    fn of(port: &Port) -> Spelling {
        let PortType::Json(schema) = &port.ty else { return Spelling::Text };
        let keyword = |name| schema.as_ref()?.document().get(name);
        let types = keyword("type").and_then(Value::as_list).into_iter().flatten().chain(keyword("type"));
        match types.filter_map(Value::as_str).filter(|ty| *ty != "null").collect::<Vec<_>>()[..] {
            ["string"] if keyword("format").and_then(Value::as_str) == Some("date") => Spelling::Date,
            ["string"] => Spelling::Text,
            ["number" | "integer"] => Spelling::Number,
            ["boolean"] => Spelling::Boolean,
            _ if variant_labels(port).next().is_some() => Spelling::Union,
            _ => Spelling::Json,
        }
    }
}

fn variant_labels(port: &Port) -> impl Iterator<Item = &str> {
    let variants = match &port.ty {
        PortType::Json(Some(schema)) => schema.document().get("anyOf").and_then(Value::as_list),
        _ => None,
    };
    variants.into_iter().flatten().filter_map(|variant| Some(variant_label(variant)?.as_str()))
}

/// The flag that would give a parameter its value.
pub(super) fn flag(Parameter { name, port, .. }: &Parameter) -> String {
    match Spelling::of(port) {
        Spelling::Text => format!("--arg {name}=TEXT"),
        Spelling::Date => format!("--arg {name}=YYYY-MM-DD"),
        Spelling::Number => format!("--arg {name}=NUMBER"),
        Spelling::Boolean => format!("--arg {name}=true|false"),
        Spelling::Union | Spelling::Json => format!("--arg-json {name}=JSON"),
    }
}

/// What `--arg` means by `text`. Bounds and labels are left to the run, which records their breach.
pub(super) fn read(Parameter { name, target, port, .. }: &Parameter, text: &str) -> Result<Value> {
    let refuse = |wanted| usage(format_args!("--arg {name}: expected {wanted}, found `{text}`"));
    let takes = |value: Value| port.check(&value, target).is_ok();
    match Spelling::of(port) {
        Spelling::Text => Ok(text.into()),
        Spelling::Union if variant_labels(port).any(|label| label == text) => {
            Ok(Map::new().with(TAG, text).into())
        }
        _ if text == "null" && takes(Value::Null) && !takes(text.into()) => Ok(Value::Null),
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
