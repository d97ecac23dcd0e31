//! Orders each row so that few edges cross. Written order stays unless another is better.

use super::layers::Layers;

const SWEEPS: usize = 12;

pub(super) fn untangle(layers: &mut Layers) {
    let mut places = vec![0; layers.vertices.len()];
    layers.rows.iter().for_each(|row| number(row, &mut places));
    let mut best = (crossings(layers, &places), layers.rows.clone());
    for sweep in 0..SWEEPS {
        if best.0 == 0 {
            break;
        }
        let (downwards, count) = (sweep % 2 == 0, layers.rows.len());
        for step in 0..count {
            let row = if downwards { step } else { count - 1 - step };
            sort_by_neighbours(layers, row, downwards, &mut places);
        }
        (0..count).for_each(|row| swap_neighbours(layers, row, &mut places));
        let found = crossings(layers, &places);
        if found < best.0 {
            best = (found, layers.rows.clone());
        }
    }
    layers.rows = best.1;
}

fn number(row: &[usize], places: &mut [usize]) {
    row.iter().enumerate().for_each(|(place, vertex)| places[*vertex] = place);
}

/// A vertex with no neighbour on that side keeps its place.
fn sort_by_neighbours(layers: &mut Layers, row: usize, by_above: bool, places: &mut [usize]) {
    let pull = |vertex: &usize| {
        let own = &layers.vertices[*vertex];
        let neighbours = if by_above { &own.above } else { &own.below };
        let sum: usize = neighbours.iter().map(|neighbour| places[*neighbour]).sum();
        (!neighbours.is_empty()).then(|| (sum as f64 / neighbours.len() as f64, *vertex))
    };
    let mut movable: Vec<(f64, usize)> = layers.rows[row].iter().filter_map(pull).collect();
    let slots: Vec<usize> = movable.iter().map(|(_, vertex)| places[*vertex]).collect();
    movable.sort_by(|a, b| a.0.total_cmp(&b.0));
    for (slot, (_, vertex)) in slots.into_iter().zip(movable) {
        layers.rows[row][slot] = vertex;
    }
    number(&layers.rows[row], places);
}

fn swap_neighbours(layers: &mut Layers, row: usize, places: &mut [usize]) {
    for right in 1..layers.rows[row].len() {
        let (a, b) = (layers.rows[row][right - 1], layers.rows[row][right]);
        let tangle = |left: usize, right: usize| {
            let (left, right) = (&layers.vertices[left], &layers.vertices[right]);
            inversions(&left.above, &right.above, places) + inversions(&left.below, &right.below, places)
        };
        if tangle(b, a) < tangle(a, b) {
            layers.rows[row].swap(right - 1, right);
            places.swap(a, b);
        }
    }
}

/// How often the edges of one vertex cross those of one to its right.
fn inversions(left: &[usize], right: &[usize], places: &[usize]) -> usize {
    left.iter().map(|a| right.iter().filter(|b| places[**b] < places[*a]).count()).sum()
}

fn crossings(layers: &Layers, places: &[usize]) -> usize {
    let below = |vertex: &usize| &layers.vertices[*vertex].below;
    let in_row = |row: &Vec<usize>| {
        let mut passed: Vec<usize> = Vec::new();
        let mut count = 0;
        for vertex in row {
            count += inversions(&passed, below(vertex), places);
            passed.extend(below(vertex));
        }
        count
    };
    layers.rows.iter().map(in_row).sum()
}
