//! The drawing as SVG: values, policies and two measures side by side, on one axis of time.

use super::palette::{self, Colour};
use crate::organism::label;
use crate::trial::{Frame, Trace};

const MOST_ROWS: usize = 101;
const LEFT: usize = 56;
const TOP: usize = 104;
const GAP: usize = 32;
const CHART: usize = 220;
const SORTEDNESS: &str = "#1a1a1a";
const CLUSTERING: &str = "#7b3fbf";
const FAINT: &str = "#595959";

/// A whole document, which needs no script and no other file.
pub fn svg(trace: &Trace, trial: &str) -> String {
    let (frames, cells) = (trace.sample(MOST_ROWS), trace.case.values.len());
    let is_roomy = cells <= 16;
    let (value_width, policy_width) = if is_roomy { (30, 18) } else { (7, 5) };
    let mut canvas =
        Canvas { body: String::new(), row: if is_roomy { 17 } else { (600 / frames.len()).min(17) } };
    let policies = LEFT + cells * value_width + GAP;
    let chart = policies + cells * policy_width + GAP;
    let bottom = TOP + frames.len() * canvas.row;

    let (outcome, wound) =
        (&trace.outcome, trace.case.wound.map_or("none".into(), |wound| wound.to_string()));
    let title = format!("{} on {}: {}", outcome.organism, outcome.case, outcome.ending.as_str());
    canvas.text(LEFT, 30, r#"font-size="18" font-weight="bold""#, &title);
    let (sweeps, swaps, fuel) = (outcome.sweeps, outcome.swaps, outcome.fuel);
    let facts = format!("Trial {trial}. Wound: {wound}. Sweeps: {sweeps}. Swaps: {swaps}. Fuel: {fuel}.");
    canvas.text(LEFT, 52, &format!(r#"fill="{FAINT}""#), &facts);
    for (x, heading) in [(LEFT, "Values"), (policies, "Policies"), (chart, "Measures")] {
        canvas.text(x, TOP - 22, r#"font-weight="bold""#, heading);
    }
    canvas.sweeps(&frames);
    canvas.grid(&frames, LEFT, value_width, is_roomy, |frame, place| {
        let value = frame.values[place];
        (palette::of_value(value), palette::ink(value), value.to_string())
    });
    canvas.grid(&frames, policies, policy_width, is_roomy, |frame, place| {
        let label = char::from(frame.policies.as_bytes()[place]);
        (palette::of_policy(label), [0; 3], label.into())
    });
    canvas.chart(&frames, chart, bottom, trace.clustering_by_chance());
    canvas.key(trace, [LEFT, policies, chart], bottom + 20);

    let (width, height) = (chart + CHART + GAP, bottom + 36 + 20 * trace.organism.genomes.len().max(3));
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" viewBox=\"0 0 {width} {height}\" \
         font-family=\"sans-serif\" font-size=\"12\" role=\"img\">\n<title>{}</title>\n\
         <rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n{}</svg>\n",
        escape(&title),
        canvas.body
    )
}

struct Canvas {
    body: String,
    /// The height of a frame.
    row: usize,
}

impl Canvas {
    fn text(&mut self, x: usize, y: usize, style: &str, text: &str) {
        self.body += &format!("<text x=\"{x}\" y=\"{y}\" {style}>{}</text>\n", escape(text));
    }

    fn rect(&mut self, [x, y, width, height]: [usize; 4], style: &str) {
        self.body += &format!("<rect x=\"{x}\" y=\"{y}\" width=\"{width}\" height=\"{height}\" {style}/>\n");
    }

    fn line(&mut self, points: impl IntoIterator<Item = (usize, usize)>, style: &str) {
        let points: Vec<_> = points.into_iter().map(|(x, y)| format!("{x},{y}")).collect();
        self.body += &format!("<polyline points=\"{}\" fill=\"none\" {style}/>\n", points.join(" "));
    }

    fn middle(&self, row: usize) -> usize {
        TOP + row * self.row + self.row / 2
    }

    fn sweeps(&mut self, frames: &[Frame]) {
        let style = format!(r#"text-anchor="end" font-size="10" fill="{FAINT}""#);
        self.text(LEFT - 8, TOP - 6, &style, "sweep");
        for (row, frame) in frames.iter().enumerate().step_by(17_usize.div_ceil(self.row)) {
            self.text(LEFT - 8, self.middle(row) + 4, &style, &frame.sweep.to_string());
        }
    }

    /// `look` gives the ground, the ink and the text of a place.
    fn grid(
        &mut self,
        frames: &[Frame],
        left: usize,
        width: usize,
        has_text: bool,
        look: impl Fn(&Frame, usize) -> (Colour, Colour, String),
    ) {
        let (height, seam) = (self.row, usize::from(has_text));
        let square = |row, place| [left + place * width, TOP + row * height, width - seam, height - seam];
        for (row, frame) in frames.iter().enumerate() {
            for place in 0..frame.values.len() {
                let (ground, ink, text) = look(frame, place);
                self.rect(square(row, place), &fill(ground));
                if has_text {
                    let style = format!(r#"text-anchor="middle" font-size="10" {}"#, fill(ink));
                    self.text(left + place * width + width / 2, self.middle(row) + 4, &style, &text);
                }
            }
        }
        // These come last, so that no neighbour covers them.
        for (row, frame) in frames.iter().enumerate() {
            frame.wounded_place.into_iter().for_each(|place| self.wound(square(row, place), has_text));
        }
    }

    fn wound(&mut self, square: [usize; 4], is_large: bool) {
        let (red, width) = (hex(palette::WOUND), if is_large { 3 } else { 2 });
        self.rect(square, &format!(r#"class="wound" fill="none" stroke="{red}" stroke-width="{width}""#));
    }

    fn chart(&mut self, frames: &[Frame], left: usize, bottom: usize, chance: usize) {
        let x = |percent: usize| left + percent * CHART / 100;
        for percent in [0, 25, 50, 75, 100] {
            self.line([(x(percent), TOP), (x(percent), bottom)], r##"stroke="#e0e0e0""##);
            let style = format!(r#"text-anchor="middle" font-size="10" fill="{FAINT}""#);
            self.text(x(percent), TOP - 6, &style, &format!("{percent}%"));
        }
        self.line([(x(chance), TOP), (x(chance), bottom)], &dashed());
        let series = |measure: fn(&Frame) -> usize| -> Vec<_> {
            frames.iter().enumerate().map(|(row, frame)| (x(measure(frame)), self.middle(row))).collect()
        };
        let (clustering, sortedness) = (series(|frame| frame.clustering), series(|frame| frame.sortedness));
        self.line(clustering, &solid(CLUSTERING));
        self.line(sortedness, &solid(SORTEDNESS));
    }

    fn key(&mut self, trace: &Trace, [values, policies, chart]: [usize; 3], top: usize) {
        self.text(values, top + 10, "", "1");
        for step in 0..33 {
            self.rect([values + 12 + step * 4, top, 4, 12], &fill(palette::of_value(step as u8 * 3 + 2)));
        }
        self.text(values + 150, top + 10, "", "99");
        self.wound([values + 1, top + 21, 18, 11], true);
        self.text(values + 28, top + 30, "", "wounded: cannot act, but can be moved");
        for (genome, policy) in trace.organism.genomes.iter().zip(0..) {
            let y = top + 20 * usize::from(policy);
            self.rect([policies, y, 12, 12], &fill(palette::of_policy(label(policy))));
            let is_long = genome.name.chars().count() > 26;
            let name: String = genome.name.chars().take(26).chain(is_long.then_some('…')).collect();
            self.text(policies + 18, y + 10, "", &format!("{} {name}", label(policy)));
        }
        let measures = [
            (solid(SORTEDNESS), "sortedness: pairs in order"),
            (solid(CLUSTERING), "clustering: like neighbours"),
            (dashed(), "clustering by chance"),
        ];
        for ((style, name), y) in measures.into_iter().zip((top + 6..).step_by(20)) {
            self.line([(chart, y), (chart + 22, y)], &style);
            self.text(chart + 28, y + 4, "", name);
        }
    }
}

fn solid(colour: &str) -> String {
    format!(r#"stroke="{colour}" stroke-width="2" stroke-linejoin="round""#)
}

fn dashed() -> String {
    format!(r#"stroke="{CLUSTERING}" stroke-dasharray="4 3""#)
}

fn fill(colour: Colour) -> String {
    format!(r#"fill="{}""#, hex(colour))
}

fn hex([red, green, blue]: Colour) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace(char::is_control, "\u{fffd}")
}
