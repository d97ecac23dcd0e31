//! What a program can touch and what its callers rely on, to compare with another.

use std::collections::{BTreeMap, BTreeSet};

use algal::contract::admit::ToolEffect;
use algal::contract::manifest::{CellKind, Role};
use algal::{Host, Manifest, Map, Program, Result, Text, ToolSignature, Value};

use super::approvals::Safeguards;

/// All that the runs of some source can do beyond computing.
pub struct Reach {
    /// The tools that it calls, as it declares them.
    pub tools: BTreeMap<Text, ToolSignature>,
    /// The most model calls and approvals of one run.
    pub agent_calls: u64,
    /// Whether any of those is for a model.
    pub asks_model: bool,
    routes: BTreeSet<String>,
    safeguards: Safeguards,
}

impl Reach {
    /// It goes by the source's declarations, and so is the same under any host.
    ///
    /// # Errors
    ///
    /// If the program is not admitted.
    pub fn of(program: &Program) -> Result<Reach> {
        let graph = Host::builder(Default::default()).build()?.admit(program)?.0;
        let documents = program.modules().iter().chain([program.manifest()]).map(Manifest::to_value);
        let cells = documents.filter_map(|it| Some(it.get("cells")?.as_list()?.to_vec())).flatten();
        Ok(Reach {
            tools: program.tools().iter().map(|it| (it.name.clone(), it.signature.clone())).collect(),
            agent_calls: program.bounds().map_or(0, |bounds| bounds.agent_calls),
            asks_model: graph.any_cell(&|cell, _| match &cell.kind {
                CellKind::Agent(agent) => agent.role != Role::Gate,
                kind => matches!(kind, CellKind::Decide(_) | CellKind::Recall(_)),
            }),
            routes: cells.filter_map(|cell| Some(cell.get("route")?.canonical())).collect(),
            safeguards: Safeguards::of(&graph),
        })
    }

    /// One of its tools that writes, if any does.
    pub fn write_tool(&self) -> Option<&Text> {
        self.tools.iter().find(|(_, it)| it.effect == ToolEffect::Write).map(|(name, _)| name)
    }

    /// Whether it calls no tool, model or person.
    pub fn is_pure(&self) -> bool {
        self.tools.is_empty() && self.agent_calls == 0
    }

    /// A sentence for each tool and route that the original lacks.
    pub fn gained_since(&self, original: &Reach) -> Vec<String> {
        let is_known = |name, it: &ToolSignature| {
            original.tools.get(name).is_some_and(|known| known.to_value() == it.to_value())
        };
        let tools = self.tools.iter().filter(|(name, it)| !is_known(*name, it));
        let tools = tools.map(|(name, _)| format!("it has a new tool, or declares one anew: `{name}`"));
        let routes = self.routes.difference(&original.routes);
        tools.chain(routes.map(|route| format!("it has a new route, {route}"))).collect()
    }

    /// A sentence for each approval of the original, and each guard of a write, that it does not keep.
    pub fn lost_since(&self, original: &Reach) -> Vec<String> {
        self.safeguards.lost_since(&original.safeguards)
    }
}

/// Whether a caller of one could call the other.
pub fn has_same_parameters(one: &Program, other: &Program) -> bool {
    // A port's own form has no comments, and shows the class of a capability.
    let inputs = |program: &Program| {
        let ports: Map =
            program.parameters().iter().map(|it| (it.name.clone(), it.port.to_value())).collect();
        (ports, program.signature().defaults)
    };
    inputs(one) == inputs(other)
}

/// Whether they also have one name, and one type of result.
pub fn has_same_signature(one: &Program, other: &Program) -> bool {
    let outline = |program: &Program| {
        let signature = program.signature();
        let outputs: Vec<Value> = signature.outputs.into_iter().map(|output| output.schema).collect();
        (signature.name, signature.result_type, outputs)
    };
    has_same_parameters(one, other) && outline(one) == outline(other)
}
