//! One node: its words and, below them, a panel for each group.

use super::label::{self, Label, Style, escape};
use super::scene::Scene;
use super::shape;
use crate::layout::{Point, Size};
use crate::view::{Category, Node};

const COLUMNS: usize = 34;
/// A node with groups is wide anyway.
const FRAME_COLUMNS: usize = 60;
const MOST_DETAILS: usize = 6;
const PADDING: Point = Point { x: 14.0, y: 9.0 };
const PANEL_PADDING: f64 = 12.0;
const BETWEEN_PANELS: f64 = 10.0;
/// Panels go on in a new row beyond this width.
const ROW_WIDTH: f64 = 1_100.0;

pub(super) struct Card<'a> {
    node: &'a Node,
    lines: Vec<Label>,
    /// It stands at the right of the first line.
    bound: Option<Label>,
    panels: Vec<Panel<'a>>,
    pub(super) size: Size,
}

struct Panel<'a> {
    title: Vec<Label>,
    scene: Scene<'a>,
    /// From the card's corner.
    corner: Point,
    size: Size,
}

impl<'a> Card<'a> {
    pub(super) fn of(node: &'a Node) -> Card<'a> {
        let lines = lines(node);
        let bound = node.bound().and_then(|bound| Label::wrapped(&bound, Style::Bound, COLUMNS, 1).pop());
        let words = label::extent(&lines);
        let first_line = lines.first().map_or(0.0, |line| line.size().width);
        let beside = bound.as_ref().map_or(0.0, |bound| first_line + 18.0 + bound.size().width);
        let mut size = Size {
            width: words.width.max(beside).max(32.0) + 2.0 * PADDING.x,
            height: words.height + 2.0 * PADDING.y,
        };
        let mut panels: Vec<Panel> =
            node.groups.iter().map(|group| Panel::of(&group.label, Scene::of(&group.graph))).collect();
        tile(&mut panels, &mut size);
        // An even width keeps the corners on whole pixels.
        size.width = (size.width / 2.0).ceil() * 2.0;
        Card { node, lines, bound, panels, size }
    }

    /// `needs` names the nodes that feed it, for those who cannot see the edges.
    pub(super) fn write(&self, corner: Point, needs: &[&str], svg: &mut String) {
        let Card { node, size, .. } = self;
        let status = node.outcome.as_ref().map(|outcome| format!(" {}", outcome.status)).unwrap_or_default();
        let family = if self.panels.is_empty() { node.category.as_str() } else { "frame" };
        *svg += &format!(
            "<g class=\"node {family}{status}\" role=\"graphics-object group\" data-node=\"{}\"",
            escape(&node.id)
        );
        if let Some(origin) = &node.origin {
            let (start, end) = (origin.span.start, origin.span.end);
            *svg += &format!(" data-span=\"{}:{}-{}:{}\"", start.line, start.column, end.line, end.column);
        }
        *svg += &format!(">\n<title>{}</title>\n", escape(&spoken(node, needs)));
        *svg += &shape::outline(node.category, !self.panels.is_empty(), corner, *size);
        label::write_all(&self.lines, Point { x: corner.x + PADDING.x, y: corner.y + PADDING.y }, svg);
        if let Some(bound) = &self.bound {
            let x = corner.x + size.width - PADDING.x - bound.size().width;
            bound.write(Point { x, y: corner.y + PADDING.y + 1.5 }, svg);
        }
        self.panels.iter().for_each(|panel| panel.write(corner, svg));
        *svg += "</g>\n";
    }
}

fn lines(node: &Node) -> Vec<Label> {
    let columns = if node.groups.is_empty() { COLUMNS } else { FRAME_COLUMNS };
    let mut lines = Label::wrapped(&node.label, Style::Name, columns, 3);
    lines.extend(Label::wrapped(&node.marked_head(), Style::Head, columns, 2));
    for (index, detail) in node.first_details(MOST_DETAILS).enumerate() {
        let is_main =
            index == 0 && matches!(node.category, Category::Pure | Category::Model | Category::Effect);
        lines.extend(Label::wrapped(&detail, if is_main { Style::Code } else { Style::Detail }, columns, 3));
    }
    if let Some(outcome) = &node.outcome {
        lines.extend(Label::wrapped(&outcome.summary(), Style::Status, columns + 8, 2));
        lines.extend(outcome.cause.iter().flat_map(|it| Label::wrapped(it, Style::Status, columns + 8, 4)));
    }
    lines
}

fn spoken(node: &Node, needs: &[&str]) -> String {
    let line = node.origin.as_ref().map(|origin| format!("line {}", origin.span.start.line));
    let needs = (!needs.is_empty()).then(|| format!("needs {}", needs.join(", ")));
    let outcome = node.outcome.as_ref();
    let facts =
        [node.bound(), outcome.map(|it| it.summary()), outcome.and_then(|it| it.cause.clone()), needs, line];
    let words = [node.label.clone(), node.head.clone()].into_iter().chain(facts.into_iter().flatten());
    words.chain(node.details.iter().cloned()).filter(|word| !word.is_empty()).collect::<Vec<_>>().join("; ")
}

/// Sets the panels out in rows below the card's words, and grows the card around them.
fn tile(panels: &mut [Panel], card: &mut Size) {
    let mut rows: Vec<(usize, f64)> = Vec::new();
    for panel in panels.iter() {
        let width = panel.size.width + BETWEEN_PANELS;
        match rows.last_mut().filter(|(_, taken)| taken + width <= ROW_WIDTH) {
            Some((count, taken)) => (*count, *taken) = (*count + 1, *taken + width),
            None => rows.push((1, BETWEEN_PANELS + width)),
        }
    }
    card.width = rows.iter().map(|(_, taken)| *taken).fold(card.width, f64::max);
    let mut rest = panels;
    for (count, taken) in rows {
        let (row, later) = rest.split_at_mut(count);
        let height = row.iter().map(|panel| panel.size.height).fold(0.0, f64::max);
        let mut x = BETWEEN_PANELS;
        for panel in row {
            panel.corner = Point { x, y: card.height };
            panel.size =
                Size { width: panel.size.width + ((card.width - taken) / count as f64).floor(), height };
            x += panel.size.width + BETWEEN_PANELS;
        }
        card.height += height + BETWEEN_PANELS;
        rest = later;
    }
}

impl<'a> Panel<'a> {
    fn of(title: &str, scene: Scene<'a>) -> Panel<'a> {
        let title = Label::wrapped(title, Style::Head, COLUMNS, 2);
        let words = label::extent(&title);
        let size = Size {
            width: words.width.max(scene.size().width) + 2.0 * PANEL_PADDING,
            height: words.height + scene.size().height + 2.0 * PANEL_PADDING,
        };
        Panel { title, scene, corner: Point::default(), size }
    }

    fn write(&self, card: Point, svg: &mut String) {
        let corner = Point { x: card.x + self.corner.x, y: card.y + self.corner.y };
        *svg += "<g class=\"group\">\n";
        *svg += &shape::rectangle("panel", corner, self.size, 4.0);
        label::write_all(
            &self.title,
            Point { x: corner.x + PANEL_PADDING, y: corner.y + PANEL_PADDING / 2.0 },
            svg,
        );
        let x = corner.x + ((self.size.width - self.scene.size().width) / 2.0).round();
        self.scene.write(Point { x, y: corner.y + PANEL_PADDING + label::extent(&self.title).height }, svg);
        *svg += "</g>\n";
    }
}
