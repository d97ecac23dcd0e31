//! Which cells depend on which. A set of cells is one machine word, a bit for each.

use super::Wire;
use crate::manifest::limits;

const _: () = assert!(limits::CELLS <= u64::BITS as usize);

/// The dependencies between a manifest's cells, which may still form a cycle.
pub(super) struct Reach {
    /// For each cell, those with an edge into it.
    producers: Vec<u64>,
}

impl Reach {
    pub(super) fn new(cells: usize, wires: &[Wire]) -> Reach {
        let mut producers = vec![0; cells];
        for wire in wires {
            producers[wire.to.cell] |= 1 << wire.from.cell;
        }
        Reach { producers }
    }

    /// Whether a path of at least one edge leads from `ancestor` to `cell`.
    pub(super) fn leads(&self, ancestor: usize, cell: usize) -> bool {
        let (mut found, mut visited) = (self.producers[cell], 0);
        while found != visited {
            let next = (found & !visited).trailing_zeros() as usize;
            visited |= 1 << next;
            found |= self.producers[next];
        }
        found & (1 << ancestor) != 0
    }

    /// The order in which a run handles the cells, or else a cell on a cycle.
    pub(super) fn order(&self) -> Result<Vec<usize>, usize> {
        let cells = self.producers.len();
        let mut order = Vec::with_capacity(cells);
        let mut done = 0u64;
        while order.len() < cells {
            let before = done;
            for (cell, producers) in self.producers.iter().enumerate() {
                if done & (1 << cell) == 0 && producers & !done == 0 {
                    done |= 1 << cell;
                    order.push(cell);
                }
            }
            if done == before {
                return Err((0..cells).find(|&cell| self.leads(cell, cell)).unwrap_or_default());
            }
        }
        Ok(order)
    }
}
