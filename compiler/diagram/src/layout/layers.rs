//! Puts every box in a row, and gives every edge a waypoint in each row that it passes.

use std::collections::BTreeMap;

use super::{Item, Link, Size};

pub(super) struct Layers {
    /// The items in their order, and then the waypoints.
    pub(super) vertices: Vec<Vertex>,
    /// The vertices of each row, left to right.
    pub(super) rows: Vec<Vec<usize>>,
    /// For each link, the vertices from its start to its end.
    pub(super) chains: Vec<Vec<usize>>,
}

#[derive(Default)]
pub(super) struct Vertex {
    pub(super) size: Size,
    pub(super) is_item: bool,
    pub(super) row: usize,
    pub(super) above: Vec<usize>,
    pub(super) below: Vec<usize>,
    /// Its centre.
    pub(super) x: f64,
}

impl Layers {
    pub(super) fn new(items: &[Item], links: &[Link]) -> Layers {
        let rows = rows(items, links);
        let count = rows.iter().max().map_or(0, |last| last + 1);
        let mut layers = Layers { vertices: Vec::new(), rows: vec![Vec::new(); count], chains: Vec::new() };
        for (item, row) in items.iter().zip(&rows) {
            layers.add(Vertex { size: item.size, is_item: true, row: *row, ..Vertex::default() });
        }
        let mut shared = BTreeMap::new();
        for link in links {
            let mut chain = vec![link.from];
            for row in rows[link.from] + 1..rows[link.to] {
                chain.push(match link.caption.filter(|_| row + 1 == rows[link.to]) {
                    Some(size) => layers.add(Vertex { size, row, ..Vertex::default() }),
                    None => *shared
                        .entry((link.from, link.style, row))
                        .or_insert_with(|| layers.add(Vertex { row, ..Vertex::default() })),
                });
            }
            chain.push(link.to);
            chain.windows(2).for_each(|pair| layers.join(pair[0], pair[1]));
            layers.chains.push(chain);
        }
        layers.spread_waypoints();
        layers
    }

    /// Starts each waypoint as far across its row as its edge's first box is across its own.
    fn spread_waypoints(&mut self) {
        let mut across = vec![0.0; self.vertices.len()];
        for row in &mut self.rows {
            let items = row.iter().filter(|vertex| self.vertices[**vertex].is_item).count();
            for (place, &index) in row.iter().enumerate() {
                let vertex = &self.vertices[index];
                across[index] = match vertex.above.first().filter(|_| !vertex.is_item) {
                    Some(above) => across[*above],
                    None => {
                        if items == 1 {
                            0.5
                        } else {
                            place as f64 / (items - 1) as f64
                        }
                    }
                };
            }
            // Among equals, one at the left stays outside the boxes, as one at the right does.
            let key =
                |index: &usize| (across[*index], self.vertices[*index].is_item == (across[*index] < 0.5));
            row.sort_by(|a, b| key(a).partial_cmp(&key(b)).expect("no share is NaN"));
        }
    }

    fn add(&mut self, vertex: Vertex) -> usize {
        self.rows[vertex.row].push(self.vertices.len());
        self.vertices.push(vertex);
        self.vertices.len() - 1
    }

    fn join(&mut self, upper: usize, lower: usize) {
        if !self.vertices[upper].below.contains(&lower) {
            self.vertices[upper].below.push(lower);
            self.vertices[lower].above.push(upper);
        }
    }
}

/// The row of each item. Captions get a row of their own above the items that their links lead to.
fn rows(items: &[Item], links: &[Link]) -> Vec<usize> {
    let ranks: Vec<usize> = items.iter().map(|item| item.rank).collect();
    let mut taken: Vec<(usize, bool)> = ranks.iter().map(|rank| (*rank, true)).collect();
    taken.extend(links.iter().filter(|link| link.caption.is_some()).map(|link| (ranks[link.to], false)));
    taken.sort_unstable();
    taken.dedup();
    ranks.iter().map(|rank| taken.partition_point(|row| *row < (*rank, true))).collect()
}
