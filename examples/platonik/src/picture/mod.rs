//! A line over time, for a terminal and as SVG. Time runs down, and a sorted line runs from dark to light.

mod palette;
mod svg;
mod terminal;

pub use svg::svg;
pub use terminal::terminal;
