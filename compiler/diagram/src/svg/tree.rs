//! An outline as boxes, each below its parent and further in. It grows downwards, so a wide tree still fits a page.

use super::label::{self, Label, Style};
use super::{MARGIN, STYLE, TITLE_COLUMNS, opening, shape};
use crate::layout::{Point, Size};
use crate::outline::{Entry, Outline, Standing};
use crate::view::Category;

const INDENT: f64 = 28.0;
const GAP: f64 = 8.0;
const PADDING: Size = Size { width: 12.0, height: 6.0 };
const COLUMNS: usize = 88;
const MOST_LINES: usize = 5;

impl Outline {
    /// A whole SVG document.
    pub fn to_svg(&self) -> String {
        let heading = Label::wrapped(&self.title, Style::Title, TITLE_COLUMNS, 2);
        let Size { width, height } = label::extent(&heading);
        let (mut right, mut y) = (MARGIN + width, MARGIN + height + 14.0);
        let (mut lines, mut boxes) = (String::new(), String::new());
        // Where the line to the next child of each ancestor starts.
        let mut stems: Vec<Point> = Vec::new();
        for entry in &self.entries {
            let corner = Point { x: MARGIN + entry.depth as f64 * INDENT, y };
            let size = write_box(entry, corner, &mut boxes);
            stems.truncate(entry.depth);
            if let Some(stem) = stems.last_mut() {
                let middle = y + size.height / 2.0;
                lines +=
                    &format!("<path class=\"line\" d=\"M{} {}V{middle}H{}\"/>\n", stem.x, stem.y, corner.x);
                stem.y = middle;
            }
            stems.push(Point { x: corner.x + INDENT / 2.0, y: y + size.height });
            (right, y) = (right.max(corner.x + size.width), y + size.height + GAP);
        }
        let size = Size { width: right + MARGIN, height: y - GAP + MARGIN };
        let mut svg = opening(&self.title, size) + &format!("<style>\n{STYLE}</style>\n");
        let inside = Size { width: size.width - 1.0, height: size.height - 1.0 };
        svg += &shape::rectangle("page", Point { x: 0.5, y: 0.5 }, inside, 8.0);
        label::write_all(&heading, Point { x: MARGIN, y: MARGIN }, &mut svg);
        svg + &lines + &boxes + "</svg>\n"
    }
}

fn write_box(entry: &Entry, corner: Point, svg: &mut String) -> Size {
    let (class, category, style) = match entry.standing {
        Standing::Given => ("tool", Category::Model, Style::Name),
        Standing::Derived => ("composition", Category::Pure, Style::Name),
        Standing::Missing => ("failed", Category::Pure, Style::Name),
        Standing::Aside => ("skipped", Category::Pure, Style::Code),
    };
    let mut labels = Label::wrapped(&entry.text, style, COLUMNS, MOST_LINES);
    labels.extend(entry.details.iter().flat_map(|it| Label::wrapped(it, Style::Detail, COLUMNS, MOST_LINES)));
    let inner = label::extent(&labels);
    let size = Size { width: inner.width + 2.0 * PADDING.width, height: inner.height + 2.0 * PADDING.height };
    *svg += &format!("<g class=\"{class}\">\n{}", shape::outline(category, false, corner, size));
    label::write_all(&labels, Point { x: corner.x + PADDING.width, y: corner.y + PADDING.height }, svg);
    *svg += "</g>\n";
    size
}
