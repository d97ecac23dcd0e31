//! The built-in functions, which `fn` cells and models can call.

use std::borrow::Cow;
use std::sync::LazyLock;

use super::error::refuse;
use crate::manifest::{Port, PortType, Ports};
use crate::names::cut_to_units;
use crate::{ErrorCode, Map, Result, Text, Value, tariff};

/// A pure function.
#[derive(Debug)]
#[non_exhaustive]
pub struct Function {
    /// Its name, such as `echo.v1`.
    pub name: &'static str,
    /// What it takes, in the order in which that is checked.
    pub inputs: Ports,
    /// What it gives.
    pub outputs: Ports,
    /// The work units of a call, whether it succeeds or fails.
    pub cost: u64,
    /// What computes it.
    pub body: FunctionBody,
}

/// What computes a function. Those of the memory have an engine of their own, which the runtime calls.
#[derive(Clone, Copy, Debug)]
pub enum FunctionBody {
    /// A few lines here, with the single output port `value`.
    Simple(SimpleBody),
    /// `memory.query.v1`, which is also charged the work of a query that succeeds.
    MemoryQuery,
    /// `context.compact.v1`.
    ContextCompact,
}

/// The body of a function that this crate computes.
#[derive(Clone, Copy, Debug)]
pub struct SimpleBody {
    name: &'static str,
    compute: Compute,
}

type Compute = fn(&Map) -> Result<Value, String>;

impl Function {
    /// The built-in function with this name.
    pub fn named(name: &str) -> Option<&'static Function> {
        Function::all().iter().find(|function| function.name == name)
    }

    /// Every built-in function.
    pub fn all() -> &'static [Function] {
        static ALL: LazyLock<[Function; 12]> = LazyLock::new(registry);
        &*ALL
    }

    /// The most work units that a call is charged.
    pub fn most_cost(&self) -> u64 {
        match self.body {
            FunctionBody::Simple(_) | FunctionBody::ContextCompact => self.cost,
            FunctionBody::MemoryQuery => self.cost + tariff::MOST_QUERY_WORK,
        }
    }
}

impl SimpleBody {
    /// The outputs for inputs that the caller has checked against [`Function::inputs`].
    ///
    /// # Errors
    ///
    /// `FN_FAILED` if the function refuses them.
    pub fn call(&self, inputs: &Map) -> Result<Map> {
        match (self.compute)(inputs) {
            Ok(value) => Ok(Map::from(vec![(Text::new_static("value"), value)])),
            Err(cause) => refuse(ErrorCode::FnFailed, format!("{}: {cause}", self.name)),
        }
    }
}

fn registry() -> [Function; 12] {
    const TEXT: Port = Port::TEXT;
    const JSON: Port = Port::JSON;
    let function = |name, inputs, output, cost, compute| Function {
        name,
        inputs,
        outputs: Ports::from([("value", output)]),
        cost,
        body: FunctionBody::Simple(SimpleBody { name, compute }),
    };
    let a_or_b = Port::new(PortType::Choice(Some(["a".into(), "b".into()].into())));
    [
        function("echo.v1", [("value", JSON)].into(), JSON, 10, echo as Compute),
        function("coalesce.v1", CANDIDATES.map(|name| (name, JSON.or_absent())).into(), JSON, 10, coalesce),
        function("format.v1", [("prefix", TEXT), ("value", JSON)].into(), TEXT, 10, format),
        function("tag.v1", [("tag", TEXT), ("value", JSON)].into(), TEXT, 10, tag),
        function("pick.v1", [("record", JSON), ("field", TEXT)].into(), JSON, 10, pick),
        function("join.v1", [("items", TEXT.listed()), ("sep", TEXT.or_absent())].into(), TEXT, 10, join),
        function("assert.v1", [("value", JSON), ("expect", JSON)].into(), JSON, 10, assert),
        function("inc.v1", [("value", JSON)].into(), JSON, 5, inc),
        function("label.v1", [("value", TEXT)].into(), a_or_b, 10, label),
        function("push.v1", [("list", JSON), ("item", JSON)].into(), JSON, 5, push),
        Function {
            name: "memory.query.v1",
            inputs: [("snapshot", JSON), ("program", JSON)].into(),
            outputs: [("result", JSON)].into(),
            cost: 10,
            body: FunctionBody::MemoryQuery,
        },
        Function {
            name: "context.compact.v1",
            inputs: [("source", JSON), ("policy", JSON)].into(),
            outputs: [("view", JSON), ("archive", JSON)].into(),
            cost: 10,
            body: FunctionBody::ContextCompact,
        },
    ]
}

const CANDIDATES: [&str; 3] = ["a", "b", "c"];

fn echo(inputs: &Map) -> Result<Value, String> {
    Ok(input(inputs, "value").clone())
}

fn coalesce(inputs: &Map) -> Result<Value, String> {
    let first = CANDIDATES.iter().map(|name| input(inputs, name)).find(|value| !value.is_null());
    first.cloned().ok_or_else(|| "all inputs empty".into())
}

fn format(inputs: &Map) -> Result<Value, String> {
    Ok([render(input(inputs, "prefix")), render(input(inputs, "value"))].concat().into())
}

fn tag(inputs: &Map) -> Result<Value, String> {
    let tag = render(input(inputs, "tag")).to_ascii_uppercase();
    Ok(format!("{tag}: {}", render(input(inputs, "value"))).into())
}

fn pick(inputs: &Map) -> Result<Value, String> {
    let record = input(inputs, "record").as_map().ok_or("record must be an object")?;
    Ok(input(record, &render(input(inputs, "field"))).clone())
}

fn join(inputs: &Map) -> Result<Value, String> {
    let items: Vec<_> = input(inputs, "items").as_list().into_iter().flatten().map(render).collect();
    Ok(items.join(input(inputs, "sep").as_str().unwrap_or("\n")).into())
}

fn assert(inputs: &Map) -> Result<Value, String> {
    match (input(inputs, "value"), input(inputs, "expect")) {
        (value, expected) if value == expected => Ok(value.clone()),
        (value, expected) => Err(format!("value {} != expect {}", excerpt(value), excerpt(expected))),
    }
}

fn inc(inputs: &Map) -> Result<Value, String> {
    Ok((input(inputs, "value").as_number().ok_or("value must be a finite number")? + 1.0).into())
}

fn label(inputs: &Map) -> Result<Value, String> {
    Ok(if input(inputs, "value").as_str() == Some("a") { "a" } else { "b" }.into())
}

fn push(inputs: &Map) -> Result<Value, String> {
    let list = input(inputs, "list").as_list().ok_or("list must be an array")?;
    Ok(list.iter().chain([input(inputs, "item")]).collect())
}

fn input<'a>(inputs: &'a Map, name: &str) -> &'a Value {
    inputs.get(name).unwrap_or(&Value::Null)
}

fn render(value: &Value) -> Cow<'_, str> {
    value.as_str().map_or_else(|| value.canonical().into(), Cow::from)
}

/// The first 200 UTF-16 units of the canonical form, less half a surrogate pair.
fn excerpt(value: &Value) -> String {
    cut_to_units(&value.canonical(), 200).to_owned()
}
