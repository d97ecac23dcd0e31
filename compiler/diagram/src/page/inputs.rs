//! What each cell was given. A receipt records only outputs, so the edges that delivered tell.

use algal_contract::manifest::{Edge, Guard};
use algal_contract::receipt::Status;
use algal_contract::{Map, Receipt, Value, value};

use crate::view::{Graph, Node};

/// For each cell of the exact `graph` that ran in the child run `scope`, where to find its inputs.
pub(super) fn of(graph: &Graph, receipt: &Receipt, scope: &str) -> Value {
    let path = |cell: &str| if scope.is_empty() { cell.to_owned() } else { format!("{scope}/{cell}") };
    let input = |consumer: &Node, wire: &Edge| {
        let name = match &consumer.origin {
            Some(origin) => &origin.operands.iter().find(|(port, _)| *port == wire.to.port)?.1,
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
        (consumer.id.clone(), wires.filter_map(|(wire, _)| input(consumer, wire)).collect::<Value>())
    };
    graph.nodes.iter().enumerate().filter(ran).map(of_cell).collect::<Map>().into()
}
