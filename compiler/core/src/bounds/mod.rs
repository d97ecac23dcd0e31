//! The most and the least that a program can cost, worked out from its cells.

mod cause;
mod fuel;
mod measure;
mod path;

pub use cause::Cause;
pub(crate) use cause::{Tracer, blame};
pub use measure::{Bounds, Measure};
pub use path::Path;

use crate::db::{Db, File};
use crate::hir::{self, Budget, BudgetKey};
use crate::lower::{self, Body, Cell, Plan, Role, Target};

/// Work units that the runtime charges for running any cell, and for each executor attempt.
const ACTIVATION_WORK: u64 = 100;
const ATTEMPT_WORK: u64 = 500;
/// Bytes of the smallest context and the smallest answer: `{"inputs":{},"turn":0}` and `0`.
const LEAST_ATTEMPT_BYTES: u64 = 23;
/// The highest cost and the largest output that a host may give a tool.
const MOST_TOOL_WORK: u64 = 1_000_000 + 262_144;

/// What a program, or one of its cells, amounts to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Summary {
    pub most: Bounds,
    /// For a run that is given every argument and completes.
    pub least: Bounds,
    pub expansion: Expansion,
    pub result_on_json: bool,
    /// It holds a tool call or an approval, at any depth.
    pub ordered: bool,
}

/// Manifests, cells and edges, with a child counted at each call.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Expansion {
    pub manifests: u64,
    pub cells: u64,
    pub edges: u64,
}

/// Prices cells for one root program, whose byte limits hold for all of its children.
#[derive(Clone, Copy)]
pub struct Meter<'db> {
    pub db: &'db dyn Db,
    /// The most bytes of context and answer in one attempt.
    attempt_bytes: u64,
}

/// The summary of `file` when it is the root of a run.
#[salsa::tracked(returns(copy))]
pub fn summary(db: &dyn Db, file: File) -> Summary {
    Meter::new(db, file).file(file)
}

#[salsa::tracked(returns(copy))]
fn metered(db: &dyn Db, file: File, attempt_bytes: u64) -> Summary {
    Meter { db, attempt_bytes }.plan(&lower::lower(db, file).plan)
}

impl<'db> Meter<'db> {
    pub fn new(db: &'db dyn Db, root: File) -> Meter<'db> {
        let bytes =
            |budget: &Budget| budget.get(BudgetKey::ContextBytes) + budget.get(BudgetKey::OutputBytes);
        let program = hir::module(db, root).program.as_ref();
        Meter { db, attempt_bytes: program.map_or(0, |program| bytes(&program.budget)) }
    }

    pub fn file(self, file: File) -> Summary {
        metered(self.db, file, self.attempt_bytes)
    }

    pub fn plan(self, plan: &Plan) -> Summary {
        let parts = self.cells(plan);
        let edges: usize = plan.cells.iter().map(|cell| cell.wires.len()).sum();
        let own = Expansion { manifests: 1, cells: plan.cells.len() as u64, edges: edges as u64 };
        Summary {
            most: Bounds::from_fn(|measure| Path::dearest(plan, &parts, measure).total),
            least: Bounds::from_fn(|measure| Path::cheapest(plan, &parts, measure).total),
            expansion: parts.iter().fold(own, |total, part| total.plus(part.expansion)),
            ordered: parts.iter().any(|part| part.ordered),
            result_on_json: plan.outputs.first().is_some_and(|(_, result)| result.json),
        }
    }

    /// What each cell adds to its program.
    pub fn cells(self, plan: &Plan) -> Vec<Summary> {
        plan.cells.iter().map(|cell| self.cell(cell)).collect()
    }

    fn cell(self, cell: &Cell) -> Summary {
        let own =
            |agent_calls, work| Bounds { agent_calls, depth: 0, steps: 1, work: ACTIVATION_WORK + work };
        let between = |least, most| Summary { least, most, ..Summary::default() };
        match &cell.body {
            Body::Input(_) | Body::EmptyRecord => between(own(0, 0), own(0, 0)),
            Body::Tool { .. } => Summary { ordered: true, ..between(own(0, 0), own(0, MOST_TOOL_WORK)) },
            Body::Expr { program, .. } => {
                between(own(0, fuel::least(program)), own(0, fuel::most(program, &cell.wires)))
            }
            Body::Model { attempts, .. } => {
                let most = own(*attempts, attempts * (ATTEMPT_WORK + self.attempt_bytes));
                Summary {
                    ordered: cell.mark.role == Role::Approve,
                    ..between(own(1, ATTEMPT_WORK + LEAST_ATTEMPT_BYTES), most)
                }
            }
            Body::Child { target, times } => {
                let child = match target {
                    Target::Unknown => return between(own(0, 0), own(0, 0)),
                    Target::File(file) => self.file(*file),
                    Target::Generated(plan) => self.plan(plan),
                };
                let enclosing = |child: Bounds, runs: u64| {
                    Bounds::from_fn(|measure| match measure {
                        Measure::Depth => (child.depth + 1) * runs.min(1),
                        _ => child.get(measure).saturating_mul(runs).saturating_add(own(0, 0).get(measure)),
                    })
                };
                Summary {
                    most: enclosing(child.most, times.most()),
                    least: enclosing(child.least, times.least()),
                    ..child
                }
            }
        }
    }
}

impl Expansion {
    fn plus(self, other: Expansion) -> Expansion {
        Expansion {
            manifests: self.manifests.saturating_add(other.manifests),
            cells: self.cells.saturating_add(other.cells),
            edges: self.edges.saturating_add(other.edges),
        }
    }
}
