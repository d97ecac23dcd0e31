//! Tool calls, and the signatures that declarations claim.

use algal_contract::manifest::limits::MAX_BYTES;
use algal_contract::{Map, Value, value};

use super::block::next;
use super::port::{self, constant};
use super::{Body, Lowering, Place, Producer, Role, Slot, Times, Wire};
use crate::hir::{Callee, ExprId, Tool, kebab};
use crate::types::{Declared, DeclaredField};

impl Lowering<'_> {
    /// A tool cell takes no extra port, so it runs in a child, which can be held back.
    pub(super) fn tool_call(
        &mut self,
        expr: ExprId,
        slot: &Slot,
        callee: &Callee,
        declaration: usize,
        arguments: ExprId,
    ) -> Producer {
        let child = self.child("tool", expr, slot, None, |this| {
            vec![(
                "result",
                this.tool(expr, slot, declaration, |this, own| this.arguments(own, callee, arguments, None)),
            )]
        });
        let run = Body::Child { target: child.target, times: Times::Once };
        let cell = self.push(slot, Role::ToolCall, Place::Expr(expr), run, child.wires);
        Producer { cell, port: "result".into(), json: true }
    }

    /// The cells inside that child.
    pub(super) fn tool(
        &mut self,
        expr: ExprId,
        slot: &Slot,
        declaration: usize,
        arguments: impl FnOnce(&mut Self, &Slot) -> Vec<Wire>,
    ) -> Producer {
        let tool = &self.module.tools[declaration];
        let own = Slot { id: format!("tool-{}", next(&mut self.numbers.tools)).into(), ..slot.clone() };
        let wires = arguments(self, &own);
        let cell = self.push(
            &own,
            Role::Tool,
            Place::Expr(expr),
            Body::Tool { name: tool.id.clone(), declaration },
            wires,
        );
        self.gather(expr, &own, tool, cell)
    }

    /// Makes one record of the tool's outputs. The constant makes this run, and fail, even if the tool gave none.
    fn gather(&mut self, expr: ExprId, own: &Slot, tool: &Tool, cell: usize) -> Producer {
        let empty = self.push(
            &own.suffixed("empty"),
            Role::ToolResult,
            Place::Expr(expr),
            Body::Constant(value!({})),
            Vec::new(),
        );
        let mut wires =
            vec![Wire::new(Producer { cell: empty, port: "out".into(), json: true }, "empty", port::json())];
        let mut program = vec!["merge".into(), constant!(["get", "empty"])];
        for (index, field) in outputs(tool).iter().enumerate() {
            let (from, name) =
                (Producer { cell, port: kebab(&field.name.text), json: true }, port::numbered(index));
            let present = Map::from_iter([(field.name.text.clone(), constant!(["get", "_source_output"]))]);
            program.push(value!(["fold", ["get", &name], {}, "_source_acc", "_source_output", present]));
            wires.push(Wire::new(from, name, port::if_given()));
        }
        let output = port::declared_output(
            tool.interface.as_ref().map_or(&Declared::Error, |interface| &interface.result),
        );
        self.expr_cell(&own.suffixed("result"), Role::ToolResult, expr, program.into(), output, wires)
    }
}

fn outputs(tool: &Tool) -> &[DeclaredField] {
    match tool.interface.as_ref().map(|interface| &interface.result) {
        Some(Declared::Record(record)) => &record.fields,
        _ => &[],
    }
}

/// The signature of a host tool that is as `tool` declares it. A declaration says nothing of cost or size.
pub(crate) fn signature(tool: &Tool) -> Value {
    let parameters = tool.interface.iter().flat_map(|interface| &interface.parameters);
    let inputs: Map = parameters.map(|(name, ty)| (kebab(&name.text), port::declared(ty))).collect();
    let output = |field: &DeclaredField| {
        let port = port::declared(&field.ty);
        (kebab(&field.name.text), if field.optional { port::flagged(&port, "optional") } else { port })
    };
    value!({
        "inputs": inputs,
        "outputs": outputs(tool).iter().map(output).collect::<Map>(),
        "effect": if tool.write { "write" } else { "read" },
        "cost": 0,
        "maxOutputBytes": *MAX_BYTES.end(),
    })
}
