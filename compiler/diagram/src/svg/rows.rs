//! Which row each node is drawn in: that of its rank, unless the picture would get too wide to read.

use crate::view::{Category, Graph};

const ROW_WIDTH: f64 = 1_400.0;
const BETWEEN_NODES: f64 = 24.0;

pub(super) fn rows(graph: &Graph, widths: &[f64]) -> Vec<usize> {
    let rank = |node: usize| graph.nodes[node].rank;
    // A constant is drawn just above its first use, and not among the arguments.
    let first_use = |node: usize| {
        let uses = graph.edges.iter().filter(|edge| edge.from == node).map(|edge| edge.to);
        let is_constant = rank(node) == 0 && graph.nodes[node].category == Category::Pure;
        uses.min_by_key(|user| (rank(*user), *user)).filter(|_| is_constant)
    };
    let hosts: Vec<Option<usize>> = (0..graph.nodes.len()).map(first_use).collect();
    let mut order: Vec<usize> = (0..hosts.len()).filter(|node| hosts[*node].is_none()).collect();
    order.sort_by_key(|node| rank(*node));

    // Rows go up by two, which leaves one free for the constants of a rank that goes on in a new row.
    let mut rows = vec![0; hosts.len()];
    let (mut row, mut above) = (0, 0);
    for peers in order.chunk_by(|a, b| rank(*a) == rank(*b)) {
        (above, row) = (above.max(row), row + 2);
        let mut taken = 0.0;
        for &node in peers {
            let constants = || (0..hosts.len()).filter(|other| hosts[*other] == Some(node));
            let width = constants().map(|constant| widths[constant] + BETWEEN_NODES).sum::<f64>();
            let width = width.max(widths[node] + BETWEEN_NODES);
            if taken > 0.0 && taken + width > ROW_WIDTH {
                (above, row, taken) = (row + 1, row + 2, 0.0);
            }
            taken += width;
            rows[node] = row;
            constants().for_each(|constant| rows[constant] = above);
        }
    }
    rows
}
