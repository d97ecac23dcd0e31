//! The cells that run another manifest: `organism`, `repeat`, `each` and `spawn`.

use std::sync::Arc;

use algal_contract::admit::{Child, Graph};
use algal_contract::dialogue::TURN_PROMPT;
use algal_contract::manifest::{Cell, CellKind, ChildCell, ChildMode, Each, PortType, Repeat, Until};
use algal_contract::receipt::{CellRecord, Status};
use algal_contract::{ErrorCode, Manifest, Map, Reason, Text, Value};

use super::{Activation, committed};
use crate::catalog::{HostCatalog, recorded_miss, refuse_context_tool};
use crate::schedule::{Frame, Run, Step, Stop, fail};
use crate::store::in_canonical_order;

impl Run<'_> {
    pub(super) fn embedded(&mut self, at: &Activation, cell: &ChildCell) -> Step<CellRecord> {
        let child = at.node.child.as_ref().ok_or_else(|| at.unresolved())?;
        let record = match &cell.mode {
            ChildMode::Once => committed(self.child(at, &child.graph, at.path, &at.inputs)?),
            ChildMode::Repeat(repeat) => self.repeat(at, &child.graph, repeat)?,
            ChildMode::Each(each) => self.each(at, &child.graph, each)?,
        };
        Ok(CellRecord { via: self.via(at, child), ..record })
    }

    /// Runs a child on values for its interface inputs, and gives the interface outputs that it produced.
    fn child(&mut self, at: &Activation, graph: &Graph, prefix: &str, inputs: &Map) -> Step<Map> {
        let args = graph.inputs().ports.names().zip(&graph.inputs().targets);
        let args = args.filter_map(|(name, &target)| Some((target, inputs.get(name)?.clone())));
        let mut frame = Frame::new(graph, prefix, at.frame.depth + 1, args.collect());
        frame.is_for_agent = at.frame.is_for_agent || is_turn(at.frame.graph);
        self.frame(&mut frame)?;
        let outputs = graph.outputs().ports.names().zip(&graph.outputs().targets);
        Ok(outputs.filter_map(|(name, &target)| Some((name.clone(), frame.output(target)?))).collect())
    }

    /// Whether a child had to be fetched depends on the store at the time, so replay takes the receipt's word.
    fn via(&self, at: &Activation, child: &Child) -> Option<Text> {
        match self.replay.cell(at.path) {
            Some(record) if record.status == Status::Committed => record.via.clone(),
            _ if self.replay.is_offline() => None,
            _ => child.fetched_via.clone(),
        }
    }

    fn repeat(&mut self, at: &Activation, graph: &Graph, repeat: &Repeat) -> Step<CellRecord> {
        let mut inputs = at.inputs.clone();
        let mut rounds = 0;
        loop {
            let round = self.child(at, graph, &format!("{}/r{rounds}", at.path), &inputs);
            rounds += 1;
            if matches!(round, Err(Stop::Unknown)) {
                self.count_unknown_runs(graph, repeat.max_rounds - rounds);
            }
            let outputs = round?;
            if rounds == repeat.max_rounds
                || repeat.until.as_ref().is_some_and(|until| is_met(until, &outputs))
            {
                return Ok(CellRecord {
                    rounds: (rounds > 1).then_some(rounds as u64),
                    ..committed(outputs)
                });
            }
            for (output, input) in repeat.carries() {
                if let Some(value) = outputs.get(output) {
                    inputs = inputs.with(input.clone(), value);
                }
            }
        }
    }

    fn each(&mut self, at: &Activation, graph: &Graph, each: &Each) -> Step<CellRecord> {
        let (id, Each { over, max_items, .. }) = (at.id(), each);
        let items = at.input(over).as_list().ok_or(Reason::EachNeedsList { cell: id, port: over })?;
        if items.len() > *max_items {
            return Err(Reason::TooManyItems { cell: id, items: items.len(), max: *max_items }.into());
        }
        let item_port = graph.inputs().ports.get(over).ok_or_else(|| at.unresolved())?;
        let mut results = Vec::with_capacity(items.len());
        for (index, item) in items.iter().enumerate() {
            let inputs = at.inputs.with(over.clone(), item);
            let checked = item_port.check(item, &format_args!("{id}.{over}[{index}]")).map_err(Stop::from);
            match checked.and_then(|()| self.child(at, graph, &format!("{}/i{index}", at.path), &inputs)) {
                Ok(outputs) => results.push(outputs),
                // Items are independent, so a scout goes on to the next.
                Err(Stop::Unknown) => {}
                Err(stop) if results.len() == index => return Err(stop),
                Err(_) => {
                    self.count_unknown(0, true);
                    break;
                }
            }
        }
        if results.len() < items.len() {
            return Err(Stop::Unknown);
        }
        let column = |name: &str| results.iter().filter_map(|outputs| outputs.get(name)).collect::<Value>();
        let outputs = graph.outputs().ports.names().map(|name| (name.clone(), column(name))).collect();
        Ok(CellRecord { items: (!items.is_empty()).then_some(items.len() as u64), ..committed(outputs) })
    }

    pub(super) fn spawn(&mut self, at: &Activation) -> Step<CellRecord> {
        let manifest = self.parse_spawned(at)?;
        let graph = self.admit_spawned(at, &manifest)?;
        let mut ports = graph.inputs().ports.iter().chain(&graph.outputs().ports);
        if ports.any(|(_, port)| matches!(port.ty, PortType::Cap(_))) {
            let message = "spawn cannot expose capability ports through json; use a typed organism cell";
            return fail(ErrorCode::TypeMismatch, message);
        }
        let args = match at.inputs.get("args") {
            None | Some(Value::Null) => Map::new(),
            Some(Value::Map(args)) => args.clone(),
            Some(_) => {
                let message =
                    format!("spawn cell \"{}\": args must be a record of interface inputs", at.id());
                return fail(ErrorCode::TypeMismatch, message);
            }
        };
        let data = self.child(at, &graph, at.path, &args)?;
        Ok(committed(Map::of_present([
            ("data", Some(data.into())),
            ("digest", Some(manifest.digest().into())),
        ])))
    }

    fn parse_spawned(&mut self, at: &Activation) -> Step<Manifest> {
        let document = at.input("manifest");
        let key = document.digest();
        if let Some(manifest) = self.spawned.get(&key) {
            return Ok(manifest.clone());
        }
        // A replay reads the document from the receipt, which keeps no other order.
        let manifest = Manifest::parse(&in_canonical_order(document))?;
        self.write_store(at, |store| store.put_manifest(&manifest))?;
        self.spawned.insert(key, manifest.clone());
        Ok(manifest)
    }

    /// As with values, a recorded miss stays a miss unless this run has itself stored the manifest.
    fn admit_spawned(&mut self, at: &Activation, manifest: &Manifest) -> Step<Arc<Graph>> {
        let mut catalog = HostCatalog::new(self.runtime, self.store);
        catalog.absent = (self.replay.failure(at.path).and_then(recorded_miss))
            .filter(|(digest, _)| self.spawned.values().all(|spawned| spawned.digest() != *digest));
        let graph = match self.admitter.admit(manifest, &mut catalog) {
            Ok(graph) => graph,
            Err(refusal) if catalog.broke => return Err(Stop::Abort(refusal.error)),
            Err(refusal) => return Err(refusal.error.into()),
        };
        refuse_context_tool(&graph).map_err(Stop::Abort)?;
        Ok(graph)
    }
}

fn is_turn(graph: &Graph) -> bool {
    let chooses = |cell: &Cell| matches!(&cell.kind, CellKind::Agent(agent) if agent.prompt == TURN_PROMPT);
    graph.manifest().cells().iter().any(chooses)
}

fn is_met(until: &Until, outputs: &Map) -> bool {
    let value = match &until.field {
        Some(field) => outputs.get(&until.output).and_then(|output| output.get(field)),
        None => outputs.get(&until.output),
    };
    value.and_then(Value::as_text) == Some(&until.equals)
}
