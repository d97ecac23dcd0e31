//! The function calls and list transforms that a failing expression lies in.

use algal_compiler::diagnostic::Location;
use algal_contract::{Text, Value};

use crate::trace::phrase::phrase;
use crate::trace::{Explanation, Phrase, Remark};

/// A name with its value.
pub(super) type Bound = (Text, Value);

pub(super) enum Surrounding {
    /// A list transform, at one of its items.
    Item {
        place: Location,
        keyword: &'static str,
        index: usize,
        item: Bound,
        accumulator: Option<Bound>,
    },
    Call {
        place: Location,
        name: Text,
        arguments: Vec<Bound>,
    },
}

impl Explanation {
    /// `surroundings` are outermost first. The binders that the failing part can read are notes, and the rest is
    /// the way there.
    pub(super) fn within(self, surroundings: &[Surrounding]) -> Explanation {
        let last_call = surroundings.iter().rposition(|it| matches!(it, Surrounding::Call { .. }));
        let (way, in_sight) = surroundings.split_at(last_call.map_or(0, |at| at + 1));
        let cause = self.notes(in_sight.iter().flat_map(Surrounding::binders));
        Explanation { calls: way.iter().rev().map(Surrounding::as_caller).collect(), ..cause }
    }
}

impl Surrounding {
    pub(super) fn binders(&self) -> Vec<Phrase> {
        let Surrounding::Item { index, item: (name, item), accumulator, .. } = self else {
            return Vec::new();
        };
        let so_far =
            accumulator.iter().map(|(name, value)| phrase![format!("`{name}` is "), value, " so far"]);
        so_far.chain([phrase![format!("`{name}` is item {}: ", index + 1), item]]).collect()
    }

    fn as_caller(&self) -> Remark {
        let (place, form, names): (_, _, Vec<&Bound>) = match self {
            Surrounding::Item { place, keyword, index, item, accumulator } => (
                place,
                format!("`{keyword}` at item {}", index + 1),
                accumulator.iter().chain([item]).collect(),
            ),
            Surrounding::Call { place, name, arguments } => {
                (place, format!("a call of `{name}`"), arguments.iter().collect())
            }
        };
        let values = names.iter().enumerate().map(|(index, (name, value))| {
            let joint = match index {
                0 => ", where ",
                _ if index + 1 == names.len() => " and ",
                _ => ", ",
            };
            phrase![format!("{joint}`{name}` is "), value]
        });
        Remark { location: place.clone(), phrase: values.fold(form.into(), Phrase::and) }
    }
}
