//! Calling a manifest that has no effects, many times and with no receipt.

mod straight;

use std::sync::Arc;

use algal_contract::admit::{Graph, PortIndex};
use algal_contract::manifest::CellKind;
use algal_contract::{Error, ErrorCode, Result, Text, Value};

use self::straight::Straight;
use crate::replay::Replay;
use crate::schedule::ahead::Pace;
use crate::schedule::{Frame, Run, Stop};
use crate::{MemoryStore, Runtime};

/// A manifest that only computes, seen as a function of some of its input ports.
#[derive(Clone)]
pub struct PureFunction {
    graph: Arc<Graph>,
    inputs: Arc<[PortIndex]>,
    output: PortIndex,
    straight: Option<Straight>,
}

/// What came of one call of a pure program.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Called {
    /// The result, or the failure that a run's receipt would hold.
    pub result: Result<Value>,
    /// The path of the cell that failed, if one did.
    pub cell: Option<Text>,
    /// The work units that a run would be charged: those of each step, and the fuel of each expression.
    pub work: u64,
}

impl Called {
    /// A call that could not start.
    #[doc(hidden)]
    pub fn refused(error: Error) -> Called {
        Called { result: Err(error), cell: None, work: 0 }
    }
}

impl PureFunction {
    /// # Errors
    ///
    /// The id of the first cell that, itself or in a child, does more than compute.
    pub fn new(graph: Arc<Graph>, inputs: Vec<PortIndex>, output: PortIndex) -> Result<PureFunction, Text> {
        let impure = graph.cells().find(|(cell, node)| {
            let child = node.child.as_ref();
            !is_pure(&cell.kind) || child.is_some_and(|it| it.graph.any_cell(&|cell, _| !is_pure(&cell.kind)))
        });
        if let Some((cell, _)) = impure {
            return Err(cell.id.clone());
        }
        let straight = Straight::of(&graph, &inputs, output);
        Ok(PureFunction { graph, inputs: inputs.into(), output, straight })
    }

    /// Takes a value for each input, in order. Those at the end may be left out.
    #[inline]
    pub fn call(&mut self, arguments: &[Value]) -> Called {
        match self.straight.as_mut().and_then(|straight| straight.call(arguments)) {
            Some((value, work)) => Called { result: Ok(value), cell: None, work },
            None => self.schedule(arguments),
        }
    }

    /// Every failure comes from here, so its words and its cost are the scheduler's own.
    fn schedule(&self, arguments: &[Value]) -> Called {
        let (runtime, mut store) = (Runtime::new(), MemoryStore::new());
        let mut run =
            Run::new(&runtime, self.graph.manifest(), &mut store, Replay::default(), Pace::OneAtATime);
        let given = self.inputs.iter().copied().zip(arguments.iter().cloned()).collect();
        let mut frame = Frame::new(&self.graph, "", 0, given);
        let missing = || Error::new(ErrorCode::InputMissing, "the call gave no result");
        let (result, cell) = match run.frame(&mut frame) {
            Ok(()) => (frame.output(self.output).cloned().ok_or_else(missing), None),
            Err(Stop::Fail(failure)) => (Err(failure.error), failure.path),
            Err(Stop::Abort(error)) => (Err(error), None),
            Err(Stop::Suspend | Stop::Unknown) => unreachable!("only an effect waits"),
        };
        Called { result, cell, work: run.ledger.work.units }
    }
}

fn is_pure(kind: &CellKind) -> bool {
    match kind {
        CellKind::Input { .. }
        | CellKind::Const { .. }
        | CellKind::Fn { .. }
        | CellKind::Expr(_)
        | CellKind::Child(_) => true,
        CellKind::Tool { .. }
        | CellKind::Agent(_)
        | CellKind::Decide(_)
        | CellKind::Recall(_)
        | CellKind::Store
        | CellKind::Load
        | CellKind::Slot(_)
        | CellKind::Spawn => false,
    }
}
