//! What must hold of an application as a whole.

mod definition;
mod programs;
mod queries;

use algal::options::Mistake;

pub(super) use self::definition::mistakes as alone;
use super::Edition;

/// The mistakes that show only once its files have compiled.
pub(super) fn together(edition: &Edition) -> Vec<Mistake> {
    let mistakes = programs::mistakes(edition);
    // A program whose facts are wrong would make each query that reads them seem so.
    if mistakes.is_empty() { queries::mistakes(edition) } else { mistakes }
}
