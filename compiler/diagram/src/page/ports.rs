//! What each cell was given and gave, under the author's names. A receipt records only outputs, so the edges that
//! delivered tell the inputs.

use algal_contract::manifest::{Edge, Guard};
use algal_contract::receipt::Status;
use algal_contract::{Map, Receipt, Text, Value, value};

use crate::view::{Category, Graph, Node};

/// For each cell of the exact `graph` that ran in the child run `scope`, where to find its values.
pub(super) fn of(graph: &Graph, receipt: &Receipt, scope: &str) -> Value {
    let path = |cell: &str| if scope.is_empty() { cell.to_owned() } else { format!("{scope}/{cell}") };
    let input = |consumer: &Node, wire: &Edge| {
        let name = match &consumer.ports.names {
            Some(_) => consumer.ports.input_name(&wire.to.port)?,
            None => &wire.to.port,
        };
        let from = path(&wire.from.cell);
        let producer = receipt.cells.get(from.as_str())?;
        let value = match wire.on_fail {
            true => producer.failure.as_ref()?.to_value(),
            false => producer.output(&wire.from.port)?.clone(),
        };
        let passes = |guard: &Guard| matches!(guard.evaluate(&value).result, Ok(Value::Bool(true)));
        wire.guard.as_ref().is_none_or(passes).then(
            || value!({ "name": name, "path": from, "port": &wire.from.port, "isFailure": wire.on_fail }),
        )
    };
    let ran =
        |(_, node): &(usize, &Node)| node.outcome.as_ref().is_some_and(|it| it.status != Status::Skipped);
    let of_cell = |(index, consumer): (usize, &Node)| {
        let wires = graph.edges.iter().filter(|edge| edge.to == index).filter_map(|edge| edge.wire.as_ref());
        let inputs: Value = wires.filter_map(|(wire, _)| input(consumer, wire)).collect();
        let given = receipt.cells.get(path(&consumer.id).as_str()).and_then(|record| record.outputs.as_ref());
        let outputs: Value =
            given.iter().flat_map(|given| given.keys()).filter_map(|port| output(consumer, port)).collect();
        (consumer.id.clone(), value!({ "inputs": inputs, "outputs": outputs }))
    };
    graph.nodes.iter().enumerate().filter(ran).map(of_cell).collect::<Map>().into()
}

fn output(node: &Node, port: &Text) -> Option<Value> {
    let name = match node.ports.output_name(port) {
        // It only holds a child back.
        None if node.ports.names.is_some() && node.category == Category::Input => return None,
        name => name.unwrap_or(port),
    };
    Some(value!({ "name": name, "port": port }))
}
