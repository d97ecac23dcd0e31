//! The body of a file of rules.

use algal_contract::admit::Function;
use algal_contract::expr::Language;
use algal_contract::{Map, value};
use algal_datalog::PROOF_FIELD;

use super::{Body, Lowering, Place, Producer, Role, Slot, Wire, port};
use crate::hir::{FACTS, Program, Query, RESULT, ROWS};

/// What a [`Body::Query`] calls.
pub(crate) fn function() -> &'static Function {
    Function::named("memory.query.v1").expect("it is built in")
}

impl Lowering<'_> {
    pub(super) fn query(&mut self, program: &Program, query: &Query, slot: &Slot) -> Producer {
        let mut add = |id: &str, role, body, wires, port: &str| {
            let slot = Slot { id: id.into(), title: id.into(), ..slot.clone() };
            let cell = self.push(&slot, role, Place::Other(program.header), body, wires);
            Producer { cell, port: port.into(), json: true }
        };
        let facts = Producer { cell: 0, port: FACTS.into(), json: true };
        let rules = add("rules", Role::QueryRules, Body::Constant(query.program.clone()), Vec::new(), "out");
        let wires = vec![Wire::inherited(facts, "snapshot"), Wire::inherited(rules, "program")];
        let result = add("query", Role::Query, Body::Query, wires, "result");

        let source = port::numbered(0);
        let row: Map = (query.columns.iter())
            .map(|(field, position)| (field.as_str(), value!(["get", "_source_item", "tuple", *position])))
            .chain([(PROOF_FIELD, value!(["get", "_source_item", "proof"]))])
            .collect();
        let rows = value!(["map", ["get", &source, "rows"], "_source_item", row]);
        let body = Body::Expr {
            program: Map::from_iter([(ROWS, rows), (RESULT, value!(["get", &source]))]).into(),
            output: port::declared_output(&program.result.ty),
            // The shared language has room for neither a full result nor, in the callers, a full snapshot.
            language: Language::Extended,
        };
        add(&slot.id, Role::QueryRows, body, vec![Wire::new(result, source, port::json())], "out")
    }
}
