//! The normal form: from typed parts back to the document that is digested.
//!
//! Members are listed in canonical order, which spares each map a sort.

use super::{
    AgentCell, Budgets, CONTRACT, Cell, CellBudget, CellKind, ChildCell, ChildMode, Compact, DecideCell,
    Dispatch, Edge, Endpoint, Expression, Guard, Interface, Labels, Output, Parts, Port, PortType, Ports,
    Question, RecallCell, Rerank, Route, Until, View, ViewCell,
};
use crate::schema::{EXTENDED_VERSION, Schema};
use crate::{Map, Text, Value, value};

/// An object of members written `key: value` or, if they can be absent, `key?: option`.
macro_rules! object {
    (@[$($done:expr,)*]) => { Value::of_present([$($done,)*]) };
    (@[$($done:expr,)*] $key:literal : $value:expr $(, $($rest:tt)*)?) => {
        object!(@[$($done,)* ($key, Some(Value::from($value))),] $($($rest)*)?)
    };
    (@[$($done:expr,)*] $key:literal ?: $value:expr $(, $($rest:tt)*)?) => {
        object!(@[$($done,)* ($key, $value.map(Value::from)),] $($($rest)*)?)
    };
    ($key:literal $($rest:tt)*) => { object!(@[] $key $($rest)*) };
}

impl Parts {
    pub(super) fn to_value(&self) -> Value {
        object! {
            "budgets": self.budgets.to_value(),
            "cells": self.cells.iter().map(cell).collect::<Value>(),
            "contract": CONTRACT,
            "edges": self.edges.iter().map(edge).collect::<Value>(),
            "interface"?: self.interface.as_ref().map(interface),
            "key": &self.key,
            "name": &self.name,
            "note"?: self.note.as_ref(),
        }
    }
}

impl Budgets {
    /// All six members.
    pub fn to_value(&self) -> Value {
        value!({
            "maxAgentCalls": self.max_agent_calls,
            "maxContextBytes": self.max_context_bytes,
            "maxDepth": self.max_depth,
            "maxOutputBytes": self.max_output_bytes,
            "maxSteps": self.max_steps,
            "maxWork": self.max_work,
        })
    }
}

impl Port {
    /// The port type in normal form.
    pub fn to_value(&self) -> Value {
        port(self, None)
    }
}

impl Ports {
    /// The port map in normal form.
    pub fn to_value(&self) -> Value {
        named(self, Port::to_value)
    }
}

impl Output {
    /// The output contract in normal form.
    pub fn to_value(&self) -> Value {
        match self {
            Output::Text => value!({ "kind": "text" }),
            Output::Json(schema) => {
                object! { "kind": "json", "schema": schema.document(), "schemaVersion"?: version(schema) }
            }
            Output::Choice { labels: Labels::Fixed(labels), on_miss } => {
                object! { "kind": "choice", "labels": list(labels), "onMiss"?: on_miss.as_ref() }
            }
            Output::Choice { labels: Labels::Computed(program), on_miss } => {
                object! { "kind": "choice", "labelsExpr": envelope(program), "onMiss"?: on_miss.as_ref() }
            }
        }
    }
}

impl Route {
    /// The route in normal form.
    pub fn to_value(&self) -> Value {
        object! {
            "model"?: self.model.as_ref(),
            "preset"?: self.preset.as_ref(),
            "provider"?: self.provider.as_ref(),
        }
    }
}

impl Question {
    /// The question in normal form, without its name.
    pub fn to_value(&self) -> Value {
        object! {
            "criteria"?: self.criteria.as_ref(),
            "instructions": &self.instructions,
            "type": self.kind.name(),
        }
    }
}

impl DecideCell {
    /// The `questions` member in normal form.
    pub(crate) fn questions_value(&self) -> Value {
        Value::Map(
            self.questions.iter().map(|question| (question.name.clone(), question.to_value())).collect(),
        )
    }
}

impl Guard {
    /// The guard in normal form.
    pub fn to_value(&self) -> Value {
        match self {
            Guard::Label(equals) => value!({ "equals": equals }),
            Guard::Field { field, equals } => value!({ "equals": equals, "field": field }),
            Guard::Expr(program) => value!({ "expr": envelope(program) }),
        }
    }
}

fn cell(Cell { id, kind }: &Cell) -> Value {
    let name = kind.name();
    match kind {
        CellKind::Input { outputs } => value!({ "id": id, "kind": name, "outputs": outputs.to_value() }),
        CellKind::Const { outputs, values } => {
            let outputs = outputs.iter().map(|(name, ty)| (name.clone(), port(ty, values.get(name))));
            value!({ "id": id, "kind": name, "outputs": outputs.collect::<Map>() })
        }
        CellKind::Fn { name: function } => value!({ "fn": function, "id": id, "kind": name }),
        CellKind::Tool { name: tool, budget } => {
            object! { "budget"?: budget.map(cell_budget), "id": id, "kind": name, "tool": tool }
        }
        CellKind::Expr(cell) => object! {
            "expr": envelope(&cell.expr),
            "id": id,
            "inputs"?: unless_empty(&cell.inputs),
            "kind": name,
            "output": cell.output.to_value(),
        },
        CellKind::Agent(cell) => agent(id, cell),
        CellKind::Decide(cell) => decide(id, cell),
        CellKind::Recall(cell) => recall(id, cell),
        CellKind::Store | CellKind::Load | CellKind::Spawn => value!({ "id": id, "kind": name }),
        CellKind::Slot(slot) => object! {
            "default"?: slot.default.as_ref(),
            "id": id,
            "kind": name,
            "mode": slot.mode.name(),
            "name": &slot.name,
        },
        CellKind::Child(cell) => child(id, name, cell),
    }
}

fn agent(id: &Text, cell: &AgentCell) -> Value {
    object! {
        "budget"?: cell.dispatch.budget.map(cell_budget),
        "compact"?: cell.compact.as_ref().map(compact),
        "id": id,
        "inputs"?: unless_empty(&cell.inputs),
        "kind": cell.role.name(),
        "output": cell.output.to_value(),
        "prompt": &cell.prompt,
        "retry"?: retry(&cell.dispatch),
        "route"?: cell.dispatch.route.as_ref().map(Route::to_value),
        "shadow"?: cell.shadow.as_ref().map(|take| value!({ "take": take })),
        "tools"?: (!cell.tools.is_empty()).then(|| list(&cell.tools)),
        "view": view(&cell.view),
    }
}

fn decide(id: &Text, cell: &DecideCell) -> Value {
    object! {
        "budget"?: cell.dispatch.budget.map(cell_budget),
        "id": id,
        "inputs"?: unless_empty(&cell.inputs),
        "kind": "decide",
        "prompt"?: cell.prompt.as_ref(),
        "questions": cell.questions_value(),
        "retry"?: retry(&cell.dispatch),
        "route"?: cell.dispatch.route.as_ref().map(Route::to_value),
        "schemaVersion"?: cell.is_extended.then_some(EXTENDED_VERSION),
        "view": view(&cell.view),
    }
}

fn recall(id: &Text, cell: &RecallCell) -> Value {
    let rerank = |rerank: &Rerank| object! { "route": rerank.route.to_value(), "take"?: rerank.take };
    object! {
        "budget"?: cell.dispatch.budget.map(cell_budget),
        "embedder"?: cell.embedder.as_ref(),
        "id": id,
        // Unlike on every other kind, kept when empty.
        "inputs": cell.inputs.to_value(),
        "k"?: cell.k,
        "kind": "recall",
        "query": envelope(&cell.query),
        "rerank"?: cell.rerank.as_ref().map(rerank),
        "retry"?: retry(&cell.dispatch),
        "route"?: cell.dispatch.route.as_ref().map(Route::to_value),
    }
}

fn child(id: &Text, kind: &str, ChildCell { manifest, via, mode }: &ChildCell) -> Value {
    let (repeat, each) = match mode {
        ChildMode::Once => (None, None),
        ChildMode::Repeat(repeat) => (Some(repeat), None),
        ChildMode::Each(each) => (None, Some(each)),
    };
    let until = |until: &Until| {
        object! { "equals": &until.equals, "field"?: until.field.as_ref(), "output": &until.output }
    };
    object! {
        "carry"?: repeat.and_then(|repeat| repeat.carry.as_ref()).map(|carry| named(carry, |input| input.into())),
        "id": id,
        "kind": kind,
        "manifest": manifest,
        "maxItems"?: each.map(|each| each.max_items),
        "maxRounds"?: repeat.map(|repeat| repeat.max_rounds),
        "over"?: each.map(|each| &each.over),
        "until"?: repeat.and_then(|repeat| repeat.until.as_ref()).map(until),
        "via"?: via.as_ref(),
    }
}

/// A port type, with its value if it is a constant's.
fn port(port: &Port, constant: Option<&Value>) -> Value {
    let (class, labels, schema) = match &port.ty {
        PortType::Text | PortType::Ref => (None, None, None),
        PortType::Cap(class) => (Some(class), None, None),
        PortType::Choice(labels) => (None, labels.as_deref(), None),
        PortType::Json(schema) => (None, None, schema.as_ref()),
    };
    object! {
        "capability"?: class,
        "labels"?: labels.map(list),
        "many"?: port.many.then_some(true),
        "optional"?: port.optional.then_some(true),
        "schema"?: schema.map(Schema::document),
        "schemaVersion"?: schema.and_then(version),
        "type": port.ty.name(),
        "value"?: constant,
    }
}

fn unless_empty(inputs: &Ports) -> Option<Value> {
    (!inputs.is_empty()).then(|| inputs.to_value())
}

fn version(schema: &Schema) -> Option<u32> {
    schema.version().number()
}

fn view(view: &View) -> Value {
    let entry = |ViewCell { cell, ports }: &ViewCell| match ports {
        Some(ports) => value!({ "cell": cell, "ports": list(ports) }),
        None => cell.into(),
    };
    object! {
        "cells"?: (!view.cells.is_empty()).then(|| view.cells.iter().map(entry).collect::<Value>()),
        "graph"?: view.graph.then_some(true),
        "inputs": view.inputs.as_deref().map_or_else(|| "*".into(), list),
        "note"?: view.note.as_ref(),
    }
}

fn cell_budget(budget: CellBudget) -> Value {
    object! {
        "maxContextBytes"?: budget.max_context_bytes,
        "maxEffectMs"?: budget.max_effect_ms,
        "maxOutputBytes"?: budget.max_output_bytes,
        "maxTurns"?: budget.max_turns,
    }
}

fn compact(compact: &Compact) -> Value {
    object! {
        "keepRecent"?: compact.keep_recent,
        "maxLogBytes": compact.max_log_bytes,
        "mode"?: compact.elide.then_some("elide"),
        "route"?: compact.route.as_ref().map(Route::to_value),
    }
}

fn retry(dispatch: &Dispatch) -> Option<Value> {
    dispatch.retry.map(|attempts| value!({ "attempts": attempts }))
}

fn edge(edge: &Edge) -> Value {
    object! {
        "from": endpoint(&edge.from),
        "guard"?: edge.guard.as_ref().map(Guard::to_value),
        "on"?: edge.on_fail.then_some("fail"),
        "to": endpoint(&edge.to),
    }
}

fn interface(interface: &Interface) -> Value {
    value!({ "inputs": named(&interface.inputs, endpoint), "outputs": named(&interface.outputs, endpoint) })
}

fn endpoint(endpoint: &Endpoint) -> Value {
    value!({ "cell": &endpoint.cell, "port": &endpoint.port })
}

fn envelope(expression: &Expression) -> Value {
    value!({ "contract": expression.language().contract(), "program": expression.program() })
}

fn list(texts: &[Text]) -> Value {
    texts.iter().collect()
}

fn named<T>(entries: &[(Text, T)], write: impl Fn(&T) -> Value) -> Value {
    Value::Map(entries.iter().map(|(name, entry)| (name.clone(), write(entry))).collect())
}
