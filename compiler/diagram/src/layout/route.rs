//! Stacks the rows, and leads each edge from the bottom of one box to the top of another.

use super::layers::{Layers, Vertex};
use super::place::{Wish, settle};
use super::{Layout, Link, Point, Route, Size};

/// How far from a box's side an edge can meet it, which clears any rounded corner.
const INSET: f64 = 22.0;
const BETWEEN_ENDS: f64 = 16.0;

pub(super) fn finish(layers: &Layers, items: usize, links: &[Link]) -> Layout {
    let bands = bands(layers);
    let corner = |vertex: &Vertex| Point { x: vertex.x - vertex.size.width / 2.0, y: bands[vertex.row].0 };
    let (exits, entries) = ends(layers, items, links);
    let route = |(index, chain): (usize, &Vec<usize>)| {
        let (first, last) = (&layers.vertices[chain[0]], &layers.vertices[chain[chain.len() - 1]]);
        let x = exits[index];
        let mut points =
            vec![Point { x, y: bands[first.row].0 + first.size.height }, Point { x, y: bands[first.row].1 }];
        for waypoint in chain[1..chain.len() - 1].iter().map(|vertex| &layers.vertices[*vertex]) {
            let (top, bottom) = bands[waypoint.row];
            points.extend([Point { x: waypoint.x, y: top }, Point { x: waypoint.x, y: bottom }]);
        }
        points.push(Point { x: entries[index], y: bands[last.row].0 });
        points.dedup();
        Route {
            points,
            caption: links[index].caption.map(|_| corner(&layers.vertices[chain[chain.len() - 2]])),
        }
    };
    let right = layers.vertices.iter().map(|vertex| vertex.x + vertex.size.width / 2.0).fold(0.0, f64::max);
    Layout {
        size: Size { width: right.ceil(), height: bands.last().map_or(0.0, |(_, bottom)| *bottom) },
        corners: layers.vertices[..items].iter().map(corner).collect(),
        routes: layers.chains.iter().enumerate().map(route).collect(),
    }
}

/// The top and bottom of each row. Edges that go far sideways get more room to turn.
fn bands(layers: &Layers) -> Vec<(f64, f64)> {
    let mut bands: Vec<(f64, f64)> = Vec::new();
    for row in &layers.rows {
        let vertices = || row.iter().map(|vertex| &layers.vertices[*vertex]);
        let reach = |lower: &Vertex, upper: &Vertex| {
            (lower.x - upper.x).abs() - (lower.size.width + upper.size.width) / 4.0
        };
        let reaches = vertices()
            .flat_map(|lower| lower.above.iter().map(move |upper| reach(lower, &layers.vertices[*upper])));
        let least = if vertices().any(|vertex| vertex.is_item) { 30.0 } else { 14.0 };
        let gap = (least + reaches.fold(0.0, f64::max) / 9.0).min(130.0).round();
        let top = bands.last().map_or(0.0, |(_, bottom)| bottom + gap);
        bands.push((top, top + vertices().map(|vertex| vertex.size.height).fold(0.0, f64::max)));
    }
    bands
}

/// Where each link leaves its first box, and where it enters its last.
fn ends(layers: &Layers, items: usize, links: &[Link]) -> (Vec<f64>, Vec<f64>) {
    let (mut exits, mut entries) = (vec![0.0; links.len()], vec![0.0; links.len()]);
    for (item, vertex) in layers.vertices[..items].iter().enumerate() {
        let mut next = vertex.below.clone();
        next.sort_by(|a, b| layers.vertices[*a].x.total_cmp(&layers.vertices[*b].x));
        let places = spread(vertex, next.iter().map(|next| layers.vertices[*next].x));
        for (index, chain) in layers.chains.iter().enumerate().filter(|(_, chain)| chain[0] == item) {
            exits[index] = next.iter().position(|next| *next == chain[1]).map_or(vertex.x, |at| places[at]);
        }
    }
    for (item, vertex) in layers.vertices[..items].iter().enumerate() {
        let comes_from = |index: usize| match layers.chains[index][..] {
            [_, .., waypoint, _] => layers.vertices[waypoint].x,
            _ => exits[index],
        };
        let mut arriving: Vec<usize> = (0..links.len()).filter(|index| links[*index].to == item).collect();
        arriving.sort_by(|a, b| comes_from(*a).total_cmp(&comes_from(*b)));
        for (index, x) in arriving.iter().zip(spread(vertex, arriving.iter().map(|index| comes_from(*index))))
        {
            entries[*index] = x;
        }
    }
    (exits, entries)
}

/// Places along one side of a box, apart from each other and each as near as can be to its `towards`.
fn spread(vertex: &Vertex, towards: impl ExactSizeIterator<Item = f64>) -> Vec<f64> {
    let reach = (vertex.size.width / 2.0 - INSET).max(0.0);
    let last = towards.len().saturating_sub(1) as f64;
    let gap = BETWEEN_ENDS.min(2.0 * reach / last.max(1.0));
    let wish = |(place, x): (usize, f64)| {
        let (least, most) =
            (vertex.x - reach + gap * place as f64, vertex.x + reach - gap * (last - place as f64));
        Wish { x: x.max(least).min(most), weight: 1.0, gap: if place == 0 { 0.0 } else { gap } }
    };
    settle(&towards.enumerate().map(wish).collect::<Vec<_>>()).into_iter().map(f64::round).collect()
}
