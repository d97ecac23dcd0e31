//! Moves the vertices of each row sideways, keeping their order, to make edges short and straight.

use super::layers::{Layers, Vertex};

const BETWEEN_ITEMS: f64 = 24.0;
const BESIDE_WAYPOINTS: f64 = 14.0;
/// Wider than any picture.
const FAR: f64 = 1e9;
/// Well below any gap.
const KINK: f64 = 4.0;
const ROUGH_PASSES: usize = 6;
const FINE_PASSES: usize = 40;

/// Something that would like to stand at `x`.
pub(super) struct Wish {
    pub(super) x: f64,
    pub(super) weight: f64,
    /// The least distance from the one before.
    pub(super) gap: f64,
}

pub(super) fn across(layers: &mut Layers) {
    let count = layers.rows.len();
    for pass in 0..ROUGH_PASSES + FINE_PASSES {
        let downwards = pass % 2 == 0;
        for step in 0..count {
            let row = &layers.rows[if downwards { step } else { count - 1 - step }];
            let wish = |(place, vertex): (usize, &usize)| {
                let own = &layers.vertices[*vertex];
                let (x, weight) = match pass < ROUGH_PASSES {
                    true => pull(own, if downwards { &own.above } else { &own.below }, &layers.vertices, FAR),
                    false => pull(own, own.above.iter().chain(&own.below), &layers.vertices, 1.0),
                };
                let before = place.checked_sub(1).map(|before| &layers.vertices[row[before]]);
                Wish { x, weight, gap: before.map_or(0.0, |before| gap(before, own)) }
            };
            let wishes: Vec<Wish> = row.iter().enumerate().map(wish).collect();
            for (vertex, x) in row.iter().zip(settle(&wishes)) {
                layers.vertices[*vertex].x = x;
            }
        }
    }
    let left =
        layers.vertices.iter().map(|vertex| vertex.x - vertex.size.width / 2.0).fold(f64::MAX, f64::min);
    layers.vertices.iter_mut().for_each(|vertex| vertex.x = (vertex.x - left).ceil());
    straighten(layers);
}

/// Takes out the kinks that rounding leaves in a long edge.
fn straighten(layers: &mut Layers) {
    for &index in layers.rows.iter().flatten() {
        let own = &layers.vertices[index];
        let above = own.above.first().map(|above| &layers.vertices[*above]);
        if let Some(above) = above.filter(|above| own.size.width == 0.0 && (above.x - own.x).abs() <= KINK) {
            layers.vertices[index].x = above.x;
        }
    }
}

fn gap(left: &Vertex, right: &Vertex) -> f64 {
    let between = if left.is_item && right.is_item { BETWEEN_ITEMS } else { BESIDE_WAYPOINTS };
    (left.size.width + right.size.width) / 2.0 + between
}

/// Where its neighbours draw a vertex, and how hard. One nearer than `near` draws no harder for it; with a small
/// `near`, an edge that is almost straight wins over those that must bend anyway.
fn pull<'a>(
    own: &Vertex,
    neighbours: impl IntoIterator<Item = &'a usize>,
    all: &[Vertex],
    near: f64,
) -> (f64, f64) {
    const INERTIA: f64 = 1e-6;
    let (mut sum, mut total) = (own.x * INERTIA, INERTIA);
    for other in neighbours.into_iter().map(|neighbour| &all[*neighbour]) {
        let stiffness = if own.is_item || other.is_item { 1.0 } else { 6.0 };
        let weight = stiffness * near / (other.x - own.x).abs().max(near);
        sum += weight * other.x;
        total += weight;
    }
    (sum / total, total)
}

/// The places nearest to the wishes that keep their order and their gaps.
pub(super) fn settle(wishes: &[Wish]) -> Vec<f64> {
    let offsets: Vec<f64> = wishes
        .iter()
        .scan(0.0, |offset, wish| {
            *offset += wish.gap;
            Some(*offset)
        })
        .collect();
    // Neighbours that would overlap move as one block, to their weighted mean.
    let mut blocks: Vec<(f64, f64, usize)> = Vec::new();
    for (wish, offset) in wishes.iter().zip(&offsets) {
        let (mut x, mut weight, mut count) = (wish.x - offset, wish.weight, 1);
        while let Some((left, left_weight, left_count)) = blocks.pop_if(|(left, ..)| *left > x) {
            x = (left * left_weight + x * weight) / (left_weight + weight);
            weight += left_weight;
            count += left_count;
        }
        blocks.push((x, weight, count));
    }
    let starts = blocks.into_iter().flat_map(|(x, _, count)| std::iter::repeat_n(x, count));
    starts.zip(offsets).map(|(start, offset)| start + offset).collect()
}
