//! Outlines. Each family of node has its own, so that none depends on colour.

use crate::layout::{Point, Size};
use crate::view::{Category, EdgeKind};

pub(super) fn rectangle(
    class: &str,
    Point { x, y }: Point,
    Size { width, height }: Size,
    radius: f64,
) -> String {
    format!(
        "<rect class=\"{class}\" x=\"{x}\" y=\"{y}\" width=\"{width}\" height=\"{height}\" rx=\"{radius}\"/>\n"
    )
}

pub(super) fn outline(category: Category, is_frame: bool, corner: Point, size: Size) -> String {
    const CUT: f64 = 9.0;
    let (Point { x, y }, Size { width, height }) = (corner, size);
    let (right, bottom) = (x + width, y + height);
    let path = |class: &str, steps: String| format!("<path class=\"{class}\" d=\"{steps}\"/>\n");
    let plain = |radius| rectangle("box", corner, size, radius);
    match category {
        _ if is_frame => plain(6.0),
        Category::Input => plain((height / 2.0).min(20.0)),
        Category::Pure => plain(2.0),
        Category::Model => plain(10.0),
        Category::Effect => path(
            "box",
            format!(
                "M{} {y}H{}l{CUT} {CUT}V{}l-{CUT} {CUT}H{}l-{CUT} -{CUT}V{}Z",
                x + CUT,
                right - CUT,
                bottom - CUT,
                x + CUT,
                y + CUT
            ),
        ),
        Category::Tool => path("box", format!("M{} {y}H{right}L{} {bottom}H{x}Z", x + CUT, right - CUT)),
        Category::Composition => {
            plain(2.0) + &path("trim", format!("M{} {y}V{bottom}M{} {y}V{bottom}", x + 5.0, right - 5.0))
        }
        Category::State => {
            plain(2.0) + &path("trim", format!("M{x} {}H{right}M{x} {}H{right}", y + 4.0, bottom - 4.0))
        }
    }
}

/// The line and its tip. The tip is drawn in place, because a marker needs an id that is unique on the page.
pub(super) fn arrow(points: &[Point], kind: EdgeKind) -> String {
    const TIP: f64 = 7.0;
    let (Some(first), Some(end)) = (points.first(), points.last()) else { return String::new() };
    let mut line = format!("M{} {}", first.x, first.y);
    for (index, pair) in points.windows(2).enumerate() {
        let (from, to) = (pair[0], pair[1]);
        let y = if index + 2 == points.len() { to.y - TIP } else { to.y };
        // Waypoints on one straight stretch add nothing.
        let goes_on = points.get(index + 2).is_some_and(|next| next.x == to.x);
        match from.x == to.x {
            true if goes_on => {}
            true => line += &format!("V{y}"),
            false => line += &format!("C{0} {1} {2} {1} {2} {y}", from.x, (from.y + y) / 2.0, to.x),
        }
    }
    let tip = match kind {
        EdgeKind::Data | EdgeKind::Failure => format!("l-4 -{TIP}h8Z"),
        EdgeKind::Guard => "l-4 -5l4 -5l4 5Z".to_owned(),
    };
    format!("<path class=\"line\" d=\"{line}\"/><path class=\"tip\" d=\"M{} {}{tip}\"/>", end.x, end.y)
}
