//! The ports and output contracts that stand for types.

use std::sync::LazyLock;

use algal_contract::{Text, Value, value};

use crate::repr::Repr;
use crate::types::{Declared, any_schema, texts};

/// A value that is built once and then shared.
macro_rules! constant {
    ($($json:tt)*) => {{
        static VALUE: std::sync::LazyLock<algal_contract::Value> =
            std::sync::LazyLock::new(|| algal_contract::value!($($json)*));
        VALUE.clone()
    }};
}
pub(super) use constant;

pub(super) fn json() -> Value {
    constant!({ "type": "json" })
}

/// A port that holds a list of the value, or an empty one if none comes.
pub(super) fn if_given() -> Value {
    constant!({ "type": "json", "optional": true, "many": true })
}

/// `port` with `optional` or `many` set.
pub(super) fn flagged(port: &Value, flag: &'static str) -> Value {
    port.as_map().map_or(Value::Null, |port| port.with(flag, true).into())
}

/// The port for the name that is read first, second and so on, counted from 0.
pub(super) fn numbered(index: usize) -> Text {
    format!("value-{}", index + 1).into()
}

/// The port that holds a cell back until its arm is chosen.
pub(super) const ARM: &str = "source-control-1";
/// The port that holds a cell back until an earlier tool call or approval is done.
pub(super) const TURN: &str = "source-after";

/// Who named an input port, and what for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PortUse {
    /// It has the name of a parameter or an operand.
    Named,
    /// The compiler numbered it, for a name that is read.
    Numbered,
    /// Its cell waits on it for its arm to be chosen.
    Arm,
    /// Its cell waits on it for its turn.
    Turn,
}

impl PortUse {
    /// The use of the port with this name, in a manifest that was compiled from source.
    pub fn of(port: &str) -> PortUse {
        match port {
            ARM => PortUse::Arm,
            TURN => PortUse::Turn,
            _ if port.strip_prefix("value-").is_some_and(|number| number.parse::<u32>().is_ok()) => {
                PortUse::Numbered
            }
            _ => PortUse::Named,
        }
    }
}

/// Whether a port or an output contract is of the `json` kind.
pub(super) fn is_json(port_or_output: &Value) -> bool {
    port_or_output.get("type").or(port_or_output.get("kind")).and_then(Value::as_str) == Some("json")
}

/// Whether an output contract lets a list or a record through.
pub(super) fn may_be_collection(output: &Value) -> bool {
    let is_collection = |kind: &Value| matches!(kind.as_str(), Some("array" | "object"));
    let kinds = output.get("schema").and_then(|schema| schema.get("type"));
    kinds.is_some_and(|kinds| {
        is_collection(kinds) || kinds.as_list().is_some_and(|all| all.iter().any(is_collection))
    })
}

/// The input port that reads a value of this type.
pub(super) fn reading(ty: &Repr) -> Value {
    match ty {
        Repr::Text => constant!({ "type": "text" }),
        Repr::Choice(labels) => value!({ "type": "choice", "labels": texts(labels).collect::<Value>() }),
        Repr::Cap(class) => value!({ "type": "cap", "capability": class }),
        Repr::Json
        | Repr::Null
        | Repr::Boolean
        | Repr::Number
        | Repr::Decision { .. }
        | Repr::Record { .. }
        | Repr::Tuple(_)
        | Repr::List(_) => json(),
    }
}

/// The output of an `expr` cell that yields a value of this type.
pub(super) fn output(ty: &Repr) -> Value {
    static ANY: LazyLock<Value> = LazyLock::new(|| value!({ "kind": "json", "schema": any_schema() }));
    match ty {
        Repr::Text => constant!({ "kind": "text" }),
        Repr::Choice(labels) => value!({ "kind": "choice", "labels": texts(labels).collect::<Value>() }),
        Repr::Number => constant!({ "kind": "json", "schema": { "type": "number" } }),
        Repr::Boolean => constant!({ "kind": "json", "schema": { "type": "boolean" } }),
        Repr::Null => constant!({ "kind": "json", "schema": { "type": "null" } }),
        Repr::Tuple(_) | Repr::List(_) => list_output(),
        Repr::Record { .. } | Repr::Decision { .. } => record_output(),
        Repr::Json | Repr::Cap(_) => ANY.clone(),
    }
}

pub(super) fn list_output() -> Value {
    constant!({ "kind": "json", "schema": { "type": "array" } })
}

pub(super) fn record_output() -> Value {
    constant!({ "kind": "json", "schema": { "type": "object" } })
}

/// The port of a parameter.
pub(super) fn declared(ty: &Declared) -> Value {
    if ty.has_schema() { ty.schema().attach("type") } else { reading(&Repr::of(ty)) }
}

/// The output contract that enforces a declared type.
pub fn declared_output(ty: &Declared) -> Value {
    if ty.has_schema() { ty.schema().attach("kind") } else { output(&Repr::of(ty)) }
}
