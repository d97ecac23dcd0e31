//! The drawing for a terminal. It has colours, and says all the same without them.

use super::palette::{self, Colour};
use crate::trial::Frame;

/// Longer lines get a character for each cell, and not a number.
const MOST_NUMBERS: usize = 16;
const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];

/// A row for each frame, with a heading and a key.
pub fn terminal(frames: &[Frame]) -> String {
    let cells = frames.first().map_or(0, |frame| frame.values.len());
    let (has_numbers, mut text) = (cells <= MOST_NUMBERS, String::new());
    let is_mixed = frames.iter().any(|frame| frame.clustering < 100);
    let (width, strip) = (if has_numbers { 4 * cells } else { cells }, cells.max("policies".len()));
    // Beside a long line there is no room for its policies, so they follow it.
    let policies = if has_numbers { format!("  {:strip$}", "policies") } else { String::new() };
    text += &format!("sweep {:width$}{policies}  order  cluster\n", " values");
    for frame in frames {
        let values = frame.values.iter().enumerate().map(|(place, &value)| {
            match (has_numbers, frame.wounded_place == Some(place)) {
                (true, true) => paint(&format!("[{value:2}]"), [255; 3], palette::WOUND),
                (true, false) => {
                    paint(&format!(" {value:2} "), palette::ink(value), palette::of_value(value))
                }
                (false, true) => paint("x", [255; 3], palette::WOUND),
                // In colour the bar is hidden in its ground, since a thin dark one would be lost on a dark screen.
                (false, false) => {
                    let colour = palette::of_value(value);
                    paint(&BARS[usize::from(value) * 8 / 100].to_string(), colour, colour)
                }
            }
        });
        let policies =
            if has_numbers { format!("  {}{:2$}", labels(frame), "", strip - cells) } else { String::new() };
        let Frame { sweep, sortedness, clustering, .. } = frame;
        text += &format!(
            "{sweep:5} {}{policies}  {sortedness:4}%  {clustering:6}%\n",
            values.collect::<String>()
        );
    }
    if is_mixed && !has_numbers {
        text += "sweep  policies\n";
        text.extend(frames.iter().map(|frame| format!("{:5} {}\n", frame.sweep, labels(frame))));
    }
    let mark = if has_numbers { "[ ]" } else { "x" };
    text + &format!(
        "{mark} is wounded. order: pairs that are in order. cluster: neighbours that share a policy.\n"
    )
}

fn labels(frame: &Frame) -> String {
    frame.policies.chars().map(|it| paint(&it.to_string(), [0; 3], palette::of_policy(it))).collect()
}

fn paint(text: &str, ink: Colour, ground: Colour) -> String {
    let [ink, ground] = [ink, ground].map(|[red, green, blue]| format!("2;{red};{green};{blue}"));
    format!("\x1b[38;{ink};48;{ground}m{text}\x1b[0m")
}
