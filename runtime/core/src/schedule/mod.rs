//! The scheduler: which cell runs next, on what inputs, and whether the budgets allow it.

pub(crate) mod ahead;
mod answer;
mod cells;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use algal_contract::admit::{Admitter, Graph, Node, PortIndex};
use algal_contract::manifest::{Budgets, CellKind, Guard};
use algal_contract::receipt::{CellRecord, Failure, Outcome, RUNTIME_VERSION, Status};
use algal_contract::{Digest, Error, ErrorCode, Manifest, Map, Reason, Receipt, Result, Text, Value, tariff};

use self::ahead::Pace;
use self::cells::Activation;
use crate::catalog::{HostCatalog, refuse_context_tool};
use crate::effect::RunId;
use crate::ledger::{Ledger, check_depth};
use crate::replay::Replay;
use crate::{Runtime, Store};

/// Why a cell or a run ended early.
pub(crate) enum Stop {
    /// A failure, whose path is unset until it leaves the cell in which it arose.
    Fail(Failure),
    Suspend,
    /// The host broke. No replay would meet the same fault, so there is no receipt.
    Abort(Error),
    /// Only a scout meets this: an answer has not come yet.
    Unknown,
}

pub(crate) type Step<T> = Result<T, Stop>;

impl From<Error> for Stop {
    fn from(error: Error) -> Stop {
        Stop::Fail(Failure { error, path: None })
    }
}

impl From<Reason<'_>> for Stop {
    fn from(reason: Reason) -> Stop {
        Error::from(reason).into()
    }
}

impl Stop {
    fn at(self, path: &str) -> Stop {
        match self {
            Stop::Fail(Failure { error, path: None }) => {
                Stop::Fail(Failure { error, path: Some(path.into()) })
            }
            placed => placed,
        }
    }
}

pub(crate) fn fail<T>(code: ErrorCode, message: impl Into<String>) -> Step<T> {
    Err(Error::new(code, message).into())
}

/// One run of a root manifest.
pub(crate) struct Run<'a> {
    pub(crate) runtime: &'a Runtime,
    pub(crate) store: &'a mut dyn Store,
    pub(crate) replay: Replay<'a>,
    pub(crate) budgets: Budgets,
    /// Whether the root [gives extended room](Graph::gives_extended_room).
    pub(crate) has_room: bool,
    pub(crate) ledger: Ledger,
    pub(crate) admitter: Admitter,
    /// What `spawn` cells have parsed and stored, by the digest of the document that they were given.
    pub(crate) spawned: BTreeMap<Digest, Manifest>,
    /// The values that `store` cells have stored.
    pub(crate) stored: BTreeSet<Digest>,
    /// For each request, how many of an earlier run's answers have been used.
    pub(crate) reused: BTreeMap<Digest, usize>,
    pub(crate) pace: Pace<'a>,
    /// Whether the last live call has no known ending.
    pub(crate) was_uncertain: bool,
    /// Whether something has happened that no failure edge may handle.
    pub(crate) is_halted: bool,
    pub(crate) id: Option<RunId>,
}

/// One pass through one manifest: the root's, or that of a child, round or item.
pub(crate) struct Frame<'a> {
    pub(crate) graph: &'a Graph,
    /// Empty for the root.
    prefix: &'a str,
    pub(crate) depth: usize,
    /// Whether it runs for a turn of a source `agent`, whose model is told how it failed.
    pub(crate) is_for_agent: bool,
    /// The values for the ports of `input` cells. Of two for one port, the later wins.
    pub(crate) args: Vec<(PortIndex, Value)>,
    pub(crate) settled: Vec<Settled>,
}

/// What a cell offers to those after it.
#[derive(Clone)]
pub(crate) enum Settled {
    /// Also the state of a cell not yet reached, which nothing looks at.
    Skipped,
    Committed(Map),
    Failed(Value),
    /// Only to a scout.
    Unknown,
}

impl<'a> Frame<'a> {
    pub(crate) fn new(
        graph: &'a Graph,
        prefix: &'a str,
        depth: usize,
        args: Vec<(PortIndex, Value)>,
    ) -> Self {
        Frame {
            graph,
            prefix,
            depth,
            is_for_agent: false,
            args,
            settled: vec![Settled::Skipped; graph.nodes().len()],
        }
    }

    pub(crate) fn root(graph: &'a Graph, args: &Map) -> Self {
        let mut given = Vec::new();
        for (index, cell) in graph.manifest().cells().iter().enumerate() {
            if let (CellKind::Input { outputs }, Some(ports)) = (&cell.kind, args.get(&cell.id)) {
                let argument =
                    |(port, name)| Some((PortIndex { cell: index, port }, ports.get(name)?.clone()));
                given.extend(outputs.names().map(Text::as_str).enumerate().filter_map(argument));
            }
        }
        Frame::new(graph, "", 0, given)
    }

    /// The value that was produced on an output port.
    pub(crate) fn output(&self, port: PortIndex) -> Option<&Value> {
        let Settled::Committed(outputs) = &self.settled[port.cell] else { return None };
        outputs.get(&self.graph.nodes()[port.cell].outputs[port.port].0)
    }

    pub(crate) fn path(&self, id: &Text) -> Text {
        if self.prefix.is_empty() { id.clone() } else { [self.prefix, "/", id].concat().into() }
    }
}

impl<'a> Run<'a> {
    pub(crate) fn new(
        runtime: &'a Runtime,
        manifest: &Manifest,
        store: &'a mut dyn Store,
        replay: Replay<'a>,
        pace: Pace<'a>,
    ) -> Run<'a> {
        Run {
            runtime,
            store,
            replay,
            budgets: *manifest.budgets(),
            has_room: false,
            ledger: Ledger::open(manifest.digest()),
            admitter: Admitter::default(),
            spawned: BTreeMap::new(),
            stored: BTreeSet::new(),
            reused: BTreeMap::new(),
            pace,
            was_uncertain: false,
            is_halted: false,
            id: None,
        }
    }

    pub(crate) fn execute(
        runtime: &'a Runtime,
        manifest: &Manifest,
        args: Map,
        store: &'a mut dyn Store,
        replay: Replay<'a>,
    ) -> Result<Receipt> {
        let mut admitter = Admitter::default();
        let graph = admitter.admit(manifest, &mut HostCatalog::new(runtime, store))?;
        Run::execute_admitted(runtime, (&graph, admitter), args, store, replay)
    }

    /// The admitter serves the run's `spawn` cells.
    pub(crate) fn execute_admitted(
        runtime: &'a Runtime,
        (graph, admitter): (&Arc<Graph>, Admitter),
        args: Map,
        store: &'a mut dyn Store,
        replay: Replay<'a>,
    ) -> Result<Receipt> {
        let manifest = graph.manifest();
        refuse_context_tool(graph)?;
        if !replay.is_offline()
            && runtime.services.process.is_none()
            && let Some(lack) = runtime.lacks(graph, replay.checkpoint()).first()
        {
            return Err(lack.error());
        }
        let id = match replay.checkpoint() {
            Some(checkpoint) => RunId::of(checkpoint),
            None if replay.is_offline() => None,
            None => RunId::new(graph, &runtime.services)?,
        };
        let pace = Pace::of(if replay.is_offline() { 1 } else { runtime.jobs }, graph, &args);
        Run { admitter, id, ..Run::new(runtime, manifest, store, replay, pace) }.finish(graph, &args)
    }

    pub(crate) fn finish(mut self, graph: &Graph, args: &Map) -> Result<Receipt> {
        self.ledger.note_args(args);
        let ending = self.frame(&mut Frame::root(graph, args));
        self.collect_unused(self.runtime.services.process.is_some() && matches!(ending, Err(Stop::Suspend)));
        let ending = match ending {
            Ok(()) => (Outcome::Complete, None),
            Err(Stop::Fail(failure)) => (Outcome::Failed, Some(failure)),
            Err(Stop::Suspend) => (Outcome::Suspended, None),
            Err(Stop::Abort(error)) => return Err(error),
            Err(Stop::Unknown) => unreachable!("a real run waits for its answers"),
        };
        let version = match self.id.filter(|_| ending.0 == Outcome::Suspended) {
            Some(id) => id.stamp(),
            None => self.replay.runtime_version().unwrap_or(RUNTIME_VERSION).into(),
        };
        self.ledger.close(graph.manifest(), version, ending)
    }

    pub(crate) fn frame(&mut self, frame: &mut Frame) -> Step<()> {
        let (depth, max) = (frame.depth, self.budgets.max_depth);
        self.has_room |= depth == 0 && frame.graph.gives_extended_room();
        if depth > max {
            let too_deep =
                Error::new(ErrorCode::DepthExceeded, format!("depth {depth} exceeds maxDepth {max}"));
            return Err(Stop::from(too_deep).at(frame.prefix));
        }
        if matches!(self.pace, Pace::Scouting(_)) {
            return self.scout_frame(frame);
        }
        for &index in frame.graph.order() {
            let path = frame.path(&frame.graph.manifest().cells()[index].id);
            frame.settled[index] = self.cell(frame, index, &path).map_err(|stop| stop.at(&path))?;
        }
        Ok(())
    }

    /// Handles a cell whose producers are all settled.
    pub(crate) fn cell(&mut self, frame: &Frame, index: usize, path: &Text) -> Step<Settled> {
        let (cell, node) = (&frame.graph.manifest().cells()[index], &frame.graph.nodes()[index]);
        let Some(inputs) = self.inputs(frame, node)? else {
            self.ledger.record(path.clone(), CellRecord::new(Status::Skipped));
            return Ok(Settled::Skipped);
        };
        if self.ledger.work.steps >= self.budgets.max_steps {
            return Err(Reason::NoStepsLeft.into());
        }
        let units_before = self.ledger.work.units;
        self.ledger.work.steps += 1;
        self.ledger.charge(tariff::CELL);

        let activated = self.activate(&Activation { frame, index, cell, node, path, inputs });
        let (mut record, ending) = match activated.and_then(|record| Ok(check_depth(record)?)) {
            Ok(record) => {
                let outputs = record.outputs.clone().unwrap_or_default();
                (record, Ok(Settled::Committed(outputs)))
            }
            Err(Stop::Fail(failure)) => {
                let record =
                    CellRecord { failure: Some(failure.error.clone()), ..CellRecord::new(Status::Failed) };
                self.is_halted |= self.refuses_a_write(frame, index, path);
                let handled =
                    (node.handled && !self.is_halted).then(|| Settled::Failed(failure.error.to_value()));
                (record, handled.ok_or(Stop::Fail(failure)))
            }
            Err(Stop::Suspend) => (CellRecord::new(Status::Suspended), Err(Stop::Suspend)),
            Err(abort) => return Err(abort),
        };
        record.work = self.ledger.work.units - units_before;
        record.slot = cells::slot_use(cell);
        self.ledger.record(path.clone(), record);
        let settled = ending?;
        self.check_work()?;
        Ok(settled)
    }

    /// Settles the edges into a cell, and gives its inputs unless it is to be skipped.
    fn inputs(&mut self, frame: &Frame, node: &Node) -> Step<Option<Map>> {
        let mut arrived = vec![Vec::new(); node.inputs.len()];
        for &edge in &node.incoming {
            let wire = frame.graph.wires()[edge];
            if let Some(value) = self.delivery(frame, edge)? {
                let producer = &frame.graph.nodes()[wire.from.cell].outputs[wire.from.port].1;
                match value.as_list() {
                    Some(items) if producer.many && node.inputs[wire.to.port].1.many => {
                        arrived[wire.to.port].extend(items.iter().cloned());
                    }
                    _ => arrived[wire.to.port].push(value.clone()),
                }
            }
            self.check_work()?;
        }
        let lacking =
            node.inputs.iter().zip(&arrived).any(|((_, port), values)| values.is_empty() && !port.optional);
        if lacking || (!arrived.is_empty() && arrived.iter().all(Vec::is_empty)) {
            return Ok(None);
        }
        let inputs = node.inputs.iter().zip(arrived).filter_map(|((name, port), mut values)| {
            Some((name.clone(), if port.many { Value::List(values.into()) } else { values.pop()? }))
        });
        Ok(Some(inputs.collect()))
    }

    /// What an edge delivers, if it is alive.
    pub(crate) fn delivery<'f>(&mut self, frame: &'f Frame, index: usize) -> Step<Option<&'f Value>> {
        let (edge, from) = (&frame.graph.manifest().edges()[index], frame.graph.wires()[index].from);
        let value = match (&frame.settled[from.cell], edge.on_fail) {
            (Settled::Failed(failure), true) => Some(failure),
            (_, true) => None,
            (_, false) => frame.output(from),
        };
        match (value, &edge.guard) {
            (Some(value), Some(guard)) => Ok(self.passes(guard, value)?.then_some(value)),
            _ => Ok(value),
        }
    }

    fn passes(&mut self, guard: &Guard, value: &Value) -> Step<bool> {
        let evaluation = guard.evaluate(value);
        self.ledger.charge(evaluation.fuel);
        let kind = match evaluation.result {
            Ok(Value::Bool(passes)) => return Ok(passes),
            Ok(Value::Null) => "null",
            Ok(Value::Number(_)) => "number",
            Ok(Value::Text(_)) => "string",
            Ok(Value::List(_)) => "list",
            Ok(Value::Map(_)) => "object",
            Err(error) => return fail(ErrorCode::GuardInvalid, format!("guard expr {}", error.to_value())),
        };
        fail(ErrorCode::GuardInvalid, format!("guard expr must produce boolean, got {kind}"))
    }

    fn check_work(&self) -> Step<()> {
        if self.ledger.work.units > self.budgets.max_work {
            return Err(Reason::NoWorkLeft.into());
        }
        Ok(())
    }
}
