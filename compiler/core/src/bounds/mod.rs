//! The most and the least that a program can cost, worked out from its cells.

mod cause;
mod fuel;
mod measure;
mod money;
mod path;

pub use cause::Cause;
pub(crate) use cause::{Tracer, blame, blame_cost};
pub use measure::{Bounds, Measure};
pub use money::{MostCost, Pricer, Rate, Rates, most_cost};
use path::Path;

use algal_contract::expr::Language;
use algal_contract::tariff;

use crate::db::{Db, File};
use crate::hir::{self, Budget, BudgetKey};
use crate::lower::{self, Body, Cell, Plan, Role, Target};

/// What a program, or one of its cells, amounts to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Summary {
    pub most: Bounds,
    /// For a run that is given every argument and completes.
    pub least: Bounds,
    pub expansion: Expansion,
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
    /// What one attempt costs with the largest context and answer.
    attempt_work: u64,
    /// Whether a cell that runs out of room is evaluated again, in the extended language.
    gives_extended_room: bool,
}

/// The summary of `file` when it is the root of a run.
#[salsa::tracked(returns(copy))]
pub fn summary(db: &dyn Db, file: File) -> Summary {
    Meter::new(db, file).file(file)
}

#[salsa::tracked(returns(copy))]
fn metered(db: &dyn Db, file: File, attempt_work: u64, gives_extended_room: bool) -> Summary {
    Meter { db, attempt_work, gives_extended_room }.plan(&lower::lower(db, file).plan)
}

/// Whether, in a run of `root`, a cell that runs out of room is evaluated again in the extended language.
pub fn gives_extended_room(db: &dyn Db, root: File) -> bool {
    let program = hir::module(db, root).program.as_ref();
    program.is_some_and(|program| program.budget.gives_extended_room()) || has_extended_cell(db, root)
}

#[salsa::tracked(returns(copy))]
fn has_extended_cell(db: &dyn Db, file: File) -> bool {
    let plan = &lower::lower(db, file).plan;
    let is_extended = |cell: &Cell| matches!(cell.body, Body::Expr { language: Language::Extended, .. });
    plan.all_cells().any(is_extended) || plan.callees().any(|callee| has_extended_cell(db, callee))
}

impl<'db> Meter<'db> {
    pub fn new(db: &'db dyn Db, root: File) -> Meter<'db> {
        let bytes =
            |budget: &Budget| budget.get(BudgetKey::ContextBytes) + budget.get(BudgetKey::OutputBytes);
        let program = hir::module(db, root).program.as_ref();
        Meter {
            db,
            attempt_work: tariff::attempt(program.map_or(0, |program| bytes(&program.budget)) as usize),
            gives_extended_room: gives_extended_room(db, root),
        }
    }

    pub fn file(self, file: File) -> Summary {
        metered(self.db, file, self.attempt_work, self.gives_extended_room)
    }

    pub fn plan(self, plan: &Plan) -> Summary {
        let parts = self.cells(plan);
        let edges: usize = plan.cells.iter().map(|cell| cell.wires.len()).sum();
        let own = Expansion { manifests: 1, cells: plan.cells.len() as u64, edges: edges as u64 };
        Summary {
            most: Bounds::from_fn(|measure| Path::dearest(plan, &parts, measure).total),
            least: Bounds::from_fn(|measure| Path::cheapest(plan, &parts, measure).total),
            expansion: parts.iter().fold(own, |total, part| total.plus(part.expansion)),
        }
    }

    /// The worst case of those cells of the plan that `count`.
    pub fn most(self, plan: &Plan, counts: impl Fn(&Cell) -> bool) -> Bounds {
        let part = |cell| if counts(cell) { self.cell(cell) } else { Summary::default() };
        let parts: Vec<_> = plan.cells.iter().map(part).collect();
        Bounds::from_fn(|measure| Path::dearest(plan, &parts, measure).total)
    }

    /// What each cell adds to its program.
    pub(crate) fn cells(self, plan: &Plan) -> Vec<Summary> {
        plan.cells.iter().map(|cell| self.cell(cell)).collect()
    }

    fn cell(self, cell: &Cell) -> Summary {
        let own = |agent_calls, work| Bounds { agent_calls, depth: 0, steps: 1, work: tariff::CELL + work };
        let between = |least, most| Summary { least, most, ..Summary::default() };
        match &cell.body {
            Body::Input(_) | Body::Constant(_) => between(own(0, 0), own(0, 0)),
            Body::Query => {
                let function = lower::query_function();
                between(own(0, function.cost), own(0, function.most_cost()))
            }
            Body::Tool { .. } => between(own(0, 0), own(0, tariff::MOST_TOOL_CALL)),
            &Body::Expr { ref program, language, .. } if cell.mark.role == Role::QueryRows => between(
                own(0, fuel::least(program, language)),
                own(0, fuel::most_for_rows(program, &cell.wires)),
            ),
            &Body::Expr { ref program, language, .. } => {
                let most = |language| fuel::most(program, &cell.wires, language);
                let may_repeat = self.gives_extended_room && language == Language::Shared;
                let again = if may_repeat { most(Language::Extended) } else { 0 };
                between(own(0, fuel::least(program, language)), own(0, most(language) + again))
            }
            Body::Model { attempts, .. } => {
                between(own(1, tariff::LEAST_ATTEMPT), own(*attempts, attempts * self.attempt_work))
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
                        Measure::AgentCalls | Measure::Steps | Measure::Work => {
                            child.get(measure).saturating_mul(runs).saturating_add(own(0, 0).get(measure))
                        }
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
