//! The dearest and the cheapest way through a program's branches.

use super::{Measure, Summary};
use crate::lower::{ArmId, Plan};

/// One arm chosen in every branch.
pub(super) struct Path {
    /// The cost of the cells that run.
    pub(super) total: u64,
    /// For each branch, the arm and what it costs.
    pub(super) chosen: Vec<(usize, u64)>,
}

impl Path {
    /// `parts` has what each cell adds.
    pub(super) fn dearest(plan: &Plan, parts: &[Summary], measure: Measure) -> Path {
        let costs = plan.cells.iter().zip(parts).map(|(cell, part)| (cell.arm, part.most.get(measure)));
        Path::choose(plan, costs, |a, b| measure.both(a, b), |cost, best| cost > best)
    }

    /// The same for any amounts that add up, one for each cell.
    pub(super) fn dearest_sum(plan: &Plan, amounts: &[u64]) -> Path {
        let costs = plan.cells.iter().zip(amounts).map(|(cell, amount)| (cell.arm, *amount));
        Path::choose(plan, costs, u64::saturating_add, |cost, best| cost > best)
    }

    pub(super) fn cheapest(plan: &Plan, parts: &[Summary], measure: Measure) -> Path {
        // The body of a `try` may fail at once, so only the arm in which it succeeds is sure to pay for it.
        let arm = |cell: usize| {
            let tried = plan.branches.iter().position(|branch| branch.catches && branch.selector == cell);
            tried.map(|branch| ArmId { branch, index: 0 }).or(plan.cells[cell].arm)
        };
        let costs = parts.iter().enumerate().map(|(cell, part)| (arm(cell), part.least.get(measure)));
        Path::choose(plan, costs, |a, b| measure.both(a, b), |cost, best| cost < best)
    }

    fn choose(
        plan: &Plan,
        costs: impl Iterator<Item = (Option<ArmId>, u64)>,
        both: impl Fn(u64, u64) -> u64,
        better: fn(u64, u64) -> bool,
    ) -> Path {
        let mut total = 0;
        let mut arms: Vec<Vec<u64>> =
            plan.branches.iter().map(|branch| vec![0; branch.labels.len()]).collect();
        let mut add = |arms: &mut [Vec<u64>], arm: Option<ArmId>, cost: u64| {
            let sum = arm.map_or(&mut total, |arm| &mut arms[arm.branch][arm.index]);
            *sum = both(*sum, cost);
        };
        for (arm, cost) in costs {
            add(&mut arms, arm, cost);
        }
        let mut chosen = vec![(0, 0); arms.len()];
        // Inner branches come last, so each is settled before the arm that holds it.
        for (index, branch) in plan.branches.iter().enumerate().rev() {
            let costs = arms[index].iter().copied().enumerate();
            chosen[index] =
                costs.reduce(|best, arm| if better(arm.1, best.1) { arm } else { best }).unwrap_or_default();
            add(&mut arms, branch.within, chosen[index].1);
        }
        Path { total, chosen }
    }

    /// Whether a cell in this arm runs.
    pub(super) fn takes(&self, plan: &Plan, arm: Option<ArmId>) -> bool {
        let mut arms = std::iter::successors(arm, |arm| plan.branches[arm.branch].within);
        arms.all(|arm| self.chosen[arm.branch].0 == arm.index)
    }
}
