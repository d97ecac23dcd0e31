//! The quick way through a graph of expressions in which every cell runs and none fails.
//!
//! Each value has a place in one row, and each expression is resolved to those places once. Whatever is out of the
//! ordinary makes it give up, and the scheduler then takes the call from the start.

use std::collections::BTreeMap;
use std::mem;
use std::sync::Arc;

use algal_contract::admit::{Graph, Node, PortIndex};
use algal_contract::expr::Resolved;
use algal_contract::manifest::{CellKind, Expression, Port, PortType};
use algal_contract::{Text, Value, tariff};

#[derive(Clone)]
pub(super) struct Straight {
    plan: Arc<Plan>,
    /// The arguments come first. Constants keep their places from call to call.
    row: Vec<Value>,
}

struct Plan {
    arguments: usize,
    steps: Vec<Step>,
    result: usize,
    /// The charge for the cells themselves.
    fixed_work: u64,
    max_work: u64,
}

enum Step {
    Check {
        place: usize,
        port: Port,
    },
    /// Makes the list that a port for many values gets.
    Gather {
        from: Vec<usize>,
        to: usize,
    },
    Evaluate {
        program: Resolved,
        fuel: u64,
        to: usize,
    },
}

impl Straight {
    /// `None` for a graph with a guard, a failure edge, a child or anything else that needs scheduling.
    pub(super) fn of(graph: &Graph, inputs: &[PortIndex], output: PortIndex) -> Option<Straight> {
        let (manifest, cells) = (graph.manifest(), graph.nodes().len() as u64);
        let has_choices = manifest.edges().iter().any(|edge| edge.on_fail || edge.guard.is_some());
        // A call takes the result out of the row, where a constant would then be missing.
        let is_constant = matches!(manifest.cells()[output.cell].kind, CellKind::Const { .. });
        if has_choices || is_constant || cells > manifest.budgets().max_steps {
            return None;
        }
        let places = inputs.iter().zip(0..).map(|(input, place)| ((input.cell, input.port), place)).collect();
        let mut planner = Planner { graph, places, row: vec![Value::Null; inputs.len()], steps: Vec::new() };
        graph.order().iter().try_for_each(|&index| planner.cell(index))?;
        let plan = Plan {
            arguments: inputs.len(),
            result: planner.place(output)?,
            steps: planner.steps,
            fixed_work: cells * tariff::CELL,
            max_work: manifest.budgets().max_work,
        };
        Some(Straight { plan: Arc::new(plan), row: planner.row })
    }

    /// The result and the work, if the call has every argument and succeeds.
    pub(super) fn call(&mut self, arguments: &[Value]) -> Option<(Value, u64)> {
        let (plan, row) = (&*self.plan, &mut self.row);
        if arguments.len() != plan.arguments {
            return None;
        }
        for (place, argument) in row.iter_mut().zip(arguments) {
            match (place, argument) {
                // Moving a whole value that has just been written stalls the processor.
                (Value::Number(old), Value::Number(new)) => *old = *new,
                (place, argument) => *place = argument.clone(),
            }
        }
        let mut work = plan.fixed_work;
        for step in &plan.steps {
            match step {
                Step::Check { place, port } => port.takes(&row[*place]).then_some(())?,
                Step::Gather { from, to } => row[*to] = from.iter().map(|&place| &row[place]).collect(),
                Step::Evaluate { program, fuel, to } => {
                    let evaluation = program.evaluate(row, *fuel);
                    row[*to] = evaluation.result.ok()?;
                    work += evaluation.fuel;
                }
            }
            if work > plan.max_work {
                return None;
            }
        }
        Some((mem::take(&mut row[plan.result]), work))
    }
}

struct Planner<'a> {
    graph: &'a Graph,
    /// By cell and output port.
    places: BTreeMap<(usize, usize), usize>,
    row: Vec<Value>,
    steps: Vec<Step>,
}

impl Planner<'_> {
    fn cell(&mut self, index: usize) -> Option<()> {
        let (kind, node) = (&self.graph.manifest().cells()[index].kind, &self.graph.nodes()[index]);
        for (position, (name, port)) in node.outputs.iter().enumerate() {
            if port.many || matches!(port.ty, PortType::Ref) {
                return None;
            }
            let place = match kind {
                CellKind::Input { .. } => self.place(PortIndex { cell: index, port: position })?,
                CellKind::Const { values, .. } => self.add(values.get(name)?.clone()),
                CellKind::Expr(cell) => self.expression(&cell.expr, node)?,
                _ => return None,
            };
            self.places.insert((index, position), place);
            self.steps.push(Step::Check { place, port: port.clone() });
        }
        (!node.outputs.is_empty()).then_some(())
    }

    fn expression(&mut self, expression: &Expression, node: &Node) -> Option<usize> {
        let input = |(position, (name, port)): (usize, &(Text, Port))| {
            Some((name.clone(), self.input(node, position, port)?))
        };
        let names = node.inputs.iter().enumerate().map(input).collect::<Option<_>>()?;
        let program = Resolved::new(expression.language(), expression.program(), names).ok()?;
        let to = self.add(Value::Null);
        self.steps.push(Step::Evaluate { program, fuel: expression.language().runtime_fuel(), to });
        Some(to)
    }

    fn input(&mut self, node: &Node, position: usize, port: &Port) -> Option<usize> {
        let wires = node.incoming.iter().map(|&edge| self.graph.wires()[edge]);
        let from: Vec<usize> =
            wires.filter(|it| it.to.port == position).map(|it| self.place(it.from)).collect::<Option<_>>()?;
        let mut place = *from.last()?;
        if port.many {
            place = self.add(Value::Null);
            self.steps.push(Step::Gather { from, to: place });
        }
        // Any value that left one port fits another that asks for no type.
        if port.many || !matches!(port.ty, PortType::Json(None)) {
            self.steps.push(Step::Check { place, port: port.clone() });
        }
        Some(place)
    }

    fn place(&self, port: PortIndex) -> Option<usize> {
        self.places.get(&(port.cell, port.port)).copied()
    }

    fn add(&mut self, value: Value) -> usize {
        self.row.push(value);
        self.row.len() - 1
    }
}
