//! Foreseeing that an `ensure` will refuse an answer for good, so that it is neither cached nor reused.
//!
//! A refusal that leads to another attempt does not count: the request that mends it quotes the answer, and is found
//! again only through it.

use algal_contract::admit::Node;
use algal_contract::dialogue::ENSURED;
use algal_contract::manifest::CellKind;
use algal_contract::{Map, Value};

use super::Activation;

impl Activation<'_> {
    /// Whether the conditions of an `ensure` would fail on this answer, with no attempt left. It charges nothing.
    pub(super) fn breaks_ensure(&self, answer: &Value) -> bool {
        let graph = self.frame.graph;
        let reads_answer =
            |node: &Node| node.incoming.iter().any(|edge| graph.wires()[*edge].from.cell == self.index);
        graph.cells().filter(|(_, node)| reads_answer(node) && !node.handled).any(|(cell, node)| {
            let CellKind::Expr(check) = &cell.kind else { return false };
            let inputs = self.inputs_with(answer, node).filter(|_| has_conditions(check.expr.program()));
            inputs.is_some_and(|inputs| check.expr.evaluate(&inputs).result.is_err())
        })
    }

    /// What a later cell would get if this one gave `answer`. `None` if some of that is not known yet.
    fn inputs_with(&self, answer: &Value, later: &Node) -> Option<Map> {
        let input = |edge: &usize| {
            let wire = self.frame.graph.wires()[*edge];
            let value = if wire.from.cell == self.index { answer } else { self.frame.output(wire.from)? };
            let (name, port) = &later.inputs[wire.to.port];
            Some((name.clone(), if port.many { [value].into_iter().collect() } else { value.clone() }))
        };
        later.incoming.iter().map(input).collect()
    }
}

fn has_conditions(program: &Value) -> bool {
    program.as_list().is_some_and(|call| {
        call.get(1).and_then(Value::as_str) == Some(ENSURED) || call.iter().any(has_conditions)
    })
}
