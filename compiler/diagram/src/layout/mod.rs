//! A layered layout: boxes in rows, top to bottom, with edges that pass between them and never through them.
//!
//! It uses only exact arithmetic and a fixed number of passes, so equal graphs give equal coordinates.

mod layers;
mod order;
mod place;
mod route;

use layers::Layers;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Size {
    pub(crate) width: f64,
    pub(crate) height: f64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Point {
    pub(crate) x: f64,
    pub(crate) y: f64,
}

/// A box to place.
pub(crate) struct Item {
    pub(crate) size: Size,
    /// Higher than that of every item with a link to it.
    pub(crate) rank: usize,
}

pub(crate) struct Link {
    pub(crate) from: usize,
    pub(crate) to: usize,
    /// Links with one start and one style share their way until they part.
    pub(crate) style: usize,
    pub(crate) caption: Option<Size>,
}

pub(crate) struct Layout {
    pub(crate) size: Size,
    /// The top left corner of each item.
    pub(crate) corners: Vec<Point>,
    pub(crate) routes: Vec<Route>,
}

pub(crate) struct Route {
    /// Each lies below the last. A curve that leaves and arrives vertically joins them.
    pub(crate) points: Vec<Point>,
    /// The top left corner of the caption.
    pub(crate) caption: Option<Point>,
}

pub(crate) fn arrange(items: &[Item], links: &[Link]) -> Layout {
    let mut layers = Layers::new(items, links);
    order::untangle(&mut layers);
    place::across(&mut layers);
    route::finish(&layers, items.len(), links)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn overlap((a, a_size): (Point, Size), (b, b_size): (Point, Size)) -> bool {
        a.x < b.x + b_size.width
            && b.x < a.x + a_size.width
            && a.y < b.y + b_size.height
            && b.y < a.y + a_size.height
    }

    #[test]
    fn nothing_overlaps_and_no_edge_crosses_a_box() {
        for seed in 0..200 {
            let mut random = fastrand::Rng::with_seed(seed);
            let size = |random: &mut fastrand::Rng| Size {
                width: random.u32(30..300).into(),
                height: random.u32(16..120).into(),
            };
            let items: Vec<Item> = (0..random.usize(..20))
                .map(|_| Item { size: size(&mut random), rank: random.usize(..6) })
                .collect();
            let mut links = Vec::new();
            for _ in 0..items.len() * 3 {
                let (from, to) = (random.usize(..items.len()), random.usize(..items.len()));
                if items[from].rank < items[to].rank {
                    links.push(Link {
                        from,
                        to,
                        style: random.usize(..2),
                        caption: random.bool().then(|| size(&mut random)),
                    });
                }
            }
            let layout = arrange(&items, &links);
            let boxes: Vec<_> =
                layout.corners.iter().copied().zip(items.iter().map(|item| item.size)).collect();
            let captions =
                layout.routes.iter().zip(&links).filter_map(|(route, link)| route.caption.zip(link.caption));
            let all: Vec<_> = boxes.iter().copied().chain(captions).collect();
            for (index, &(corner, size)) in all.iter().enumerate() {
                assert!(corner.x >= 0.0 && corner.x + size.width <= layout.size.width, "seed {seed}");
                assert!(corner.y >= 0.0 && corner.y + size.height <= layout.size.height, "seed {seed}");
                assert!(all[..index].iter().all(|other| !overlap((corner, size), *other)), "seed {seed}");
            }
            for pair in layout.routes.iter().flat_map(|route| route.points.windows(2)) {
                // A curve stays inside the rectangle between its ends.
                let corner = Point { x: pair[0].x.min(pair[1].x), y: pair[0].y };
                let size = Size { width: (pair[0].x - pair[1].x).abs(), height: pair[1].y - pair[0].y };
                assert!(boxes.iter().all(|other| !overlap((corner, size), *other)), "seed {seed}");
            }
        }
    }
}
