//! The ports and output contracts that stand for types.

use std::sync::LazyLock;

use algal_contract::{Text, Value, value};

use crate::types::{Declared, Type, any_schema, texts};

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

/// The port for the name that is read first, second and so on, counted from 0.
pub(super) fn numbered(index: usize) -> Text {
    format!("value-{}", index + 1).into()
}

/// Whether a port or an output contract is of the `json` kind.
pub(super) fn is_json(port_or_output: &Value) -> bool {
    port_or_output.get("type").or(port_or_output.get("kind")).and_then(Value::as_str) == Some("json")
}

/// The input port that reads a value of this type.
pub(super) fn reading(ty: &Type) -> Value {
    match ty {
        Type::Text(_) => constant!({ "type": "text" }),
        Type::Choice(labels) => value!({ "type": "choice", "labels": texts(labels).collect::<Value>() }),
        Type::Cap(class) => value!({ "type": "cap", "capability": class }),
        _ => json(),
    }
}

/// The output of an `expr` cell that yields a value of this type.
pub(super) fn output(ty: &Type) -> Value {
    static ANY: LazyLock<Value> = LazyLock::new(|| value!({ "kind": "json", "schema": any_schema() }));
    match ty {
        Type::Text(_) => constant!({ "kind": "text" }),
        Type::Choice(labels) => value!({ "kind": "choice", "labels": texts(labels).collect::<Value>() }),
        Type::Number(_) => constant!({ "kind": "json", "schema": { "type": "number" } }),
        Type::Boolean => constant!({ "kind": "json", "schema": { "type": "boolean" } }),
        Type::Null => constant!({ "kind": "json", "schema": { "type": "null" } }),
        Type::Tuple(_) | Type::List(_) => constant!({ "kind": "json", "schema": { "type": "array" } }),
        Type::Record(_) | Type::Decision { .. } => {
            constant!({ "kind": "json", "schema": { "type": "object" } })
        }
        Type::Json | Type::Error | Type::Cap(_) => ANY.clone(),
    }
}

/// The port of a parameter.
pub(super) fn declared(ty: &Declared) -> Value {
    if ty.has_schema() { ty.schema().attach("type") } else { reading(&ty.static_type()) }
}

/// The output contract that enforces a declared type.
pub(super) fn declared_output(ty: &Declared) -> Value {
    if ty.has_schema() { ty.schema().attach("kind") } else { output(&ty.static_type()) }
}
