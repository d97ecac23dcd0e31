//! The most that a keeper may have to store of a run.

use std::sync::Arc;

use algal_contract::admit::{Callee, Graph};
use algal_contract::image::Image;
use algal_contract::manifest::limits::MAX_BYTES;
use algal_contract::manifest::{CellKind, Port, PortType};
use algal_contract::{Error, ErrorCode, Result, Value};
use algal_runtime::envelope::Envelope;

/// The worst case of a program's calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size {
    /// To models and tools together.
    pub calls: u64,
    /// Of all their answers.
    pub answer_bytes: u64,
}

impl Size {
    /// # Errors
    ///
    /// If the program needs a store, which the hosts that make its calls do not share.
    pub fn of(graph: &Arc<Graph>) -> Result<Size> {
        let has_image =
            |port: &Port| matches!(&port.ty, PortType::Json(Some(it)) if holds_image(it.document()));
        let needs = [
            ("a slot", graph.any_cell(&|cell, _| matches!(cell.kind, CellKind::Slot(_)))),
            ("`spawn`", graph.any_cell(&|cell, _| matches!(cell.kind, CellKind::Spawn))),
            ("an image", graph.any_cell(&|_, node| node.outputs.iter().any(|(_, port)| has_image(port)))),
        ];
        if let Some((what, _)) = needs.into_iter().find(|(_, is_needed)| *is_needed) {
            return Err(Error::new(
                ErrorCode::ManifestInvalid,
                format!("the program uses {what}, which needs a store"),
            ));
        }
        let (envelope, budgets, largest) =
            (Envelope::of(graph), graph.manifest().budgets(), *MAX_BYTES.end() as u64);
        let at_each = envelope.occurrences().iter().map(|at| {
            let calls = at
                .graph
                .cells()
                .filter(|(_, node)| node.callees.iter().any(|(_, it)| matches!(it, Callee::Tool(_))));
            at.max_runs.saturating_mul(calls.count() as u64)
        });
        let models = envelope.agent_calls().capped();
        let by_models =
            graph.any_cell(&|cell, node| matches!(cell.kind, CellKind::Agent(_)) && !node.callees.is_empty());
        let tools =
            at_each.fold(0, u64::saturating_add).min(budgets.max_steps) + if by_models { models } else { 0 };
        // A tool's answer is charged by the byte. A model's may be refused, or never used, and then it is not.
        let from_tools = (tools * largest).min(budgets.max_work + largest);
        Ok(Size { calls: models + tools, answer_bytes: models * largest + from_tools })
    }
}

fn holds_image(schema: &Value) -> bool {
    Image::is_schema(schema)
        || schema.as_map().is_some_and(|it| it.values().any(holds_image))
        || schema.as_list().is_some_and(|it| it.iter().any(holds_image))
}
