//! Where a number can lie, so that `len(items) + 1` is known to suit `integer min 1`.

use super::Range;

/// Inclusive bounds, which may be infinite.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Span {
    pub min: f64,
    pub max: f64,
    pub whole: bool,
    /// It is one number, which stands in the source.
    is_written: bool,
}

impl Span {
    pub const ANY: Span = Span::between(f64::NEG_INFINITY, f64::INFINITY);
    pub(crate) const INTEGER: Span = Span { whole: true, ..Span::ANY };
    pub(crate) const COUNT: Span = Span { min: 0.0, ..Span::INTEGER };

    pub(crate) const fn between(min: f64, max: f64) -> Span {
        Span { min, max, whole: false, is_written: false }
    }

    pub(crate) fn point(number: f64) -> Span {
        Span { whole: number.fract() == 0.0, ..Span::between(number, number) }
    }

    pub(crate) fn literal(number: f64) -> Span {
        Span { is_written: true, ..Span::point(number) }
    }

    /// The part of this that lies in `range`.
    pub(crate) fn within(self, range: Range) -> Span {
        self.cut(range.min.map_or(self.min, |min| min.0), range.max.map_or(self.max, |max| max.0))
    }

    /// The part of this from `min` to `max`.
    pub(crate) fn cut(self, min: f64, max: f64) -> Span {
        let (min, max) = if self.whole { (min.ceil(), max.floor()) } else { (min, max) };
        Span { min: self.min.max(min), max: self.max.min(max), ..self }
    }

    pub(crate) fn written(self) -> Option<f64> {
        self.is_written.then_some(self.min)
    }

    pub(crate) fn computed(self) -> Span {
        Span { is_written: false, ..self }
    }

    pub(crate) fn is_point(self) -> bool {
        self.min == self.max
    }

    pub(crate) fn lies_in(self, range: Range) -> bool {
        range.contains(self.min) && range.contains(self.max)
    }

    pub(crate) fn covers(self, other: Span) -> bool {
        self.min <= other.min && other.max <= self.max && (other.whole || !self.whole)
    }

    pub(crate) fn hull(self, other: Span) -> Span {
        self.with(other, self.min.min(other.min), self.max.max(other.max))
    }

    /// This, with no bound left on a side where `next` passes it.
    pub(crate) fn stretched_to(self, next: Span) -> Span {
        let min = if next.min < self.min { f64::NEG_INFINITY } else { self.min };
        self.with(next, min, if next.max > self.max { f64::INFINITY } else { self.max })
    }

    /// From nothing up to this many.
    pub(crate) fn or_fewer(self) -> Span {
        Span { min: 0.0, ..self.computed() }
    }

    pub(crate) fn negated(self) -> Span {
        Span { min: -self.max, max: -self.min, ..self }
    }

    pub(crate) fn plus(self, other: Span) -> Span {
        self.corners(other, |a, b| a + b)
    }

    pub(crate) fn times(self, other: Span) -> Span {
        // An infinite bound is never reached, so it does not spoil a zero.
        self.corners(other, |a, b| if a == 0.0 || b == 0.0 { 0.0 } else { a * b })
    }

    pub(crate) fn over(self, other: Span) -> Span {
        // Dividing by zero fails the run, so a zero at one end only counts for its sign.
        let divisor = match (other.min >= 0.0, other.max <= 0.0) {
            (true, false) => Span { min: other.min.max(f64::MIN_POSITIVE), ..other },
            (false, true) => Span { max: other.max.min(-f64::MIN_POSITIVE), ..other },
            _ => return Span::ANY,
        };
        Span { whole: false, ..self.corners(divisor, |a, b| a / b) }
    }

    pub(crate) fn remainder(self, other: Span) -> Span {
        let most = other.absolute().max - if self.whole && other.whole { 1.0 } else { 0.0 };
        self.with(other, self.min.max(-most).min(0.0), self.max.min(most).max(0.0))
    }

    pub(crate) fn absolute(self) -> Span {
        let least = if self.min > 0.0 { self.min } else { (-self.max).max(0.0) };
        self.with(self, least, self.max.max(-self.min))
    }

    pub(crate) fn rounded(self) -> Span {
        Span { whole: true, ..Span::between(self.min.floor(), self.max.ceil()) }
    }

    pub(crate) fn least(self, other: Span) -> Span {
        self.corners(other, f64::min)
    }

    pub(crate) fn greatest(self, other: Span) -> Span {
        self.corners(other, f64::max)
    }

    /// The results of an operation that takes its extremes at the ends.
    fn corners(self, other: Span, operation: fn(f64, f64) -> f64) -> Span {
        let ends =
            [(self.min, other.min), (self.min, other.max), (self.max, other.min), (self.max, other.max)];
        // `min` and `max` pass over the NaN of two infinities.
        let results = ends.map(|(a, b)| operation(a, b));
        let (min, max) =
            (results.into_iter().fold(f64::NAN, f64::min), results.into_iter().fold(f64::NAN, f64::max));
        if min.is_nan() {
            self.with(other, f64::NEG_INFINITY, f64::INFINITY)
        } else {
            self.with(other, min, max)
        }
    }

    fn with(self, other: Span, min: f64, max: f64) -> Span {
        Span { whole: self.whole && other.whole, ..Span::between(min, max) }
    }
}
