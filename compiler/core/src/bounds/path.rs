//! The dearest way through a program's branches.

use crate::lower::{ArmId, Plan};

/// One arm chosen in every branch.
pub(crate) struct Path {
    /// The cost of the cells that run.
    pub(crate) total: u64,
    chosen: Vec<usize>,
}

impl Path {
    /// The path that costs most, given the cost of each cell.
    pub(crate) fn worst(plan: &Plan, costs: impl Iterator<Item = u64>) -> Path {
        let mut total = 0;
        let mut arms: Vec<Vec<u64>> =
            plan.branches.iter().map(|branch| vec![0; branch.labels.len()]).collect();
        let mut add = |arms: &mut [Vec<u64>], arm: Option<ArmId>, cost: u64| {
            let sum = arm.map_or(&mut total, |arm| &mut arms[arm.branch][arm.index]);
            *sum = cost.saturating_add(*sum);
        };
        for (cell, cost) in plan.cells.iter().zip(costs) {
            add(&mut arms, cell.arm, cost);
        }
        let mut chosen = vec![0; arms.len()];
        // Inner branches come last, so each is settled before the arm that holds it.
        for (index, branch) in plan.branches.iter().enumerate().rev() {
            let dearest = arms[index].iter().copied().enumerate().rev().max_by_key(|(_, cost)| *cost);
            let (arm, cost) = dearest.unwrap_or_default();
            chosen[index] = arm;
            add(&mut arms, branch.within, cost);
        }
        Path { total, chosen }
    }

    /// Whether a cell in this arm runs.
    pub(crate) fn takes(&self, plan: &Plan, arm: Option<ArmId>) -> bool {
        let mut arms = std::iter::successors(arm, |arm| plan.branches[arm.branch].within);
        arms.all(|arm| self.chosen[arm.branch] == arm.index)
    }
}
