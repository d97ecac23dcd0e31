//! The ports of each kind of cell, and what its names stand for.

use super::error::refuse;
use super::{CONTEXT_TOOL, Callee, Catalog, Child, Function, Graph, MemoryCatalog, Node};
use crate::ErrorCode::{FnUnknown, GuardInvalid, InterfaceMismatch, TypeMismatch};
use crate::manifest::{Cell, CellKind, ChildMode, Each, Port, PortType, Ports, Repeat, SlotMode, Until};
use crate::{Error, ErrorCode, Reason, Result, Text};

/// A cell's inputs and outputs, unless they depend on a tool, a child or a function that does not exist.
pub fn own_ports(cell: &Cell) -> Option<(Ports, Ports)> {
    resolve(cell, None, &mut MemoryCatalog::default()).ok().map(|node| (node.inputs, node.outputs))
}

/// The node of a cell, before any edge is looked at. `child` is what it embeds.
pub(super) fn resolve(cell: &Cell, child: Option<Child>, catalog: &mut dyn Catalog) -> Result<Node> {
    let id = &cell.id;
    let data = || Ports::from([("data", Port::JSON)]);
    let token = || Ports::from([("ref", Port::REF)]);
    let out = |port| Ports::from([("out", port)]);
    let (inputs, outputs) = match &cell.kind {
        CellKind::Input { outputs } | CellKind::Const { outputs, .. } => (Ports::default(), outputs.clone()),
        CellKind::Fn { name } => {
            let unknown = || refuse(FnUnknown, format!(r#"cell "{id}" references unknown fn "{name}""#));
            return function(name).map_or_else(unknown, |callee| Ok(caller(name, callee)));
        }
        CellKind::Tool { name, .. } => {
            let unknown = || unknown_tool(id, "references", name);
            return tool(name, catalog).map_or_else(unknown, |callee| Ok(caller(name, callee)));
        }
        CellKind::Expr(expr) => (expr.inputs.clone(), out(expr.output.port())),
        CellKind::Agent(agent) => (agent.inputs.clone(), out(agent.output.port())),
        CellKind::Decide(decide) => (decide.inputs.clone(), out(Port::JSON)),
        CellKind::Recall(recall) => (recall.inputs.clone(), [("out", Port::JSON), ("ref", Port::REF)].into()),
        CellKind::Store => (data(), token()),
        CellKind::Load => (token(), data()),
        CellKind::Slot(slot) if slot.mode == SlotMode::Write => (data(), data()),
        CellKind::Slot(_) => (Ports::default(), data()),
        CellKind::Spawn => (
            [("manifest", Port::JSON), ("args", Port::JSON.or_absent())].into(),
            [("data", Port::JSON), ("digest", Port::TEXT)].into(),
        ),
        CellKind::Child(embedding) => match &child {
            Some(Child { graph, .. }) if graph.manifest.interface().is_some() => {
                Embedding { cell, child: graph }.ports(&embedding.mode)?
            }
            _ => {
                let kind = cell.kind.name();
                let message = format!(r#"{kind} cell "{id}" requires a sub-manifest with an interface"#);
                return refuse(InterfaceMismatch, message);
            }
        },
    };
    Ok(Node { inputs, outputs, child, ..Node::default() })
}

/// What the names in a model's `tools` stand for. A built-in function hides a tool of the same name.
pub(super) fn model_tools(
    id: &str,
    names: &[Text],
    catalog: &mut dyn Catalog,
) -> Result<Vec<(Text, Callee)>> {
    let resolve = |name: &Text| match function(name).or_else(|| tool(name, catalog)) {
        Some(callee) => Ok((name.clone(), callee)),
        None => unknown_tool(id, "declares", name),
    };
    names.iter().map(resolve).collect()
}

fn unknown_tool<T>(id: &str, verb: &str, tool: &str) -> Result<T> {
    Err(Reason::UnknownTool { mention: &format!(r#"cell "{id}" {verb}"#), tool }.into())
}

fn function(name: &str) -> Option<Callee> {
    Function::named(name).map(Callee::Function)
}

fn tool(name: &str, catalog: &mut dyn Catalog) -> Option<Callee> {
    if name == CONTEXT_TOOL { Some(Callee::Context) } else { catalog.tool(name).map(Callee::Tool) }
}

/// The node of a cell that has its callee's ports.
fn caller(name: &Text, callee: Callee) -> Node {
    let (inputs, outputs) = match &callee {
        Callee::Function(function) => (function.inputs.clone(), function.outputs.clone()),
        Callee::Tool(tool) => (tool.inputs.clone(), tool.outputs.clone()),
        Callee::Context => ([("query", Port::JSON)].into(), [("result", Port::JSON)].into()),
    };
    Node { inputs, outputs, callees: vec![(name.clone(), callee)], ..Node::default() }
}

/// A cell, and the graph from whose interface it takes its ports.
struct Embedding<'a> {
    cell: &'a Cell,
    child: &'a Graph,
}

impl Embedding<'_> {
    fn ports(&self, mode: &ChildMode) -> Result<(Ports, Ports)> {
        match mode {
            ChildMode::Once => Ok((self.child.inputs.ports.clone(), self.child.outputs.ports.clone())),
            ChildMode::Repeat(repeat) => self.repeat(repeat),
            ChildMode::Each(each) => self.each(each),
        }
    }

    fn repeat(&self, repeat: &Repeat) -> Result<(Ports, Ports)> {
        for (from, to) in repeat.carries() {
            let (output, input) = (self.output("carry key", from)?, self.input("carry target", to)?);
            if !output.can_feed(input) {
                let message = format!(r#"carry "{from}" ({output}) cannot feed "{to}" ({input})"#);
                return Err(self.error(TypeMismatch, &message));
            }
        }
        if let Some(until) = &repeat.until {
            self.check_until(until)?;
        }
        let is_carried = |name: &Text| repeat.carries().iter().any(|(_, to)| to == name);
        let inputs = adapt(&self.child.inputs.ports, |name, port| match is_carried(name) {
            true => port.or_absent(),
            false => port,
        });
        Ok((inputs, self.child.outputs.ports.clone()))
    }

    fn check_until(&self, Until { output, field, equals }: &Until) -> Result<()> {
        let port = self.output("until.output", output)?;
        let message = match field {
            Some(_) if !port.ty.is_json() => format!("until.field requires a json output, got {port}"),
            None if port.ty.excludes(equals) => {
                format!(r#"until.equals "{equals}" not in labels of "{output}""#)
            }
            _ => return Ok(()),
        };
        Err(self.error(GuardInvalid, &message))
    }

    fn each(&self, Each { over, .. }: &Each) -> Result<(Ports, Ports)> {
        if matches!(self.input("over", over)?.ty, PortType::Cap(_)) {
            let message = "cannot convert a json list into capability inputs; \
                           delegate capabilities through a typed pass-through input";
            return Err(self.error(TypeMismatch, message));
        }
        let inputs =
            adapt(&self.child.inputs.ports, |name, port| if name == over { Port::JSON } else { port });
        Ok((inputs, adapt(&self.child.outputs.ports, |_, port| port.listed())))
    }

    fn input(&self, what: &str, name: &str) -> Result<&Port> {
        self.child.inputs.ports.get(name).ok_or_else(|| self.missing(what, name, "input"))
    }

    fn output(&self, what: &str, name: &str) -> Result<&Port> {
        self.child.outputs.ports.get(name).ok_or_else(|| self.missing(what, name, "output"))
    }

    fn missing(&self, what: &str, name: &str, side: &str) -> Error {
        let key = self.child.manifest.key();
        self.error(InterfaceMismatch, &format!(r#"{what} "{name}" is not an interface {side} of "{key}""#))
    }

    fn error(&self, code: ErrorCode, message: &str) -> Error {
        Error::new(code, format!(r#"{} cell "{}" {message}"#, self.cell.kind.name(), self.cell.id))
    }
}

fn adapt(ports: &Ports, change: impl Fn(&Text, Port) -> Port) -> Ports {
    ports.iter().map(|(name, port)| (name.clone(), change(name, port.clone()))).collect()
}
