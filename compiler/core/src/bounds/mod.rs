//! The most that a program can cost, worked out from its cells.

mod path;

pub(crate) use path::Path;

use crate::db::{Db, File};
use crate::lower::{self, Body, Cell, Plan, Target};

/// What an importer's lowering needs to know of a program.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Summary {
    /// Executor attempts on the worst path.
    pub(crate) attempts: u64,
    /// How deep child runs nest.
    pub(crate) depth: u64,
    pub(crate) expansion: Expansion,
    pub(crate) result_on_json: bool,
}

/// Manifests, cells and edges, with a child counted at each call.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Expansion(pub(crate) [u64; 3]);

#[salsa::tracked(returns(copy))]
pub(crate) fn summary(db: &dyn Db, file: File) -> Summary {
    summarise(db, &lower::lower(db, file).plan)
}

pub(crate) fn summarise(db: &dyn Db, plan: &Plan) -> Summary {
    let parts: Vec<Summary> = plan.cells.iter().map(|cell| of_cell(db, cell)).collect();
    let edges: usize = plan.cells.iter().map(|cell| cell.wires.len()).sum();
    let own = Expansion([1, plan.cells.len() as u64, edges as u64]);
    Summary {
        attempts: Path::worst(plan, parts.iter().map(|part| part.attempts)).total,
        depth: parts.iter().map(|part| part.depth).max().unwrap_or(0),
        expansion: parts.iter().fold(own, |total, part| total.plus(part.expansion)),
        result_on_json: plan.outputs.first().is_some_and(|(_, result)| result.json),
    }
}

/// What one cell adds to its program.
pub(crate) fn of_cell(db: &dyn Db, cell: &Cell) -> Summary {
    match &cell.body {
        Body::Input(_) | Body::Expr { .. } => Summary::default(),
        Body::Model { attempts, .. } => Summary { attempts: *attempts, ..Summary::default() },
        Body::Child { target, times } => {
            let child = match target {
                Target::Unknown => return Summary::default(),
                Target::File(file) => summary(db, *file),
                Target::Generated(plan) => summarise(db, plan),
            };
            Summary { attempts: child.attempts.saturating_mul(times.most()), depth: child.depth + 1, ..child }
        }
    }
}

impl Expansion {
    pub(crate) fn plus(self, other: Expansion) -> Expansion {
        Expansion(std::array::from_fn(|index| self.0[index].saturating_add(other.0[index])))
    }
}
