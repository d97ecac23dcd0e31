//! Lines of text whose size is known without a font.

use crate::layout::{Point, Size};
use crate::text;

#[derive(Clone, Copy)]
pub(super) enum Style {
    Title,
    Name,
    Head,
    Code,
    Detail,
    Bound,
    Status,
    Caption,
}

/// One line.
pub(super) struct Label {
    text: String,
    style: Style,
}

impl Style {
    /// Its class, and its size as `style.css` has it.
    fn font(self) -> (&'static str, f64) {
        match self {
            Style::Title => ("title", 16.0),
            Style::Name => ("name", 13.0),
            Style::Head => ("head", 12.0),
            Style::Code => ("code", 12.0),
            Style::Detail => ("detail", 12.0),
            Style::Bound => ("bound", 11.0),
            Style::Status => ("status", 11.0),
            Style::Caption => ("caption", 11.0),
        }
    }
}

impl Label {
    pub(super) fn wrapped(text: &str, style: Style, columns: usize, most: usize) -> Vec<Label> {
        text::wrapped(text, columns, most).into_iter().map(|text| Label { text, style }).collect()
    }

    pub(super) fn size(&self) -> Size {
        let (_, pixels) = self.style.font();
        Size { width: (text::ems(&self.text) * pixels).ceil(), height: pixels + 5.0 }
    }

    pub(super) fn write(&self, corner: Point, svg: &mut String) {
        let (class, pixels) = self.style.font();
        *svg += &format!("<text class=\"{class}\" x=\"{}\" y=\"{}\"", corner.x, corner.y + pixels);
        // Any other character may come from a font of unknown widths, so the line is told how wide to be.
        if !text::has_known_width(&self.text) {
            *svg += &format!(" textLength=\"{}\" lengthAdjust=\"spacingAndGlyphs\"", self.size().width);
        }
        *svg += &format!(">{}</text>\n", quick_xml::escape::escape(&self.text));
    }
}

/// The size of lines that stand one below another.
pub(super) fn extent(lines: &[Label]) -> Size {
    let stack =
        |all: Size, line: Size| Size { width: all.width.max(line.width), height: all.height + line.height };
    lines.iter().map(Label::size).fold(Size::default(), stack)
}

pub(super) fn write_all(lines: &[Label], mut corner: Point, svg: &mut String) {
    for line in lines {
        line.write(corner, svg);
        corner.y += line.size().height;
    }
}

/// Fit for both an element's text and an attribute.
pub(crate) fn escape(text: &str) -> String {
    quick_xml::escape::escape(text::plain(text)).into_owned()
}
