//! The picture: measured, laid out, and then written.

mod card;
mod label;
mod rows;
mod scene;
mod shape;
mod tree;

pub(crate) use label::escape;
use label::{Label, Style};
use scene::Scene;

use crate::layout::{Point, Size};
use crate::view::{Diagram, View};

const MARGIN: f64 = 20.0;
const TITLE_COLUMNS: usize = 72;

pub(crate) const STYLE: &str = include_str!("style.css");

impl Diagram {
    /// A whole SVG document, which can also stand inside HTML, several to a page.
    pub fn to_svg(&self) -> String {
        let scene = Scene::of(&self.graph);
        let mut heading = Label::wrapped(&self.title(), Style::Title, TITLE_COLUMNS, 2);
        heading.extend(Label::wrapped(&self.subtitle(), Style::Detail, TITLE_COLUMNS, 1));
        let heading_size = label::extent(&heading);
        let width = scene.size().width.max(heading_size.width) + 2.0 * MARGIN;
        let top = MARGIN + heading_size.height + 14.0;
        let size = Size { width, height: top + scene.size().height + MARGIN };
        let mut svg = opening(&self.title(), size);
        svg += &format!("<desc>{}</desc>\n<style>\n{STYLE}</style>\n", escape(&self.description()));
        let inside = Size { width: size.width - 1.0, height: size.height - 1.0 };
        svg += &shape::rectangle("page", Point { x: 0.5, y: 0.5 }, inside, 8.0);
        label::write_all(&heading, Point { x: MARGIN, y: MARGIN }, &mut svg);
        scene.write(Point { x: ((width - scene.size().width) / 2.0).round(), y: top }, &mut svg);
        svg + "</svg>\n"
    }

    /// The picture alone, for a page that has the heading and the style.
    pub(crate) fn to_bare_svg(&self) -> String {
        let scene = Scene::of(&self.graph);
        let Size { width, height } = scene.size();
        let mut svg = opening(self.manifest.name(), Size { width: width + MARGIN, height: height + MARGIN });
        scene.write(Point { x: MARGIN / 2.0, y: MARGIN / 2.0 }, &mut svg);
        svg + "</svg>"
    }

    fn description(&self) -> String {
        let noun = if self.view == View::Exact { "cell" } else { "step" };
        let count = crate::text::counted(self.graph.all_nodes().len() as u64, noun);
        format!("A program of {count}, read from top to bottom; {}.", self.subtitle())
    }
}

fn opening(title: &str, Size { width, height }: Size) -> String {
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" class=\"algal\" role=\"graphics-document document\" \
         width=\"{width}\" height=\"{height}\" viewBox=\"0 0 {width} {height}\">\n<title>{}</title>\n",
        escape(title)
    )
}
