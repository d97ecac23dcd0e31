//! What answers in place of a write tool and of a person, where a program is only tried out.

use algal_contract::manifest::Ports;
use algal_contract::schema::Format;
use algal_contract::{Map, Value, value};
use algal_runtime::{EffectKind, Executor, Reply, Request, Tool, ToolCall};

use crate::program::port_schema;

/// A schema may ask for any length, and an answer has only so much room.
const LONGEST: u64 = 1024;

pub(super) struct StandIn(Value);

pub(super) struct Approver;

impl StandIn {
    pub(super) fn giving(outputs: &Ports) -> StandIn {
        let required = outputs.iter().filter(|(_, port)| !port.optional);
        StandIn(
            required.map(|(name, port)| (name.clone(), blank(&port_schema(port)))).collect::<Map>().into(),
        )
    }
}

impl Tool for StandIn {
    fn call(&self, _: &ToolCall) -> Reply {
        Reply::answer(&self.0)
    }

    fn is_script(&self) -> bool {
        true
    }
}

impl Executor for Approver {
    fn id(&self) -> &str {
        "stand-in"
    }

    fn execute(&self, request: &Request) -> Reply {
        let labels = request.document.get("output").and_then(|output| output.get("labels")?.as_list());
        let approval = value!("approve");
        let other = labels.filter(|labels| !labels.contains(&approval)).and_then(|labels| labels.first());
        Reply::answer(other.unwrap_or(&approval))
    }

    fn serves(&self, kind: EffectKind) -> bool {
        kind == EffectKind::Gate
    }

    fn is_script(&self) -> bool {
        true
    }
}

/// The least value that a schema takes.
fn blank(schema: &Value) -> Value {
    let first = |keyword| schema.get(keyword)?.as_list()?.first();
    if let Some(allowed) = first("enum") {
        return allowed.clone();
    }
    if let Some(variant) = first("anyOf") {
        return blank(variant);
    }
    let count = |keyword| schema.get(keyword).and_then(Value::as_u64).unwrap_or(0).min(LONGEST) as usize;
    let bound = |keyword| schema.get(keyword).and_then(Value::as_number);
    let format = schema.get("format").and_then(Value::as_str).and_then(Format::from_name);
    match first("type").or(schema.get("type")).and_then(Value::as_str) {
        Some("string") => match format {
            Some(Format::Date) => "1970-01-01".into(),
            Some(Format::Uri) => "about:blank".into(),
            Some(Format::Digest) => Value::Null.digest().into(),
            Some(Format::Name | Format::Slug) => "x".repeat(count("minLength").max(1)).into(),
            None => "x".repeat(count("minLength")).into(),
        },
        Some("number" | "integer") => {
            let number = bound("minimum").unwrap_or(0.0).max(0.0).min(bound("maximum").unwrap_or(f64::MAX));
            crate::to_value(&number).unwrap_or_default()
        }
        Some("boolean") => false.into(),
        Some("array") => vec![blank(schema.get("items").unwrap_or(&Value::Null)); count("minItems")].into(),
        Some("object") => {
            let required = schema.get("required").and_then(Value::as_list).into_iter().flatten();
            let field = |name: &str| schema.get("properties")?.get(name).map(blank);
            let fields =
                required.filter_map(Value::as_text).map(|it| (it.clone(), field(it).unwrap_or_default()));
            fields.collect::<Map>().into()
        }
        _ => Value::Null,
    }
}
